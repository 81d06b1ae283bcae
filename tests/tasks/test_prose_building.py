import hashlib
import json
from collections import Counter
from itertools import pairwise
from random import Random
from statistics import fmean
from time import process_time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import saslm
from saslm import InputError, build_items
from saslm.baselines import copying
from saslm.cloze.items import read_choice_items
from saslm.cloze.ontology import read_ontology
from saslm.files.bundled import starter_path
from saslm.scoring.rules import best_options, credit
from saslm.tasks.prose.cleaning import as_prose, flaw, sentences
from tests.pdfs import write_pdf

ALL = {"held_out": 1, "max_share": 1}
STATES = ["Knowledge", "Ignorance", "Bliss", "Nescience"]
PLANES = ["Supermind"] * 6 + ["Overmind"] * 3 + ["Inconscient", "Supramental", "Subconscient"]
OPENING = "It has long been taught that the seeker comes in the end to"


def words(random, count):
    return " ".join("".join(random.choices("eioukgtdnprsvy", k=random.randint(3, 7))) for _ in range(count))


def chapter(seed):
    random = Random(seed)
    lines = [f"The {words(random, random.randint(9, 14))}." for _ in range(48)]
    for at in range(6, 48, 7):
        lines[at] = f"So {words(random, 6)} the {random.choice(STATES + PLANES)} {words(random, 4)}."
    return " ".join(lines)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(30):
        (folder / f"ch{number}.txt").write_text(chapter(number))
    return folder


@pytest.fixture
def build(tmp_path):
    def from_texts(*texts, task="cloze", **options):
        rows = "".join(json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts))
        (tmp_path / "texts.jsonl").write_text(rows)
        return build_items(task, tmp_path / "texts.jsonl", **ALL | options)

    return from_texts


def test_each_set_of_options_has_each_of_them_right_equally_often(corpus):
    made = build_items("cloze", corpus, **ALL)
    counts = Counter((frozenset(row["options"]), row["answer"]) for row in made.rows)
    assert len(made.rows) > 60
    assert all(counts[options, other] == count for (options, _), count in counts.items() for other in options)
    assert len(set(Counter(row["options"].index(row["answer"]) for row in made.rows).values())) == 1
    assert [baseline["accuracy"] for baseline in made.card.baselines[:3]] == [0.25] * 3
    assert all(set(row["options"]) <= set(read_ontology()[row["family"]]) for row in made.rows)


def test_the_original_recipe_keeps_more_and_lets_a_blind_guesser_win(corpus):
    made = build_items("cloze", corpus, balance=False, **ALL)
    assert len(made.rows) + sum(made.card.skipped.values()) == 30 * 6 < len(made.rows) + 5
    assert made.card.baselines[1]["accuracy"] > 0.4
    assert "not balanced" in made.card.limits[0]


