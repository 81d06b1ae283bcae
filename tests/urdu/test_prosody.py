"""The rules, one word or phrase at a time, and the search against a slow oracle."""

import json
import random
from itertools import product

import pytest

from saslm import InputError
from saslm.urdu.bahrs import FOOT_NAMES, bahr_named, bahrs, bahrs_mentioned, find_bahr
from saslm.urdu.costs import fitted_costs
from saslm.urdu.lattice import MAX_LINE_COST, exact_fits
from saslm.urdu.lines import read_line, script_of
from saslm.urdu.readings import Reader
from saslm.urdu.scan import scanner
from saslm.urdu.scansion import faults_of, feet_of, syllables_of_line

READER = Reader(fitted_costs())
KHAFIF = "khafif musaddas makhbun mahzuf"
# Openings of well-known poems, by Ghalib unless another poet is named.
VERSES = [
    ("نقش فریادی ہے کس کی شوخیٔ تحریر کا", "ramal musamman mahzuf"),
    ("دل ناداں تجھے ہوا کیا ہے", KHAFIF),
    ("ہزاروں خواہشیں ایسی کہ ہر خواہش پہ دم نکلے", "hazaj musamman salim"),
    ("یہ نہ تھی ہماری قسمت کہ وصال یار ہوتا", "ramal musamman mashkul"),
    ("فریاد کی کوئی لے نہیں ہے", "hazaj musaddas akhrab maqbuz mahzuf"),
    ("آ کہ مری جان کو قرار نہیں ہے", "munsarih musamman matvi manhur"),
    ("سارے جہاں سے اچھا ہندوستاں ہمارا", "muzari musamman akhrab"),  # Iqbal
    ("ستاروں سے آگے جہاں اور بھی ہیں", "mutaqarib musamman salim"),  # Iqbal
    ("وہ جو ہم میں تم میں قرار تھا تمہیں یاد ہو کہ نہ یاد ہو", "kamil musamman salim"),  # Momin
    ("پتا پتا بوٹا بوٹا حال ہمارا جانے ہے", "hindi"),  # Mir
    ("الٹی ہو گئیں سب تدبیریں کچھ نہ دوا نے کام کیا", "hindi"),  # Mir
]


def readings(phrase, then="کتاب"):
    """The weights that a phrase can have before another word, each with its least cost."""
    script = script_of(phrase)
    lattice = READER.lattice(read_line(f"{phrase} {then if script == 'urdu' else ''}", script))
    found = {}
    for chosen in product(*(lattice[:-1] if script == "urdu" else lattice)):
        weights, cost = "".join(r.weights for r in chosen), sum(r.cost for r in chosen)
        found[weights] = min(cost, found.get(weights, cost))
    return found


@pytest.mark.parametrize(
    ("rule", "phrase", "allowed"),
    [
        ("a final vowel is flexible", "آنکھیں", "== =-"),
        ("some monosyllables are flexible", "کو", "= -"),
        ("an overlong vowel", "یار", "=-"),
        ("an overlong cluster", "درد", "=-"),
        ("an initial cluster counts once", "کیا", "="),
        ("an initial cluster counts once", "پیار", "=-"),
        ("an unwritten izafat", "دل ناداں", "--== -==="),
        ("an unwritten tashdid", "محبت", "-=="),
        ("the conjunction", "شب و روز", "-==- --=-"),
        ("aur", "اور", "= =-"),
        ("grafting", "آخر اس", "=-= ==="),
        ("alif madd", "آب", "=-"),
        ("a hamza glide", "جائے", "== =-"),
        ("a glide without its hamza", "جاے", "== =-"),
        ("ain is a consonant", "شمع", "=-"),
        ("final he as a vowel", "نامہ", "== =-"),
        ("Arabic al", "بالکل", "=="),
        ("Arabic al", "بالفرض", "==-"),
        ("Arabic al across words", "فی الحال", "==-"),
        ("nun ghunna", "جہاں", "-="),
        ("nun ghunna written in full", "آنکھ", "=-"),
        ("do-chashmi he", "گھر", "="),
        ("the silent vav", "خواب", "=-"),
        ("the silent vav", "خود", "="),
        ("a third still letter is dropped", "دوست", "=-"),
        ("Arabic he and ye", "آنكهيں", "=="),
        ("Roman ain", "ma.anī", "=="),
        ("Roman aspirate", "tumhārā", "-=="),
        ("Pritchett's ASCII", "((ishq", "=-"),
        ("Devanagari's unspoken a", "कहिए", "=="),
    ],
)
def test_a_rule_gives_its_readings_at_a_modest_cost(rule, phrase, allowed):
    found = readings(phrase)
    assert all(found.get(weights, 99) < 4.5 for weights in allowed.split()), (rule, found)


