"""Most of a book is sound slokas, which need no search."""

from functools import lru_cache

from saslm.metre.faults import LENGTH_FAULT_BITS, WEIGHT_FAULT_BITS, fitting_pada, judge_pada
from saslm.metre.fit import Pada, Rules
from saslm.metre.sloka import SYLLABLES, sloka_rules
from saslm.metre.weights import DANDA, LINE_END


def sound_sloka(marked: str, rules: Rules) -> tuple[Pada, ...] | None:
    """The padas of a whole or half sloka that has no fault, and a break between its halves."""
    first, _, second = marked.partition(DANDA if DANDA in marked else LINE_END)
    ab = _sound_half(first, 1, rules)
    if not ab or not second:
        return ab
    cd = _sound_half(second.lstrip(DANDA + LINE_END), 3, rules)
    return cd and ab + cd


def sloka_with_slips(marked: str, rules: Rules) -> tuple[Pada, ...] | None:
    """The padas of a whole or half sloka in eights, if its faults cost less than any other division could."""
    halves = marked.split(DANDA if DANDA in marked else LINE_END)
    eights = [pada for half in halves for pada in (half[:SYLLABLES], half[SYLLABLES:].removeprefix(LINE_END))]
    if len(halves) > 2 or any(len(pada) != SYLLABLES or not pada.isalpha() for pada in eights):
        return None
    pada_rules = (sloka_rules(rules.pathya_only) * 2)[: len(eights)]
    padas = tuple(map(judge_pada, pada_rules, eights, (1, 2, 3, 4), [rules.strict] * 4))
    extra_bits = sum(pada.bits - rule.least_bits for pada, rule in zip(padas, pada_rules, strict=True))
    return padas if extra_bits < LENGTH_FAULT_BITS + WEIGHT_FAULT_BITS else None


@lru_cache(maxsize=1 << 15)
def _sound_half(marked: str, number: int, rules: Rules) -> tuple[Pada, ...] | None:
    first, second = marked[:SYLLABLES], marked[SYLLABLES:].removeprefix(LINE_END)
    if len(second) != SYLLABLES or not (first + second).isalpha():
        return None
    odd_rule, even_rule = sloka_rules(rules.pathya_only)
    odd = fitting_pada(odd_rule, first, number, rules.strict)
    even = fitting_pada(even_rule, second, number + 1, rules.strict)
    return (odd, even) if odd and even else None
