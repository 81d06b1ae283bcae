"""On logs that lm-eval itself writes, for a model whose answers are set here."""

import json
import shutil

import pytest

from saslm import InputError, compare

pytest.importorskip("lm_eval")

CHOICE = {"output_type": "multiple_choice", "doc_to_choice": "options", "doc_to_target": "gold"}
TASKS = {
    "plain_sums": CHOICE | {"metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}]},
    "geography": CHOICE | {"metric_list": [{"metric": "acc"}]},
    "recall": {
        "output_type": "generate_until",
        "doc_to_target": "answer",
        "generation_kwargs": {"until": ["\n"]},
        "metric_list": [{"metric": "exact_match"}],
        "filter_list": [
            {"name": "as-is", "filter": [{"function": "take_first"}]},
            {"name": "lower", "filter": [{"function": "lowercase"}, {"function": "take_first"}]},
        ],
    },
    "prose": {
        "output_type": "loglikelihood_rolling",
        "doc_to_target": "answer",
        "metric_list": [{"metric": "word_perplexity"}, {"metric": "bits_per_byte"}],
    },
}


def write_logs(folder, name, known, nats):
    """Evaluate a model that knows the first `known[task]` of each task's 40 answers."""
    from datasets import Dataset
    from lm_eval import simple_evaluate
    from lm_eval.api.model import LM
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    class Scripted(LM):
        def loglikelihood(self, requests):
            knows = [(r.doc_id < known[r.task_name]) == (r.args[1] == " sun") for r in requests]
            return [(-1.0 if right else -2.0, False) for right in knows]

        def generate_until(self, requests):
            return ["sun" if r.doc_id < known[r.task_name] else "sea" for r in requests]

        def loglikelihood_rolling(self, requests):
            return [-nats * (1 + r.doc_id % 3) for r in requests]

    docs = [{"question": f"Q{i}?", "options": ["sun", "sea"], "gold": 0, "answer": "sun"} for i in range(40)]
    common = {"custom_dataset": lambda **_: {"test": Dataset.from_list(docs)}, "test_split": "test"}
    tracker = EvaluationTracker(output_path=str(folder))
    results = simple_evaluate(
        Scripted(),
        model_args=f"pretrained={name}",
        tasks=[
            {"task": task, "doc_to_text": "question", **common, **config} for task, config in TASKS.items()
        ],
        task_manager=TaskManager(include_defaults=False),
        evaluation_tracker=tracker,
        bootstrap_iters=0,
        log_samples=True,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    for task in TASKS:
        tracker.save_results_samples(task_name=task, samples=samples[task])
    return folder


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    root = tmp_path_factory.mktemp("logs")
    models = {
        "base": ({"plain_sums": 30, "geography": 30, "recall": 20}, 1.0),
        "tuned": ({"plain_sums": 15, "geography": 29, "recall": 20}, 1.5),
        "faded": ({"plain_sums": 26, "geography": 26, "recall": 16}, 1.0),
    }
    with pytest.MonkeyPatch.context() as patch:
        # The environment report runs pip, which takes seconds.
        patch.setattr("lm_eval.evaluator.add_env_info", lambda results: None)
        return {name: write_logs(root / name, name, *skill) for name, skill in models.items()}


def test_the_tasks_that_got_worse_are_listed(run, logs, tmp_path):
    shown = run("compare", logs["base"], logs["tuned"], "--check", "--json", tmp_path / "out.json", status=1)
    assert shown.stdout.splitlines()[-1] == "Forgetting: tuned got worse on 2 of 5 tasks: plain_sums, prose."
    entries = {entry["task"]: entry for entry in json.loads((tmp_path / "out.json").read_text())["items"]}
    assert list(entries) == ["geography", "plain_sums", "prose", "recall (as-is)", "recall (lower)"]
    assert (entries["plain_sums"]["difference"], entries["plain_sums"]["p"]) == pytest.approx(
        (-15 / 40, 2**-14)
    )
    reported = json.loads(next(logs["tuned"].rglob("results_*")).read_text())["results"]
    assert entries["prose"]["second_value"] == pytest.approx(reported["prose"]["bits_per_byte,none"])
    assert entries["geography"]["second_value"] == reported["geography"]["acc,none"]


def test_no_loss_passes_the_check(run, logs):
    assert "No forgetting" in run("compare", logs["tuned"], logs["base"], "--check").stdout
    assert "No forgetting" in run("compare", logs["base"], logs["base"], "--check").stdout


def test_a_small_loss_on_every_task_shows_when_they_are_pooled(logs):
    result = compare([logs["base"], logs["faded"]])
    assert {entry["verdict"] for entry in result.items} == {"cannot tell"}
    assert result.summary["losses"] == [{"model": "faded", "task": "all tasks together"}]


def test_a_results_file_or_a_samples_file_serves_as_well(logs):
    for pattern, tasks in (("results_*", 5), ("samples_geography*", 1)):
        assert len(compare([next(logs[name].rglob(pattern)) for name in ("base", "tuned")]).items) == tasks


@pytest.mark.parametrize(
    ("pattern", "old", "new", "cause"),
    [
        ("results_*", '"geography": 0', '"geography": 5', "number of shots of geography differs"),
        ("samples_geo*", '"doc_hash": "', '"doc_hash": "0', "different items"),
        ("samples_geo*", '"acc": 0.0', '"acc": null', "line 30: this sample has no number"),
    ],
)
def test_logs_that_do_not_match_are_refused(logs, tmp_path, pattern, old, new, cause):
    file = next(shutil.copytree(logs["tuned"], tmp_path / "tuned").rglob(pattern))
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        compare([logs["base"], tmp_path / "tuned"])


def test_a_folder_with_no_samples_or_with_several_models_is_refused(logs, tmp_path):
    with pytest.raises(InputError, match="--log_samples"):
        compare([logs["base"], tmp_path])
    with pytest.raises(InputError, match="3 models"):
        compare([logs["base"].parent])
