import json

import pytest
from sacrebleu import sentence_chrf

from saslm import InputError, build_items, grade
from saslm.files.split import split_documents

ROW = {"task": "translation", "input": "सत्यमेव जयते", "answer": "Truth alone wins."}
PAIRS = [
    ("रामः वनं गच्छति", "Rama goes to the forest."),
    ("बालः जलं पिबति", "The boy drinks water."),
    ("सीता फलं खादति", "Sita eats a fruit."),
    ("अश्वः शीघ्रं धावति", "The horse runs fast."),
]


def summary_of(*rows):
    return grade([ROW | row for row in rows]).summary["tasks"]["translation"]


def test_even_a_perfect_translation_waits_for_a_person():
    summary = summary_of({"prediction": "Truth alone wins."})
    assert (summary["n"], summary["apart"], summary["accuracy"]) == (0, 1, None)
    assert summary["measures"]["chrf"]["value"] == 1


@pytest.mark.parametrize(
    "said", ["Only truth is victorious.", '**Translation:** "Only truth is victorious."']
)
def test_chrf_is_sacrebleus(said):
    expected = sentence_chrf("Only truth is victorious.", ["Truth alone wins."]).score / 100
    assert summary_of({"prediction": said})["measures"]["chrf"]["value"] == pytest.approx(expected, abs=1e-6)


def test_a_rating_settles_it():
    summary = summary_of(*({"prediction": "Truth wins.", "rating": said} for said in ("correct", "no", "")))
    assert [summary[name] for name in ("n", "correct", "wrong", "apart")] == [2, 1, 1, 1]
    with pytest.raises(InputError, match="rating"):
        summary_of({"prediction": "Truth wins.", "rating": "4 of 5"})


