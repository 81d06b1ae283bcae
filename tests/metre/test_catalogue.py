import random
import re
from collections import Counter

import pytest

from saslm import InputError, scan_metre
from saslm.metre.catalogue import MORAIC_FAMILIES, catalogue, find_metre, name_key, resolve_metre
from saslm.metre.patterns import expand
from tests.metre.verses import made, places

METRES = [metre for metre in catalogue().values() if metre.name != "padacatururdhva"]
SYLLABIC = [m for m in METRES if m.family not in (*MORAIC_FAMILIES, "tristubh")]
# These have another's pattern: they differ in the caesura, or are its genus.
NAMED_AS = {
    "sraj": "sasikala",
    "manigunanikara": "sasikala",
    "kokilaka": "narkutaka",
    "dandaka": "candavrstiprayata",
} | {metre.name: "padakulaka" for metre in METRES if metre.is_variety}
# With no lines to tell by, these are half a verse of another metre, or fit a commoner one, or are too short.
NAMED_WITHOUT_LINES = {
    "somaraji": "bhujangaprayata",
    "ramani": "totaka",
    "kanya": "vidyunmala",
    "sati": "gajagati",
    "lasini": "pramanika",
    "samrddhi": None,
    "citra-matrasamaka": "aryagiti",
}


def padas_of(metre, pathya_only=False):
    """A verse's weights. The padas take different forms, so that a mixture is really mixed."""
    chance = random.Random(metre.name)
    padas = []
    for number, rule in enumerate(metre.rules(pathya_only)):
        forms = [form for same in rule.plain_forms_by_length.values() for form in same]
        padas.append(forms[number % len(forms)] if len(forms) < 3 else chance.choice(forms))
    return padas


def test_there_are_over_150_metres_with_plain_names_and_no_name_means_two():
    assert len(catalogue()) >= 150
    assert all(re.fullmatch("[a-z-]+", name) for name in catalogue())
    spelt = {(name_key(name), m.name) for m in catalogue().values() for name in (m.name, *m.other_names)}
    assert [key for key, count in Counter(key for key, _ in spelt).items() if count > 1] == []


def test_the_notation_expands():
    assert expand("ttjgg") == ["GGLGGLLGLGG"]
    assert expand("(lg){2}2") == ["LGLGG", "LGLGLL"]
    assert len(expand("O4O")) == 4 * 5 * 4


def test_the_arya_family_has_the_morae_of_the_handbooks():
    morae = {m.name: [rule.morae for rule in m.rules()] for m in METRES if m.family in ("arya", "vaitaliya")}
    assert morae["arya"] == [12, 18, 12, 15]
    assert morae["aryagiti"] == [12, 20, 12, 20]
    assert morae["vaitaliya"] == [14, 16, 14, 16]
    assert morae["aupacchandasika"] == [16, 18, 16, 18]


@pytest.mark.parametrize("between", ["\n", " "])
def test_a_verse_made_to_each_pattern_is_given_that_name(between):
    scans = {metre.name: scan_metre(made(*padas_of(metre), between=between)) for metre in METRES}
    named = {name: scan.metre for name, scan in scans.items() if scan.metre != name}
    assert named == NAMED_AS | (NAMED_WITHOUT_LINES if between == " " else {})
    assert all(name in named or (scan.valid and scan.complete) for name, scan in scans.items())


@pytest.mark.parametrize("metre", SYLLABIC, ids=lambda metre: metre.name)
def test_flipping_a_fixed_syllable_gives_a_fault_there(metre):
    padas = padas_of(metre, pathya_only=True)
    for number, (pada, rule) in enumerate(zip(padas, metre.rules(pathya_only=True), strict=True)):
        forms = [form for form in rule.forms if len(form) == len(pada)]
        for at in range(len(pada) - 1):
            if len({form[at] for form in forms}) == 1:
                flipped = [*padas]
                flipped[number] = pada[:at] + "GL"[pada[at] == "G"] + pada[at + 1 :]
                scan = scan_metre(made(*flipped), metre=metre.name, scheme="iast", pathya_only=True)
                assert places(scan) == [(number + 1, at + 1)]


def test_a_dandaka_may_be_of_any_length():
    scan = scan_metre(made(*["LLLLLL" + "GLG" * 331] * 4))
    assert (scan.metre, scan.valid, len(scan.padas[0].weights)) == ("dandaka", True, 999)


def test_a_metre_that_only_counts_syllables_needs_its_lines():
    padas = ["GLGGLLGG", "LGGGLLGLGGGL", "GGLGLLLGGGLGLLGG", "LGLLGGGGLGLLGLGGGLLG"]
    assert scan_metre(made(*padas)).metre == "padacatururdhva"
    assert scan_metre(made(*padas, between=" ")).metre is None


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        (
            "anustubh",
            "Anuṣṭubh,anushtup,anushtubh,अनुष्टुप्,अनुष्टुभ्,śloka,Shloka,shlok,anuSTubh,anuzwuB,Anushtup chhandas",
        ),
        ("sardulavikridita", "Śārdūla-vikrīḍitam,shardoola vikreedita,शार्दूलविक्रीडितम्,zArdUlavikrIDita"),
        ("vamsastha", "vaṃśastha,vanshastha,vaṁśasthavilam,వంశస్థ"),
        ("prthvi", "pṛthvī,prithvi,pruthvi,pfTvI,pR^ithvI"),
        ("vasantatilaka", "vasantatilakā,vasantatilakam,Vasanta Tilaka metre,vasantatilak"),
        ("upajati", "upajāti,upajaati,उपजातिः"),
        ("malini", "mālinī,mālinīvṛttam"),
        ("arna", "arṇadaṇḍaka"),
        ("tristubh", "triṣṭubh,trishtup"),
    ],
)
def test_a_name_may_be_spelt_in_any_usual_way(name, spellings):
    assert {spelling: find_metre(spelling) for spelling in spellings.split(",")} == dict.fromkeys(
        spellings.split(","), name
    )


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean mandakranta"):
        resolve_metre("mandakanta")
    assert [find_metre(name) for name in ("", "a", "the metre", "iambic", "x" * 1000)] == [None] * 5
