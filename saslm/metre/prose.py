"""Tell a book's prose from its verse, by its markup, its layout and what the scanner finds."""

from saslm.files.verses import Verse, has_halves, has_verse_end
from saslm.metre.identify import fits_any
from saslm.metre.scan import Scan

_FEWEST_SYLLABLES, _MOST_SYLLABLES_IN_LINE = 20, 54


def is_surely_prose(verse: Verse, marked: str) -> bool:
    """Of a book that marks its verses, the passages that are not worth a search for the nearest metre."""
    if verse.kind == "verse" or has_verse_end(verse.text):
        return False
    return verse.kind == "prose" or ("\n" not in verse.text and not fits_any(marked))


def is_prose(verse: Verse, scan: Scan | None, *, book_marks_verse: bool, metre_given: bool) -> bool:
    """Whether a passage is prose. `scan` is None if unreadable. In doubt it is verse, to hide nothing."""
    if verse.kind:
        return verse.kind == "prose"
    if scan and scan.reason:
        return book_marks_verse and not has_verse_end(verse.text)
    if not book_marks_verse:
        return scan is not None and scan.metre is None and not scan.is_song
    is_closed = has_verse_end(verse.text)
    if scan is None:
        return not is_closed
    if scan.is_song or (scan.metre and is_closed) or (scan.valid and scan.complete):
        return False
    if is_closed:
        lines = [len(pada.weights) for pada in scan.padas]
        is_set_as_verse = sum(lines) >= _FEWEST_SYLLABLES and max(lines) <= _MOST_SYLLABLES_IN_LINE
        return not (has_halves(verse.text) and is_set_as_verse)
    # It lacks the double danda that the book's verses have, so the metre must speak for it.
    if scan.valid:
        return scan.metre != "anustubh"
    return not (scan.complete and "\n" in verse.text and len(scan.faults) <= (2 if metre_given else 4))
