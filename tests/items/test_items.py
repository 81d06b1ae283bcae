import json
from collections import Counter
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saslm import InputError
from saslm.cloze.items import read_choice_items
from saslm.cloze.ontology import families_by_term, read_ontology
from saslm.items.fields import FIELD_NAMES
from saslm.scoring.cheats import blind_credits
from saslm.scoring.scripts import in_model_scheme

ROW = {"context": "It is the", "options": ["Māyā", "Jiva", "Atman"], "answer": "Jiva"}


def one(row, **options):
    (item,) = read_choice_items([row], **options)
    return item


def said(item):
    return item.context, sorted(item.continuations), item.options[item.gold]


@pytest.mark.parametrize(
    "row",
    [
        {"prefix": "It is the", "choices": ROW["options"], "gold_index": 1},
        {"Prompt": "It is the ", "Choices": "Māyā | Jiva | Atman", "Label": "B"},
        {"passage": "It is the ___ that evolves.", "distractors": ["Māyā", "Atman"], "answer": "Jiva"},
        {"context": "It is the", "options": [" Māyā", " Jiva", " Atman"], "answer": " Jiva"},
        {"context": "It is the ", "options": [" Māyā", " Jiva", " Atman"], "answer_idx": "1"},
        {"question": "It is the", "A": "Māyā", "B": "Jiva", "C": "Atman", "D": "", "answer": "b"},
        {
            "context": "It is the",
            "option_2": "Jiva",
            "option_1": "Māyā",
            "option_10": "Atman",
            "gold_idx": 1.0,
        },
        {**ROW, "options": [normalize("NFD", option) for option in ROW["options"]]},
        {**ROW, "options": "['Māyā', 'Jiva', 'Atman']"},
        {**ROW, "answer": "something else", "correct_option": 1},
    ],
)
def test_the_usual_spellings_say_the_same(row):
    assert said(one(row)) == said(one(ROW)) == ("It is the", [" Atman", " Jiva", " Māyā"], "Jiva")


def test_field_names_another_spelling():
    row = {"left": "It is the", "terms": ROW["options"], "key": "Jiva"}
    assert said(one(row, fields={"context": "left", "options": "terms", "answer": "key"})) == said(one(ROW))


@pytest.mark.parametrize(
    ("fields", "joined"),
    [
        ({"context": "राम", "delimiter": ""}, "रामस्य"),
        ({"context": "राम___ वनम्"}, "रामस्य"),
        ({"context": "राम"}, "राम स्य"),
        ({"context": "राम\xa0___"}, "राम स्य"),
        ({"context": "राम\n"}, "राम\nस्य"),
        ({"context": "राम", "delimiter": ": "}, "राम: स्य"),
    ],
)
def test_what_joins_context_and_option(fields, joined):
    item = one({"options": ["स्य", "ाय"], "answer": "स्य", **fields})
    assert item.context == "राम"
    assert item.context + item.continuations[0] == joined


def test_an_empty_cell_is_no_delimiter_of_its_own(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text('context,options,answer,delimiter\nrām,a|e,a,\nrām,a|e,a,""""""\n', encoding="utf-8")
    assert [item.joins[0] for item in read_choice_items(path)] == [" ", ""]


def test_a_truth_value_names_yes_or_no():
    assert one({"context": "Is it?", "options": ["yes", "no"], "answer": False}).gold == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": None}, "no answer"),
        ({"answer": "Shakti"}, "not one of the options"),
        ({"answer": 3}, "index 3 is not among the 3 options"),
        ({"answer": -1}, "index -1"),
        ({"options": ["2", "1", "0"], "answer": 0}, "text or an index"),
        ({"correct_option": 2}, "different options"),
        ({"options": ["Jiva", "Jiva "]}, "repeated"),
        ({"options": ["Jiva"]}, "one option"),
        ({"options": ["Jiva", ""]}, "empty"),
        ({"options": None}, "no options"),
        ({"context": None}, "no context"),
        ({"context": "a ___ and ___"}, "2 blanks"),
        ({"id": "1"}, "used on line 1 too"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, change, message):
    path = tmp_path / "items.jsonl"
    path.write_text(f"{json.dumps(ROW)}\n\n{json.dumps(ROW | change)}\n")
    with pytest.raises(InputError, match=f"items.jsonl, line 3: .*{message}"):
        read_choice_items(path)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 4) | st.floats() | st.text("ab1_ |[]'\n", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "a"]), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from([*FIELD_NAMES, "a", "b"]), VALUES, max_size=3))
def test_any_row_is_an_item_or_a_message(change):
    try:
        item = one(ROW | change)
    except InputError as error:
        assert error.line == 1
    else:
        assert item.options[item.gold] and len(set(item.options)) == len(item.options) > 1


def test_a_word_is_put_into_the_model_scheme_whole():
    item = one({"context": "rām", "options": ["asya", "āya"], "answer": "asya", "delimiter": ""})
    shown = in_model_scheme(item, "devanagari")
    assert [shown.context + rest for rest in shown.continuations] == ["रामस्य", "रामाय"]


@pytest.mark.parametrize(
    "text",
    [
        '{"guna": ["sattva", "rajas"]}',
        '{"families": {"guna": ["sattva", "rajas"]}}',
        "Family;Term\nguna;sattva\nguna;rajas\n",
        '{"family": "guna", "terms": ["sattva", "rajas"]}',
    ],
)
def test_another_ontology_gives_rows_their_family(tmp_path, text):
    (tmp_path / "terms").write_text(text)
    row = {"context": "Light is", "options": ["sattva", "rajas"], "answer": 0}
    assert one(row, ontology=read_ontology(tmp_path / "terms")).family == "guna"
    assert one(row).family is None


@pytest.mark.parametrize(
    ("text", "message"), [('{"a": ["x"]}', "one term"), ('{"a": ["x", "y"], "b": ["y", "z"]}', "in both")]
)
def test_a_faulty_ontology_is_refused(tmp_path, text, message):
    (tmp_path / "terms.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ontology(tmp_path / "terms.json")


def test_the_starter_set_covers_every_term_and_gives_nothing_away():
    items, family_of = read_choice_items(), families_by_term(read_ontology())
    cloze = [item for item in items if item.task == "cloze"]
    assert Counter(item.options[item.gold] for item in cloze) == dict.fromkeys(family_of, 6)
    for item in cloze:
        assert {family_of[option] for option in item.options} == {item.family}
        assert item.options[item.gold].lower() not in item.context.lower()
        assert len(item.context) <= 400 and not item.context.endswith((" a", " an"))
    assert all(sum(credits) <= len(cloze) / 4 for credits in blind_credits(cloze).values())
    assert {item.other_fields["origin"] for item in items} == {"model-written"}
