"""The many spellings of a field, and values as spreadsheets hold them."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, cast

from saslm.errors import InputError

Spellings = Mapping[str, Sequence[str]]
Id = str | int

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?""")
_QUOTED_AND_GAP = re.compile(rf"""({_QUOTED.pattern})(\s++(?=['"]))?""")
_OPENING = re.compile(r"[\[{]|(?:c|list|Index|(?:np\.)?array)?\(")
_PANDAS_ARRAY = re.compile(r"<\w+Array>\n(.*)\nLength: \d+, dtype: [^\n]+", re.DOTALL)
_MISSING = ("nan", "NaN", "NA", "NA_character_", "NULL")
_NUMBERING = re.compile(r" ?\d[\d .,:/-]*")
_CUT = re.compile(r"''\)?[\s,]++\.\.\.[\s,]")
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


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

    nested = [name for name in chosen.values() if "." in name]
    # A table of verses often has their numbers under `verse`.
    for_text = set() if "text" in chosen else set(map(plain_name, spellings.get("text", ())))

    def rename(fields: Mapping[str, Any]) -> dict[str, Any]:
        for name in nested:
            outer, _, inner = name.partition(".")
            if isinstance(holder := fields.get(outer), dict) and inner in holder:
                fields = {**fields, name: holder[inner]}
        if for_text and "text" not in fields:
            fields = {k: v for k, v in fields.items() if not (plain_name(k) in for_text and _is_number(v))}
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


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and bool(_NUMBERING.fullmatch(value)))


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
    """A list, also from one cell: as a program printed it, or as entries between separators.

    `keep_empty` keeps an empty entry between two others, where leaving it out would shift an index.
    """
    if isinstance(value, str) and (printed := _printed(value.strip())) is not None:
        value = printed
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value["text"] if isinstance(value.get("text"), list) else value.values())
    if not isinstance(value, str):
        return [] if value is None else [value]
    text = value.strip()
    if text.startswith("[") and text.endswith("]"):
        inside = text.strip("[] ")
        return inside.split() if re.fullmatch(r"[-\d.\s]+", inside) else as_list(inside)
    separator = list_separator(text)
    if separator == "|" and "|" not in text.replace("||", ""):
        separator = "||"
    entries = [entry.strip() for entry in text.strip(separator + " ").split(separator)]
    return entries if keep_empty and any(entries) and separator != "\n" else list(filter(None, entries))


def unprinted(value: Any) -> Any:
    """The list of texts that a program printed into a cell, for a field that holds one text or several.

    Any other value stays as it is, so `Agni, the fire` and `[1, 2]` are each one text.
    """
    if isinstance(value, str) and (printed := _printed(value.strip())):
        entries = printed.get("text") if isinstance(printed, dict) else printed
        if isinstance(entries, list) and (
            not entries or any(isinstance(each, str | list) for each in entries)
        ):
            return [entry for entry in entries if entry is not None]
    return list(value) if isinstance(value, tuple) else value


def list_separator(cell: str) -> str:
    return next((mark for mark in ("\n", "|", ";", ",", " / ") if mark in cell), "\n")


def _printed(text: str) -> list[Any] | dict[Any, Any] | None:
    """The list, tuple, set or dict in a text, as JSON, Python, NumPy or R writes it."""
    if array := _PANDAS_ARRAY.fullmatch(text):
        text = array[1].replace("<NA>", "None")
    if not (_OPENING.match(text) and text.endswith(("]", ")", "}"))):
        return None
    if _CUT.search(_QUOTED.sub("''", text)):
        raise InputError("a list was saved with '...' in place of some entries", "Save it as JSON.")
    # NumPy writes no commas between strings, and Python would join them into one.
    code = _QUOTED_AND_GAP.sub(lambda found: found[1] + "," * bool(found[2]), text)
    with suppress(ValueError, RecursionError):
        return cast(list[Any] | dict[Any, Any], json.loads(code, strict=False))
    # An unknown escape, such as ITRANS's, stays as it is.
    with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
        value = _literal(ast.parse(code, mode="eval").body)
        return value if isinstance(value, list | dict) else None
    return None


def _literal(node: ast.expr) -> Any:
    """The value that is written, with `array(...)` and `np.str_(...)` taken off. Nothing is run."""
    match node:
        case ast.List(entries) | ast.Tuple(entries) | ast.Set(entries) | ast.Call(ast.Name("c"), entries):
            return list(map(_literal, entries))
        case ast.Dict(keys, values):
            return {key and _literal(key): _literal(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("list"), [ast.Constant(), *_] | [_, _, *_] as entries):
            return list(map(_literal, entries))  # R's, where Python's holds one list
        case ast.Call(
            ast.Name("array" | "list" | "Index") | ast.Attribute(ast.Name("np" | "numpy")), [value]
        ):
            return _literal(value)
        case ast.Name(name) if name in _MISSING:
            return None
        case ast.Attribute(ast.Name("np"), "True_" | "False_"):
            return node.attr == "True_"
    return ast.literal_eval(node)
