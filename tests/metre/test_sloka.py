from itertools import product

import pytest

from saslm import scan_metre
from saslm.metre.fit import Rules
from saslm.metre.identify import check
from tests.metre.verses import GITA, GITA_HALF, LONG_SLOKA, licences, made, places, weights

ODD, EVEN = "GGGGLGGG", "GGGGLGLG"


def test_half_a_verse_is_valid_but_not_complete():
    scan = scan_metre("धर्मक्षेत्रे कुरुक्षेत्रे समवेता युयुत्सवः")
    assert weights(scan) == ["GGGGLGGG", "LLGGLGLG"]
    assert (scan.metre, scan.valid, scan.complete) == ("anustubh", True, False)


@pytest.mark.parametrize("metre", ["anustubh", None])
def test_eight_gurus_fail_at_the_fifth(metre):
    scan = scan_metre("विद्या विद्या विद्या विद्या", metre=metre)
    assert (weights(scan), scan.valid, scan.metre) == (["GGGGGGGG"], False, metre or "vidyunmala")
    assert [fault[:5] for fault in (scan.anustubh or scan).faults] == [(1, 5, "weight", "G", "L")]


def allowed(pada, odd, pathya_only, strict):
    """The rule in the words of the manual."""
    if pathya_only:
        return pada[4:7] == ("LGG" if odd else "LGL")
    if pada[1:3] == "LL":
        return False
    if not odd:
        return pada[4:7] == "LGL" and pada[1:4] != "GLG"
    heavy_fourth = pada[3] == "G"
    vipulas = {
        "LLL": heavy_fourth,
        "GLG": heavy_fourth,
        "GLL": True,
        "GGG": pada[1:4] == "GLG",
        "LLG": not strict,
    }
    return pada[4:7] == "LGG" or vipulas.get(pada[4:7], False)


@pytest.mark.parametrize(("pathya_only", "strict"), list(product([False, True], repeat=2)))
def test_every_pada_of_eight_is_judged_by_the_stated_rule(pathya_only, strict):
    rules = Rules(pathya_only, strict)
    for pada in map("".join, product("GL", repeat=8)):
        # With no break between the halves, the search is used; with a danda, the shortcut.
        for gap in ("", "|"):
            first = check(pada + EVEN + gap + ODD + EVEN, "anustubh", rules)
            last = check(ODD + EVEN + gap + ODD + pada, "anustubh", rules)
            assert first.valid == allowed(pada, True, pathya_only, strict), pada
            assert last.valid == allowed(pada, False, pathya_only, strict), pada


@pytest.mark.parametrize(
    ("pada", "vipula"),
    [("GGLGLLLG", "na"), ("GGLGGLGG", "ra"), ("GGLGGLLG", "bha"), ("GGLGGGGG", "ma"), ("GGGGLLGG", "sa")],
)
def test_a_vipula_is_named_and_pathya_only_refuses_it(pada, vipula):
    verse = made(pada, EVEN, pada, EVEN)
    scan, plain = scan_metre(verse), scan_metre(verse, pathya_only=True)
    assert (scan.valid, [p.vipula for p in scan.padas]) == (True, [vipula, None, vipula, None])
    assert (plain.metre, plain.valid) == ("anustubh", False)
    assert scan_metre(verse, strict=True).valid == (vipula != "sa")


def test_pathya_only_looks_at_three_syllables_alone():
    verse = made("GLLGLGGG", "GLLGLGLG")
    assert not scan_metre(verse).valid
    assert scan_metre(verse, pathya_only=True).valid


def test_a_failed_vipula_says_which_condition_it_misses():
    scan = scan_metre(f"{made(ODD, EVEN)} | ātmabhūr manasiśayaḥ {made(EVEN)}")
    assert places(scan) == [(3, 6), (3, 7)]
    assert "na-vipula, but that needs a guru at syllable 4" in scan.faults[0].message


def test_an_iambic_cadence_in_every_pada_is_no_sloka():
    scan = scan_metre("tvadvirahe suśobhane vītaguṇāsti vāruṇī | " * 2)
    assert not scan.valid
    assert {(1, 7), (3, 7)} <= set(places(scan.anustubh or scan))


def test_another_metre_of_eights_shows_the_anustubh_verdict_too():
    scan = scan_metre("rā " * 32)
    assert (scan.metre, scan.valid, scan.anustubh.valid) == ("vidyunmala", True, False)
    assert places(scan.anustubh) == [(1, 5), (2, 5), (2, 7), (3, 5), (4, 5), (4, 7)]


def test_the_epic_may_resolve_the_first_syllable():
    scan = scan_metre(LONG_SLOKA)
    assert (scan.valid, licences(scan)) == (True, [(1, 1, "hypermetric")])
    assert [fault.kind for fault in scan_metre(LONG_SLOKA, strict=True).faults] == ["extra"]


@pytest.mark.parametrize("between", ["\n", " ", " | "])
def test_six_padas_are_a_whole_verse_and_eight_are_not(between):
    six, eight = (scan_metre(between.join([*GITA.split("\n"), *[GITA_HALF] * n])) for n in (1, 2))
    assert (len(six.padas), six.valid, six.complete) == (6, True, True)
    assert (len(eight.padas), eight.valid, eight.complete) == (8, True, False)


def test_a_danda_inside_a_pada_is_a_fault():
    scan = scan_metre(GITA.replace("samavetā", "samavetā |"))
    assert [(fault.pada, fault.syllable, fault.kind) for fault in scan.faults] == [(2, 4, "danda")]


def test_a_lone_even_pada_is_read_as_the_first_and_the_note_says_so():
    scan = scan_metre("samavetā yuyutsavaḥ", metre="sloka")
    assert places(scan) == [(1, 7)]
    assert "would fit as the second" in scan.notes[0]
