"""The one place that knows older formats of the result file. Readers see only today's.

No stored figure is changed here. A field that a file lacks gets the value that its release assumed.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import Any

Record = dict[str, Any]

_TESTS: Record = {"pair_score": None, "other_measures": []}
_NO_WARNINGS: Record = {"warnings": []}


def _as_given(plan: Record) -> Record:
    scheme = plan["model_scheme"]
    return {
        role: {
            "languages": plan["languages"],
            "scheme": scheme,
            "is_scheme_given": scheme is not None,
            "add_start_token": plan[role].get("add_start_token", False),
        }
        for role in ("model", "baseline")
        if plan[role]
    }


# By command, and then by place in the file. A function works its value out from the record that lacks it.
# Releases 0.1 and 0.2 both wrote format 1, and 0.2 wrote some of these.
_ADDED_IN_FORMAT_2: dict[str, dict[str, Record]] = {
    "compare": {"summary": {"ranking": None, "standings": None}, "summary.overall": _TESTS, "items": _TESTS},
    # Nothing was found then: the flags held for the baseline too.
    "evaluate": {"settings": {"readings": _as_given}},
    "sandhi check": {"summary": _NO_WARNINGS},
    "sandhi join": {"summary": _NO_WARNINGS},
    "sandhi split": {"summary": _NO_WARNINGS},
    "scan-metre": {"summary": {"unmarked_length": 0, **_NO_WARNINGS}},
    "scan-metre sanskrit": {"settings": {"vedic": False}, "summary": {"prose": 0, "left_out": {}}},
    "scan-metre urdu": {"summary": {"rhyme": None}},
    "sweep": {
        "items": {
            "unit": lambda entry: "bits" if entry["kind"] == "bits" else "share",
            "subset": lambda entry: entry["task"] if entry["kind"] == "bits" else "",
            "withheld": None,
            "advice": "",
        }
    },
}


def upgrade(stored: Record, version: int) -> None:
    """Bring the parts of a result, as format `version` has them, to today's format in place."""
    if version > 1:
        return
    command, settings = stored["command"], stored["settings"]
    for kind in (command, f"{command} {settings.get('language')}"):
        for place, added in _ADDED_IN_FORMAT_2.get(kind, {}).items():
            for record in _records(stored, place.split(".")):
                _fill(record, added)
    if command == "score" and "items_hash" in settings and "scoring" not in settings:
        for entry in stored["items"]:
            if "rule" in entry:  # In 0.1 it could only be the row's own field, which chose nothing.
                entry["row_rule"] = entry.pop("rule")


def _records(value: Any, keys: Sequence[str]) -> Iterator[Record]:
    """The objects at this place, through any list on the way."""
    if isinstance(value, list):
        for inner in value:
            yield from _records(inner, keys)
    elif isinstance(value, dict):
        yield from _records(value.get(keys[0]), keys[1:]) if keys else [value]


def _fill(record: Record, added: Record) -> None:
    with suppress(AttributeError, KeyError, TypeError):  # The record is damaged, and its reader will say how.
        for name, value in added.items():
            if name not in record:
                record[name] = value(record) if callable(value) else copy(value)
