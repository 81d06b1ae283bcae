"""The loose tristubh of the epics and the Gita: eleven syllables that end in GLG and a free one.

The bits are rough. They rank one reading of a verse against another, and never decide what fits.
"""

from collections.abc import Sequence
from functools import cache

from saslm.metre.fit import Pada
from saslm.metre.patterns import Form, PadaRule

SYLLABLES = 11

# Syllables 2-4, and syllables 5-7. As in the anustubh, 2 and 3 are never both light.
_OPENING_BITS = {"GLG": 0.3, "GGG": 3.0, "GGL": 8.0, "GLL": 8.0, "LGG": 8.0, "LGL": 9.0}
_BREAK_BITS = {"GLL": 0.5, "GLG": 3.0, "LLG": 3.0, "LLL": 7.0, "GGL": 8.0, "GGG": 8.0, "LGG": 8.0, "LGL": 8.0}
_FREE_BITS = 2.0  # the first syllable and the last
_HYPERMETRIC_BITS = 4.0
_EXACT_PADAS = ("GLGGLLGLG", "GLGGLLGLGL")  # without the first syllable and the last


def _forms() -> dict[str, Form]:
    forms: dict[str, Form] = {}

    def add(start: str, rest: str, bits: float, licence: str | None = None) -> None:
        for first in start.split("|"):
            forms.setdefault(first + rest, Form(_FREE_BITS + bits, licence=licence))

    for opening, opening_bits in _OPENING_BITS.items():
        for middle, middle_bits in _BREAK_BITS.items():
            add("G|L", f"{opening}{middle}GLGG", opening_bits + middle_bits)
    for opening in ("GLG", "GGG"):
        bits = _OPENING_BITS[opening] + _HYPERMETRIC_BITS
        for middle in ("GLL", "GLG", "LLG", "LLL"):
            # A jagati's cadence, and a first syllable resolved into two.
            add("G|L", f"{opening}{middle}GLGLG", bits + _BREAK_BITS[middle], "hypermetric")
            add("LL", f"{opening}{middle}GLGG", bits + _BREAK_BITS[middle] + 2, "hypermetric")
        # Five syllables before the caesura, and then the seven that should follow four.
        for middle in ("GLLG", "LLLG", "GLLL", "LLLL", "GGLG", "LGLG", "LGLL", "GGLL"):
            add("G|L", f"{opening}{middle}GLGG", bits + (2 if middle[1] == "L" else 6), "hypermetric")
    return forms


@cache
def tristubh_rules() -> tuple[PadaRule, PadaRule]:
    forms = cache(_forms)
    return (
        PadaRule(forms, SYLLABLES, SYLLABLES + 1, "licence"),
        PadaRule(forms, SYLLABLES, SYLLABLES + 1, "free"),
    )


def is_all_hypermetric(padas: Sequence[Pada]) -> bool:
    """Whether every pada is too long, which makes the verse some jagati and no tristubh."""
    return len(padas) > 1 and all(len(pada.weights) > SYLLABLES for pada in padas)


def mixes_in_jagati(padas: Sequence[Pada]) -> bool:
    """Whether some padas have the jagati's cadence, as poets give them and slips seldom do.

    Most may have it only if every pada is an exact indravajra, upendravajra, vamsastha or indravamsa.
    """
    jagati = sum(len(pada.weights) > SYLLABLES and pada.weights[-5:-1] == "GLGL" for pada in padas)
    is_exact = len(padas) >= 4 and all(pada.weights[1:-1] in _EXACT_PADAS for pada in padas)
    return jagati > 0 and (is_exact or 2 * jagati <= len(padas))
