"""What a model that knows nothing would score on each item of a written task."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import Any

from saslm.items.item import Item
from saslm.stats.figure import Cheat
from saslm.tasks.sampling import sample_in_order
from saslm.tasks.task import Grade


def earning(name: str, credits: Iterable[float]) -> Cheat:
    """The cheat that earns these credits, from 0 to 1, one for each item."""
    scores = list(map(float, credits))
    return Cheat(name, fmean(scores), scores)


def commonest_answer(answers: Iterable[Hashable]) -> Cheat:
    """Always giving the answer that is right most often on these very items."""
    right = list(answers)
    [(answer, _)] = Counter(right).most_common(1)
    name = {True: "yes", False: "no"}[answer] if isinstance(answer, bool) else answer
    return earning(f"always {name}", (each == answer for each in right))


def guesser(
    name: str, items: Sequence[Item], grade: Callable[[Item, Any], Grade], guess: Callable[[Item], Any]
) -> Cheat:
    """What the task's own grader gives to a mindless way of answering, such as copying the input."""
    return earning(name, (grade(item, guess(item)).outcome == "correct" for item in items))


def on_sample(items: Sequence[Item], most: int, cheat: Callable[[Sequence[Item]], Cheat]) -> Cheat:
    """A slow cheat. On more than `most` items it has only a value, from an even sample of them."""
    found = cheat(sample_in_order(items, most, Random(0)))
    return found if len(items) <= most else replace(found, scores=None)
