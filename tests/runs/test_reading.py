"""A checkpoint is given and nothing else: its language, its script and its start token are found."""

import gzip
import json
import shutil
from itertools import islice
from unicodedata import normalize

import pytest
import torch
import transformers

import saslm
from saslm import read_result
from saslm.bpc.text import bundled_pieces
from saslm.files.bundled import FIXTURES
from saslm.text.schemes import transliterate
from tests.models import byte_tokenizer
from tests.training import bpe_run, nanogpt_run
from tests.user import result_of

VERSE = "धर्मक्षेत्रे कुरुक्षेत्रे समवेता युयुत्सवः"
ITEM = {"context": "रामः वनं", "options": ["गच्छति", "गच्छन्ति"], "answer": "गच्छति"}
ENGLISH_ITEM = {"context": "The Puruṣa is the", "options": ["witness", "doer"], "answer": "witness"}
QUICK = ("--limit", 2, "--no-written")


def bundled(language, scheme=None):
    lines = (FIXTURES / "text" / f"{language}.txt").read_text("utf-8").splitlines()
    return [transliterate(line, "devanagari", scheme) for line in lines] if scheme else lines


def converted(item, scheme):
    def convert(value):
        return (
            list(map(convert, value))
            if isinstance(value, list)
            else transliterate(value, "devanagari", scheme)
        )

    return {name: convert(value) for name, value in item.items()}


def said(output):
    return [line for line in output.splitlines() if line]


@pytest.fixture(scope="module")
def iast(tmp_path_factory):
    return bpe_run(tmp_path_factory.mktemp("iast"), bundled("sanskrit", "iast"), (0, 120))


@pytest.fixture(scope="module")
def characters(tmp_path_factory):
    """A nanoGPT model of Devanagari's letters."""
    return nanogpt_run(tmp_path_factory.mktemp("nano"), bundled("sanskrit"), (200,)) / "ckpt_200.pt"


@pytest.fixture(scope="module")
def bilingual(tmp_path_factory):
    lines = [line for pair in zip(bundled("sanskrit", "hk"), bundled("urdu"), strict=False) for line in pair]
    return bpe_run(tmp_path_factory.mktemp("two"), lines, (200,), vocabulary=600) / "checkpoint-200"


@pytest.mark.parametrize(
    ("name", "reads", "scheme"),
    [
        ("sanskrit", "Sanskrit, in Devanagari", "devanagari"),
        ("urdu", "Urdu", None),
        ("aurobindo", "English", None),
    ],
)
def test_every_shared_checkpoint_is_read_rightly(run, shared_models, tmp_path, name, reads, scheme):
    for model in (shared_models / name).glob("checkpoint-*"):
        assert f"{model.name} reads {reads}.\n" in run("score", "--checkpoint", model, "--limit", 1).stderr
    last = max((shared_models / name).iterdir(), key=lambda path: int(path.name.split("-")[1]))
    shown = run("evaluate", "--checkpoint", last, "--out", tmp_path)
    assert said(shown.stdout)[0] == f"{last.name} reads {reads}."
    assert "start token" not in shown.stderr
    for file in ("manifest.json", "score.json"):
        settings = read_result(tmp_path / file).settings
        assert (settings["model_scheme"], settings["add_start_token"]) == (scheme, False)
    assert [path.name for path in tmp_path.glob("bpc*")] == ["bpc.json"]


@pytest.mark.parametrize(
    ("make", "scheme", "named"),
    [(bpe_run, "iast", "IAST"), (bpe_run, "hk", "Harvard-Kyoto"), (nanogpt_run, "devanagari", "Devanagari")],
)
def test_a_run_in_any_script_is_named_and_put_in_training_order(
    run, shared_data, tmp_path, make, scheme, named
):
    with gzip.open(shared_data / "dcs" / "train.jsonl.gz", "rt", encoding="utf-8") as rows:
        lines = [line for row in islice(rows, 150) for line in json.loads(row)["text"].splitlines()]
    folder = make(tmp_path / "run", [transliterate(line, "iast", scheme) for line in lines[::3]], (20, 300))
    shown = run("sweep", folder, "--out", tmp_path / "out").stdout
    assert f"reads Sanskrit, in {named}." in said(shown)[0]
    summary = read_result(tmp_path / "out" / "sweep.json").summary
    steps = {each["model"]: each["step"] for each in summary["checkpoints"]}
    assert [steps[model] for model in summary["ranking"]] == [300, 20]