@pytest.mark.parametrize(("task", "options"), [("cloze", {}), ("style", {}), ("style", {"kind": "shuffle"})])
@pytest.mark.parametrize("max_share", [0.05, 1])
def test_excerpts_are_real_short_apart_and_within_the_share(corpus, task, options, max_share):
    made = build_items(task, corpus, held_out=1, max_share=max_share, **options)
    texts = {path.stem: path.read_text() for path in corpus.iterdir()}
    spans = []
    for row in made.rows:
        assert all(len(f"{row['context']} {option}") <= 400 for option in row["options"])
        excerpt = f"{row['context']} {row['answer']}".strip()
        spans.append((row["document"], texts[row["document"]].index(excerpt), len(excerpt)))
    assert all(a[0] != b[0] or a[1] + a[2] + 40 <= b[1] for a, b in pairwise(sorted(spans)))
    share = sum(size for *_, size in spans) / sum(map(len, texts.values()))
    assert made.card.facts["share_quoted"] == pytest.approx(share)
    assert 0.04 < share <= max_share


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"Of all KNOWLEDGE this is chief. {OPENING} Knowledge.", "answer is in its context"),
        (f"A growth of conscious-\nness. {OPENING} Knowledge.", "hyphenated"),
        (f"A growth of conscious\xadness. {OPENING} Knowledge.", "hyphenated"),
        (f"The in\ufb01nite. {OPENING} Knowledge.", "ligature"),
        (f"It is signifi cant. {OPENING} Knowledge.", "ligature"),
        (f"The pÅ«rna. {OPENING} Knowledge.", "garbled"),
        (f"{OPENING} this [that is, the Knowledge].", "brackets"),
        (f"That [the earlier reply] holds. {OPENING} Knowledge.", "brackets"),
        (f"{OPENING} an Ignorance.", '"a" or "an"'),
        (f"{OPENING} (Knowledge).", "punctuation"),
        (f"{OPENING}\n\n# On Light\n\nThe Knowledge.", "too little context"),
        ("Light, 12, 14-19; Lotus, 3, 77, 102; Maps, 4, 9; Knowledge, 8", "not prose"),
    ],
)
def test_rejects_are_counted_by_reason(build, text, reason):
    made = build(text, f"{OPENING} Bliss.", balance=False)
    assert [row["answer"] for row in made.rows] == ["Bliss"]
    ((counted, count),) = made.card.skipped.items()
    assert (reason in counted, count) == (True, 1)


def test_a_term_matches_whole_in_its_own_case_and_through_markup(build):
    others = [
        "knowledge",
        "KNOWLEDGE",
        "Knowledgeable",
        "self-Knowledge",
        "Bliss-like",
        "the *psychic\nbeing*",
    ]
    (row,) = build(*(f"> {OPENING} {other}." for other in others), balance=False).rows
    assert (row["context"], row["answer"]) == (f"{OPENING} the", "psychic being")


@pytest.mark.parametrize(
    ("opening", "terms", "written"),
    [
        ("इति पूर्वे आचार्याः सर्वेषु शास्त्रेषु वदन्ति यत् ", ["धर्म", "काम"], ["धर्म", "काम", "धर्मः", "कामी"]),
        ("پرانے استاد ہمیشہ سے یہی کہتے آئے ہیں کہ یہ ", ["قصیدہ", "غزل"], ["قصيده", "غزل", "غزلیں"]),
        ("古代的老师们在所有的经典里面一直都是这样告诉他们的学生最重要的是", ["仁", "义"], ["仁", "义"]),
    ],
)
def test_an_ontology_may_be_in_any_script(build, tmp_path, opening, terms, written):
    (tmp_path / "terms.json").write_text(json.dumps({"ends": terms}))
    rows = build(*(opening + word for word in written), ontology=tmp_path / "terms.json").rows
    assert [row["answer"] for row in rows] == terms
    assert [item.context + item.continuations[item.gold] for item in read_choice_items(rows)] == [
        opening + term for term in terms
    ]


@pytest.mark.parametrize("task", ["cloze", "style"])
def test_items_come_from_held_out_documents_and_never_from_text_that_is_also_trained_on(build, task):
    texts = [chapter(number) for number in range(20)]
    first = build(*texts, task=task, held_out=0.5)
    assert {row["document"] for row in first.rows} <= set(first.card.held_out_documents)
    leaked, trained = first.rows[0]["document"], first.card.training_documents[0]
    texts[int(trained[1:])] = texts[int(leaked[1:])].upper().replace(" ", "\n")
    second = build(*texts, chapter(99), task=task, held_out=0.5)
    assert leaked not in {row["document"] for row in second.rows}
    assert second.card.skipped["it is in the training documents"] >= 6
    assert set(second.card.held_out_documents) - {"d20"} == set(first.card.held_out_documents)


def test_rows_of_one_document_stay_on_one_side(tmp_path):
    rows = [{"id": n, "document": f"book{n % 4}", "body": chapter(n)} for n in range(12)]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    card = build_items("cloze", tmp_path, held_out=0.5, max_share=1, balance=False).card
    assert sorted(card.held_out_documents + card.training_documents) == [f"book{n}" for n in range(4)]


