"""The hashes of cached files that have no pinned one, so that a cut or edited copy is noticed."""

from pathlib import Path

from saslm.files.cache import cache_folder
from saslm.files.output import make_folder, write_text
from saslm.files.result import digest, file_digest


def seal(path: Path) -> None:
    make_folder(_seal_of(path).parent)
    write_text(_seal_of(path), file_digest(path))


def is_sealed(path: Path) -> bool:
    return _seal_of(path).is_file()


def is_intact(path: Path) -> bool:
    """Whether the file is there, and is as it was when it was sealed."""
    return path.is_file() and is_sealed(path) and _seal_of(path).read_bytes() == file_digest(path).encode()


def _seal_of(path: Path) -> Path:
    # A cache may be copied to another machine, so its own place is no part of the name.
    root = cache_folder("")
    name = path.relative_to(root) if path.is_relative_to(root) else path
    return cache_folder("seals") / digest(name.as_posix(), 32)