def test_nothing_is_claimed_of_random_weights_with_a_good_tokenizer(run, iast, tmp_path):
    first, second, *rest = said(
        run("evaluate", "--checkpoint", iast / "checkpoint-0", "--out", tmp_path).stdout
    )
    assert first == (
        "checkpoint-0 does not read Sanskrit, Urdu or English. Its tokenizer is made for Sanskrit, in IAST."
    )
    assert second == "It has not learned Sanskrit's sounds, nor its grammar."
    assert not [line for line in rest if "beats " in line or ") learned" in line]


def test_an_even_guess_does_not_beat_the_cheats_by_its_tokenizer_alone():
    """Each right option is the shorter, so it has fewer tokens."""
    items = [
        {"context": f"{n}", "options": ["a", "bcd"][:: (-1) ** n], "correct_option": n % 2} for n in range(60)
    ]
    result = saslm.score("tests.models:uniform_bytes", items, rule="sum")
    (task,) = result.summary["tasks"].values()
    assert task["accuracy"]["sum"]["value"] == task["baselines"]["fewest_tokens"]["value"] == 1


def test_an_english_model_reads_no_romanised_sanskrit_and_keeps_lm_evals_numbers(run, tmp_path):
    (tmp_path / "items.json").write_text(json.dumps([converted(ITEM, "iast")]))
    flags = ("--checkpoint", "distilbert/distilgpt2", "--items", tmp_path / "items.json")
    assert "distilgpt2 reads English.\n" in run("score", *flags, "--json", tmp_path / "out.json").stderr
    settings = read_result(tmp_path / "out.json").settings
    assert (settings["model_scheme"], settings["add_start_token"]) == (None, False)


def test_a_users_items_are_converted_only_where_the_model_cannot_read_them(iast):
    model = saslm.load_model(iast / "checkpoint-120")
    own, other, english = (
        saslm.score(model, [item]) for item in (converted(ITEM, "iast"), ITEM, ENGLISH_ITEM)
    )
    assert other.items[0]["logprob"] == own.items[0]["logprob"]
    assert other.settings["model_scheme"] == "iast" and "model-scheme:iast" in other.signature
    assert english.settings["model_scheme"] is None
    given = saslm.score(model, [ITEM], model_scheme="devanagari")
    assert given.items[0]["tokens"] > own.items[0]["tokens"]


def test_a_script_that_the_model_reads_too_is_left_alone(tmp_path):
    both = zip(bundled("sanskrit", "iast"), bundled("sanskrit"), strict=True)
    model = bpe_run(tmp_path, [line for pair in both for line in pair], (200,), 700) / "checkpoint-200"
    for scheme in ("iast", "devanagari"):
        assert saslm.score(model, [converted(ITEM, scheme)]).settings["model_scheme"] in (None, scheme)
    assert saslm.score(model, [converted(ITEM, "telugu")]).settings["model_scheme"] in ("iast", "devanagari")


def test_bits_and_answers_are_in_the_models_script_too(run, iast, tmp_path):
    model = iast / "checkpoint-120"
    texts = [
        [saslm.Document("one", transliterate(VERSE, "devanagari", name))] for name in ("iast", "devanagari")
    ]
    own, other = (saslm.bits_per_character(model, text).items[0]["bits"] for text in texts)
    assert own == other
    shown = run("predict", "--checkpoint", model, "--task", "completion", "--limit", 1, "--max-new-tokens", 2)
    assert "reads Sanskrit, in IAST. Sanskrit is shown to it in IAST." in shown.stderr
    row = json.loads(shown.stdout)
    assert (row["model_scheme"], row["prompt"]) == ("iast", transliterate(row["input"], "devanagari", "iast"))


