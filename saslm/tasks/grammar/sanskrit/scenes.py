"""What the sentences of the level of grammar say, and the rules that keep their deciding words plain.

nouns.tsv sorts nouns into groups. scenes.tsv says which groups do what, to what, and where or how. states.tsv
does the same for adjectives. So the words of a sentence go together.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random

from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import Noun, Verb, decline, nouns, table, verbs
from saslm.tasks.grammar.sanskrit.sentences import crossed
from saslm.text.schemes import to_slp1
from saslm.text.tables import VOWELS

PEOPLE = ("sage", "king", "warrior", "kin", "servant", "child")
_TIMES = {
    "present": "sadā, nityam, adya, idānīm, punaḥ",
    "future": "adya, śvaḥ, punaḥ, nūnam",
    "optative": "sadā, nityam, punaḥ",
    "perfect": "tadā, purā, punaḥ, tasmin kāle",
}
_VOICELESS = "kKcCwWtTpPSzs"


@dataclass(frozen=True)
class Scene:
    """Any of the `doers` does this, in one of the `settings`. A scene with no `patient` is intransitive."""

    doers: tuple[str, ...]
    verb: Verb
    patient: Noun | None
    number: str
    settings: str

    def middle(self, random: Random, tense: str | None = None) -> list[str]:
        """What stands between subject and verb. Given a tense, it may begin with a time that suits it."""
        time = any_time(random, tense) if tense and random.random() < 0.5 else []
        patient = [self.patient.form("accusative", self.number)] if self.patient else []
        return [*time, *any_phrase(random, self.settings), *patient]


@cache
def scenes(*doers: str) -> tuple[Scene, ...]:
    """The scenes of these groups, with no other doers, or all scenes."""
    found = (
        Scene(
            tuple(group for group in row["doers"].split() if not doers or group in doers),
            verbs()[row["verb"]],
            Noun(words(row["object"])[0], row["gender"]) if row["object"] else None,
            row["number"],
            row["settings"],
        )
        for row in table("scenes")
    )
    return tuple(scene for scene in found if scene.doers)


def any_of(random: Random, groups: Sequence[str], gender: str | None = None, *others: Noun | None) -> Noun:
    """A noun of these groups that is none of the `others`."""
    found = nouns(*groups, gender=gender)
    if not found or (noun := random.choice(found)) in others:
        raise Redraw
    return noun


@cache
def words(phrase: str) -> tuple[str, ...]:
    """The words of a phrase in IAST, in SLP1."""
    return tuple(to_slp1(phrase, "iast").split())


def any_phrase(random: Random, phrases: str) -> list[str]:
    """The words of one phrase from each list. Commas divide the phrases, and semicolons the lists."""
    return [word for some in phrases.split(";") for word in words(random.choice(some.split(",")))]


def any_time(random: Random, tense: str) -> list[str]:
    return any_phrase(random, _TIMES[tense])


def nominative(noun: Noun, number: str) -> str:
    """A nominative that is no other case but the accusative or vocative, as mantriṇaḥ and vane are."""
    form = noun.form("nominative", number)
    if form in (noun.form("genitive"), noun.form("locative")):
        raise Redraw
    return form


def subjects(random: Random, heads: Sequence[Noun], numbers: Sequence[str]) -> list[list[str]]:
    """Each head as a subject. A dual or plural is also a vocative, unless a particle or pronoun marks it.

    A pronoun shows gender and number a second time, so few pairs have one.
    """
    forms = [nominative(head, number) for head, number in zip(heads, numbers, strict=True)]
    way = random.random()
    if way < 0.15:
        pronoun = random.choice(("tad", "etad", "idam"))
        cells = [head.cell("nominative", number) for head, number in zip(heads, numbers, strict=True)]
        return [[decline(pronoun, cell), form] for cell, form in zip(cells, forms, strict=True)]
    if way < 0.6 and set(numbers) == {"singular"}:
        opening = any_phrase(random, ", , tataḥ, atha")
        return [[*opening, form] for form in forms]
    particle = any_phrase(random, "tu, tu, tu, khalu, kila")
    if particle == ["tu"] and heads[-1].stem.endswith("A") and "plural" in numbers:
        raise Redraw  # Kanyās tu is spelt like kanyā astu.
    return [[form, *particle] for form in forms]


def contrasted(
    openings: Sequence[Sequence[str]],
    targets: Sequence[str],
    reasons: Sequence[Reason],
    contrast: str,
    rest: Sequence[str] = (),
) -> Pair:
    """A crossed pair in which no word that differs rhymes with its target, or loses its ending by sandhi."""
    for opening, other, target in zip(openings, openings[::-1], targets, strict=True):
        for word, following in pairwise([*opening, target]):
            if word not in other and (rhyme(word) == rhyme(target) or blurred(word, following[0])):
                raise Redraw
    return crossed(openings, targets, reasons, contrast, rest)


@cache
def rhyme(word: str) -> str:
    """The last vowel and what follows it."""
    return re.sub(f".*(?=[{VOWELS}])", "", word)


def blurred(word: str, sound: str) -> bool:
    """Whether sandhi with this sound hides the ending, as in bālā vasanti, nṛpa iha and munī rakṣati."""
    if word.endswith(("A", "AH")):
        return sound not in _VOICELESS
    if word.endswith((*VOWELS, "aH")):
        return sound in VOWELS
    return word.endswith("H") and sound == "r"
