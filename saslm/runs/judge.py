"""A model as judge: tested first on answers whose truth is known, and only then given the real ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, cast

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.private import without_home
from saslm.files.result import Result, digest
from saslm.files.store import Store
from saslm.judge.calibration import calibrate
from saslm.judge.cases import Answer, Cases, queries_for
from saslm.judge.known_cases import KnownCase, draw_known_cases, with_own_answer
from saslm.judge.prompts import OPENING, Query, read_verdict
from saslm.judge.scores import judged, summarise
from saslm.judge.stored import KnownEntry, RatedEntry, StoredReply
from saslm.lm.model import LanguageModel
from saslm.lm.respondent import Prompt, Reply, Request, Respondent
from saslm.lm.server import Server
from saslm.progress import Progress, no_progress
from saslm.runs.asking import Job, as_respondent, ask, reply_warnings, run_signature, shared_store
from saslm.runs.predict_jobs import Asking, item_jobs
from saslm.stats.wording import counted
from saslm.tasks.answers.wrapping import spoken

# A model whose reply we can open has only the verdict left to write. A chat server's may reason first.
VERDICT_TOKENS, REASONING_TOKENS = 8, 1024
QUERIES_PER_CASE = 10
# On a CPU, each case costs even a small local judge some seconds.
LOCAL_CASES, SERVER_CASES = 24, 40

LIMITS = (
    "The judge is tested on tasks that the rules can check. Passing does not show that it can judge "
    "meaning or style; only human ratings (--ratings) test that.",
    "An unreadable verdict or a failed request is unscored, outside n, and kept with its raw reply.",
    "A bias that was not found may still be there: its interval shows how large it could be.",
)


def judge(
    model: LanguageModel | Server,
    to_judge: Cases,
    out: AnyPath | None = None,
    *,
    cases: int | None = None,
    seed: int = 0,
    max_new_tokens: int | None = None,
    chat: bool | None = None,
    batch_size: int | None = None,
    restart: bool = False,
    progress: Progress = no_progress,
) -> Result:
    """Calibrate `model` on this many `cases`, and then have it judge what `read_cases` read.

    Each reply is saved to `out` as it comes, and the same call resumes from there.
    """
    respondent = as_respondent(model, chat, batch_size)
    cases = cases or (SERVER_CASES if isinstance(model, Server) else LOCAL_CASES)
    drawn = draw_known_cases([answer.item for case in to_judge.cases for answer in case], cases, seed)
    queries = [queries_for(case) for case in to_judge.cases]
    answers = digest([[asdict(query) for query in case_queries] for case_queries in queries])
    shared = {"max_new_tokens": max_new_tokens, "cases": cases, "seed": seed, "answers": answers}
    steps = len(drawn) * (1 + QUERIES_PER_CASE) + len(to_judge.rated) + sum(map(len, queries))
    with shared_store(out, run_signature(respondent, **shared), restart) as store:
        asker = _Asker(respondent, store, max_new_tokens, lambda done: progress(done, steps))
        drawn = asker.with_own_answers(drawn, seed)
        asker.ask_verdicts(query for case in drawn for query in case.queries().values())
        asker.ask_verdicts(query for answer in to_judge.rated for query in queries_for([answer]))
        asker.ask_verdicts(query for case_queries in queries for query in case_queries)
        rows = store.finish(list(asker.keys))
    verdicts = list(asker.replies.values())
    if all(reply["status"] == "failed" for reply in verdicts):
        cause = f"the judge answered none of the {counted(len(verdicts), 'request')}: {verdicts[0]['error']}"
        raise InputError(cause, "Mend that, and run the same command again.")
    rated = [_rated_entry(answer, asker.replies) for answer in to_judge.rated]
    calibration = calibrate([_case_entry(case, asker.replies) for case in drawn], rated, to_judge.kind)
    entries = [
        judged(case, [asker.replies[query] for query in case_queries])
        for case, case_queries in zip(to_judge.cases, queries, strict=True)
    ]
    overall, by_task = summarise(entries, to_judge.kind, calibration)
    truths = digest([[entry["prediction"], entry["truth"]] for entry in rated]) if rated else None
    return Result(
        command="judge",
        signature=run_signature(respondent, **shared, ratings=truths),
        settings={
            "model": ", ".join(to_judge.models),
            "models": to_judge.models,
            "kind": to_judge.kind,
            "judge": {**respondent.identity(), "chat": respondent.chat},
            **shared,
        },
        summary={
            "verdict": calibration["verdict"],
            "fit": calibration["verdict"] == "fit",
            "statement": calibration["statement"],
            "overall": overall,
            "tasks": by_task,
            "calibration": calibration,
            "warnings": [*to_judge.warnings, *reply_warnings(rows), *_warnings(respondent, to_judge, rows)],
        },
        items=[dict(entry) for entry in entries],
        limits=list(LIMITS),
    )


class _Asker:
    """Asks the judge, never the same thing twice, and remembers its replies."""

    def __init__(
        self, respondent: Respondent, store: Store, max_new_tokens: int | None, report: Callable[[int], None]
    ) -> None:
        self.respondent, self.store = respondent, store
        self.max_new_tokens, self.report = max_new_tokens, report
        self.keys: dict[str, None] = {}
        self.replies: dict[Query, StoredReply] = {}

    def with_own_answers(self, cases: Sequence[KnownCase], seed: int) -> list[KnownCase]:
        items = [case.item for case in cases]
        asking = Asking(max_new_tokens=self.max_new_tokens, seed=seed)
        rows = self._ask(list(item_jobs(self.respondent, items, items, asking)))
        return [with_own_answer(case, row["prediction"]) for case, row in zip(cases, rows, strict=True)]

    def ask_verdicts(self, queries: Iterable[Query]) -> None:
        new = [query for query in dict.fromkeys(queries) if query not in self.replies]
        for query, row in zip(new, self._ask([self._job(query) for query in new]), strict=True):
            reply = {name: row[name] for name in ("verdict", "raw", "status", "error") if name in row}
            self.replies[query] = cast(StoredReply, reply)

    def _ask(self, jobs: Sequence[Job]) -> list[dict[str, Any]]:
        keys, before = [job.key() for job in jobs], len(self.keys)
        keyed = dict(zip(keys, jobs, strict=True))
        ask(self.respondent, self.store, keyed, lambda done, _: self.report(before + done))
        self.keys |= dict.fromkeys(keys)
        return [self.store.rows[key] for key in keys]

    def _job(self, query: Query) -> Job:
        turns = [{"role": "user", "content": query.text()}]
        if self.respondent.chat and isinstance(self.respondent, Server):
            opening, request = "", Request(turns, self.max_new_tokens or REASONING_TOKENS)
        else:
            opened = [*turns, {"role": "assistant", "content": OPENING}]
            prompt: Prompt = opened if self.respondent.chat else f"{query.text()}\n{OPENING}"
            opening, request = OPENING, Request(prompt, self.max_new_tokens or VERDICT_TOKENS, ("\n",))
        return Job(request, {"kind": query.kind}, partial(_read, query, request, opening))


def _read(query: Query, request: Request, opening: str, reply: Reply) -> dict[str, str | None]:
    text = spoken(reply.text[: request.answer_end(reply.text)])
    verdict = read_verdict(f"{opening} {text.lstrip()}", query.kind, cut=reply.cut)
    return {"verdict": None if reply.context_cut else verdict}


def _case_entry(case: KnownCase, replies: Mapping[Query, StoredReply]) -> KnownEntry:
    queries = case.queries()
    return {
        "id": case.item.id,
        "task": case.item.task,
        "bundled": case.is_bundled,
        "question": queries["right"].question.text,
        "right": case.right,
        "wrong": case.wrong,
        "rival": case.rival,
        "own": case.own,
        "replies": {name: replies[query] for name, query in queries.items()},
    }


def _rated_entry(answer: Answer, replies: Mapping[Query, StoredReply]) -> RatedEntry:
    item, [query] = answer.item, queries_for([answer])
    return {
        "id": item.id,
        "task": item.task,
        "document": item.document,
        "prediction": query.answers[0],
        "truth": answer.outcome,
        "reply": replies[query],
    }


def _warnings(respondent: Respondent, to_judge: Cases, rows: Sequence[Mapping[str, Any]]) -> list[str]:
    warnings = []
    if without_home(respondent.name) in without_home(to_judge.models):
        warnings.append("the judge is rating its own answers; see its self-preference.")
    asked = [row for row in rows if "verdict" in row and row["status"] == "ok"]
    if unread := [row for row in asked if not row["verdict"]]:
        cut = sum(row["cut"] for row in unread) if isinstance(respondent, Server) else 0
        warnings.append(
            f"{len(unread):,} of {counted(len(asked), 'verdict')} could not be read, and are unscored."
            + (f" The token limit cut {cut:,}; see --max-new-tokens." if cut else "")
        )
    return warnings
