"""Scan many verses, and sum them up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from saslm.errors import InputError
from saslm.files.result import Result, signature
from saslm.files.verses import MAX_VERSE_CHARS, Book, Verse, check_size
from saslm.metre import undone
from saslm.metre.fit import Rules
from saslm.metre.identify import no_metre
from saslm.metre.prose import is_prose, is_surely_prose
from saslm.metre.records import Entry, MetreCounts, Settings, Summary
from saslm.metre.scan import Scan, metre_and_rules, refuse_ambiguous, scan_metre, scan_written, unmarked
from saslm.metre.shortcut import sound_sloka
from saslm.metre.sloka import SYLLABLES, sloka_rules
from saslm.metre.weights import BETWEEN_VERSES, marked_weights
from saslm.progress import Progress, no_progress
from saslm.stats.intervals import Estimate, wilson
from saslm.stats.wording import counted
from saslm.text.apparatus import DAMAGED, has_gap, may_have_tags, strip_tags
from saslm.text.foreign import is_all_read
from saslm.text.length import is_popular_spelling, lacks_long_vowels
from saslm.text.schemes import (
    detect_scheme,
    hides_length,
    resolve_scheme,
    rival_schemes,
    spelling_note,
    to_slp1,
)
from saslm.text.tables import DIACRITIC_SCHEMES, SCRIPTS

_FORM_LIMIT = "Metre says nothing of sense or grammar: nonsense can scan, and caesuras are not checked."
_HALF_LIMIT = "Half a verse proves little: 2-3% of 16-syllable stretches of prose scan as half a sloka."
_FAULT_LIMIT = "A fault may be the typist's, and the metre given to a faulty verse is a best guess."
_VEDIC_LIMIT = (
    "A Vedic pada fixes only its length and its cadence, and most of the evidence is in where the lines end. "
    "Syllables lost by the merging of two vowels are not restored."
)
_PROSE_LIMIT = "Prose is told by its layout and its lack of metre, so a badly damaged verse may be among it."

_BATCH_VERSES, _SAMPLE_VERSES = 256, 200
_MOST_FAULTS_IN_WHOLE = 2  # with more, a line of prose may have been taken for two padas
_TELLING_CHARS = 250  # about three slokas
_SEAM = f"\n{BETWEEN_VERSES}\n"


class _Job(NamedTuple):
    """What is the same for every verse of a run."""

    metre: str | None
    rules: Rules
    scheme_is_guessed: bool
    syllables: bool
    book_marks_verse: bool
    has_no_macrons: bool
    is_plain: bool


def scan_book(
    book: Book,
    *,
    metre: str | None = None,
    scheme: str | None = None,
    pathya_only: bool = False,
    strict: bool = False,
    vedic: bool = False,
    syllables: bool = False,
    progress: Progress = no_progress,
) -> Result:
    """Scan every verse that `read_verses` found. One that cannot be read keeps its entry, with an `error`.

    A faulty verse lists its syllables. With `syllables` all do, which takes several times as long.
    """
    wanted, rules = metre_and_rules(metre, Rules(pathya_only, strict, vedic))
    given, verses = resolve_scheme(scheme) if scheme else book.scheme, book.verses
    sample = _sample(verses) if book.is_plain and not given else ""
    common = given or (detect_scheme(sample) if book.is_plain else None)
    # Elsewhere each passage was given as a verse, and one that reads as prose counts as a failure.
    prose_is_apart = book.split == "verse groups" or (book.marks_verse and len(verses) > 1)
    job = _Job(
        wanted, rules, not given, syllables, prose_is_apart, _has_no_macrons(sample, common), book.is_plain
    )
    entries: list[Entry] = []
    for start in range(0, len(verses), _BATCH_VERSES):
        batch = verses[start : start + _BATCH_VERSES]
        runs = [(common, batch)] if common else [(s, list(run)) for s, run in groupby(batch, _row_scheme)]
        for used, run in runs:
            entries += _entries(run, used, job)
        progress(len(entries), len(verses))
    if sample and (rivals := rival_schemes(sample)):
        for entry in entries:
            if not (entry["valid"] or "reason" in entry or "error" in entry):
                refuse_ambiguous(strip_tags(entry["text"])[0], rivals, wanted, rules)
    summary = _summary(entries, book, job)
    summary["warnings"] = _warnings(book, entries, summary)
    settings = Settings(
        language="sanskrit",
        metre=wanted,
        scheme=common,
        split=book.split,
        rules=rules.name,
        pathya_only=pathya_only,
        strict=strict,
        vedic=rules.vedic,
    )
    text = sha256("\0".join([verse.text for verse in verses]).encode("utf-8", "replace")).hexdigest()[:8]
    signed = signature(rules=rules.name, metre=wanted or "any", scheme=common or "by-row", text=text)
    limits = [f"Rule set: {rules.description}.", _FORM_LIMIT] + [_VEDIC_LIMIT] * rules.vedic
    limits += [_FAULT_LIMIT] * (summary["valid"] < summary["n"])
    limits += [_PROSE_LIMIT] * (summary["prose"] > 0 and not all(verse.kind for verse in verses))
    limits += [_HALF_LIMIT] * any(row["complete"] < row["verses"] for row in summary["metres"].values())
    return Result(
        "scan-metre", signed, dict(settings), dict(summary), cast(list[dict[str, Any]], entries), limits
    )


def is_one_verse(
    text: str,
    /,
    *,
    whole: bool = False,
    scheme: str | None = None,
    if_no_metre: bool = False,
    vedic: bool = False,
) -> bool:
    """Whether a few lines are one verse, and not a verse each. With `whole`, whether they are all of one."""
    scan = partial(scan_metre, scheme=scheme or detect_scheme(strip_tags(text)[0]), vedic=vedic)
    try:
        joined = scan(text)
        if not scheme and hides_length(text):
            return _has_one_verse_length(joined.slp1)
        if whole or (joined.valid and joined.complete):
            return (joined.complete and len(joined.faults) <= _MOST_FAULTS_IN_WHOLE) or joined.is_song
        lines = [scan(line) for line in text.split("\n") if any(map(str.isalpha, line))]
    except InputError:
        return False
    if any(line.complete for line in lines):
        return False
    if joined.metre is None:
        return joined.is_song or (if_no_metre and not any(line.valid for line in lines))
    return joined.complete or len(joined.padas) < 4


def _has_one_verse_length(slp1: str) -> bool:
    """Whether a text that cannot be weighed has the syllables of one sloka, or four lines of one length."""
    lines = [len(line.weights) for line in no_metre(marked_weights([slp1])[0]).padas]
    return 3 * SYLLABLES < sum(lines) < 6 * SYLLABLES or (len(lines) == 4 and SYLLABLES * 2 not in lines)


def _sample(verses: Sequence[Verse]) -> str:
    """Verses from all through the book, without the tags, which are in no scheme."""
    return strip_tags("\n".join(verse.text[:1000] for verse in verses[:: len(verses) // _SAMPLE_VERSES + 1]))[
        0
    ]


def _has_no_macrons(sample: str, scheme: str | None) -> bool:
    """Whether a whole text marks its consonants but no long vowel. One verse may have none by chance."""
    if scheme not in DIACRITIC_SCHEMES or sample.isascii() or len(sample) < _TELLING_CHARS:
        return False
    return lacks_long_vowels(to_slp1(sample, scheme))


def _row_scheme(verse: Verse) -> str:
    """The verse's scheme: detected, unless its row names one for ASCII, which could be several."""
    text = verse.text[:MAX_VERSE_CHARS]
    if text.isascii() and isinstance(named := verse.fields.get("scheme"), str):
        try:
            return resolve_scheme(named)
        except InputError:
            pass
    return detect_scheme(strip_tags(text)[0])


