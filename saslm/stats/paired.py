"""Is the second of two sets of scores on the same items really higher?"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TypedDict, cast

from saslm.stats.intervals import Z_95, Clusters, Estimate, Spread, spread, t_quantile

ALPHA = 0.05
WELCH = "Welch's t"
SEEDS_AND_ITEMS = "t over seeds and items"
# Past this variance, a count of lucky guesses is so nearly normal that the t test needs no check.
_NEARLY_NORMAL = 400


class StoredDifference(TypedDict):
    """A `Difference` in a result file. What is infinite is None."""

    difference: float
    low: float | None
    high: float | None
    p: float
    error: float | None
    n: int
    clusters: int
    test: str


@dataclass(frozen=True, slots=True)
class Difference:
    """Second minus first, with its 95% interval, standard error and two-sided p."""

    difference: float
    low: float
    high: float
    p: float
    error: float
    n: int
    clusters: int
    test: str
    df: float = math.inf  # of `error`; it is not stored
    margin: float = 0.0  # `p` is that of a difference wider than this; it is not stored

    def as_dict(self) -> StoredDifference:
        finite = {
            key: None if value in (math.inf, -math.inf) else value for key, value in asdict(self).items()
        }
        del finite["df"], finite["margin"]
        return cast(StoredDifference, finite)


def mcnemar_p(losses: float, gains: float) -> float:
    """The exact two-sided p, from the items on which two models differ."""
    from scipy.special import betainc

    return (
        min(1.0, 2 * float(betainc(max(losses, gains), min(losses, gains) + 1, 0.5)))
        if losses != gains
        else 1.0
    )


def guessing_p(first: Sequence[float], second: Sequence[float]) -> float:
    """The exact two-sided p, if each part credit, such as chance's 1/4, were the odds of a right guess.

    None right of eight is no rare event for a guesser, though all eight differences from 1/4 agree. Items
    on which both sides have part credit are left to the t test, and if all are, this gives 0.
    """
    import numpy as np
    from scipy.special import bdtr

    # Each item is a coin that adds `step` to the count of the second side with the probability `odds`.
    coins: Counter[tuple[int, float]] = Counter()
    for before, after in zip(first, second, strict=True):
        if before != after and after in (0, 1):
            coins[(2, 0.5) if before in (0, 1) else (1, before)] += 1
        elif before != after and before in (0, 1):
            coins[1, 1 - after] += 1
    if not 0 < sum(n * step**2 * odds * (1 - odds) for (step, odds), n in coins.items()) < _NEARLY_NORMAL:
        return 0.0
    chances = np.ones(1)
    for (step, odds), n in coins.items():
        of_coins = np.zeros(n * step + 1)
        of_coins[::step] = np.diff(bdtr(np.arange(n + 1), n, odds), prepend=0)
        chances = np.convolve(chances, np.trim_zeros(of_coins, "b"))
    expected = sum(n * step * odds for (step, odds), n in coins.items())
    count = expected + math.fsum(second) - math.fsum(first)
    at_most, at_least = chances[: max(0, math.ceil(count - 1e-6)) + 1], chances[max(0, int(count + 1e-6)) :]
    return min(1.0, 2 * float(min(at_most.sum(), at_least.sum())))


def p_against_value(estimate: Estimate, value: float) -> float:
    """The two-sided p against a rival of which only its value on the same items is known.

    It assumes the pairing that shows least: that the two are right on different items wherever they can be.
    """
    end = estimate.low if value < estimate.value else estimate.high
    gap, reach = abs(estimate.value - value), abs(estimate.value - end)
    if gap < 1e-12 or not 1e-12 < reach < math.inf:
        return 1.0
    if max(estimate.high, value) > 1:  # It is no share, so the two errors are taken to add.
        return t_test_p(Z_95 * gap / (2 * reach), math.inf)
    n = Z_95**2 * end * (1 - end) / reach**2  # the independent items that would give this Wilson interval
    differing = min(estimate.value + value, 2 - estimate.value - value)
    return mcnemar_p(n * (differing - gap) / 2, n * (differing + gap) / 2)


def t_test_p(t: float, df: float) -> float:
    from scipy.special import stdtr

    return 2 * float(stdtr(df, -abs(t)))


def paired_means(
    first: Sequence[float],
    second: Sequence[float],
    clusters: Clusters = None,
    weights: Sequence[float] | None = None,
) -> Difference:
    """The paired t test with CR2 errors. With `weights`, the scores are totals, as in `ratio`."""
    changes = [after - before for before, after in zip(first, second, strict=True)]
    weights = [1.0] * len(changes) if weights is None else weights
    return _t_test(spread(changes, weights, clusters), len(changes))


def paired_beyond(
    margin: float, first: Sequence[float], second: Sequence[float], clusters: Clusters = None
) -> Difference:
    """`paired_means`, whose p is that of a difference wider than `margin`, on either side.

    A few changes may be all alike by luck, and t is then too eager. So p is at least that of the sign test,
    on as many equal changes as would have the same sum and the same sum of squares.
    """
    found = replace(paired_means(first, second, clusters), margin=margin)
    if abs(found.difference) <= margin + 1e-12:
        return replace(found, p=1.0)
    shift = math.copysign(margin, found.difference)
    beyond = [after - before - shift for before, after in zip(first, second, strict=True)]
    size = math.fsum(change**2 for change in beyond) / math.fsum(map(abs, beyond))
    losses, gains = (math.fsum(max(0.0, sign * change) for change in beyond) / size for sign in (-1, 1))
    fit = spread(beyond, [1.0] * len(beyond), clusters)
    if _is_constant(fit):  # As in `paired_proportions`, clusters that agree exactly leave it to their items.
        fit = replace(fit, error=spread(beyond, [1.0] * len(beyond)).error)
    return replace(found, p=max(_t_test(fit, found.n).p, mcnemar_p(losses, gains)))


def paired_proportions(
    first: Sequence[float], second: Sequence[float], clusters: Clusters = None
) -> Difference:
    """For credits between 0 and 1: the exact McNemar test on independent items, else the clustered t.

    Clustered items never count for more than independent ones: p is at least McNemar's, since t is too
    eager when the models differ on only a few items.
    """
    n = len(first)
    changes = [after - before for before, after in zip(first, second, strict=True)]
    fit = spread(changes, [1.0] * n, clusters)
    if fit.clustered and _is_constant(fit):
        # Clusters that agree exactly do so by luck, if their items do not.
        fit = replace(fit, error=spread(changes, [1.0] * n).error)
    found = _t_test(fit, n)
    low, high, p, test = found.low, found.high, found.p, found.test
    gains, losses = sum(max(0.0, change) for change in changes), sum(max(0.0, -change) for change in changes)
    all_or_nothing = all(change in (-1, 0, 1) for change in changes)
    if all_or_nothing and not fit.clustered:
        low, high = _adjusted_interval(losses, gains, n)
        p, test = mcnemar_p(round(losses), round(gains)), "exact McNemar"
    elif _is_constant(fit):
        scale = fit.even_clusters / n
        low, high = _adjusted_interval(losses * scale, gains * scale, fit.even_clusters)
    elif all_or_nothing:
        least_low, least_high = _adjusted_interval(losses, gains, n)
        low, high = min(low, least_low), max(high, least_high)
        p = max(p, mcnemar_p(round(losses), round(gains)))
    if any(credit not in (0, 1) for credit in (*first, *second)):
        p = max(p, guessing_p(first, second))
    held = (fit.value, 0.0) if p >= ALPHA else (fit.value,)  # The interval never claims more than the test.
    low, high = max(-1.0, min(low, *held)), min(1.0, max(high, *held))
    return Difference(fit.value, low, high, p, fit.error, n, fit.clusters, test, fit.df)


def welch(first: Sequence[float], second: Sequence[float]) -> Difference:
    """Welch's t test between two sets of independent runs, at least two in each."""
    sides = [spread(runs, [1.0] * len(runs)) for runs in (first, second)]
    difference, error = sides[1].value - sides[0].value, math.hypot(sides[0].error, sides[1].error)
    n = len(first) + len(second)
    if error < 1e-12:
        return Difference(
            difference, difference, difference, float(abs(difference) < 1e-12), 0.0, n, n, WELCH
        )
    df = error**4 / sum(side.error**4 / side.df for side in sides)
    half_width, p = t_quantile(df) * error, t_test_p(difference / error, df)
    return Difference(difference, difference - half_width, difference + half_width, p, error, n, n, WELCH, df)


