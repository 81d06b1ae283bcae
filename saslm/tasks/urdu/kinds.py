"""For a task with several kinds of question: each kind's own accuracy and baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from saslm.items.item import Item
from saslm.tasks.sampling import grouped
from saslm.tasks.task import Baseline, Grade


def under_kind(kind: str, verdict: Grade) -> Grade:
    """The verdict, counted also in the measure that has the kind's name."""
    if not verdict.counted:
        return verdict
    return replace(verdict, measures={kind: (int(verdict.outcome == "correct"), 1)})


def baselines_by_kind(
    kind_of: Callable[[Item], str], baseline: Callable[[Sequence[Item]], Baseline | None]
) -> Callable[[Sequence[Item]], Mapping[str, Baseline]]:
    def each_kind(items: Sequence[Item]) -> Mapping[str, Baseline]:
        return {kind: found for kind, same in grouped(items, kind_of).items() if (found := baseline(same))}

    return each_kind
