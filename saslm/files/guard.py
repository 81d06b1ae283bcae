"""What may be written: a path that is new or empty, or that holds our own output of the same kind."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.json_text import parse_json
from saslm.files.output import to_json

KEEP_IT = "Move it away, or choose another name."
UPGRADE = "Upgrade saslm."
LONGEST_ROW_BYTES = 1 << 28


@dataclass(frozen=True)
class Kind:
    """A kind of output. `name` ends the sentence "this file exists, and is not ...".

    `recognises` says whether a file holds such output and no person's work. A file that it cannot read is
    not recognised. It may raise `Precious` to say what would be lost.
    """

    name: str
    recognises: Callable[[Path], bool]


class Precious(Exception):
    """Raised by a kind's `recognises`, with what the file holds: "a reviewer's ratings"."""


Target = tuple[AnyPath | None, Kind]


def check_outputs(outputs: Iterable[Target], inputs: Iterable[AnyPath | None] = ()) -> None:
    """Refuse, before any work, an output that cannot be written, or in whose place something would be lost.

    An existing file inside an input folder counts as an input, and the input `-` is the file behind standard
    input. An output that is `None` or `-` is passed over.
    """
    sources = [source for source in inputs if source]
    seen: set[Path] = set()
    for output, kind in outputs:
        if output is None or output == "-":
            continue
        path = Path(os.path.realpath(output))
        if Path(output).is_dir():
            raise InputError("this is a folder", "Name a file to write.", path=output)
        if Path(output).exists() and not Path(output).is_file():
            continue
        if not path.parent.is_dir():
            raise InputError("its folder does not exist", "Create the folder first.", path=output)
        if not os.access(path.parent, os.W_OK):
            raise InputError("its folder cannot be written to", "Choose another.", path=output)
        if path.exists() and any(_is_read_from(path, source) for source in sources):
            raise InputError("the output would overwrite an input", "Choose another name.", path=output)
        if path in seen:
            raise InputError("two outputs have this name", "Give each its own.", path=output)
        seen.add(path)
        check_replaceable(output, kind)


def check_replaceable(path: AnyPath, kind: Kind) -> None:
    """Refuse a file that holds anything but output of this kind."""
    if not Path(path).is_file() or not Path(path).stat().st_size:
        return
    try:
        if kind.recognises(Path(path)):
            return
    except Precious as held:
        raise InputError(f"this file holds {held}, which would be lost", KEEP_IT, path=path) from None
    except (ValueError, OSError, RecursionError) as error:
        if isinstance(error, InputError) and error.remedy in (KEEP_IT, UPGRADE):
            raise
    raise InputError(f"this file exists, and is not {kind.name}", KEEP_IT, path=path)


def _is_read_from(path: Path, source: AnyPath) -> bool:
    try:
        if source == "-":
            return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        return path.samefile(source) or Path(source).resolve() in path.parents
    except (OSError, ValueError, AttributeError):  # No such file, or no file behind standard input.
        return False


def opening(path: Path, size_bytes: int = 4096) -> bytes:
    """A file's first bytes, which tell most kinds apart without reading a corpus whole."""
    with path.open("rb") as file:
        return file.read(size_bytes)


def written_rows(path: Path) -> Iterator[dict[str, Any]]:
    """The rows of JSON Lines as saslm writes them. Any other line raises ValueError."""
    with path.open("rb") as file:
        while line := file.readline(LONGEST_ROW_BYTES):
            row = parse_json(line.decode())
            if not isinstance(row, dict):
                raise ValueError("not a row")
            yield row


def rows_among(name: str, rows: Iterable[Mapping[str, Any]]) -> Kind:
    """JSON Lines in which every row is one of `rows`, so that replacing the file loses nothing."""

    def recognises(path: Path) -> bool:
        known = {to_json(row).encode("utf-8", "replace").decode() for row in rows}
        return all(to_json(row) in known for row in written_rows(path))

    return Kind(name, recognises)


# A first check only, for rows that the command can tell from a user's once it has read its inputs.
ROWS = Kind("JSON Lines that saslm wrote", lambda path: bool(next(written_rows(path))))