@pytest.mark.parametrize(
    ("phrase", "refused"),
    [("یار", "="), ("گھر", "=-"), ("دل", "-"), ("یا", "-"), ("نہ", "="), ("کتاب", "==")],
)
def test_other_readings_are_dear_or_absent(phrase, refused):
    assert readings(phrase).get(refused, 99) > 3


def test_vowel_marks_are_obeyed():
    assert {"=-", "-="} <= readings("سحر").keys()
    assert "=-" not in readings("سَحَر") and "-=" not in readings("سِحْر")
    assert "=" not in readings("دلِ") and "-=" not in readings("دلْ")
    assert "-=" not in readings("مدّت") and "=" not in readings("کِیَا")


@pytest.mark.parametrize(("line", "name"), VERSES)
def test_famous_lines_are_named_and_valid(line, name):
    scan = scanner().scan(line)
    assert (scan.bahr.name, scan.valid) == (name, True)


@pytest.mark.parametrize(
    "line",
    ["dil-e-nādāñ tujhe huā kyā hai", "dil-e naadaa;n tujhe hu))aa kyaa hai", "दिल-ए-नादाँ तुझे हुआ क्या है"],
)
def test_each_script_gives_the_same_weights(line):
    (scanned,) = scanner().scan(line).lines
    assert scanned.valid and scanned.fit.form == "--==-=-==="


def test_syllables_are_laid_on_the_feet_with_a_grafted_consonant_carried_over():
    scan = scanner().scan("آخر اس درد کی دوا کیا ہے")
    feet = feet_of(scan.lines[0], scan.bahr)
    assert [[each["text"] for each in foot["syllables"]] for foot in feet] == [
        ["آ", "خ", "راس", "در"],
        ["د", "کی", "د", "وا"],
        ["کیا", "ہے"],
    ]
    assert [each["word"] for each in feet[0]["syllables"]] == [0, 0, 1, 2]


def test_a_short_syllable_goes_uncounted_at_the_caesura_and_the_end():
    scan = scanner().scan("سلسلۂ روز و شام رنگ حیات و ممات", find_bahr("munsarih musamman matvi maksuf"))
    assert scan.valid and scan.lines[0].fit.form == "=--==-=+=--==-=+"


@pytest.mark.parametrize(
    ("line", "kind", "message"),
    [
        ("ham haiñ mushtāq aur vo", "missing", "the line ends too soon"),
        ("koī sūrat nazar nahīñ ātī hai", "extra", "one too many"),
        ("koī sūrat dastak nahīñ ātī", "weight", "syllable 5 (in dastak) should be short"),
    ],
)
def test_a_fault_is_named(line, kind, message):
    (fault,) = faults_of(scanner().scan(line, find_bahr(KHAFIF)).lines[0])
    assert fault["kind"] == kind and message in fault["message"]


def test_a_line_in_another_bahr_spoils_a_poem_without_renaming_it():
    scan = scanner().scan("\n".join([VERSES[1][0], "آخر اس درد کی دوا کیا ہے", VERSES[2][0]]))
    assert scan.bahr.name == KHAFIF and [line.valid for line in scan.lines] == [True, True, False]


def test_the_search_agrees_with_trying_every_combination():
    for line in ("دل ناداں تجھے ہوا کیا ہے", "کوئی صورت نظر نہیں آتی"):
        lattice = [each[:6] for each in READER.lattice(read_line(line, "urdu"))]
        cheapest = {}
        for chosen in product(*lattice):
            form, cost = "".join(r.weights for r in chosen), sum(r.cost for r in chosen)
            cheapest[form] = min(cost, cheapest.get(form, cost))
        costs = {
            bahr: min(cheapest.get(form, 99) + bahr.cost_of(bahr.forms[form]) for form in bahr.forms)
            for bahr in bahrs()
        }
        expected = {bahr: cost for bahr, cost in costs.items() if cost <= MAX_LINE_COST}
        assert expected and {b: fit.cost for b, fit in exact_fits(lattice).items()} == pytest.approx(expected)


def test_any_jumble_is_scanned_or_refused_and_its_account_adds_up():
    rng, scanned = random.Random(0), 0
    alphabets = ["ابپتجدرسعکلمنںوہھیےئءآۂؤۓهئَُِّْٰ  ", "abdehikmnrstuyāīūñ.'-;() ", "कखनमरलहयािीुूेों़्ँअआइए- "]
    for _ in range(400):
        text = "".join(rng.choices(rng.choice(alphabets), k=rng.randint(1, 40)))
        try:
            scan = scanner().scan(text, rng.choice([None, rng.choice(bahrs())]))
        except InputError:
            continue
        scanned += 1
        for line in scan.lines:
            laid = sum(len(foot["syllables"]) for foot in feet_of(line, scan.bahr))
            assert laid == len(syllables_of_line(line)) == len(line.fit.slots), text
            assert bool(faults_of(line)) != line.valid, text
    assert scanned > 300


