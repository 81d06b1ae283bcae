import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saslm import InputError
from saslm.files.verses import parse_verses
from saslm.metre.book import is_one_verse
from tests.metre.verses import GITA, GITA_HALF, MEGHA


def split(text, name="poem.txt", **options):
    return [(verse.id, verse.text) for verse in parse_verses(text, name, **options).verses]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\nb\n\n\nc\nd\n", [(1, "a\nb"), (5, "c\nd")]),
        ("a\nb\nc\n", [(1, "a"), (2, "b"), (3, "c")]),
        ("a /\nb //\nc /\nd //\n", [(1, "a /\nb //"), (3, "c /\nd //")]),
        ("क। ख॥१॥ ग। घ॥२॥", [(1, "क। ख॥१॥"), (2, "ग। घ॥२॥")]),
        ("a // R_1.1 //\nb || 2\nc |3|\n", [(1, "a // R_1.1 //"), (2, "b || 2"), (3, "c |3|")]),
        ("a .\nb .. 1 ..\nc .\nd ..\n", [(1, "a .\nb .. 1 .."), (3, "c .\nd ..")]),
        ("क।\n\nख।।1.1।।\n\nग।\n\nघ।।1.2।।\n", [(1, "क।\nख।।1.1।।"), (5, "ग।\nघ।।1.2।।")]),
        ("title\n\na /\nb //\nc /\nd //", [(1, "title"), (3, "a /\nb //"), (5, "c /\nd //")]),
        ("a / b //\nstray\nc / d //", [(1, "a / b //"), (2, "stray"), (3, "c / d //")]),
        ("# source\nsañjaya uvāca\n\na\nb\n\nc\nd", [(2, "sañjaya uvāca\na\nb"), (7, "c\nd")]),
        ("دل ناداں\nآخر اس\n\nہم ہیں\nیا الٰہی", [(1, "دل ناداں\nآخر اس"), (4, "ہم ہیں\nیا الٰہی")]),
    ],
)
def test_plain_text_is_split_into_verses(text, expected):
    assert split(text) == expected


def test_the_split_can_be_chosen():
    assert split("a //\nb\n\nc", split="lines") == [(1, "a //"), (2, "b"), (4, "c")]
    assert split("a //\nb\n\nc", split="blank-lines") == [(1, "a //\nb"), (4, "c")]


@pytest.mark.parametrize(
    ("text", "verses"),
    [(MEGHA, 1), (GITA, 1), ("\n".join([GITA.replace("\n", " ")] * 2), 2), ("\n".join([GITA_HALF] * 4), 4)],
)
def test_the_metre_decides_whether_a_few_bare_lines_are_one_verse(text, verses):
    assert len(split(text, is_one_verse=is_one_verse)) == verses


def test_a_broken_row_keeps_its_place():
    text = '{"id": "a", "text": "x"}\n{"text": \n{"text": 5}\n{"Verse": ["y", "z"]}\n'
    verses = parse_verses(text, "-").verses
    assert [(v.id, v.text, bool(v.error)) for v in verses] == [
        ("a", "x", False),
        (2, "", True),
        (3, "", True),
        (4, "y\nz", False),
    ]


def test_a_file_with_no_text_field_says_how_to_name_it():
    row = json.dumps({"poem": "x"})
    with pytest.raises(InputError, match="--field text=NAME"):
        split(row)
    assert split(row, fields={"text": "poem"}) == [(1, "x")]


@given(
    st.lists(
        st.sampled_from(["a", "क", " ", "\n", "\n\n", "/", "//", "॥", "॥1॥", ".", "X uvāca"]), max_size=25
    )
)
def test_splitting_loses_no_letter_and_repeats_no_id(pieces):
    text = "".join(pieces)
    with suppress(InputError):
        verses = split(text)
        assert [c for _, verse in verses for c in verse if c.isalpha()] == [c for c in text if c.isalpha()]
        assert len(dict(verses)) == len(verses)
