"""A correlative agrees with its relative, and a numeral with what it counts."""

from collections.abc import Sequence
from random import Random

from saslm.tasks.grammar.pairs import Pair, Reason
from saslm.tasks.grammar.sanskrit.agreement import NUMBER_SUTRAS, SEXES
from saslm.tasks.grammar.sanskrit.lexicon import Cell, decline
from saslm.tasks.grammar.sanskrit.scenes import any_of, any_phrase, contrasted, nominative, scenes, words
from saslm.tasks.grammar.sanskrit.sentences import stem_class

# What follows a relative, and what follows a correlative, in each case.
_RELATIVE_CLAUSES = {
    "accusative": "sarve janāḥ praśaṃsanti, rājā sabhāyām pūjayati, mama pitā nityam smarati, "
    "prajāḥ sarvadā vandante",
    "instrumental": "saha rājā vanam gacchati, saha mama putraḥ vasati, saha munayaḥ tīrtham gacchanti",
    "dative": "rājā dhanam dadāti, guruḥ vidyām prayacchati, devāḥ varam prayacchanti, satyam eva rocate",
    "genitive": "gṛhe munayaḥ vasanti, kīrtiḥ loke vardhate, manasi dayā vartate, putrāḥ dharmam caranti, "
    "vacanam sarve śṛṇvanti",
    "locative": "sarve guṇāḥ vasanti, rājā nityam viśvasiti, satyam sadā tiṣṭhati",
}
_MAIN_CLAUSES = {
    "accusative": "vande, na jānāmi, namāmi, draṣṭum icchāmi, devāḥ rakṣanti",
    "instrumental": "saha gacchāmi, saha vastum icchāmi",
    "dative": "namaḥ, phalāni dadāmi, svasti",
    "genitive": "nāma na jānāmi, bhayam na vidyate, duḥkham naśyati",
}
# What someone may be honoured for.
_WORTHY = (
    "pūjay",
    "nam",
    "vand",
    "smṛ",
    "paṭh",
    "kṛ",
    "dā",
    "rakṣ",
    "tyaj",
    "snā",
    "praśaṃs",
    "jīv",
    "vad",
    "car",
)
# The nominative in the masculine and feminine, and the number of what is counted.
_NUMERALS = {
    "eka": ("ekaḥ ekā", "singular"),
    "dvi": ("dvau dve", "dual"),
    "tri": ("trayaḥ tisraḥ", "plural"),
    "catur": ("catvāraḥ catasraḥ", "plural"),
    "pañcan": ("pañca pañca", "plural"),
    "saptan": ("sapta sapta", "plural"),
    "daśan": ("daśa daśa", "plural"),
}
_OWNERS = {
    "household": ", tu, khalu, kila; tasya; nṛpasya, mahātmanaḥ, rājñaḥ, nṛpateḥ, vīrasya, pārthivasya",
    "land": ", tu, khalu, kila; tasmin, tasya, mama; deśe, rājye, rāṣṭre, janapade",
}


def relative_gender(random: Random, kind: str) -> Pair:
    number = random.choice(("singular", "singular", "plural"))
    return _correlative(random, kind, SEXES, (number, number))


def relative_number(random: Random, kind: str) -> Pair:
    return _correlative(random, kind, [random.choice(SEXES)] * 2, ("singular", "plural"))


def _correlative(random: Random, kind: str, genders: Sequence[str], numbers: Sequence[str]) -> Pair:
    case = "nominative" if kind == "subject" else random.choice(sorted(_RELATIVE_CLAUSES))
    cells = [Cell(gender, case, number) for gender, number in zip(genders, numbers, strict=True)]
    if kind == "subject":
        scene = random.choice(
            [scene for scene in scenes("sage", "king", "kin") if scene.verb.lemma in _WORTHY]
        )
        middle, verbs = scene.middle(random, "present"), [scene.verb.form(number=n) for n in numbers]
        # Verbs that differ must not end the clause.
        clauses = [[*middle, verb] if len(set(verbs)) == 1 else [verb, *middle] for verb in verbs]
    else:
        clauses = [any_phrase(random, _RELATIVE_CLAUSES[case])] * 2
    particle = any_phrase(random, ", , tu, khalu, hi") if case != "instrumental" else []
    openings = [[decline("yad", c), *particle, *clause] for c, clause in zip(cells, clauses, strict=True)]
    main = random.choice(sorted(_MAIN_CLAUSES))
    forms = [decline("tad", cell._replace(case=main)) for cell in cells]
    values, shared = (genders, numbers[0]) if len(set(genders)) == 2 else (numbers, genders[0])
    reasons = [Reason(f"a correlative has the gender and number of its relative, here {v}") for v in values]
    contrast = f"correlative {'/'.join(values)}, {shared}, {main} after {case}"
    return contrasted(openings, forms, reasons, contrast, any_phrase(random, _MAIN_CLAUSES[main]))


def numeral(random: Random, kind: str) -> Pair:
    """As in "three are that king's sons", or "that king's sons are three"."""
    group = random.choice(sorted(_OWNERS))
    if kind == "number":
        heads = [any_of(random, [group])] * 2
        names = [random.choice(("eka", "dvi")), random.choice(list(_NUMERALS)[2:])]
    else:
        heads = [any_of(random, [group], gender) for gender in SEXES]
        names = [random.choice(list(_NUMERALS)[:4])] * 2
    numerals, counted, reasons = [], [], []
    for head, name in zip(heads, names, strict=True):
        forms, number = _NUMERALS[name]
        numerals.append(words(forms)[SEXES.index(head.gender)])
        counted.append(nominative(head, number))
        reasons.append(
            Reason(f"{name} counts a {number} noun", NUMBER_SUTRAS[number])
            if kind == "number"
            else Reason(f"a numeral has the gender of its noun, here {head.gender}")
        )
    cues, targets = (counted, numerals) if kind == "gender, numeral last" else (numerals, counted)
    owner = any_phrase(random, _OWNERS[group])
    contrast = f"numeral {names[0]}, {kind}, {stem_class(*heads)}"
    return contrasted([[cue, *owner] for cue in cues], targets, reasons, contrast)
