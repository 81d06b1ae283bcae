"""A row means the same to every command."""

import pyarrow
import pyarrow.parquet
import pytest

import saslm
from saslm.cloze.items import read_choice_items
from saslm.decontamination.item_texts import read_item_texts
from saslm.files.fields import as_list
from saslm.runs.prompts import word
from saslm.scoring.score import items_digest
from saslm.tasks.reading import read_items

CHOICE = {"options": ["river", "hill"], "answer": "river"}
GOOD, BAD = "Well, the boats are here, I think.", "Well, the boats is here, I think."


@pytest.mark.parametrize("name", ["context", "passage", "Prefix", "ctx", "stem", "question", "prompt"])
def test_every_command_reads_the_passage(name):
    rows = [{name: "Boats sail on the", **CHOICE}]
    assert read_choice_items(rows)[0].context == "Boats sail on the"
    assert "Boats sail on the" in word(read_items(rows)[0]).question
    assert ("context+answer", "Boats sail on the river") in read_item_texts(rows)[0].texts


@pytest.mark.parametrize("name", ["context", "passage"])
def test_a_question_follows_its_passage(name):
    rows = [{name: "Boats sail on it.", "question": "What is it?", **CHOICE}]
    assert read_choice_items(rows)[0].context == read_items(rows)[0].input == "Boats sail on it.\nWhat is it?"


def test_an_answer_against_its_index_is_refused_by_grade_too():
    with pytest.raises(saslm.InputError, match=r"line 1: .*different options"):
        saslm.grade([{"context": "On the", **CHOICE, "correct_option": 1, "prediction": "hill"}])


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({"sen": GOOD, "wrong_sen": BAD, "prefix": "Well, the boats"}, None),
        ({"sen": GOOD, "wrong_sen": BAD, "prefix": "Well ,"}, {"answer": "sen", "distractors": "wrong_sen"}),
        ({"x": GOOD, "y": BAD, "prefix": "Well , the"}, {"answer": "x", "distractors": "y"}),
        ({"x": GOOD, "y": BAD}, {"answer": "x", "distractors": "y"}),
        ({"x": GOOD, "y": BAD}, {"sentence_good": "x", "sentence_bad": "y"}),
        ({"sentence_good": GOOD, "sentence_bad": BAD}, None),
        ({"good": GOOD, "bad": BAD}, None),
    ],
)
def test_a_pair_of_sentences_is_read_as_it_is(row, fields):
    (item,) = read_choice_items([row], fields=fields)
    assert (item.context, item.options, item.gold) == ("", (GOOD, BAD), 0)
    assert set(read_items([row], fields=fields)[0].options) == {GOOD, BAD}


def test_the_answer_is_not_always_asked_first():
    rows = [{"id": n, "context": "On the", "answer": "river", "distractors": "hill, sky"} for n in range(30)]
    assert {item.options.index("river") for item in read_items(rows)} == {0, 1, 2}


def test_the_text_after_a_blank_is_kept_and_is_outside_the_digest():
    whole, cut = (read_choice_items([{"context": text, **CHOICE}]) for text in ("A ___ runs.", "A ___"))
    assert (whole[0].after, cut[0].after) == (" runs.", "")
    assert items_digest(whole) == items_digest(cut)


def test_unknown_fields_pass_through():
    own = {"rule": "number", "set": "mine", "sutra": "1.4.21", "verse": "2.3", "meter": "none"}
    assert read_choice_items([{"context": "On the", **CHOICE, **own}])[0].other_fields == own


@pytest.mark.parametrize(
    "cell",
    [
        "['rāma' 'iti']",
        "['rāma'\n 'iti']",
        "('rāma', 'iti')",
        '["rāma","iti"]',
        "[rāma, iti]",
        "rāma / iti",
        'list("rāma", "iti")',
        "<StringArray>\n['rāma', 'iti']\nLength: 2, dtype: str",
        "Index(['rāma', 'iti'], dtype='object')",
    ],
)
def test_a_list_in_one_cell_keeps_its_entries(cell):
    assert as_list(cell) == ["rāma", "iti"]


def test_an_empty_entry_does_not_shift_the_index():
    with pytest.raises(saslm.InputError, match="an option is empty"):
        read_choice_items([{"context": "On the", "options": "sky,,river,hill", "answer": 2}])


def test_parquet_is_read(tmp_path):
    rows = [{"context": "On the", **CHOICE, "weight": float("nan")}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path := tmp_path / "items.parquet")
    (item,) = read_choice_items(path)
    assert (item.options, item.other_fields) == (("river", "hill"), {"weight": None})
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(saslm.InputError, match="damaged"):
        read_choice_items(path)
