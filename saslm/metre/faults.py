"""Judge one pada against its rule: its licences, or its faults against the nearest allowed form."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, combinations
from operator import add, ne
from typing import NamedTuple

from saslm.metre.fit import WEIGHT_NAMES, Fault, Licence, Pada
from saslm.metre.patterns import Form, PadaRule
from saslm.metre.sloka import SYLLABLES, SlokaRule
from saslm.metre.weights import plain_weights

# How surprising each slip is. Syllables are often lost or repeated several at a time.
WEIGHT_FAULT_BITS, LENGTH_FAULT_BITS, FURTHER_SYLLABLE_BITS = 6.0, 7.0, 4.0
_MANY_REPAIRS_BITS = 1.5  # one slip in a count of morae could have been made at many syllables
_CLUSTER_LICENCE_BITS, _LIGHT_END_BITS = 4.5, 0.25
_MOST_CLUSTERS_TRIED = 6

_LICENCES = {
    "light-end": "its last syllable is laghu, and stands for a guru",
    "light-before-cluster": "syllable {} is left laghu before pr, br, kr or hr",
    "sa-vipula": "the rare sa-vipula (LLG at syllables 5-7)",
    "hypermetric": "hypermetric, with one syllable more, as in the epics",
}


class _Slips(NamedTuple):
    """A pada against one form: at most one run too many or too few, and the wrong weights, counted from 0."""

    bits: float
    wanted: str
    gaps: list[int]
    wrong: list[int]
    lightened: tuple[int, ...]


def length_fault_bits(syllables_off: int) -> float:
    return LENGTH_FAULT_BITS + FURTHER_SYLLABLE_BITS * (syllables_off - 1) if syllables_off > 0 else 0.0


def mora_fault_bits(morae: int, marked: str, padas: int) -> float:
    """The least that these syllables can cost for not making so many morae, in so many padas."""
    fewest = len(marked) + marked.count("G")
    most = 2 * len(marked) - marked.count("L") + padas
    off = max(fewest - morae, morae - most)
    return WEIGHT_FAULT_BITS - _MANY_REPAIRS_BITS + (off - 1) * FURTHER_SYLLABLE_BITS / 2 if off > 0 else 0.0


@lru_cache(maxsize=1 << 16)
def fitting_pada(rule: PadaRule, marked: str, number: int, strict: bool) -> Pada | None:
    """The pada, if it fits. A reading that needs no licence is preferred."""
    weights = plain_weights(marked, pause=number % 2 == 0)
    if not rule.forms:
        return Pada(weights, bits=rule.least_bits) if len(weights) == rule.shortest else None
    strict = _refuses_licences(rule, strict)
    for lightened, reading in [((), weights)] if strict or "P" not in marked else _readings(marked, weights):
        for wanted in _with_last_syllable(rule, reading, strict):
            form = rule.forms.get(wanted)
            if form and not (strict and form.licence):
                bits = form.bits + _CLUSTER_LICENCE_BITS * len(lightened)
                bits += _LIGHT_END_BITS * (rule.last == "licence" and wanted != reading)
                return Pada(
                    weights, (), _licences(rule, form, weights, wanted, lightened, number), form.vipula, bits
                )
    return None


@lru_cache(maxsize=1 << 16)
def judge_pada(rule: PadaRule, marked: str, number: int, strict: bool) -> Pada:
    """The pada, with its faults if it does not fit."""
    if pada := fitting_pada(rule, marked, number, strict):
        return pada
    weights = plain_weights(marked, pause=number % 2 == 0)
    if not rule.forms:
        wanted = weights[: rule.shortest].ljust(rule.shortest, "x")
        gap = min(len(weights), len(wanted))
        fault = _length_fault(weights, wanted, gap, [0, gap], number)
        bits = rule.least_bits + length_fault_bits(abs(len(weights) - len(wanted)))
        return Pada(weights, (fault,), bits=bits)
    nearest = _nearest_slips(rule, marked, number % 2 == 0, strict)
    if isinstance(rule, SlokaRule) and len(weights) == SYLLABLES:
        return Pada(weights, tuple(rule.pathya_faults(weights, number)), bits=nearest.bits)
    return _described(rule, nearest, weights, number)


@lru_cache(maxsize=1 << 17)
def pada_bits(rule: PadaRule, marked: str, is_even: bool, strict: bool) -> float:
    """`judge_pada(...).bits`, without the wording of faults, which a search needs only for its winner."""
    number = 2 if is_even else 1
    if not rule.forms:
        return judge_pada(rule, marked, number, strict).bits
    pada = rule.shortest <= len(marked) <= rule.longest and fitting_pada(rule, marked, number, strict)
    return pada.bits if pada else _nearest_slips(rule, marked, is_even, strict).bits


def _nearest_slips(rule: PadaRule, marked: str, is_even: bool, strict: bool) -> _Slips:
    weights, strict = plain_weights(marked, pause=is_even), _refuses_licences(rule, strict)
    length, *others = _nearest_lengths(rule, len(weights))
    nearest = _against(rule, _nearest_form(rule, weights, length), marked, weights, strict)
    for length in others:
        if len(nearest.wrong) + (len(nearest.wanted) != len(weights)) > 1:
            other = _against(rule, _nearest_form(rule, weights, length), marked, weights, strict)
            nearest = other if other.bits < nearest.bits else nearest
    return nearest


@lru_cache(maxsize=1 << 12)
def _nearest_lengths(rule: PadaRule, syllables: int) -> list[int]:
    return sorted(rule.plain_forms_by_length, key=lambda length: abs(length - syllables))[:3]


def _readings(marked: str, weights: str) -> Iterator[tuple[tuple[int, ...], str]]:
    """The weights with none, then one, then more of the syllables before pr, br, kr or hr left light."""
    clusters = [at for at, mark in enumerate(marked) if mark == "P"][:_MOST_CLUSTERS_TRIED]
    for count in range(len(clusters) + 1):
        for lightened in combinations(clusters, count):
            reading = weights
            for at in lightened:
                reading = f"{reading[:at]}L{reading[at + 1 :]}"
            yield lightened, reading


def _refuses_licences(rule: PadaRule, strict: bool) -> bool:
    return strict or (isinstance(rule, SlokaRule) and rule.pathya_only)


def _with_last_syllable(rule: PadaRule, weights: str, strict: bool) -> tuple[str, ...]:
    if rule.last == "free":
        return weights[:-1] + "G", weights[:-1] + "L"
    return (weights, weights[:-1] + "G") if rule.last == "licence" and not strict else (weights,)


def _licences(
    rule: PadaRule, form: Form, weights: str, wanted: str, lightened: tuple[int, ...], number: int
) -> tuple[Licence, ...]:
    used = [(at + 1, "light-before-cluster") for at in lightened]
    if form.licence:
        used.append((5 if form.licence == "sa-vipula" else 1, form.licence))
    if rule.last == "licence" and weights[-1] + wanted[-1] == "LG":
        used.append((len(weights), "light-end"))
    return tuple(Licence(number, at, kind, _LICENCES[kind].format(at)) for at, kind in sorted(used))


def _nearest_form(rule: PadaRule, weights: str, length: int) -> str:
    """The nearest form of that length. A faulty pada is never measured against one that needs a licence."""
    forms = rule.plain_forms_by_length[length]
    if len(forms) == 1:
        return forms[0]
    return _closest(rule, weights if rule.last == "fixed" else weights[:-1] + "G", length)


@lru_cache(maxsize=1 << 15)
def _closest(rule: PadaRule, sought: str, length: int) -> str:
    from rapidfuzz.distance import Hamming, Levenshtein
    from rapidfuzz.process import extractOne

    scorer = (Hamming if length == len(sought) else Levenshtein).distance
    return extractOne(sought, rule.plain_forms_by_length[length], scorer=scorer)[0]


def _against(rule: PadaRule, wanted: str, marked: str, weights: str, strict: bool) -> _Slips:
    aim = wanted
    if rule.last == "free" or (rule.last == "licence" and not strict and wanted[-1] == "G"):
        aim = wanted[:-1] + weights[-1]
    gaps, wrong = _align(weights, aim)
    lightened: tuple[int, ...] = ()
    if "P" in marked and not strict:
        lightened = tuple([at for at in wrong if marked[at] == "P"])
        wrong = [at for at in wrong if at not in lightened]
    surplus = len(weights) - len(wanted)
    bits = rule.forms[wanted].bits + length_fault_bits(abs(surplus)) + WEIGHT_FAULT_BITS * len(wrong)
    bits += _CLUSTER_LICENCE_BITS * len(lightened)
    if (wrong or surplus) and rule.counts_morae:
        bits -= _MANY_REPAIRS_BITS
    return _Slips(bits, wanted, gaps, wrong, lightened)


@lru_cache(maxsize=1 << 15)
def _align(weights: str, aim: str) -> tuple[list[int], list[int]]:
    """The best gaps, and the syllables whose weight is wrong with the first of them."""
    surplus = len(weights) - len(aim)
    gaps = _best_gaps(weights, aim) if surplus else [len(weights)]
    front = [at for at in range(gaps[0]) if weights[at] != aim[at]]
    back = range(gaps[0] + max(surplus, 0), len(weights))
    return gaps, front + [at for at in back if weights[at] != aim[at - surplus]]


def _described(rule: PadaRule, slips: _Slips, weights: str, number: int) -> Pada:
    bits, wanted, gaps, wrong, lightened = slips
    faults = []
    for at in wrong:
        weight = "L" if weights[at] == "G" else "G"
        message = f"syllable {at + 1} should be {WEIGHT_NAMES[weight]}"
        faults.append(Fault(number, at + 1, "weight", weights[at], weight, message))
    if surplus := len(weights) - len(wanted):
        places = (
            gaps if faults or abs(surplus) > 1 else sorted({*gaps, *_mending_places(rule, weights, surplus)})
        )
        faults.append(_length_fault(weights, wanted, gaps[0], places, number))
    licences = _licences(rule, rule.forms[wanted], weights, wanted, lightened, number)
    return Pada(weights, tuple(sorted(faults)), licences, bits=bits)


def _best_gaps(weights: str, wanted: str) -> list[int]:
    """How many syllables to match from the front, the rest being matched from the back. Several may tie."""
    front = [0, *accumulate(map(ne, weights, wanted))]
    back = [0, *accumulate(map(ne, reversed(weights), reversed(wanted)))]
    wrong = list(map(add, front, reversed(back)))
    fewest = min(wrong)
    return [gap for gap, count in enumerate(wrong) if count == fewest]


def _mending_places(rule: PadaRule, weights: str, surplus: int) -> list[int]:
    """Each place where one syllable fewer, or one more, would give any of the rule's forms."""
    if len(rule.forms) == 1:
        return []
    ending = weights if rule.last == "fixed" else weights[:-1] + "G"
    changes = [("", 1)] if surplus > 0 else [("G", 0), ("L", 0)]
    places = range(len(weights))
    return [
        at for at in places for new, cut in changes if ending[:at] + new + ending[at + cut :] in rule.forms
    ]


def _length_fault(weights: str, wanted: str, gap: int, places: list[int], number: int) -> Fault:
    """Weights alone seldom pin a lost or added syllable to one place, so the message gives the range."""
    surplus = len(weights) - len(wanted)
    count = "one syllable" if abs(surplus) == 1 else f"{abs(surplus)} syllables"
    first, last = places[0] + 1, places[-1] + abs(surplus)
    where = f"at syllable {first}" if first == last else f"in syllables {first}-{last}"
    message = f"{count} too {'many' if surplus > 0 else 'few'} ({len(weights)} for {len(wanted)}), {where}"
    if surplus > 0:
        return Fault(number, gap + 1, "extra", weights[gap : gap + surplus], "", message, (first, last))
    return Fault(number, gap + 1, "missing", "", wanted[gap : gap - surplus], message, (first, last))
