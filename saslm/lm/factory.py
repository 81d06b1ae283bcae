"""A model that the user's own code builds, as with `--checkpoint module:function`."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from saslm.errors import InputError
from saslm.files.code import code_digest, is_own, module_files, own_files
from saslm.files.result import digest
from saslm.lm.hub import first_line

_FACTORY = re.compile(r"([\w.]+|.+\.py):([A-Za-z_]\w*)")
_PARTS = ("model", "tokenizer", "window")
_TRUTH = {"true": True, "false": False}

# The files that loaders have imported in this process, each with a digest of it as it was then.
_imported: dict[Path, str] = {}


def is_factory(checkpoint: str) -> bool:
    return bool(_FACTORY.fullmatch(checkpoint)) and not Path(checkpoint).exists()


def call_factory(checkpoint: str, arguments: Mapping[str, str]) -> tuple[Any, Any, int | None]:
    """The module that the function returns, with its tokenizer and window where it returns them."""
    where, _, name = checkpoint.rpartition(":")
    try:
        with _as_on_disk(where, factory_files(checkpoint)):
            function = getattr(_import(where), name, None)
            if not callable(function):
                raise InputError(f"{where} has no function named {name}", "Check the name.", path=checkpoint)
            built = function(**{key: _typed(value, function, key) for key, value in arguments.items()})
    except InputError:
        raise
    except Exception as error:
        remedy = "Check the function and its --model-arg values; its module must lie in this folder."
        raise InputError(f"it failed ({first_line(error)})", remedy, path=checkpoint) from error
    if isinstance(built, Mapping):
        built = [built.get(part) for part in _PARTS]
    module, *rest = built if isinstance(built, tuple | list) and built else [built]
    window = next((part for part in rest if isinstance(part, int)), None)
    return module, next((part for part in rest if part is not None and part is not window), None), window


def factory_files(checkpoint: str) -> list[Path]:
    """The loader's file, and the user's own files that it imports. There are none for another checkpoint."""
    if not is_factory(checkpoint):
        return []
    where = checkpoint.rpartition(":")[0]
    return own_files([Path(where)] if where.endswith(".py") else module_files(where, Path.cwd()))


def code_hash(checkpoint: str, module: Any, tokenizer: Any) -> str | None:
    """A digest of the user's own code behind a loaded model, or None if it has none.

    A class may come from a pickle or from the checkpoint's folder, and take its settings from any file, so
    the classes themselves are looked at too, with the numbers that their objects hold.
    """
    files, numbers = set(factory_files(checkpoint)), []
    for part in (*module.modules(), tokenizer):
        if own := [file for kind in type(part).__mro__ if (file := _own_file(kind.__module__))]:
            files.update(own)
            held = getattr(part, "__dict__", {}).items()
            numbers.append({name: value for name, value in held if type(value) in (int, float, bool)})
    return digest([code_digest(own_files(files)), numbers], 16) if files else None


def _own_file(module: str) -> Path | None:
    name = getattr(sys.modules.get(module), "__file__", None)
    return Path(name).resolve() if isinstance(name, str) and is_own(module, Path(name)) else None


@contextmanager
def _as_on_disk(where: str, files: list[Path]) -> Iterator[None]:
    """Within this, a loader imports its files as they now are.

    Python keeps a module by its name, so a second load would get `model.py` unedited, or another run's.
    """
    # The module's own imports, and classes pickled in its checkpoint, lie beside it.
    folder = Path(where).resolve().parent if where.endswith(".py") else Path.cwd()
    sys.path[:] = [str(folder), *(place for place in sys.path if place != str(folder))]
    now = {file: code_digest([file]) for file in files}
    is_edited = any(_imported.get(file, text) != text for file, text in now.items())
    names = {part for file in files for part in file.with_suffix("").parts}
    held = {name: name.partition(".")[0] for name in list(sys.modules)}

    def is_stale(name: str) -> bool:
        file, found = _own_file(name), [file.resolve() for file in module_files(name, folder)]
        return bool(file and found) and (file not in found or (is_edited and file in now))

    stale = {top for name, top in held.items() if top in names and is_stale(name)}
    for name in [name for name, top in held.items() if top in stale]:
        del sys.modules[name]
    _imported.update(now)
    importlib.invalidate_caches()
    # Python takes stored bytecode for current if its source has the same size and second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def _import(where: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(Path(where).stem, where)
    if not where.endswith(".py") or spec is None or spec.loader is None:
        return importlib.import_module(where)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    return module


def _typed(value: str, function: Callable[..., Any], key: str) -> Any:
    """A value stays text, unless the parameter's annotation or default is a number or a truth value."""
    parameter = inspect.signature(function).parameters.get(key)
    hints = (parameter.annotation, type(parameter.default)) if parameter else ()
    names = [getattr(hint, "__name__", hint) for hint in hints]
    if "bool" in names:
        return _TRUTH[value.lower()]
    return int(value) if "int" in names else float(value) if "float" in names else value
