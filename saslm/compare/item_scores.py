"""One model's scores, item by item, in the one shape that `compare` works on.

Another program may have written or edited a result, so its entries are read and its summary is not.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict
from unicodedata import normalize

from saslm.cloze.pairs import Passage, passage_of
from saslm.cloze.records import Entry, is_counted
from saslm.cloze.rules import RULES, named_rule
from saslm.cloze.stored import read_entries, scorings_of, signed
from saslm.errors import InputError
from saslm.files.fields import is_blank
from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.tasks.registry import known_task, scoring_of
from saslm.tasks.sampling import grouped

OUTCOMES = ("correct", "wrong", "unscored")
# No score is larger, and squares of larger numbers overflow.
_LARGEST = 1e60


@dataclass(frozen=True)
class Measure:
    """A `share` is from 0 to 1 for each item. A `mean` is summed values over summed weights, which all
    models have in common; in a `ratio` each has its own. `pairs` is the pair score."""

    name: str
    label: str
    kind: Literal["share", "mean", "ratio", "pairs"]
    unit: str = "share"
    higher_is_better: bool = True


ACCURACY = Measure("accuracy", "accuracy", "share")
PAIR_SCORE = Measure("pair_score", "pair score", "pairs")
LOG_LOSS = Measure("log_loss", "log-loss", "mean", "nats", higher_is_better=False)
BPC = Measure("bpc", "bits per character", "mean", "bits", higher_is_better=False)
# These only check the others, and are not reported.
LEAD = Measure("lead", "the answer's lead over the mean of the other options", "mean", "nats")
BY_RULE = {rule: Measure(f"accuracy by {rule}", f"accuracy by {rule}", "share") for rule in RULES}


@dataclass(frozen=True, slots=True)
class Scored:
    """`values` has a total and its weight for each measure. `question` must agree for two items to be one."""

    values: Mapping[str, tuple[float, float]]
    question: Mapping[str, Any]
    document: str | None = None
    passage: Passage | None = None
    logprobs: Sequence[float] = ()


@dataclass(frozen=True)
class TaskScores:
    """Two runs' `rules` must agree. Where their `conditions` differ, they are compared with a warning."""

    measures: tuple[Measure, ...]
    rules: Mapping[str, Any] = field(default_factory=dict)
    conditions: Mapping[str, Any] = field(default_factory=dict)
    items: dict[str, Scored] = field(default_factory=dict)
    text_hash: str | None = None  # of all the items together, where they do not hold their own text
    caveat: str = ""


@dataclass(frozen=True)
class Run:
    """`source` is where it was read from, and `kind` the command that made it."""

    name: str
    source: str
    kind: str
    tasks: Mapping[str, TaskScores]
    warnings: Sequence[str] = ()


class _Graded(TypedDict):
    id: Any
    task: str
    outcome: str
    counted: NotRequired[bool]
    document: NotRequired[Any]
    measures: NotRequired[dict[str, tuple[float, float]]]


class _Unit(TypedDict):
    id: Any
    bits: float
    chars: int
    bytes: NotRequired[int | None]


class _Measured(TypedDict):
    name: str
    documents: NotRequired[list[_Unit] | None]
    blocks: NotRequired[list[_Unit]]


def runs_of(result: Result, source: str, *, rule: str | None = None, by_block: bool = False) -> list[Run]:
    """A `bpc` result has a run for each model, and any other has one. `rule` replaces `score`'s own."""
    if not result.items:
        raise InputError("this result holds no items", "Give one that does.", path=source)
    try:
        if result.command == "score":
            return [_score_run(result, source, rule)]
        if result.command == "grade":
            return [_grade_run(result, source)]
        if result.command == "bpc":
            models = checked(result.items, list[_Measured], "items")
            return [_bpc_run(result, model, source, by_block) for model in models]
    except InputError as error:
        raise error.at(source) from None
    raise InputError(f"this is a result of {result.command}", "Give one of score, grade or bpc.", path=source)


def add_item(task: TaskScores, item_id: object, item: Scored) -> None:
    for measure in task.measures:
        total, weight = item.values.get(measure.name, (0, 1))
        if not (abs(total) < _LARGEST and 0 < weight < _LARGEST):
            raise InputError(f"item {item_id} has a score that is not a finite number", "Run it again.")
        if measure.kind == "share" and not 0 <= total <= 1:
            raise InputError(f"item {item_id} has {total} for {measure.label}, not 0 to 1", "Run it again.")
    if task.items.setdefault(str(item_id), item) is not item:
        raise InputError(f"the id {item_id!r} is repeated, so it cannot be paired", "Give each item its own.")


def has_blocks(result: Result) -> bool:
    """Blocks only divide the documents' bits, so they are not used if the documents were edited."""
    if result.command != "bpc":
        return False
    try:
        models = checked(result.items, list[_Measured], "items")
    except InputError:
        return False  # `runs_of` will say what is wrong.
    sums = [
        [sum(unit["bits"] for unit in units or ()) for units in (model.get("blocks"), model.get("documents"))]
        for model in models
    ]
    return all(blocks and math.isclose(blocks, whole, rel_tol=1e-6, abs_tol=0.01) for blocks, whole in sums)


