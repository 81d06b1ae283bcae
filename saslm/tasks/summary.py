"""What a `grade` result holds, how its figures follow from its entries, and how a stored one is read."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict, cast

from saslm.files.fields import is_blank
from saslm.files.result import Result
from saslm.files.shapes import ShapeError, checked
from saslm.items.item import Item
from saslm.stats.intervals import Estimate, StoredEstimate, proportion, ratio
from saslm.stats.wording import counted
from saslm.tasks.coverage import Coverage, answered_in_words, coverage, unwritten_rows
from saslm.tasks.registry import known_task
from saslm.tasks.sampling import grouped
from saslm.tasks.task import Baseline, Outcome, Pooled, Task

# Where this many replies cannot be read, the accuracy says more of their format than of knowledge.
UNREADABLE_SHARE, FEWEST_UNREADABLE = 0.25, 3
FREE_SAMPLES = "free"  # the measure that is the accuracy of free samples alone
KNOWN_WORDS = "known_words"  # the word check's measure, which rises with training in any task
UNNAMED = "unnamed model"  # of rows that name none, beside rows that do


class Entry(TypedDict):
    """A graded row. The row's own fields, and its task's facts, stand beside these."""

    task: str
    outcome: Outcome
    id: NotRequired[Any]
    detail: NotRequired[str]
    counted: NotRequired[bool]
    input: NotRequired[Any]
    answer: NotRequired[Any]
    prediction: NotRequired[Any]
    document: NotRequired[str | int | None]
    cluster: NotRequired[Any]  # shared by rows that repeat each other
    measures: NotRequired[dict[str, tuple[float, float]]]  # numerator and denominator


class StoredBaseline(TypedDict):
    name: str
    accuracy: float


class MeasureFigures(StoredEstimate):
    label: str
    baseline: StoredBaseline | None
    lower_is_better: NotRequired[bool]
    signature: NotRequired[str]


class TaskFigures(TypedDict):
    """`n` is correct + wrong + unscored; `apart` counts the rows outside n. With no n, no accuracy."""

    n: int
    correct: int
    wrong: int
    unscored: int
    apart: int
    accuracy: StoredEstimate | None
    baseline: StoredBaseline | None


class Verdicts(TypedDict):
    """`beats_baseline` is true if the whole interval is on the better side.

    It is None with no baseline, and where the task's verdict is withheld.
    """

    beats_baseline: bool | None
    rises_with_training: bool


class MeasureSummary(MeasureFigures, Verdicts):
    pass


class TaskSummary(TaskFigures, Verdicts, Coverage):
    withheld: str | None  # why there is no verdict, in words
    measures_format: bool
    measures: dict[str, MeasureSummary]


class WordsSummary(TypedDict):
    """The word check. `real_verse` has its measures for real verse; the lists name tasks."""

    checked: bool
    statement: str
    real_verse: dict[str, StoredEstimate]
    fewer_known_words: list[str]
    more_copied: list[str]


class BadRow(TypedDict):
    line: int | None
    cause: str


class ModelSummary(Coverage):
    tasks: dict[str, TaskSummary]
    words: WordsSummary | None


class Summary(ModelSummary):
    """With several models, each has its figures in `models`, and `tasks` is empty. With one, `models` is."""

    rows: int
    models: dict[str, ModelSummary]
    bad_rows: list[BadRow]
    warnings: list[str]


class Settings(TypedDict):
    model: str | None
    scheme: str | None
    rules: dict[str, str]


class _StoredTask(TaskFigures):
    measures: dict[str, MeasureFigures]


class _StoredModel(TypedDict):
    """What every release has written. The verdicts are drawn again from these figures."""

    tasks: dict[str, _StoredTask]
    words: NotRequired[WordsSummary | None]
    asked: NotRequired[int]


class _StoredSummary(_StoredModel):
    models: NotRequired[dict[str, _StoredModel]]
    bad_rows: NotRequired[list[BadRow]]
    warnings: NotRequired[list[str]]


@dataclass(frozen=True)
class Grades:
    """`recounted` is true where the stored summary was missing, or disagreed with the entries."""

    summary: Summary
    entries: list[Entry]
    recounted: bool


@dataclass(frozen=True)
class Figures:
    """One model's figures in one task, before any verdict is drawn from them."""

    task: Task | None
    accuracy: TaskFigures
    measures: Mapping[str, MeasureFigures]


def task_figures(task: Task, graded: Sequence[tuple[Item, Entry]]) -> Figures:
    entries = [entry for _, entry in graded]
    in_n = [item for item, entry in graded if is_counted(entry)]
    measured = [(item, entry) for item, entry in graded if "measures" in entry]
    floors = task.measure_baselines([item for item, _ in measured])
    measures = {
        name: _measure_figures(label, estimate, floors.get(name), name in task.lower_is_better)
        for name, label in task.measures.items()
        if (estimate := _measure(name, entries))
    }
    for name, pooled in _pooled(task, measured).items():
        figures = _measure_figures(
            pooled.label, pooled.estimate, pooled.baseline, name in task.lower_is_better
        )
        measures[name] = {**figures, "signature": pooled.signature}
    return Figures(task, _accuracy_figures(entries, task.baseline(in_n) if in_n else None), measures)


