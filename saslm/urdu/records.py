"""The shape of a `scan-metre` result for Urdu, and the reading of a stored one."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.stats.intervals import StoredEstimate


class Fault(TypedDict):
    """`syllable` counts from 1, and `word` is an index into the line's `words`."""

    kind: str
    syllable: int
    word: int | None
    message: str


class StoredSyllable(TypedDict):
    text: str
    weight: str
    word: int
    counted: bool


class Foot(TypedDict):
    name: str
    pattern: str
    syllables: list[StoredSyllable]


class Pada(TypedDict):
    text: str
    valid: bool
    weights: str
    variant: str
    cost: float
    words: list[str]
    feet: list[Foot]
    faults: list[Fault]


class RunnerUp(TypedDict):
    metre: str
    pattern: str
    margin: float


class RhymeFault(TypedDict):
    line: int
    kind: Literal["radif", "qafiya"]
    message: str


class Rhyme(TypedDict):
    """`qafiya` lists the words that rhyme. `matla` says that the first line rhymes too."""

    valid: bool
    radif: str | None
    qafiya: list[str]
    matla: bool
    faults: list[RhymeFault]


class Entry(TypedDict):
    """A verse that was not read has an `error`, and no other optional field."""

    id: int | str
    text: str
    script: NotRequired[str]
    metre: str | None
    pattern: str | None
    feet: NotRequired[list[str]]
    valid: bool
    complete: bool
    runner_up: NotRequired[RunnerUp | None]
    rhyme: NotRequired[Rhyme | None]
    padas: list[Pada]
    error: NotRequired[str]
    reason: NotRequired[str]


class RhymeCounts(TypedDict):
    """`n` counts the poems of two or more whole couplets."""

    n: int
    valid: int
    share_valid: StoredEstimate


class MetreCounts(TypedDict):
    verses: int
    valid: int
    complete: int


class Summary(TypedDict):
    """`n` counts verses. `chance_line` is how often a line scans with its words shuffled.

    The verses in `unmarked_length` and `damaged`, which get no verdict, are outside `n`.
    """

    n: int
    unmarked_length: int
    damaged: NotRequired[int]
    valid: int
    share_valid: StoredEstimate
    no_metre: int
    unreadable: int
    metres: dict[str, MetreCounts]
    lines: int
    valid_lines: int
    chance_line: float
    rhyme: RhymeCounts | None
    scripts: dict[str, int]
    warnings: list[str]


class Settings(TypedDict):
    language: str
    metre: str | None
    split: str
    rules: str


class ListedBahr(TypedDict):
    metre: str
    pattern: str
    feet: list[str]
    forms: list[str]
    other_names: list[str]


class Scans(NamedTuple):
    settings: Settings
    summary: Summary
    entries: list[Entry]


def read_scans(result: Result) -> Scans:
    """A stored result, checked. Raises `ShapeError`."""
    return Scans(
        checked(result.settings, Settings, "settings"),
        checked(result.summary, Summary, "summary"),
        checked(result.items, list[Entry], "items"),
    )
