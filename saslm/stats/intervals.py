"""95% intervals for means and proportions whose items may be clustered.

Clustered errors are CR2 with Bell-McCaffrey degrees of freedom (Bell and McCaffrey 2002), which for a
mean have a closed form. The degrees of freedom are lowered where a cluster's items are alike (Imbens and
Kolesár 2016), since the largest clusters then count for more. A cluster of None means that the item stands
alone.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import TypedDict, cast

Z_95 = 1.959963984540054

Clusters = Sequence[Hashable] | None
_Sum = tuple[float, float]  # a total and its weight


class StoredEstimate(TypedDict):
    """An `Estimate` in a result file. An end that is open is None."""

    value: float
    low: float | None
    high: float | None
    n: int
    clusters: int


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval. The ends are infinite (null in JSON) where one item leaves them open."""

    value: float
    low: float
    high: float
    n: int
    clusters: int

    def as_dict(self) -> StoredEstimate:
        finite = {key: value if math.isfinite(value) else None for key, value in asdict(self).items()}
        return cast(StoredEstimate, finite)

    @staticmethod
    def from_dict(stored: StoredEstimate) -> "Estimate":
        low, high = stored["low"], stored["high"]
        ends = -math.inf if low is None else low, math.inf if high is None else high
        return Estimate(stored["value"], *ends, stored["n"], stored["clusters"])


@dataclass(frozen=True, slots=True)
class Spread:
    """A weighted mean with its standard error. `clustered` is false where items count as independent."""

    value: float
    error: float
    df: float
    clusters: int
    clustered: bool
    even_clusters: float  # Kish's count: how many clusters of equal weight these are worth.


def spread(totals: Sequence[float], weights: Sequence[float], clusters: Clusters = None) -> Spread:
    """The ratio of summed `totals` to summed `weights`, with its CR2 error.

    A single cluster says nothing about the spread between clusters, so its items count as independent.
    """
    groups: dict[Hashable, tuple[float, float]] = {}
    for index, (total, weight) in enumerate(zip(totals, weights, strict=True)):
        cluster = None if clusters is None or not len(clusters) else clusters[index]
        key = index if cluster is None else (cluster,)
        so_far = groups.get(key, (0.0, 0.0))
        groups[key] = (so_far[0] + total, so_far[1] + weight)
    count = len(groups)
    clustered = 1 < count < len(totals)
    items = list(zip(totals, weights, strict=True))
    sums = list(groups.values()) if clustered else items
    whole = math.fsum(weight for _, weight in sums)
    value = math.fsum(total for total, _ in sums) / whole
    shares = [weight / whole for _, weight in sums]
    if max(shares) >= 1:
        return Spread(value, math.inf, 0.0, count, clustered, 1.0)
    variance = math.fsum((total - value * weight) ** 2 / (1 - weight / whole) for total, weight in sums)
    # A lone item with a weight, such as a document's characters, is a cluster whose inside is unseen.
    alike = _intraclass_correlation(items, sums, value) if clustered else 1.0
    variances = [(1 - alike) * weight + alike * weight**2 for _, weight in sums]
    df = min(_degrees_of_freedom(shares, shares), _degrees_of_freedom(shares, variances))
    even_clusters = 1 / math.fsum(share**2 for share in shares)
    return Spread(value, math.sqrt(variance) / whole, df, count, clustered, even_clusters)


def _intraclass_correlation(items: Sequence[_Sum], clusters: Sequence[_Sum], value: float) -> float:
    """The correlation between two items of one cluster, from 0 to 1."""

    def squares(sums: Sequence[_Sum]) -> tuple[float, float]:
        return sum((total - value * weight) ** 2 for total, weight in sums), sum(w**2 for _, w in sums)

    (apart, apart_weight), (joint, joint_weight) = squares(items), squares(clusters)
    if apart <= 0 or joint_weight <= apart_weight:
        return 0.0
    return min(1.0, max(0.0, (joint - apart) / (joint_weight - apart_weight) / (apart / apart_weight)))


def _degrees_of_freedom(shares: Sequence[float], variances: Sequence[float]) -> float:
    """Satterthwaite's degrees of freedom for CR2, if the clusters' totals have these variances.

    The scaled residuals' covariance is diag(d) + uv' + vu', so its traces need no matrix.
    """
    half = math.fsum(variances) / 2
    trace = squares = uu = vv = uv = 0.0
    for share, variance in zip(shares, variances, strict=True):
        scale = math.sqrt(1 - share)
        d, u, v = variance / (1 - share), share / scale, (share * half - variance) / scale
        trace += d + 2 * u * v
        squares += d * (d + 4 * u * v)
        uu, vv, uv = uu + u * u, vv + v * v, uv + u * v
    squares += 2 * (uu * vv + uv * uv)
    # Rounding swamps both traces when one cluster has nearly all the weight.
    return min(max(1.0, trace**2 / squares), len(shares) - 1) if squares > 0 else 1.0


def t_quantile(df: float, probability: float = 0.975) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, probability)) if df > 0 else math.inf


def wilson(share: float, n: float, quantile: float = Z_95) -> tuple[float, float]:
    pull = quantile**2 / n
    centre = (share + pull / 2) / (1 + pull)
    half_width = math.sqrt(max(0.0, pull * share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return (0.0 if share <= 0 else centre - half_width), (1.0 if share >= 1 else centre + half_width)


def proportion(
    credits: Sequence[float], clusters: Clusters = None, weights: Sequence[float] | None = None
) -> Estimate:
    """The mean of credits between 0 and 1, with an interval that has width and stays within 0 to 1.

    It is Wilson's interval. For clustered items it uses the effective n that the CR2 error implies,
    never more than the real n, and Student's quantile (after Korn and Graubard 1998).
    """
    if not len(credits):
        return Estimate(math.nan, 0.0, 1.0, 0, 0)
    weights = [1.0] * len(credits) if weights is None else weights
    totals = [credit * weight for credit, weight in zip(credits, weights, strict=True)]
    share = min(1.0, max(0.0, math.fsum(totals) / math.fsum(weights)))
    n = math.fsum(weights) ** 2 / math.fsum([weight**2 for weight in weights])
    if clusters is None or all(cluster is None for cluster in clusters):
        return Estimate(share, *wilson(share, n), len(credits), len(credits))
    fit = spread(totals, weights, clusters)
    share = min(1.0, max(0.0, fit.value))
    if not fit.clustered:
        low, high = wilson(share, n)
    elif share in (0, 1):
        # No miss, or no hit, shows how alike a cluster's items are: assume the worst.
        low, high = wilson(share, fit.even_clusters)
    else:
        effective_n = min(n, share * (1 - share) / fit.error**2) if fit.error > 1e-12 else n
        low, high = wilson(share, effective_n, t_quantile(fit.df))
    return Estimate(share, low, high, len(credits), fit.clusters)


def ratio(totals: Sequence[float], weights: Sequence[float], clusters: Clusters = None) -> Estimate:
    """Summed totals over summed weights, such as bits over characters."""
    if not len(totals):
        return Estimate(math.nan, -math.inf, math.inf, 0, 0)
    fit = spread(totals, weights, clusters)
    half_width = t_quantile(fit.df) * fit.error
    return Estimate(fit.value, fit.value - half_width, fit.value + half_width, len(totals), fit.clusters)


def mean(values: Sequence[float], clusters: Clusters = None) -> Estimate:
    return ratio(values, [1.0] * len(values), clusters)