@pytest.mark.parametrize("task", ["cloze", "style"])
def test_the_same_input_and_seed_give_the_same_bytes_and_a_card(run, corpus, tmp_path, task):
    def files(name, *flags):
        (tmp_path / name).mkdir()
        run(
            "build",
            task,
            corpus,
            "--held-out",
            0.6,
            "--max-share",
            1,
            "--out",
            tmp_path / name / "x.jsonl",
            *flags,
        )
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    first = files("a")
    assert first == files("b") != files("c", "--seed", 1)
    assert len(files("d", "--limit", 7)["x.jsonl"].splitlines()) == 7
    card = json.loads(first["x.card.json"])
    assert card["sources"][0]["sha256"] == hashlib.sha256((corpus / "ch0.txt").read_bytes()).hexdigest()
    assert first["x.train.txt"].decode().split() == card["training_documents"]
    assert 0 < card["detectable_difference"] < 1


def test_a_pdfs_items_run_over_its_pages_without_their_heads(tmp_path):
    text = chapter(1).split()
    lines = [" ".join(text[at : at + 10]) for at in range(0, len(text), 10)]
    pages = [[f"The Collected Works {at // 8 + 1}", *lines[at : at + 8]] for at in range(0, len(lines), 8)]
    rows = build_items("cloze", write_pdf(tmp_path / "vol.pdf", pages), balance=False, **ALL).rows
    assert len(rows) == 6
    assert all(f"{row['context']} {row['answer']}" in chapter(1) for row in rows)


def test_what_cannot_be_built_says_what_to_change(build):
    for texts, options, remedy in [
        (["Nothing of note."], {}, "--ontology"),
        ([f"{OPENING} Bliss."], {}, "--no-balance"),
        ([chapter(0), chapter(1)], {"max_share": 0.01}, "raise --max-share"),
        ([chapter(0)], {"held_out": 0.5}, "--held-out 1"),
    ]:
        with pytest.raises(InputError, match=remedy):
            build(*texts, **options)


def test_calibration_marks_items_and_says_that_filtering_is_unfair(run, corpus, tmp_path, monkeypatch):

    monkeypatch.chdir(tmp_path)
    flags = ("build", "cloze", corpus, "--max-share", 1, "--limit", 4, "--out", "x.jsonl", "--calibrate")
    assert "unfair" in run(*flags, "tests.models:uniform_bytes").stdout
    rows = list(map(json.loads, (tmp_path / "x.jsonl").read_text().splitlines()))
    assert [(row["difficulty"], row["last_words_decide"]) for row in rows] == [(0.75, False)] * 4


def test_the_last_words_decide_only_where_the_cue_is_among_them():
    import torch

    from saslm.lm.load import wrap_model
    from saslm.tasks.prose.calibrate import calibrate
    from tests.models import BYTES, byte_tokenizer

    tokenizer = byte_tokenizer()
    cue, favoured = tokenizer.convert_tokens_to_ids(["!", "x"])

    class AfterACue(torch.nn.Module):
        def forward(self, ids):
            logits = torch.zeros(*ids.shape, BYTES + 1)
            logits[..., favoured] = 2.0 * ((ids == cue).cumsum(-1) > 0)
            return logits

    rows = [
        {"context": context, "options": ["x", "y"], "answer": "x"}
        for context in ("a b c d!", "a! b c d", "a")
    ]
    found = calibrate(rows, wrap_model(AfterACue(), tokenizer, 64))
    # Odds of e^2 to 1 leave 0.119 for the wrong option.
    assert [(row["difficulty"], row["last_words_decide"]) for row in found] == [
        (0.119, True),
        (0.119, False),
        (0.5, False),
    ]


def test_a_false_continuation_is_another_items_true_one_of_the_same_length(corpus):
    made = build_items("style", corpus, **ALL)
    assert Counter(o for row in made.rows for o in row["options"]) == {row["answer"]: 2 for row in made.rows}
    assert all(max(map(len, row["options"])) <= 1.08 * min(map(len, row["options"])) for row in made.rows)
    assert [baseline["accuracy"] for baseline in made.card.baselines] == [0.5] * 3
    assert not any(item.saturated for item in read_choice_items(made.rows))