def test_the_catalogue_is_large_and_every_bahr_can_be_found():
    assert len(bahrs()) >= 35
    for bahr in bahrs():
        assert bahr_named(bahr.name) is bahr_named(bahr.pattern) is bahr
        assert all(
            foot in FOOT_NAMES for form in bahr.variants for foot in form.replace("//", "/").split("/")
        )


@pytest.mark.parametrize(
    "name",
    [
        "G1",
        "Bahr-e Ramal Muṡamman Maḥżūf",
        "بحر رمل مثمن محذوف",
        "=-==/=-==/=-==/=-=",
        "ramal_musamman_mahzoof",
    ],
)
def test_a_bahr_is_known_by_any_usual_name(name):
    assert find_bahr(name).name == "ramal musamman mahzuf"


def test_a_longer_name_hides_the_shorter_one_inside_it():
    found = bahrs_mentioned("It is in hazaj musamman akhrab makfuf mahzuf, I think.")
    assert [bahr.name for bahr in found] == ["hazaj musamman akhrab makfuf mahzuf"]
    with pytest.raises(InputError, match="Did you mean 'kamil musamman salim'"):
        find_bahr("kamil")


def test_ghalibs_metres_have_the_published_forms(shared_data):
    for number, variants in json.loads((shared_data / "urdu" / "metre-patterns.json").read_text()).items():
        bahr = find_bahr(number)
        assert bahr.variants[0] == variants[0] and set(bahr.variants) == set(variants)


def test_labelled_lines_that_the_costs_were_not_fitted_to(shared_data):
    rows = map(json.loads, (shared_data / "urdu" / "metre.jsonl").read_text(encoding="utf-8").splitlines())
    right = [scanner().scan(row["text"]).bahr.pattern == row["metre"] for row in rows if not row.get("urdu")]
    assert len(right) > 100 and sum(right) / len(right) > 0.9


@pytest.mark.parametrize(
    ("word", "weights"),
    [
        ("آنسوؤں", "=-="),
        ("جگنوؤں", "=-="),
        ("گیسوئے", "=-="),
        ("محبتوں", "-=-="),
        ("تمناؤں", "-==="),
        ("تجلیاں", "-=-="),
        ("تصورات", "-=-=-"),
        ("قصوں", "=="),
        ("متوکل", "--=="),
        ("تاسف", "-=="),
        ("گنوایا", "-=="),
        ("sub.h", "=-"),
        ("iz.hār", "==-"),
        ("चारागर", "=-="),
        ("नामाबर", "=-="),
        ("jalvāgarī", "=--="),
    ],
)
def test_a_word_is_read_by_the_way_that_it_is_formed(word, weights):
    assert readings(word).get(weights, 99) < 2.5


def test_the_ligature_of_allah_scans_as_its_letters_do():
    line = "اللہ اللہ یہ عالم ہے تری دنیا کا"
    plain, joined = (scanner().scan(text) for text in (line, line.replace("اللہ", "ا\ufdf2")))
    assert (joined.bahr, joined.lines[0].fit) == (plain.bahr, plain.lines[0].fit)
    assert read_line("محمد\ufdfa کا", "urdu") == read_line("محمد کا", "urdu")


@pytest.mark.parametrize(
    ("poem", "morae"),
    [
        ("چڑیا دانہ کھاتی ہے\nبارش ہوتی جاتی ہے", 14),
        ("بادل آئے پانی برسا\nآج ہمارا آنگن مہکا", 16),
        ("رات گئے تک بادل برسا آنگن میں\nکتنا پانی آیا اب کے ساون میں", 22),
    ],
)
def test_the_hindi_metre_is_named_with_its_length(poem, morae):
    scan = scanner().scan(poem)
    assert scan.valid and scan.bahr is find_bahr(f"hindi {morae}")


def test_a_line_or_two_that_fill_a_hindi_length_do_not_make_a_poem_hindi():
    prose = ["حکومت نے قیمتوں میں اضافہ کر دیا", "کتاب میز پر رکھ دو", "وہ کل بازار گیا"]
    assert scanner().scan("\n".join(["بادل آئے پانی برسا", *prose])).bahr is not find_bahr("hindi 16")


def test_a_bahr_may_be_doubled():
    scan = scanner().scan("دل ناداں تجھے ہوا کیا ہے آخر اس درد کی دوا کیا ہے")
    assert scan.valid and scan.bahr is find_bahr(f"{KHAFIF} muzaaf") and scan.bahr.half is find_bahr(KHAFIF)
