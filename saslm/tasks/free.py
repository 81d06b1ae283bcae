"""What a model wrote when left to itself: whether it is verse, and the record of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.items.item import Item
from saslm.stats.intervals import StoredEstimate, wilson
from saslm.tasks.answers.reply import read_boolean
from saslm.text.schemes import detect_scheme, to_slp1
from saslm.text.tables import VOWELS
from saslm.text.urdu import strip_vowel_marks

COMMAND = "samples"

# Up to a third of prose, set a sentence to a line, opens with two even lines by chance. Hardly any scans.
PROSE_LAID_OUT, LEAST_SCANNING = 0.35, 0.2


@dataclass(frozen=True)
class _Layout:
    """Verse opens with two lines of about one length. A line under `shortest` is a title or a speaker."""

    lengths: Callable[[str, str | None], list[int]]  # of the lines of a text in a scheme
    shortest: int
    longest: int
    most_ratio: float


def _syllables(text: str, scheme: str | None) -> list[int]:
    slp1 = to_slp1(text, scheme or detect_scheme(text))
    return [sum(map(line.count, VOWELS)) for line in re.split(r"[./|\n]", slp1)]


def _letters(text: str, scheme: str | None) -> list[int]:
    """A line with a full stop is prose, and counts as too long."""
    lines = strip_vowel_marks(text).split("\n")
    return [sum(map(str.isalpha, line)) + 1000 * bool(re.search("[۔.]", line)) for line in lines]


_LAYOUTS = {"sanskrit": _Layout(_syllables, 8, 52, 1.13), "urdu": _Layout(_letters, 12, 55, 1.3)}


class Sample(TypedDict):
    """`cut` says that the token limit ended it. `scans` is None where the model writes no verse."""

    id: str
    language: str
    text: str
    cut: bool
    scans: bool | None


class LanguageSummary(TypedDict):
    """`scan` is the share of the samples that scan, and None where the model writes no verse.

    `copied` counts those that come from the training text, and is None where that was not looked for.
    `repeated` counts those that scan, but are the same as an earlier one. Neither kind is credited.
    """

    n: int
    scan: StoredEstimate | None
    copied: int | None
    repeated: int


def is_free(item: Item) -> bool:
    return "free" in item.row and bool(read_boolean(item.row["free"]))


def writes_verse(language: str, rows: Sequence[Mapping[str, Any]], scanning: int) -> bool:
    """Whether these samples, of which `scanning` scan, are a writer of verse's, and not prose or noise."""
    laid_out = sum(is_laid_out(row, language) for row in rows)
    count = len(rows)
    return wilson(laid_out / count, count)[0] > PROSE_LAID_OUT or scanning >= LEAST_SCANNING * count


def is_laid_out(row: Mapping[str, Any], language: str) -> bool:
    """Whether the sample opens as verse does."""
    layout = _LAYOUTS[language]
    lengths = layout.lengths(row["prediction"], row.get("model_scheme"))
    whole = [each for each in (lengths[:-1] if row["cut"] else lengths) if each >= layout.shortest][:2]
    return len(whole) == 2 and max(whole) <= min(layout.longest, layout.most_ratio * min(whole))


def read_samples(result: Result) -> tuple[dict[str, LanguageSummary], list[Sample]]:
    """The summary of each language, and the samples. Raises `ShapeError` for a result that has neither."""
    languages = checked(result.summary.get("languages"), dict[str, LanguageSummary], "summary.languages")
    return languages, checked(result.items, list[Sample], "items")
