"""The Urdu grammar set: its words, its frames, and what a model that knows no Urdu gets."""

import re
from collections import Counter
from os.path import commonprefix
from statistics import mean

import pytest
from scipy.special import expit

from saslm.baselines import copying
from saslm.tasks.grammar.urdu.lexicon import Noun, nouns, table
from saslm.tasks.grammar.urdu.task import REASONS, generate


@pytest.fixture(scope="module")
def points():
    rows = generate()
    pairs = list(zip(rows[::2], rows[1::2], strict=True))
    return {point: [pair for pair in pairs if pair[0]["family"] == point] for point in REASONS}


def deciding_words(first, second):
    one, other = Counter(first["context"].split()), Counter(second["context"].split())
    return set(one - other), set(other - one)


def test_both_contexts_end_in_the_same_words_beyond_a_seven_grams_reach(points):
    for pairs in points.values():
        assert len(pairs) == 80
        for first, second in pairs:
            shared = commonprefix([row["context"].split()[::-1] for row in (first, second)])  # noqa: RUF071
            assert len(" ".join(shared)) >= 8, first["id"]
            assert first["level"] == "grammar"


def test_every_slot_is_filled_and_every_form_ends_its_sentence(points):
    for pairs in points.values():
        for row in (row for pair in pairs for row in pair):
            assert re.fullmatch(r"[\u0621-\u06d2 ]+\u06d4", f"{row['context']} {row['answer']}"), row["id"]


def test_each_point_is_spread_over_many_frames(points):
    for pairs in points.values():
        frames = Counter(first["document"] for first, _ in pairs)
        assert len(frames) >= 15 and max(frames.values()) <= 8


def test_the_copy_model_is_near_chance_on_each_point(points):
    def margin(row):
        first, second = copying.logprobs(row["context"], [" " + option for option in row["options"]])
        return first - second

    scores = {point: mean(expit(margin(a) - margin(b)) for a, b in pairs) for point, pairs in points.items()}
    assert scores == pytest.approx(dict.fromkeys(scores, 0.5), abs=0.06)
    assert mean(scores.values()) == pytest.approx(0.5, abs=0.03)


def test_no_person_is_the_subject_where_a_plural_of_respect_would_be_right(points):
    people = {noun.forms.get("plural") for noun in nouns("person", "kin", gender="feminine")}
    for pair in points["verb number"]:
        assert not people & deciding_words(*pair)[1], pair[0]["id"]


def test_no_case_rests_on_a_demonstrative(points):
    for pair in points["oblique"]:
        assert not {"یہ", "وہ", "اس", "ان"} & set.union(*deciding_words(*pair)), pair[0]["id"]


@pytest.mark.parametrize(
    ("word", "gender", "forms"),
    [
        ("لڑکا", "masculine", {"oblique": "لڑکے", "plural": "لڑکے", "obliques": "لڑکوں"}),
        ("مالی", "masculine", {"oblique": "مالی", "obliques": "مالیوں"}),
        ("ڈبہ", "masculine", {}),
        ("لڑکی", "feminine", {"oblique": "لڑکی", "plural": "لڑکیاں", "obliques": "لڑکیوں"}),
        ("کتاب", "feminine", {"oblique": "کتاب", "plural": "کتابیں", "obliques": "کتابوں"}),
        ("چڑیا", "feminine", {"oblique": "چڑیا"}),
    ],
)
def test_a_noun_has_only_the_forms_that_are_sure(word, gender, forms):
    assert Noun(word, gender).forms == {"": word, **forms}


def test_no_noun_has_two_genders():
    groups = {row["group"] for row in table("words")}
    masculine, feminine = (
        {noun.word for noun in nouns(*groups, gender=g)} for g in ("masculine", "feminine")
    )
    assert not masculine & feminine
