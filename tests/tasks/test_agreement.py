import json
from collections import Counter

import pytest

from saslm import InputError, build_items, grade
from saslm.files.bundled import starter_path

FEATURES = {"N": "Case=Nom", "A": "Case=Acc", "m": "Gender=Masc", "n": "Gender=Neut", "s": "Number=Sing"}
FEATURES |= {"p": "Number=Plur", "1": "Person=1", "3": "Person=3", "_": "_"}
FEATURES |= {"f": "Gender=Fem", "c": "Case=Cpd"}
SINGULAR = "bālaḥ bāla NOUN Nms 2 nsubj; gacchati gam VERB 3s 0 root"
PLURAL_VERB = "gacchanti gam VERB 3p 0 root"


def build(tmp_path, *sentences):
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split("; "), 1):
            form, lemma, upos, codes, head, relation = word.split()
            features = "|".join(FEATURES[code] for code in codes)
            lines.append("\t".join([str(number), form, lemma, upos, "_", features, head, relation, "_", "_"]))
        lines.append("")
    (tmp_path / "a.conllu").write_text("\n".join(lines), "utf-8")
    return build_items("agreement", tmp_path / "a.conllu", scheme="iast")


def test_a_subject_decides_its_verb(tmp_path):
    (row,) = build(tmp_path, SINGULAR, PLURAL_VERB, "gacchāmi gam VERB 1s 0 root").rows
    assert (row["context"], row["answer"], row["feature"]) == ("bālo", "gacchati", "number")
    assert set(row["options"]) == {"gacchati", "gacchanti"}
    assert grade([row | {"prediction": "गच्छति"}]).items[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        (
            "bālaḥ bāla NOUN Nms 3 nsubj; naraḥ nara NOUN Nms 1 conj; gacchati gam VERB 3s 0 root",
            "coordinated",
        ),
        ("bālaḥ bāla NOUN Nms 3 nsubj; _ tatra ADV _ 3 advmod; gacchati gam VERB 3s 0 root", "missing"),
        ("gacchati gam VERB 3s 0 root; bālaḥ bāla NOUN Nms 1 nsubj", "after its verb"),
        # In the Veda karma is also a plural.
        ("karma karman NOUN Nns 2 nsubj; gacchati gam VERB 3s 0 root", "surely wrong"),
    ],
)
def test_what_is_skipped_and_why(tmp_path, sentence, reason):
    with pytest.raises(InputError, match=reason):
        build(tmp_path, sentence, PLURAL_VERB)


def test_a_form_that_can_be_read_as_right_is_never_the_wrong_one(tmp_path):
    # The treebank also has phalāni as an accusative, which differs from the nominative in case alone.
    phrase = "navāni nava ADJ Nnp 2 amod; phalāni phala NOUN Nnp 0 root"
    (row,) = build(tmp_path, phrase, "phalāni phala NOUN Anp 0 root").rows
    assert row["wrong_form_from"] == "vidyut"
    assert set(row["options"]) - {"phalāni"} <= {"phalam", "phale", "phalaiḥ", "phalebhyaḥ", "phaleṣu"}
    assert len(set(row["options"])) == 2


def test_the_context_is_joined_and_an_option_is_a_whole_written_word(tmp_path):
    sentence = "muniḥ muni NOUN Nms 5 nsubj; vana vana NOUN c 3 nmod; antam anta NOUN Ams 5 obj; "
    sentence += "ca ca CCONJ _ 5 advmod; icchati iṣ VERB 3s 0 root"
    (row,) = build(tmp_path, sentence, "icchanti iṣ VERB 3p 0 root").rows
    assert (row["context"], sorted(row["options"])) == ("munir vanāntaṃ", ["cecchanti", "cecchati"])


def test_sandhi_that_hides_the_adjectives_number_makes_no_pair(tmp_path):
    # paramā vibhūtayaḥ is how paramāḥ vibhūtayaḥ is written. Before k the visarga would show.
    phrases = [
        f"paramā parama ADJ Nfs 2 amod; {noun}ḥ {noun} NOUN Nfs 0 root" for noun in ("vibhūti", "kīrti")
    ]
    plurals = ["vibhūtayaḥ vibhūti NOUN Nfp 0 root", "kīrtayaḥ kīrti NOUN Nfp 0 root"]
    assert [row["answer"] for row in build(tmp_path, *phrases, *plurals).rows] == ["kīrtiḥ"]


def test_without_dependencies_only_plain_links_are_guessed(tmp_path):
    plain = "bālaḥ bāla NOUN Nms _ _; gacchati gam VERB 3s _ _"
    mixed = "narāḥ nara NOUN Nmp _ _; bālaḥ bāla NOUN Nms _ _; gacchati gam VERB 3s _ _"
    made = build(tmp_path, plain, mixed, PLURAL_VERB)
    assert [(row["context"], row["link"]) for row in made.rows] == [("bālo", "guessed")]
    assert any("no dependencies" in limit for limit in made.card.limits)