def over_seeds_and_items(over_seeds: Difference, over_items: Difference) -> Difference:
    """One difference between recipes, whose variance is that between seeds plus that between items.

    The degrees of freedom are Satterthwaite's. It is never stronger than the test on the items alone.
    """
    error = math.hypot(over_seeds.error, over_items.error)
    if over_seeds.error < 1e-12 or not math.isfinite(error):
        return over_items
    df = error**4 / sum(part.error**4 / part.df for part in (over_seeds, over_items))
    value, half_width = over_items.difference, t_quantile(df) * error
    return replace(
        over_items,
        low=min(value - half_width, over_items.low),
        high=max(value + half_width, over_items.high),
        p=max(t_test_p(max(0.0, abs(value) - over_items.margin) / error, df), over_items.p),
        error=error,
        test=SEEDS_AND_ITEMS,
        df=df,
    )


def holm(p_values: Sequence[float], tests: int = 0) -> list[float]:
    """Holm's adjusted p for each test, so that the chance of any false alarm among them stays at 5%.

    `tests` counts them all, where only some are given.
    """
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[index] * (max(tests, len(p_values)) - rank))
        adjusted[index] = min(1.0, highest)
    return adjusted


def _t_test(fit: Spread, n: int) -> Difference:
    half_width = t_quantile(fit.df) * fit.error
    if abs(fit.value) < 1e-12 or not fit.df:
        p = 1.0
    elif _is_constant(fit):
        p = mcnemar_p(0, fit.clusters if fit.clustered else n)  # The sign test: every change is alike.
    else:
        p = t_test_p(fit.value / fit.error, fit.df)
    test = "clustered paired t" if fit.clustered else "paired t"
    held = (0.0,) if p >= ALPHA else ()  # A few changes that are all alike must not seem to settle it.
    low, high = min((fit.value - half_width, *held)), max((fit.value + half_width, *held))
    return Difference(fit.value, low, high, p, fit.error, n, fit.clusters, test, fit.df)


def _is_constant(fit: Spread) -> bool:
    return fit.error < 1e-12


def _adjusted_interval(losses: float, gains: float, n: float) -> tuple[float, float]:
    """Bonett and Price's (2012) interval, which one more gain and one more loss keep from collapsing."""
    lost, gained = (losses + 1) / (n + 2), (gains + 1) / (n + 2)
    half_width = Z_95 * math.sqrt((lost + gained - (gained - lost) ** 2) / (n + 2))
    return gained - lost - half_width, gained - lost + half_width
