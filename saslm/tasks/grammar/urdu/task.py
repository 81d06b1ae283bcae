"""Which of two forms is grammatical Urdu here?"""

from collections.abc import Sequence
from random import Random
from typing import Any

from saslm.scoring.measures import Scoring
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.grammar.pairs import Pair, Phenomenon, Reason, Redraw, crossed_rows
from saslm.tasks.grammar.urdu.lexicon import Noun, agreeing, conjugate, copula, nouns, words
from saslm.tasks.task import Task

PAIRS_EACH = 60

_GENDERS, _NUMBERS = ("masculine", "feminine"), ("singular", "plural")
_TENSES = ("habitual", "progressive", "future")
_PEOPLE = ("child", "adult")
_OBJECTS = ("thing", "food", "text", "animal")


def verb_gender(random: Random, kind: str) -> Pair:
    subjects = [random.choice(nouns(*_PEOPLE, "animal", gender=gender)) for gender in _GENDERS]
    return _with_subjects(random, kind, subjects, [random.choice(_NUMBERS)] * 2, _GENDERS)


def verb_number(random: Random, kind: str) -> Pair:
    """A pair on the verb's number, of children or animals: one adult can take a plural, out of respect."""
    subject = random.choice(nouns("child", "animal"))
    if subject.form("plural") == subject.word:
        raise Redraw
    return _with_subjects(random, kind, [subject] * 2, _NUMBERS, _NUMBERS)


def _with_subjects(
    random: Random, kind: str, subjects: Sequence[Noun], numbers: Sequence[str], values: Sequence[str]
) -> Pair:
    # A plural perfective is spelt like a subjunctive, which would agree with another subject.
    tenses = _TENSES if "plural" in numbers else (*_TENSES, "perfective")
    stem, tense = random.choice(words("intransitive")), random.choice(tenses)
    place = _place(random)
    others = [random.choice(nouns(*_PEOPLE, gender=subject.gender)) for subject in subjects[::-1]]
    if set(others) & set(subjects):
        raise Redraw
    openings = [
        _ordered(kind, subject.form(number), place, f"{other.form(other_number, oblique=True)} کے ساتھ")
        for subject, number, other, other_number in zip(subjects, numbers, others, numbers[::-1], strict=True)
    ]
    forms = [conjugate(stem, tense, s.gender, number) for s, number in zip(subjects, numbers, strict=True)]
    shared = numbers[0] if values == _GENDERS else subjects[0].gender
    reasons = [f"the verb agrees with its subject, which is {value}" for value in values]
    return _pair(openings, forms, reasons, f"verb {'/'.join(values)}, {tense} {shared}, {_endings(subjects)}")


def verb_person(random: Random, kind: str) -> Pair:
    return _with_pronouns(random, kind, random.choice((("میں", "تم"), ("ہم", "تم"))), _TENSES)


def address(random: Random, kind: str) -> Pair:
    """A pair that sets tum against āp. Tū is left out, since it is spelt like the particle to."""
    return _with_pronouns(random, kind, ("تم", "آپ"), (*_TENSES, "imperative"))


def _with_pronouns(random: Random, kind: str, pronouns: Sequence[str], tenses: Sequence[str]) -> Pair:
    stem, tense = random.choice(words("intransitive")), random.choice(tenses)
    # Women too say ham with a masculine verb, and an imperative has no gender.
    gender = "masculine" if "ہم" in pronouns or tense == "imperative" else random.choice(_GENDERS)
    # After a noun, the pronoun maiṅ would be read as the postposition meṅ.
    phrase = random.choice(("یہاں", "وہاں")) if kind == "adjacent" else _place(random)
    time = random.choice(words("time"))
    companion = f"{random.choice(nouns(*_PEOPLE)).form(oblique=True)} کے ساتھ"
    if kind == "adjacent":
        openings = [f"{time} {companion} {phrase} {pronoun}" for pronoun in pronouns]
    else:
        openings = [f"{pronoun} {time} {companion} {phrase}" for pronoun in pronouns]
    forms = [conjugate(stem, tense, gender, pronoun) for pronoun in pronouns]
    reasons = [f"{pronoun} takes its own form of the verb" for pronoun in pronouns]
    return _pair(openings, forms, reasons, f"verb with {'/'.join(pronouns)}, {tense} {gender}, {kind}")


