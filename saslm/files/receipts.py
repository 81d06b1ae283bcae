"""Receipts for output that bears no mark of saslm's, such as bare rows, so that it may be written again."""

import os
from contextlib import suppress
from pathlib import Path

from saslm.files.cache import cache_folder
from saslm.files.decode import AnyPath
from saslm.files.guard import Kind
from saslm.files.result import digest, file_digest


def keep_receipt(path: AnyPath, kind: Kind) -> None:
    """Note that this file was just written. A receipt that cannot be kept only costs a later refusal."""
    if Path(path).is_file():
        with suppress(OSError):
            receipt = _receipt(path, kind)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_text(file_digest(path), encoding="ascii")


def or_with_receipt(kind: Kind) -> Kind:
    """The kind, widened to any file that is unchanged since `keep_receipt`."""

    def recognises(path: Path) -> bool:
        with suppress(OSError):
            if _receipt(path, kind).read_bytes() == file_digest(path).encode():
                return True
        return kind.recognises(path)

    return Kind(kind.name, recognises)


def _receipt(path: AnyPath, kind: Kind) -> Path:
    return cache_folder("receipts") / digest([kind.name, os.path.realpath(path)], 32)