def _entries(verses: Sequence[Verse], scheme: str, job: _Job) -> Iterator[Entry]:
    """An entry for each verse. They are read and weighed as one string, which makes a book fast."""
    texts = [
        verse.text.replace(BETWEEN_VERSES, " ") if len(verse.text) <= MAX_VERSE_CHARS else ""
        for verse in verses
    ]
    tags: Sequence[list[str]] = [[]] * len(texts)
    joined = _SEAM.join(texts)
    if may_have_tags(joined):
        bare, tags = zip(*map(strip_tags, texts), strict=True)
        texts, joined = list(bare), _SEAM.join(bare)
    read = to_slp1(joined, scheme)
    slp1_verses = read.split(_SEAM)
    all_read, has_signs = is_all_read(read), undone.has_sign(read)
    may_hurry = job.metre in (None, "anustubh") and not job.syllables and not job.rules.vedic
    for verse, text, slp1, marked, verse_tags in zip(
        verses, texts, slp1_verses, marked_weights(slp1_verses), tags, strict=True
    ):
        is_guess = job.scheme_is_guessed and not verse.fields.get("scheme")
        is_doubtful = (
            is_guess and scheme not in SCRIPTS and (lacks_long_vowels(slp1) or is_popular_spelling(text))
        )
        if is_guess and job.has_no_macrons and marked and verse.kind != "prose":
            opening = {"id": verse.id, "text": verse.text, "kind": "verse"}
            yield cast(Entry, opening | unmarked(slp1, scheme).as_dict())
        elif (
            may_hurry
            and not is_doubtful
            and not verse_tags
            and verse.kind != "prose"
            and (all_read or is_all_read(slp1))
            and not (has_signs and undone.has_sign(slp1))
            and (padas := sound_sloka(marked, job.rules))
            and (len(padas) >= 4 or not has_gap(verse.text, bare=job.is_plain))
        ):
            yield {
                "id": verse.id,
                "text": verse.text,
                "kind": "verse",
                "scheme": scheme,
                "metre": "anustubh",
                "valid": True,
                "complete": len(padas) == 4,
                "padas": [pada.fields for pada in padas],
            }
        elif job.book_marks_verse and not (job.rules.vedic or is_doubtful) and is_surely_prose(verse, marked):
            yield _prose_entry(verse, scheme, marked)
        else:
            yield _scanned_entry(verse, text, slp1, marked, scheme, verse_tags, is_guess, job)


