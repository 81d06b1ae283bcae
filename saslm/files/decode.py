"""A file's bytes, unpacked, and those bytes as text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from saslm.errors import InputError

AnyPath = str | PathLike[str]

MAX_FILE_BYTES = 1 << 30
SAMPLE_BYTES = 1 << 16
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
SAVE_AS_TEXT = "Save it as UTF-8 text (in a spreadsheet: CSV UTF-8)."

_MARKED_OR_UTF8 = ["utf_8", "utf_16", "utf_32"]
_UNMARKED = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive, an Excel workbook or a Word file",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"{\\rtf": "a rich text (RTF) file",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
}
_PICTURE = re.compile(rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0{4}")
_LFS_POINTER = re.compile(rb"(?:\xef\xbb\xbf)?version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:")
_LFS_POINTER_BYTES = 1024  # the most that the specification allows
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x19\ufffd]")


class NotTextError(InputError):
    """A file that holds something other than text, such as a picture or an archive."""


class PictureError(NotTextError):
    """A picture, which unlike an archive hides no text that a model could have read."""


class Opened(NamedTuple):
    """`file` gives the unpacked bytes, and `position` says how much of the stored file they took."""

    file: io.BufferedReader
    position: Callable[[], int]
    is_packed: bool


def _open_zstd(file: BinaryIO) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(file, "zstd")


_PACKED: dict[bytes, tuple[str, Callable[[Any], Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    **{b"BZh%d1AY&SY" % level: ("bzip2", bz2.open) for level in range(1, 10)},
    b"\xfd7zXZ\0": ("xz", lzma.open),
    b"\x28\xb5\x2f\xfd": ("zstd", _open_zstd),
}


def shown_name(path: AnyPath) -> str:
    return "standard input" if str(path) == "-" else str(path)


def suffix_of(path: AnyPath) -> str:
    """The lower-case suffix that says what a file holds, looking through `.gz` and its like."""
    return unpacked_name(Path(path)).suffix.lower()


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[Opened]:
    """A file or `-` for standard input, unpacked if it is packed. A failure to read is an `InputError`."""
    name, packing = shown_name(path), None
    if str(path) == "-" and sys.stdin is None:
        raise InputError("it is closed", "Pipe the text in, or name a file.", path=name)
    try:
        with ExitStack() as stack:
            stored: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
            file = stored if hasattr(stored, "peek") else io.BufferedReader(stored)
            for mark, (kind, unpack) in _PACKED.items():
                if file.peek(10).startswith(mark):
                    packing, file = kind, io.BufferedReader(unpack(file))
                    break
            _refuse_pointer(file.peek(_LFS_POINTER_BYTES), name)
            yield Opened(file, stored.tell if stored.seekable() else lambda: 0, bool(packing))
    except FileNotFoundError:
        raise InputError("no such file", "Check the path.", path=name) from None
    except IsADirectoryError:
        raise InputError("this is a folder", "Name a file in it.", path=name) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = f"cannot be read ({getattr(error, 'strerror', None) or error})"
        if packing:
            raise InputError(
                f"the {packing} file is damaged, and {cause}", "Copy it again.", path=name
            ) from None
        raise InputError(cause, "Check the path.", path=name) from None


def refuse_lfs_pointer(path: AnyPath) -> None:
    """Raise if Git LFS left a pointer in this file's place. For files that `open_bytes` does not read."""
    with suppress(OSError):  # Whoever reads the file says what is wrong with it.
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                _refuse_pointer(file.read(_LFS_POINTER_BYTES), path)


def _refuse_pointer(opening: bytes, path: AnyPath) -> None:
    if _LFS_POINTER.match(opening):
        remedy = "Install Git LFS, and run `git lfs pull` in its repository."
        raise InputError("this is a Git LFS pointer, not the file itself", remedy, path=path)


def read_bytes(path: AnyPath) -> bytes:
    with open_bytes(path) as opened:
        if str(path) != "-":
            _check_size(Path(path).stat().st_size, path)
        data = bytearray()
        while piece := opened.file.read(1 << 24):
            data += piece
            _check_size(len(data), path)
    return bytes(data)


def read_text(path: AnyPath) -> str:
    """The text of a file (`-` is standard input; a packed one is unpacked), with newlines as line ends."""
    return decode(read_bytes(path), shown_name(path))


def refuse_file_name(argument: str) -> None:
    """A file named where text is wanted would be read as Sanskrit, and give nonsense."""
    if re.search(r"\.(?:txt|jsonl?|[ct]sv|gz|xml|html?|itx)$", argument, re.IGNORECASE) or (
        re.search(r"[./]\w", argument) and os.path.isfile(argument)  # noqa: PTH113 (takes any length)
    ):
        raise InputError("this is a file's name, not the text itself", "Give it with --file.", path=argument)


def encoding_of(data: bytes, path: AnyPath) -> str:
    """Which UTF encoding a file with this opening has. UTF-8, where none fits."""
    from charset_normalizer import from_bytes

    if _PICTURE.match(data):
        raise PictureError("this is a picture, not text", "Give the text itself.", path=path)
    for mark, kind in _NOT_TEXT.items():
        if data.startswith(mark):
            raise NotTextError(f"this is {kind}, not text", SAVE_AS_TEXT, path=path)
    # Almost any bytes decode as UTF-16, Urdu in a Windows code page among them. Real UTF-16 has zeros.
    sample = data[:SAMPLE_BYTES]
    allowed = _MARKED_OR_UTF8 + (_UNMARKED if b"\0" in sample else [])
    match = from_bytes(sample, cp_isolation=allowed, preemptive_behaviour=False).best()
    return match.encoding if match else "utf_8"


def unreadable_share(text: str) -> float:
    """The share of control characters and undecoded bytes, which is near zero in any real text."""
    return len(_NO_LETTER.findall(text)) / max(1, len(text))


def decode(data: bytes, path: AnyPath) -> str:
    encoding = encoding_of(data, path)
    if (
        b"\0" in data[:SAMPLE_BYTES]
        and unreadable_share(data[:SAMPLE_BYTES].decode(encoding, "replace")) > 0.02
    ):
        raise NotTextError("this is a binary file, not text", SAVE_AS_TEXT, path=path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"the encoding is not {encoding.upper().replace('_', '-')} (byte 0x{data[error.start]:02x}); "
            "it may be a legacy code page such as Windows-1252, or a binary file",
            SAVE_AS_TEXT,
            path=path,
            line=data[: error.start].decode(encoding, "replace").count("\n") + 1,
        ) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` keep a byte-order mark at each seam, and DOS tools end with Ctrl-Z.
    return text.replace("\n\ufeff", "\n").lstrip("\ufeff").removesuffix("\x1a")


def _check_size(size_bytes: int, path: AnyPath) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB", "Split it.", path=path)
