"""No winner by a window, a layout, a script, a seed or a tokenizer alone."""

import json
import math
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from tokenizers import normalizers

import saslm
from saslm import Document
from saslm.bpc.models import measure_bpc
from saslm.bpc.stored import joined_by_text, read_bpc
from saslm.bpc.text import bundled_pieces
from saslm.commands.terminal import finish
from saslm.comparison.compare import compare_groups
from saslm.files.bundled import FIXTURES
from saslm.lm.load import wrap_model
from saslm.report.views import bpc as view
from saslm.text.schemes import transliterate
from tests.bpc.test_bpc_conclusions import TOSSES, in_eights, printed
from tests.bpc.test_bpc_models import documents, pieces_model
from tests.models import BYTES, byte_tokenizer, tiny_gpt2
from tests.user import part, result_of

TOKENIZER = byte_tokenizer()
LOADER = f"{__name__}:load"
VERSES = [piece.text for piece in bundled_pieces("sanskrit")]


class Priced(torch.nn.Module):
    """Pays `bits` for each byte of the signs listed, and `late` more from position `trained_at` on.

    What is left over goes to the start token, which no text holds. Any other byte costs 12 bits.
    """

    def __init__(self, bits, trained_at=math.inf, late=4):
        super().__init__()
        self.bits, self.trained_at, self.late = torch.full((BYTES,), 12.0), trained_at, late
        for signs, price in bits.items():
            self.bits[TOKENIZER.encode(signs)] = price
        self.tokens_read = 0

    def forward(self, ids):
        self.tokens_read += ids.numel()
        is_late = torch.arange(ids.shape[1]) >= self.trained_at
        chances = 2 ** -(self.bits + self.late * is_late[:, None])
        return torch.cat([chances, 1 - chances.sum(1, keepdim=True)], 1).log().repeat(len(ids), 1, 1)


def priced(name, bits, window=256, **options):
    return wrap_model(Priced(bits, **options), TOKENIZER, window, name=name)


# The trained one is surer of letters, and that no line ends and no number comes.
RUN = {
    "early": ({"abcd": 3, "\n0123456789": 6}, math.inf),
    "late": ({"abcd": 2.5, "\n0123456789": 20}, 32),
    "poor": ({"abcd": 5, "\n0123456789": 12}, math.inf),
}


def load(path):
    bits, trained_at = RUN[Path(path).read_text()]
    return Priced(bits, trained_at), TOKENIZER, 256


def checkpoint(name):
    return priced(name, RUN[name][0], trained_at=RUN[name][1])


def letters(count, seed=0):
    return "".join(random.Random(seed).choices("abcd", k=count))


PROSE = documents(letters(3000))
LINES = documents("".join(f"{letters(5 + n % 7, n)}\n" for n in range(300)))


@pytest.mark.parametrize(("window", "trained_at"), [(256, 128), (256, 32), (2048, 64), (100, 16)])
def test_a_model_trained_on_shorter_rows_gets_their_window(window, trained_at):
    result = measure_bpc(priced("m", {"abcd": 2.5}, window, trained_at=trained_at), PROSE)
    (item,), (settings,) = result.items, result.settings["models"]
    assert (item["window"], item["shortened_from"], settings["window"]) == (trained_at, window, trained_at)
    assert item["bpc"] == pytest.approx(2.5, abs=0.03 * 4 * 16 / trained_at + 0.05)
    assert f"|window:{trained_at}|" in result.signature
    assert f"worse late in its window of {window:,} tokens" in result.summary["warnings"][0]


def test_rows_of_few_characters_and_many_tokens_get_it_too():
    model = priced("m", {"कख": 3}, trained_at=64)
    rows = documents(*("".join(random.Random(n).choices("कख", k=60)) for n in range(20)))
    assert measure_bpc(model, rows).items[0]["window"] == 64


@pytest.mark.parametrize("flag", [{"window": 256}, {"stride": 128}, {"lm_eval_windows": True}])
def test_a_flag_keeps_the_window(flag):
    result = measure_bpc(checkpoint("late"), PROSE, **flag)
    assert result.items[0]["window"] == 256 and not result.summary["warnings"]


def test_hard_text_late_in_each_document_is_not_held_against_the_window():
    rows = documents(*(letters(100, n) + "xyz" * 50 for n in range(12)))
    assert measure_bpc(checkpoint("early"), rows).items[0]["window"] == 256


def test_easy_text_late_in_each_document_does_not_hide_a_short_training():
    rows = documents(*("xyz" * 80 + letters(250, n) for n in range(12)))
    assert measure_bpc(priced("m", {"abcd": 2.5}, 512, trained_at=128), rows).items[0]["window"] == 128


