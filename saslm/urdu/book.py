"""Scan a line, a poem or a whole file of Urdu verse, and sum it up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from saslm.errors import InputError
from saslm.files.result import Result, digest, signature
from saslm.files.verses import Book, Verse, check_size
from saslm.progress import Progress, no_progress
from saslm.stats.intervals import Estimate, StoredEstimate, wilson
from saslm.text.apparatus import DAMAGED, has_gap
from saslm.text.length import UNMARKED, is_everyday_urdu
from saslm.urdu import limits
from saslm.urdu.bahrs import UNCOUNTED, Bahr, bahrs, find_bahr
from saslm.urdu.costs import OTHER_POETS, measured_rates, rule_set
from saslm.urdu.lattice import SLIP_COST
from saslm.urdu.lines import script_of
from saslm.urdu.records import Entry, ListedBahr, MetreCounts, Pada, RunnerUp, Settings, Summary
from saslm.urdu.rhyme import rhyme_of
from saslm.urdu.scan import Scan, ScannedLine, scanner
from saslm.urdu.scansion import faults_of, feet_of

MOST_NAMED_COST = 3 * SLIP_COST  # a text whose every line is three syllables out is in no bahr
_SAMPLE_LINES, _FEWEST_SPACED_LINES = 12, 4
_AS_SANSKRIT = str.maketrans({"=": "G", "-": "L", UNCOUNTED: "L"})
_MOST_STORED_CHARS = 5000


def scan_urdu(text: str, metre: str | None = None) -> Result:
    """Scan one line, couplet or poem, in Urdu script, Devanagari or Roman with diacritics."""
    result = scan_urdu_book(Book([Verse(1, text, 1)], "whole", ""), metre=metre)
    if error := result.items[0].get("error"):
        raise InputError(error)
    return result


def scan_urdu_book(
    book: Book, *, metre: str | None = None, any_script: bool = True, progress: Progress = no_progress
) -> Result:
    """Scan every verse that `read_verses` found. One that cannot be read keeps its entry, with an `error`.

    Without `any_script`, only Urdu script is taken for Urdu.
    """
    bahr = None if metre is None else find_bahr(metre)
    entries = []
    for verse in book.verses:
        entries.append(_scanned(verse, bahr, any_script))
        progress(len(entries), len(book.verses))
    scripts = Counter(entry["script"] for entry in entries if "script" in entry)
    script = max(scripts, key=scripts.__getitem__, default="urdu")
    summary = _summary(entries, scripts, script, bahr)
    name = bahr.name if bahr else None
    settings: Settings = {"language": "urdu", "metre": name, "split": book.split, "rules": rule_set()}
    has_hindi = any(find_bahr(found).is_hindi for found in summary["metres"])
    return Result(
        "scan-metre",
        signature(rules=rule_set(), metre=name or "any", text=digest([verse.text for verse in book.verses])),
        dict(settings),
        dict(summary),
        [dict(entry) for entry in entries],
        [
            limits.validity_limit(script, bahr_given=bahr is not None),
            *([] if bahr else [limits.naming_limit(script)]),
            limits.poets_limit(),
            *([limits.hindi_limit()] if has_hindi else []),
            *([limits.rhyme_limit()] if summary["rhyme"] else []),
            limits.BEST_ACCOUNT,
            limits.NOT_MEANING,
        ],
    )


def poems_of(book: Book) -> Book:
    """A plain text cut at blank lines, with each block that is not one poem cut again into its lines."""
    if not book.is_plain:
        return book
    lines = [verse.text for verse in book.verses]
    # A web page sets each misra as a paragraph.
    if len(lines) >= _FEWEST_SPACED_LINES and not any("\n" in line for line in lines) and _is_one_poem(lines):
        return book._replace(verses=[book.verses[0]._replace(text="\n".join(lines))], split="whole")
    verses = [verse for block in book.verses for verse in _verses_of(block)]
    return book._replace(verses=verses, split="blank lines" if len(verses) == len(book.verses) else "lines")


def _verses_of(block: Verse) -> Iterator[Verse]:
    lines = block.text.split("\n")
    if len(lines) <= 2 or _is_one_poem(lines):
        yield block
    else:
        yield from (Verse(block.line + at, line, block.line + at) for at, line in enumerate(lines))


def _is_one_poem(lines: Sequence[str]) -> bool:
    """Whether the lines are one poem. Unrelated lines have many that scan in another bahr than the rest."""
    text = "\n".join(lines)
    try:
        check_size(text)
        sample = scanner().scan("\n".join(lines[:: len(lines) // _SAMPLE_LINES + 1]))
        strays = sum(not line.valid and scanner().scan(line.text).valid for line in sample.lines)
        script_of(text)
    except InputError:
        return False
    return 4 * strays <= len(sample.lines) < 2 * sum(line.valid for line in sample.lines) + 1


def _scanned(verse: Verse, bahr: Bahr | None, any_script: bool) -> Entry:
    try:
        if verse.error:
            raise InputError(verse.error)
        check_size(verse.text)
        if not any_script and script_of(verse.text) != "urdu":
            raise InputError(
                "this verse is not in Urdu script, as the others are",
                "If it is Urdu, pass --language urdu; if it is Sanskrit, put it in another file.",
            )
        scan = scanner().scan(verse.text, bahr)
        if scan.script == "roman" and is_everyday_urdu(
            verse.text, scans=any(line.valid for line in scan.lines)
        ):
            return _without_verdict(verse) | {"script": "roman", "reason": UNMARKED}
        if has_gap(verse.text, bare=False) and not scan.valid:
            return _without_verdict(verse) | {"script": scan.script, "reason": DAMAGED}
        return _entry(verse, scan, is_given=bahr is not None)
    except InputError as error:
        return _without_verdict(verse) | {"error": str(error)}


def _without_verdict(verse: Verse) -> Entry:
    return {
        "id": verse.id,
        "text": verse.text[:_MOST_STORED_CHARS],
        "metre": None,
        "pattern": None,
        "valid": False,
        "complete": False,
        "padas": [],
    }


def _entry(verse: Verse, scan: Scan, is_given: bool) -> Entry:
    padas = [_pada(line, scan.bahr) for line in scan.lines]
    is_near = any(line.valid or line.fit.cost < MOST_NAMED_COST for line in scan.lines)
    return {
        "id": verse.id,
        "text": verse.text[:_MOST_STORED_CHARS],
        "script": scan.script,
        "metre": scan.bahr.name if is_given or is_near else None,
        "pattern": scan.bahr.pattern,
        "feet": scan.bahr.feet,
        "valid": scan.valid,
        "complete": len(padas) % 2 == 0,
        "runner_up": _runner_up(scan),
        "rhyme": rhyme_of([line.words for line in scan.lines]),
        "padas": padas,
    }


def _runner_up(scan: Scan) -> RunnerUp | None:
    if not (rival := scan.runner_up):
        return None
    return {"metre": rival.name, "pattern": rival.pattern, "margin": round(scan.margin, 1)}


def _pada(line: ScannedLine, bahr: Bahr) -> Pada:
    return {
        "text": line.text,
        "valid": line.valid,
        "weights": "".join(reading.weights for reading in line.fit.readings).translate(_AS_SANSKRIT),
        "variant": bahr.forms[line.fit.form],
        "cost": round(line.fit.cost, 1),
        "words": [word.text for word in line.words],
        "feet": feet_of(line, bahr),
        "faults": faults_of(line),
    }


def _summary(entries: Sequence[Entry], scripts: Counter[str], script: str, bahr: Bahr | None) -> Summary:
    reasons = Counter(entry.get("reason") for entry in entries)
    entries = [entry for entry in entries if "reason" not in entry]
    metres: dict[str, MetreCounts] = {}
    for entry in entries:
        if entry["metre"]:
            counts = metres.setdefault(entry["metre"], {"verses": 0, "valid": 0, "complete": 0})
            counts["verses"] += 1
            counts["valid"] += entry["valid"]
            counts["complete"] += entry["complete"]
    valid = [entry["valid"] for entry in entries]
    unreadable = sum("error" in entry for entry in entries)
    lines = [pada["valid"] for entry in entries for pada in entry["padas"]]
    rhymed = [rhyme["valid"] for entry in entries if (rhyme := entry.get("rhyme"))]
    chance = measured_rates()[script]["shuffled_valid" if bahr else "shuffled_valid_alone"]
    if metres and all(find_bahr(name).is_hindi for name in metres):
        chance = measured_rates()[OTHER_POETS]["hindi_shuffled_valid"]
    return {
        "n": len(valid),
        "unmarked_length": reasons[UNMARKED],
        "damaged": reasons[DAMAGED],
        "valid": sum(valid),
        "share_valid": _share(valid),
        "lines": len(lines),
        "valid_lines": sum(lines),
        "chance_line": chance["value"],
        "no_metre": len(valid) - unreadable - sum(counts["verses"] for counts in metres.values()),
        "unreadable": unreadable,
        "metres": {name: metres[name] for name in sorted(metres, key=lambda m: (-metres[m]["verses"], m))},
        "rhyme": {"n": len(rhymed), "valid": sum(rhymed), "share_valid": _share(rhymed)} if rhymed else None,
        "scripts": dict(scripts.most_common()),
        "warnings": _warnings(entries, bahr),
    }


def _share(outcomes: Sequence[bool]) -> StoredEstimate:
    if not (n := len(outcomes)):
        return Estimate(0.0, 0.0, 1.0, 0, 0).as_dict()
    return Estimate(sum(outcomes) / n, *wilson(sum(outcomes) / n, n), n, n).as_dict()


def _warnings(entries: Sequence[Entry], bahr: Bahr | None) -> list[str]:
    warnings = []
    if unreadable := sum("error" in entry for entry in entries):
        warnings.append(f"{unreadable:,} of {len(entries):,} verses could not be read: see their `error`.")
    if bahr and bahr.name == "hindi" and not any(pada["valid"] for e in entries for pada in e["padas"]):
        warnings.append("'hindi' is Mir's metre of 30 morae. For another length, give it as in 'hindi 16'.")
    return warnings


def list_bahrs() -> Result:
    """The catalogue as a result, for `--list`."""
    entries: list[ListedBahr] = [
        {
            "metre": bahr.name,
            "pattern": bahr.pattern,
            "feet": bahr.feet,
            "forms": bahr.notation.split(),
            "other_names": list(bahr.aliases),
        }
        for bahr in bahrs()
    ]
    key = "= is long and - short; / parts the feet, // is a caesura, and | gives another way to fill a foot."
    rare = "Rare bahrs, and rare variants within a bahr, may be missing."
    summary = {"n": len(entries), "key": key}
    items = [dict(entry) for entry in entries]
    return Result("scan-metre", signature(list="urdu"), {"language": "urdu"}, summary, items, [rare])
