"""The one rule that says whether a model beats its rivals, is below them, or cannot be told from them.

A rival is a cheat, another model or another checkpoint.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from saslm.stats.paired import ALPHA, holm
from saslm.stats.power import FEWEST_ITEMS

FEWEST_PARTS = 3  # of a text, each of which is many predictions


class Verdict(StrEnum):
    BEATS = "beats"
    BELOW = "below"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, slots=True)
class Lead:
    """How much better a model is than one rival (negative if it is worse), and the two-sided p on n items."""

    size: float
    p: float
    n: int
    unit: str = ""

    @property
    def has_too_few(self) -> bool:
        return self.n < (FEWEST_PARTS if self.unit == "bits" else FEWEST_ITEMS)


@dataclass(frozen=True, slots=True)
class Decision:
    """A verdict, with its p after correction."""

    verdict: Verdict
    p: float


def decide(claims: Sequence[Sequence[Lead]], *, tests: int = 0, share: float = 1.0) -> list[Decision]:
    """A decision on each claim, such that the chance of any false one among them is at most `share` of 5%.

    A claim is a model's lead over each of its rivals. Give all the claims that one sentence counts. Where
    they were picked from more after a look at the scores, `tests` says from how many.
    """
    uncorrected = list(map(_uncorrected, claims))
    corrected = holm([claim.p / share for claim in uncorrected], tests)
    return [
        Decision(claim.verdict if p < ALPHA else Verdict.CANNOT_TELL, p)
        for claim, p in zip(uncorrected, corrected, strict=True)
    ]


def _uncorrected(leads: Sequence[Lead]) -> Decision:
    if not leads or any(lead.has_too_few for lead in leads):
        return Decision(Verdict.CANNOT_TELL, 1.0)
    if all(lead.size > 0 for lead in leads):
        # Every lead must hold at once, so the weakest decides, and their number needs no correction.
        return Decision(Verdict.BEATS, max(lead.p for lead in leads))
    # To be below any one rival is enough, and each is a chance of bad luck.
    behind = min((lead.p for lead in leads if lead.size < 0), default=1.0)
    return Decision(Verdict.BELOW, min(1.0, behind * len(leads)))