def ergative_agreement(random: Random, kind: str) -> Pair:
    """A pair whose verb agrees with its object. As an attractor, the agent has the wrong gender or number."""
    group = random.choice(_OBJECTS)
    heads, numbers, values = _two_of(random, group)
    agents = [random.choice(nouns(*_PEOPLE, gender=head.gender)) for head in heads[::-1]]
    written = [agent.form(n, oblique=True) for agent, n in zip(agents, numbers[::-1], strict=True)]
    stem, between = random.choice(words(f"verb of {group}")), f" {_place(random)}" * (kind == "distant")
    openings = [
        f"{agent if kind == 'attractor' else written[0]} نے {head.form(number)}{between}"
        for agent, head, number in zip(written, heads, numbers, strict=True)
    ]
    forms = [conjugate(stem, "perfective", h.gender, n) for h, n in zip(heads, numbers, strict=True)]
    reasons = [f"after ne the verb agrees with its object, which is {value}" for value in values]
    return _pair(openings, forms, reasons, f"ergative {_contrast(heads, numbers, values)}")


def ergative_marker(random: Random, kind: str) -> Pair:
    """A pair in which only ne decides, since the agent and the object have one gender."""
    group, gender, tense = random.choice(_OBJECTS), random.choice(_GENDERS), random.choice(_TENSES)
    agent, thing = random.choice(nouns(*_PEOPLE, gender=gender)), random.choice(nouns(group, gender=gender))
    stem, between = random.choice(words(f"verb of {group}")), f" {_place(random)}" * (kind == "distant")
    openings = [f"{start}{between} {thing.word}" for start in (f"{agent.form(oblique=True)} نے", agent.word)]
    forms = [conjugate(stem, its_tense, gender, "singular") for its_tense in ("perfective", tense)]
    reasons = ("an agent with ne needs a perfective verb", "a transitive perfective would need ne")
    return _pair(openings, forms, reasons, f"ne with perfective/{tense}, {gender}, {kind}")


def oblique(random: Random, kind: str) -> Pair:
    """A pair with an object in the direct case or the oblique before ko, and a gap before or after it."""
    group, number = random.choice(("animal", "animal", "thing")), random.choice(_NUMBERS)
    noun, stem = random.choice(nouns(group)), random.choice(("دیکھ", "پکڑ", "ڈھونڈ"))
    if number == "singular" and not noun.is_marked:
        raise Redraw
    agent = f"{random.choice(nouns(*_PEOPLE)).form(oblique=True)} نے"
    direct = ["یہ", noun.form(number), conjugate(stem, "perfective", noun.gender, number)]
    bent = ["اس" if number == "singular" else "ان", noun.form(number, oblique=True), "کو", f"{stem}ا"]
    gap = 1 if kind == "before the noun" else 2
    openings = [" ".join([agent, *phrase[:gap]]) for phrase in (direct, bent)]
    forms = [" ".join(phrase[gap:]) for phrase in (direct, bent)]
    reasons = (
        "a noun phrase with no postposition is direct",
        "a noun phrase before ko is oblique throughout",
    )
    return _pair(
        openings, forms, reasons, f"direct/oblique, {noun.gender} {number}, {_endings([noun])}, {kind}"
    )


def genitive(random: Random, kind: str) -> Pair:
    heads, numbers, values = _two_of(random, random.choice(_OBJECTS))
    owner = random.choice(nouns(*_PEOPLE)).form(oblique=True)
    openings, forms = [], []
    for head, number in zip(heads, numbers, strict=True):
        marker, noun = agreeing("کا", head.gender, number), head.form(number)
        before, after = (f"{owner} {marker}", noun) if kind == "noun last" else (f"{noun} {owner}", marker)
        openings.append(f"یہ {before}")
        forms.append(f"{after} {copula(number)}")
    if values == _NUMBERS and heads[0].gender == "feminine":
        raise Redraw  # kī serves both numbers.
    reasons = [f"kā, kī or ke agrees with what is owned, which is {value}" for value in values]
    return _pair(openings, forms, reasons, f"genitive {_contrast(heads, numbers, values)}, {kind}")


