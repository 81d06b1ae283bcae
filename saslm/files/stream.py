"""A corpus of any size as a stream of blocks, so that memory stays flat."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import (
    SAMPLE_BYTES,
    NotTextError,
    Opened,
    check_is_text,
    encoding_of,
    open_bytes,
    read_rest,
)
from saslm.files.edition import Edition, declared_code_page, edition_form, read_contents
from saslm.files.escapes import readings
from saslm.files.parquet import PARQUET_MARK, count_rows, parquet_rows
from saslm.files.pdf import PDF_MARK, page_texts

BLOCK_BYTES = 1 << 20
MOST_EDITION_BYTES = 1 << 26  # An edition is parsed whole. A larger one is only streamed.

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*["{\[])')
_DECODER = json.JSONDecoder(strict=False)
_CHARACTER_START = re.compile(rb"[^\x80-\xbf]")
_LONGEST_FIELD_NAME = 24


@dataclass(frozen=True, slots=True)
class Block:
    """Part of a file, in UTF-8. It begins with the end of the block before, so no passage is cut in two."""

    data: bytes
    path: str
    line: int = 1
    page: int | None = None  # of a PDF; `line` then counts within the page
    is_json: bool = False
    repeated_bytes: int = 0
    stored_bytes: int = 0  # how much of the file on disk it stands for

    def texts(self) -> tuple[list[str], bool]:
        """Each way to read the block, line for line, and whether all its letters could be read.

        JSON gives the strings that it holds.
        """
        try:
            text, sound = self.data.decode(), True
        except UnicodeDecodeError:
            text, sound = self.data.decode(errors="replace"), False
        if self.is_json:
            text = "\n".join(map(_json_line_text, text.split("\n")))
        return readings(text), sound and not (self.page and "\ufffd" in text)


def read_blocks(path: Path, repeat_bytes: int) -> Iterator[Block]:
    """The blocks of a text, JSON, Parquet or PDF file. Each repeats this much of the one before."""
    with open_bytes(path) as opened:
        head = opened.read(SAMPLE_BYTES)
        if head.startswith((PDF_MARK, PARQUET_MARK)):
            # Both are read from their end, which a pipe or a packed file reaches only when read whole.
            data = None if path.is_file() and not opened.is_packed else read_rest(opened, head, path)
            if head.startswith(PDF_MARK):
                yield from _pdf_blocks(path, data)
            else:
                yield from _parquet_blocks(path, data or path, repeat_bytes)
        else:
            size = 0
            for block in _blocks(_utf8_reader(head, opened, path), str(path), repeat_bytes, opened.position):
                size += len(block.data)
                yield block
            if (
                size <= MOST_EDITION_BYTES
                and path.is_file()
                and edition_form(head.decode("utf-8-sig", "ignore"), path)
            ):
                yield from _edition_blocks(path, repeat_bytes)


def file_format(path: Path) -> str:
    """`pdf`, `parquet` or `text`, whatever the file's suffix. Any other raises `NotTextError`."""
    if not path.is_file():  # A pipe can be read only once.
        return "text"
    with open_bytes(path) as opened:
        head = opened.read(SAMPLE_BYTES)
    if head.startswith(PDF_MARK):
        return "pdf"
    if head.startswith(PARQUET_MARK):
        return "parquet"
    _text_encoding(head, path)
    return "text"


def _text_encoding(head: bytes, path: Path) -> str:
    encoding = declared_code_page(head, path) or encoding_of(head)
    check_is_text(head, encoding, path)
    return encoding


def _utf8_reader(head: bytes, opened: Opened, path: Path) -> Callable[[int], bytes]:
    encoding = _text_encoding(head, path)
    unread = io.BytesIO(head)

    def read(size: int) -> bytes:
        start = unread.read(size)
        return start + opened.read(size - len(start))

    if encoding == "utf-8" and (b"\n" in head or b"\r" not in head):
        return read
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)

    def read_utf8(size: int) -> bytes:
        text = decoder.decode(data := read(size), final=len(data) < size)
        # What could not be decoded stays so, and the block is known to be unsound.
        return text.encode().replace("\ufffd".encode(), b"\xff")

    return read_utf8


