"""Which of two forms is grammatical Sanskrit here?"""

from typing import Any

from saslm.scoring.measures import Scoring
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.grammar.pairs import Phenomenon, crossed_rows
from saslm.tasks.grammar.sanskrit import agreement, government, sound_points
from saslm.tasks.grammar.sanskrit.sentences import in_devanagari
from saslm.tasks.task import Task

PAIRS_EACH = 80

_DISTANCES = ("adjacent", "distant", "attractor")
PHENOMENA = (
    Phenomenon("verb number, adjacent", agreement.verb_number, ("adjacent",)),
    Phenomenon("verb number, distant", agreement.verb_number, ("distant",)),
    Phenomenon("verb number, attractor", agreement.verb_number, ("attractor",)),
    Phenomenon("verb dual", agreement.verb_dual, _DISTANCES),
    Phenomenon("verb person", agreement.verb_person, _DISTANCES),
    Phenomenon("adjective gender", agreement.adjective_gender, _DISTANCES),
    Phenomenon("adjective number", agreement.adjective_number, _DISTANCES),
    Phenomenon("adjective case", agreement.adjective_case, ("adjacent", "attractor")),
    Phenomenon("case with a particle", government.particle_case, (*government.ORDERS * 2, "exclamation")),
    Phenomenon("case with a verb", government.verb_case, government.ORDERS),
    Phenomenon("active or passive", government.voice, ("adjacent", "distant")),
    Phenomenon("relative and correlative", agreement.correlative, ("distant", "attractor")),
    *sound_points.PHENOMENA,
)


def generate() -> list[dict[str, Any]]:
    return crossed_rows(TASK.name, PHENOMENA, PAIRS_EACH, in_devanagari, {"scheme": "devanagari"})


TASK = Task(
    name="sanskrit-grammar",
    language="sanskrit",
    scored_only=True,
    scoring=Scoring(
        by_family=True,
        rule="sum",
        caveat="The sentences are made by rule from a model-written lexicon, and are plainer than real text.",
    ),
    wording=choice_wording("Choose the form that makes the Sanskrit correct."),
    grade=grade_choice,
    cheats=choice_cheats,
    limits=(CHOICE_LIMIT,),
)
