"""How `score` ranks the options of the Urdu tasks."""

from saslm.scoring.measures import Scoring

SCORING = Scoring(
    rule="sum", caveat="This task was not seen to rise with training: a small Urdu model stayed near chance."
)
SCRIPT_SCORING = Scoring(
    rule="sum",
    caveat="This task rose with training in a small Urdu model, which did as well without the Roman text: "
    "it shows spelling, not reading.",
)
