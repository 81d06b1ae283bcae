"""A published page names a model or a file without its owner's folders, and a reviewer by a number."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from saslm.files.output import compact_json
from saslm.files.private import entry_without_home, may_hold_home, without_home
from saslm.files.result import Result
from saslm.review.anonymous import with_numbered_reviewers
from saslm.text.display import spelt_out

ROLES, MOST_IN_A_ROW = ("the model", "the baseline"), 20

_NAMING_FIELDS = ("model", "name", "first", "second", "sentence")
_ABSOLUTE = re.compile(r"(?:~?/|[A-Za-z]:[\\/]).*[^\\/]")
_PATH = re.compile(rf"{_ABSOLUTE.pattern}|[\w.@+-]+(?:[\\/][\w.@+:=,-][\w .@+:=,-]*)+")
_PATH_IN_PROSE = re.compile(r"(?<![^\s(])(?:~|/[^\s,;()]+)/[^\s,;()]*\w")
_ARGUMENT = re.compile(r"( [\w-]+=)")
_SEPARATOR = re.compile(r"[\\/]")


def with_short_names(results: Sequence[Result]) -> list[Result]:
    """The results with numbered reviewers, and each path cut to the shortest ending that is unique."""
    results = [with_numbered_reviewers(_without_home(result)) for result in results]
    names = {name.rstrip("\\/") for result in results for name in _names(result) if isinstance(name, str)}
    files = {path for result in results for path in _paths_in_warnings(result)}
    # A sweep has named its checkpoints already, each with its run where there are several.
    path = _ABSOLUTE if any(result.command == "sweep" for result in results) else _PATH
    short = {
        name: ending
        for alike in (files, names)
        for name in alike
        if (ending := _ending(name, alike - {name}, path)) != name
    }
    # A line end or an escape in a name is shown as text, in a page's title and attributes too.
    names |= {name for result in results for name in _swept(result) if isinstance(name, str)}
    short |= {name: spelt_out(short.get(name, name)) for name in names if spelt_out(name) != name}
    return [renamed(result, short) if short else result for result in results]


def with_roles(results: Sequence[Result]) -> list[Result]:
    """An evaluation's results with its two models called by their `ROLES`, if a name is too long for a row.

    Its manifest keeps their names.
    """
    manifests = [result for result in results if result.command == "evaluate"]
    models = manifests[0].summary.get("models") if len(manifests) == 1 else None
    records = models.values() if isinstance(models, dict) else ()
    names = [str(each.get("model")) for each in records if isinstance(each, dict)]
    if len(names) != len(ROLES) or max(map(len, names)) <= MOST_IN_A_ROW:
        return list(results)
    roles = dict(zip(names, ROLES, strict=True))
    return [result if result in manifests else renamed(result, roles) for result in results]


def short_names(names: Sequence[str]) -> list[str]:
    """Models' names as a page gives them."""
    bare = [name.rstrip("\\/") or name for name in names]
    return [_ending(name, set(bare) - {name}, _PATH) for name in bare]


def short_name(name: str) -> str:
    return short_names([name])[0]


def with_short_models(result: Result) -> Result:
    """The result with only its models' names cut, for the terminal, where other paths must stay usable."""
    names = [name for name in _names(result) if isinstance(name, str)]
    # Outside Windows, a backslash is that of an escape which has been spelt out.
    cuts = zip(names, short_names(names), strict=True)
    short = {name: cut for name, cut in cuts if cut != name and ("/" in name or os.sep in name)}
    return renamed(result, short) if short else result


def _without_home(result: Result) -> Result:
    """The result with `~/` for the home folder, which one in memory or of an earlier release may name."""
    parts = without_home(
        {part: getattr(result, part) for part in ("signature", "settings", "summary", "limits")}
    )
    items = entry_without_home(result.items) if may_hold_home(compact_json(result.items)) else result.items
    return replace(result, **parts, items=items)


def renamed(result: Result, short: Mapping[str, str]) -> Result:
    """The result with each of these names replaced, wherever it stands whole, except in an item's text."""
    paths = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/~])(?:{paths})(?!\w)")

    def shorten(value: Any) -> Any:
        if isinstance(value, dict):
            return {shorten(key): shorten(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(shorten, value))
        return pattern.sub(lambda path: short[path[0]], value) if isinstance(value, str) else value

    return replace(
        result,
        signature=shorten(result.signature),
        settings=shorten(result.settings),
        summary=shorten(result.summary),
        items=[
            entry | {name: shorten(entry[name]) for name in _NAMING_FIELDS if name in entry}
            for entry in result.items
        ],
    )


def _names(result: Result) -> Iterator[Any]:
    settings = result.settings
    models = settings.get("models")
    for model in (
        settings.get("model"),
        settings.get("judge"),
        *(models if isinstance(models, list) else ()),
    ):
        name = model.get("model") if isinstance(model, dict) else model
        yield from name.split(", ") if isinstance(name, str) else ()
    if result.command in ("bpc", "review make", "review collect"):
        yield from (entry.get("name") or entry.get("model") for entry in result.items)


def _swept(result: Result) -> list[Any]:
    found = result.summary.get("checkpoints")
    return [each.get("model") for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _paths_in_warnings(result: Result) -> list[str]:
    warnings = result.summary.get("warnings")
    return _PATH_IN_PROSE.findall(" ".join(map(str, warnings))) if isinstance(warnings, list) else []


def _ending(name: str, others: set[str], path: re.Pattern[str]) -> str:
    """The name with each path in it cut to its last parts. A loader's name has its arguments' paths too."""

    def cut(whole: str, count: int) -> str:
        parts = _ARGUMENT.split(whole)
        return "".join("/".join(_SEPARATOR.split(e)[-count:]) if path.fullmatch(e) else e for e in parts)

    counts = range(1, len(_SEPARATOR.split(name)))
    return next(
        (cut(name, n) for n in counts if all(cut(other, n) != cut(name, n) for other in others)), name
    )
