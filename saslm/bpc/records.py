"""What a `bpc` result holds."""

from typing import Literal, NotRequired, TypedDict

from saslm.stats.figure import StoredFigure
from saslm.stats.paired import StoredDifference

Use = Literal["models", "twins", "log"]
# `unranked` is a model that was not given the whole text, or that has no baseline beside it.
Outcome = Literal["won", "lost", "undecided", "unranked"]


class Interval(TypedDict):
    low: float | None
    high: float | None


class Unit(TypedDict):
    """A document, or a block of one."""

    id: str | int
    bits: float
    chars: int
    bytes: NotRequired[int]
    tokens: NotRequired[int]
    document: NotRequired[str]


class LostText(TypedDict):
    """The first stretch of `text` that a tokenizer did not give back, and how many `documents` have one."""

    cause: str
    documents: int
    document: str
    text: str
    returned: str


class Windowing(TypedDict, total=False):
    """How a model read the text. `shortened_from` is the window that it did worse in, if there was one."""

    vocab: int
    window: int
    stride: int
    shortened_from: int


class LineByLine(TypedDict):
    """A model's figure on a sample of the text's lines, each read alone. `text` is the sample's digest."""

    bpc: float
    lines: int
    chars: int
    text: str


class Entry(Windowing):
    """One model's figures. A row from a training log has none of the optional fields."""

    name: str
    tokens: int
    chars: int
    bytes: NotRequired[int | None]
    bits: NotRequired[float]
    loss: float | None
    perplexity: float | None
    bpc: float
    bits_per_byte: float | None
    intervals: NotRequired[dict[str, Interval]]
    round_trip: bool | None
    round_trip_example: NotRequired[LostText | None]
    model_scheme: NotRequired[str | None]
    share_of_words_changed: NotRequired[float]  # by a conversion that loses something
    shown_chars: NotRequired[int]
    seed_count: NotRequired[int]  # of a twin
    line_by_line: NotRequired[LineByLine]
    documents: list[Unit]
    blocks: NotRequired[list[Unit]]


class CurvePoint(TypedDict):
    step: int
    bpc: float


class SeedRun(TypedDict):
    seed: int
    bpc: float
    best_step: int
    curve: list[CurvePoint]


class SeedSpread(TypedDict):
    sd: float
    min: float
    max: float


class TwinTraining(TypedDict):
    """What a twin's entry holds besides."""

    learnt_symbols: int | None
    parameters: int
    chars_seen: int
    chars_seen_when_kept: int
    seed_spread: SeedSpread | None
    seeds: list[SeedRun]


class Gap(StoredDifference):
    """The bits per character of the model `second`, less those of what it is set against."""

    second: str


class Untested(TypedDict):
    """What a difference holds in place of its test, where that would mislead."""

    low: None
    high: None
    error: None
    p: float


class UncorrectedPair(Gap):
    first: str


class Pair(UncorrectedPair):
    """`p_holm` is corrected for the number of pairs, and `significant` follows it."""

    p_holm: NotRequired[float]
    significant: NotRequired[bool]


class Baseline(Interval):
    name: str
    kind: NotRequired[Literal["xz", "ngram"]]
    bits: float
    bpc: float
    bits_per_byte: float
    differences: list[Gap]


class Standing(TypedDict):
    """One model's verdict against the baselines, and the best of them. It may be on the whole lines alone."""

    name: str
    baseline: str | None
    outcome: Outcome
    on_whole_lines: bool


class Winners(TypedDict):
    bpc: str | None
    perplexity: str | None


class Measurement(TypedDict):
    """What was measured on one text. The intervals are over `n` of `unit`. A log has no such units."""

    documents: NotRequired[int]
    chars: int
    bytes: int | None
    unit: NotRequired[str]
    n: NotRequired[int]
    baselines: list[Baseline]
    differences: list[Pair]


class Ranking(TypedDict):
    """`clear` says that the winner's lead over each rival has p < 0.05."""

    winners: Winners
    disagree: bool
    clear: bool


class WholeLines(Measurement, Ranking):
    """The same measurement on only the lines that every tokenizer gives back. `text` is their digest."""

    text: str
    lines: int
    lines_left_out: int
    chars_left_out: int
    share_left_out: float
    standings: list[Standing]
    items: list[Entry]


class Summary(Measurement, Ranking):
    """`withheld` has the reasons why the figures, though right, name no best model. `clear` is then false."""

    withheld: list[str]
    whole_lines: WholeLines | None
    figures: list[StoredFigure]
    standings: list[Standing]
    verdict: list[str]
    warnings: list[str]


class Split(TypedDict):
    """The characters in each part of the twins' text."""

    training: int
    validation: int
    held_out: int
    unused: int


class Settings(TypedDict):
    """The settings that are read again. `text` is the text's digest."""

    use: Use
    text: NotRequired[str]
    steps: NotRequired[int]
