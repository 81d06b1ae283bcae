"""A verb agrees with its subject, and an adjective or a participle with its noun.

An attractor is a nearer noun or pronoun that would call for the wrong form.
"""

from collections.abc import Sequence
from random import Random

from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import Cell, Noun, Verb, decline, table, verbs
from saslm.tasks.grammar.sanskrit.scenes import (
    PEOPLE,
    Scene,
    any_of,
    any_phrase,
    contrasted,
    scenes,
    subjects,
    words,
)
from saslm.tasks.grammar.sanskrit.sentences import iast, stem_class

ATTRACTORS = ("companion", "genitive", "clause")
SEXES = ("masculine", "feminine")
_ONE_OR_TWO = "1.4.22 dvyekayor dvivacanaikavacane"
NUMBER_SUTRAS = {"singular": _ONE_OR_TWO, "dual": _ONE_OR_TWO, "plural": "1.4.21 bahuṣu bahuvacanam"}
PERSON_SUTRAS = {
    "first": "1.4.107 asmady uttamaḥ",
    "second": "1.4.105 yuṣmady upapade samānādhikaraṇe sthāniny api madhyamaḥ",
    "third": "1.4.108 śeṣe prathamaḥ",
}
_PRONOUNS = {"first": Noun("asmad", "masculine"), "second": Noun("yuzmad", "masculine")}
# The present is the commonest tense, and is drawn most often.
_TENSES = ("present", "present", "future", "optative")
# Their participle in -ta is said of the one who acts (3.4.72).
_ACTIVE_IN_TA = ("gam", "yā", "praviś", "sthā", "svap", "snā")
# These cannot be read as having a second object.
_ONE_OBJECT = ("paṭh", "likh", "gā", "pā", "bhuj")
# Their perfect is hardly ever written.
_RARE_IN_PERFECT = (
    "nind",
    "khād",
    "paṭh",
    "likh",
    "sic",
    "sev",
    "krīḍ",
    "jīv",
    "pac",
    "gā",
    "vad",
    "vāñch",
    "śī",
)
_GERUND_CLAUSES = "tat vacanam śrutvā, sarvāṇi kāryāṇi kṛtvā, evam uktvā, ciram vicintya, devān praṇamya"


def verb_number(random: Random, kind: str) -> Pair:
    return _verb_in(("singular", "plural"), random, kind)


def verb_dual(random: Random, kind: str) -> Pair:
    return _verb_in(("dual", random.choice(("singular", "plural"))), random, kind)


def _verb_in(numbers: Sequence[str], random: Random, kind: str) -> Pair:
    scene = random.choice(scenes()) if kind == "phrase" else _any_deed(random)
    head, tense = any_of(random, scene.doers, None, scene.patient), random.choice((*_TENSES, "perfect"))
    if tense == "perfect" and scene.verb.lemma in _RARE_IN_PERFECT:
        raise Redraw
    objects = {head.form("accusative", number) for number in (*numbers, "plural")}
    like_object = any(head.form("nominative", number) in objects for number in numbers)
    if like_object and scene.patient and scene.verb.lemma not in _ONE_OBJECT:
        raise Redraw
    forms = [scene.verb.form(tense, "third", number) for number in numbers]
    if any(form.endswith(("AtaH", "itaH")) for form in forms):
        raise Redraw  # The dual snātaḥ is also the participle "bathed".
    if kind in ATTRACTORS:
        other = any_of(random, _company(scene, kind), None, head, scene.patient)
        between = _attractors(random, kind, [(other, "third", n) for n in numbers[::-1]], tense)
    else:
        between = [any_phrase(random, _GERUND_CLAUSES) if kind == "gerund" else []] * 2
    middle = scene.middle(random, tense if kind == "phrase" else None)
    starts = subjects(random, [head] * 2, numbers)
    openings = [[*start, *more, *middle] for start, more in zip(starts, between, strict=True)]
    reasons = [Reason(f"a {n} subject takes a {n} verb", NUMBER_SUTRAS[n]) for n in numbers]
    contrast = f"{_verb_contrast(numbers, tense, scene.verb)}, {stem_class(head)}"
    return contrasted(openings, forms, reasons, contrast)