def test_each_starter_form_is_right_as_often_as_wrong():
    rows = [json.loads(line) for line in starter_path("agreement").read_text("utf-8").splitlines()]
    assert len(rows) >= 30
    assert Counter(option for row in rows for option in row["options"]) == Counter(
        [row["answer"] for row in rows] * 2
    )


def test_the_vedic_treebank_gives_balanced_pairs(shared_data):
    rows = build_items("agreement", shared_data / "grammar" / "treebank" / "sa_vedic-ud-test.conllu").rows

    def rhymes(row, option):
        return any(word[-2:] == option[-2:] for word in row["context"].split())

    assert len(rows) >= 150
    for appeal in (rhymes, lambda row, option: len(option)):
        margins = [
            appeal(row, row["answer"]) * 2 - sum(appeal(row, each) for each in row["options"]) for row in rows
        ]
        assert abs(sum((margin > 0) - (margin < 0) for margin in margins)) <= 0.05 * len(rows)


def test_an_urdu_subject_decides_its_verb_unless_it_has_a_postposition(tmp_path):
    girl = "لڑکی لڑکی NOUN fs 3 nsubj; گھر گھر NOUN ms 3 obl; جاتی جا VERB fs 0 root; ہے ہے AUX s 3 aux"
    boy = "لڑکے لڑکا NOUN ms 3 nsubj; نے نے ADP _ 1 case; دیکھا دیکھ VERB ms 0 root"
    (row,) = build(tmp_path, girl, boy, "جاتا جا VERB ms 0 root", "دیکھی دیکھ VERB fs 0 root").rows
    assert (row["context"], row["answer"], set(row["options"])) == ("لڑکی گھر", "جاتی", {"جاتی", "جاتا"})
    assert grade([row | {"prediction": "جاتا"}]).items[0]["outcome"] == "wrong"


# As plurals, paṭhanti is heavy where paṭhati is light, and yānti scans as yāti does.
VERBS = ("paṭhanti paṭh VERB 3p 0 root", "yānti yā VERB 3p 0 root")
REST_OF_LINE = "sānandam gurugeheṣu sarvadā"


def with_verb(verb, rest, opening="bālaḥ bāla NOUN Nms 2 nsubj"):
    adverbs = [f"{word} {word} ADV _ 2 advmod" for word in rest.split()]
    return "; ".join([opening, f"{verb} VERB 3s 0 root", *adverbs])


def test_in_verse_both_forms_have_the_same_weights(tmp_path):
    lines = [with_verb("paṭhati paṭh", REST_OF_LINE), with_verb("yāti yā", f"ca {REST_OF_LINE}")]
    built = build(tmp_path, *lines, *VERBS)
    assert [sorted(row["options"]) for row in built.rows] == [["yānti", "yāti"]]
    assert built.card.skipped["the metre would give the right form away"] == 1


def test_in_prose_the_weights_may_differ(tmp_path):
    lines = [with_verb("paṭhati paṭh", "sarvadā"), with_verb("yāti yā", f"ca {REST_OF_LINE}")]
    assert {row["answer"] for row in build(tmp_path, *lines, *VERBS).rows} == {"paṭhati", "yāti"}


def test_among_verses_a_line_that_does_not_scan_is_taken_for_verse(tmp_path):
    verses = [with_verb("yāti yā", f"ca {REST_OF_LINE}")] * 4
    rows = build(tmp_path, with_verb("paṭhati paṭh", "sarvadā"), *verses, *VERBS).rows
    assert [row["answer"] for row in rows] == ["yāti"]


@pytest.mark.parametrize(("following", "kept"), [("sarvadā", True), ("ādarāt", False)])
def test_the_weights_are_those_after_sandhi_with_the_next_word(tmp_path, following, kept):
    # Both end heavy, but before a vowel kumāraḥ becomes kumāra, and kumārāḥ becomes kumārā.
    phrase = "navaḥ nava ADJ Nms 2 amod; kumāraḥ kumāra NOUN Nms 0 root"
    line = "; ".join(
        [phrase, *(f"{word} {word} ADV _ 2 advmod" for word in f"{following} gurugeheṣu sādaram".split())]
    )
    verse = with_verb("yāti yā", f"ca {REST_OF_LINE}")
    rows = build(tmp_path, line, "kumārāḥ kumāra NOUN Nmp 0 root", *[verse] * 4, VERBS[1]).rows
    assert any("kumārāḥ" in row["options"] for row in rows) == kept
