"""Grade a predictions file: each row by its task's grader, and a summary from the rows' results."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.result import Result, digest, signature
from saslm.files.rows import RowSource
from saslm.items.item import Item
from saslm.progress import Progress, no_progress
from saslm.stats.wording import counted
from saslm.tasks.answers.known import without_echo
from saslm.tasks.answers.reply import shorten
from saslm.tasks.predictions import listed, read_predictions, repeats, stock_answers
from saslm.tasks.reading import refuse
from saslm.tasks.registry import find_task
from saslm.tasks.sampling import grouped
from saslm.tasks.summary import BadRow, Entry, Settings, Summary, TaskSummary, summarise_task
from saslm.tasks.task import Verdict
from saslm.tasks.words.check import LIMIT as WORDS_LIMIT
from saslm.tasks.words.check import check_words, not_checked, summarise_words
from saslm.tasks.words.source import read_word_source

MOST_WARNINGS = 20

Paths = AnyPath | Iterable[AnyPath] | None

LIMITS = (
    "An answer that cannot be read is unscored and stays in n. What is not the model's doing (a failed "
    "request, a missing prediction, an unrated translation) is counted apart, outside n.",
    "Intervals are 95% Wilson intervals, widened where items share a document. Baselines are counted on "
    "these same items.",
)
ORIGINS = {
    "famous-verse": "Famous verses ({}) are in most training data, so a right answer may be memory alone. "
    "Build items from held-out text with `saslm build`.",
    "model-written": "The model-written questions and answers ({}) have not been reviewed by a scholar.",
}


def grade(
    predictions: RowSource,
    *,
    items: RowSource | None = None,
    task: str | None = None,
    scheme: str | None = None,
    fields: Mapping[str, str] | None = None,
    skip_bad: bool = False,
    train_corpus: Paths = None,
    lexicon: Paths = None,
    progress: Progress = no_progress,
) -> Result:
    """Grade the rows of a file, or mappings already in memory.

    `items` supplies the questions for bare predictions, by id. `task` and `scheme` stand for rows that name
    none. `fields` maps a field to its name in the file. With `skip_bad`, a bad row is counted, not an error.
    With a `train_corpus` or a `lexicon`, the words of written verse are checked too.
    """
    corpus, word_lists = _as_list(train_corpus), _as_list(lexicon)
    bad: list[InputError] = []
    skipped = bad if skip_bad else None
    strays: list[str] = []
    rows = read_predictions(
        predictions, items, task=task, scheme=scheme, fields=fields, skipped=skipped, strays=strays
    )
    graded: list[tuple[Item, Verdict]] = []
    for done, item in enumerate(rows):
        try:
            graded.append((item, _verdict(item)))
        except InputError as error:
            refuse(error.at(item.path, item.line), skipped)
        if done % 1000 == 0:
            progress(done, len(rows))
    if not graded:
        raise bad[0]
    bad.sort(key=lambda error: error.line or 0)
    return _result(graded, bad, strays, scheme, corpus, word_lists)


def _as_list(paths: Paths) -> list[AnyPath]:
    given = [paths] if isinstance(paths, str | PathLike) else list(paths or ())
    if missing := [path for path in given if not Path(path).exists()]:
        raise InputError("no such file or folder", "Check the path.", path=missing[0])
    return given


def _verdict(item: Item) -> Verdict:
    prediction = item.prediction
    if prediction is None:
        raise InputError(
            f"the row has no prediction (it has {', '.join(item.row)})",
            "Name its field with --field prediction=NAME, or make predictions with `saslm predict`.",
        )
    if prediction.status == "missing":
        return Verdict("unscored", "no prediction has this id", counted=False, facts={"reason": "missing"})
    if prediction.status == "failed":
        detail = f"the request failed: {shorten(prediction.error or 'no cause was recorded')}"
        return Verdict("unscored", detail, counted=False, facts={"reason": "failed"})
    verdict = find_task(item.task).grade(item, without_echo(prediction.value, item))
    return replace(verdict, cut=prediction.cut and verdict.outcome != "correct")


def _entry(item: Item, verdict: Verdict) -> Entry:
    """The row, with what the grader made of it. The row's own fields never replace the grader's."""
    own: dict[str, Any] = {
        "id": item.id,
        "task": item.task,
        "outcome": verdict.outcome,
        "detail": verdict.detail + ("  (cut by the token limit)" if verdict.cut else ""),
        "counted": verdict.counted,
        "input": item.input,
        "answer": item.answer,
        "prediction": item.row.get("prediction"),
        "document": item.document,
        **verdict.facts,
    }
    if verdict.reason:
        own["reason"] = verdict.reason
    if item.options:
        own["options"] = list(item.options)
    if verdict.measures:
        own["measures"] = {name: list(pair) for name, pair in verdict.measures.items()}
    if verdict.warnings:
        own["warnings"] = list(verdict.warnings)
    entry = {**own, **item.row, **own}
    if not verdict.measures:
        entry.pop("measures", None)
    return cast(Entry, entry)


def _result(
    graded: Sequence[tuple[Item, Verdict]],
    bad: Sequence[InputError],
    strays: Sequence[str],
    scheme: str | None,
    corpus: Sequence[AnyPath],
    word_lists: Sequence[AnyPath],
) -> Result:
    items = [item for item, _ in graded]
    verses = [at for at, (item, verdict) in enumerate(graded) if _is_verse(item, verdict)]
    source = read_word_source(corpus, word_lists) if verses else None
    check = check_words([items[at] for at in verses], source) if source else None
    added = dict(zip(verses, check.measures, strict=True)) if check else {}
    graded = [
        (item, replace(verdict, measures={**verdict.measures, **added.get(at, {})}))
        for at, (item, verdict) in enumerate(graded)
    ]
    entries = [_entry(item, verdict) for item, verdict in graded]
    by_task = grouped(zip(items, entries, strict=True), lambda pair: pair[0].task)
    tasks = [find_task(name) for name in by_task]
    tasks = [check.added_to(task) if check and task.writes_verse else task for task in tasks]
    summaries = {task.name: summarise_task(task, by_task[task.name]) for task in tasks}
    rules = {task.name: task.rules for task in tasks if task.rules}
    models = sorted({str(item.row["model"]) for item in items if item.row.get("model")})
    questions = [(str(i.id), i.task, i.input, i.answer, i.options, i.row.get("metre")) for i in items]
    answers = [(item.row.get("prediction"), item.row.get("rating")) for item in items]
    summary = Summary(
        rows=len(entries),
        tasks=summaries,
        words=summarise_words(check, summaries) if check else not_checked(bool(corpus)) if verses else None,
        bad_rows=[BadRow(line=error.line, cause=error.cause) for error in bad],
        warnings=_warnings(graded, bad, strays, models) + _format_warnings(summaries),
    )
    return Result(
        command="grade",
        signature=signature(
            rules="+".join(sorted(set(rules.values()))) or None,
            scheme=scheme,
            lexicon=source.lexicon.digest if source else None,
            train_corpus=source.corpus_digest if source else None,
            items=digest(questions),
            predictions=digest(answers),
        ),
        settings={**Settings(model=", ".join(models) or None, scheme=scheme, rules=rules)},
        summary={**summary},
        items=cast(list[dict[str, Any]], entries),
        limits=list(dict.fromkeys([*LIMITS, *(limit for task in tasks for limit in task.limits)]))
        + [WORDS_LIMIT] * bool(check)
        + _origin_limits(items),
    )


def _is_verse(item: Item, verdict: Verdict) -> bool:
    """A failed request has no measures."""
    return find_task(item.task).writes_verse and bool(verdict.measures)


def _origin_limits(items: Sequence[Item]) -> list[str]:
    origins = Counter(str(item.row.get("origin")) for item in items)
    return [limit.format(counted(origins[name], "item")) for name, limit in ORIGINS.items() if origins[name]]


def _warnings(
    graded: Sequence[tuple[Item, Verdict]],
    bad: Sequence[InputError],
    strays: Sequence[str],
    models: Sequence[str],
) -> list[str]:
    warnings = _first([f"skipped line {error.line}: {error.cause}" for error in bad], "bad rows")
    doubts = [
        f"line {item.line} (id {item.id}): {text}" for item, verdict in graded for text in verdict.warnings
    ]
    warnings += _first(doubts, "doubtful items, each marked in the JSON result")
    items = [item for item, _ in graded]
    warnings += dict.fromkeys(warning for item in items for warning in item.warnings)
    warnings += _unfinished(items, len(bad) + len(strays)) + repeats(items) + stock_answers(items)
    for reason, what in (("missing", "had no prediction"), ("failed", "had a failed request")):
        if ids := [item.id for item, verdict in graded if verdict.facts.get("reason") == reason]:
            warnings.append(
                f"{counted(len(ids), 'item')} {what} ({reason}: {listed(ids)}). They are outside n; "
                "if they are the harder ones, the accuracy is too high."
            )
    if strays:
        warnings.append(
            f"left out {counted(len(strays), 'prediction')} whose id no item has ({listed(strays)})."
        )
    cut = Counter(item.task for item, verdict in graded if verdict.cut)
    for name, count in cut.items():
        warnings.append(f"the token limit cut {counted(count, f'{name} answer')}; see --max-new-tokens.")
    if len(models) > 1:
        warnings.append(f"the rows come from {len(models)} models ({listed(models)}), and are pooled.")
    return warnings


def _unfinished(items: Sequence[Item], left_out: int) -> list[str]:
    """Each row that `predict` writes says how many rows its run asked for."""
    stated = [item for item in items if str(item.row.get("asked")).isdecimal()]
    runs = grouped(stated, lambda item: (str(item.row.get("run")), int(item.row["asked"])))
    return [
        f"the file has only {len(own):,} of the {asked:,} rows that were asked for. If `predict` stopped, "
        "run it again to finish: the first rows may not stand for the rest."
        for (_, asked), own in runs.items()
        if len(own) + left_out < asked
    ]


def _format_warnings(summaries: Mapping[str, TaskSummary]) -> list[str]:
    unread = [
        f"{own['unscored']:,} of {own['n']:,} in {name}"
        for name, own in summaries.items()
        if own["measures_format"]
    ]
    advice = (
        f"many replies could not be read ({listed(unread)}), so that score measures format more than "
        "knowledge. Try `saslm score`, which ranks an item's options by likelihood and needs no format."
    )
    return [advice] if unread else []


def _first(warnings: list[str], rest: str) -> list[str]:
    more = len(warnings) - MOST_WARNINGS
    return [*warnings[:MOST_WARNINGS], f"and {more:,} more {rest}."] if more > 0 else warnings