def verb_person(random: Random, kind: str) -> Pair:
    persons = sorted(random.sample(sorted(PERSON_SUTRAS), 2))
    number = "singular" if "third" in persons else random.choice(("singular", "plural"))
    scene = random.choice(scenes(*PEOPLE)) if kind == "phrase" else _any_deed(random)
    tense = random.choice(_TENSES)
    if (persons[0], number, tense, scene.verb.voice) == ("first", "singular", "present", "middle"):
        raise Redraw  # Mode is also "in joy".
    heads = [_PRONOUNS.get(person) or any_of(random, ["relative"], None, scene.patient) for person in persons]
    starts = [[head.form("nominative", number)] for head in heads]
    third = ""
    if "third" in persons and kind == "phrase" and random.random() < 0.4:
        starts[1], third = ["BavAn"], ", bhavān"
    elif "third" in persons:
        # "The king" could be the speaker or the hearer. "My son" cannot be I, nor "your son" you.
        starts[1].insert(0, heads[0].form("genitive"))
    if kind in ATTRACTORS:
        others = [(head, person, number) for head, person in zip(heads, persons, strict=True)]
        between = _attractors(random, kind, others[::-1], tense)
    else:
        between = [any_phrase(random, _GERUND_CLAUSES) if kind == "gerund" else []] * 2
    middle = scene.middle(random, tense if kind == "phrase" else None)
    openings = [[*start, *more, *middle] for start, more in zip(starts, between, strict=True)]
    forms = [scene.verb.form(tense, person, number) for person in persons]
    reasons = [Reason(f"the subject is in the {p} person", PERSON_SUTRAS[p]) for p in persons]
    return contrasted(
        openings, forms, reasons, f"{_verb_contrast(persons, tense, scene.verb)} {number}{third}"
    )


def _verb_contrast(features: Sequence[str], tense: str, verb: Verb) -> str:
    return f"verb {'/'.join(features)}, {tense} {verb.voice}"


def _any_deed(random: Random) -> Scene:
    """Something that people do at will to an object, and so after a speech, in company or on request."""
    scene = random.choice(scenes(*PEOPLE))
    if not scene.patient or scene.verb.lemma in ("dṛś", "labh", "smṛ"):
        raise Redraw
    return scene


def _company(scene: Scene, kind: str) -> Sequence[str]:
    """The groups from which an attractor can come."""
    return (*scene.doers, "kin") if kind == "companion" else ("sage", "king")


def _attractors(
    random: Random, kind: str, others: Sequence[tuple[Noun, str, str]], tense: str
) -> list[list[str]]:
    """A phrase or a clause about each of the `others`, which are nouns with their person and number."""
    if kind == "clause":
        verb = verbs()[random.choice(("tuṣ", "prasad", "vāñch"))]
        if tense == "perfect" and verb.lemma in _RARE_IN_PERFECT:
            raise Redraw
        return [
            ["yadA", noun.form("nominative", number), verb.form(tense, person, number), "tadA"]
            for noun, person, number in others
        ]
    case = "instrumental" if kind == "companion" else "genitive"
    link = any_phrase(random, "saha, saha, sārdham" if kind == "companion" else "vacanāt, samakṣam")
    return [[noun.form(case, number), *link] for noun, _, number in others]


def adjective_gender(random: Random, kind: str) -> Pair:
    """Only in the singular, since a plural such as śiṣyāḥ can be of either gender."""
    doers, adjective, middle = _any_state(random)
    heads = [any_of(random, doers, gender) for gender in SEXES]
    openings = [[*start, *middle] for start in subjects(random, heads, ["singular"] * 2)]
    forms = [decline(adjective, head.cell("nominative")) for head in heads]
    contrast = f"adjective in -{iast(adjective[-1])} masculine/feminine, {stem_class(*heads)}"
    return contrasted(openings, forms, agreeing("an adjective", "gender", SEXES), contrast)


