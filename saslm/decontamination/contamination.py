"""Were the items, or a model's answers, in its training text?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast

from saslm.decontamination.item_texts import PREDICTION, ItemTexts, read_item_texts
from saslm.decontamination.summary import Corpus, Entry, Finding, Unread, settled, summarise
from saslm.errors import InputError
from saslm.files.corpus_search import Findings, search_corpus
from saslm.files.decode import AnyPath
from saslm.files.escapes import readings
from saslm.files.folders import every_file
from saslm.files.result import Result, digest, signature
from saslm.files.rows import RowSource
from saslm.progress import Progress, no_progress
from saslm.stats.wording import counted
from saslm.text.copies import FOUND, STATUSES, THRESHOLD, is_long_enough, status_of
from saslm.text.overlap import Passage, framed_passage, to_passage

EXCERPT_CHARS = 200

LIMITS = (
    "Only the text given was searched: an item that is not in it may still have been in a base model's "
    "training data.",
    "Copies are found across Indic scripts and romanisations, spacing, punctuation and letter case, and with "
    "some words changed. A paraphrase or a translation is not found, nor is Urdu script matched with "
    "Roman Urdu.",
    "An item shorter than about half a sloka, or eight English words, is too short to judge, and is neither "
    "contaminated nor clean. An instruction that many items share is not looked for.",
)
_PARTLY_READ = "enough to hide an item is not UTF-8, or is a PDF's scanned pages or font with no Unicode"


def contamination(
    items: RowSource,
    corpus: AnyPath | Iterable[AnyPath],
    *,
    threshold: float = THRESHOLD,
    scheme: str | None = None,
    fields: Mapping[str, str] | None = None,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Look for items or predictions (a file, or mappings in memory) in files and folders of training text.

    `threshold` is the share of an item's letters that one place must hold. `workers` defaults to all cores.
    """
    read = read_item_texts(items, scheme=scheme, fields=fields)
    return find_items(read, corpus, threshold=threshold, workers=workers, progress=progress)


def find_items(
    items: Sequence[ItemTexts],
    corpus: AnyPath | Iterable[AnyPath],
    *,
    threshold: float = THRESHOLD,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """`contamination`, for items that are read already. The result's entries are in their order."""
    if not 0 < threshold <= 1:
        raise InputError(f"--threshold is {threshold}", "Give a share above 0 and at most 1.")
    paths = [corpus] if isinstance(corpus, str | PathLike) else list(corpus)
    files = every_file(paths)
    texts = dict.fromkeys((text, item.scheme) for item in items for _, text in item.texts)
    passages = {(text, scheme): to_passage(readings(text)[0], scheme) for text, scheme in texts}
    wholes = {parts: whole for item in items for _, parts in item.framed if (whole := framed_passage(*parts))}
    wanted = dict.fromkeys(filter(is_long_enough, [*passages.values(), *wholes.values()]))
    numbers = {passage: number for number, passage in enumerate(wanted)}
    found = search_corpus(list(numbers), files, threshold, workers, progress)
    if not found.has_letters:
        unread = (
            f" ({counted(len(found.not_text), 'file')} in it could not be read as text)"
            if found.not_text
            else ""
        )
        raise InputError(
            f"the corpus is empty{unread}, so nothing can be called clean",
            "Give the text that the model was trained on.",
            path=paths[0] if len(paths) == 1 else None,
        )

    def findings(item: ItemTexts) -> Iterator[Finding]:
        for field, text in item.texts:
            passage = passages[text, item.scheme]
            yield _finding(
                field, text, passage, numbers.get(passage), found, threshold, _is_part(field, item)
            )
        for field, parts in item.framed:
            if (whole := wholes.get(parts)) and numbers.get(whole) in found.matches:
                yield _finding(field, "".join(parts), whole, numbers[whole], found, threshold)

    searched = _corpus(found)
    entries = [settled(_entry(item, list(findings(item))), searched) for item in items]
    return Result(
        command="contamination",
        signature=signature(
            threshold=threshold,
            items=digest([(item.texts, item.scheme) for item in items]),
            corpus=f"{found.checksum:08x}",
        ),
        settings={"threshold": threshold},
        summary=dict(summarise(entries, searched, [])),
        items=[dict(entry) for entry in entries],
        limits=list(LIMITS),
    )


def clean_rows(items: Sequence[ItemTexts], result: Result) -> list[Mapping[str, Any]]:
    """The rows that are shown to be clean, as their partners are, each with its id in the result."""
    clean = [entry["clean"] for entry in result.items]
    return [
        item.row
        for at, item in enumerate(items)
        if clean[at] and (item.partner is None or clean[item.partner])
    ]


def _is_part(field: str, item: ItemTexts) -> bool:
    """Whether this field's text is an answer that the item also has together with its question."""
    return field == "answer" and any(other.endswith("+answer") for other, _ in item.texts)


def _finding(
    field: str,
    text: str,
    passage: Passage,
    number: int | None,
    found: Findings,
    threshold: float,
    is_part: bool = False,
) -> Finding:
    match = None if number is None else found.matches.get(number)
    place = found.places[match.text] if match else None
    status = status_of(passage, match, threshold, is_part=is_part)
    return {
        "contaminated": status in FOUND,
        "overlap": round(match.overlap, 4) if match else 0.0,
        "status": status,
        "field": field,
        "file": Path(place.path).as_posix() if place else None,
        "line": match.line if match else None,
        "page": place.page if place else None,
        "text": " ".join(text.split())[:EXCERPT_CHARS],
    }


def _entry(item: ItemTexts, findings: Sequence[Finding]) -> Entry:
    """The gravest of an item's findings. The question's and the prediction's are also kept apart."""

    def gravest(among: Sequence[Finding]) -> Finding:
        nothing = _finding("input", "", Passage((), 0), None, Findings(), 1)
        return min(
            among,
            key=lambda f: (STATUSES.index(f["status"]), -f["overlap"], -len(f["text"])),
            default=nothing,
        )

    entry = cast(Entry, {"id": item.id, "task": item.task, "document": item.document, **gravest(findings)})
    if answered := [finding for finding in findings if finding["field"] == PREDICTION]:
        asked = [finding for finding in findings if finding["field"] != PREDICTION]
        entry["in_question"] = gravest(asked) if asked else None
        entry["in_prediction"] = answered[0]
    return entry


def _corpus(found: Findings) -> Corpus:
    reasons = [(str(error.path), error.cause) for error in found.not_text]
    reasons += [(path, _PARTLY_READ) for path in found.unsound]
    return {
        "files": found.files,
        "bytes": found.text_bytes,
        "unread_files": len(found.not_text),
        "unsound_files": len(found.unsound),
        "unread": [Unread(file=Path(path).as_posix(), reason=reason) for path, reason in reasons],
    }
