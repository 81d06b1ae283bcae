"""The metres of the Rigveda: padas of 8, 11 or 12 syllables, of which only the cadence is regulated.

So loose a rule would fit much prose. A stanza is named only if its cadences, and the places where its padas
end, are enough evidence together. Evidence is in bits: how much likelier a thing is in verse than in prose.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import inf
from typing import NamedTuple
from unicodedata import normalize

from saslm.metre.catalogue import name_key, possible_keys
from saslm.metre.fit import WEIGHT_NAMES, Fault, Fit, Licence, Pada
from saslm.metre.identify import no_metre
from saslm.metre.weights import DANDA, LINE_END, marked_weights, plain_weights, split_breaks
from saslm.text.tables import CONSONANTS, SHORT_VOWELS, VOWELS

# Each metre's stanzas, as the syllables of each pada, with how surprising it is to meet one.
METRES: dict[str, dict[tuple[int, ...], float]] = {
    "gayatri": {(8, 8, 8): 0},
    "usnih": {(8, 8, 12): 2, (8, 12, 8): 3, (12, 8, 8): 4},
    "anustubh": {(8, 8, 8, 8): 1},
    "brhati": {(8, 8, 12, 8): 2, (12, 8, 8, 8): 6, (8, 12, 8, 8): 6, (8, 8, 8, 12): 6},
    "pankti": {(8,) * 5: 2, (12, 12, 8, 8): 5, (8, 8, 12, 12): 5, (8, 12, 12, 8): 6},
    "satobrhati": {(12, 8, 12, 8): 3},
    "tristubh": {(11, 11, 11, 11): 0, (11, 11): 6},
    "jagati": {(12, 12, 12, 12): 1},
    "viraj": {(11, 11, 11): 4},
    "dvipada-viraj": {(10, 10): 1, (12, 8): 6},
    "mahapankti": {(8,) * 6: 5},
    "sakvari": {(8,) * 7: 6, (11,) * 5: 6},
    "atyasti": {(12, 12, 8, 8, 8, 12, 8): 4},
}
OTHER_NAMES = {
    "usnih": ("usnik", "kakubh", "purausnih"),
    "anustubh": ("anustup",),
    "tristubh": ("tristup",),
    "viraj": ("virat",),
}
# The weights before the last syllable, which is free.
CADENCES = {8: "LGL", 10: "LG", 11: "GLG", 12: "GLGL"}
_TROCHAIC = "GLG"  # a whole class of gayatri hymns ends its padas so

_RARE_CADENCE_BITS, _FAULT_BITS, _RESTORED_BITS, _MIXED_BITS = 2.0, 6.0, 1.5, 4.0
_END_BITS = {DANDA: 4.0, LINE_END: 4.0, " ": 1.0, "": -2.0}
_INNER_BREAK_BITS = {LINE_END: 6.0, DANDA: 10.0}
_MOST_RESTORED = 2
_LEAST_EVIDENCE_BITS, _LEAST_UNASKED_BITS = 7.0, 9.0
_ALSO_CLASSICAL = ("anustubh", "pankti", "mahapankti")  # a broken classical verse may have these shapes
_ACCENT = re.compile(
    r"[\u0951\u0952\u1cd0-\u1ce8]|(?:[aiueo]|r[\u0323\u0325])\u0304?[\u0300\u0301\u030d\u0331]|\\['_`]"
)
_FEWEST_ACCENTS = 3

# The written text has fewer syllables than the poets spoke: vīrya for vīriya, so 'gniḥ for so agniḥ.
_LOST_SYLLABLES = (
    (re.compile(f"(?<=[{CONSONANTS}])(?=y ?[{VOWELS}])"), "i"),
    (re.compile(f"(?<=[{CONSONANTS}])(?=v ?[{VOWELS}])"), "u"),
    (re.compile("(?=')"), "a"),
)
_SINGLE_CH = re.compile(f"(?<=[{SHORT_VOWELS}])( ?)C")  # The Rigveda writes ch for cch.
_WORD_END = re.compile(rf"[{VOWELS}][^{VOWELS}\s-]*[\s-]")


class _Lost(NamedTuple):
    """A syllable that may be restored after so many. `weights` has the one before it, and its own."""

    after: int
    weights: str


class _Text(NamedTuple):
    syllables: str
    breaks: dict[int, str]
    word_ends: set[int]
    lost: list[_Lost]


class _Reading(NamedTuple):
    evidence_bits: float
    padas: tuple[Pada, ...]


def find_metre(name: str) -> str | None:
    """The Vedic metre of that name, in any usual spelling."""
    return next((_by_key()[key] for key in possible_keys(name) if key in _by_key()), None)


@cache
def _by_key() -> dict[str, str]:
    return {name_key(other): name for name in METRES for other in (name, *OTHER_NAMES.get(name, ()))}


def judge(slp1: str, metre: str | None, *, strict: bool) -> Fit:
    """The likeliest Vedic metre, or no metre. With `metre`, the stanza against that one, however it fits."""
    marked = marked_weights([_SINGLE_CH.sub(r"\1cC", slp1)])[0]
    total = len(split_breaks(marked)[0])
    shapes = [
        (name, lengths, bits)
        for name in ([metre] if metre else METRES)
        for lengths, bits in METRES[name].items()
        if -len(lengths) <= sum(lengths) - total <= len(lengths) + 2
    ]
    if metre and not shapes:
        return _part_of_stanza(slp1, marked, metre, strict)
    text = _read(slp1, marked) if shapes else None
    readings = [
        (found.evidence_bits - bits, name, found.padas)
        for name, lengths, bits in shapes
        if text and (found := _divide(text, lengths, strict, slack=2 if metre else 1))
    ]
    bits, name, padas = max(readings, key=lambda reading: reading[0], default=(-inf, "", ()))
    if not metre and bits < _LEAST_EVIDENCE_BITS:
        return no_metre(marked)
    return Fit(name, not any(pada.faults for pada in padas), True, padas, bits)


def has_accents(text: str) -> bool:
    """Whether a text marks the Vedic accent, in an Indic script, in Roman letters or in ITRANS."""
    return len(_ACCENT.findall(normalize("NFD", text))) >= _FEWEST_ACCENTS


def unasked(slp1: str, classical: Fit, *, is_accented: bool) -> Fit | None:
    """The Vedic verdict on a text that was not said to be Vedic, if the text itself shows that it is.

    Accents show it. Without them the stanza must be sound and regular, and no broken classical verse.
    """
    if classical.complete and (classical.valid or not is_accented):
        return None
    verdict = judge(slp1, None, strict=False)
    if is_accented:
        return verdict if verdict.metre else None
    rare = sum(licence.kind == "rare-cadence" for pada in verdict.padas for licence in pada.licences)
    is_plain = verdict.valid and not rare and verdict.evidence_bits >= _LEAST_UNASKED_BITS
    return verdict if is_plain and not classical.valid and verdict.metre not in _ALSO_CLASSICAL else None


def _part_of_stanza(slp1: str, marked: str, metre: str, strict: bool) -> Fit:
    """A text of another length, against as many of the metre's padas as come nearest."""
    total, usual = len(split_breaks(marked)[0]), next(iter(METRES[metre]))
    lengths = min(
        ((usual * 3)[:count] for count in range(1, 3 * len(usual))),
        key=lambda pada_lengths: abs(sum(pada_lengths) - total),
    )
    # The last pada takes whatever is over, so some division is always found.
    found = _divide(_read(slp1, marked), lengths, strict, slack=4)
    assert found is not None
    valid = not any(pada.faults for pada in found.padas)
    return Fit(metre, valid, lengths == usual, found.padas, found.evidence_bits)