def _parquet_blocks(path: Path, source: bytes | Path, repeat_bytes: int) -> Iterator[Block]:
    """One line for each row, holding its strings."""
    rows, done = parquet_rows(source, path), 0
    row_bytes = path.stat().st_size / max(1, count_rows(source, path))

    def read(size: int) -> bytes:
        nonlocal done
        data = bytearray()
        while len(data) < size and (row := next(rows, None)) is not None:
            data += _strings(row).replace("\n", " ").encode() + b"\n"
            done += 1
        return bytes(data)

    return _blocks(read, str(path), repeat_bytes, lambda: round(done * row_bytes))


def _edition_blocks(path: Path, repeat_bytes: int) -> Iterator[Block]:
    """The file once more, without the notes and variants that would break up a verse."""
    try:
        edition = read_contents(path)
    except InputError:  # All its text has been given already.
        return
    laid_out, line = [], 1
    for passage in edition.passages if isinstance(edition, Edition) else ():
        laid_out.append("\n" * (passage.line - line) + " ".join(passage.lines) + " ")
        line = max(line, passage.line)
    for block in _blocks(io.BytesIO("".join(laid_out).encode()).read, str(path), repeat_bytes, lambda: 0):
        yield replace(block, repeated_bytes=len(block.data))


def _blocks(
    read: Callable[[int], bytes], path: str, repeat_bytes: int, position: Callable[[], int]
) -> Iterator[Block]:
    data = read(BLOCK_BYTES)
    is_json, line, repeated, done = bool(_JSON_START.match(data)), 1, 0, 0
    while data:
        more = read(BLOCK_BYTES)
        end = _cut(data, max(repeated, len(data) - BLOCK_BYTES // 2), len(data)) if more else len(data)
        yield Block(data[:end], path, line, None, is_json, repeated, position() - done)
        if not more:
            return
        start = _cut(data, end - 2 * repeat_bytes, end - repeat_bytes)
        line += data.count(b"\n", 0, start)
        data, repeated, done = data[start:] + more, end - start, position()


def _cut(data: bytes, low: int, high: int) -> int:
    """The last place in this range where a line begins; failing that, a word; failing that, a character."""
    if high <= 0:
        return 0
    for mark in (b"\n", b" "):
        if (at := data.rfind(mark, max(0, low), high)) >= 0:
            return at + 1
    start = _CHARACTER_START.search(data, max(0, high - 4))
    return start.start() if start else high


def _pdf_blocks(path: Path, data: bytes | None) -> Iterator[Block]:
    pages = page_texts(path, data)
    if not any(page.strip() for page in pages):
        raise NotTextError("this PDF holds pictures of pages, not text", "Run OCR on it first.", path=path)
    for number, (page, following) in enumerate(zip(pages, [*pages[1:], ""], strict=True), 1):
        # A passage may run on to the next page, where it is placed by this one.
        rest = following.replace("\n", " ").encode()
        share = path.stat().st_size // len(pages) if path.is_file() else 0
        yield Block(page.encode() + b" " + rest, str(path), 1, number, False, len(rest), share)


def _json_line_text(line: str) -> str:
    try:
        value, end = _DECODER.raw_decode(line)
        if len(line) - end <= 2:  # A comma or a carriage return may follow.
            return _strings(value).replace("\n", " ")
    except (ValueError, RecursionError):
        pass
    return line  # of an indented file, or a part of a very long one


def _strings(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is dict:
        keys = [key for key in value if len(key) > _LONGEST_FIELD_NAME]  # A text may be a key.
        return " ".join([*map(_strings, value.values()), *keys])
    return " ".join(map(_strings, value)) if type(value) is list else ""
