"""Crossed pairs: two items of one task that alone share a `pair`, with the same options and opposite answers.

A `pair` or a `level` that means something else changes nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from saslm.items.item import ChoiceItem


class Side(NamedTuple):
    """What decides whether an item is half of a crossed pair. `pair` is as its row has it."""

    task: str | None
    pair: object
    options: Sequence[str]
    answer: str | None


def pair_id(value: object) -> str | None:
    """A row's `pair` as text, the same from a spreadsheet as from JSON. None if it can be no id."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip() or None


def partners(sides: Sequence[Side]) -> dict[int, int]:
    """For the place of each crossed item, that of the other item of its pair."""
    sharing: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
    for at, side in enumerate(sides):
        if name := pair_id(side.pair):
            sharing[side.task, name].append(at)
    found = {}
    for first, second in (places for places in sharing.values() if len(places) == 2):
        one, other = sides[first], sides[second]
        answers = {one.answer, other.answer}
        if (
            len(answers) == len(one.options) == len(other.options) == 2
            and {*one.options} == {*other.options} == answers
        ):
            found[first], found[second] = second, first
    return found


def with_pairs(items: Sequence[ChoiceItem]) -> list[ChoiceItem]:
    """All of a file's items, with `pair` set on those that are crossed."""
    sides = [
        Side(each.task, each.other_fields.get("pair"), each.options, each.options[each.gold])
        for each in items
    ]
    crossed = partners(sides)
    return [
        replace(item, pair=pair_id(sides[at].pair)) if at in crossed else item
        for at, item in enumerate(items)
    ]


def whole_pairs(items: Iterable[ChoiceItem]) -> list[ChoiceItem]:
    """The items, less any whose partner is not among them."""
    given = list(items)
    halves = Counter((item.task, item.pair) for item in given)
    return [item for item in given if item.pair is None or halves[item.task, item.pair] == 2]


def first_items(items: Sequence[ChoiceItem], limit: int | None) -> list[ChoiceItem]:
    """The first items, each with its partner: at most `limit`, but one pair where the limit is 1."""
    units: defaultdict[object, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        units[at if item.pair is None else (item.task, item.pair)].append(at)
    kept: list[int] = []
    for unit in list(units.values())[:limit]:
        if kept and limit and 0 < limit < len(kept) + len(unit):
            break
        kept += unit
    return [items[at] for at in sorted(kept)]
