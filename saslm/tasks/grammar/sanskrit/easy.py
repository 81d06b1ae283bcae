"""The easy points: a pronoun decides, a word or two back, between two very common forms.

easy.tsv gives the forms, and the words that may come before them. Each row is a cluster. It has no form with
a second reading, as abruvan is also "not speaking" and prāptā "he will reach". Nor does a masculine or neuter
locative stand before a present in -ati, which could then be its participle.
"""

from collections.abc import Sequence
from random import Random

from saslm.tasks.grammar.pairs import Pair, Phenomenon, Reason, Redraw
from saslm.tasks.grammar.sanskrit.agreement import NUMBER_SUTRAS, PERSON_SUTRAS, SEXES, agreeing
from saslm.tasks.grammar.sanskrit.lexicon import table
from saslm.tasks.grammar.sanskrit.scenes import any_phrase, blurred, words
from saslm.tasks.grammar.sanskrit.sentences import crossed, iast
from saslm.text.tables import VOWELS

_NUMBERS = ("singular", "plural")
# Te alone is also a dual object, and tāḥ a plural one. So te has a second plural word, and tāḥ is not used.
_BY_NUMBER = {
    "pronoun": "saḥ/te sarve, saḥ tu/te tu sarve, saḥ ca/te ca sarve, saḥ hi/te hi sarve",
    "noun": "saḥ rājā/te rājānaḥ, saḥ vīraḥ/te vīrāḥ, saḥ naraḥ/te narāḥ, saḥ tu rājā/te tu rājānaḥ",
    "speaker": "aham/vayam, aham tu/vayam tu, aham api/vayam api",
}
# Rājā and devī offset the pairs in which the feminine subject ends like its participle.
_BY_GENDER = {
    "pronoun": "saḥ/sā, saḥ tu/sā tu, saḥ ca/sā ca, saḥ hi/sā hi, ayam/iyam",
    "noun": "saḥ rājā/sā devī, saḥ naraḥ/sā nārī, saḥ tu rājā/sā tu devī, ayam rājā/iyam devī",
}
# Saḥ can stand with a verb of any person, as in so 'ham. Bhavān takes only the third.
_BY_PERSON = {"first": "aham", "second": "tvam", "third": "bhavān"}


def verb_number(random: Random, kind: str) -> Pair:
    reasons = [Reason(f"a {n} subject takes a {n} verb", NUMBER_SUTRAS[n]) for n in _NUMBERS]
    return _pair(random, "number", _any_subjects(random, _BY_NUMBER[kind]), (0, 1), reasons)


def verb_person(random: Random, kind: str) -> Pair:
    persons, particle = kind.split(" or "), any_phrase(random, ", , tu, api, hi")
    subjects = [[*words(_BY_PERSON[person]), *particle] for person in persons]
    reasons = [Reason(f"the subject is in the {p} person", PERSON_SUTRAS[p]) for p in persons]
    return _pair(random, "person", subjects, [list(_BY_PERSON).index(p) for p in persons], reasons)


def participle_gender(random: Random, kind: str) -> Pair:
    subjects = _any_subjects(random, _BY_GENDER[kind])
    return _pair(random, "participle", subjects, (0, 1), agreeing("a participle", "gender", SEXES))


def participle_number(random: Random, kind: str) -> Pair:
    subjects = _any_subjects(random, _BY_NUMBER[kind])
    return _pair(random, "participle", subjects, (0, 2), agreeing("a participle", "number", _NUMBERS))


def _any_subjects(random: Random, choices: str) -> list[Sequence[str]]:
    return [words(subject) for subject in random.choice(choices.split(",")).split("/")]


def _pair(
    random: Random,
    group: str,
    subjects: Sequence[Sequence[str]],
    places: Sequence[int],
    reasons: Sequence[Reason],
) -> Pair:
    """A row of the `group` after each subject, with the forms at these `places`. A dash is a rare form."""
    row = random.choice([row for row in table("easy") if row["group"] == group])
    forms, middle = [words(row["forms"])[place] for place in places], any_phrase(random, row["settings"])
    sound = middle[0][0]
    # Sā and rājā are plain before any consonant.
    hidden = (blurred(last, sound) and (last[-1] != "A" or sound in VOWELS) for *_, last in subjects)
    if "-" in forms or any(hidden):
        raise Redraw
    openings = [[*subject, *middle] for subject in subjects]
    contrast = f"{iast(words(row['forms'])[0])} with a pronoun"
    # A vowel is written on to a final m, as in śrotum icchāmi.
    return crossed(openings, forms, reasons, contrast, gaps=(" ", "m"))


_PERSONS = ("first or second", "first or third", "first or second", "second or third")
PHENOMENA = (
    Phenomenon("verb number, pronoun", verb_number, ("pronoun", "noun"), copyable=True),
    Phenomenon("verb person, pronoun", verb_person, _PERSONS, copyable=True),
    Phenomenon("participle gender, pronoun", participle_gender, tuple(_BY_GENDER), copyable=True),
    Phenomenon("participle number, pronoun", participle_number, tuple(_BY_NUMBER), copyable=True),
)
