"""A run as trainers leave it: names in many spellings, a final model, and checkpoints that are deleted."""

import json
import shutil
from pathlib import Path

import pytest
import transformers

import saslm
from saslm.lm.load import load_model
from saslm.lm.spec import ModelSpec
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.steps import Host
from saslm.runs.sweep.checkpoints import find_checkpoints
from saslm.runs.sweep.run import sweep as sweep_function
from tests.models import START, byte_tokenizer, save_tiny, tiny_gpt2
from tests.runs.test_sweep import LETTERS, home, save_run, sweep

__all__ = ["home"]


def laid_out(folder, names):
    for name in names:
        path = Path(folder, name) if name.endswith((".pt", ".ckpt")) else Path(folder, name, "config.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    return find_checkpoints([folder], {}, ModelSpec(""))


@pytest.mark.parametrize(
    ("folder", "counts", "steps"),
    [
        ("babylm", "word", {"chck_9M": 9e6, "chck_10M": 1e7, "chck_1000M": 1e9}),
        ("tokens-seen", "token", {"500M": 5e8, "1B": 1e9, "1.5B": 1.5e9}),
        ("r", "word or token", {"checkpoint-500k": 5e5, "checkpoint-2M": 2e6}),
        ("r", "token", {"gpt-900M-tokens": 9e8, "gpt-2B-tokens": 2e9}),
        ("r", "epoch", {"epoch_0.5": 0.5, "epoch_3": 3, "epoch_10": 10, "final": None}),
        ("r", "epoch", {"epoch1_step90.pt": 1, "epoch1_step100.pt": 1, "epoch2_step90.pt": 2}),
        ("r", "step", {"epoch=2-step=500-val_loss=1.9.ckpt": 500, "epoch=10-step=1800.ckpt": 1800}),
        ("r", "step", {"step_900": 900, "step_1.5k": 1500, "step_1M": 1e6}),
        ("r", "step", {"model_000500.pt": 500, "model_001000.pt": 1000, "best.pt": None, "last.pt": None}),
        ("r", "step", {"step_500": 500, "step_1,000": 1000, "step_12,000": 12000}),
        ("r", "epoch", {"epoch_1_step_500": 1, "epoch_1_step_1000": 1, "epoch_1_end": 1}),
        ("r", "step", {"iter_0000500": 500, "iter_0001000": 1000}),
        ("steps-5000", "step", {"mygpt_900.pt": 900, "mygpt_1000.pt": 1000, "mygpt_final.pt": None}),
        ("r", "step", {"checkpoints/900": 900, "checkpoints/1000": 1000, "final/model.pt": None}),
        ("seed-1", "step", {"checkpoint-5": 5, "checkpoint-10": 10, "": None}),
        ("10-epochs", "step", {"checkpoints/step5": 5, "checkpoints/step10": 10, "": None}),
    ],
)
def test_one_run_is_put_in_order(home, folder, counts, steps):
    found = laid_out(folder, [*steps, *["optim_000500_rank0.pt"] * ("model_000500.pt" in steps)])
    assert [(each.label, each.step) for each in found] == list(steps.items())
    assert {(each.run, each.counts) for each in found} == {(folder, counts)}


@pytest.mark.parametrize(
    "runs",
    [
        [["seed-1"], ["seed-2"]],
        [["batch-32"], ["batch-64"]],
        [["pythia-160m"], ["pythia-70m"]],
        [["gpt-2"], ["llama-3"], ["mine"]],
        [["a-step-1", "a-step-2", "a-final"], ["b-step-1", "b-step-2"]],
        [["step-1-seed-1", "step-2-seed-1"], ["step-1-seed-2", "step-2-seed-2"]],
        [["checkpoint-1", "checkpoint-2"], ["other"]],
    ],
)
def test_models_that_only_share_a_folder_are_not_one_run(home, runs):
    found = laid_out("models", [name for run in runs for name in run])
    assert [
        [each.name for each in found if each.run == run] for run in dict.fromkeys(e.run for e in found)
    ] == runs
    assert all(each.step is None for each in found if [each.name] in runs)


@pytest.mark.parametrize(
    ("known", "trend", "ranked"),
    [
        (24, "improving: from ckpt-200.pt to ckpt-3000.pt", 3),
        (12, "improving: from ckpt-200.pt to ckpt-3000.pt", 3),
        (1, "getting worse: from ckpt-3000.pt to last.pt", 4),
    ],
    ids=["the last again", "an earlier one again", "other weights"],
)
def test_a_final_model_comes_last_unless_it_repeats_a_checkpoint(run, home, known, trend, ranked):
    save_run("run", {200: 12})
    Path("run/last.pt").write_text(str(known))
    assert trend in sweep(run).stdout
    result = saslm.read_result("out/sweep.json")
    assert len(result.summary["ranking"]) == len({entry["model"] for entry in result.items}) == ranked


def test_the_curves_say_what_they_count(run, home):
    for step, name in {10: "chck_1M", 200: "chck_10M", 3000: "chck_100M"}.items():
        Path(f"run/ckpt-{step}.pt").rename(f"run/{name}.pt")
    assert "from 10M words" in " ".join(sweep(run, "--task", "next").stdout.split())
    page = Path("out/report.html").read_text("utf-8")
    assert "Words seen run from left to right" in page and "from 10M words" in page


def test_a_deleted_checkpoint_keeps_its_results_until_the_items_change(run, home):
    sweep(run)
    before = saslm.read_result("out/sweep.json")
    Path("run/ckpt-10.pt").unlink()
    ran = sweep(run)
    after = saslm.read_result("out/sweep.json")
    assert (after.items, after.signature) == (before.items, before.signature)
    assert "The files of ckpt-10.pt are gone" in ran.stdout and "Loading" not in ran.stderr
    ran = sweep(run, "--limit", 12)
    assert "ckpt-10.pt" not in ran.stdout and "other items or settings: ckpt-10.pt" in ran.stderr


def test_an_earlier_training_in_the_same_folder_is_not_brought_back(run, home):
    sweep(run, "--task", "next")
    shutil.rmtree("run")
    save_run("run", {5: 1})
    assert "There is one checkpoint, ckpt-5.pt" in sweep(run, "--task", "next").stdout


def test_a_checkpoint_deleted_during_the_sweep_is_not_looked_up(run, home):
    for step in (1, 2, 3):
        save_tiny(Path("tiny", f"checkpoint-{step}"), seed=step)
    asked = []

    def load(spec):
        asked.append(Path(spec.checkpoint).name)
        shutil.rmtree("tiny/checkpoint-1", ignore_errors=True)
        return load_model(spec)

    plan = Plan(ModelSpec(""), items=("items.jsonl",), tasks=("next",))
    result = sweep_function(["tiny"], {}, plan, Path("out"), Host(load=load)).result
    assert [each["cause"] for each in result.summary["checkpoints"]] == ["its files are gone", None, None]
    assert asked == ["checkpoint-3", "checkpoint-2"]
    assert "no such checkpoint" in run("sweep", "tiny/checkpoint-1", "--out", "out", status=2).stderr
    shutil.rmtree("tiny/checkpoint-2")
    sweep_function(["tiny/checkpoint-2", "tiny/checkpoint-3"], {}, plan, Path("out"), Host(load=load))
    assert len(asked) == 2 and saslm.read_result("out/sweep.json").items == result.items


def test_a_changed_loader_has_all_scored_again(run, home):
    def values(change):
        Path("own.py").write_text(
            "from tests.runs.test_sweep import partly_learned\n"
            "def load(path):\n"
            "    table, *rest = partly_learned(path)\n"
            f"    table.register_forward_hook(lambda _, ids, logits: {change} * logits)\n"
            "    return table, *rest\n"
        )
        flags = ["--model-arg", "path=run/*.pt", "--items", "items.jsonl", "--task", "next", "--out", "out"]
        run("sweep", "own.py:load", *flags)
        return {entry["step"]: entry["value"] for entry in saslm.read_result("out/sweep.json").items}

    assert values(1)[3000] == 1
    Path("run/ckpt-10.pt").unlink()
    assert values(-1) == {200: pytest.approx(0.5 / 24), 3000: 0}


def test_renamed_checkpoints_are_one_run_if_their_logs_begin_alike(home):
    for name, step, loss in (("late", 20, 5.0), ("early", 10, 5.0), ("rival", 30, 6.0)):
        laid_out("r", [name])
        state = {"global_step": step, "log_history": [{"loss": loss}]}
        Path("r", name, "trainer_state.json").write_text(json.dumps(state))
    assert [(each.name, each.run) for each in laid_out("r", [])] == [
        ("early", "r"),
        ("late", "r"),
        ("rival", "rival"),
    ]


def test_a_real_trainers_folder_is_swept_as_it_grows_and_rotates(run, home):
    tokenizer, shown = byte_tokenizer(bos_token=START, pad_token=START), []
    rows = [{"input_ids": (ids := tokenizer.encode(LETTERS + "\n" + LETTERS)), "labels": ids}] * 8

    class Sweeping(transformers.TrainerCallback):
        def on_save(self, *_, **__):
            shown.append(run("sweep", "seed-1", "--text", "text.txt", "--task", "bpc", "--out", "out"))

    settings = {
        "max_steps": 12,
        "save_steps": 4,
        "logging_steps": 4,
        "save_total_limit": 1,
        "learning_rate": 0.01,
    }
    arguments = transformers.TrainingArguments("seed-1", report_to=[], disable_tqdm=True, **settings)
    trainer = transformers.Trainer(
        tiny_gpt2(window=64),
        arguments,
        train_dataset=rows,
        processing_class=tokenizer,
        callbacks=[Sweeping()],
    )
    trainer.train()
    trainer.save_model()
    Sweeping().on_save()
    assert [each.stderr.count("Loading") for each in shown] == [1, 1, 1, 1]
    assert (
        "The run is still improving: from checkpoint-8 to checkpoint-12 it gained on bits per character. "
        "The final model, seed-1, has the weights of checkpoint-12, which count once. "
        "The files of checkpoint-4 and checkpoint-8 are gone, so the stored results are used."
    ) in " ".join(shown[-1].stdout.split())
    assert [entry["step"] for entry in saslm.read_result("out/sweep.json").items] == [4, 8, 12]


def test_an_adapters_files_include_its_bases(home):
    save_tiny(Path("base"))
    Path("adapter").mkdir()
    Path("adapter/adapter_config.json").write_text('{"base_model_name_or_path": "base"}')
    assert Path("base/model.safetensors") in ModelSpec("adapter").files()