def test_score_with_no_items_takes_a_set_in_the_models_language(characters):
    assert list(result_of("score", "--checkpoint", characters, "--limit", 2).summary["tasks"]) == [
        "sanskrit-grammar"
    ]


class Lost(torch.nn.Module):
    """It guesses evenly, unless its row opens with the start token."""

    def __init__(self, inner, start):
        super().__init__()
        self.inner, self.start = inner, start

    def forward(self, ids):
        return self.inner(ids).logits * (ids[:, :1, None] == self.start)


def test_the_start_token_is_added_where_the_model_is_lost_without_it(iast):
    inner = transformers.AutoModelForCausalLM.from_pretrained(iast / "checkpoint-120")
    tokenizer = transformers.AutoTokenizer.from_pretrained(iast / "checkpoint-120")

    def score(module, **options):
        return saslm.score(module, [ITEM], tokenizer=tokenizer, window=64, **options)

    lost = Lost(inner, tokenizer.bos_token_id)
    found = score(lost)
    assert found.settings["add_start_token"] is True and "add-start:yes" in found.signature
    assert found.items[0]["logprob"] == pytest.approx(
        score(inner, add_start_token=True).items[0]["logprob"], abs=1e-4
    )
    assert score(inner).settings["add_start_token"] is False
    assert score(lost, add_start_token=False).settings["add_start_token"] is False


def test_a_baseline_gets_its_own_script_and_the_folder_verifies(run, iast, characters, tmp_path):
    models = ("--checkpoint", iast / "checkpoint-120", "--baseline", characters)
    shown = run("evaluate", *models, *QUICK, "--out", tmp_path).stdout
    assert said(shown)[0] == (
        "checkpoint-120 reads Sanskrit, in IAST. The baseline, ckpt_200.pt, reads Sanskrit, in Devanagari."
    )
    schemes = [
        read_result(tmp_path / name / "score.json").settings["model_scheme"] for name in ("", "baseline")
    ]
    assert schemes == ["iast", "devanagari"]
    assert (tmp_path / "compare-bpc.json").exists()
    assert "values agree" in run("evaluate", "--verify", tmp_path).stdout


def test_a_flag_always_wins(run, iast, tmp_path):
    flags = ("--language", "english", "--language", "sanskrit", "--model-scheme", "hk", "--add-start-token")
    shown = run("evaluate", "--checkpoint", iast / "checkpoint-120", *flags, *QUICK, "--out", tmp_path).stdout
    assert " ".join(shown.split()).startswith(
        "checkpoint-120 reads Sanskrit, in IAST. It is measured on Sanskrit and English. "
        "Sanskrit is shown to it in Harvard-Kyoto. The start token opens every context."
    )
    manifest = read_result(tmp_path / "manifest.json")
    assert "languages:sanskrit,english|model-scheme:hk|add-start:yes" in manifest.signature


def test_a_task_that_is_named_is_scored_whatever_the_model_reads(iast, tmp_path):
    saslm.evaluate(iast / "checkpoint-120", tmp_path, tasks="urdu-grammar", limit=2)
    assert list(read_result(tmp_path / "score.json").summary["tasks"]) == ["urdu-grammar"]


def test_each_language_of_a_bilingual_model_has_its_own_verdict(run, bilingual, tmp_path):
    shown = " ".join(run("evaluate", "--checkpoint", bilingual, *QUICK, "--out", tmp_path).stdout.split())
    assert shown.startswith("checkpoint-200 reads Sanskrit (in Harvard-Kyoto) and Urdu. ")
    assert "learned Sanskrit's " in shown
    assert "learned Urdu's " in shown
    assert sorted(path.name for path in tmp_path.glob("bpc*")) == ["bpc-sanskrit.json", "bpc-urdu.json"]


