"""The generated sets: their design, their Sanskrit and Urdu, and what models that know nothing get."""

import json
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module

import pytest

import saslm
from saslm.baselines import copying
from saslm.cloze.items import read_choice_items
from saslm.data.catalogue import find_set
from saslm.data.resolve import resolve
from saslm.scoring.scripts import in_model_scheme
from saslm.tasks.grammar.pairs import Pair, Reason, Redraw, echo_gain, shared_end
from saslm.tasks.grammar.sanskrit import endings, lexicon
from saslm.tasks.grammar.sanskrit.sentences import crossed, in_devanagari, write
from saslm.tasks.grammar.urdu import lexicon as urdu
from saslm.text.schemes import to_slp1, transliterate

# A change to a set's rows needs a new version in the catalogue, once the old one is released.
LABELS = {"sanskrit-grammar": "sanskrit-grammar/1/80fe4f72", "urdu-grammar": "urdu-grammar/1/46621590"}


@pytest.fixture(scope="module")
def sets():
    texts = {name: resolve(f"data:{name}").read_text(encoding="utf-8") for name in LABELS}
    return {name: [json.loads(line) for line in text.splitlines()] for name, text in texts.items()}


def pairs(rows):
    return list(zip(rows[::2], rows[1::2], strict=True))


def sentence(row, option):
    return row["context"] + row["delimiter"] + option


def wrong_option(row):
    return next(option for option in row["options"] if option != row["answer"])


def family(sets, name):
    rows = [row for row in sets["sanskrit-grammar"] if name in row["family"]]
    assert rows
    return rows


@pytest.mark.parametrize("name", LABELS)
def test_a_set_is_the_one_that_its_version_names(sets, name):
    assert {row["set"] for row in sets[name]} == {LABELS[name]}
    assert find_set(name).size == f"{len(sets[name]):,} items"
    assert f" {len({row['family'] for row in sets[name]})} points" in find_set(name).about


def test_another_process_makes_the_same_bytes_without_torch(sets, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    program = (
        "import sys\nfrom saslm.data.resolve import resolve\n"
        "sys.stdout.buffer.write(resolve('data:sanskrit-grammar').read_bytes())\n"
        "assert 'torch' not in sys.modules"
    )
    made = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert list(map(json.loads, made.splitlines())) == sets["sanskrit-grammar"]


@pytest.mark.parametrize("name", LABELS)
def test_each_form_is_right_once_so_ignoring_the_context_gets_half(sets, name):
    rows = sets[name]
    for first, second in pairs(rows):
        assert first["options"] == second["options"] == [first["answer"], second["answer"]]
        assert all(first[key] == second[key] for key in ("delimiter", "family", "document"))
        assert first["reason"]
    assert len({row["context"] for row in rows}) == len({row["id"] for row in rows}) == len(rows)


@pytest.mark.parametrize("name", LABELS)
def test_any_even_limit_spreads_over_the_phenomena(sets, name):
    families = {row["family"] for row in sets[name]}
    for limit in (2 * len(families), 102, 500):
        counts = Counter(row["family"] for row in sets[name][:limit])
        assert counts.keys() == families and max(counts.values()) - min(counts.values()) <= 2


@pytest.mark.parametrize("name", LABELS)
def test_copying_from_the_context_is_near_chance(sets, name):
    right = 0
    for row in sets[name]:
        own, other = copying.logprobs(
            row["context"], [row["delimiter"] + row["answer"], row["delimiter"] + wrong_option(row)]
        )
        right += 0.5 if own == other else own > other
    assert 0.45 <= right / len(sets[name]) <= 0.55


def test_rhyme_is_counted_for_and_against():
    def gain(*contexts):
        return echo_gain(Pair(contexts, ("naram", "nareRa"), (), ""), shared_end)

    assert gain("taM priyaM ", "tena priyeRa ") == 1
    assert gain("tena priyeRa ", "taM priyaM ") == -1
    assert gain("hariH ", "BoH ") == 0


@pytest.mark.parametrize("scheme", ["iast", "slp1", "hk", "itrans", "telugu", "malayalam", "tamil"])
def test_pairs_stay_crossed_and_whole_in_another_script(sets, scheme):
    items = read_choice_items(sets["sanskrit-grammar"][:800])
    shown = [in_model_scheme(item, scheme) for item in items]
    # Tamil's superscript digit follows the vowel sign, so it can fall on the far side of a gap.
    for first, second in pairs(shown) if scheme != "tamil" else ():
        assert first.continuations == second.continuations
    for item, other in zip(items, shown, strict=True):
        whole = transliterate(item.context + item.continuations[0], "devanagari", scheme)
        assert other.context + other.continuations[0] == whole


def test_urdu_is_left_alone_by_a_model_scheme(sets):
    items = read_choice_items(sets["urdu-grammar"][:100])
    assert [in_model_scheme(item, "iast") for item in items] == items


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("saH naraH gacCati", "sa naro gacCati"),
        ("muniH vanam AgacCati", "munirvanamAgacCati"),
        ("narAH tatra api", "narAstatrApi"),
        ("tasmin vane", "tasmin vane"),
        ("tasmAt grAmAt patati", "tasmAdgrAmAt patati"),
        ("naraH uvAca", "nara uvAca"),
    ],
)
def test_words_are_joined_as_in_print(words, written):
    assert write(words.split()) == written