def _score_run(result: Result, source: str, rule: str | None) -> Run:
    settings, entries = read_entries(result, rule)
    scorings = scorings_of(settings, entries, scoring_of)
    counted = [entry for entry in entries if is_counted(entry)]
    if not counted:
        raise InputError(
            "no item of this result is counted (all are saturated or apart)", "Score other items."
        )
    conditions = {
        "dtype": settings.get("dtype") or signed(result, "dtype"),
        "version": signed(result, "version"),
        "method": settings.get("method"),
    }
    # A result with one rule names it in two more places, which an edit may have changed.
    stated = {"stated rule": settings.get("rule"), "signed rule": named_rule(signed(result, "rule"))}
    has_one_rule = not rule and len({entry["rule"] for entry in counted}) == 1
    questions = {id(entry): _question(stored) for entry, stored in zip(entries, result.items, strict=True)}
    items_hash, tasks = _items_hash(result), {}
    for name, own in grouped(counted, lambda entry: entry["task"]).items():
        used = sorted({entry["rule"] for entry in own})
        null = (settings.get("null_context") or signed(result, "null")) if "pmi" in used else None
        rules = {"rule": " and ".join(used), "null context": null, **(stated if has_one_rule else {})}
        scoring = scorings[name]
        measures = (ACCURACY, *[PAIR_SCORE] * scoring.pairs, LOG_LOSS, LEAD, *BY_RULE.values())
        tasks[name] = task = TaskScores(measures, rules, conditions, {}, items_hash, scoring.caveat)
        for entry in own:
            passage = passage_of(entry) if scoring.pairs else None
            scored = Scored(
                _values(entry), questions[id(entry)], entry["document"], passage, entry["logprob"]
            )
            add_item(task, entry["id"], scored)
    warnings = []
    if len(counted) < len(entries):
        warnings.append(
            "the items that are saturated (a sentence against its shuffle) or apart are left out."
        )
    return Run(settings.get("model") or "", source, "score", tasks, warnings)


def _values(entry: Entry) -> dict[str, tuple[float, float]]:
    rule = entry["rule"]
    scores = entry["scores"][rule]
    answer = scores[entry["gold"]]
    values = {
        ACCURACY.name: entry["credit"][rule],
        LOG_LOSS.name: entry["log_loss"][rule],
        LEAD.name: answer - (sum(scores) - answer) / max(1, len(scores) - 1),
        **{measure.name: entry["credit"][name] for name, measure in BY_RULE.items()},
    }
    return {name: (value, 1.0) for name, value in values.items()}


def _grade_run(result: Result, source: str) -> Run:
    tasks: dict[str, TaskScores] = {}
    conditions, items_hash = {"version": signed(result, "version")}, _items_hash(result)
    rule_sets = result.settings.get("rules")
    for name, own in grouped(checked(result.items, list[_Graded], "items"), lambda e: e["task"]).items():
        rules = {"rule set": rule_sets.get(name) if isinstance(rule_sets, dict) else None}
        measures = (ACCURACY, *_graded_measures(name, own))
        tasks[name] = task = TaskScores(measures, rules, conditions, text_hash=items_hash)
        for entry in own:
            values = {key: (a, b) for key, (a, b) in entry.get("measures", {}).items() if b}
            if _is_counted(entry):
                values[ACCURACY.name] = (float(entry["outcome"] == "correct"), 1.0)
            if values:
                document = None if entry.get("document") is None else str(entry["document"])
                add_item(task, entry["id"], Scored(values, _question(entry), document))
    return Run(str(result.settings.get("model") or ""), source, "grade", tasks)


def _graded_measures(name: str, entries: Sequence[_Graded]) -> list[Measure]:
    """A measure that the task does not declare, such as the word check's, is not compared."""
    task = known_task(name)
    labels, lower = (task.measures, task.lower_is_better) if task else ({}, ())
    present = {key for entry in entries for key in entry.get("measures", {})}
    return [
        Measure(key, label, "ratio", higher_is_better=key not in lower)
        for key, label in labels.items()
        if key in present
    ]


def _is_counted(entry: _Graded) -> bool:
    """An unreadable answer is a miss; what is not the model's doing is outside n."""
    if entry["outcome"] not in OUTCOMES:
        cause = f"item {entry['id']} has the outcome {entry['outcome']!r}"
        raise InputError(cause, f"Use one of: {', '.join(OUTCOMES)}.")
    return entry["outcome"] != "unscored" or entry.get("counted", True)


def _bpc_run(result: Result, model: _Measured, source: str, by_block: bool) -> Run:
    name = model["name"]
    if not (documents := model.get("documents")):
        raise InputError("this is one figure from a training log, with nothing to pair", "Run bpc on a text.")
    if model.get("round_trip") is False:
        return Run(name, source, "bpc", {}, [f"{name} is left out: it was scored on an easier text."])
    conditions = {key: model.get(key) for key in ("window", "stride")}
    task = TaskScores((BPC,), conditions=conditions, text_hash=result.settings.get("text"))
    for unit in model["blocks"] if by_block else documents:
        sizes = {"length": unit["chars"], "size in bytes": unit.get("bytes")}
        add_item(task, unit["id"], Scored({BPC.name: (unit["bits"], unit["chars"])}, sizes))
    warnings = []
    if result.settings.get("use") == "twins":
        warnings.append("the spread between the twins' seeds is not counted here, as `saslm bpc` counts it.")
    return Run(name, source, "bpc", {"bpc": task}, warnings)


def _question(entry: Mapping[str, Any]) -> dict[str, Any]:
    question = {key: _plain(entry.get(key)) for key in ("input", "context", "answer", "metre")}
    options = entry.get("options") or []
    listed = options if isinstance(options, list) else [options]
    return question | {"options": sorted(map(str, map(_plain, listed))) or None}


def _plain(value: Any) -> str | None:
    """A value as text, the same from a spreadsheet as from JSON."""
    if is_blank(value):
        return None
    text = " ".join(normalize("NFC", str(value)).split())
    return text.lower() if text.lower() in ("true", "false") else text


def _items_hash(result: Result) -> str | None:
    """Where the entries do not hold their questions, only the signature can show that they differ."""
    holds_questions = any(value for entry in result.items for value in _question(entry).values())
    return None if holds_questions else signed(result, "items")
