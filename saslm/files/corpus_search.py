"""One pass over a corpus for a set of passages, on all cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple
from zlib import crc32

from saslm.errors import InputError
from saslm.files.decode import NotTextError, PictureError
from saslm.files.folders import Found
from saslm.files.stream import BLOCK_BYTES, Block, read_blocks
from saslm.progress import Progress
from saslm.text.overlap import Match, Passage, PassageIndex, better
from saslm.text.unread import could_hide, spans

# With less work than this, starting other processes takes longer than it saves.
FEWEST_BATCHES_TO_SHARE = 4
_MOST_BYTES_A_LETTER = 12  # Devanagari as JSON escapes, with its vowel signs and spaces


class Place(NamedTuple):
    path: str
    page: int | None


@dataclass
class Findings:
    """Each passage's best match, whose `text` is a number in `places`, and what was read to find them."""

    matches: dict[int, Match] = field(default_factory=dict)
    places: list[Place] = field(default_factory=list)
    files: int = 0
    text_bytes: int = 0
    checksum: int = 0
    has_letters: bool = False
    not_text: list[NotTextError] = field(default_factory=list)
    unsound: dict[str, None] = field(default_factory=dict)  # files whose unread letters could hide a passage


class _Query(NamedTuple):
    passages: PassageIndex
    spans: list[int]
    threshold: float


class _Searched(NamedTuple):
    matches: dict[int, Match]
    sound: list[bool]
    has_letters: bool


def search_corpus(
    passages: Sequence[Passage],
    files: Sequence[Found],
    threshold: float,
    workers: int | None,
    progress: Progress,
) -> Findings:
    """What the files hold of these passages. The findings are the same for any number of workers."""
    query = _Query(PassageIndex(passages, threshold), spans(p.letters for p in passages), threshold)
    found = Findings()
    longest = max((len(key) for passage in passages for key in passage.skeletons), default=0)
    repeat_bytes = min(BLOCK_BYTES // 4, 1024 + longest * _MOST_BYTES_A_LETTER)
    total, done = sum(file.path.stat().st_size for file in files if file.path.is_file()), 0
    for batch, searched in _in_order(
        query, _batches(_blocks(files, repeat_bytes, found)), workers or _cores()
    ):
        for number, match in searched.matches.items():
            block = batch[match.text]
            placed = replace(match, text=len(found.places), line=block.line + match.line - 1)
            found.matches[number] = better(found.matches.get(number), placed)
            if found.matches[number].text == placed.text:
                found.places.append(Place(block.path, block.page))
        for block, sound in zip(batch, searched.sound, strict=True):
            found.text_bytes += len(block.data) - block.repeated_bytes
            found.checksum = crc32(memoryview(block.data)[block.repeated_bytes :], found.checksum)
            done += block.stored_bytes
            if not sound:
                found.unsound[block.path] = None
        found.has_letters |= searched.has_letters
        progress(done, max(done, total))
    return found


def _blocks(files: Sequence[Found], repeat_bytes: int, found: Findings) -> Iterator[Block]:
    for file in files:
        try:
            yield from read_blocks(file.path, repeat_bytes)
            found.files += 1
        except NotTextError as error:
            if file.was_named:
                raise
            if not isinstance(error, PictureError):
                found.not_text.append(error)


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """The blocks in batches. Small files go together, since each search has a fixed cost."""
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        size += len(block.data)
        if size >= BLOCK_BYTES // 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _search(query: _Query, batch: Sequence[Block]) -> _Searched:
    read = [block.texts() for block in batch]
    texts = [text for readings, _ in read for text in readings]
    owners = [number for number, (readings, _) in enumerate(read) for _ in readings]
    matches = {
        number: replace(match, text=owners[match.text])
        for number, match in query.passages.search(texts).items()
    }
    has_letters = any(map(str.isalpha, chain.from_iterable(texts)))
    sound = [
        all_read or not any(could_hide(text, query.spans, query.threshold) for text in readings)
        for readings, all_read in read
    ]
    return _Searched(matches, sound, has_letters)


def _in_order(
    query: _Query, batches: Iterator[list[Block]], workers: int
) -> Iterator[tuple[list[Block], _Searched]]:
    yield from (
        (batch, _search(query, batch))
        for batch in islice(batches, FEWEST_BATCHES_TO_SHARE if workers > 1 else None)
    )
    if (following := next(batches, None)) is None:
        return
    # A forked worker shares the index instead of copying it.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (query,))
    waiting: deque[tuple[list[Block], Future[_Searched]]] = deque()
    try:
        for batch in chain([following], batches):
            waiting.append((batch, pool.submit(_search_in_worker, batch)))
            if len(waiting) > 2 * workers:
                oldest, work = waiting.popleft()
                yield oldest, work.result()
        yield from ((batch, work.result()) for batch, work in waiting)
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed, perhaps for want of memory", "Pass a lower --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


_worker: dict[str, Any] = {}


def _start_worker(query: _Query) -> None:
    _worker["query"] = query
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _search_in_worker(batch: Sequence[Block]) -> _Searched:
    return _search(_worker["query"], batch)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