def test_a_word_that_may_be_a_dual_is_never_joined_to_a_vowel():
    with pytest.raises(Redraw):
        write(["munI", "AgacCataH"])


def test_sandhi_at_the_gap_must_suit_both_forms():
    reasons = [Reason("")] * 2
    pair = crossed([["naraH"], ["narAH"]], ["paSyati", "paSyanti"], reasons, "")
    assert in_devanagari(pair).contexts == ["नरः ", "नराः "]
    assert in_devanagari(pair).forms == ["पश्यति ।", "पश्यन्ति ।"]
    with pytest.raises(Redraw):  # naro gacchati, but naraḥ paśyati
        crossed([["naraH"], ["devaH"]], ["gacCati", "paSyati"], reasons, "")


@pytest.mark.parametrize(
    ("stem", "cell", "form"),
    [
        ("idam", "neuter nominative plural", "imAni"),
        ("vAri", "neuter accusative plural", "vArIRi"),
        ("SrImat", "masculine dative singular", "SrImate"),
        ("SrImat", "feminine nominative singular", "SrImatI"),
        ("yaSasvin", "feminine locative singular", "yaSasvinyAm"),
        ("tad", "masculine ablative singular", "tasmAt"),
    ],
)
def test_the_cells_in_which_vidyut_needs_help(stem, cell, form):
    assert lexicon.declensions(stem, lexicon.Cell(*cell.split())) == (form,)


def test_the_declension_sutras_are_in_vidyuts_own_derivations():
    vidyut = import_module("vidyut.prakriya")
    for (finals, case), sutra in endings.DECLENSION_SUTRAS.items():
        for final in finals:
            base = (vidyut.Pratipadika.nyap if final in "AI" else vidyut.Pratipadika.basic)(f"Julip{final}")
            linga = vidyut.Linga.Stri if final in "AI" else vidyut.Linga.Pum
            slot = getattr(vidyut.Vibhakti, lexicon.CASES[case]), vidyut.Vacana.Eka
            made = vidyut.Vyakarana().derive(vidyut.Pada.Subanta(base, linga, *slot))
            assert set(re.findall(r"\d\.\d\.\d+", sutra)) <= {step.code for step in made[0].history}, sutra


def test_retroflex_n_follows_the_rule_as_a_pattern(sets):
    for row in family(sets, "retroflex n"):
        stem = to_slp1(row["context"], "devanagari").split()[-1]
        triggered = re.search(
            "[rfFz][aAiIuUfFeEoOhyvkKgGNpPbBmM]*$", stem.removeprefix("punar").removeprefix("prAtar")
        )
        assert row["answer"].startswith("ण" if triggered else "न"), row["id"]


def test_retroflex_s_follows_the_sound_before_it(sets):
    for row in family(sets, "retroflex s"):
        before = to_slp1(row["context"], "devanagari")[-1]
        assert row["answer"].startswith("ष" if before in "iIuUfeEoOkr" else "स"), row["id"]


def test_the_scanner_passes_each_right_verse_and_fails_each_wrong_one(sets):
    for row in family(sets, "metre"):
        for option in row["options"]:
            scan = saslm.scan_metre(sentence(row, option), metre="anustubh")
            assert scan.valid == (option == row["answer"]), row["id"]


@pytest.mark.parametrize(
    ("word", "gender", "forms"),
    [
        ("لڑکا", "masculine", "لڑکا لڑکے لڑکے لڑکوں"),
        ("بچہ", "masculine", "بچہ بچے بچے بچوں"),
        ("مالی", "masculine", "مالی مالی مالی مالیوں"),
        ("لڑکی", "feminine", "لڑکی لڑکی لڑکیاں لڑکیوں"),
        ("کتاب", "feminine", "کتاب کتاب کتابیں کتابوں"),
    ],
)
def test_urdu_nouns_decline(word, gender, forms):
    noun = urdu.Noun(word, gender)
    made = [noun.form(number, oblique=case) for number in ("singular", "plural") for case in (False, True)]
    assert made == forms.split()


@pytest.mark.parametrize(
    ("tense", "gender", "subject", "form"),
    [
        ("habitual", "feminine", "plural", "چلتی ہیں"),
        ("progressive", "masculine", "تم", "چل رہے ہو"),
        ("future", "feminine", "میں", "چلوں گی"),
        ("perfective", "feminine", "plural", "چلیں"),
        ("imperative", "masculine", "آپ", "چلیے"),
    ],
)
def test_urdu_verbs_conjugate(tense, gender, subject, form):
    assert urdu.conjugate("چل", tense, gender, subject) == form


def test_a_score_names_its_set_and_says_what_is_not_known(sets, tiny_checkpoint):
    result = saslm.score(tiny_checkpoint, sets["urdu-grammar"][:18])
    assert LABELS["urdu-grammar"] in result.signature and "rule:sum" in result.signature
    assert result.summary["total"]["baselines"]["no_context"]["value"] == 0.5
    assert "not been shown to rise with training" in result.summary["headlines"][0]["caveat"]


def test_training_raises_the_score(sets, shared_models):
    def accuracy(step):
        model = saslm.load_model(shared_models / "sanskrit" / f"checkpoint-{step}", add_start_token=True)
        return saslm.score(model, sets["sanskrit-grammar"][:400]).summary["total"]["own_accuracy"]["value"]

    assert accuracy(30) < 0.55 < accuracy(4731)
