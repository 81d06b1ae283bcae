"""A `scan-metre` result for Urdu: a poem foot by foot, or a book's bahrs, faulty lines and rhymes.

Some terminals reorder right-to-left text and ignore the marks that isolate it. So a Latin word always stands
between two runs of Urdu, and nothing that must line up comes after one.
"""

from collections.abc import Iterator, Sequence

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.metre.records import verses_given
from saslm.report.content import Block, Listing, Note, Part, Table
from saslm.report.scansion import (
    SHOWN_CHARS,
    cases,
    listing,
    metres_table,
    share_valid,
    truth,
    verdict,
    without_verdict,
)
from saslm.report.views.plain import leading
from saslm.stats.wording import counted, percent, percent_range
from saslm.text.display import one_line
from saslm.urdu.limits import NOT_MEANING, SCRIPT_NAMES, hindi_limit
from saslm.urdu.records import Entry, Foot, ListedBahr, Rhyme, RhymeCounts, read_scans


def part(result: Result, *, every_verse: bool = False, for_page: bool = True) -> Part:
    """What `scan-metre` shows of Urdu. Without `for_page` it has no cases, and one verse gets no summary."""
    if "key" in result.summary:
        return _catalogue(result)
    settings, summary, entries = read_scans(result)
    is_single = len(entries) == 1
    blocks: list[Block] = [listing(entries, _in_full, _in_brief, every_verse=every_verse or is_single)]
    finding = f"{share_valid(summary)}."
    if summary["n"]:
        finding = (
            f"{share_valid(summary)}; {summary['valid_lines']:,} of {counted(summary['lines'], 'line')} "
            f"scan. A real line with its words shuffled scans {percent(summary['chance_line'])} of the time."
        )
    finding = " ".join([*without_verdict(entries), finding])
    if for_page or not is_single:
        blocks.insert(0, Note(finding))
        blocks += [metres_table(summary, "bahr", for_page=for_page)] if summary["n"] else []
        blocks += _rhymes(summary["rhyme"], entries) if summary["rhyme"] else []
        if settings["split"] not in ("rows", "whole"):
            blocks.append(Listing([f"The text was split at {settings['split']}."]))
    title = f"saslm scan-metre, {counted(verses_given(summary), 'verse')}"
    limits = leading([NOT_MEANING, *{hindi_limit()}.intersection(result.limits), *result.limits])
    return Part(title, finding, [*blocks, cases(entries)] if for_page else blocks, limits=limits)


def _catalogue(result: Result) -> Part:
    bahrs = checked(result.items, list[ListedBahr], "items")
    rows = [
        (bahr["metre"] if at == 0 else "", form) for bahr in bahrs for at, form in enumerate(bahr["forms"])
    ]
    table = Table("Bahrs", ["bahr", "forms"], rows, (0, 1), f"{len(bahrs)} bahrs. {result.summary['key']}")
    return Part("saslm scan-metre --list", "", [table])


def _rhymes(counts: RhymeCounts, entries: Sequence[Entry]) -> list[Block]:
    share = counts["share_valid"]
    note = Note(
        f"Apart from the metre, {counts['valid']:,} of {counted(counts['n'], 'poem')} keep a ghazal's radif "
        f"and qafiya: {percent(share['value'])} (95% interval {percent_range(share)})."
    )
    rows = [
        (one_line(str(entry["id"])), f"line {fault['line']}: {fault['message']}")
        for entry in entries
        if (rhyme := entry.get("rhyme"))
        for fault in rhyme["faults"][:1]
    ]
    table = Table("Each poem's first fault of rhyme", ["id", "fault"], rows, words=(0, 1))
    return [note, table] if rows else [note]


def _in_full(entry: Entry) -> Iterator[str]:
    yield verdict(entry, "bahr", "not whole couplets")
    for number, pada in enumerate(entry["padas"], 1):
        yield f"line {number} {'scans' if pada['valid'] else 'does not scan'}: {one_line(pada['text'])}"
        yield from (_foot(foot, pada["words"]) for foot in pada["feet"])
        yield from (f"    fault: {fault['message']}" for fault in pada["faults"])
    label = "Pattern" if entry["metre"] else "Nearest pattern"
    yield f"{label}: {entry['pattern']}  {' '.join(entry.get('feet', ()))}"
    if len(padas := entry["padas"]) > 2:
        yield f"{sum(pada['valid'] for pada in padas)} of {len(padas)} lines scan."
    if rival := entry.get("runner_up"):
        yield f"Close runner-up: {rival['metre']}  {rival['pattern']}"
    if rhyme := entry.get("rhyme"):
        yield from _rhyme(rhyme)
    yield f"Read as Urdu in {SCRIPT_NAMES.get(entry.get('script', ''), 'an unknown script')}."


def _rhyme(rhyme: Rhyme) -> Iterator[str]:
    radif = f"the radif is {one_line(rhyme['radif'])}" if rhyme["radif"] else "there is no radif"
    qafiya = (
        f"the qafiya is in {one_line(' '.join(rhyme['qafiya']))}" if rhyme["qafiya"] else "there is no qafiya"
    )
    yield f"As a ghazal: rhyme {truth(rhyme['valid'])}, matla {truth(rhyme['matla'])}; {radif} and {qafiya}"
    yield from (f"    line {fault['line']}: {fault['message']}" for fault in rhyme["faults"])


def _foot(foot: Foot, words: list[str]) -> str:
    """The weights as they were read, with an uncounted one in brackets."""
    syllables = foot["syllables"]
    weights = "".join(each["weight"] if each["counted"] else "(-)" for each in syllables)
    if not syllables:
        return f"    {foot['name']:<12}nothing is left for it"
    foot_words = " ".join(word for at, word in enumerate(words) if any(s["word"] == at for s in syllables))
    texts = " ".join(each["text"] for each in syllables)
    return f"    {foot['name']:<12}{weights:<9} is {texts} from {foot_words}"


def _in_brief(entry: Entry) -> Iterator[str]:
    name = entry["metre"] or ("not read" if "error" in entry else "no bahr")
    yield f"{one_line(str(entry['id']))}  [{name}]"
    if "error" in entry:
        yield f"    {one_line(entry['error'], 400)}"
    for number, pada in enumerate(entry["padas"], 1):
        if not pada["valid"]:
            yield f"    line {number} reads {one_line(pada['text'], SHOWN_CHARS)}"
            yield from (
                f"        {fault['message']}" for fault in pada["faults"][: None if entry["metre"] else 0]
            )
