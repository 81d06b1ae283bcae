"""The case that a verb or a particle calls for, and the voice that a clause's cases call for.

Most cases can be added to any sentence, as a cause, a place or a purpose. So one side of each pair has an
accusative that its rival cannot take, and the other leaves a word without the case that it needs.
"""

from random import Random
from typing import NamedTuple

from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import decline, nouns
from saslm.tasks.grammar.sanskrit.scenes import (
    PEOPLE,
    any_of,
    any_phrase,
    any_time,
    contrasted,
    scenes,
    words,
)
from saslm.tasks.grammar.sanskrit.sentences import iast, stem_class


class Governor(NamedTuple):
    """Any of the `forms` takes this case. Its noun is from the `group` of nouns.tsv."""

    forms: str
    case: str
    sutra: str
    group: str = ""


_OBJECT = "2.3.2 karmaṇi dvitīyā"
_TRANSITIVE = Governor("nindati pīḍayati bādhate", "accusative", _OBJECT)
_VERBS = (
    Governor("bibheti", "ablative", "1.4.25 bhītrārthānāṃ bhayahetuḥ", "foe"),
    Governor("kupyati krudhyati", "dative", "1.4.37 krudhadruherṣyāsūyārthānāṃ yaṃ prati kopaḥ", "dependant"),
)
_FIE = Governor("dhik", "accusative", "2.3.2 ubhasarvatasoḥ kāryā dhig uparyādiṣu triṣu (vārttika)")
_HAIL = Governor("namaḥ svasti", "dative", "2.3.16 namaḥsvastisvāhāsvadhālaṃvaṣaḍyogāc ca", "ruler")
_AROUND = Governor(
    "paritaḥ abhitaḥ", "accusative", "2.3.2 abhitaḥparitaḥsamayānikaṣāhāpratiyoge 'pi (vārttika)"
)
_OUTSIDE = Governor("bahiḥ", "ablative", "2.1.12 apaparibahirañcavaḥ pañcamyā", "enclosure")
_PLACES = "tasya deśasya, tasya rājyasya, tasyāḥ puryāḥ, tasya rāṣṭrasya, tasya nagarasya, teṣām janānām"
# For each kind: its two governors, the words before the deciding one, and those after it.
PARTICLES = {
    "greeting": (_HAIL, _FIE, "", f", astu, satatam, sadā, sarvadā, nityam; {_PLACES}"),
    "greeting, noun first": (_HAIL, _FIE, _PLACES, "punaḥ punaḥ, khalu sarvadā, sadā sarvatra"),
    "place": (
        _OUTSIDE,
        _AROUND,
        "yodhāḥ tiṣṭhanti, janāḥ vasanti, vṛkṣāḥ santi, bālāḥ krīḍanti, viprāḥ vasanti, gajāḥ tiṣṭhanti",
        "tasya, tasya eva; nṛpasya, mahātmanaḥ, rājarṣeḥ, pārthivasya, mahīpateḥ",
    ),
}


def verb_case(random: Random, kind: str) -> Pair:
    if kind == "pleasing":
        return _pleasing(random)
    governors = (random.choice(_VERBS), _TRANSITIVE)
    subject = any_of(random, ("king", "sage", "kin"))
    if kind == "noun first":
        before = [subject.form("nominative")]
        after = any_phrase(random, "kadāpi na, sarvadā bhṛśam, vinā kāraṇam, punaḥ punaḥ, manasā api na")
    else:
        before = any_phrase(random, ", na")
        time = "kadāpi, khalu kadācit" if before else "khalu sarvadā, punaḥ punaḥ, kila nityam"
        after = [*any_phrase(random, time), subject.form("nominative")]
    return _governed(random, governors, before, after, kind)


def particle_case(random: Random, kind: str) -> Pair:
    first, second, before, after = PARTICLES[kind]
    return _governed(random, (first, second), any_phrase(random, before), any_phrase(random, after), kind)


def _governed(
    random: Random, governors: tuple[Governor, Governor], before: list[str], after: list[str], kind: str
) -> Pair:
    """The gap is the noun, or its governor if the noun comes first."""
    noun = any_of(random, [governors[0].group])
    countable = noun.gender == "masculine"
    number = random.choice(("singular", "singular", "plural")) if countable else "singular"
    forms = [noun.form(governor.case, number) for governor in governors]
    if noun.form("genitive") in forms or noun.form("nominative") in (*before, *after):
        raise Redraw  # A genitive can stand for almost any case.
    chosen = [random.choice(words(governor.forms)) for governor in governors]
    cues, targets = (forms, chosen) if kind.endswith("noun first") else (chosen, forms)
    reasons = [
        Reason(f"{iast(word)} takes the {governor.case}", governor.sutra)
        for word, governor in zip(chosen, governors, strict=True)
    ]
    contrast = f"{iast(chosen[0])} or an accusative, {kind}, {number}, {stem_class(noun)}"
    return contrasted([[*before, cue, *after] for cue in cues], targets, reasons, contrast)


def _pleasing(random: Random) -> Pair:
    person, thing = any_of(random, ("king", "kin")), any_of(random, ["pleasure"])
    after = any_phrase(random, "sarvadā bhṛśam, kadāpi na, bālyāt prabhṛti, svabhāvena eva")
    openings = [
        [person.form("dative"), thing.form("nominative"), *after],
        [person.form("nominative"), thing.form("accusative"), *after],
    ]
    verb = random.choice(("vAYCati", "praSaMsati"))
    reasons = [
        Reason("rocate takes the dative of the one who is pleased", "1.4.33 rucyarthānāṃ prīyamāṇaḥ"),
        Reason(f"{iast(verb)} takes the accusative", _OBJECT),
    ]
    return contrasted(openings, ["rocate", verb], reasons, f"rocate or an accusative, {stem_class(person)}")


_VOICE_REASONS = (
    Reason("the agent is nominative, so the verb is active", "2.3.1 anabhihite"),
    Reason("the agent is instrumental, so the verb is passive", "2.3.18 kartṛkaraṇayos tṛtīyā"),
)


def voice(random: Random, kind: str) -> Pair:
    """The patient is lifeless and shows its case, so it cannot be taken for an active verb's subject."""
    scene = random.choice([scene for scene in scenes(*PEOPLE) if scene.verb.passive])
    verb, patient, agent = scene.verb, scene.patient, any_of(random, scene.doers)
    if not patient or patient.gender == "neuter" or scene.number != "singular" or patient in nouns("agent"):
        raise Redraw
    if kind == "finite":
        forms = [verb.form(), verb.passive_form("singular")]
    else:
        forms = [
            decline(verb.past_participle(active=True), agent.cell("nominative")),
            decline(verb.past_participle(), patient.cell("nominative")),
        ]
    time = any_time(random, "present" if kind == "finite" else "perfect")
    after = [*time * (random.random() < 0.5), *any_phrase(random, scene.settings)]
    openings = [
        [agent.form("nominative"), patient.form("accusative"), *after],
        [agent.form("instrumental"), patient.form("nominative"), *after],
    ]
    return contrasted(openings, forms, _VOICE_REASONS, f"active/passive of {verb.lemma}, {kind}")