@pytest.mark.parametrize("rule", ["sum", "pmi"])
def test_the_copy_model_gets_half_of_the_continuations_right(corpus, rule):
    rows = build_items("style", corpus, **ALL).rows
    summary = saslm.score(saslm.load_model("saslm.baselines:copy"), rows, rule=rule).summary
    assert len(rows) > 150
    assert summary["accuracy"] == pytest.approx(0.5, abs=0.015)


def test_a_small_text_of_one_sentence_paragraphs_still_gives_continuations(build):
    first = "The river rose in the night.  The river covered the low fields."
    second = "A scholar came to the town at noon.\n\nThe scholar opened a new school."
    assert len(build(first.replace("night", "dark night"), second, task="style").rows) == 2


def test_a_shuffle_has_the_same_words_and_is_saturated(corpus):
    for item in read_choice_items(build_items("style", corpus, kind="shuffle", held_out=1).rows):
        assert sorted(item.options[0].split()) == sorted(item.options[1].split())
        assert item.saturated


def test_terms_are_exchanged_only_where_that_changes_the_sense(build):
    texts = [
        "In this teaching the Purusha silently watches the works of Prakriti.",
        "In this teaching the Purusha and the Prakriti are two poles.",
        "In this teaching stand Brahman, Maya, Purusha or Prakriti.",
        "In this teaching the Purusha silently watches the Supermind.",
        "In this teaching an Ignorance slowly turns into Knowledge.",
    ]
    (row,) = build(*texts, task="style", kind="exchange").rows
    assert set(row["options"]) == {
        texts[0],
        "In this teaching the Prakriti silently watches the works of Purusha.",
    }


def test_sentences_do_not_end_at_initials_or_take_in_a_heading():
    prose = as_prose(
        'A Title\n\nDr. A. N. Rao asks, "Why?" and waits (p. 4). Is it so?[^1] Yes.\n\nसत्यम्। अस्तु॥'
    )
    found = [prose[start:end] for start, end in sentences(prose)]
    assert found == ['Dr. A. N. Rao asks, "Why?" and waits (p. 4).', "Is it so?", "Yes.", "सत्यम्।", "अस्तु॥"]
    assert flaw("The Sufi poets, well-known, speak of it - often.") is None


@given(st.text(' \n\f\t#>*_[]()^|-=`&;.!?aA\\"।'))
def test_any_markup_leaves_single_gaps_and_sentences_in_order(text):
    prose = as_prose(text)
    assert not any(a.isspace() and b.isspace() for a, b in pairwise(prose))
    edges = [edge for span in sentences(prose) for edge in span]
    assert edges == sorted(set(edges))


def test_the_commentary_gives_a_large_set_that_no_blind_guesser_beats(shared_data):
    made = build_items("cloze", shared_data / "cloze" / "commentary", **ALL)
    assert len(made.rows) >= 300
    assert max(baseline["accuracy"] for baseline in made.card.baselines) < 0.33


@pytest.mark.parametrize(
    ("elsewhere", "broken", "mended"),
    [
        ("Consciousness grows.", "conscious-\nness", "consciousness"),
        ("Consciousness grows.", "conscious\xadness", "consciousness"),
        ("It is self-existent.", "self-\nexistent", "self-existent"),
        ("Consciousness grows.", "Truth-Con-\nsciousness", "Truth-Consciousness"),
        ("They re-create it, and recreate.", "re-\ncreate", None),
        ("They create.", "re-\ncreate", None),
    ],
)
def test_a_broken_word_is_rejoined_only_as_the_corpus_spells_it(build, elsewhere, broken, mended):
    made = build(f"Of {broken}. {OPENING} Knowledge.", f"{elsewhere} {OPENING} Bliss.", balance=False)
    contexts = [row["context"] for row in made.rows if row["answer"] == "Knowledge"]
    assert contexts == ([f"Of {mended}. {OPENING}"] if mended else [])


