"""Documents in NFC, cut into the blocks that intervals are drawn over. The cuts depend on the text alone."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

from saslm.errors import InputError
from saslm.files.corpus import Document, read_documents
from saslm.files.decode import AnyPath
from saslm.text.graphemes import graphemes

ENOUGH_DOCUMENTS = 8
BLOCKS = 40
MIN_BLOCK_CHARS, MAX_BLOCK_CHARS = 64, 8000

Source = AnyPath | Iterable[AnyPath | Document]
Count = TypeVar("Count", int, float)

_LINE_END, _WORD_END = re.compile(r"(?s:.*)\S(?=[^\S\n]*\n)"), re.compile(r"(?s:.*)\S(?=\s)")


@dataclass(frozen=True)
class Corpus:
    """`ends` has, for each document, where its blocks end. Every count is kept block by block.

    The units of an interval are the blocks where `by_block` is set, and otherwise the documents.
    """

    documents: Sequence[Document]
    ends: Sequence[Sequence[int]]
    by_block: bool

    def blocks(self) -> Iterable[str]:
        for document, ends in zip(self.documents, self.ends, strict=True):
            yield from pieces(document.text, ends)

    @cached_property
    def chars(self) -> list[int]:
        return [len(block) for block in self.blocks()]

    @cached_property
    def bytes(self) -> list[int]:
        return [len(block.encode()) for block in self.blocks()]

    @cached_property
    def digest(self) -> str:
        hashed = hashlib.sha256(repr(self.by_document(self.bytes)).encode())
        for block in self.blocks():
            hashed.update(block.encode())
        return hashed.hexdigest()[:8]

    def by_document(self, counts: Sequence[Count]) -> list[Count]:
        return [sum(group) for group in pieces(counts, list(accumulate(map(len, self.ends))))]

    def by_unit(self, counts: Sequence[Count]) -> list[Count]:
        return list(counts) if self.by_block else self.by_document(counts)


Sliced = TypeVar("Sliced", bound=Sequence[object])


def pieces(whole: Sliced, ends: Sequence[int]) -> Iterable[Sliced]:
    return (whole[begin:end] for begin, end in zip([0, *ends], ends, strict=False))  # type: ignore[misc]


Member = TypeVar("Member")


def evenly(members: Sequence[Member], count: int) -> list[Member]:
    """Up to `count` of them, in order: one from each of so many equal stretches.

    The place within a stretch moves by the golden ratio, so that no rhythm, such as a couplet's, is followed.
    """
    if count >= len(members):
        return list(members)
    starts = [len(members) * part // count for part in range(count + 1)]
    return [
        members[begin + int((end - begin) * ((0.5 + part * 0.618034) % 1))]
        for part, (begin, end) in enumerate(pairwise(starts))
    ]


def read_texts(source: Source) -> list[Document]:
    """Documents, or those in files and folders, in the one normal form that is counted and shown."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    paths = [entry for entry in given if not isinstance(entry, Document)]
    documents = [entry for entry in given if isinstance(entry, Document)]
    texts = [
        replace(document, text=unicodedata.normalize("NFC", document.text))
        for document in (*documents, *(read_documents(paths) if paths else ()))
        if document.text
    ]
    if not texts:
        raise InputError("the text is empty", "Give some text to measure.")
    for document in texts:
        if re.search("[\ud800-\udfff]", document.text):
            cause = f"document {document.id!r} holds half of a surrogate pair, which is no character"
            raise InputError(cause, "Remove it.", path=document.path, line=document.line)
    return texts


def in_blocks(documents: Sequence[Document]) -> Corpus:
    """Where the documents are too few or too uneven to give an interval, their blocks give it."""
    if even_count(documents) >= ENOUGH_DOCUMENTS:
        return Corpus(documents, [cuts(document.text, MAX_BLOCK_CHARS) for document in documents], False)
    chars = sum(len(document.text) for document in documents)
    size = min(MAX_BLOCK_CHARS, max(MIN_BLOCK_CHARS, chars // BLOCKS))
    ends = [cuts(document.text, size) for document in documents]
    return Corpus(documents, ends, any(len(blocks) > 1 for blocks in ends))


def even_count(documents: Sequence[Document]) -> float:
    """Kish's count: how many documents of equal length these are worth."""
    sizes = [len(document.text) for document in documents]
    return sum(sizes) ** 2 / sum(size**2 for size in sizes)


def cuts(text: str, size: int) -> list[int]:
    """The ends of blocks of up to about `size` characters: after a line, else a word, else an akshara."""
    ends = [0]
    while len(text) - ends[-1] > size * 3 // 2:
        reach = text[ends[-1] : ends[-1] + size + 1]
        found = _LINE_END.match(reach, size // 2) or _WORD_END.match(reach, size // 2)
        ends.append(ends[-1] + (found.end() if found else len(reach) - len(graphemes(reach)[-1]) or size))
    return [*ends[1:], len(text)]
