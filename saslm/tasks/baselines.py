"""What a model that knows nothing would score."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from saslm.items.item import Item
from saslm.tasks.task import Baseline, Grade


def commonest_answer(answers: Iterable[Hashable]) -> Baseline | None:
    """Always giving the answer that is right most often on these very items."""
    counts = Counter(answers)
    if not counts:
        return None
    answer, count = counts.most_common(1)[0]
    name = {True: "yes", False: "no"}[answer] if isinstance(answer, bool) else answer
    return Baseline(f"always {name}", count / counts.total())


def guesser(
    name: str, items: Sequence[Item], grade: Callable[[Item, Any], Grade], guess: Callable[[Item], Any]
) -> Baseline | None:
    """What the task's own grader gives to a mindless way of answering, such as copying the input."""
    verdicts = [verdict for item in items if (verdict := grade(item, guess(item))).counted]
    if not verdicts:
        return None
    return Baseline(name, sum(verdict.outcome == "correct" for verdict in verdicts) / len(verdicts))


def best(*baselines: Baseline | None) -> Baseline | None:
    """The hardest to beat; the first of equals."""
    return max(filter(None, baselines), key=lambda baseline: baseline.accuracy, default=None)