def summarise_model(
    figures: Mapping[str, Figures], entries: Sequence[Entry], unwritten: int, bad_rows: int
) -> ModelSummary:
    """One model's tasks with their verdicts. A task has none while any answer that may be its own is lacking.

    The answers that are there may be the easy ones. An unwritten or a bad row could belong to any task.
    """
    whole, tasks = coverage(entries, unwritten), {}
    for name, rows in grouped(entries, lambda entry: entry["task"]).items():
        counts = whole if len(figures) == 1 else coverage(rows)
        causes = [
            answered_in_words(whole if unwritten else counts),
            "the run of `predict` is unfinished" if unwritten else None,
            f"{counted(bad_rows, 'bad row')} skipped" if bad_rows else None,
        ]
        tasks[name] = _with_verdicts(figures[name], counts, "; ".join(filter(None, causes)) or None)
    return {**whole, "tasks": tasks, "words": None}


def summarise(
    models: Mapping[str, ModelSummary], entries: Sequence[Entry], bad_rows: list[BadRow], warnings: list[str]
) -> Summary:
    """The whole file's summary, in which no figure pools two models."""
    unwritten = sum(model["asked"] for model in models.values()) - len(entries)
    shared: ModelSummary = {**coverage(entries, unwritten), "tasks": {}, "words": None}
    if len(models) == 1:
        [shared], models = models.values(), {}
    return {
        **shared,
        "rows": len(entries),
        "models": dict(models),
        "bad_rows": bad_rows,
        "warnings": warnings,
    }


def read_grades(result: Result) -> Grades:
    """A stored result of any release. Raises `ShapeError` if its entries are not `grade`'s."""
    entries = checked(result.items, list[Entry], "items")
    try:
        stored = checked(result.summary, _StoredSummary, "summary")
    except ShapeError:
        stored = {"tasks": {}}
    bad_rows, groups = stored.get("bad_rows", []), grouped(entries, model_of)
    read = {
        name: _read_model(stored if len(groups) == 1 else stored.get("models", {}).get(name), rows, bad_rows)
        for name, rows in groups.items()
    }
    models = {name: model for name, (model, _) in read.items()}
    recounted = any(recounted for _, recounted in read.values()) or (not entries and bool(stored["tasks"]))
    return Grades(summarise(models, entries, bad_rows, stored.get("warnings", [])), entries, recounted)


def _read_model(
    stored: _StoredModel | None, entries: Sequence[Entry], bad_rows: Sequence[BadRow]
) -> tuple[ModelSummary, bool]:
    """One model's summary, and whether any of it had to be counted again from the entries."""
    stored, figures, recounted = stored or {"tasks": {}}, {}, False
    for name, rows in grouped(entries, lambda entry: entry["task"]).items():
        found = stored["tasks"].get(name)
        if found is None or not _agrees(found, rows):
            found, recounted = {**_accuracy_figures(rows, None), "measures": {}}, True
        figures[name] = Figures(known_task(name), found, found["measures"])
    unwritten = stored["asked"] - len(entries) if "asked" in stored else unwritten_rows(entries)
    model = summarise_model(figures, entries, max(0, unwritten), len(bad_rows))
    model["words"] = None if recounted else stored.get("words")
    return model, recounted or figures.keys() != stored["tasks"].keys()


def by_model(result: Result) -> list[Result]:
    """A `grade` result as one result for each of its models."""
    groups = grouped(result.items, model_of)
    if len(groups) < 2:
        return [result]
    whole = read_grades(result).summary
    return [
        replace(
            result,
            settings={**result.settings, "model": name},
            summary={**whole, **whole["models"][name], "rows": len(entries), "models": {}},
            items=entries,
        )
        for name, entries in groups.items()
    ]


def model_of(row: Mapping[str, Any]) -> str:
    return UNNAMED if is_blank(row.get("model")) else str(row["model"]).strip()


def cluster_of(entry: Mapping[str, Any]) -> str | None:
    """What an entry shares with those that it is not independent of: its document, or else its repeats."""
    return next((str(entry[key]) for key in ("document", "cluster") if entry.get(key) is not None), None)


def is_counted(entry: Entry) -> bool:
    """A row that was outside n counts once somebody has settled it as right or wrong."""
    return entry["outcome"] != "unscored" or entry.get("counted", True)


def ratio_estimate(pairs: Sequence[tuple[float, float]], documents: Sequence[Any]) -> Estimate:
    """The ratio of summed numerators to summed denominators, none of which is 0."""
    totals, weights = zip(*pairs, strict=True)
    shares = [total / weight for total, weight in pairs]
    bounded = max(shares) <= 1
    if not set(shares) <= {0, 1}:
        found = ratio(totals, weights, documents)
        if not bounded or 1e-9 < found.high - found.low < math.inf:
            high = min(1.0, found.high) if bounded else found.high
            return replace(found, low=max(0.0, found.low), high=high)
    # Also where the values show no spread: a share's variance is at most that of a yes-or-no outcome.
    return proportion(shares, documents, weights)


