"""Writing: a file, or a group of files, whole or not at all. guard.py says what may be replaced."""

import json
import math
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath

# JSON allows these raw. A terminal obeys them, YAML refuses them, or `splitlines` ends a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")


class WriteError(InputError):
    """A file or folder cannot be written where it was to go."""


def make_folder(path: AnyPath) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"cannot be made a folder ({error.strerror})", "Name another.", path=path) from None
    return Path(path)


class Changes:
    """Drafts and removals, which `changing` carries out together."""

    def __init__(self) -> None:
        self.drafts: dict[Path, Path | None] = {}  # By target. None removes it.
        self.latest: AnyPath | None = None  # The path that an error is about.

    def draft(self, path: AnyPath) -> Path:
        """A temporary path for the file or folder that will take the place of `path`."""
        self.latest = path
        if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
            return Path(path)  # A pipe or /dev/null must stay what it is.
        target = Path(os.path.realpath(path))
        draft = self.drafts[target] = _hidden(target, "tmp")
        return draft

    def text(self, path: AnyPath, text: str) -> None:
        self.draft(path).write_bytes(text.encode("utf-8", "replace"))

    def rows(self, path: AnyPath, rows: Iterable[Mapping[str, Any]]) -> None:
        self.text(path, to_jsonl(rows))

    def remove(self, path: AnyPath) -> None:
        """Remove a file, a link or a folder, unless this group writes it."""
        if os.path.lexists(path):
            self.drafts.setdefault(Path(path).parent.resolve() / Path(path).name, None)


@contextmanager
def changing() -> Iterator[Changes]:
    """A group of files that change together if the block ends well, and otherwise not at all."""
    changes = Changes()
    try:
        yield changes
        _carry_out(changes)
    except OSError as error:
        remedy = "Free some space or choose another path; no half-written file was left."
        raise WriteError(f"cannot be written ({error.strerror})", remedy, path=changes.latest) from None
    finally:
        for draft in filter(None, changes.drafts.values()):
            _discard(draft)


def _carry_out(changes: Changes) -> None:
    """Rename each draft into its place, and put everything back if one step fails."""
    for target, draft in changes.drafts.items():
        if draft and draft.is_file():
            if target.is_dir():
                raise InputError("this is a folder", "Name a file to write.", path=target)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
    if len(changes.drafts) == 1 and draft and draft.is_file():
        draft.replace(target)
        return
    # All the old files leave before a new one comes, so that not even a kill leaves old beside new.
    aside = {target: _hidden(target, "old") for target in changes.drafts if os.path.lexists(target)}
    moves = [*aside.items(), *((draft, target) for target, draft in changes.drafts.items() if draft)]
    begun = []
    try:
        for source, destination in moves:
            changes.latest = source if source in aside else destination
            begun.append((source, destination))
            source.replace(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not os.path.lexists(source) and os.path.lexists(destination):
                destination.replace(source)
        raise
    for old in aside.values():
        _discard(old)


def _hidden(target: Path, label: str) -> Path:
    """A name beside `target` that no other target shares, with the suffix that names its format."""
    mark = f"{zlib.crc32(os.fsencode(target.name)):08x}"
    return target.with_name(f".{target.stem[:40]}.{mark}.{os.getpid()}.{label}{target.suffix[:12]}")


def _discard(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if all goes well."""
    with changing() as changes:
        yield changes.draft(path)


def write_text(path: AnyPath, text: str) -> None:
    with changing() as changes:
        changes.text(path, text)


def write_jsonl(path: AnyPath, rows: Iterable[Mapping[str, Any]]) -> None:
    with changing() as changes:
        changes.rows(path, rows)


def write_json(path: AnyPath, value: Any) -> None:
    write_text(path, to_json(value, indent=2) + "\n")


def to_json(value: Any, *, indent: int | None = None) -> str:
    """Strict JSON, in which a number that is not finite becomes null. It is YAML too."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    except ValueError:
        text = json.dumps(_finite(value), ensure_ascii=False, indent=indent)
    return _escaped(text)


def to_jsonl(rows: Iterable[Mapping[str, Any]]) -> str:
    return "".join(f"{to_json(row)}\n" for row in rows)


_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":"))


def compact_json(value: Any) -> bytes:
    """`to_json` in UTF-8 and without its spaces."""
    try:
        text = _COMPACT.encode(value)
    except ValueError:
        text = _COMPACT.encode(_finite(value))
    return _escaped(text).encode("utf-8", "replace")


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
