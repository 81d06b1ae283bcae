"""Which of two forms is grammatical Urdu here?

Each row of frames.tsv is a context and the two forms that may end it. In the context, `[one|other]` is what
decides: `one` calls for the first form, and `other` for the second. `{thing}` is a word of that group in
words.tsv, the same throughout a pair. `{thing_m}` and `{thing_f}` fix its gender, and `.plural`, `.oblique`
and `.obliques` (the oblique plural) decline it.

No other reading may rescue a wrong form. So a verb that agrees with its subject takes no object that could
pass for one; number is never tested on people, since one person can take a plural out of respect; and no case
rests on yih or vuh, which can be a subject alone. Tū is left out, since it is spelt like the particle to.
"""

import re
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from saslm.scoring.measures import Scoring
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.grammar.pairs import Pair, Phenomenon, Reason, crossed_rows
from saslm.tasks.grammar.urdu.lexicon import Noun, nouns, table
from saslm.tasks.task import Task

PAIRS_EACH = 80

REASONS = {
    "verb gender": "the verb has the gender of its subject",
    "verb number": "the verb has the number of its subject",
    "verb person": "the verb has the person and number of its subject",
    "address": "tum and āp each take their own form of the verb",
    "ergative ne": "a subject has ne if its verb is a transitive perfective, and not before lānā or chuknā",
    "ergative agreement": "after ne the verb agrees with its object",
    "oblique": "a noun phrase is oblique throughout before a postposition, and direct without one",
    "ka, ki or ke": "kā, kī or ke agrees with what is owned",
    "adjective": "an adjective in -ā has the gender of its noun",
}
_DECIDING = re.compile(r"\[(.*?)\|(.*?)\]")
_SLOT = re.compile(r"\{(\w+)\.?(\w*)\}")
_GENDERS = {"": None, "m": "masculine", "f": "feminine"}


def draw_pair(point: str, random: Random, kind: str) -> Pair:
    """One of the point's frames, filled with words. The pairs of one frame are a cluster."""
    frames = [row for row in table("frames") if (row["point"], row["kind"]) == (point, kind)]
    frame = random.choice(frames)
    slots = _SLOT.findall(frame["context"] + frame["first"] + frame["second"])
    words = {
        name: _draw_word(random, name, {cell for other, cell in slots if other == name})
        for name in dict(slots)
    }

    def filled(text: str) -> str:
        return _SLOT.sub(lambda slot: words[slot[1]].forms[slot[2]], text)

    contexts = [filled(_DECIDING.sub(side, frame["context"])) + " " for side in (r"\1", r"\2")]
    forms = [filled(frame["first"]), filled(frame["second"])]
    return Pair(contexts, forms, [Reason(REASONS[point])] * 2, f"{point}, {kind} {frames.index(frame) + 1}")


def _draw_word(random: Random, slot: str, cells: set[str]) -> Noun:
    """A word of the slot's group that has these cells."""
    group, _, gender = slot.partition("_")
    found = [noun for noun in nouns(group, gender=_GENDERS[gender]) if cells <= noun.forms.keys()]
    if not gender:
        return random.choice(found)
    # The ending is drawn first, at the same odds for both genders, or -ā and -ī would give the answer away.
    ending = random.choice(("-ā", "-ī", "other", "other"))
    alike, plain = ([noun for noun in found if noun.ending == wanted] for wanted in (ending, "other"))
    return random.choice(alike or plain or found)


def _with_full_stops(pair: Pair) -> Pair:
    """The pair with each form ending its sentence, so that a wrong one cannot start something else."""
    return replace(pair, forms=[f"{form}۔" for form in pair.forms])


def generate() -> list[dict[str, Any]]:
    phenomena = []
    for point in REASONS:
        kinds = dict.fromkeys(row["kind"] for row in table("frames") if row["point"] == point)
        phenomena.append(Phenomenon(point, partial(draw_pair, point), tuple(kinds)))
    # The stops come last, since they would hide a rhyme from the draw that balances it.
    return crossed_rows(TASK.name, phenomena, PAIRS_EACH, _with_full_stops)


TASK = Task(
    name="urdu-grammar",
    language="urdu",
    scored_only=True,
    scoring=Scoring(
        by_family=True,
        rule="sum",
        caveat="The score rose with training in one small run, but not on verb gender or the adjective. The "
        "sentences are made by rule from model-written frames, and follow the written standard.",
    ),
    wording=choice_wording("Choose the form that makes the Urdu correct."),
    grade=grade_choice,
    cheats=choice_cheats,
    limits=(CHOICE_LIMIT,),
)
