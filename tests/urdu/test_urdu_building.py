import json
from collections import Counter

import pytest

from saslm import InputError, build_items, grade
from saslm.baselines import copying
from saslm.cloze.items import read_choice_items
from saslm.files.bundled import starter_path
from saslm.tasks.reading import read_items
from saslm.tasks.registry import find_task
from saslm.urdu.bahrs import find_bahr
from saslm.urdu.scan import scanner

TASKS = ("urdu-reading", "urdu-script", "urdu-register", "urdu-metre")
POEMS = (
    "شام ہوتے ہی گھر چلے آنا\nایک چڑیا درخت پر بیٹھی\n"
    "راستے میں غبار باقی ہے\nبات چھوٹی تھی دل پہ بھاری تھی\n\n"
    "گلی میں آج پھر میلا لگا ہے\nکتابیں میز پر رکھی ہوئی ہیں\nپرندے شام کو گھر لوٹ آئے\nیہ تو نثر ہے\n"
)


@pytest.fixture
def build(tmp_path):
    def made(task, text, name="input.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return build_items(task, tmp_path / name, **options)

    return made


def check_items(task, rows):
    """Each item can be scored, and its own worked answer is graded correct."""
    assert len(read_choice_items(rows)) == len(rows)
    answers = [find_task(task).wording.answer(item) for item in read_items(rows)]
    result = grade([{**row, "prediction": answer} for row, answer in zip(rows, answers, strict=True)])
    assert [entry["detail"] for entry in result.items if entry["outcome"] != "correct"] == []


@pytest.mark.parametrize("task", TASKS)
def test_starter_sets(task):
    rows = [json.loads(line) for line in starter_path(task).read_text(encoding="utf-8").splitlines()]
    assert len(rows) >= 30 and {row["origin"] for row in rows} == {"model-written"}
    check_items(task, rows)


def test_readings_come_from_vowel_marks_which_are_then_hidden(build):
    made = build("urdu-reading", "یہ اِس کا گھر ہے\nوہ اُس کا قلم تھا\nوہ اُس کی کتاب تھی\nاس پر نشان نہیں\n")
    assert sorted(row["answer"] for row in made.rows) == ["is", "us"]
    assert all(row["input"].split()[1] == "اس" for row in made.rows)
    assert made.card.baselines[0]["accuracy"] == 0.5
    check_items("urdu-reading", made.rows)


def test_readings_come_from_aligned_roman(build):
    table = "Urdu,Roman\nٹھنڈی ہوا چلی,thandi hawa chali\nکام ختم ہوا,kaam khatam hua\n"
    table += "دیر سے ہوا تھا,der se huwatha\n"
    assert sorted(row["answer"] for row in build("urdu-reading", table, "t.csv").rows) == ["havā", "huā"]


def test_one_roman_text_with_two_spellings_is_one_item(build):
    made = build("urdu-script", "urdu\troman\nلیے\tliye\nلئے\tLiye\nصبح\tsubah\nسال\tsaal\nدل\t\n", "t.tsv")
    assert [row["answer"] for row in made.rows] == [["لیے", "لئے"], ["صبح"], ["سال"]]
    assert sorted(made.rows[2]["options"]) == ["سال", "صال"]
    check_items("urdu-script", made.rows)


def test_levels_are_balanced_and_no_pronoun_shows(build):
    made = build(
        "urdu-register", "تم کہاں رہتے ہو؟ تم کب آؤ گے؟\nتم اپنا کام کرو۔\nتمہارا نام کیا ہے؟\nآپ کیسے ہو؟\n"
    )
    naming = [row for row in made.rows if row["kind"] == "name"]
    assert sorted(row["answer"] for row in naming) == ["aap", "tu", "tum"]
    assert all(row["input"].startswith("___ ") for row in naming)
    assert len(made.rows) == 3 + 4 and sum(made.card.skipped.values()) == 1
    check_items("urdu-register", made.rows)


def test_each_bahr_has_as_many_yeses_as_noes_and_the_scanner_agrees(build):
    made = build("urdu-metre", POEMS)
    assert {row["kind"] for row in made.rows} == {"scans", "name", "write"}
    asked = [row for row in made.rows if row["kind"] == "scans"]
    counts = Counter((row["metre"], row["answer"]) for row in asked)
    assert all(count == counts[metre, not answer] for (metre, answer), count in counts.items())
    assert all(scanner().scan(row["input"], find_bahr(row["metre"])).valid == row["answer"] for row in asked)
    assert made.card.skipped == {"does not scan, or its bahr is in doubt": 1}
    check_items("urdu-metre", made.rows)


def test_a_seed_repeats_and_a_limit_holds(build):
    first, again, other = (build("urdu-metre", POEMS, seed=seed, limit=9).rows for seed in (1, 1, 2))
    assert first == again != other and 6 <= len(first) <= 9


def test_a_sentence_that_is_also_in_training_is_left_out(build):
    rows = [{"poem": name, "urdu": "سال", "roman": "saal"} for name in "ab"]
    with pytest.raises(InputError, match="also in a training document: 1"):
        build("urdu-script", "".join(json.dumps(row) + "\n" for row in rows), "t.jsonl", held_out=0.5)


@pytest.mark.parametrize("task", TASKS)
def test_a_builder_with_nothing_to_use_says_why(build, task):
    with pytest.raises(InputError, match="not in Urdu script: 1"):
        build(task, "रामः वनं गच्छति\n")
    with pytest.raises(InputError, match="--field urdu=NAME"):
        build(task, '{"other": "دل"}\n', "t.jsonl")


@pytest.mark.parametrize("task", TASKS)
def test_copying_from_the_prompt_is_near_chance_on_a_starter_set(task):
    right = chance = 0.0
    for item in (items := read_choice_items(starter_path(task))):
        scores = copying.logprobs(item.context, item.continuations)
        best = [at for at, score in enumerate(scores) if score > max(scores) - 1e-9]
        right += (item.gold in best) / len(best)
        chance += 1 / len(scores)
    assert abs(right - chance) / len(items) < 0.1
    scoring = find_task(task).scoring
    assert scoring.rule == "sum" and ("not seen to rise" in scoring.caveat) == (task != "urdu-script")
