"""The pair score: the area under the ROC curve for each two classes, averaged (after Hand and Till 2001).

Its error comes from the jackknife that leaves out one cluster at a time. Each such score follows from
rank sums, so all of them together cost one sort.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from saslm.stats.intervals import Estimate, Spread, spread, t_quantile, wilson
from saslm.stats.paired import ALPHA, Difference, mcnemar_p, t_test_p

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

JACKKNIFE = "clustered jackknife"


@dataclass(frozen=True)
class Jackknife:
    """A pair score, what it would be without each cluster in turn, and how much each item pulls on it."""

    value: float
    without: Floats
    influence: Floats


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Observations that are ranked against those of the other side in their own cell, numbered from 0.

    A cell is two classes, and weighs n1 n2 / (n1 + n2). An item may give an observation to several cells.
    Items and clusters are numbered from 0 too.
    """

    cell: Numbers
    is_first: NDArray[np.bool_]
    item: Numbers
    cluster_of_item: Numbers

    @property
    def n(self) -> int:
        return len(self.cluster_of_item)

    @cached_property
    def clusters(self) -> int:
        return int(self.cluster_of_item.max()) + 1

    @cached_property
    def _parts(self) -> tuple[Numbers, Numbers, Numbers]:
        """Each observation's part, and each part's cell and cluster. A part is one cluster in one cell."""
        keys, part = np.unique(
            self.cell * self.clusters + self.cluster_of_item[self.item], return_inverse=True
        )
        return part, keys // self.clusters, keys % self.clusters

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        """Both sides' counts: in each cell, and in each part's cell without that part."""
        part, cell, _ = self._parts
        sides = (self.is_first, ~self.is_first)
        whole = np.array([np.bincount(self.cell, side) for side in sides], dtype=float)
        return whole, whole[:, cell] - np.array([np.bincount(part, side) for side in sides])

    @cached_property
    def _weights(self) -> tuple[float, Floats]:
        whole, rest = self._sizes
        return self._sums(whole.prod(axis=0), rest.prod(axis=0))

    def _sums(self, of_cells: Floats, without_parts: Floats) -> tuple[float, Floats]:
        """The sum of each cell's count over n1 + n2: in all, and without each cluster."""
        (_, cell, cluster), (whole, rest) = self._parts, self._sizes
        terms = of_cells / whole.sum(axis=0)
        changes = without_parts / np.maximum(1, rest.sum(axis=0)) - terms[cell]
        return float(terms.sum()), terms.sum() + np.bincount(cluster, changes)

    @cached_property
    def _rivals(self) -> Floats:
        """For each observation, the size of its cell's other side."""
        sizes: Floats = self._sizes[0][self.is_first.astype(int), self.cell]
        return sizes

    def _spread(self, score: Jackknife) -> Spread:
        """The spread of a weighted mean of the items' influences, which gives the degrees of freedom."""
        weights = np.bincount(self.item, self._rivals / self._sizes[0].sum(axis=0)[self.cell])
        return spread(score.influence.tolist(), weights.tolist(), self.cluster_of_item.tolist())

    def jackknife(self, margins: Floats, tie: float) -> Jackknife:
        """The share of right pairs, in all and without each cluster.

        A pair is right where the first side's margin is the higher. Within `tie` it counts half.
        """
        part, cell, _ = self._parts
        right = _right_pairs(self.cell, self.is_first, margins, tie)
        inside = _right_pairs(part, self.is_first, margins, tie)
        # Each pair is counted at both of its ends.
        of_cells = np.bincount(self.cell, right) / 2
        total, without = self._sums(of_cells, of_cells[cell] - np.bincount(part, right - inside / 2))
        weight, left = self._weights
        sizes = self._sizes[0]
        expected = self._rivals * (of_cells / sizes.prod(axis=0))[self.cell]
        influence = np.bincount(self.item, (right - expected) / sizes.sum(axis=0)[self.cell]).astype(float)
        return Jackknife(total / weight, without / np.where(left > 1e-9, left, np.nan), influence)

    def estimate(self, score: Jackknife) -> Estimate:
        """Wilson's interval, on the effective n that the error implies."""
        value, error, weight = min(1.0, max(0.0, score.value)), _error(score), self._weights[0]
        if not math.isfinite(error):
            low, high = 0.0, 1.0
        elif min(value, 1 - value) < 1e-9:
            # No wrong pair, or no right one, shows how alike a cluster's items are: assume the worst.
            low, high = wilson(round(value), min(2 * weight, self._spread(score).even_clusters))
        else:
            # By chance alone the variance is 1 / (12 weight), which is that of 3 weight coin tosses.
            effective_n = min(3 * weight, value * (1 - value) / max(error, 1e-12) ** 2)
            low, high = wilson(value, effective_n, t_quantile(self._spread(score).df))
        return Estimate(value, low, high, self.n, self.clusters)

    def difference(self, first: Jackknife, second: Jackknife) -> Difference:
        """The paired test. It is never stronger than a sign test on separate pairs that all agree."""
        change = Jackknife(
            second.value - first.value, second.without - first.without, second.influence - first.influence
        )
        value, error = change.value if abs(change.value) > 1e-12 else 0.0, _error(change)
        if not math.isfinite(error):
            return Difference(value, -1.0, 1.0, 1.0, error, self.n, self.clusters, JACKKNIFE, 0.0)
        fit = self._spread(change)
        p = t_test_p(value / max(error, 1e-12), fit.df) if value else 1.0
        separate = min(self.n // 2, self._sizes[0].min(axis=0).sum())
        p = max(p, mcnemar_p(0, min(separate, self.clusters) if error < 1e-12 else separate))
        half_width = t_quantile(fit.df) * error
        if error < 1e-12:  # Nothing varies, so the rule of three bounds what may not have been seen.
            half_width = min(2.0, 3 / fit.even_clusters)
        held = (0.0,) if p >= ALPHA else ()
        low, high = min((value - half_width, *held)), max((value + half_width, *held))
        ends = max(-1.0, low), min(1.0, high)
        return Difference(value, *ends, p, error, self.n, self.clusters, JACKKNIFE, fit.df)


@dataclass(frozen=True)
class PairSample:
    """One model's pair score, as a `Sample`."""

    contrasts: Contrasts
    score: Jackknife

    @property
    def value(self) -> float:
        return self.score.value

    @property
    def n(self) -> int:
        return self.contrasts.n

    def estimate(self) -> Estimate:
        return self.contrasts.estimate(self.score)

    def pairs_with(self, other: Self) -> bool:
        return np.array_equal(self.contrasts.cluster_of_item, other.contrasts.cluster_of_item)

    def minus(self, other: Self) -> Difference:
        return self.contrasts.difference(other.score, self.score)

    def averaged_with(self, others: Sequence[Self]) -> Self:
        scores = [sample.score for sample in (self, *others)]
        value = math.fsum(score.value for score in scores) / len(scores)
        without = np.mean([score.without for score in scores], axis=0)
        influence = np.mean([score.influence for score in scores], axis=0)
        return replace(self, score=Jackknife(value, without, influence))


def numbered(labels: Sequence[Hashable]) -> Numbers:
    """Each label's number, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def _error(score: Jackknife) -> float:
    """The jackknife's standard error. It is infinite where some cluster's absence leaves no pair."""
    count = len(score.without)
    squares = float(((score.without - score.value) ** 2).sum())
    return math.sqrt(squares * (count - 1) / count) if math.isfinite(squares) else math.inf


def _right_pairs(group: Numbers, is_first: NDArray[np.bool_], margins: Floats, tie: float) -> Floats:
    """For each observation, how many of its pairs with the other side of its group are right."""
    right = np.zeros(len(margins))
    for side, sign in ((is_first, 1), (~is_first, -1)):
        # Complex numbers sort by their real part first, so one search serves all the groups.
        others = np.sort(group[~side] + 1j * sign * margins[~side])
        keys = group[side] + 1j * sign * margins[side]
        below, not_above = others.searchsorted(keys - 1j * tie), others.searchsorted(keys + 1j * tie, "right")
        right[side] = (below + not_above) / 2 - others.real.searchsorted(group[side])
    return right
