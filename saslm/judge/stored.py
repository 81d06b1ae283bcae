"""What a `judge` result holds, and how a stored one is read."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from saslm.files.result import Result
from saslm.files.shapes import ShapeError, checked
from saslm.judge.prompts import Kind
from saslm.stats.intervals import StoredEstimate

Fitness = Literal["fit", "biased", "unfit", "untested"]


class StoredReply(TypedDict):
    """`verdict` is None where the reply cannot be read, and `raw` too where the request failed."""

    verdict: str | None
    raw: str | None
    status: str
    error: NotRequired[str]


class KnownEntry(TypedDict):
    """A case of the calibration, with the judge's replies by the name of each request."""

    id: Any
    task: str
    bundled: bool
    question: str
    right: str
    wrong: str
    rival: str
    own: str | None
    replies: dict[str, StoredReply]


class RatedEntry(TypedDict):
    """An answer that a person rated as `truth`."""

    id: Any
    task: str
    document: str | None
    prediction: str
    truth: str
    reply: StoredReply


class Kappa(TypedDict):
    """`value` is None where only one verdict is ever given."""

    value: float | None
    low: float | None
    high: float | None
    n: int


class Agreement(TypedDict):
    n: int
    unreadable: int
    failed: int
    agreed: StoredEstimate | None
    kappa: Kappa | None


class Bias(TypedDict):
    """`found` is None, and the figures are absent, where too few cases have the verdicts that it needs."""

    bias: str
    control: str
    suspect: str
    n: int
    found: bool | None
    control_share: NotRequired[float]
    suspect_share: NotRequired[float]
    difference: NotRequired[float]
    low: NotRequired[float]
    high: NotRequired[float]
    p: NotRequired[float]


class Calibration(TypedDict):
    verdict: Fitness
    reasons: list[str]
    statement: str
    agreement: dict[str, Agreement]
    biases: dict[str, Bias]
    passes_wrong: StoredEstimate | None
    cases: list[KnownEntry]
    rated: list[RatedEntry]


class Entry(TypedDict):
    """One answer that was rated, with `prediction`, or two that were compared, with `predictions`."""

    id: Any
    task: str
    outcome: str
    detail: str
    document: str | None
    input: Any
    answer: Any
    prediction: NotRequired[Any]
    rules_outcome: NotRequired[str]
    predictions: NotRequired[list[Any]]
    order_mattered: NotRequired[bool]
    replies: list[StoredReply]


class Scores(TypedDict):
    """`score` is the share judged correct or, of pairs, the second model's wins with half of the ties.

    The baseline is the share of known wrong answers that the judge passes or, of pairs, a half.
    `beats_baseline` is None unless the judge is fit.
    """

    n: int
    correct: NotRequired[int]
    wrong: NotRequired[int]
    first: NotRequired[int]
    second: NotRequired[int]
    tie: NotRequired[int]
    unscored: int
    score: StoredEstimate | None
    by_rule: NotRequired[StoredEstimate | None]
    order_mattered: NotRequired[int]
    baseline: float | None
    beats_baseline: bool | None


class Judge(TypedDict):
    model: str


class Settings(TypedDict):
    models: list[str]
    kind: Kind
    judge: Judge


@dataclass(frozen=True)
class Judgement:
    settings: Settings
    calibration: Calibration
    entries: list[Entry]


def read_judgement(result: Result) -> Judgement:
    """A stored result, checked. Its scores follow from the entries, by `scores.summarise`."""
    settings = checked(result.settings, Settings, "settings")
    calibration = checked(result.summary.get("calibration"), Calibration, "calibration")
    is_whole = (
        len(settings["models"]) == (1 if settings["kind"] == "rate" else 2)
        and settings["kind"] in calibration["agreement"]
        and all(
            bias["found"] is None or bias.keys() >= Bias.__optional_keys__
            for bias in calibration["biases"].values()
        )
    )
    if not is_whole:
        raise ShapeError("its calibration is not as saslm writes it", "Give the file as `judge` wrote it.")
    return Judgement(settings, calibration, checked(result.items, list[Entry], "items"))
