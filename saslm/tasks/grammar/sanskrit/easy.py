"""The easy points: a pronoun decides, a word or two back, between two very common forms.

easy.tsv gives the forms, the kind of opening that suits them, and the words that may come before them. It has
no form with a second reading, as abruvan is also "not speaking", prāptā "he will reach" and tapasvinaḥ a
genitive. Nor does a masculine or neuter locative stand before a form in -ati, as that could be a participle.

An untrained network has a chance liking for one ending after one pronoun, and it is the same in every pair
that has both. So pronouns and endings vary, an opening lessens the weight of any one word, and the pairs that
share both contrasts are a cluster.
"""

from collections.abc import Sequence
from os.path import commonprefix
from random import Random

from saslm.tasks.grammar.pairs import Pair, Phenomenon, Reason, Redraw
from saslm.tasks.grammar.sanskrit.agreement import NUMBER_SUTRAS, PERSON_SUTRAS, SEXES, agreeing
from saslm.tasks.grammar.sanskrit.lexicon import table
from saslm.tasks.grammar.sanskrit.scenes import any_phrase, blurred, rhyme, words
from saslm.tasks.grammar.sanskrit.sentences import crossed, iast
from saslm.text.tables import VOWELS

# None has a word that could be the subject.
_ELDERS = "pituḥ mātuḥ ca, tasya muneḥ, tasya mahātmanaḥ, teṣām ṛṣīṇām, guroḥ pituḥ ca, tasya brāhmaṇasya"
_OPENINGS = {
    "heard": f"{_ELDERS}; vacanam śrutvā, vākyam śrutvā, vacaḥ niśamya, matam vijñāya; , tataḥ",
    "bidden": f"evam, atha, ataḥ; {_ELDERS}; vacanāt, niyogāt, upadeśāt, ājñayā",
    "blessed": f"evam, nūnam, tathā; {_ELDERS}; prasādāt, anugrahāt, prabhāvāt, prasādena",
    "fated": "atha kālena mahatā, tataḥ dīrgheṇa kālena, atha tasmin kāle, tataḥ kadācit;"
    " daivasya vaśāt, vidheḥ niyogāt, daivayogena",
}

_NUMBERS = ("singular", "plural")
# Te, ete, ime and anye are also dual objects, and tāḥ a plural one. So each has a second plural word.
_BY_NUMBER = (
    "saḥ/te sarve, saḥ rājā/te rājānaḥ, saḥ vīraḥ/te vīrāḥ",
    "eṣaḥ/ete sarve, eṣaḥ naraḥ/ete narāḥ, eṣaḥ muniḥ/ete munayaḥ",
    "ayam/ime sarve, ayam rājā/ime rājānaḥ, ayam dvijaḥ/ime dvijāḥ",
    "kaścit/kecit, kaścit naraḥ/kecit narāḥ, kaścit muniḥ/kecit munayaḥ",
    "sarvaḥ janaḥ/sarve janāḥ, sarvaḥ lokaḥ/sarve lokāḥ",
    "anyaḥ rājā/anye rājānaḥ, anyaḥ vipraḥ/anye viprāḥ",
    "ekaḥ/bahavaḥ, ekaḥ vīraḥ/bahavaḥ vīrāḥ",
    "bhavān/bhavantaḥ, bhavān api/bhavantaḥ api",
)
_SPEAKERS = ("aham/vayam, aham api/vayam api", "tvam/yūyam, tvam api/yūyam api")
_WOMEN = ("sā nārī/tāḥ nāryaḥ, sā devī/tāḥ devyaḥ", "eṣā nārī/etāḥ nāryaḥ", "kācit nārī/kāścit nāryaḥ")
# Rājā and devī offset the pairs in which the feminine subject ends like its participle.
_BY_GENDER = (
    "saḥ/sā, saḥ rājā/sā devī, saḥ naraḥ/sā nārī",
    "eṣaḥ/eṣā, eṣaḥ rājā/eṣā devī, eṣaḥ bālaḥ/eṣā kanyā",
    "ayam/iyam, ayam rājā/iyam devī, ayam naraḥ/iyam nārī",
    "kaścit/kācit, kaścit puruṣaḥ/kācit strī, kaścit rājā/kācit devī",
    "anyaḥ/anyā, anyaḥ rājā/anyā devī, anyaḥ puruṣaḥ/anyā strī",
    "ekaḥ/ekā, ekaḥ putraḥ/ekā kanyā, ekaḥ dvijaḥ/ekā nārī",
    "bhavān/bhavatī",
)
# Saḥ can stand with a verb of any person, as in so 'ham. Bhavān and bhavatī take only the third.
_BY_PERSON = {"first": "aham", "second": "tvam", "third": "bhavān, bhavatī"}


