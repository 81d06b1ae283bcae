import json
import random

import pytest

from saslm import InputError, grade
from saslm.tasks.urdu import script as urdu_script
from saslm.urdu.address import analyse
from saslm.urdu.bahrs import bahr_named, bahrs
from saslm.urdu.homographs import homographs, nearest_readings
from saslm.urdu.paradigms import LEVELS
from saslm.urdu.sentence import join

LINE, KHAFIF = "دل ناداں تجھے ہوا کیا ہے", "khafif musaddas makhbun mahzuf"  # Ghalib
AT_EACH_LEVEL = [
    ("تو کہاں جا رہا ہے؟", "تم کہاں جا رہے ہو؟", "آپ کہاں جا رہے ہیں؟"),
    ("تو کب آئے گی؟", "تم کب آؤ گی؟", "آپ کب آئیں گی؟"),
    ("تو یہ کام کر۔", "تم یہ کام کرو۔", "آپ یہ کام کیجیے۔"),
    ("تو کیسا ہے؟", "تم کیسے ہو؟", "آپ کیسے ہیں؟"),
    ("تو کل کہاں گیا تھا؟", "تم کل کہاں گئے تھے؟", "آپ کل کہاں گئے تھے؟"),
    ("تیرا نام کیا ہے؟", "تمہارا نام کیا ہے؟", "آپ کا نام کیا ہے؟"),
    ("تجھے کیا چاہیے؟", "تمہیں کیا چاہیے؟", "آپ کو کیا چاہیے؟"),
    ("تو نے خط لکھا ہے۔", "تم نے خط لکھا ہے۔", "آپ نے خط لکھا ہے۔"),
    ("تو جانتا ہے کہ وہ بیمار ہے۔", "تم جانتے ہو کہ وہ بیمار ہے۔", "آپ جانتے ہیں کہ وہ بیمار ہے۔"),
]


def graded(task, prediction, **row):
    return grade([{"task": task, "prediction": prediction, **row}]).items[0]


@pytest.mark.parametrize(
    ("word", "answer", "correct", "wrong"),
    [
        (
            "اس",
            "us",
            "us|Us.|**uss**|Answer: us|It is read as 'us'.|us (that)|اس = us",
            "is|iss|as|The answer is is",
        ),
        ("میں", "maiñ", "main|maiṉ|mai", "mein|men|meñ"),
        ("میں", "meñ", "mein|men|meṃ|me", "main"),
        ("تو", "tū", "tu|too|tuu", "to|toh"),
        ("ہوا", "huā", "hua|huwa|huaa", "hawa|havā"),
        ("کیا", "kyā", "kya|kyaa", "kiya|kiyā"),
        ("دور", "dūr", "door|dur|duur", "daur|dor|daur-e"),
        ("مہر", "mehr", "mehr|meher|mihr|mehr-e", "mohr|muhr"),
    ],
)
def test_any_usual_romanisation_of_the_right_reading_counts(word, answer, correct, wrong):
    for outcome, replies in (("correct", correct), ("wrong", wrong)):
        for reply in replies.split("|"):
            assert graded("urdu-reading", reply, word=word, answer=answer)["outcome"] == outcome, reply


@pytest.mark.parametrize(
    "reply", ["kia", "kya or kiya", "kya/kiya", "kya\nkiya", "maybe kya", "کیا", "", None]
)
def test_a_reading_is_never_guessed(reply):
    assert graded("urdu-reading", reply, word="کیا", answer="kyā")["outcome"] == "unscored"


def test_every_listed_reading_is_told_from_its_rivals():
    for readings in homographs().values():
        assert [nearest_readings(each, readings) for each in readings] == [[each] for each in readings]


@pytest.mark.parametrize(
    ("reply", "outcome", "errors"),
    [
        ("یہ کتاب اچھی ہے", "correct", 0),
        ("Urdu: **يه كتاب اچهي هي۔**", "correct", 0),
        ("Here it is:\nیہ کِتاب اچّھی ہے", "correct", 0),
        ("یہ کتاب اچہی ہی", "wrong", 2),
        ("yeh kitab", "unscored", 15),
        ("یہ " * 500, "wrong", 15),
    ],
)
def test_script_is_graded_by_exact_match_and_character_errors(reply, outcome, errors):
    entry = graded("urdu-script", reply, input="yeh kitab achi hai", answer="یہ کتاب اچھی ہے۔")
    assert (entry["outcome"], entry["measures"]["cer"]) == (outcome, [errors, 15])


@pytest.mark.parametrize("answer", [["لیے", "لئے"], "لیے|لئے", '["لیے", "لئے"]'])
def test_any_of_several_spellings_is_right(answer):
    assert graded("urdu-script", "لئے", input="liye", answer=answer)["outcome"] == "correct"


