import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saslm import InputError, scan_metre
from saslm.files.verses import MAX_VERSE_CHARS, read_verses
from saslm.metre.book import scan_book
from saslm.text.schemes import transliterate
from tests.metre import verses
from tests.metre.verses import ARYA, GITA, KUMARA, MEGHA, licences, made, places, weights

INDRAVAJRA, UPENDRAVAJRA = "GGLGGLLGLGG", "LGLGGLLGLGG"


@pytest.mark.parametrize(
    ("verse", "metre"),
    [
        (GITA, "anustubh"),
        (MEGHA, "mandakranta"),
        (KUMARA, "upajati"),
        (ARYA, "arya"),
        (verses.LOOSE, "tristubh"),
        (verses.LONG_TRISTUBH, "tristubh"),
    ],
)
def test_the_padas_are_found_in_four_lines_two_or_one(verse, metre):
    lines = verse.split("\n")
    half = len(lines) // 2
    layouts = [verse, " ".join(lines[:half]) + "\n" + " ".join(lines[half:]), " ".join(lines)]
    scans = list(map(scan_metre, layouts))
    assert [(scan.metre, scan.valid, scan.complete) for scan in scans] == [(metre, True, True)] * 3
    assert weights(scans[0]) == weights(scans[1])
    assert [pada[:-1] for pada in weights(scans[2])] == [pada[:-1] for pada in weights(scans[0])]


def test_a_lone_quarter_is_described_but_valid_only_when_its_metre_is_given():
    quarter = "yad bhāvam āptuṃ hṛdi vāñchasi tvaṃ"
    scan = scan_metre(quarter)
    assert (scan.metre, scan.valid, scan.complete, scan.faults) == ("indravajra", False, False, [])
    assert "one quarter of indravajra" in scan.notes[0]
    assert scan_metre(quarter, metre="indravajra").valid


@pytest.mark.parametrize(
    ("verse", "used", "fault"),
    [
        (KUMARA, (1, 11, "light-end"), (1, 11)),
        (verses.LIGHT_BEFORE_PR, (2, 3, "light-before-cluster"), (2, 3)),
    ],
)
def test_a_licence_is_noted_and_strict_refuses_it(verse, used, fault):
    scan, strict = scan_metre(verse), scan_metre(verse, strict=True)
    assert (scan.valid, licences(scan)) == (True, [used])
    assert (strict.metre, strict.valid, places(strict)) == ("upajati", False, [fault])


@pytest.mark.parametrize("count", [1, 2, 4])
def test_padas_of_one_kind_are_never_called_a_mixture(count):
    kinds = {
        "indravajra": INDRAVAJRA,
        "upendravajra": UPENDRAVAJRA,
        "vamsastha": "LGLGGLLGLGLG",
        "indravamsa": "GGLGGLLGLGLG",
    }
    assert [scan_metre(made(*[pada] * count)).metre for pada in kinds.values()] == list(kinds)


def test_only_four_clusters_may_leave_a_vowel_light():
    assert places(scan_metre(verses.LIGHT_BEFORE_PR.replace("taprat", "tatrat"))) == [(2, 3)]


def test_a_cluster_at_the_start_of_the_next_pada_needs_no_licence():
    scan = scan_metre(KUMARA.replace("himaṃ", "śrutaṃ"), strict=True)
    assert (scan.valid, scan.padas[0].weights[-1]) == (True, "G")


def test_a_syllable_too_many_or_too_few_is_located():
    short, long = (scan_metre(MEGHA.replace("mitamahimā", word)) for word in ("mitamahi", "mitamahimahimā"))
    assert (short.metre, long.metre) == ("mandakranta", "mandakranta")
    assert [fault[:5] for fault in short.faults] == [(2, 10, "missing", "", "G")]
    assert str(short.faults[0]) == "pada 2: one syllable too few (16 for 17), in syllables 10-11"
    assert str(long.faults[0]) == "pada 2: 2 syllables too many (19 for 17), in syllables 5-11"


@pytest.mark.parametrize(
    "verse", [GITA, MEGHA, ARYA, made(INDRAVAJRA, UPENDRAVAJRA, UPENDRAVAJRA, INDRAVAJRA)]
)
def test_a_verse_that_loses_any_one_syllable_keeps_its_name_and_is_not_valid(verse):
    whole = scan_metre(verse)
    padas = weights(whole)
    for number, pada in enumerate(padas):
        for at in range(len(pada)):
            a, b, c, d = [*padas[:number], pada[:at] + pada[at + 1 :], *padas[number + 1 :]]
            scan = scan_metre(made(a + b, c + d, between=" | "))
            assert (scan.metre, scan.valid) == (whole.metre, False)


def test_a_short_pada_does_not_borrow_from_the_next_by_a_licence():
    scan = scan_metre(made(INDRAVAJRA + UPENDRAVAJRA, INDRAVAJRA[:-1] + UPENDRAVAJRA))
    assert [(fault.pada, fault.kind) for fault in scan.faults] == [(3, "missing")]


def test_one_slip_from_upajati_is_a_faulty_upajati_though_the_epics_allow_it():
    verse = made(INDRAVAJRA, "GGGGGLLGLGG", UPENDRAVAJRA, UPENDRAVAJRA)
    scan = scan_metre(verse)
    assert (scan.metre, places(scan)) == ("upajati", [(2, 3)])
    assert "loose tristubh" in scan.notes[0]
    assert scan_metre(verse, metre="tristubh").valid


