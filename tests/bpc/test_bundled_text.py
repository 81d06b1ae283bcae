"""The text that `evaluate` and `sweep` measure bits on keeps the form that its SOURCES.md describes."""

import re
import unicodedata

import pytest

from saslm import scan_metre, scan_urdu
from saslm.files.bundled import FIXTURES
from saslm.text.schemes import transliterate

WORD = {
    "sanskrit": "[अआइईउऊएऐओऔक-नप-रलवश-हािीुूृेैोौ्ंः]+",
    "urdu": "[اآبپتٹثجچحخدڈذرڑزژسشصضطظعغفقکگلمنںوؤہھءیئے]+",
    "english": "[A-Za-z]+[,.]?",
}


def pieces(language):
    return (FIXTURES / "text" / f"{language}.txt").read_bytes().decode().removesuffix("\n").split("\n")


@pytest.mark.parametrize("language", WORD)
def test_each_line_is_a_short_piece_of_its_own_in_plain_letters(language):
    lines, word = pieces(language), WORD[language]
    assert len(set(lines)) == len(lines) >= 160
    assert 9_000 <= sum(map(len, lines)) <= 11_000
    assert [line for line in lines if not 30 <= len(line) <= 90] == []
    assert [line for line in lines if not re.fullmatch(f"{word}( {word})*", line)] == []
    assert [line for line in lines if not unicodedata.is_normalized("NFC", line)] == []


@pytest.mark.parametrize("scheme", ["iast", "slp1", "hk"])
def test_the_sanskrit_comes_back_unchanged_from_each_scheme(scheme):
    for line in pieces("sanskrit"):
        roman = transliterate(line, "devanagari", scheme)
        assert not re.search("[\u0900-\u097f]", roman)
        assert transliterate(roman, scheme, "devanagari") == line


def test_every_second_sanskrit_line_scans():
    assert [line for line in pieces("sanskrit")[1::2] if not scan_metre(line).valid] == []


def test_every_third_urdu_line_scans():
    assert [line for line in pieces("urdu")[2::3] if not scan_urdu(line).items[0]["valid"]] == []
