"""A model is more than its weights: the user's code, and a tokenizer that lies elsewhere."""

import json
import math
import pickle
import sys
from pathlib import Path

import pytest

import saslm
from saslm import InputError, load_model, read_result
from saslm.lm.model import describe
from saslm.lm.spec import ModelSpec
from saslm.tasks import registry
from saslm.tasks.custom import own_code_digest
from tests.lm.test_formats import save_lora, save_nanogpt
from tests.models import byte_tokenizer, tiny_gpt2, tiny_llama
from tests.user import result_of, run

LOADER = """
from own_model import Uniform
from tests.runs.small import Bytes

def load(path=""):
    return Uniform(), Bytes(), 64
"""
MODEL = """
import torch
from own_parts.sizes import ALLOWED

class Uniform(torch.nn.Module):
    def forward(self, ids):
        return (torch.arange(257) < ALLOWED).float().log().expand(*ids.shape, 257)
"""
INPUTS = ("--text", "text.txt", "--task", "bpc", "--language", "english")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("text.txt").write_text("the soul grows slowly\n")


def save_code(folder, allowed):
    """A model that finds each of the first so many bytes equally likely."""
    Path(folder, "own_parts").mkdir(parents=True, exist_ok=True)
    Path(folder, "own_loader.py").write_text(LOADER)
    Path(folder, "own_model.py").write_text(MODEL)
    Path(folder, "own_parts/sizes.py").write_text("from .number import ALLOWED\n")
    Path(folder, "own_parts/number.py").write_text(f"ALLOWED = {allowed}\n")


def bits(folder):
    (path,) = Path(folder).rglob("bpc.json")
    return read_result(path).items[0]["bpc"]


@pytest.mark.parametrize("loader", ["own_loader:load", "own_loader.py:load"])
def test_a_sweep_scores_again_after_a_change_to_what_its_loader_imports(loader):
    Path("step-1.pt").touch()
    command = ("sweep", loader, "--model-arg", "path=step-*.pt", *INPUTS, "--out", "out")
    save_code(".", 128)
    run(*command)
    assert bits("out") == pytest.approx(7)
    Path("train.py").write_text("# No part of the model.\n")
    assert "Already scored" in run(*command).stderr
    save_code(".", 256)
    run(*command)
    assert bits("out") == pytest.approx(8)


def test_an_evaluation_does_not_keep_the_numbers_of_other_code():
    command = ("evaluate", "--checkpoint", "own_loader:load", *INPUTS, "--out", "out")
    save_code(".", 128)
    run(*command)
    save_code(".", 256)
    assert "code hash was" in " ".join(run(*command, status=2).stderr.split())
    run(*command, "--restart")
    assert bits("out") == pytest.approx(8)


def test_predictions_are_not_continued_by_other_code_and_every_signature_names_it():
    model = ("--checkpoint", "own_loader:load")
    predict = ("predict", *model, "--samples", 1, "--max-new-tokens", 2, "--out", "out.jsonl")
    Path("items.jsonl").write_text(json.dumps({"context": "a", "options": ["b", "c"], "correct_option": 0}))
    commands = [("bpc", "text.txt", *model), ("score", *model, "--items", "items.jsonl")]
    save_code(".", 128)
    run(*predict)
    before = {result_of(*command).signature for command in commands}
    save_code(".", 256)
    assert "code was" in " ".join(run(*predict, status=2).stderr.split())
    assert before.isdisjoint(result_of(*command).signature for command in commands)


def test_two_loaders_each_get_their_own_module_of_one_name():
    for name, allowed in {"a": 128, "b": 256, "c": 128}.items():
        save_code(name, allowed)
    flags = [part for name in "abca" for part in ("--checkpoint", f"{name}/own_loader.py:load")]
    result = result_of("bpc", "text.txt", *flags)
    assert [entry["bpc"] for entry in result.items] == pytest.approx([7, 8, 7, 7])
    first, second, copy, _ = (model["code_hash"] for model in result.settings["models"])
    assert first == copy != second