def test_the_printed_human_level_is_what_the_grader_gives(shared_data):
    rows = map(
        json.loads, (shared_data / "urdu" / "roman.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
    )
    rows = [
        {"input": r["roman"], "answer": r["urdu"], "prediction": r["urdu_retyped"]}
        for r in rows
        if r.get("urdu_retyped")
    ]
    found = grade(rows, task="urdu-script").summary["tasks"]["urdu-script"]
    assert found["n"] == urdu_script.HUMAN_SENTENCES
    assert round(found["accuracy"]["value"], 3) == urdu_script.HUMAN_EXACT
    assert round(found["measures"]["cer"]["value"], 3) == urdu_script.HUMAN_ERROR_RATE


@pytest.mark.parametrize("versions", AT_EACH_LEVEL)
def test_a_sentence_is_rewritten_at_each_level_and_only_that_version_is_right(versions):
    for own, source in zip(LEVELS, versions, strict=True):
        assert analyse(source).level == own
        assert tuple(join(analyse(source).words_at(level)) for level in LEVELS) == versions
        for target, wanted in zip(LEVELS, versions, strict=True):
            right = [graded("urdu-register", each, input=source, target_level=target) for each in versions]
            assert [entry["outcome"] == "correct" for entry in right] == [each == wanted for each in versions]


@pytest.mark.parametrize(
    ("reply", "outcome", "detail"),
    [
        ("آپ اپنی کتاب یہاں رکھیں", "correct", ""),
        ("براہ کرم اپنی کتاب یہاں رکھئے۔", "correct", ""),
        ("آپ اپنی کتاب یہاں رکھو۔", "wrong", "mixed levels: pronoun آپ is aap, verb رکھو is tum"),
        ("آپ یہاں بیٹھیے۔", "wrong", "differs from"),
        ("aap", "unscored", "one Urdu sentence"),
    ],
)
def test_a_rewriting_must_agree_and_keep_the_sense(reply, outcome, detail):
    entry = graded("urdu-register", reply, input="تم اپنی کتاب یہاں رکھو۔", target_level="āp")
    assert entry["outcome"] == outcome and detail in entry["detail"]


def test_a_possessive_left_behind_is_named():
    entry = graded(
        "urdu-register", "آپ آئیے، تمہارا بھائی یہاں ہے", input="تم آؤ، تمہارا بھائی یہاں ہے", to="aap"
    )
    assert "possessive تمہارا is tum" in entry["detail"]


@pytest.mark.parametrize("text", ["وہ اپنے آپ چلا گیا", "بارش ہوئی تو وہ گھر پر رہا", "مجھے پانی چاہیے"])
def test_look_alikes_address_no_one(text):
    assert not analyse(text).markers


@pytest.mark.parametrize("text", ["تم لوگ کہاں ہو", "تم ایک اچھے لڑکے ہو", "آپ آتے ہیں اور چلے جاتے ہیں"])
def test_what_the_rules_cannot_follow_is_marked(text):
    assert not analyse(text).understood


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("āp", "correct"),
        ("آپ", "correct"),
        ("It is aap, not tum.", "correct"),
        ("tum", "wrong"),
        ("tum or aap", "unscored"),
    ],
)
def test_a_level_is_named_in_any_script(reply, outcome):
    assert graded("urdu-register", reply, input="___ کیسے ہیں؟", answer="aap")["outcome"] == outcome


def test_a_pronoun_that_gives_the_answer_away_is_the_baseline():
    summary = grade([{"task": "urdu-register", "input": "تم کیسے ہو؟", "prediction": "tum"}]).summary
    assert summary["tasks"]["urdu-register"]["baseline"] == {"name": "copying the pronoun", "accuracy": 1}


def test_a_label_that_the_scanner_contradicts_is_counted_apart():
    assert graded("urdu-metre", "Yes.", input=LINE, metre="G8")["outcome"] == "correct"
    assert graded("urdu-metre", "no", input=LINE, bahr="G2")["outcome"] == "correct"
    entry = graded("urdu-metre", True, input=LINE, metre="G2", answer=True)
    assert entry["reason"] == "contradicts rules" and "the scanner says False" in entry["detail"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Bahr-e Khafeef Musaddas Makhboon Mahzoof", "correct"),
        ("It is in خفیف مسدس مخبون محذوف مقطوع.", "correct"),
        ("--== / -=-= / ==", "correct"),
        ("hazaj musamman salim", "wrong"),
        ("khafif", "wrong"),
        (f"{KHAFIF} or hazaj musamman salim", "unscored"),
        ("a sonnet", "unscored"),
    ],
)
def test_a_bahr_is_named(reply, outcome):
    assert graded("urdu-metre", reply, input=LINE)["outcome"] == outcome