def _read(slp1: str, marked: str) -> _Text:
    slp1 = _SINGLE_CH.sub(r"\1cC", slp1)[:2000]
    before = [0]  # how many syllables have begun before each character
    for char in slp1:
        before.append(before[-1] + (char in VOWELS))
    places = [
        (found.start(), vowel) for pattern, vowel in _LOST_SYLLABLES for found in pattern.finditer(slp1)
    ]
    restored = marked_weights([slp1[:at] + vowel + slp1[at:] for at, vowel in places])
    lost = [
        _Lost(before[at], split_breaks(weights)[0][max(0, before[at] - 1) : before[at] + 1])
        for (at, _), weights in zip(places, restored, strict=False)
    ]
    word_ends = {before[found.end()] for found in _WORD_END.finditer(slp1)}
    return _Text(*split_breaks(marked), word_ends, sorted(lost))


def _divide(text: _Text, lengths: tuple[int, ...], strict: bool, slack: int) -> _Reading | None:
    """The best division into padas of these lengths. Each may be `slack` syllables out."""
    total = len(text.syllables)
    reached = {0: _Reading(0.0, ())}
    for number, length in enumerate(lengths, 1):
        following: dict[int, _Reading] = {}
        for start, so_far in reached.items():
            ends = range(
                start + length - max(slack, _MOST_RESTORED), min(total - 1, start + length + slack) + 1
            )
            for end in ends if number < len(lengths) else [total]:
                bits, pada = max(
                    _readings(text, start, end, lengths, number, strict), key=lambda pair: pair[0]
                )
                bits += so_far.evidence_bits + _layout_bits(text, start, end)
                if end not in following or bits > following[end].evidence_bits:
                    following[end] = _Reading(bits, (*so_far.padas, pada))
        reached = following
    return reached.get(total)


