import json
import random
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import EarlyStoppingCallback, Trainer, TrainerCallback, TrainingArguments

import saslm
from tests.models import UniformBytes, byte_tokenizer, tiny_gpt2
from tests.runs.scripted import BEST, NAN, NO_MEMORY, OPTIONS, outcome, scripted

TEXT = "the soul grows slowly"
INPUTS = {name: value for name, value in OPTIONS.items() if name != "tokenizer"}


@pytest.fixture
def said():
    """Gives the warnings of saslm's so far, with none held back as a repeat."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield lambda: [str(each.message) for each in caught if each.category is saslm.InputWarning]


def test_the_metrics_are_flat_and_as_on_paper():
    found = saslm.metrics(UniformBytes(), byte_tokenizer(), **INPUTS)
    assert (found["bpc"], found["cloze/accuracy"]) == (pytest.approx(8), 1)
    assert found["cloze/accuracy_low"] < 1 and "cloze/accuracy_cheat" in found
    assert {type(value) for value in found.values()} == {float}


def test_each_warning_is_raised_once_for_a_model_though_its_count_changes(said):
    module, tied = UniformBytes(), {"context": "a", "options": ["b", "c"], "correct_option": 0}
    for count in (1, 2, 3):
        items = [tied | {"context": "a" * n} for n in range(1, count + 1)]
        saslm.metrics(module, byte_tokenizer(), items=items, texts=[saslm.Document("one", "a <s> b")])
    ties, spelt = said()
    assert "In 1 item the best options tie" in ties and "The text holds <s>" in spelt
    saslm.metrics(UniformBytes(), byte_tokenizer(), items=items, tasks="cloze")
    assert "In 3 items the best options tie" in said()[2]


def trainer_of(module, folder, **arguments):
    ids, tokenizer = byte_tokenizer().encode(TEXT), byte_tokenizer()
    tokenizer.pad_token = tokenizer.eos_token
    arguments = {"max_steps": 5, "save_steps": 4, "report_to": "none", "use_cpu": True} | arguments
    data = [{"input_ids": ids, "labels": ids}] * 8
    return Trainer(
        module,
        TrainingArguments(folder, learning_rate=1e-2, logging_steps=1, **arguments),
        train_dataset=data,
        eval_dataset=data,
        processing_class=tokenizer,
    )


def jitter(part, arguments, output):
    """Noise from each generator, which is drawn in evaluation mode too, as a user's class may."""
    return output + part.training * (torch.rand(()) + random.random() + np.random.rand()) * output.square()


def train(folder, **options):
    trainer = trainer_of(tiny_gpt2(), folder, report_to="tensorboard")
    trainer.model.transformer.ln_f.register_forward_hook(jitter)
    if options:
        trainer.add_callback(saslm.MetricsCallback(trainer, **options))
    trainer.train()
    (events,) = folder.rglob("events.out.tfevents.*")  # A log after the logger had closed would open another.
    return EventAccumulator(str(events)).Reload(), trainer.model


@pytest.mark.parametrize(("every", "steps"), [(2, [2, 4, 5]), (None, [4, 5])])
def test_the_callback_reaches_tensorboard_and_leaves_training_as_it_was(tmp_path, every, steps):
    (events, module), (plain, twin) = train(tmp_path / "a", every=every, **INPUTS), train(tmp_path / "b")
    bits = events.Scalars("eval/bpc")
    assert [point.step for point in bits] == steps and bits[-1].value < bits[0].value
    assert events.Scalars("eval/cloze/accuracy")
    losses = [[(point.step, point.value) for point in each.Scalars("train/loss")] for each in (events, plain)]
    assert losses[0] == losses[1] and len(losses[0]) == 5
    assert all(map(torch.equal, module.parameters(), twin.parameters()))
    assert [part.training for part in module.modules()] == [part.training for part in twin.modules()]


