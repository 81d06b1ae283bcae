"""What a `grade` result holds."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from saslm.files.fields import is_blank
from saslm.stats.figure import StoredFigure
from saslm.stats.intervals import StoredEstimate
from saslm.tasks.coverage import Coverage
from saslm.tasks.task import Outcome

UNNAMED = "unnamed model"  # of rows that name none, beside rows that do


class Entry(TypedDict):
    """A graded row. The row's own fields, and its task's facts, stand beside these."""

    task: str
    outcome: Outcome
    id: NotRequired[Any]
    detail: NotRequired[str]
    counted: NotRequired[bool]
    input: NotRequired[Any]
    answer: NotRequired[Any]
    prediction: NotRequired[Any]
    document: NotRequired[str | int | None]
    cluster: NotRequired[Any]  # shared by rows that repeat each other
    measures: NotRequired[dict[str, tuple[float, float]]]  # numerator and denominator


class StoredBaseline(TypedDict):
    name: str
    accuracy: float


class Counts(TypedDict):
    """`n` is correct + wrong + unscored; `apart` counts the rows outside n."""

    n: int
    correct: int
    wrong: int
    unscored: int
    apart: int


class Standing(TypedDict):
    """A figure's best cheat and its verdict. `beats_baseline` is None with no cheat, or where withheld."""

    baseline: StoredBaseline | None
    beats_baseline: bool | None
    rises_with_training: bool


class MeasureSummary(StoredEstimate, Standing):
    label: str
    lower_is_better: bool
    signature: str


class TaskSummary(Counts, Standing, Coverage):
    accuracy: StoredEstimate | None  # None where n is 0
    withheld: str | None  # why there is no verdict, in words
    measures_format: bool
    measures: dict[str, MeasureSummary]


class WordsSummary(TypedDict):
    """The word check. `real_verse` has its measures for real verse; the lists name tasks."""

    checked: bool
    statement: str
    real_verse: dict[str, StoredEstimate]
    fewer_known_words: list[str]
    more_copied: list[str]


class BadRow(TypedDict):
    line: int | None
    cause: str


class ModelSummary(Coverage):
    figures: list[StoredFigure]
    tasks: dict[str, TaskSummary]
    words: WordsSummary | None


class Summary(ModelSummary):
    """With several models, each has its part in `models`, and `tasks` is empty. `figures` has them all."""

    rows: int
    models: dict[str, ModelSummary]
    bad_rows: list[BadRow]
    warnings: list[str]


class Settings(TypedDict):
    model: str | None
    scheme: str | None
    rules: dict[str, str]


def model_of(row: Mapping[str, Any]) -> str:
    return UNNAMED if is_blank(row.get("model")) else str(row["model"]).strip()


def cluster_of(entry: Mapping[str, Any]) -> str | None:
    """What an entry shares with those that it is not independent of: its document, or else its repeats."""
    return next((str(entry[key]) for key in ("document", "cluster") if entry.get(key) is not None), None)


def is_counted(entry: Entry) -> bool:
    """Whether the row is in n. One that was outside counts once somebody has settled it."""
    return entry["outcome"] != "unscored" or entry.get("counted", True)
