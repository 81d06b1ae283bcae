import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from saslm import scan_metre
from saslm.metre.syllables import written_syllables
from saslm.metre.weights import marked_weights, plain_weights, split_breaks
from saslm.text.schemes import SCHEMES, from_slp1, to_slp1
from saslm.text.tables import CONSONANTS, SOUNDS, VOWELS
from tests.metre.verses import GITA, MEGHA, weights


def slow_weights(slp1):
    """The rule as the handbooks give it, one vowel at a time."""
    sounds = [sound for sound in slp1 if sound in SOUNDS]
    vowels = [at for at, sound in enumerate(sounds) if sound in VOWELS]
    found = ""
    for at, following in zip(vowels, [*vowels[1:], len(sounds)], strict=False):
        after = sounds[at + 1 : following]
        closed = len(after) >= (1 if following == len(sounds) else 2) or set(after) & set("MH~")
        found += "G" if sounds[at] not in "aiufx" or closed else "L"
    return found


def weigh(text, scheme="iast"):
    return plain_weights(split_breaks(marked_weights([to_slp1(text, scheme)])[0])[0], pause=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dharma", "GL"),
        ("katham", "LG"),  # an aspirate is one consonant, and a final consonant makes a guru
        ("na tvaṃ", "GG"),
        ("tat tu", "GL"),
        ("na iti", "LLL"),
        ("praüga", "LLL"),
        ("taḫ pa taẖ ka", "GLGL"),
        ("kṛpā pitṝn kḷpta", "LGLGGL"),
        ("īḷe", "GG"),
        ("tam̐ la", "GL"),
        ("tad-hi", "GL"),
        ("tam | api", "GLL"),
        ("iti | tvam", "LLG"),
    ],
)
def test_weights_follow_the_rule(text, expected):
    assert weigh(text) == expected


@pytest.mark.parametrize("nasal", ["ṃ", "ṁ", "ḿ"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_every_spelling_of_anusvara_makes_a_guru(nasal, form):
    text = unicodedata.normalize(form, f"karomi nārāyaṇapūjana{nasal} sadā")
    assert weights(scan_metre(text)) == ["LGLGGLLGLGLG"]


@given(st.lists(st.text("aaaiAeprkhtMH~ '\n;", max_size=30), min_size=1, max_size=4))
@example(["a;h~A"])
def test_a_book_is_weighed_like_each_verse_by_hand(verses):
    marked = marked_weights(verses)
    assert [plain_weights(split_breaks(m)[0], pause=True) for m in marked] == list(map(slow_weights, verses))


SYLLABLES = st.tuples(
    st.lists(st.sampled_from(sorted(set(CONSONANTS) - set("Lh"))), min_size=1, max_size=2).map("".join),
    st.sampled_from("aiuAIUfeEoO"),
    st.sampled_from(["", "", "", "M", "H", " "]),
).map("".join)


@pytest.mark.parametrize("scheme", sorted(set(SCHEMES) - {"gurmukhi"}))
@given(st.lists(SYLLABLES, min_size=1, max_size=6).map("".join))
def test_every_script_gives_the_same_weights(scheme, slp1):
    written = from_slp1(slp1, scheme)
    if scheme in ("hk", "itrans", "velthuis") and to_slp1(written, scheme) != slp1:
        # These schemes cannot tell l and r from the vowel l, nor some other pairs from a digraph.
        assert set(slp1) & set("lLRNYq")
    else:
        assert weigh(written, scheme) == slow_weights(slp1)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("verse", "metre"), [(GITA, "anustubh"), (MEGHA, "mandakranta")])
def test_a_verse_scans_alike_in_every_scheme_with_none_named(scheme, verse, metre):
    scan = scan_metre(from_slp1(to_slp1(verse, "iast"), scheme))
    assert (scan.metre, scan.valid, weights(scan)) == (metre, True, weights(scan_metre(verse)))


@pytest.mark.parametrize(
    ("text", "scheme", "expected"),
    [
        ("dharmakṣetre", "iast", "dhar mak ṣet re"),
        ("vākyam uvāca tat sat", "iast", "vāk ya mu vā ca tat sat"),
        ("धर्मक्षेत्रे", "devanagari", "ध र्म क्षे त्रे"),
        ("योऽन्तः पश्यन् श्रुतम्।", "devanagari", "योऽ न्तः प श्यन् श्रु तम्"),
    ],
)
def test_syllables_are_whole_graphemes(text, scheme, expected):
    assert written_syllables(to_slp1(text, scheme), scheme) == expected.split()
