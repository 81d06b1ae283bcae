"""Rhymed songs, such as the Gitagovinda's. They keep a beat of morae, and no metre of the handbooks."""

import re
from itertools import accumulate, pairwise

from saslm.metre.catalogue import MORAIC_FAMILIES, RARITY_BITS, catalogue
from saslm.metre.fit import Fit
from saslm.metre.weights import marked_weights, plain_weights
from saslm.text.tables import SOUNDS, VOWELS

_FEET = {4: "four", 5: "five", 7: "seven", 6: "six"}
_FEWEST_LETTERS = 14
# How much better than prose a song explains two lines, by their rhyme and by their even beat.
_RHYME_BITS, _BEAT_BITS = 9.0, 9.0
_BEYOND_DOUBT_BITS = 45.0

_BREAK = re.compile(r"[./\n;,]+")
_NOT_SOUND = re.compile(f"[^{SOUNDS}]")
_RHYME = re.compile(f"[{VOWELS}][^{VOWELS}]*[{VOWELS}](?=[^{VOWELS}]*$)")


def song_rhythm(slp1: str, verdict: Fit) -> str | None:
    """The rhythm in words, if a song explains the text better than the verdict's faulty metre does."""
    if verdict.valid or verdict.metre == "anustubh" or verdict.evidence_bits > _BEYOND_DOUBT_BITS:
        return None
    lines = [_NOT_SOUND.sub("", line) for line in _BREAK.split(slp1) if len(line) > _FEWEST_LETTERS]
    for pair in pairwise(lines[:4]):
        ending, other_ending = ("".join(_RHYME.findall(line[-12:])) for line in pair)
        if not ending or ending[-1] != other_ending[-1:] or pair[0] == pair[1]:
            continue
        first, second = (plain_weights(marked, pause=True) for marked in marked_weights(pair))
        morae = _morae(first), _morae(second)
        is_even = morae[0] == morae[1]
        feet = (
            name for foot, name in _FEET.items() if _keeps_beat(first, foot) and _keeps_beat(second, foot)
        )
        foot = next(feet, None)
        # With an even beat, the last vowel alone is rhyme enough.
        is_rhymed = ending == other_ending or (is_even and foot and len(verdict.faults) > 1)
        if is_rhymed and _is_likelier_than(verdict, is_even=is_even, has_beat=bool(foot)):
            count = f"{morae[0]} morae each" if is_even else f"{morae[0]} and {morae[1]} morae"
            return f"its lines rhyme, as a song's do, and have {count}" + (
                f", in feet of {foot}" if foot else ""
            )
    return None


def _is_likelier_than(verdict: Fit, *, is_even: bool, has_beat: bool) -> bool:
    if verdict.metre is None:
        return is_even and has_beat
    metre, has_many_faults = catalogue()[verdict.metre], len(verdict.faults) > 1
    # A song comes near a moraic metre, or one of the many rare ones, by its very beat.
    if metre.family in MORAIC_FAMILIES:
        return is_even or has_many_faults
    if metre.rarity_bits == RARITY_BITS["rare"] and (is_even or has_many_faults):
        return has_many_faults or not verdict.complete
    return has_many_faults and verdict.evidence_bits < _RHYME_BITS + _BEAT_BITS * is_even


def _morae(weights: str) -> int:
    """How many morae the weights make. The last syllable counts as heavy."""
    return len(weights) + weights[:-1].count("G") + 1


def _keeps_beat(weights: str, foot: int) -> bool:
    """Whether a syllable begins on every beat."""
    starts = set(accumulate((1 + (weight == "G") for weight in weights[:-1]), initial=0))
    return starts.issuperset(range(0, max(starts), foot))
