"""A user's own Python files, found without running them, and a digest that changes when they do."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from saslm.files.result import digest

# These are known by their versions, even where they are installed from a checkout.
_LIBRARIES = ("saslm", "torch", "transformers", "peft", "accelerate")
_INSTALLED = {"site-packages", "dist-packages"}


def own_files(first: Iterable[Path]) -> list[Path]:
    """These Python files, and the user's own that they import, however indirectly.

    Where one belongs to an installed package, the rest of that package counts as the user's own.
    """
    found: set[Path] = set()
    waiting = [path for path in first if path.is_file()]
    while waiting:
        if (path := waiting.pop().resolve()) not in found:
            found.add(path)
            waiting += [
                file
                for name in _imported_names(path)
                for file in module_files(name, path.parent)
                if is_own(name, file) or _installed_as(file) == _installed_as(path) != ()
            ]
    return sorted(found)


def code_digest(files: Iterable[Path]) -> str:
    """A digest of what the files say, the same wherever they lie and whatever their line ends."""
    texts = (file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return digest(sorted(hashlib.sha256(text).hexdigest() for text in texts), 16)


def is_own(module: str, path: Path) -> bool:
    """Whether the module in this file is the user's, and neither Python's nor an installed library."""
    is_installed = _installed_as(path) or path.is_relative_to(sysconfig.get_path("stdlib"))
    return not is_installed and module.partition(".")[0] not in _LIBRARIES


def module_files(name: str, folder: Path) -> list[Path]:
    """The files that importing `name` from within `folder` runs: its packages', and then its own."""
    parts = name.lstrip(".").split(".")
    if dots := len(name) - len(name.lstrip(".")):
        roots: Iterable[Path] = [folder, *folder.parents][dots - 1 : dots]
    else:
        roots = _roots(parts[0], folder)
    for root in roots:
        stems = [root.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
        files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py"))]
        if files := [file for file in files if file.is_file()]:
            return files
    return []


def _installed_as(path: Path) -> tuple[str, ...]:
    """The name of the installed package that holds this file, if one does."""
    return tuple(name for above, name in pairwise(path.parts) if above in _INSTALLED)


def _imported_names(path: Path) -> frozenset[str]:
    """Every name in this file's import statements that may be a module. A relative one keeps its dots."""
    try:
        return _names_in(path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):  # Running it will say what is wrong.
        return frozenset()


@lru_cache(256)  # A sweep asks again for each checkpoint.
def _names_in(source: bytes) -> frozenset[str]:
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            names |= {package + alias.name for alias in node.names}
    return frozenset(names)


def _roots(top: str, folder: Path) -> Iterator[Path]:
    """Where a top-level name may lie: in this folder, beside its package, or where Python finds it."""
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        yield folder
        folder = folder.parent
    yield folder
    if top not in sys.stdlib_module_names and top != "__main__":
        with suppress(ImportError, ValueError):
            if spec := importlib.util.find_spec(top):  # A top-level name is found without being imported.
                places = spec.submodule_search_locations or filter(None, [spec.origin])
                yield from (Path(place).parent for place in places)