def test_a_class_that_no_import_names_and_its_settings_count_as_code():
    Path("unnamed.py").write_text(MODEL.replace("from own_parts.sizes import ALLOWED", "ALLOWED = 256"))
    Path("by_name.py").write_text(
        "import importlib\nfrom tests.runs.small import Bytes\n"
        "def load():\n    module = importlib.import_module('unnamed').Uniform()\n"
        "    module.heads = int(open('heads.txt').read())\n    return module, Bytes()\n"
    )
    hashes = set()
    for heads, more in ((2, ""), (4, ""), (4, "# changed\n")):
        Path("heads.txt").write_text(str(heads))
        Path("unnamed.py").write_text(Path("unnamed.py").read_text() + more)
        hashes.add(load_model("by_name.py:load").code_hash)
    assert len(hashes) == 3


def test_a_plain_checkpoint_has_no_code_and_its_own_tokenizer(tiny_checkpoint):
    assert not {"code_hash", "tokenizer_folder"} & describe(load_model(str(tiny_checkpoint))).keys()


@pytest.mark.parametrize("place", ["out", "data/gita", "."])
def test_a_sweep_scores_again_after_nanogpts_characters_change(tmp_path, place):
    save_nanogpt(tmp_path)
    meta = Path("data/gita/meta.pkl").rename(Path(place, "meta.pkl"))
    run("sweep", "out/ckpt.pt", *INPUTS, "--out", "swept")
    before, letters = bits("swept"), pickle.loads(meta.read_bytes())["stoi"]
    meta.write_bytes(pickle.dumps({"stoi": {letter: 99 - index for letter, index in letters.items()}}))
    run("sweep", "out/ckpt.pt", *INPUTS, "--out", "swept")
    assert before != bits("swept") == result_of("bpc", "text.txt", "--checkpoint", "out").items[0]["bpc"]


def test_the_digest_of_a_users_tasks_follows_their_code(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    found = []
    for verdict in (True, False, True):
        Path("own_checks.py").write_text(f"RIGHT = {verdict}\n")
        Path("mine.py").write_text(
            "import saslm\ndef check(reply, answer):\n    import own_checks\n    return own_checks.RIGHT\n"
            "saslm.task('my-task', 'Answer.', check=check)(lambda text: [])\n"
        )
        registry.load_task_file("mine.py")
        found.append(own_code_digest(["My task", "metre", "a mere label"]))
    assert found[0] == found[2] != found[1] and own_code_digest(["metre", "a mere label"]) is None
    for verdict in (True, False):  # As in a notebook, where there is no file.
        exec(f"saslm.task('my-task', 'Answer.', check=lambda *_: {verdict})(list)", {"saslm": saslm})
        found.append(own_code_digest(["my-task"]))
    assert len(set(found)) == 4


def test_a_checkpoint_with_no_tokenizer_uses_its_runs(tiny_checkpoint):
    tiny_gpt2().save_pretrained("run/checkpoint-5")
    with pytest.raises(InputError, match="holds no tokenizer"):
        load_model("run/checkpoint-5")
    byte_tokenizer().save_pretrained("run")
    borrowed, own = (
        result_of("bpc", "text.txt", "--checkpoint", name) for name in ("run/checkpoint-5", tiny_checkpoint)
    )
    assert borrowed.items[0]["bpc"] == own.items[0]["bpc"] != pytest.approx(math.log2(257))
    assert Path(borrowed.settings["models"][0]["tokenizer_folder"]).name == "run"
    assert Path("run/tokenizer.json").resolve() in ModelSpec("run/checkpoint-5").files()
    run("sweep", "run", *INPUTS, "--out", "out")
    assert bits("out") == own.items[0]["bpc"]


def test_a_runs_tokenizer_that_is_plainly_anothers_is_refused():
    tiny_gpt2(vocabulary=1000).save_pretrained("models/one")
    byte_tokenizer().save_pretrained("models")
    with pytest.raises(InputError, match="257 tokens for the model's 1,000"):
        load_model("models/one")


@pytest.mark.filterwarnings("ignore:::peft")
def test_an_adapter_takes_its_folders_tokenizer_only_if_a_trainer_left_it_there():
    for part in tiny_llama():
        part.save_pretrained("base")
    save_lora("base", "run/checkpoint-5")
    byte_tokenizer().save_pretrained("run")
    assert load_model("run/checkpoint-5").tokenizer.size == 259
    Path("run/checkpoint-5/trainer_state.json").write_text(json.dumps({"global_step": 5}))
    assert load_model("run/checkpoint-5").tokenizer.size == 257