@pytest.mark.parametrize("seed", range(6))
def test_random_weights_keep_their_window(seed):
    model = wrap_model(tiny_gpt2(seed, window=128), TOKENIZER)
    assert measure_bpc(model, PROSE).items[0]["window"] == 128


def tokens_read(text, **flags):
    model = priced("m", {"abcd": 3})
    measure_bpc(model, documents("a"))  # The fast paths are probed once.
    model.module.tokens_read = 0
    measure_bpc(model, text, **flags)
    return model.module.tokens_read


def test_the_checks_cost_nothing_on_short_rows_and_little_on_a_long_text():
    rows = documents(*(letters(80, n) for n in range(50)))
    assert tokens_read(rows) == tokens_read(rows, window=256)
    assert tokens_read(PROSE) == tokens_read(PROSE, window=256) + 512
    book = documents("".join(f"{letters(63, n)}\n" for n in range(1000)))
    assert tokens_read(book, lm_eval_windows=True) == 64_000
    assert 64_000 < tokens_read(book) < 1.15 * 64_000


def test_checkpoints_whose_found_windows_differ_are_still_ranked():
    run = [checkpoint("early"), checkpoint("late")]
    together = measure_bpc(run, PROSE)
    assert [item["window"] for item in together.items] == [256, 32]
    assert (together.summary["winners"]["bpc"], together.summary["clear"]) == ("late", True)
    apart = saslm.compare([measure_bpc(model, PROSE) for model in run])
    assert apart.items[0]["verdict"] == "better" and not apart.summary["warnings"]


def test_a_model_that_was_offered_less_context_is_still_not_ranked():
    rivals = [priced("small", {"abcd": 3}, 16), checkpoint("late")]
    assert "windows differ" in measure_bpc(rivals, PROSE).summary["withheld"][0]
    assert "windows differ" in saslm.compare([measure_bpc(each, PROSE) for each in rivals]).summary["verdict"]
    level = [priced("small", {"abcd": 3}, 32), checkpoint("late")]
    assert measure_bpc(level, PROSE).summary["clear"]


NUMBERED = documents(*(f"{letters(8 + n % 5, n)} {n}" for n in range(100)))
BOTH = "but trails it line by line (3.000 against 2.500)"


@pytest.mark.parametrize("text", [LINES, NUMBERED], ids=["line ends", "verse numbers"])
def test_an_order_that_changes_line_by_line_names_no_winner(text):
    run = [checkpoint(name) for name in ("poor", "early", "late")]
    result, apart = measure_bpc(run, text), [measure_bpc(model, text) for model in run]
    assert result.items[1]["bpc"] < result.items[2]["bpc"]
    assert [item["line_by_line"]["bpc"] for item in result.items] == pytest.approx([5, 3, 2.5])
    for summary in (result.summary, read_bpc(result).summary, joined_by_text(apart)[0].summary):
        assert (summary["winners"]["bpc"], summary["clear"]) == (None, False)
        assert (
            summary["verdict"][0].startswith("No model is named the best.") and BOTH in summary["verdict"][0]
        )
    assert [pair["significant"] for pair in result.summary["differences"]] == [True, True, False]
    assert "line by line" in part(result).blocks[1].headers and "Best by" not in printed(result)
    for given in (apart, [result]):
        compared = saslm.compare(given)
        assert [entry["verdict"] for entry in compared.items] == ["better", "better", "cannot tell"]
        assert BOTH in compared.items[2]["sentence"] and compared.items[2]["p"] == 1
        assert compared.summary["ranking"] is None and "ranks first" not in compared.summary["verdict"]


def test_a_model_that_leads_both_ways_wins_whatever_the_order_of_the_rest():
    run = [checkpoint("early"), checkpoint("late"), priced("best", {"abcd": 2.4, "\n": 4})]
    summary = measure_bpc(run, LINES).summary
    assert (summary["winners"]["bpc"], summary["clear"]) == ("best", True)
    assert [pair["significant"] for pair in summary["differences"]] == [False, True, True]
    assert saslm.compare([measure_bpc(model, LINES) for model in run]).summary["ranking"][0] == "best"


def test_seeds_of_one_recipe_may_change_places():
    def seeds(*prices):
        return [measure_bpc(priced("m", {"abcd": price, "\n": end}), LINES) for price, end in prices]

    recipes = {"a": seeds((4, 9), (4.01, 9)), "b": seeds((3, 5.1), (3.01, 5))}
    assert compare_groups(recipes).items[0]["verdict"] == "better"


