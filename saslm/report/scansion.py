"""What the views of Sanskrit and Urdu scansion share: the verdict, the table of metres and the verses."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from saslm.metre.records import Tally
from saslm.report.content import Case, Cases, Listing, Table
from saslm.report.tables import MOST_OPEN_ROWS, Figures
from saslm.stats.wording import counted, percent, percent_range
from saslm.text.apparatus import DAMAGED
from saslm.text.display import one_line

SHOWN_CHARS = 1000  # the longest dandaka fits, and a chapter of prose does not
# A book's sound verses would only weigh the page down.
MOST_VERSES_SHOWN_WHOLE = 200

_MOST_NAMED = 5
_UNMARKED = (
    "the vowels' lengths are not marked. Write ā ī ū, or aa ii uu. "
    "Sanskrit whose a, i and u are all short needs --scheme."
)
_DAMAGED = "the text is damaged, with letters marked as lost."

AnyEntry = TypeVar("AnyEntry", bound=Figures)


def listing(
    entries: Sequence[AnyEntry],
    in_full: Callable[[AnyEntry], Iterable[str]],
    in_brief: Callable[[AnyEntry], Iterable[str]],
    *,
    every_verse: bool,
) -> Listing:
    """For the terminal: every verse in full, or in brief those that are not valid."""

    def whole(entry: AnyEntry) -> list[str]:
        if "reason" in entry:
            return [f"No verdict: {_why(entry['reason'])}"]
        return [f"Not read: {entry['error']}"] if "error" in entry else list(in_full(entry))

    if not every_verse:
        judged = (entry for entry in entries if "reason" not in entry)
        faulty = [line for entry in judged if not entry["valid"] for line in in_brief(entry)]
        return Listing(["Verses that are not valid", *faulty] if faulty else [])
    if len(entries) == 1:
        return Listing(whole(entries[0]))
    lines = [line for entry in entries for line in ("", f"Verse {one_line(str(entry['id']))}", *whole(entry))]
    return Listing(lines[1:])


def without_verdict(entries: Sequence[Figures]) -> list[str]:
    """The sentences that head a result where some verses got no verdict, one for each reason."""
    said = []
    verses = [entry for entry in entries if "reason" in entry and entry.get("kind") != "prose"]
    for reason in dict.fromkeys(entry["reason"] for entry in verses):
        ids = [one_line(str(entry["id"])) for entry in verses if entry["reason"] == reason]
        named = ", ".join(ids[:_MOST_NAMED]) + (", ..." if ids[_MOST_NAMED:] else "")
        said.append(f"No verdict on {counted(len(ids), 'verse')} ({named}): {_why(reason)}")
    return said


def _why(reason: str) -> str:
    return _DAMAGED if reason == DAMAGED else _UNMARKED


def verdict(entry: Figures, word: str, part: str) -> str:
    """One verse's verdict, as a sentence. `word` is metre or bahr, and `part` what an incomplete verse is."""
    said = f"No {word} fits it"
    if metre := entry["metre"]:
        faults = sum(len(pada["faults"]) for pada in entry["padas"])
        said = f"It scans as {metre}" if entry["valid"] else f"As {metre}, it has {counted(faults, 'fault')}"
        said = said if entry["valid"] or faults else f"It is too little to be called {metre}"
        said += "" if entry["complete"] else f", {'but' if entry['valid'] else 'and'} is {part}"
    return f"{said} (valid {truth(entry['valid'])}, complete {truth(entry['complete'])})."


def truth(value: bool) -> str:
    return "true" if value else "false"


def share_valid(summary: Tally) -> str:
    if not summary["n"]:
        has_verses = summary["unmarked_length"] or summary.get("damaged")
        return "No verse was scanned" if has_verses else "No verse was found"
    share = summary["share_valid"]
    return (
        f"{summary['valid']:,} of {counted(summary['n'], 'verse')} valid: {percent(share['value'])} "
        f"(95% interval {percent_range(share)})"
    )


def metres_table(summary: Tally, word: str, *, for_page: bool) -> Table:
    """The verses by metre. The terminal has one row for all the rarest."""
    rows = [
        (name, [each["verses"], each["valid"], each["complete"]]) for name, each in summary["metres"].items()
    ]
    if len(rows) > MOST_OPEN_ROWS and not for_page:
        rows.sort(key=lambda row: -row[1][0])
        rest = [counts for _, counts in rows[MOST_OPEN_ROWS - 1 :]]
        rows[MOST_OPEN_ROWS - 1 :] = [(f"({len(rest)} others)", list(map(sum, zip(*rest, strict=True))))]
    others = {f"(no {word})": summary["no_metre"], "(not read)": summary["unreadable"]}
    rows += [(name, [count, 0, 0]) for name, count in others.items() if count]
    cells = [[name, *(f"{count:,}" for count in counts)] for name, counts in rows]
    return Table(f"{word.capitalize()}s", [word, "verses", "valid", "complete"], cells)


def cases(entries: Sequence[Figures]) -> Cases:
    """For the page: all of a few verses, or of many those that are not valid."""
    listed = [_case(e) for e in entries if not e["valid"] or len(entries) <= MOST_VERSES_SHOWN_WHOLE]
    caption = "Verses" if len(listed) == len(entries) else "Verses that do not scan"
    return Cases(caption, ["metre", "outcome"], ["id", "verse", "notes"], listed)


def _case(entry: Figures) -> Case:
    from saslm.report.verses import verse_of  # The terminal starts faster without it.

    faults = (
        f"line {number}: {fault['message']}"
        for number, pada in enumerate(entry["padas"], 1)
        for fault in pada["faults"]
    )
    return Case(
        [
            entry["metre"] or "no metre",
            entry.get("reason")
            or ("not read" if "error" in entry else "valid" if entry["valid"] else "not valid"),
        ],
        one_line(entry["text"], 120),
        one_line(entry.get("error") or next(faults, "")),
        [str(entry["id"]), entry["text"], "\n".join(entry.get("notes", ()))],
        verse=verse_of(entry),
    )