def test_a_model_that_gives_no_bits_is_known_by_its_tokenizer(run, iast, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(iast / "checkpoint-0", mask_token="<mask>")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    masked = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(tokenizer), **sizes))
    for part in (masked, tokenizer):
        part.save_pretrained(tmp_path / "bert")
    shown = run("evaluate", "--checkpoint", tmp_path / "bert", *QUICK, "--out", tmp_path / "out").stdout
    assert said(shown)[0] == "bert has a tokenizer for Sanskrit, in IAST."
    assert read_result(tmp_path / "out" / "score.json").settings["model_scheme"] == "iast"


def test_a_character_model_that_has_seen_no_danda_and_no_capital_is_still_measured(run, tmp_path):
    lines = bundled("sanskrit", "iast") + [line.lower() for line in bundled("english")[:20]]
    model = nanogpt_run(tmp_path / "run", lines, (100,)) / "ckpt_100.pt"
    run("evaluate", "--checkpoint", model, "--limit", 4, "--out", tmp_path / "out")
    assert read_result(tmp_path / "out" / "score.json").summary["tasks"]["sanskrit-grammar"]["n"] == 4
    with pytest.raises(saslm.InputError, match="cannot encode"):
        saslm.score(model, [ITEM | {"context": "रामः वनं ।"}])


def test_the_functions_give_what_the_commands_give(run, iast, tmp_path):
    model = iast / "checkpoint-120"
    run("evaluate", "--checkpoint", model, *QUICK, "--out", tmp_path / "a")
    assert saslm.evaluate(model, tmp_path / "b", limit=2, written=False).to_json() == (
        read_result(tmp_path / "a" / "manifest.json").to_json()
    )
    run("sweep", iast, "--limit", 2, "--out", tmp_path / "c")
    assert saslm.sweep(iast, tmp_path / "d", limit=2).to_json() == (tmp_path / "c" / "sweep.json").read_text(
        "utf-8"
    )
    with pytest.raises(saslm.InputError, match=r"saslm\.metrics"):
        saslm.evaluate(saslm.load_model(model), tmp_path / "e")
    with pytest.raises(TypeError, match="'itmes'"):
        saslm.sweep(iast, tmp_path / "e", itmes="x")


def test_each_item_of_a_mixed_file_is_converted_or_left_by_itself(characters, iast):
    plain = {"context": "राम वद", "options": ["वचन", "वचनः"], "answer": "वचन"}  # It has no sign in ASCII.
    expected = [entry["logprob"] for entry in saslm.score(characters, [ITEM, ITEM, plain]).items]
    in_hk = [converted(item, "hk") for item in (ITEM, ITEM, plain)]
    assert [entry["logprob"] for entry in saslm.score(characters, in_hk).items] == expected
    english = {
        "context": "The word mokṣa means",
        "options": ["liberation", "bondage"],
        "answer": "liberation",
    }
    mixed = saslm.score(iast / "checkpoint-120", [converted(ITEM, "slp1"), *[english] * 3, ITEM])
    assert mixed.items[0]["logprob"] == mixed.items[-1]["logprob"]
    assert mixed.items[1]["bytes"] == [len("liberation"), len("bondage")]


@pytest.mark.parametrize(
    "context",
    [
        "Rama married",
        "sattva, rajas,",
        "subah hui aur sab log apne kaam par aaye",
        "It is bliss (ānanda), or",
    ],
)
def test_names_terms_and_roman_urdu_are_not_taken_for_sanskrit(bilingual, context):
    item = {"context": context, "options": ["Sita", "tamas"], "answer": "Sita"}
    assert saslm.score(bilingual, [item]).settings["model_scheme"] is None


def test_no_checkpoint_wins_on_a_text_that_none_reads(run, iast, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(bundled("urdu")[:20]), "utf-8")
    models = [flag for step in (0, 120) for flag in ("--checkpoint", iast / f"checkpoint-{step}")]
    assert said(run("bpc", tmp_path / "text.txt", *models).stdout)[0].startswith(
        "No model is named the best."
    )
    swept = saslm.sweep(iast, tmp_path / "out", texts=tmp_path / "text.txt", tasks="bpc")
    assert "ranks first" not in " ".join(swept.summary["verdict"])


