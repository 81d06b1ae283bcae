"""When a match counts as a copy. Lengths are in a passage's `letters`: half a sloka has about 40."""

from collections.abc import Iterable, Iterator, Sequence

from saslm.text.overlap import STOCK_LETTERS, Match, Passage, PassageIndex, better, to_passage

THRESHOLD = 0.7
FEWEST_LETTERS = 28  # more than a quarter of a sloka, which poets share freely
LONG_RUN_LETTERS = 120  # an unbroken run of about 35 English words is a copy, however long the passage
STOCK_SETTINGS = 5  # how many different surroundings make a short passage a stock phrase
NEARLY_WHOLE = 0.85  # the overlap of a quotation with a variant; a formula with another name has less

FOUND = ("verbatim", "near-verbatim")
STATUSES = (*FOUND, "stock phrase", "not found", "too short")

_BATCH_CHARS = 1 << 20
_EXCERPTS_AT_ONCE = 10_000


def is_long_enough(passage: Passage) -> bool:
    return passage.letters >= FEWEST_LETTERS


def status_of(
    passage: Passage, match: Match | None, threshold: float = THRESHOLD, *, is_part: bool = False
) -> str:
    """One of `STATUSES`. A whole text that is all but verbatim is a copy, however often it is quoted."""
    if not is_long_enough(passage):
        return "too short"
    if match is None:
        return "not found"
    is_common = passage.letters < STOCK_LETTERS and len(match.surroundings) >= STOCK_SETTINGS
    if is_common and (is_part or match.overlap < NEARLY_WHOLE):
        return "stock phrase"
    if match.longest_run == 1:
        return "verbatim"
    most_is_there = match.overlap >= threshold and match.overlap * passage.letters >= FEWEST_LETTERS
    long_run = threshold < 1 and match.longest_run * passage.letters >= LONG_RUN_LETTERS
    return "near-verbatim" if most_is_there or long_run else "not found"


def copied(excerpts: Sequence[str], texts: Sequence[str]) -> Iterator[int]:
    """The numbers of the excerpts that these texts hold, verbatim (however short) or nearly."""
    for first in range(0, len(excerpts), _EXCERPTS_AT_ONCE):
        passages = [to_passage(excerpt) for excerpt in excerpts[first : first + _EXCERPTS_AT_ONCE]]
        index = PassageIndex(passages, THRESHOLD)
        best: dict[int, Match] = {}
        for batch in _batches(texts):
            for number, match in index.search(batch).items():
                best[number] = better(best.get(number), match)
        for number, match in best.items():
            if match.longest_run == 1 or status_of(passages[number], match) in FOUND:
                yield first + number


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        for start in range(0, len(text), _BATCH_CHARS):
            batch.append(text[start : start + _BATCH_CHARS + 2000])
            size += len(batch[-1])
            if size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
    yield batch
