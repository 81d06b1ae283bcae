"""Divide a verse's syllables into padas, in the way that fits a metre best."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from saslm.metre.faults import fitting_pada, judge_pada, length_fault_bits, mora_fault_bits, pada_bits
from saslm.metre.fit import Fault, Pada
from saslm.metre.patterns import PadaRule
from saslm.metre.weights import DANDA, LINE_END

# How surprising a break inside a pada is. Lines are wrapped for many reasons, but a danda there is a fault.
INNER_BREAK_BITS = {LINE_END: 6.0, DANDA: 10.0}
# A text of more padas is no verse, and is only chopped up, so that the time stays in proportion.
MOST_PADAS_SEARCHED = 12
_BEAM = 8


class Division(NamedTuple):
    bits: float
    padas: tuple[Pada, ...]


# A division so far: its cost, the least that it will cost in the end, and where its padas start,
# as (the last start, (the one before, ...)).
_Step = tuple[float, float, tuple[Any, ...]]


class Plan(NamedTuple):
    """A run of padas. Each list has the total from each pada to the last, and ends with a zero."""

    rules: tuple[PadaRule, ...]
    shortest: list[int]
    longest: list[int]
    least_bits: list[float]


@lru_cache(maxsize=2048)
def plan(four: tuple[PadaRule, ...], count: int) -> Plan:
    rules = (four * (count // 4 + 1))[:count]
    shortest, longest, bits = [0], [0], [0.0]
    for rule in reversed(rules):
        shortest.append(shortest[-1] + rule.shortest)
        longest.append(longest[-1] + rule.longest)
        bits.append(bits[-1] + rule.least_bits)
    return Plan(rules, shortest[::-1], longest[::-1], bits[::-1])


def divide(
    syllables: str,
    breaks: dict[int, str],
    padas: Plan,
    *,
    strict: bool,
    slack: int | None,
    budget_bits: float,
) -> Division | None:
    """The least surprising division, or None if it would cost `budget_bits` or more.

    A pada may be `slack` syllables too long or too short. With a slack of None it may have no fault at all.
    """
    total = len(syllables)
    layout = _layout(padas.rules, total, tuple(breaks.items()), slack)
    beam = _BEAM if len(padas.rules) <= MOST_PADAS_SEARCHED else 1
    reached: dict[int, _Step] = {0: (0.0, 0.0, ())}
    for number, rule in enumerate(padas.rules, 1):
        following: dict[int, _Step] = {}
        is_even = number % 2 == 0
        for start, (bits_before, _, cuts) in reached.items():
            for end, least_bits, break_bits, bits_after in layout.ends(number, start):
                if bits_before + least_bits >= budget_bits:
                    continue
                bits, marked = bits_before + break_bits, syllables[start:end]
                if slack is None:
                    bits += pada.bits if (pada := fitting_pada(rule, marked, number, strict)) else inf
                elif rule.counts_morae and (
                    bits + rule.least_bits + bits_after + mora_fault_bits(rule.morae, marked, 1)
                    >= budget_bits
                ):
                    continue
                else:
                    bits += pada_bits(rule, marked, is_even, strict)
                if bits + bits_after < budget_bits and (end not in following or bits < following[end][0]):
                    following[end] = bits, bits + bits_after, (start, cuts)
        if not following:
            return None
        reached = following
        if len(following) > beam:
            reached = dict(sorted(following.items(), key=lambda entry: entry[1][1])[:beam])
    (bits, _, cuts), end, backwards = reached[total], total, []
    for number in range(len(padas.rules), 0, -1):
        start, cuts = cuts
        pada = judge_pada(padas.rules[number - 1], syllables[start:end], number, strict)
        dandas = [at - start for at in layout.inner(start, end) if breaks[at] == DANDA]
        backwards.append(_with_dandas(pada, dandas, number) if dandas else pada)
        end = start
    return Division(bits, tuple(reversed(backwards)))


# Where a pada could end, and the least cost of: it with all after it; the breaks inside it; all after it.
_End = tuple[int, float, float, float]


class _Layout:
    """What the length of a text and its breaks settle, whatever its weights. Many verses share one."""

    def __init__(
        self, rules: tuple[PadaRule, ...], total: int, breaks: tuple[tuple[int, str], ...], slack: int | None
    ) -> None:
        self.padas, self.total, self.slack = plan(rules[:4], len(rules)), total, slack
        self.breaks, self.places = dict(breaks), [at for at, _ in breaks]
        self.known: dict[tuple[int, int], list[_End]] = {}

    def ends(self, number: int, start: int) -> list[_End]:
        if (ends := self.known.get((number, start))) is None:
            ends = self.known[number, start] = list(self._ends(number, start))
        return ends

    def inner(self, start: int, end: int) -> list[int]:
        return self.places[bisect_right(self.places, start) : bisect_left(self.places, end)]

    def _ends(self, number: int, start: int) -> Iterator[_End]:
        least_bits = self.padas.rules[number - 1].least_bits
        for end, length_bits, bits_after in self._lengths(number, start):
            inner = self.inner(start, end)
            if not inner:
                yield end, least_bits + length_bits + bits_after, 0.0, bits_after
            elif self.slack is not None or all(self.breaks[at] != DANDA for at in inner):
                break_bits = sum([INNER_BREAK_BITS[self.breaks[at]] for at in inner])
                yield end, least_bits + max(length_bits, break_bits) + bits_after, break_bits, bits_after

    def _lengths(self, number: int, start: int) -> Iterator[tuple[int, float, float]]:
        """Each end, with the least that its length costs, and the least that the padas after it will."""
        padas, total, slack = self.padas, self.total, self.slack or 0
        rule, bits_after = padas.rules[number - 1], padas.least_bits[number]
        if number == len(padas.rules):
            yield total, 0.0, bits_after
            return
        first, last = start + rule.shortest, start + rule.longest
        first_for_rest, last_for_rest = total - padas.longest[number], total - padas.shortest[number]
        for end in range(max(start + 1, first - slack), min(total - 1, last + slack) + 1):
            rest_bits = length_fault_bits(max(first_for_rest - end, end - last_for_rest))
            if self.slack is not None or not rest_bits:
                yield end, length_fault_bits(max(first - end, end - last)), bits_after + rest_bits


_layout = lru_cache(maxsize=1 << 12)(_Layout)


def _with_dandas(pada: Pada, after: list[int], number: int) -> Pada:
    message = "a danda falls inside the pada, after syllable {}"
    faults = [Fault(number, at, "danda", "", "", message.format(at)) for at in after]
    return replace(pada, faults=tuple(sorted([*pada.faults, *faults])))
