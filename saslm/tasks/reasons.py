"""Why a row was not checked, or earned no credit. No row that has a reason is `correct`."""

from typing import Literal

Reason = Literal[
    "missing",
    "failed",
    "no answer",
    "contradicts rules",
    "ambiguous",
    "unmarked length",
    "unrated",
    "copied",
]

# Each reason as it reads after a count of rows, in the order in which a result gives them.
REASONS: dict[Reason, str] = {
    "missing": "with no prediction",
    "failed": "whose request failed",
    "no answer": "with no answer to check against",
    "contradicts rules": "whose answer contradicts the rules",
    "ambiguous": "whose question does not settle the answer",
    "unmarked length": "whose spelling does not mark vowel length",
    "unrated": "that nobody has rated",
    "copied": "copied and not composed",
}
UNANSWERED: tuple[Reason, ...] = ("missing", "failed")