def verb_number(random: Random, kind: str) -> Pair:
    reasons = [Reason(f"a {n} subject takes a {n} verb", NUMBER_SUTRAS[n]) for n in _NUMBERS]
    return _pair(random, "number", _any_subjects(random, _BY_NUMBER), (0, 1), reasons)


def verb_person(random: Random, kind: str) -> Pair:
    persons, particle = kind.split(" or "), any_phrase(random, ", , api, eva")
    subjects = [[*any_phrase(random, _BY_PERSON[person]), *particle] for person in persons]
    reasons = [Reason(f"the subject is in the {p} person", PERSON_SUTRAS[p]) for p in persons]
    return _pair(random, "person", subjects, [list(_BY_PERSON).index(p) for p in persons], reasons)


def participle_gender(random: Random, kind: str) -> Pair:
    reasons = agreeing(_PREDICATES[kind], "gender", SEXES)
    return _pair(random, kind, _any_subjects(random, _BY_GENDER), (0, 1), reasons)


def participle_number(random: Random, kind: str) -> Pair:
    # The plural in -āḥ serves both genders.
    feminine = kind == "feminine"
    group = "participle" if feminine else kind
    subjects = _any_subjects(random, _WOMEN if feminine else _BY_NUMBER + _SPEAKERS)
    reasons = agreeing(_PREDICATES[group], "number", _NUMBERS)
    return _pair(random, group, subjects, (1, 2) if feminine else (0, 2), reasons)


def _any_subjects(random: Random, by_pronoun: Sequence[str]) -> list[Sequence[str]]:
    return [words(subject) for subject in random.choice(random.choice(by_pronoun).split(",")).split("/")]


def _pair(
    random: Random,
    group: str,
    subjects: Sequence[Sequence[str]],
    places: Sequence[int],
    reasons: Sequence[Reason],
) -> Pair:
    """A row of the `group` after each subject, with the forms at these `places`. A dash is no form."""
    row = random.choice([row for row in table("easy") if row["group"] == group])
    forms, middle = [words(row["forms"])[place] for place in places], any_phrase(random, row["settings"])
    sound = middle[0][0]
    # Sā and rājā are plain before any consonant.
    hidden = (blurred(last, sound) and (last[-1] != "A" or sound in VOWELS) for *_, last in subjects)
    if "-" in forms or any(hidden):
        raise Redraw
    pronouns = [subject[0] for subject in subjects]
    opening = _any_opening(random, row["opening"], pronouns)
    if set(opening) & set(middle):
        raise Redraw
    contrast = f"{iast('/'.join(pronouns))} with -{iast('/-'.join(_endings(forms)))}"
    # A vowel is written on to a final m, as in śrotum icchāmi.
    starts = [[*opening, *subject, *middle] for subject in subjects]
    return crossed(starts, forms, reasons, contrast, gaps=(" ", "m"))


def _any_opening(random: Random, kind: str, pronouns: Sequence[str]) -> list[str]:
    """An opening whose last sound merges with neither pronoun, as it would in śrutveyam."""
    while True:
        opening = any_phrase(random, _OPENINGS[kind])
        if opening[-1][-1] not in VOWELS or all(pronoun[0] not in VOWELS for pronoun in pronouns):
            return opening


def _endings(forms: Sequence[str]) -> list[str]:
    """Each form from its last vowel on or, if they rhyme, from the letter at which they part."""
    rhymes, stem = [rhyme(form) for form in forms], commonprefix(forms)  # noqa: RUF071
    return rhymes if rhymes[0] != rhymes[1] else [form.removeprefix(stem) for form in forms]


_PERSONS = ("first or second", "first or third", "second or third")
_PREDICATES = {"participle": "a participle", "adjective": "an adjective"}
_GENDER_KINDS = ("participle", "participle", "adjective")
_NUMBER_KINDS = ("participle", "feminine", "participle", "adjective", "participle")
PHENOMENA = (
    Phenomenon("verb number, pronoun", verb_number, ("pronoun",), copyable=True),
    Phenomenon("verb person, pronoun", verb_person, _PERSONS, copyable=True),
    Phenomenon("participle gender, pronoun", participle_gender, _GENDER_KINDS, copyable=True),
    Phenomenon("participle number, pronoun", participle_number, _NUMBER_KINDS, copyable=True),
)
