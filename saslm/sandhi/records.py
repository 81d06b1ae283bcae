"""What a result of `sandhi join`, `check` or `split` holds."""

from typing import Any, NamedTuple, NotRequired, TypedDict

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.stats.intervals import StoredEstimate


class Settings(TypedDict, total=False):
    rules: str
    scheme: str | None
    rare: bool  # join
    lexicon: str | None  # split, as are the next two
    parts: int | None
    top: int


class Findings(TypedDict, total=False):
    """What only one command adds to its summary."""

    valid: int  # check, as is the next
    share_valid: StoredEstimate
    ranked: bool  # split, as are the next two
    lexicon_words: int | None
    lexicon_pairs: int | None


class StoredRule(TypedDict):
    sutra: str
    text: str
    meaning: str
    use: str


class Summary(Findings):
    rows: int
    errors: int
    rules: dict[str, StoredRule]
    warnings: list[str]


class Answer(TypedDict):
    """Each of the `results` is a form, or a split's parts. Its `sutras` are keys of the summary's `rules`.

    In a row with an `error`, `joined` and `parts` are whatever the user gave.
    """

    joined: NotRequired[Any]
    parts: NotRequired[Any]
    valid: NotRequired[bool]
    results: list[str | list[str]]
    sutras: list[list[str]]
    nats: NotRequired[list[float]]
    unknown: NotRequired[list[list[int]]]
    error: NotRequired[str]


class Entry(Answer):
    id: str | int


class Answers(NamedTuple):
    summary: Summary
    entries: list[Entry]


def read_answers(result: Result) -> Answers:
    """A stored result, checked. Raises `ShapeError`."""
    return Answers(
        checked(result.summary, Summary, "summary"),
        checked(result.items, list[Entry], "items"),
    )