def test_a_tristubh_may_have_a_jagati_pada_but_not_four():
    jagati = "LGLGGLLGLGLG"
    assert scan_metre(made(jagati, INDRAVAJRA, INDRAVAJRA, UPENDRAVAJRA)).valid
    assert not scan_metre(made(*[jagati] * 4), metre="tristubh").valid


def test_an_arya_with_the_right_morae_but_a_forbidden_gana_is_not_valid():
    scan = scan_metre(made("LGLGGGG", "GGGGLGLGGG", "GGGGGG", "GGGGLGGG"), metre="arya")
    assert {fault.pada for fault in scan.faults} == {1}


@pytest.mark.parametrize(
    "text",
    [
        "asti kasmiṃścid vane bhāsurako nāma siṃhaḥ sa ca nityam eva anekān mṛgān vyāpādayan nopararāma",
        "the quick brown fox jumps over the lazy dog",
        "it is a truth that all men are in the end alike and so on",
        "qwerty uiop zxcv bnmk",
        "rāma",
    ],
)
def test_prose_and_noise_have_no_metre(text):
    scan = scan_metre(text)
    assert (scan.metre, scan.valid, scan.complete) == (None, False, False)


def test_random_weights_are_hardly_ever_valid():
    chance = random.Random(0)
    texts = [made("".join(chance.choices("GL", k=chance.randrange(32, 60)))) for _ in range(100)]
    scans = list(map(scan_metre, texts))
    assert sum(scan.valid for scan in scans) <= 1
    assert sum(scan.metre is not None for scan in scans) <= 7


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (f"sañjaya uvāca\n{GITA}", "sañjaya uvāca"),
        (f"vaiśaṃpāyana uvāca |\n{GITA}", "vaiśaṃpāyana uvāca"),
        (GITA.replace("\n", "\nṛṣaya ūcuḥ\n"), "ṛṣaya ūcuḥ"),
        ("अर्जुन उवाच" + transliterate(GITA, "iast", "devanagari") + "।।1.1।।", "अर्जुन उवाच"),
        (f"oṃ {GITA}", "oṃ"),
        (f"{GITA} // BhG_1.1 //", "BhG_1.1"),
        (f"{GITA} || BhG 1.1 ||", "BhG 1.1"),
        (f"BhG 1.1 {GITA}", "BhG 1.1"),
        (f"{GITA} (Gītā 1.1)", "(Gītā 1.1)"),
        ("06023001a " + GITA.replace("\n", "\n06023001c "), "06023001a, 06023001c"),
    ],
)
def test_what_stands_outside_the_verse_is_left_out_and_named(text, left_out):
    scan = scan_metre(text)
    assert (scan.valid, weights(scan)) == (True, weights(scan_metre(GITA)))
    assert scan.notes == (f"left out, as no part of the verse: {left_out}",)


def test_said_may_be_part_of_the_verse():
    # Bhagavadgita 2.10, first half.
    scan = scan_metre("tam uvāca hṛṣīkeśaḥ prahasann iva bhārata")
    assert (scan.valid, scan.notes) == (True, ())


def test_an_unknown_letter_is_never_dropped():
    with pytest.raises(InputError, match=r"'字' \(U\+5B57\)"):
        scan_metre(GITA.replace("caiva", "cai字va"))
    with pytest.raises(InputError, match="'x'"):
        scan_metre("धर्मक्षेत्रे कुरुक्षेत्रे x समवेता युयुत्सवः")
    scan = scan_metre(GITA.replace("caiva", "caiwa"))
    assert not scan.valid
    assert "'w'" in scan.notes[0]


def test_a_verse_over_the_limit_or_with_no_syllable_is_refused():
    with pytest.raises(InputError, match="limit of 50,000"):
        scan_metre("a" * (MAX_VERSE_CHARS + 1))
    with pytest.raises(InputError, match="no syllable"):
        scan_metre("|| 12 ||")


PIECES = [
    *GITA.split(),
    *["तस्य", "्", "ि", "ॐ", "॥", "।", "१", ":"],
    "uvāca",
    "oṃ",
    "\n",
    "|",
    "//",
    "@",
    "R_1",
    "pr",
    "\0",
    "w",
    "\u200d",
]
NOISE = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map(" ".join)


@given(
    NOISE,
    st.sampled_from([None, "anustubh", "arya", "tristubh", "dandaka", "padacatururdhva"]),
    st.booleans(),
)
def test_any_text_gives_a_consistent_scan_or_an_input_error(text, metre, strict):
    with suppress(InputError):
        scan = scan_metre(text, metre=metre, strict=strict)
        assert list(map(len, scan.syllables())) == list(map(len, weights(scan)))
        assert not (scan.valid and scan.faults)


@given(st.lists(NOISE | st.sampled_from([GITA, MEGHA, f"{GITA} // R_1 //", "ca"]), min_size=1, max_size=5))
def test_a_verse_in_a_book_scans_as_it_does_alone(texts):
    entries = scan_book(read_verses([{"text": text} for text in texts])).items
    for text, entry in zip(texts, entries, strict=True):
        try:
            assert entry == {
                "id": entry["id"],
                "text": text,
                "kind": entry["kind"],
                **scan_metre(text).as_dict(),
            }
        except InputError:
            assert entry["error"]
