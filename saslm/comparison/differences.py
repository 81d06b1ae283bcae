"""One measure of several runs on the same items, and its difference between two sides.

A side is one run, or a recipe's runs over several seeds. Runs are given by their numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import cast

from saslm.bpc.layout import order_changes
from saslm.comparison.records import Test
from saslm.stats.crossed import CROSSED, MARGIN
from saslm.stats.figure import SHARE, Measure
from saslm.stats.paired import Difference, over_seeds_and_items, welch
from saslm.stats.power import items_needed
from saslm.stats.samples import Sample, Totals

Side = Sequence[int]


@dataclass(frozen=True)
class Measured:
    """`runs` has each run's sample of the items that `ids` name, and `by_line` its bits line by line."""

    measure: Measure
    ids: list[str]
    runs: list[Sample]
    by_line: Sequence[float] = ()

    @cached_property
    def values(self) -> list[float]:
        return [run.value for run in self.runs]

    @cached_property
    def credits(self) -> list[Totals]:
        """The runs, if each has a credit for each item, and otherwise nothing."""
        found = [run for run in self.runs if isinstance(run, Totals) and run.are_credits]
        return found if len(found) == len(self.runs) else []

    def over_items(self, first: Side, second: Side) -> Difference:
        return self._mean(second).minus(self._mean(first))

    def over_seeds(self, first: Side, second: Side) -> Difference:
        return welch(*([self.values[run] for run in side] for side in (first, second)))

    def _mean(self, side: Side) -> Sample:
        sample, *others = (self.runs[run] for run in side)
        return sample.averaged_with(others) if others else sample


def difference(measured: Measured, first: Side, second: Side) -> Difference:
    """Second minus first. A gap that changes sides line by line shows nothing."""
    over_items = measured.over_items(first, second)
    if measured.by_line:
        before, after = (fmean(measured.by_line[run] for run in side) for side in (first, second))
        if order_changes(over_items.difference, after - before):
            return replace(over_items, low=-math.inf, high=math.inf, p=1.0)
    if len(first) == len(second) == 1:
        return over_items
    found = over_seeds_and_items(measured.over_seeds(first, second), over_items)
    if measured.measure.unit == SHARE and max(measured.values) <= 1:
        return replace(found, low=max(-1.0, found.low), high=min(1.0, found.high))
    return found


def mean_value(measured: Measured, side: Side) -> float:
    return fmean(measured.values[run] for run in side)


def tested(measured: Measured, first: Side, second: Side) -> Test:
    """The uncorrected test. Its `p_holm` and `needed` wait for the count of all the tests."""
    measure = measured.measure
    figures = {
        "measure": measure.name,
        "label": measure.label,
        "unit": measure.unit,
        "higher_is_better": not measure.lower_is_better,
        "first_value": mean_value(measured, first),
        "second_value": mean_value(measured, second),
        **difference(measured, first, second).as_dict(),
        "p_holm": None,
        "needed": None,
        "needed_unit": "items",
    }
    test = cast(Test, figures)
    if len(first) > 1:
        over_seeds, over_items = measured.over_seeds(first, second), measured.over_items(first, second)
        test["first_values"] = [measured.values[run] for run in first]
        test["second_values"] = [measured.values[run] for run in second]
        test["seed_p"], test["item_p"] = over_seeds.p, over_items.p
        test["needed_unit"] = "seeds" if over_seeds.error > over_items.error else "items"
    elif credits := measured.credits:
        rows = list(zip(measured.ids, credits[first[0]].totals, credits[second[0]].totals, strict=True))
        test["gained"], test["lost"] = [i for i, a, b in rows if b > a], [i for i, a, b in rows if b < a]
    return test


def needed(test: Test, tests: int) -> int | None:
    """How many items, or seeds where they add more of the noise, would show a difference of this size."""
    by_seeds = test["needed_unit"] == "seeds"
    have = max(len(test["first_values"]), len(test["second_values"])) if by_seeds else test["n"]
    gap = max(0.0, abs(test["difference"]) - MARGIN * (test["measure"] == CROSSED))
    return None if test["error"] is None else items_needed(gap, test["error"], have, tests=tests)
