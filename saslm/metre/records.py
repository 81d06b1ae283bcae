"""The shape of a `scan-metre` result for Sanskrit, and the reading of a stored one."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, cast

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.stats.intervals import StoredEstimate


class StoredFault(TypedDict):
    """A syllable too many or too few may be anywhere from `first` to `last`."""

    pada: int
    syllable: int
    kind: str
    found: str
    wanted: str
    message: str
    first: NotRequired[int]
    last: NotRequired[int]


class StoredLicence(TypedDict):
    pada: int
    syllable: int
    kind: str
    message: str


class StoredPada(TypedDict):
    weights: str
    faults: list[StoredFault]
    licences: NotRequired[list[StoredLicence]]
    vipula: NotRequired[str]
    syllables: NotRequired[list[str]]


class StoredSloka(TypedDict):
    valid: bool
    padas: list[StoredPada]


class Entry(TypedDict):
    """One passage, which is verse unless its `kind` says otherwise."""

    id: int | str
    text: str
    kind: NotRequired[Literal["verse", "prose"]]
    scheme: str
    metre: str | None
    valid: bool
    complete: bool
    padas: list[StoredPada]
    notes: NotRequired[list[str]]
    anustubh: NotRequired[StoredSloka]
    error: NotRequired[str]
    reason: NotRequired[str]


class MetreCounts(TypedDict):
    verses: int
    valid: int
    complete: int


class Tally(TypedDict):
    """What the summaries of Sanskrit and of Urdu have in common.

    `n` counts the verses, but for those in `unmarked_length` and `damaged`, which get no verdict.
    """

    n: int
    unmarked_length: int
    damaged: NotRequired[int]
    valid: int
    share_valid: StoredEstimate
    no_metre: int
    unreadable: int
    metres: dict[str, MetreCounts]


class Summary(Tally):
    """`prose` counts passages outside `n`, and `left_out` what an edition's markup set aside."""

    prose: int
    left_out: dict[str, int]
    chance_sloka: float
    vipulas: dict[str, int]
    licences: dict[str, int]
    schemes: dict[str, int]
    warnings: list[str]


class Settings(TypedDict):
    language: str
    metre: str | None
    scheme: str | None
    split: str
    rules: str
    pathya_only: bool
    strict: bool
    vedic: bool


class ListedMetre(TypedDict):
    metre: str
    family: str
    pattern: str
    other_names: list[str]


class Scans(NamedTuple):
    settings: Settings
    summary: Summary
    entries: list[Entry]


def verses_given(summary: Mapping[str, Any]) -> int:
    """The verses in `n`, and those that got no verdict."""
    return int(summary["n"] + summary["unmarked_length"] + summary.get("damaged", 0))


def as_scans(result: Result) -> Scans:
    """The parts of a result just made, unchecked: checking an epic would add a quarter to the run."""
    return Scans(
        cast(Settings, result.settings), cast(Summary, result.summary), cast(list[Entry], result.items)
    )


def read_scans(result: Result) -> Scans:
    """A stored result, checked. Raises `ShapeError`."""
    return Scans(
        checked(result.settings, Settings, "settings"),
        checked(result.summary, Summary, "summary"),
        checked(result.items, list[Entry], "items"),
    )