@pytest.mark.parametrize(
    ("reply", "outcome", "detail"),
    [
        ("Here is a line:\n**شام ہوتے ہی گھر چلے آنا**", "correct", ""),
        ("ستاروں سے آگے جہاں اور بھی ہیں", "wrong", "syllable"),
        ("فاعلاتن مفاعلن فعلن", "wrong", "names of the feet"),
        ("دل کو دل کو ملا ملا دل کو", "wrong", "repeats"),
        (LINE, "wrong", "copied from the prompt"),
        ("The night is long", "unscored", "Urdu script"),
    ],
)
def test_a_written_line_is_judged_by_the_scanner(reply, outcome, detail):
    entry = graded("urdu-metre", reply, metre=KHAFIF, prompt=f"Answer: {LINE}", raw=reply)
    assert entry["outcome"] == outcome and detail in entry["detail"]


@pytest.mark.parametrize(
    "row",
    [
        {"task": "urdu-reading", "input": LINE},
        {"task": "urdu-script", "input": "dil", "answer": "dil"},
        {"task": "urdu-register", "input": LINE, "target_level": "royal"},
        {"task": "urdu-metre", "input": LINE, "metre": "sonnet"},
    ],
)
def test_an_item_that_cannot_be_graded_is_an_error(row):
    with pytest.raises(InputError, match="line 1"):
        grade([{**row, "prediction": "yes"}])


def test_no_reply_breaks_a_grader():
    items = [
        {"task": "urdu-reading", "word": "اس", "answer": "us"},
        {"task": "urdu-script", "input": "dil", "answer": "دل"},
        {"task": "urdu-register", "input": "تم کیسے ہو", "target_level": "tu"},
        {"task": "urdu-register", "input": "___ کیسے ہو"},
        *(
            {"task": "urdu-metre", "kind": kind, "input": LINE, "metre": "G8"}
            for kind in ("scans", "name", "write")
        ),
    ]
    pieces = "تو تم آپ ہو ہے گا گے کر کرو نے کو اور ہی نہ ۔ ؟ َ ّ ٔ ء ں ھ ـ us = - / : ( ) \n ✓ я दिल".split(" ")  # noqa: SIM905
    rng = random.Random(0)
    replies = [rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(0, 9))) for _ in range(300)]
    rows = [
        {**item, "prediction": reply} for item in items for reply in [*replies, None, 3, [], {}, "دل " * 9000]
    ]
    assert len(grade(rows).items) == len(rows)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [("اُس", "correct"), ("اِس", "wrong"), ("اس", "unscored"), ("It is read as us here.", "correct")],
)
def test_a_reading_may_be_given_by_a_vowel_mark_or_in_a_sentence(reply, outcome):
    assert graded("urdu-reading", reply, input="اس نے کہا", word="اس", answer="us")["outcome"] == outcome


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("آپ کیسے ہیں (How are you?)", "correct"),
        ("aap kaise hain → آپ کیسے ہیں", "correct"),
        ("آپ kaise کیسے ہیں", "wrong"),
    ],
)
def test_a_gloss_or_the_question_is_no_part_of_a_spelling(reply, outcome):
    assert graded("urdu-script", reply, input="aap kaise hain", answer="آپ کیسے ہیں")["outcome"] == outcome


@pytest.mark.parametrize(
    ("feet", "outcome"),
    [
        ("فاعلاتن مفاعلن فعلن", "correct"),
        ("faa'ilaatun mafaa'ilun fe'lun", "correct"),
        ("مفاعیلن مفاعیلن فعولن", "wrong"),
    ],
)
def test_a_bahr_is_named_by_its_feet(feet, outcome):
    assert graded("urdu-metre", feet, kind="name", input=LINE, answer=KHAFIF)["outcome"] == outcome


def test_the_feet_that_are_printed_name_their_bahr():
    assert [bahr.name for bahr in bahrs() if bahr_named(" ".join(bahr.feet)) is not bahr] == []


@pytest.mark.parametrize("row", [{"metre": KHAFIF, "kind": "scans"}, {"answer": False}, {"answer": KHAFIF}])
def test_a_line_in_everyday_roman_spelling_is_outside_n(row):
    entry = graded("urdu-metre", "no", input="dil-e-nadan tujhe hua kya hai", **row)
    assert (entry["counted"], entry["reason"]) == (False, "unmarked length")
    assert (
        graded("urdu-metre", "no", input="dil-e-nādāñ tujhe huā kyā hai", **row).get("reason")
        != "unmarked length"
    )
