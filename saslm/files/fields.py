"""The many spellings of a field, and values as spreadsheets hold them."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from saslm.errors import InputError

Spellings = Mapping[str, Sequence[str]]
Id = str | int

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A field's name without its letter case, spaces or punctuation: `Gold Label` is `goldlabel`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def all_spellings(spellings: Spellings, overrides: Mapping[str, str] | None = None) -> list[str]:
    """Every name that a field may have in a file, for `read_rows(columns=...)`."""
    others = [other for names in spellings.values() for other in names]
    return [*spellings, *others, *(overrides or {}).values()]


def renamer(
    spellings: Spellings, overrides: Mapping[str, str] | None = None
) -> Callable[[Mapping[str, Any]], dict[str, Any]]:
    """A function that gives a row's fields their own names, and carries unknown fields through.

    `spellings` maps each field to its other names. `overrides` (from `--field`) maps a field to the
    name that it has in this file. A field's own name beats its other names; two other names with
    different values are ambiguous, and an error.
    """
    chosen = dict(overrides or {})
    for field in chosen:
        if field not in spellings:
            raise InputError(f"--field {field}: no such field", f"Use one of: {', '.join(spellings)}.")

    @cache
    def plan(keys: tuple[str, ...]) -> tuple[dict[str, str], list[tuple[str, list[str]]], bool]:
        free = {plain_name(key): key for key in reversed(keys)}
        names: dict[str, str] = {}
        rivals: list[tuple[str, list[str]]] = []
        for field, name in [*chosen.items(), *((field, field) for field in spellings if field not in chosen)]:
            if key := free.pop(plain_name(name), None):
                names[name if field in chosen and name in keys else key] = field
                twins = [other for other in keys if plain_name(other) == plain_name(key)]
                rivals += [(field, twins)] if len(twins) > 1 and field not in chosen else []
        for field, others in spellings.items():
            if field not in chosen and field not in names.values():
                found = [key for other in others if (key := free.pop(plain_name(other), None))]
                names.update(dict.fromkeys(found[:1], field))
                rivals += [(field, found)] if len(found) > 1 else []
        kept = {key: names.get(key, key) for key in keys if key in names or key not in chosen}
        return kept, rivals, tuple(kept) == tuple(kept.values()) == keys

    def rename(fields: Mapping[str, Any]) -> dict[str, Any]:
        names, rivals, is_unchanged = plan(tuple(fields))
        renamed = dict(fields) if is_unchanged else {name: fields[key] for key, name in names.items()}
        for field, keys in rivals:
            given = [key for key in keys if not is_blank(fields[key])]
            if any(fields[key] != fields[given[0]] for key in given):
                raise InputError(
                    f"{' and '.join(map(repr, given))} could each be the {field}",
                    f"Choose with --field {field}={given[0]}.",
                )
            renamed[field] = fields[(given or keys)[0]]
        return renamed

    return rename


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_id(value: Any, default: int) -> Id:
    """An id as the file gave it. Compare ids by `str`, since a spreadsheet turns 7 into "7"."""
    if is_blank(value):
        return default
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else str(value).strip()


def as_list(value: Any, *, keep_empty: bool = False) -> list[Any]:
    """A list, also from one cell: JSON, a Python or NumPy list, or entries between separators.

    `keep_empty` keeps an empty entry between two others, where leaving it out would shift an index.
    """
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value["text"] if isinstance(value.get("text"), list) else value.values())
    if not isinstance(value, str):
        return [] if value is None else [value]
    text = value.strip()
    if text.startswith("[") and text.endswith("]"):
        return _bracketed(text)
    if quoted := _quoted_entries(text[1:-1]) if text.startswith("(") and text.endswith(")") else None:
        return quoted
    separator = list_separator(text)
    if separator == "|" and "|" not in text.replace("||", ""):
        separator = "||"
    entries = [entry.strip() for entry in text.strip(separator + " ").split(separator)]
    return entries if keep_empty and any(entries) and separator != "\n" else list(filter(None, entries))


def list_separator(cell: str) -> str:
    return next((mark for mark in ("\n", "|", ";", ",", " / ") if mark in cell), "\n")


def _bracketed(text: str) -> list[Any]:
    if quoted := _quoted_entries(text[1:-1]):
        return quoted
    if re.search(r"""['"]\s+\.\.\.\s+['"]""", text):
        raise InputError("a list was saved with '...' in place of some entries", "Save it as JSON.")
    for parse in (json.loads, _literal):
        try:
            entries = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(entries, list):
            return entries
    inside = text.strip("[] ")
    return inside.split() if re.fullmatch(r"[-\d.\s]+", inside) else as_list(inside)


def _quoted_entries(text: str) -> list[Any] | None:
    """Strings in quotes. NumPy writes no commas between them, and Python would join them into one."""
    if _QUOTED.sub("", text).strip(", \n\t"):
        return None
    try:
        return [_string(quoted) for quoted in _QUOTED.findall(text)]
    except (ValueError, SyntaxError):
        return None


def _string(quoted: str) -> Any:
    try:
        return json.loads(quoted, strict=False)
    except ValueError:
        return _literal(quoted)


def _literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # An unknown escape, such as ITRANS's, stays as it is.
        return ast.literal_eval(text)
