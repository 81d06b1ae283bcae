"""One model's scores on some items, from which follow its estimate and its difference from another's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Protocol, Self

from saslm.stats.intervals import Clusters, Estimate, proportion, ratio
from saslm.stats.paired import Difference, paired_means, paired_proportions


class Sample(Protocol):
    """What a measure makes of some items' scores."""

    @property
    def value(self) -> float: ...

    @property
    def n(self) -> int:
        """How many of the items count in the value."""

    def estimate(self) -> Estimate: ...

    def pairs_with(self, other: Self) -> bool:
        """Whether the same items count in both, which `minus` and `averaged_with` need."""

    def minus(self, other: Self) -> Difference: ...

    def averaged_with(self, others: Sequence[Self]) -> Self: ...


@dataclass(frozen=True)
class Totals:
    """Summed totals over summed weights. With `are_credits`, each total is from 0 to 1 and weighs 1."""

    totals: Sequence[float]
    weights: Sequence[float]
    clusters: Clusters = None
    are_credits: bool = False

    @property
    def value(self) -> float:
        return math.fsum(self.totals) / math.fsum(self.weights)

    @property
    def n(self) -> int:
        return sum(weight > 0 for weight in self.weights)

    def estimate(self) -> Estimate:
        """The value with an interval that stays above 0, and below 1 if every item does."""
        if self.are_credits:
            return proportion(self.totals, self.clusters)
        kept = [at for at, weight in enumerate(self.weights) if weight > 0]
        totals, weights = [self.totals[at] for at in kept], [self.weights[at] for at in kept]
        clusters = [self.clusters[at] for at in kept] if self.clusters else None
        shares = [total / weight for total, weight in zip(totals, weights, strict=True)]
        bounded = max(shares) <= 1
        if not set(shares) <= {0, 1}:
            found = ratio(totals, weights, clusters)
            if not bounded or 1e-9 < found.high - found.low < math.inf:
                high = min(1.0, found.high) if bounded else found.high
                return replace(found, low=max(0.0, found.low), high=high)
        # Also where the values show no spread: a share's variance is at most that of a yes-or-no outcome.
        return proportion(shares, clusters, weights)

    def pairs_with(self, other: Self) -> bool:
        return len(self.totals) == len(other.totals)

    def minus(self, other: Self) -> Difference:
        if self.are_credits and other.are_credits:
            return paired_proportions(other.totals, self.totals, self.clusters)
        (after, before), weights = _on_common_weights([self, other])
        return paired_means(before, after, self.clusters, weights)

    def averaged_with(self, others: Sequence[Self]) -> Self:
        columns, weights = _on_common_weights([self, *others])
        are_credits = all(sample.are_credits for sample in (self, *others))
        totals = list(map(fmean, zip(*columns, strict=True)))
        return replace(self, totals=totals, weights=weights, are_credits=are_credits)


@dataclass(frozen=True)
class Means(Totals):
    """A mean of values that have no upper bound, and none below 0, such as losses."""

    def estimate(self) -> Estimate:
        found = ratio(self.totals, self.weights, self.clusters)
        return replace(found, low=max(0.0, found.low))


def shares(credits: Sequence[float], clusters: Clusters = None) -> Totals:
    """The sample of credits from 0 to 1."""
    return Totals(credits, [1.0] * len(credits), clusters, are_credits=True)


def means(values: Sequence[float], clusters: Clusters = None) -> Means:
    return Means(values, [1.0] * len(values), clusters)


def ratios(pairs: Sequence[Sequence[float]], clusters: Clusters = None) -> Totals | None:
    """The sample of (numerator, denominator) pairs, or None if every denominator is 0."""
    totals, weights = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    are_credits = set(weights) == {1} and set(totals) <= {0, 1}
    return Totals(totals, weights, clusters, are_credits) if any(weights) else None


def _on_common_weights(samples: Sequence[Totals]) -> tuple[list[Sequence[float]], Sequence[float]]:
    """Each sample's totals, and weights that they all share."""
    weights = samples[0].weights
    if all(weights) and all(sample.weights == weights for sample in samples):
        return [sample.totals for sample in samples], weights
    return list(map(_linearised, samples)), [1.0] * len(weights)


def _linearised(sample: Totals) -> Sequence[float]:
    """Values whose mean is the ratio of sums, and whose spread is the ratio's (the delta method)."""
    value, scale = sample.value, len(sample.weights) / math.fsum(sample.weights)
    pairs = zip(sample.totals, sample.weights, strict=True)
    return [value + (total - value * weight) * scale for total, weight in pairs]