def wide_llama():
    """Wide enough for oneDNN's multiply, which takes nothing but float32."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 1, "num_attention_heads": 2}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=257, **sizes))


@pytest.fixture
def mixed_precision(monkeypatch):
    """accelerate keeps a run's precision for the whole process."""
    from accelerate.state import AcceleratorState

    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    yield
    AcceleratorState._reset_state(reset_partial_state=True)


def test_under_bf16_the_numbers_are_those_of_the_saved_checkpoint(tmp_path, mixed_precision):
    losses = []
    for is_measured in (False, True):
        trainer = trainer_of(wide_llama(), tmp_path, max_steps=2, save_steps=1, bf16=True)
        if is_measured:
            trainer.add_callback(saslm.MetricsCallback(trainer, **INPUTS))
        trainer.evaluate()  # After this, accelerate wraps the model's forward a second time.
        trainer.train()
        losses.append([entry["loss"] for entry in trainer.state.log_history if "loss" in entry])
    assert losses[0] == losses[1]
    saved = saslm.bits_per_character(str(tmp_path / "checkpoint-2"), INPUTS["texts"]).items[0]["bpc"]
    logged = [entry["eval_bpc"] for entry in trainer.state.log_history if "eval_bpc" in entry]
    with torch.autocast("cpu", torch.bfloat16):  # As in a loop of the user's own.
        in_a_loop = saslm.metrics(trainer.model, byte_tokenizer(), **INPUTS)["bpc"]
        assert torch.is_autocast_enabled("cpu")
    assert [logged[-1], in_a_loop] == pytest.approx([saved, saved], abs=1e-5)


