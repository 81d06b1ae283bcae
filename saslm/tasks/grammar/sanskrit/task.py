"""Which of two forms is grammatical Sanskrit here?"""

from typing import Any

from saslm.scoring.measures import Scoring
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.grammar.pairs import Phenomenon, crossed_rows
from saslm.tasks.grammar.sanskrit import agreement, easy, government, pronouns, sound_points
from saslm.tasks.grammar.sanskrit.sentences import in_devanagari
from saslm.tasks.task import Task

PAIRS_EACH = 80

_DISTANCES = ("phrase", "phrase", "gerund")
PHENOMENA = (
    *easy.PHENOMENA,
    Phenomenon("verb number", agreement.verb_number, _DISTANCES, copyable=True),
    Phenomenon("verb number, attractor", agreement.verb_number, agreement.ATTRACTORS),
    Phenomenon("verb dual", agreement.verb_dual, _DISTANCES),
    Phenomenon("verb person", agreement.verb_person, _DISTANCES, copyable=True),
    Phenomenon("verb person, attractor", agreement.verb_person, agreement.ATTRACTORS, copyable=True),
    Phenomenon("adjective gender", agreement.adjective_gender, ("phrase",), copyable=True),
    Phenomenon("adjective number", agreement.adjective_number, ("noun", "noun", "pronoun")),
    Phenomenon("participle gender", agreement.participle_gender, ("past", "present"), copyable=True),
    Phenomenon(
        "participle gender, attractor", agreement.participle_gender, agreement.ATTRACTORS, copyable=True
    ),
    Phenomenon("participle case", agreement.participle_case, ("verb first", "verb last")),
    Phenomenon(
        "case with a verb",
        government.verb_case,
        (*["noun first", "noun last"] * 2, "pleasing"),
        copyable=True,
    ),
    Phenomenon("case with a particle", government.particle_case, tuple(government.PARTICLES), copyable=True),
    Phenomenon("active or passive", government.voice, ("finite", "finite", "participle"), copyable=True),
    Phenomenon("relative gender", pronouns.relative_gender, ("subject", "oblique"), copyable=True),
    Phenomenon("relative number", pronouns.relative_number, ("subject", "oblique"), copyable=True),
    Phenomenon("numerals", pronouns.numeral, ("number", "gender", "number", "gender, numeral last")),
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
