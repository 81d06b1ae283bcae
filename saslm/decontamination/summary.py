"""What a `contamination` result holds, its summary, and reading a stored one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, cast

from saslm.files.result import Result
from saslm.files.shapes import checked
from saslm.stats.intervals import StoredEstimate, proportion
from saslm.text import copies

TOO_SHORT, NOT_SEARCHED = "too short", "not searched"
STATUSES = (*copies.STATUSES, NOT_SEARCHED)


class Finding(TypedDict):
    """The best place in the corpus for one text of an item."""

    contaminated: bool
    overlap: float
    status: str
    field: str
    file: str | None
    line: int | None
    page: int | None
    text: str
    clean: NotRequired[bool]  # long enough to judge, and absent from a corpus that was all read


class Entry(Finding):
    """An item's gravest finding. One with a prediction also has the question's and the prediction's."""

    id: str | int
    task: str | None
    document: str | None
    in_question: NotRequired[Finding | None]
    in_prediction: NotRequired[Finding]


class Counts(TypedDict):
    """`share` is of the items that are long enough to judge. A search that left text unread has none."""

    n: int
    contaminated: int
    clean: int
    share: StoredEstimate | None
    statuses: dict[str, int]


class Unread(TypedDict):
    file: str
    reason: str


class Corpus(TypedDict):
    """`unread_files` could not be searched at all, and some letters in `unsound_files` could not be read."""

    files: int
    bytes: int
    unread_files: int
    unsound_files: NotRequired[int]
    unread: NotRequired[list[Unread]]


class Summary(Counts):
    """`complete` says that all of the corpus was read, so that an item that was not found is not in it."""

    tasks: dict[str, Counts]
    predictions: Counts | None
    corpus: Corpus
    complete: bool
    warnings: list[str]


def settled(entry: Entry, corpus: Corpus) -> Entry:
    """The entry with `clean` decided. What was not found in part of a corpus is `not searched`."""

    def decided(finding: Finding) -> Finding:
        absent = not finding["contaminated"] and finding["status"] != TOO_SHORT
        status = NOT_SEARCHED if absent and not _is_complete(corpus) else finding["status"]
        return {**finding, "status": status, "clean": absent and status != NOT_SEARCHED}

    whole = cast(Entry, decided(entry))
    if "in_prediction" in entry:
        whole["in_prediction"] = decided(entry["in_prediction"])
    if question := entry.get("in_question"):
        whole["in_question"] = decided(question)
        if question["status"] == TOO_SHORT and whole["clean"]:  # Only its prediction could be looked for.
            whole["status"], whole["clean"] = TOO_SHORT, False
    return whole


def _is_complete(corpus: Corpus) -> bool:
    return not corpus["unread_files"] and not corpus.get("unsound_files")


def summarise(entries: Sequence[Entry], corpus: Corpus, warnings: list[str]) -> Summary:
    """The summary of entries that are `settled`."""
    complete = _is_complete(corpus)
    tasks: dict[str, list[tuple[Finding, str | None]]] = {}
    for entry in entries:
        tasks.setdefault(entry["task"] or "items", []).append((entry, entry["document"]))
    answered = [(entry["in_prediction"], entry["document"]) for entry in entries if "in_prediction" in entry]
    return {
        "complete": complete,
        "corpus": corpus,
        **_counts([(entry, entry["document"]) for entry in entries], complete),
        "tasks": {task: _counts(findings, complete) for task, findings in tasks.items()},
        "predictions": _counts(answered, complete) if answered else None,
        "warnings": warnings,
    }


def _counts(findings: Sequence[tuple[Finding, str | None]], complete: bool) -> Counts:
    statuses = Counter(finding["status"] for finding, _ in findings)
    judged = [(f["contaminated"], document) for f, document in findings if f["contaminated"] or f["clean"]]
    share = proportion([found for found, _ in judged], [document for _, document in judged])
    return {
        "n": len(findings),
        "contaminated": sum(found for found, _ in judged),
        "clean": sum(finding["clean"] for finding, _ in findings),
        "share": share.as_dict() if judged and complete else None,
        "statuses": {status: statuses[status] for status in STATUSES},
    }


def read_contamination(result: Result) -> tuple[Summary, list[Entry]]:
    """A stored result, checked. Its counts come from its entries, which someone may have edited."""
    entries = checked([_unsaid(entry) | entry for entry in result.items], list[Entry], "items")
    corpus = checked(
        result.summary.get("corpus", {"files": 0, "bytes": 0, "unread_files": 0}), Corpus, "corpus"
    )
    warnings = checked(result.summary.get("warnings", []), list[str], "warnings")
    entries = [settled(entry, corpus) for entry in entries]
    return summarise(entries, corpus, warnings), entries


def _unsaid(entry: Mapping[str, object]) -> dict[str, object]:
    """Defaults for an entry, since another program need give only `id`, `contaminated` and `overlap`."""
    status = "near-verbatim" if entry.get("contaminated") else "not found"
    return dict.fromkeys(("task", "document", "file", "line", "page")) | {
        "status": status,
        "field": "text",
        "text": "",
    }