def test_the_whole_lines_are_read_line_by_line_too():
    dropping = byte_tokenizer()
    dropping.backend_tokenizer.normalizer = normalizers.Replace("x", "")
    run = [wrap_model(Priced(RUN[name][0]), dropping, 256, name=name) for name in ("early", "late")]
    result = measure_bpc(run, [*LINES, Document("odd", "ax")])
    assert result.summary["whole_lines"]["winners"]["bpc"] is None
    assert BOTH in result.summary["verdict"][0]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    for step, name in ((1, "early"), (2, "late")):
        Path(f"run/ckpt-{step}.pt").write_text(name)
        Path(f"{name}.py").write_text(
            f"import {__name__} as m\ndef load(): return m.load('run/ckpt-{step}.pt')"
        )
    Path("lines.txt").write_text(LINES[0].text)
    Path("prose.txt").write_text(PROSE[0].text)


@pytest.mark.parametrize("text", ["lines.txt", "prose.txt"])
def test_sweep_and_evaluate_hold_to_the_same(run, home, text):
    flags = ["--text", text, "--task", "bpc", "--language", "english"]
    run("sweep", LOADER, "--model-arg", "path=run/*.pt", *flags, "--out", "swept")
    run("evaluate", "--checkpoint", "late.py:load", "--baseline", "early.py:load", *flags, "--out", "one")
    swept = saslm.read_result("swept/sweep.json").summary
    (compared,) = (saslm.read_result(path).items[0] for path in Path("one").glob("compare*.json"))
    if text == "prose.txt":
        assert (swept["trends"][0]["ahead"], compared["verdict"]) == (["bpc"], "better")
    else:
        assert (
            not any(each["behind"] for each in swept["ranked"]["models"]) and not swept["trends"][0]["behind"]
        )
        assert BOTH in swept["ranked"]["caveats"][0] and BOTH in compared["sentence"]


def test_a_good_tokenizer_alone_beats_no_cheat():
    result = measure_bpc(in_eights(unused=0), TOSSES)
    (item,), (xz,), (figure,) = result.items, result.summary["baselines"], result.summary["figures"]
    assert xz["differences"][0]["high"] < 0
    assert figure["cheats"][0]["value"] == pytest.approx(item["tokens"] * 9 / item["chars"])
    assert result.summary["standings"][0]["outcome"] == "undecided"
    assert "cannot tell that from the best cheat (even guessing" in printed(result)


@pytest.mark.parametrize(("unused", "counts"), [(8, False), (64, True)])
def test_a_lead_that_random_weights_could_have_does_not_count(unused, counts):
    result = measure_bpc(pieces_model("m", "abcd", size=64, unused=unused), PROSE)  # 6 bits, to 6.17 or 7.
    for block in result.items[0]["blocks"]:  # As earlier releases stored them.
        del block["tokens"]
    for summary in (result.summary, read_bpc(result).summary):
        cheat = summary["figures"][0]["cheats"][-1]
        assert (cheat["name"], cheat["p"] < 0.05) == ("even guessing", counts)


def test_one_seed_names_no_winner():
    verses = FIXTURES / "text" / "demo.jsonl"
    result = saslm.compare_tokenizers(["byte", "grapheme"], verses, steps=1, seeds=1)
    assert result.items[0]["bpc"] > 2 * result.items[1]["bpc"]
    then = replace(
        result, items=[{k: v for k, v in item.items() if k != "seed_count"} for item in result.items]
    )
    then = replace(then, summary={**result.summary, "withheld": []})
    for summary in (result.summary, read_bpc(then).summary):
        assert "one seed" in summary["verdict"][0] and not summary["clear"]
        assert [(pair["significant"], pair["p"]) for pair in summary["differences"]] == [(False, 1)]
    assert "grapheme minus byte" not in printed(result)
    (entry,) = saslm.compare([then]).items
    assert (entry["verdict"], entry["p"]) == ("cannot tell", 1) and "one seed" in entry["sentence"]


def test_twins_have_three_seeds_and_equals_name_no_winner():
    result = result_of("bpc", "--demo", "--tokenizer", "byte", "--steps", 1)
    (twin,) = result.items
    assert [each["seed"] for each in twin["seeds"]] == [0, 1, 2]
    gap = {
        "difference": 0.01,
        "low": -1,
        "high": 1,
        "p": 0.7,
        "error": 0.4,
        "n": 8,
        "clusters": 8,
        "test": "t",
    }
    level = replace(
        result,
        items=[twin, twin | {"name": "other", "bpc": twin["bpc"] + 0.01}],
        summary=result.summary
        | {"withheld": [], "differences": [gap | {"first": "byte", "second": "other"}]},
    )
    assert printed(level).startswith("No twin is named the best")