def _scanned_entry(
    verse: Verse, text: str, slp1: str, marked: str, scheme: str, tags: list[str], is_guess: bool, job: _Job
) -> Entry:
    prose = partial(is_prose, verse, book_marks_verse=job.book_marks_verse, metre_given=bool(job.metre))
    try:
        if verse.error:
            raise InputError(verse.error)
        check_size(verse.text)
        scan = scan_written(
            text, slp1, scheme, job.metre, job.rules, tags=tags, is_guess=is_guess, marked=marked
        )
    except InputError as error:
        if prose(None):
            return _prose_entry(verse, scheme, marked)
        if len(verse.text) <= MAX_VERSE_CHARS and has_gap(verse.text, bare=job.is_plain):
            return _damaged_entry(verse, scheme, None)
        unread = _prose_entry(verse, scheme, "")
        unread["text"], unread["kind"], unread["error"] = verse.text[:1000], "verse", str(error)
        return unread
    if prose(scan) and job.book_marks_verse:
        entry = _prose_entry(verse, scheme, marked)
        if scan.valid and scan.complete:
            entry["notes"] = [f"the edition sets this as prose, but it scans as {scan.metre}"]
        return entry
    if _is_damaged(verse.text, scan, job):
        return _damaged_entry(verse, scheme, scan.metre)
    opening = {"id": verse.id, "text": verse.text, "kind": "prose" if prose(scan) else "verse"}
    return cast(Entry, opening | scan.as_dict(syllables=job.syllables or bool(scan.faults)))


def _is_damaged(text: str, scan: Scan, job: _Job) -> bool:
    """Whether letters are marked as lost in a verse that is not sound.

    Bare dots may be a pause, or a model trailing off. So they count only in a book, where a verse is short.
    """
    if scan.reason or (scan.valid and scan.complete):
        return False
    is_short = not scan.complete or any(fault.kind == "missing" for fault in scan.faults)
    return has_gap(text, bare=job.is_plain and is_short)


def _damaged_entry(verse: Verse, scheme: str, metre: str | None) -> Entry:
    entry = _prose_entry(verse, scheme, "")
    entry["kind"], entry["metre"], entry["reason"] = "verse", metre, DAMAGED
    return entry


