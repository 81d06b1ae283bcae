"""The folders that lm-evaluation-harness writes with `--log_samples`."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from saslm.comparison.item_scores import Run, Scored, TaskScores, add_item, checked_pair
from saslm.errors import InputError
from saslm.files.result import digest, read_json
from saslm.files.rows import Row, read_rows
from saslm.scoring.measures import ACCURACY
from saslm.stats.figure import SHARE, Measure
from saslm.stats.samples import shares

KIND = "lm-eval"

_SAMPLES = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+))?\.jsonl(?:\.gz)?")
_RESULTS = re.compile(r".*_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+)\.json")
_PREFERRED = ("acc", "exact_match", "acc_norm", "bits_per_byte")
_BITS_PER_BYTE = Measure("bits_per_byte", "bits per byte", unit="bits", lower_is_better=True)
_LOSS = Measure("loss", "loss", unit="nats", lower_is_better=True)
_REMEDY = "Run lm-eval with --log_samples and --output_path, and give that folder."


def is_harness_log(path: Path) -> bool:
    return path.is_dir() or bool(
        _SAMPLES.fullmatch(path.name) or (_RESULTS.fullmatch(path.name) and _beside(path))
    )


def read_harness_log(path: Path) -> Run:
    """Each task's latest run, from a folder, a `results_TIME.json` or a samples file."""
    files = sorted(path.rglob("samples_*")) if path.is_dir() else _beside(path) or [path]
    logs = [(file, named) for file in files if (named := _SAMPLES.fullmatch(file.name))]
    if not logs:
        raise InputError("this folder holds no samples_TASK.jsonl from lm-eval", _REMEDY, path=path)
    if len(models := sorted({file.parent.name for file, _ in logs})) > 1:
        cause = f"this folder holds the logs of {len(models)} models ({', '.join(models)})"
        raise InputError(cause, "Name each model's own folder, the base model's first.", path=path)
    latest = {
        named["task"]: (file, named["time"])
        for file, named in sorted(logs, key=lambda log: log[1]["time"] or "")
    }
    warnings = (
        [f"{path} holds several runs of a task; the latest is used."] if len(latest) < len(logs) else []
    )
    tasks, model = {}, ""
    for name, (file, time) in sorted(latest.items()):
        settings = _settings(file, time)
        model = str(settings.get("model_name") or model)
        by_filter: dict[str, list[Row]] = {}
        for row in read_rows(file):
            by_filter.setdefault(str(row.fields.get("filter")), []).append(row)
        for answer_filter, rows in by_filter.items():
            label = name if len(by_filter) == 1 else f"{name} ({answer_filter})"
            if task := _task(name, rows, settings):
                tasks[label] = task
            else:
                warnings.append(f"{label} is left out: its metrics have no value for a single item.")
    return Run(model, str(path), KIND, tasks, warnings)


def _beside(results: Path) -> list[Path]:
    named = _RESULTS.fullmatch(results.name)
    return sorted(results.parent.glob(f"samples_*_{named['time']}.jsonl*")) if named else []


def _settings(samples: Path, time: str | None) -> Mapping[str, Any]:
    found = next(samples.parent.glob(f"*_{time}.json"), None)
    settings = read_json(found) if found else {}
    return settings if isinstance(settings, dict) else {}


def _task(name: str, rows: Sequence[Row], settings: Mapping[str, Any]) -> TaskScores | None:
    def setting(key: str) -> Any:
        return settings[key].get(name) if isinstance(settings.get(key), dict) else None

    first = rows[0].fields
    if "doc_id" not in first:
        raise rows[0].error("this is not a sample that lm-eval logged (it has no doc_id)", _REMEDY)
    metrics = (
        [m for m in first["metrics"] if isinstance(m, str)] if isinstance(first.get("metrics"), list) else []
    )
    metric = next((m for m in (*_PREFERRED, *metrics) if _value(m, first.get(m))), None)
    if metric is None:
        return None
    values = []
    for row in rows:
        if not (value := _value(metric, row.fields.get(metric))):
            raise row.error(f"this sample has no number for {metric}", _REMEDY)
        values.append(value)
    directions = setting("higher_is_better")
    higher = not (isinstance(directions, dict) and directions.get(metric) is False)
    rules = {"metric": metric, "filter": first.get("filter"), "task version": setting("versions")}
    rules = {
        key: value
        for key, value in (rules | {"number of shots": setting("n-shot")}).items()
        if value is not None
    }
    measure = _measure(metric, higher)
    task = TaskScores((measure,), rules, {"prompt": digest(first.get("prompt_hash"))})
    for row, pair in zip(rows, values, strict=True):
        doc = row.fields.get("doc")
        question = {
            "document": row.fields.get("doc_hash") or digest(doc),
            "target": str(row.fields.get("target")),
        }
        document = doc.get("document") if isinstance(doc, dict) else None
        with row.placing_errors():
            scores = {measure.name: _score(measure, row.fields.get("doc_id"), pair)}
            item = Scored(scores, question, document if isinstance(document, str) else None)
            add_item(task, row.fields.get("doc_id"), item)
    return task


def _score(measure: Measure, item_id: object, pair: tuple[float, float]) -> float | tuple[float, float]:
    """A credit where the measure is a share, and otherwise the total with its weight."""
    total, _ = checked_pair(item_id, *pair)
    if measure.unit == SHARE and not 0 <= total <= 1:
        raise InputError(f"item {item_id} has {total} for {measure.label}, not 0 to 1", "Run it again.")
    return total if measure.unit == SHARE else pair


def _value(metric: str, logged: Any) -> tuple[float, float] | None:
    """A sample's total and weight. The perplexities are logged as log-likelihoods, not as themselves."""
    if metric == "bits_per_byte" and isinstance(logged, list) and len(logged) == 2:
        numbers = all(isinstance(part, int | float) for part in logged)
        return (-logged[0] / math.log(2), logged[1]) if numbers else None
    if isinstance(logged, int | float):
        return (-logged if metric == "perplexity" else float(logged)), 1.0
    return None


def _measure(metric: str, higher_is_better: bool) -> Measure:
    if metric.startswith(("acc", "exact_match", "pass@")) or metric.endswith("_acc"):
        return ACCURACY if metric == "acc" else Measure(metric, metric, sample=shares)
    known = {"bits_per_byte": _BITS_PER_BYTE, "perplexity": _LOSS}
    return known.get(metric) or Measure(metric, metric, unit="", lower_is_better=not higher_is_better)
