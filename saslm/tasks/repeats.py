"""Rows that say one thing again, and so are no new evidence."""

from collections import Counter
from collections.abc import Hashable, Sequence

from saslm.files.fields import is_blank
from saslm.items.item import Item

# What tells two questions apart, beside their input, options and answer.
_ASKING_FIELDS = ("context", "metre", "kind", "topic", "target_level", "word", "index")


def clusters(items: Sequence[Item]) -> list[str | None]:
    """For each of one model's rows, a name that it shares with its repeats; None where it has none.

    Rows of one task repeat each other if they have one id, or one question.
    """
    first = list(range(len(items)))

    def root(at: int) -> int:
        while first[at] != at:
            first[at] = first[first[at]]
            at = first[at]
        return at

    seen: dict[Hashable, int] = {}
    for at, item in enumerate(items):
        ids = [] if is_blank(item.row.get("id")) else [str(item.id)]
        for key in (_question(item), *ids):
            earlier, later = sorted((root(seen.setdefault((item.task, key), at)), root(at)))
            first[later] = earlier
    roots = [root(at) for at in range(len(items))]
    sizes = Counter(roots)
    return [f"row {at + 1}" if sizes[at] > 1 else None for at in roots]


def _question(item: Item) -> tuple[str, ...]:
    """What makes two rows one question. With no set answer, as in free writing, the reply is part of it."""
    if not (item.input or item.options or item.row.get("context")):
        return tuple(sorted(f"{name}={value}" for name, value in item.row.items() if name != "id"))
    is_set = item.answer is not None or item.options
    answer = item.answer if is_set else item.row.get("prediction")
    asking = (str(item.row.get(name)) for name in _ASKING_FIELDS)
    return (item.input, *sorted(item.options), str(answer), *asking)