def adjective_number(random: Random, kind: str) -> Pair:
    doers, adjective, middle = _any_state(random)
    numbers = ("singular", "plural")
    if kind == "noun":
        head = any_of(random, doers)
        gender, starts, name = head.gender, subjects(random, [head] * 2, numbers), stem_class(head)
    else:
        gender, name = random.choice(SEXES), random.choice(sorted(_PRONOUNS))
        particle = any_phrase(random, ", tu, api, khalu, hi")
        starts = [[_PRONOUNS[name].form("nominative", number), *particle] for number in numbers]
    forms = [decline(adjective, Cell(gender, "nominative", number)) for number in numbers]
    if forms[1] == decline(adjective, Cell(gender, "genitive", "singular")):
        raise Redraw  # Sukhinaḥ is also "the happy one's".
    contrast = f"adjective in -{iast(adjective[-1])} singular/plural, {gender}, {name}"
    openings = [[*start, *middle] for start in starts]
    return contrasted(openings, forms, agreeing("an adjective", "number", numbers), contrast)


def _any_state(random: Random) -> tuple[list[str], str, list[str]]:
    """Groups of nouns, an adjective that suits them, and the words that come before it."""
    row = random.choice(table("states"))
    middle = [*any_phrase(random, row["settings"]), *any_phrase(random, ", , bhṛśam, nūnam, atīva")]
    return row["doers"].split(), random.choice(words(row["adjectives"])), middle


def participle_gender(random: Random, kind: str) -> Pair:
    scene = _any_deed(random) if kind in ATTRACTORS else random.choice(scenes())
    heads = [any_of(random, scene.doers, gender, scene.patient) for gender in SEXES]
    between: list[list[str]] = [[], []]
    if kind in ATTRACTORS:
        others = [any_of(random, _company(scene, kind), gender, *heads, scene.patient) for gender in SEXES]
        between = _attractors(random, kind, [(o, "third", "singular") for o in others[::-1]], "perfect")
    rest = []
    if kind == "present":
        forms = [scene.verb.present_participle(gender, "nominative") for gender in SEXES]
        rest = any_phrase(random, "dṛśyate, dadṛśe")
    elif scene.patient or scene.verb.lemma in _ACTIVE_IN_TA:
        stem = scene.verb.past_participle(active=scene.verb.lemma not in _ACTIVE_IN_TA)
        forms = [decline(stem, head.cell("nominative")) for head in heads]
    else:
        raise Redraw  # The likes of śubhitavān are hardly ever written.
    middle, starts = scene.middle(random), subjects(random, heads, ["singular"] * 2)
    openings = [[*start, *more, *middle] for start, more in zip(starts, between, strict=True)]
    contrast = f"participle in -{iast(forms[0][-2:])} masculine/feminine, {stem_class(*heads)}"
    return contrasted(openings, forms, agreeing("a participle", "gender", SEXES), contrast, rest)


def participle_case(random: Random, kind: str) -> Pair:
    """Someone is seen at some task. The one who sees is of the other sex, so the participle is not theirs."""
    scene, (gender, other) = random.choice(scenes(*PEOPLE)), random.sample(SEXES, 2)
    head = any_of(random, scene.doers, gender, scene.patient)
    seer = any_of(random, ("king", "kin", "sage"), other, scene.patient)
    lemma, tense = random.choice(
        (("dṛś", "present"), ("dṛś", "perfect"), ("praśaṃs", "present"), ("smṛ", "present"))
    )
    verb = verbs()[lemma]
    clauses = [
        [head.form("nominative"), verb.passive_form("singular", tense)],
        [seer.form("nominative"), head.form("accusative"), verb.form(tense)],
    ]
    if kind == "verb first":
        clauses = [[clause[-1], *clause[:-1]] for clause in clauses]
    cases, middle = ("nominative", "accusative"), scene.middle(random)
    forms = [scene.verb.present_participle(gender, case) for case in cases]
    contrast = f"participle nominative/accusative after {lemma}, {tense}, {gender} {stem_class(head)}"
    openings = [[*clause, *middle] for clause in clauses]
    return contrasted(openings, forms, agreeing("a participle", "case", cases), contrast)


def agreeing(word: str, feature: str, values: Sequence[str]) -> list[Reason]:
    return [Reason(f"{word} has the {feature} of its noun, here {value}") for value in values]
