"""The one rule for a verdict, and the tests that feed it."""

import math
from itertools import product
from random import Random

import pytest
from scipy import stats

from saslm.stats.figure import Cheat, Measure, decided, figure_of, from_stored, to_stored
from saslm.stats.intervals import proportion
from saslm.stats.paired import guessing_p, p_against_value
from saslm.stats.samples import means, shares
from saslm.stats.verdict import Lead, Verdict, decide

ACCURACY = Measure("accuracy", "accuracy", sample=shares)
BEATS, BELOW, CANNOT_TELL = Verdict


def verdicts(claims, **options):
    return [decision.verdict for decision in decide(claims, **options)]


def right(count, n):
    return [1.0] * count + [0.0] * (n - count)


def verdict(credits, *cheats):
    return decided([figure_of(ACCURACY, credits, None, cheats)])[0].verdict


def test_to_beat_takes_every_rival_and_to_be_below_takes_one():
    strong, weak, behind = Lead(0.2, 0.001, 100), Lead(0.3, 0.2, 100), Lead(-0.1, 0.01, 100)
    assert decide([[strong, weak]])[0].p == 0.2
    assert verdicts([[strong, strong]]) == [BEATS]
    assert (verdicts([[strong, behind]]), decide([[strong, behind]])[0].p) == ([BELOW], 0.02)
    assert verdicts([[strong, Lead(0, 1, 100)]]) == verdicts([[]]) == [CANNOT_TELL]


def test_one_correction_covers_all_the_claims_and_those_they_were_picked_from():
    lucky, level = [Lead(0.1, 0.02, 100)], [Lead(0, 1, 100)]
    assert verdicts([lucky, level]) == [BEATS, CANNOT_TELL]
    assert verdicts([lucky, level, level])[0] == CANNOT_TELL
    assert verdicts([lucky], tests=3) == verdicts([lucky], share=0.2) == [CANNOT_TELL]


@pytest.mark.parametrize("n", range(1, 6))
def test_too_few_items_tell_nothing(n):
    for cheat in (Cheat("none", 0.0), Cheat("chance", scores=[1e-6 * (at + 1) for at in range(n)])):
        assert verdict(right(n, n), cheat) is CANNOT_TELL


@pytest.mark.parametrize("cheat", [Cheat("chance", 0.5), Cheat("chance", scores=[0.5] * 40)])
def test_it_is_two_sided(cheat):
    assert [verdict(right(count, 40), cheat) for count in (0, 20, 40)] == [BELOW, CANNOT_TELL, BEATS]


def test_a_lucky_answer_does_not_beat_a_cheat_that_gets_none():
    assert [verdict(right(count, 40), Cheat("copy", 0.0)) for count in (1, 5, 6)] == [CANNOT_TELL] * 2 + [
        BEATS
    ]


def test_none_right_of_eight_is_what_a_guesser_often_gets():
    # 0.75 ** 8 is 10%.
    assert verdict(right(0, 8), Cheat("chance", scores=[0.25] * 8)) is CANNOT_TELL


@pytest.mark.parametrize(("count", "n", "odds"), [(0, 20, 0.1), (9, 20, 0.25), (70, 100, 0.5)])
def test_against_chance_the_exact_test_is_the_binomial(count, n, odds):
    tail = min(stats.binom.cdf(count, n, odds), stats.binom.sf(count - 1, n, odds))
    assert guessing_p([odds] * n, right(count, n)) == pytest.approx(2 * tail)
    assert guessing_p(right(count, n), [odds] * n) == pytest.approx(2 * tail)


@pytest.mark.parametrize("seed", range(5))
def test_the_exact_test_is_the_sum_over_every_outcome(seed):
    draw = Random(seed)
    first = [draw.choice([0, 1, 0.25, 0.5]) for _ in range(10)]
    second = [1 - credit if credit in (0, 1) else draw.randrange(2) for credit in first]
    ways = [[(-1, 0.5), (1, 0.5)] if c in (0, 1) else [(-c, 1 - c), (1 - c, c)] for c in first]
    sums = [(sum(d for d, _ in way), math.prod(p for _, p in way)) for way in product(*ways)]
    seen = sum(second) - sum(first)
    tails = (sum(p for total, p in sums if sign * (total - seen) >= -1e-9) for sign in (1, -1))
    assert guessing_p(first, second) == pytest.approx(min(1, 2 * min(tails)))


@pytest.mark.parametrize(("count", "cheat"), [(30, 10), (36, 20), (2, 14)])
def test_against_a_bare_value_it_is_mcnemars_test_on_the_pairing_that_shows_least(count, cheat):
    differing = min(count + cheat, 80 - count - cheat)
    expected = stats.binomtest((differing + count - cheat) // 2, differing).pvalue
    assert p_against_value(proportion(right(count, 40)), cheat / 40) == pytest.approx(expected)


def test_a_model_that_is_only_above_its_highest_cheat_by_pairing_does_not_beat_the_others():
    model = right(130, 200)
    close = Cheat("no context", scores=right(120, 200))  # ten gains and no loss
    independent = Cheat("n-gram", scores=right(118, 200)[::-1])
    assert (verdict(model, close), verdict(model, close, independent)) == (BEATS, CANNOT_TELL)


def test_where_lower_is_better_the_lowest_cheat_is_the_best():
    loss = Measure("loss", "loss", unit="nats", lower_is_better=True, sample=means)
    cheats = [Cheat("worse", scores=[3.0] * 10), Cheat("better", scores=[2.0] * 10)]
    (figure,) = decided([figure_of(loss, [1.0, 1.2] * 5, None, cheats)])
    assert (figure.best_cheat.name, figure.verdict) == ("better", BEATS)
    assert decided([from_stored(to_stored(figure))]) == [figure]
