"""Every kind of checkpoint that users have, and those that must be refused."""

import gc
import json
import math
import shutil
import weakref

import pytest
import torch
import transformers

from saslm import InputError, load_model
from saslm.lm.fast.trees import Request
from saslm.lm.likelihood import sequence_logprobs
from saslm.lm.load import wrap_model
from tests.models import byte_tokenizer, plain_logprob, save_tiny, tiny_gpt2

REQUEST = Request((5, 6, 7), (8, 9))


def logprob(checkpoint, **options):
    return sequence_logprobs(load_model(str(checkpoint), **options), [REQUEST])[0]


def test_a_folder(tiny_checkpoint):
    assert logprob(tiny_checkpoint) == pytest.approx(plain_logprob(tiny_gpt2(), *REQUEST), abs=1e-4)


def test_device_map_gives_the_same_scores(tiny_checkpoint):
    assert logprob(tiny_checkpoint, device_map="auto") == pytest.approx(logprob(tiny_checkpoint), abs=1e-4)


def test_a_model_spread_over_memory_and_disk(tiny_checkpoint, tmp_path):
    places = {f"transformer.{part}": "cpu" for part in ("wte", "wpe", "h.0", "ln_f")}
    module = transformers.AutoModelForCausalLM.from_pretrained(
        tiny_checkpoint,
        device_map={**places, "lm_head": "cpu", "transformer.h.1": "disk"},
        offload_folder=tmp_path,
    )
    spread, whole = wrap_model(module, byte_tokenizer()), load_model(str(tiny_checkpoint))
    assert sequence_logprobs(spread, [REQUEST]) == pytest.approx([logprob(tiny_checkpoint)], abs=1e-4)
    assert spread.weights_hash == whole.weights_hash


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["lora", "prompt"])
def test_a_peft_adapter_is_applied(tiny_checkpoint, tmp_path, kind):
    import peft

    config = {
        "lora": peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False, fan_in_fan_out=True),
        "prompt": peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3),
    }[kind]
    base = transformers.AutoModelForCausalLM.from_pretrained(tiny_checkpoint)
    adapted = peft.get_peft_model(base, config).eval()
    adapted.save_pretrained(tmp_path)
    with torch.no_grad():
        table = adapted(input_ids=torch.tensor([REQUEST.fed])).logits[0, -2:].log_softmax(-1)
    expected = float(table[0, 8] + table[1, 9])
    assert logprob(tmp_path) == pytest.approx(expected, abs=1e-4)
    assert abs(expected - logprob(tiny_checkpoint)) > 1e-3


def test_a_function_with_arguments():
    model = load_model("tests.models:uniform_bytes", model_args={"window": "16"})
    assert model.window == 16
    assert sequence_logprobs(model, [REQUEST]) == pytest.approx([-2 * math.log(256)])


def test_the_hash_follows_the_weights_and_not_the_path(tmp_path, tiny_checkpoint):
    hashes = [load_model(str(save_tiny(tmp_path, seed=seed))).weights_hash for seed in (0, 1)]
    assert load_model(str(tiny_checkpoint)).weights_hash == hashes[0] != hashes[1]


def test_an_own_class_that_looks_ahead_is_refused():
    class Peeking(torch.nn.Embedding):
        def forward(self, ids):
            return super().forward(ids.roll(-1, 1))

    with pytest.raises(InputError, match="not causal"):
        wrap_model(Peeking(257, 257), byte_tokenizer())


def test_a_tokenizer_larger_than_the_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="257 tokens, more than the model's vocabulary of 100"):
        load_model(str(save_tiny(tmp_path, vocabulary=100)))


def test_missing_weights_are_refused_and_not_made_up(tmp_path):
    config = json.loads((save_tiny(tmp_path) / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({**config, "n_layer": 3}))
    with pytest.raises(InputError, match="not in the checkpoint"):
        load_model(str(tmp_path))


def test_code_in_a_checkpoint_runs_only_when_asked(tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    folder, mark = shutil.copytree(tiny_checkpoint, tmp_path / "own"), tmp_path / "ran"
    (folder / "own.py").write_text(
        f"from transformers import GPT2Config, GPT2LMHeadModel\nopen({str(mark)!r}, 'w').close()\n"
        "class Config(GPT2Config):\n    model_type = 'own'\n"
        "class Model(GPT2LMHeadModel):\n    config_class = Config\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config |= {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="--trust-remote-code"):
        logprob(folder)
    assert not mark.exists()
    assert logprob(folder, trust_remote_code=True) == pytest.approx(logprob(tiny_checkpoint))
    assert mark.exists()


@pytest.mark.parametrize(
    ("checkpoint", "options", "message"),
    [
        ("./no/such/folder", {}, "no such model"),
        ("ckpt.pt", {}, "no such model"),
        ("docs", {}, "module:function"),
        ("tests.models:absent", {}, "no function named absent"),
        ("tests.models:uniform_bytes", {"model_args": {"depth": "2"}}, "depth"),
        ("tests.models:UniformBytes", {}, "no tokenizer"),
        ("tests.models:uniform_bytes", {"device": "cuda:99"}, "no such device"),
        ("tests.models:uniform_bytes", {"device": "tpu"}, "unknown device"),
    ],
)
def test_mistakes_are_named(checkpoint, options, message):
    with pytest.raises(InputError, match=message):
        load_model(checkpoint, **options)


def test_a_runs_checkpoints_share_one_tokenizer_and_none_is_kept_in_memory(tmp_path):
    first = load_model(str(save_tiny(tmp_path / "1", seed=1)))
    sequence_logprobs(first, [REQUEST])
    tokenizer, weights = first.tokenizer, weakref.ref(first.module)
    del first
    gc.collect()
    assert weights() is None
    assert load_model(str(save_tiny(tmp_path / "2", seed=2))).tokenizer is tokenizer
    byte_tokenizer(adds_start=True).save_pretrained(tmp_path / "2")
    assert load_model(str(tmp_path / "2")).tokenizer.adds_start