def test_a_numbered_paragraph_is_quoted_alone_and_without_its_number(build):
    (row,) = build(f"88. One saying ends.\n\n89. {OPENING} [the] Bliss.", balance=False).rows
    assert row["context"] == f"{OPENING} [the]"


def passages(terms, seed=0):
    random = Random(seed)
    return [f"So {words(random, 90)} the {term}." for term in terms]


@pytest.mark.parametrize(("task", "options"), [("cloze", {}), ("cloze", {"balance": False}), ("style", {})])
def test_no_document_gives_more_than_a_twentieth(build, task, options):
    long = " ".join(chapter(100 + number) for number in range(12))
    made = build(long, *map(chapter, range(30)), task=task, **options)
    counts = Counter(row["document"] for row in made.rows)
    assert len(made.rows) > 80
    assert 0.03 < counts["d0"] / len(made.rows) <= max(counts.values()) / len(made.rows) <= 0.05
    assert made.card.skipped["its document already gives 5% of the items"] > 30


def test_with_too_few_documents_the_card_names_the_largest(build):
    made = build(" ".join(passages(STATES * 2)), " ".join(passages(STATES, 1)), balance=False)
    assert len(made.rows) == 12
    assert any("d0 gives 8 of the 12 items" in limit for limit in made.card.limits)


def test_a_family_whose_rarest_term_runs_out_gets_fewer_options_and_the_card_says_so(build):
    planes = ["Supermind", "Overmind", "Inconscient", "Subconscient"]
    made = build(*passages([*STATES[:3] * 8, "Nescience", *planes * 5]))
    assert made.card.families == {"states": 24, "planes": 20}
    assert {(row["family"], len(row["options"])) for row in made.rows} == {("states", 3), ("planes", 4)}
    blind = next(b for b in made.card.baselines if b["name"] == "the option that is most often the answer")
    assert blind["accuracy"] == pytest.approx((8 + 5) / 44)
    (limit,) = (limit for limit in made.card.limits if "family states" in limit)
    assert "24 items with 3 options" in limit
    assert limit.endswith("Nescience (1).")


def test_the_training_text_is_all_that_was_not_held_out_and_is_cleaned(run, tmp_path):
    (tmp_path / "corpus").mkdir()
    for number in range(10):
        text = f"# Title\n\nThe *conscious-\nness* of consciousness.\n\n{chapter(number)}"
        (tmp_path / "corpus" / f"ch{number}.md").write_text(text)
    flags = ("build", "cloze", tmp_path / "corpus", "--max-share", 1, "--out", tmp_path / "x.jsonl")
    assert "x.train.jsonl" in run(*flags, "--held-out", 0.5).stdout
    rows = map(json.loads, (tmp_path / "x.train.jsonl").read_text().splitlines())
    assert {row["document"]: row["text"] for row in rows} == {
        name: f"The consciousness of consciousness.\n\n{chapter(int(name[2:]))}"
        for name in (tmp_path / "x.train.txt").read_text().split()
    }
    run(*flags, "--held-out", 1)
    assert not (tmp_path / "x.train.jsonl").exists()


@pytest.mark.parametrize("run_of", [".", ". ", "!?", "/", "-\n", ".”", "\xad"])
def test_a_long_run_of_stops_takes_linear_time(build, run_of):
    start = process_time()
    assert build(f"{chapter(0)} So{run_of * 30_000}on. {chapter(1)}", task="style").rows
    assert process_time() - start < 3


@pytest.mark.parametrize("task", ["cloze", "style"])
def test_copying_from_the_passage_does_not_help_on_the_starter_items(task):
    items = read_choice_items(starter_path(task))
    picks = [best_options(copying.logprobs(item.context, item.continuations)) for item in items]
    accuracy = fmean(credit(pick, item.gold) for pick, item in zip(picks, items, strict=True))
    assert accuracy <= 1 / len(items[0].options) + 0.05
    assert not any(item.saturated for item in items)