def test_the_measures_are_said_to_disagree_only_where_the_models_differ():
    rivals = [pieces_model("letters", "ab"), pieces_model("pairs", ["ab"], size=8)]
    result = measure_bpc(rivals, documents("abab", "ababab"))
    assert result.summary["disagree"] and "Trust" not in printed(result)
    assert "Trust" in printed(measure_bpc(rivals, documents(*["ab" * count for count in range(5, 15)])))


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["/data/run/step-1", "../models/run/step-2/"], ["step-1", "step-2"]),
        (["/data/a/final", "/data/b/final"], ["a/final", "b/final"]),
        (["org/model", "/data/run/step-1"], ["model", "step-1"]),
    ],
)
def test_models_are_shown_by_short_names(names, shown, capsys):
    result = measure_bpc([priced(name, {"abcd": 3 + n}) for n, name in enumerate(names)], PROSE)
    result.summary["warnings"].append(f"{names[0]} did badly on /data/text.txt.")
    finish(result, None, view.part)
    out, err = capsys.readouterr()
    assert re.findall(r"^(\S+)  +\d", out, re.MULTILINE) == [*shown, "xz"] and "/data" not in out
    assert err.endswith(f"Warning: {shown[0]} did badly on /data/text.txt.\n")
    assert [item["name"] for item in result.items] == names


def counted_in(scheme):
    """A model that has counted which byte follows which in the bundled Sanskrit, written in this scheme."""
    counts = torch.full((BYTES + 1, BYTES + 1), 0.01)
    for verse in VERSES:
        ids = [BYTES, *TOKENIZER.encode(transliterate(verse, "devanagari", scheme))]
        counts.index_put_((torch.tensor(ids[:-1]), torch.tensor(ids[1:])), torch.tensor(1.0), accumulate=True)
    return torch.nn.Embedding.from_pretrained(counts.log()), TOKENIZER, 256


def devanagari():
    return counted_in("devanagari")


def iast():
    return counted_in("iast")


def test_each_checkpoint_is_shown_the_text_in_its_own_script(run, tmp_path):
    (text := tmp_path / "t.txt").write_text(
        transliterate("\n".join(VERSES[:20]), "devanagari", "iast"), "utf-8"
    )
    flags = ["bpc", text, "--checkpoint", f"{__name__}:devanagari", "--checkpoint", f"{__name__}:iast"]
    done = run(*flags, "--json", "-")
    found = json.loads(done.stdout)
    assert found["settings"]["model_scheme"] == ["devanagari", "iast"]
    assert "model-scheme:devanagari,iast" in found["signature"]
    assert "shown to it in Devanagari" in done.stderr
    assert "not on the devanagari that" in " ".join(found["limits"])
    assert result_of(*flags, "--model-scheme", "hk").settings["model_scheme"] == "hk"
    as_given = result_of(*flags, "--lm-eval-windows")
    assert as_given.settings["model_scheme"] is None
    assert as_given.items[0]["bpc"] > 2 * found["items"][0]["bpc"]


@pytest.mark.parametrize(
    ("scheme", "layout", "is_won"),
    [
        ("iast", "{} / {} //\n", True),
        ("devanagari", "{} । {} ॥\n", True),
        ("devanagari", "{}।\n\n{}।।{}।।\n\n", False),
    ],
)
def test_the_shared_run_is_won_by_its_last_checkpoint_or_by_none(
    shared_models, shared_data, tmp_path, scheme, layout, is_won
):
    lines = (shared_data / "metre" / "ramayana.txt").read_text("utf-8").splitlines()[:80]
    halves = [transliterate(line.removesuffix(" //"), "iast", scheme).split(" / ") for line in lines]
    text = "".join(layout.format(*pair, f"1.{n}") for n, pair in enumerate(halves) if len(pair) == 2)
    (tmp_path / "t.txt").write_text(text, "utf-8")
    steps = [("--checkpoint", shared_models / "sanskrit" / f"checkpoint-{step}") for step in (1000, 4731)]
    result = result_of("bpc", tmp_path / "t.txt", *steps[0], *steps[1])
    assert result.items[1]["window"] == 128
    assert result.summary["winners"]["bpc"] == (result.items[1]["name"] if is_won else None)
