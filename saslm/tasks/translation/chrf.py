"""sacreBLEU's default chrF, from 0 to 1: of one sentence, and of a corpus with its interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest
from statistics import fmean
from typing import TYPE_CHECKING, Self

from saslm.stats.intervals import Clusters, Estimate, mean, proportion
from saslm.stats.paired import Difference, paired_means

if TYPE_CHECKING:
    from sacrebleu.metrics.chrf import CHRF


@cache
def _metric() -> "CHRF":
    from sacrebleu.metrics.chrf import CHRF

    return CHRF()


def ngram_counts(translation: str, references: Sequence[str]) -> list[int]:
    """The counts that chrF is made of, against the closest reference. They add up over a corpus."""
    [counts] = _metric()._extract_corpus_statistics([translation], [[each] for each in references])
    return list(counts)


def chrf(counts: Sequence[float]) -> float:
    """chrF from 0 to 1. With `ngram_counts`, this is sacreBLEU's `corpus_score` in its two steps."""
    return float(_metric()._compute_score_from_stats(list(counts)).score) / 100  # type: ignore[arg-type]


def chrf_signature(reference_counts: Iterable[int]) -> str:
    """sacreBLEU's signature, for sentences with these numbers of references."""
    from sacrebleu.metrics.chrf import CHRF

    references = zip_longest(*(["a"] * count for count in set(reference_counts)))
    return str(CHRF(references=list(references)).get_signature().format())


@dataclass(frozen=True)
class CorpusChrf:
    """The `Sample` of sentences' `ngram_counts`. Its interval and its test are the jackknife's."""

    counts: Sequence[Sequence[float]]
    clusters: Clusters = None

    @property
    def n(self) -> int:
        return len(self.counts)

    @cached_property
    def _totals(self) -> list[float]:
        return list(map(sum, zip(*self.counts, strict=True)))

    @property
    def value(self) -> float:
        return chrf(self._totals)

    @cached_property
    def _pseudo_values(self) -> list[float]:
        whole = self.n * self.value
        rests = ([total - part for total, part in zip(self._totals, row, strict=True)] for row in self.counts)
        return [whole - (self.n - 1) * chrf(rest) for rest in rests]

    def estimate(self) -> Estimate:
        value, pseudo = self.value, mean(self._pseudo_values, self.clusters)
        half_width = (pseudo.high - pseudo.low) / 2
        if not 1e-9 < half_width < 1:
            # With no spread to go by, a share's variance is at most that of a yes-or-no outcome.
            return proportion([value] * self.n, self.clusters)
        low, high = max(0.0, value - half_width), min(1.0, value + half_width)
        return replace(pseudo, value=value, low=low, high=high)

    def pairs_with(self, other: Self) -> bool:
        return self.n == other.n

    def minus(self, other: Self) -> Difference:
        return paired_means(other._centred(), self._centred(), self.clusters)

    def averaged_with(self, others: Sequence[Self]) -> Self:
        sentences = zip(self.counts, *(other.counts for other in others), strict=True)
        return replace(self, counts=[list(map(fmean, zip(*rows, strict=True))) for rows in sentences])

    def _centred(self) -> list[float]:
        """The pseudo-values, moved so that their mean is the corpus's value."""
        shift = self.value - fmean(self._pseudo_values)
        return [value + shift for value in self._pseudo_values]