def _measure(name: str, entries: Sequence[Entry]) -> Estimate | None:
    measured = [entry for entry in entries if entry.get("measures", {}).get(name, (0, 0))[1] > 0]
    if not measured:
        return None
    totals, documents = _totals(measured, [entry["measures"][name] for entry in measured])
    return replace(ratio_estimate(totals, documents), n=len(measured))


def _accuracy(entries: Sequence[Entry]) -> Estimate:
    totals, documents = _totals(entries, [(entry["outcome"] == "correct", 1) for entry in entries])
    shares, sizes = [right / size for right, size in totals], [size for _, size in totals]
    return replace(proportion(shares, documents, sizes), n=len(entries))


def _totals(
    entries: Sequence[Entry], pairs: Sequence[tuple[float, float]]
) -> tuple[list[tuple[float, float]], list[Any]]:
    """The pairs with each cluster of repeats summed into one observation, and the document of each."""
    repeats = _repeats(entries)
    totals = [(sum(pairs[at][0] for at in same), sum(pairs[at][1] for at in same)) for same in repeats]
    return totals, [entries[same[0]].get("document") for same in repeats]


def _repeats(entries: Sequence[Entry]) -> list[list[int]]:
    """The places of the entries in each cluster. An entry that repeats no other is a cluster of one."""
    names = [entry.get("cluster") for entry in entries]
    return list(grouped(range(len(names)), lambda at: at if names[at] is None else str(names[at])).values())


def _pooled(task: Task, graded: Sequence[tuple[Item, Entry]]) -> dict[str, Pooled]:
    """The task's pooled measures, each with an interval no narrower than it has without the repeats."""
    pooled = dict(task.pooled_measures([item for item, _ in graded]))
    if pooled and len(repeats := _repeats([entry for _, entry in graded])) < len(graded):
        for name, once in task.pooled_measures([graded[same[0]][0] for same in repeats]).items():
            found = pooled[name].estimate
            low, high = min(found.low, once.estimate.low), max(found.high, once.estimate.high)
            pooled[name] = replace(pooled[name], estimate=replace(found, low=low, high=high))
    return pooled


def _accuracy_figures(entries: Sequence[Entry], baseline: Baseline | None) -> TaskFigures:
    in_n = list(filter(is_counted, entries))
    outcomes = Counter(entry["outcome"] for entry in in_n)
    return {
        "n": len(in_n),
        "correct": outcomes["correct"],
        "wrong": outcomes["wrong"],
        "unscored": outcomes["unscored"],
        "apart": len(entries) - len(in_n),
        "accuracy": _accuracy(in_n).as_dict() if in_n else None,
        "baseline": _stored(baseline),
    }


def _measure_figures(
    label: str, estimate: Estimate, baseline: Baseline | None, lower: bool
) -> MeasureFigures:
    figures = {"label": label, **estimate.as_dict(), "baseline": _stored(baseline), "lower_is_better": lower}
    return cast(MeasureFigures, figures)


def _stored(baseline: Baseline | None) -> StoredBaseline | None:
    return {"name": baseline.name, "accuracy": baseline.accuracy} if baseline else None


def _agrees(figures: TaskFigures, entries: Sequence[Entry]) -> bool:
    right = [entry["outcome"] == "correct" for entry in entries if is_counted(entry)]
    if not (right and (accuracy := figures["accuracy"])):
        return not right and not figures["accuracy"]
    return accuracy["n"] == len(right) and abs(accuracy["value"] - sum(right) / len(right)) < 1e-5


def _with_verdicts(found: Figures, counts: Coverage, withheld: str | None) -> TaskSummary:
    task, figures = found.task, found.accuracy
    judged: dict[str, MeasureSummary] = {}
    for name, measure in found.measures.items():
        lower = measure.get("lower_is_better", task is not None and name in task.lower_is_better)
        with_verdicts = {
            **measure,
            "signature": measure.get("signature", ""),
            "lower_is_better": lower,
            "beats_baseline": None if withheld else _beats(measure, measure["baseline"], lower),
            "rises_with_training": name in (KNOWN_WORDS, *(task.rises_with_training if task else ())),
        }
        judged[name] = cast(MeasureSummary, with_verdicts)
    free = judged.get(FREE_SAMPLES)
    return {
        **figures,
        **counts,
        "withheld": withheld,
        "beats_baseline": None if withheld else _beats(figures["accuracy"], figures["baseline"], False),
        # Where every row is a free sample, the accuracy is that measure itself.
        "rises_with_training": free is not None and free["rises_with_training"] and free["n"] == figures["n"],
        "measures_format": figures["unscored"] >= max(FEWEST_UNREADABLE, UNREADABLE_SHARE * figures["n"]),
        "measures": judged,
    }


def _beats(estimate: StoredEstimate | None, baseline: StoredBaseline | None, lower: bool) -> bool | None:
    if estimate is None or baseline is None:
        return None
    if lower:
        return estimate["high"] is not None and estimate["high"] < baseline["accuracy"]
    return estimate["low"] is not None and estimate["low"] > baseline["accuracy"]
