"""Have a model answer items, or write freely, into a predictions file that a killed run can resume."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from saslm.data.download import Announce, silent
from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.result import Result, digest
from saslm.files.rows import RowSource
from saslm.files.store import START_AFRESH, Store
from saslm.items.item import Item
from saslm.lm.missing_decoder import LOST_SPACES
from saslm.lm.model import LanguageModel
from saslm.lm.server import Server
from saslm.lm.stored import Counts, PredictSummary
from saslm.lm.tokenizer import lacking_warning
from saslm.progress import Progress, no_progress
from saslm.runs.asking import Job, as_respondent, ask, reply_warnings, run_signature, shared_store
from saslm.runs.openings import free_languages, writing_freely
from saslm.runs.predict_jobs import Asking, free_jobs, item_jobs, wanted_shots
from saslm.runs.prompts import word
from saslm.runs.reading import adapted, find_reading, question_schemes
from saslm.stats.groups import grouped
from saslm.stats.wording import counted
from saslm.tasks.reading import read_items
from saslm.tasks.registry import find_task

LIMITS = (
    "An answer depends on the wording and the worked examples, a small model's most of all. Compare models "
    "only under the same ones.",
)
SERVER_LIMIT = (
    "A server may change its model or round differently, so its replies may not be repeatable. It may also "
    "keep sampling settings of its own, as Ollama does its top-k and its penalty on repeats."
)

_DEFAULTS = Asking()


def predict(
    model: LanguageModel | Server,
    items: RowSource | Sequence[Item] | None = None,
    out: AnyPath | None = None,
    asking: Asking = _DEFAULTS,
    *,
    limit: int | None = None,
    restart: bool = False,
    progress: Progress = no_progress,
) -> Result:
    """Answer the first `limit` items or, with no items, write `asking.samples` verses freely.

    Each row is saved to `out` as it is finished, and the same call resumes from there. A file from another
    model, prompt or items is refused, unless `restart` is set. The result's items are the file's rows.
    """
    pool = checked_items(items, asking)
    asked = pool[:limit]
    if pool and asking.template is None and isinstance(model, LanguageModel) and model.frame.target_language:
        asking = replace(asking, template="{input}")  # A translation model would translate the instruction.
    respondent = as_respondent(model, asking.chat, asking.batch_size)
    jobs = _keyed(item_jobs(respondent, asked, pool, asking) if pool else free_jobs(respondent, asking))
    shared = {
        "shots": asking.shots,
        "prompt": None if asking.template is None else digest(asking.template),
        "model_scheme": asking.model_scheme,
        "max_new_tokens": asking.max_new_tokens,
        "temperature": f"{asking.chosen_temperature:g}",
        **asking.cut_offs,
        "seed": asking.seed,
    }
    with shared_store(out, run_signature(respondent, **shared), restart) as store:
        _refuse_other_items(store, jobs)
        if isinstance(model, Server):  # A server's empty reply is more often a hiccup than an answer.
            store.rows = {key: row for key, row in store.rows.items() if row["raw"].strip() or row["cut"]}
        store.expect(len(jobs))
        ask(respondent, store, jobs, progress)
        rows = store.finish(list(jobs))
    if rows and all(row["status"] == "failed" for row in rows):
        raise InputError(
            f"every request failed. The first: {rows[0]['error']}".rstrip("."),
            "For a base model, give --no-chat."
            if isinstance(model, Server) and "chat template" in rows[0]["error"]
            else "Mend that, and run the same command again.",
        )
    limits = {job.fields["task"]: job.request.max_new_tokens for job in jobs.values()}
    tasks = grouped(rows, lambda row: row["task"])
    settings = asdict(asking) | {"temperature": asking.chosen_temperature, "chat": respondent.chat}
    del settings["openings"]  # Each row has its prompt.
    del settings["top_k"], settings["top_p"]  # They are named only where they cut something off.
    warnings = [
        *reply_warnings(rows),
        *_shot_warnings([row for row in rows if pool and row["status"] == "ok"], respondent.chat, asking),
        *_letter_warnings(model, asked, asking),
        *([LOST_SPACES] if isinstance(model, LanguageModel) and model.tokenizer.loses_spaces else []),
    ]
    summary: PredictSummary = {
        **_counts(rows),
        "tasks": {
            task: {**_counts(task_rows), "max_new_tokens": limits[task]} for task, task_rows in tasks.items()
        },
        "warnings": warnings,
    }
    return Result(
        command="predict",
        signature=run_signature(respondent, **shared, items=digest(list(jobs))),
        settings={**respondent.identity(), **settings, **asking.cut_offs},
        summary=dict(summary),
        items=rows,
        limits=[*LIMITS, *([SERVER_LIMIT] if isinstance(model, Server) else [])],
    )


def adapted_asking(
    model: LanguageModel, pool: Sequence[Item], asking: Asking, announce: Announce = silent
) -> tuple[LanguageModel, Asking]:
    """The model and the asking, with the start token and the script that the model needs for these items.

    With no items, it is to write freely: in Urdu if it reads that and no Sanskrit.
    """
    ready, scheme = adapted(model, question_schemes(pool) if pool else None, asking.model_scheme, announce)
    asking = replace(asking, model_scheme=scheme)
    if not pool and model.kind == "causal":
        reading = find_reading(model)
        asking = writing_freely(model, reading, free_languages(reading)[:1] or ["sanskrit"], asking)
    return ready, asking


def checked_items(items: RowSource | Sequence[Item] | None, asking: Asking) -> list[Item]:
    """The items, after every check that needs no model."""
    if not 0 <= asking.chosen_temperature < math.inf:
        raise InputError(f"the temperature is {asking.temperature}", "Give a number from 0 up.")
    if asking.top_k is not None and not (isinstance(asking.top_k, int) and asking.top_k >= 0):
        raise InputError(f"top-k is {asking.top_k}", "Give a whole number, or 0 for no cut-off.")
    if asking.top_p is not None and not 0 < asking.top_p <= 1:
        raise InputError(f"top-p is {asking.top_p}", "Give a number above 0, and at most 1.")
    if asking.cut_offs and not asking.chosen_temperature:
        raise InputError("at temperature 0, top-k and top-p change nothing", "Give a --temperature above 0.")
    if (asking.samples or 0) > 1 and not asking.chosen_temperature:
        raise InputError("at temperature 0 every sample is the same", "Give a --temperature such as 0.8.")
    if items is None:
        if not asking.samples:
            raise InputError(
                "there is nothing to answer", "Give --items FILE, or --samples N to write freely."
            )
        return []
    given: Any = items
    is_read = isinstance(given, list | tuple) and given and isinstance(given[0], Item)
    pool: list[Item] = list(given) if is_read else read_items(given)
    for item in pool:
        word(item, asking.template)
    return pool


def _keyed(jobs: Iterable[Job]) -> dict[str, Job]:
    """The jobs by a unique key, so that an item that the file repeats still gets a row each time."""
    keyed, seen = {}, Counter[str]()
    for job in jobs:
        key = job.key()
        keyed[f"{key}-{seen[key]}" if seen[key] else key] = job
        seen[key] += 1
    return keyed


def _refuse_other_items(store: Store, jobs: Mapping[str, Job]) -> None:
    if others := [row for key, row in store.rows.items() if key not in jobs]:
        cause = (
            f"the file answers {counted(len(others), 'item')} that this run words differently or does not "
            f"have (the first has the id {others[0].get('id')!r})"
        )
        raise InputError(cause, START_AFRESH, path=store.path)


def _counts(rows: Sequence[Mapping[str, Any]]) -> Counts:
    return {
        "n": len(rows),
        "failed": sum(row["status"] == "failed" for row in rows),
        "cut": sum(bool(row["cut"]) for row in rows),
        "empty": sum(row["prediction"] == "" for row in rows),
    }


def _shot_warnings(rows: Sequence[Mapping[str, Any]], chat: bool, asking: Asking) -> list[str]:
    """A warning of fewer examples than were asked for or, where no number was given, of none."""

    def enough(task: str) -> int:
        return min(wanted_shots(find_task(task).wording, chat, asking), asking.shots or 1)

    short = Counter(row["task"] for row in rows if row["shots"] < enough(row["task"]))
    if not short:
        return []
    return [
        f"{counted(short.total(), 'prompt')} had fewer worked examples than wanted ({', '.join(short)}): "
        "no more fit the model's window, or the others would give the answer away. See each row's 'shots'."
    ]


def _letter_warnings(model: LanguageModel | Server, items: Sequence[Item], asking: Asking) -> list[str]:
    if isinstance(model, Server):
        return []
    questions = (word(item, asking.template, asking.model_scheme).question for item in items)
    lost = [question for question in questions if not model.tokenizer.represents(question)]
    if not lost:
        return []
    return [
        f"the tokenizer cannot represent {counted(len(lost), 'question')}. If the model was trained on "
        "another script, name it with --model-scheme.",
        *filter(None, [lacking_warning(model.tokenizer, lost)]),
    ]