def _layout_bits(text: _Text, start: int, end: int) -> float:
    inner = sum(_INNER_BREAK_BITS[kind] for at, kind in text.breaks.items() if start < at < end)
    if end == len(text.syllables):
        return -inner
    return _END_BITS[text.breaks.get(end, " " * (end in text.word_ends))] - inner


def _readings(
    text: _Text, start: int, end: int, lengths: tuple[int, ...], number: int, strict: bool
) -> Iterator[tuple[float, Pada]]:
    """Each way to take these syllables as a pada, with its evidence."""
    written, length = plain_weights(text.syllables[start:end], pause=True), lengths[number - 1]
    short_by = length - len(written)
    if not short_by:
        yield _with_cadence(written, written, (), number, strict)
        return
    yield _of_wrong_length(written, length, number)
    if strict:
        return
    if {length, len(written)} == {11, 12} and lengths in ((11,) * 4, (12,) * 4):
        message = (
            f"it is a {'jagati' if len(written) == 12 else 'tristubh'} pada, of {len(written)} syllables"
        )
        bits, pada = _with_cadence(
            written, written, (Licence(number, 1, "mixed-pada", message),), number, strict
        )
        if len(pada.licences) == 1 and not pada.faults:
            yield bits - _MIXED_BITS, pada
    places = [lost for lost in text.lost if start <= lost.after < end]
    for chosen in combinations(places, short_by) if 0 < short_by <= _MOST_RESTORED else ():
        spoken, licences = written, []
        for after, weights in reversed(chosen):
            at = after - start
            spoken = spoken[: max(0, at - 1)] + weights[-1 - bool(at) :] + spoken[at:]
            message = f"syllable {at + 1} is read as two, as it was before sandhi or spelling joined them"
            licences.append(Licence(number, at + 1, "restored-syllable", message))
        bits, pada = _with_cadence(written, spoken, tuple(licences[::-1]), number, strict)
        if not pada.faults:
            yield bits - _RESTORED_BITS * short_by, pada


def _with_cadence(
    written: str, spoken: str, licences: tuple[Licence, ...], number: int, strict: bool
) -> tuple[float, Pada]:
    """The pada and its evidence. One unusual weight in the cadence is a licence, and more are faults."""
    cadence = CADENCES[len(spoken)]
    first = len(spoken) - len(cadence)
    found = spoken[first - 1 : -1]
    wrong = [at for at, pair in enumerate(zip(found, cadence, strict=True), first) if pair[0] != pair[1]]
    if not wrong:
        return len(cadence), Pada(written, (), licences)
    is_trochaic = len(spoken) == 8 and found == _TROCHAIC
    if not strict and (len(wrong) == 1 or is_trochaic):
        message = f"its cadence is {found} for the usual {cadence}"
        rare = Licence(number, min(wrong[0], len(written)), "rare-cadence", message)
        return 0 if is_trochaic else -_RARE_CADENCE_BITS, Pada(written, (), (*licences, rare))
    wanted = {at: cadence[at - first] for at in wrong}
    faults = tuple(
        Fault(number, at, "weight", spoken[at - 1], weight, f"syllable {at} should be {WEIGHT_NAMES[weight]}")
        for at, weight in wanted.items()
    )
    return -_RARE_CADENCE_BITS - 1, Pada(written, faults, licences)


def _of_wrong_length(written: str, length: int, number: int) -> tuple[float, Pada]:
    cadence, surplus = CADENCES[length], len(written) - length
    keeps_cadence = written[:-1].endswith(cadence)
    last = max(len(written), length) - (len(cadence) + 1) * keeps_cadence
    count = "one syllable" if abs(surplus) == 1 else f"{abs(surplus)} syllables"
    message = (
        f"{count} too {'many' if surplus > 0 else 'few'} ({len(written)} for {length}), in syllables 1-{last}"
    )
    kind, found = ("extra", written[:surplus]) if surplus > 0 else ("missing", "")
    fault = Fault(number, 1, kind, found, "x" * -surplus, message, (1, last))
    return len(cadence) * keeps_cadence - _FAULT_BITS * abs(surplus), Pada(written, (fault,))