def adjective(random: Random, kind: str) -> Pair:
    group = random.choice(_OBJECTS)
    heads, numbers, values = _two_of(random, group)
    if values == _NUMBERS and heads[0].gender == "feminine":
        raise Redraw  # A feminine adjective does not show number.
    word = random.choice(words(f"adjective of {group}"))
    pointer, degree = random.choice(("یہ", "وہ")), random.choice(("بہت", "کافی", "واقعی"))
    owner = random.choice(nouns(*_PEOPLE)).form(oblique=True)
    openings, forms = [], []
    for head, number in zip(heads, numbers, strict=True):
        if kind == "adjacent":
            openings.append(f"{owner} کے خیال میں {pointer} {head.form(number)}")
        else:
            openings.append(f"{owner} کے پاس جو {head.form(number)} {copula(number)} وہ {degree}")
        forms.append(f"{agreeing(word, head.gender, number)} {copula(number)}")
    reasons = [f"an adjective in -ā agrees with its noun, which is {value}" for value in values]
    return _pair(openings, forms, reasons, f"adjective {_contrast(heads, numbers, values)}")


def _two_of(random: Random, group: str) -> tuple[list[Noun], Sequence[str], Sequence[str]]:
    """Two nouns with their numbers, and the two genders or two numbers in which they differ."""
    if random.random() < 0.6:
        heads = [random.choice(nouns(group, gender=gender)) for gender in _GENDERS]
        return heads, [random.choice(("singular", "singular", "plural"))] * 2, _GENDERS
    noun = random.choice(nouns(group))
    if noun.form("plural") == noun.word:
        raise Redraw
    return [noun] * 2, _NUMBERS, _NUMBERS


def _contrast(heads: Sequence[Noun], numbers: Sequence[str], values: Sequence[str]) -> str:
    return f"{'/'.join(values)} {numbers[0] if values == _GENDERS else heads[0].gender}, {_endings(heads)}"


def _endings(heads: Sequence[Noun]) -> str:
    return "/".join("-ā" if noun.is_marked else "-ī" if noun.word[-1] == "ی" else "other" for noun in heads)


def _ordered(kind: str, subject: str, place: str, companion: str) -> str:
    orders = {
        "adjacent": (place, subject),
        "distant": (subject, place),
        "attractor": (subject, place, companion),
    }
    return " ".join(orders[kind])


def _place(random: Random) -> str:
    return f"{random.choice(words('place'))} میں"


def _pair(openings: Sequence[str], forms: Sequence[str], reasons: Sequence[str], contrast: str) -> Pair:
    """A pair in which each form ends its sentence, so that a wrong one cannot start something else."""
    contexts = [f"{opening} " for opening in openings]
    return Pair(contexts, [f"{form}۔" for form in forms], list(map(Reason, reasons)), contrast)


_DISTANCES = ("adjacent", "distant", "attractor")
PHENOMENA = (
    Phenomenon("verb gender", verb_gender, _DISTANCES),
    Phenomenon("verb number", verb_number, _DISTANCES),
    Phenomenon("verb person", verb_person, _DISTANCES[:2]),
    Phenomenon("address", address, _DISTANCES[:2]),
    Phenomenon("ergative ne", ergative_marker, _DISTANCES[:2]),
    Phenomenon("ergative agreement", ergative_agreement, _DISTANCES),
    Phenomenon("oblique", oblique, ("before the noun", "after the noun")),
    Phenomenon("ka, ki or ke", genitive, ("noun first", "noun last")),
    Phenomenon("adjective", adjective, _DISTANCES[:2]),
)


def generate() -> list[dict[str, Any]]:
    return crossed_rows(TASK.name, PHENOMENA, PAIRS_EACH)


TASK = Task(
    name="urdu-grammar",
    language="urdu",
    scored_only=True,
    scoring=Scoring(
        by_family=True,
        rule="sum",
        caveat="This set has not been shown to rise with training. Its sentences are made by rule from a "
        "model-written lexicon, and follow the written standard.",
    ),
    wording=choice_wording("Choose the form that makes the Urdu correct."),
    grade=grade_choice,
    cheats=choice_cheats,
    limits=(CHOICE_LIMIT,),
)
