"""How `score` ranks the options of the Urdu tasks."""

from saslm.scoring.measures import Scoring

SCORING = Scoring(
    rule="sum", caveat="This task has not been shown to rise with training: no Urdu training run was tested."
)