@pytest.mark.parametrize(
    ("lines", "reads"),
    [
        ([line.lower() for line in bundled("english")], "English"),
        ([line.replace(" ", "") for line in bundled("sanskrit")], "Sanskrit, in Devanagari"),
    ],
    ids=["no capitals", "no spaces"],
)
def test_the_bundled_text_is_spelt_in_the_letters_that_a_model_has(tmp_path, lines, reads):
    model = nanogpt_run(tmp_path / "run", lines, (200,)) / "ckpt_200.pt"
    manifest = saslm.evaluate(model, tmp_path / "out", tasks="bpc")
    assert manifest.summary["reading"] == [f"ckpt_200.pt reads {reads}."]
    assert read_result(tmp_path / "out" / "bpc.json").items[0]["chars"] == len("".join(lines))


@pytest.mark.parametrize(
    ("make", "spell"),
    [
        (nanogpt_run, lambda line: normalize("NFD", line)),
        (bpe_run, lambda line: normalize("NFD", line)),
        (nanogpt_run, lambda line: line.replace("ṃ", "ṁ")),
    ],
    ids=["decomposed characters", "decomposed pieces", "dot above"],
)
def test_iast_is_spelt_as_the_models_own_was(tmp_path, make, spell):
    (model,) = make(tmp_path / "run", list(map(spell, bundled("sanskrit", "iast"))), (150,)).glob("c*150*")
    manifest = saslm.evaluate(model, tmp_path / "out", tasks="bpc")
    assert manifest.summary["reading"][0].startswith(f"{model.name} reads Sanskrit, in IAST.")
    assert read_result(tmp_path / "out" / "bpc.json").items[0]["chars"] == len("".join(bundled("sanskrit")))
    tokenizer = saslm.load_model(model).tokenizer
    assert tokenizer.decode(tokenizer.encode("rāmaṃ")).strip() == spell("rāmaṃ")


def test_a_baseline_is_compared_only_on_a_language_that_it_reads(run, bilingual, characters, tmp_path):
    saslm.evaluate(bilingual, tmp_path, baseline=characters, limit=2, written=False)
    assert [path.name for path in (tmp_path / "baseline").glob("bpc*")] == ["bpc-sanskrit.json"]
    assert "urdu-grammar" not in read_result(tmp_path / "baseline" / "score.json").summary["tasks"]
    assert "values agree" in run("evaluate", "--verify", tmp_path).stdout


def test_a_final_model_in_half_precision_counts_once(iast, tmp_path):
    folder = shutil.copytree(iast, tmp_path / "run")
    last = shutil.copytree(folder / "checkpoint-120", folder / "final")
    transformers.AutoModelForCausalLM.from_pretrained(last, dtype=torch.bfloat16).save_pretrained(last)
    summary = saslm.sweep(folder, tmp_path / "out", tasks="bpc").summary
    assert summary["ranking"] == ["checkpoint-120", "checkpoint-0"]
    assert "is still improving" in " ".join(summary["verdict"])


@pytest.mark.parametrize("opener", ["<s>", "</s>"])
def test_texts_open_with_the_token_that_the_model_met_in_training(opener):
    """The model has counted which byte follows which, with one of its two special tokens before each line."""
    tokenizer, pieces = byte_tokenizer(), bundled_pieces("sanskrit")
    tokenizer.add_special_tokens({"bos_token": "<s>", "eos_token": "</s>"})
    ids = torch.tensor(tokenizer.encode("".join(opener + piece.text for piece in pieces)))
    counts = torch.full((len(tokenizer),) * 2, 1e-3).index_put(
        (ids[:-1], ids[1:]), torch.ones(1), accumulate=True
    )
    module = torch.nn.Embedding.from_pretrained(counts.log())
    found, told = (
        saslm.bits_per_character(module, pieces[:10], tokenizer=tokenizer, start_token=token)
        for token in (None, opener)
    )
    assert found.settings["models"][0]["start_token"] == opener
    assert found.items[0]["bpc"] == pytest.approx(told.items[0]["bpc"])