@pytest.mark.parametrize(
    ("setting", "off"), [("cuda.matmul.allow_tf32", False), ("fp32_precision", "ieee")], ids=["old", "new"]
)
def test_tf32_is_off_while_measuring_and_then_still_obeys_its_switch(setting, off):
    """In a process of its own, since PyTorch cannot unset what a script has set."""
    script = f"""
import torch, saslm
from tests.runs.small import seeded
b, (module, tokenizer, _), seen = torch.backends, seeded(), set()
def state(): return tuple(op.fp32_precision for op in (b.cuda.matmul, b.cudnn.rnn, b.cudnn.conv))
module.register_forward_hook(lambda *_: seen.add(state()))
b.{setting} = {"tf32" if off else True!r}
saslm.bits_per_character(module, [saslm.Document("a", "rama")], tokenizer=tokenizer)
assert (seen, state()) == ({{("ieee",) * 3}}, ("tf32",) * 3), (seen, state())
b.{setting} = {off!r}
assert state()[0] == "ieee"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


def test_a_model_that_runs_only_under_autocast_keeps_it():
    module = wide_llama()
    exact = saslm.metrics(module, byte_tokenizer(), **INPUTS)["bpc"]
    module.model.layers[0].mlp.bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        assert saslm.metrics(module, byte_tokenizer(), **INPUTS)["bpc"] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("vocabulary", "options", "message"),
    [(257, {"start_token": "<nothing>"}, "not one token"), (100, {}, "more than the model's vocabulary")],
)
def test_what_does_not_fit_is_refused_when_the_callback_is_made(tmp_path, vocabulary, options, message):
    with pytest.raises(saslm.InputError, match=message):
        saslm.MetricsCallback(trainer_of(tiny_gpt2(vocabulary=vocabulary), tmp_path), **options, **INPUTS)


def test_a_metric_that_is_not_measured_is_refused_before_the_first_step(tmp_path):
    trainer, _ = scripted(tmp_path, [8], **BEST | {"metric_for_best_model": "bpc-urdu"})
    trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    with pytest.raises(saslm.InputError, match="choose among cloze/accuracy, bpc"):
        trainer.train()
    assert trainer.state.global_step == 0


@pytest.mark.parametrize("order", ["added last", "added first", "given first", "given last"])
def test_the_best_checkpoint_is_kept_and_training_stops_early(tmp_path, order):
    bits, stopping = [10, 8, 9, 8.5, 7.5, 7.5], EarlyStoppingCallback(2)
    given = [saslm.MetricsCallback(**OPTIONS), stopping]
    given = {"added last": [stopping], "added first": [], "given first": given, "given last": given[::-1]}
    trainer, heard = scripted(tmp_path, bits, given[order], save_total_limit=1, **BEST)
    if order.startswith("added"):
        trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    if order == "added first":
        trainer.add_callback(stopping)
    trainer.train()
    assert outcome(trainer) == [4, "checkpoint-2", 8]
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint-2"]
    assert heard == [(1, 10), (2, 8), (3, 9), (4, 8.5), "closed"]
    assert trainer.evaluate()["eval_bpc"] == pytest.approx(8) and heard[-1] == "closed"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"greater_is_better": None}, [6, "checkpoint-4", 8]),
        ({"metric_for_best_model": "bpc", "eval_on_start": True}, [6, "checkpoint-4", 8]),
        ({"sets": ["news", "verse"]}, [6, "checkpoint-4", 8]),
        ({"save_strategy": "best"}, [6, "checkpoint-4", 8]),
        ({"eval_strategy": "epoch", "save_strategy": "epoch"}, [8, "checkpoint-4", 8]),
        ({"metric_for_best_model": "cloze/accuracy", "greater_is_better": None}, [3, "checkpoint-1", 11]),
        ({"metric_for_best_model": "loss"}, [10, "checkpoint-10", 7.5]),
    ],
)
def test_the_trainers_other_ways_to_choose(tmp_path, arguments, expected):
    bits = [11, 9, 10, 8, 9, 9, 9, 9, 9, 7.5]
    trainer, _ = scripted(tmp_path, bits, [EarlyStoppingCallback(2)], **BEST | arguments)
    trainer.add_callback(saslm.MetricsCallback(trainer, every=5, **OPTIONS))
    trainer.train()
    assert outcome(trainer) == expected


def test_a_failed_measurement_ends_no_run_is_never_the_best_and_is_said_once(tmp_path, said):
    bits = [NAN, 9, NO_MEMORY, NAN, 8, 8.5, 7.5]
    trainer, heard = scripted(tmp_path, bits, [EarlyStoppingCallback(1)], **BEST)
    trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    trainer.train()
    assert outcome(trainer) == [6, "checkpoint-5", 8]
    assert heard == [(2, 9), (5, 8), (6, 8.5), "closed"]
    (warning,) = said()
    assert "at step 1" in warning and "nan" in warning.lower()


class StopsUnseen(TrainerCallback):
    def on_epoch_end(self, args, state, control, **others):
        control.should_training_stop = True


@pytest.mark.parametrize(
    ("arguments", "steps"),
    [
        ({"save_steps": 3}, [3, 4]),
        ({"save_strategy": "epoch"}, [2, 4]),
        (BEST | {"save_strategy": "best", "metric_for_best_model": "loss"}, [1, 2, 3, 4]),
        ({"save_strategy": "no"}, [4]),
        ({"save_strategy": "no", "callbacks": [StopsUnseen()]}, [2]),
    ],
)
def test_a_checkpoint_has_its_own_steps_metrics_and_the_last_come_before_the_end(tmp_path, arguments, steps):
    bits = [11, 10, 9, 8]
    trainer, heard = scripted(tmp_path, bits, **arguments)
    trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    trainer.train()
    assert heard == [*((step, bits[step - 1]) for step in steps), "closed"]
    states = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("*/trainer_state.json"))]
    last = [[entry for entry in state["log_history"] if "eval_bpc" in entry][-1] for state in states]
    assert [entry["step"] for entry in last] == ([] if arguments.get("save_strategy") == "no" else steps)


def test_every_rank_has_the_metric_and_stops_or_is_refused_with_the_first(tmp_path):
    ranks = [
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    command = [sys.executable, "-m", "torch.distributed.run", *ranks, "-m", "tests.runs.scripted", tmp_path]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], timeout=240)
    assert ran.returncode == 0, ran.stderr
    first, second = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in (0, 1))
    assert first == second and first["outcome"] == [5, "checkpoint-3", 8] and first["refused"]
    assert ran.stderr.count("could not measure") == 1
