"""Public functions that take `data:NAME` wherever they take items or text."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from warnings import warn

from saslm.data.named import Use
from saslm.data.resolve import is_named, resolve
from saslm.files.folders import InputWarning

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
Function = Callable[Parameters, Returned]


def taking_names(**uses: Use) -> Callable[[Function[Parameters, Returned]], Function[Parameters, Returned]]:
    """A decorator that resolves `data:NAME`, alone or in a list, in each argument that `uses` names."""

    def decorate(function: Function[Parameters, Returned]) -> Function[Parameters, Returned]:
        @wraps(function)
        def resolving(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
            bound = inspect.signature(function).bind(*arguments, **keywords)
            given = bound.arguments
            if isinstance(given.get("train_corpus"), Iterator):  # It is gone through twice.
                given["train_corpus"] = list(given["train_corpus"])
            corpus = _resolved(given.get("train_corpus"), "text", [])
            corpus = list(corpus) if isinstance(corpus, list | tuple) else [corpus] if corpus else []
            for named in (given, given.get("options", {})):  # `options` is a function's **options.
                named.update({key: _resolved(named[key], uses[key], corpus) for key in uses.keys() & named})
            return function(*bound.args, **bound.kwargs)

        return resolving

    return decorate


def _resolved(value: Any, use: Use, corpus: list[Any]) -> Any:
    if isinstance(value, list | tuple) and any(map(is_named, value)):
        return [resolve(source, use, train_corpus=corpus, announce=_announce) for source in value]
    return resolve(value, use, train_corpus=corpus, announce=_announce)


def _announce(text: str) -> None:
    """Tell of a download, or a set's warning, through `warnings`, since the library never prints."""
    warn(text, InputWarning, stacklevel=1)