def _prose_entry(verse: Verse, scheme: str, marked: str) -> Entry:
    return {
        "id": verse.id,
        "text": verse.text,
        "kind": "prose",
        "scheme": scheme,
        "metre": None,
        "valid": False,
        "complete": False,
        "padas": [line.fields for line in no_metre(marked).padas] if marked else [],
    }


def _summary(entries: list[Entry], book: Book, job: _Job) -> Summary:
    verses = [entry for entry in entries if entry["kind"] == "verse"] if job.book_marks_verse else entries
    damaged = sum(entry.get("reason") == DAMAGED for entry in verses)
    given, verses = len(verses), [entry for entry in verses if "reason" not in entry]
    kinds = Counter(map(itemgetter("metre", "valid", "complete"), verses))
    metres: dict[str, MetreCounts] = {}
    for (metre, is_valid, complete), count in kinds.items():
        if metre:
            row = metres.setdefault(metre, {"verses": 0, "valid": 0, "complete": 0})
            row["verses"] += count
            row["valid"] += count * is_valid
            row["complete"] += count * complete
    n, valid = len(verses), sum(row["valid"] for row in metres.values())
    share = Estimate(valid / n, *wilson(valid / n, n), n, n) if n else Estimate(0.0, 0.0, 1.0, 0, 0)
    schemes = Counter([entry["scheme"] for entry in verses if "error" not in entry])
    remarkable = [pada for entry in verses for pada in entry["padas"] if len(pada) > 2]
    licences = Counter(licence["kind"] for pada in remarkable for licence in pada.get("licences", ()))
    return {
        "n": n,
        "unmarked_length": given - n - damaged,
        "valid": valid,
        "share_valid": share.as_dict(),
        "chance_sloka": _chance_sloka(job.rules),
        "no_metre": schemes.total() - sum(row["verses"] for row in metres.values()),
        "unreadable": n - schemes.total(),
        "prose": len(entries) - given,
        "damaged": damaged,
        "left_out": dict(book.left_out),
        "metres": dict(sorted(metres.items(), key=lambda row: (-row[1]["verses"], row[0]))),
        "vipulas": dict(Counter(pada["vipula"] for pada in remarkable if "vipula" in pada).most_common()),
        "licences": dict(licences.most_common()),
        "schemes": dict(schemes.most_common()),
        "warnings": [],
    }


def _chance_sloka(rules: Rules) -> float:
    """The share of all strings of 32 weights that are a valid sloka: what tossing a coin would score."""
    chance = 1.0
    for rule in sloka_rules(rules.pathya_only) * 2:
        allowed = [
            w for w, form in rule.forms.items() if len(w) == SYLLABLES and not (rules.strict and form.licence)
        ]
        chance *= len(allowed) / 2 ** (SYLLABLES - 1)
    return chance


def _warnings(book: Book, entries: list[Entry], summary: Summary) -> list[str]:
    warnings = []
    spread = entries[:: len(entries) // _SAMPLE_VERSES + 1]
    in_iast = "\n".join([entry["text"] for entry in spread if entry["scheme"] == "iast"])
    if respelt := spelling_note(in_iast, "iast"):
        warnings.append(respelt)
    if summary["unreadable"]:
        warnings.append(
            f"{summary['unreadable']:,} of {summary['n']:,} verses could not be read: see their `error`."
        )
    if misplaced := sum(
        verse.kind == "prose" and "notes" in entry for verse, entry in zip(book.verses, entries, strict=True)
    ):
        warnings.append(
            f"the edition sets {counted(misplaced, 'sound verse')} as prose: see the `notes` in the JSON. "
            "With --split dandas the scanner decides what is verse."
        )
    warnings += undone.warnings([note for entry in entries for note in entry.get("notes", ())], summary["n"])
    named = sum(row["verses"] for row in summary["metres"].values())
    whole = sum(row["complete"] for row in summary["metres"].values())
    if book.split == "lines" and named > 3 and 2 * whole < named:
        warnings.append(
            "each line was taken for a verse, but most are only part of one. "
            "Put a blank line or a double danda after each verse."
        )
    return warnings