@pytest.mark.parametrize(
    "files",
    [
        {"p.tsv": "".join(f"{source}\t{reference}\n" for source, reference in PAIRS)},
        {
            "p.csv": "Sanskrit;English\r\n"
            + "".join(f"{source};{reference}\r\n" for source, reference in PAIRS)
        },
        {"p.jsonl": "".join(json.dumps({"translation": {"sa": s, "en": r}}) + "\n" for s, r in PAIRS)},
        {"p.sa": "\n".join(pair[0] for pair in PAIRS), "p.en": "\r\n".join(pair[1] for pair in PAIRS)},
    ],
)
def test_parallel_text_in_its_usual_forms(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    rows = build_items("translation", [tmp_path / name for name in files]).rows
    assert [(row["input"], row["answer"]) for row in rows] == PAIRS
    assert all(row["options"][row["correct_option"]] == row["answer"] for row in rows)


def test_the_builder_says_why_it_skipped(tmp_path, run):
    pairs = [*PAIRS, (PAIRS[0][0], "Rama walks to the woods."), ("The boy is here", "बालः अत्र"), ("गजः", "")]
    (tmp_path / "p.tsv").write_text("".join(f"{source}\t{reference}\n" for source, reference in pairs))
    printed = run("build", "translation", tmp_path / "p.tsv", "--out", tmp_path / "i.jsonl").stdout
    assert "Wrote 4 translation items" in printed
    card = json.loads((tmp_path / "i.card.json").read_text())
    assert sum(card["skipped"].values()) == 3
    assert all(reason in printed for reason in card["skipped"])


def test_two_files_of_unequal_length_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("रामः\nसीता\n")
    (tmp_path / "b.txt").write_text("Rama\n")
    with pytest.raises(InputError, match="2 lines"):
        build_items("translation", [tmp_path / "a.txt", tmp_path / "b.txt"])


def test_a_larger_share_holds_out_all_that_a_smaller_one_did():
    names = [f"chapter {number}" for number in range(400)]
    small, large = (split_documents(names, share, seed=3) for share in (0.1, 0.3))
    assert small.held_out < large.held_out
    assert 25 < len(small.held_out) < 55
    assert small.training == set(names) - small.held_out
    assert split_documents(reversed(names), 0.1, seed=3) == small != split_documents(names, 0.1, seed=4)


def test_corpus_chrf_is_sacrebleus_and_stands_beside_the_mean():
    from sacrebleu.metrics import CHRF

    said = ["The deer ran.", "When the sun has set the birds go home to their own nests.", "Rain"]
    references = ["A deer ran away.", "When the sun has set, the birds return to their nests.", "It rains."]
    rows = [
        {"task": "translation", "input": f"क{n}", "answer": reference, "prediction": own}
        for n, (own, reference) in enumerate(zip(said, references, strict=True))
    ]
    measures = grade(rows).summary["tasks"]["translation"]["measures"]
    metric, corpus = CHRF(), measures["corpus_chrf"]
    assert corpus["value"] == pytest.approx(metric.corpus_score(said, [references]).score / 100)
    assert corpus["signature"] == metric.get_signature().format()
    assert corpus["low"] < corpus["value"] < corpus["high"]
    assert corpus["value"] > measures["chrf"]["value"] + 0.05


@pytest.mark.parametrize(
    "reply",
    [
        "<think>Hmm.</think>I cannot know the deer.</s>",
        'Here is the translation:\n\n"I cannot know the deer."\n\nLet me know if you need more!',
        "**Sanskrit:** मृगः\n**English:** I cannot know the deer.\n\n**Note:** मृग is any wild animal.",
    ],
)
def test_talk_around_a_translation_is_not_scored(reply):
    row = {"task": "translation", "input": "मृगः", "answer": "I cannot know the deer.", "prediction": reply}
    assert grade([row]).items[0]["measures"]["chrf"] == [1, 1]


def test_modern_sanskrit_keeps_its_latin_words(run, tmp_path):
    pairs = ["अधुना Save the File इति नुदतु ।\tNow click Save the File.", "Only English here.\tSo it is here."]
    (tmp_path / "pairs.tsv").write_text(
        "\n".join([*pairs, "बालकः पुस्तकं पठति ।\tThe boy reads."]), encoding="utf-8"
    )
    run("build", "translation", tmp_path / "pairs.tsv", "--out", tmp_path / "items.jsonl")
    built = (tmp_path / "items.jsonl").read_text(encoding="utf-8")
    assert ("Save the File" in built, "Only English" in built) == (True, False)


def test_an_empty_answer_is_a_miss_only_once_the_others_are_rated():
    empty, other = {"input": "गच्छ", "prediction": ""}, {"prediction": "Truth wins."}
    waiting, rated = summary_of(empty, other), summary_of(empty, other | {"rating": "correct"})
    assert (waiting["accuracy"], waiting["reasons"], waiting["measures"]["chrf"]["n"]) == (
        None,
        {"unrated": 2},
        2,
    )
    assert (rated["n"], rated["accuracy"]["value"]) == (2, 0.5)


def write_sides(folder, **sides):
    for suffix, lines in sides.items():
        (folder / f"test.{suffix}").write_text("\n".join(lines), encoding="utf-8")


@pytest.mark.parametrize(
    "translations",
    [
        [english for _, english in PAIRS],
        ["राम वन जाता है।", "लड़का पानी पीता है।", "सीता फल खाती है।", "घोड़ा तेज़ दौड़ता है।"],
    ],
)
def test_in_a_folder_the_sanskrit_is_the_source_whatever_its_name(tmp_path, translations):
    sources = [sanskrit for sanskrit, _ in PAIRS]
    write_sides(tmp_path, a=translations, b=sources)
    rows = build_items("translation", tmp_path).rows
    assert ([row["input"] for row in rows], [row["answer"] for row in rows]) == (sources, translations)


@pytest.mark.parametrize(("side", "cause"), [(0, "either may be the Sanskrit"), (1, "neither of")])
def test_a_folder_with_no_clear_source_is_refused(tmp_path, side, cause):
    lines = [pair[side] for pair in PAIRS]
    write_sides(tmp_path, a=lines, b=lines[::-1])
    with pytest.raises(InputError, match=cause):
        build_items("translation", tmp_path)
