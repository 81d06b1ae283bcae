"""Two of a verse's own words change places, in a way that breaks its metre or in one that keeps it.

The letters, the length and the word count stay the same. No word comes to stand before a sound that its
ending could not precede, since wrong sandhi would give the verse away to a reader who knows no metre.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, islice
from random import Random
from typing import NamedTuple

from saslm.metre.scan import Scan, scan_metre
from saslm.metre.sloka import PATHYA, VIPULAS
from saslm.metre.weights import marked_weights
from saslm.tasks.verse.scansion import MIXTURES
from saslm.tasks.verse.source import SoundVerse, syllable_count
from saslm.text.tables import CONSONANTS, VOWELS

MOST_FAULTS = 2
MOST_TRIES = 12
MOST_WORDS = 60
KEPT_SWAPS = 2  # of each kind

_PAUSE = "."
_VOICELESS, _VOICED = "kKcwWtTpPSzs", "gGjJqQdDnbBmyrlvh"
# For a word's last sound, the groups of sounds before which it is written alike. It may move within a group.
_ALIKE_BEFORE = {
    **dict.fromkeys("aiIuUeEO", (_VOICELESS + _VOICED + _PAUSE,)),
    **dict.fromkeys(
        "Ao", (_VOICED, _VOICELESS + _PAUSE)
    ),  # before a voiced sound, it may stand for a visarga
    "M": (CONSONANTS,),
    "H": ("kKpPSzs" + _PAUSE,),
    "t": ("kKtTpPs",),
    "d": ("gGdDbByrv" + VOWELS,),
    "r": ("gGjJdDnbBmylvh" + VOWELS,),
    "m": (VOWELS,),
    "n": ("kKgGdDnpPbBmyrvsh",),
}
# Enclitics never open a pada.
_ENCLITICS = frozenset(("eva", "iva", "api", "iti", "cEva", "cApi", "Kalu", "kila", "cana", "cEvam", "cEvaM"))
_INDEFINITE = frozenset(("cit", "cid", "cin", "cic", "cij", "cil", "cana"))


class Swap(NamedTuple):
    """The verse's words with those at `first` and `second` exchanged, and how they then scan."""

    first: int
    second: int
    words: list[str]
    scan: Scan


def swaps_of(verse: SoundVerse, random: Random) -> tuple[list[Swap], list[Swap]]:
    """Some swaps after which the verse still scans, and some that the scanner rejects.

    Those that break it change as few weights as can be, and are as like one that scans as can be.
    """
    orders = list(_natural_orders(verse))
    random.shuffle(orders)
    original, *others = marked_weights([verse.slp1(), *(verse.slp1(words) for *_, words in orders)])
    changes = [sum(map(str.__ne__, original, other)) for other in others]

    def scanned(indexes: Iterable[int]) -> Iterator[Swap]:
        for first, second, words in (orders[index] for index in islice(indexes, MOST_TRIES)):
            yield Swap(first, second, words, scan_metre(verse.slp1(words), metre=verse.metre, scheme="slp1"))

    fewest_first = sorted(range(len(orders)), key=changes.__getitem__)
    still_sound = (swap for swap in scanned(fewest_first) if _is_plainly_sound(swap.scan, verse.scan))
    sound = list(islice(still_sound, KEPT_SWAPS))
    moved = {at for swap in sound for at in swap[:2]}
    alike_first = sorted(fewest_first, key=lambda index: moved.isdisjoint(orders[index][:2]))
    changed = (index for index in alike_first if changes[index] and orders[index][2] not in _words_of(sound))
    broken = (
        swap
        for swap in scanned(changed)
        if _is_plainly_broken(swap.scan, verse.scan) and not _fits_a_mixture(swap.scan.slp1, verse.metre)
    )
    return sound, list(islice(broken, KEPT_SWAPS))


def _words_of(swaps: Sequence[Swap]) -> list[list[str]]:
    return [swap.words for swap in swaps]


def _natural_orders(verse: SoundVerse) -> Iterator[tuple[int, int, list[str]]]:
    """Swaps within a pada, and between padas where the two words have as many syllables."""
    words, gaps = verse.words[:MOST_WORDS], verse.gaps
    sizes = list(map(syllable_count, words))
    ends = list(accumulate(len(pada.weights) for pada in verse.scan.padas))
    spans = [
        (bisect_right(ends, end - size), bisect_right(ends, end - 1))
        for size, end in zip(sizes, accumulate(sizes), strict=True)
    ]
    settings = [_setting(verse.words, gaps, at) for at in range(len(verse.words))]
    movable = [at for at, word in enumerate(words) if sizes[at] > 1 and _may_move(verse.words, at)]
    for first, second in combinations(movable, 2):
        in_one_pada = spans[first][0] == spans[second][1]
        if words[first] != words[second] and (in_one_pada or sizes[first] == sizes[second]):
            order, before = list(verse.words), list(settings)
            order[first], order[second] = order[second], order[first]
            before[first], before[second] = before[second], before[first]
            touched = {first, second, max(first - 1, 0), second - 1}
            if all(_setting(order, gaps, at) == before[at] for at in touched):
                yield first, second, order


def _may_move(words: Sequence[str], at: int) -> bool:
    word, before = words[at], words[at - 1] if at else ""
    is_bound = before.endswith("-") or (at + 1 < len(words) and words[at + 1] in _INDEFINITE)
    return (
        word[0].isalpha()
        and word[-1].isalpha()
        and word[0] != "C"
        and word not in _ENCLITICS
        and not is_bound
    )


def _setting(words: Sequence[str], gaps: Sequence[str], at: int) -> tuple[str, bool]:
    """What a word's spelling shows of the sound after it, and whether it needs a line's end there."""
    paused = at + 1 == len(words) or "." in gaps[at] or "/" in gaps[at]
    last, following = words[at][-1], _PAUSE if paused else words[at + 1][0]
    group = next((group for group in _ALIKE_BEFORE.get(last, ()) if following in group), following)
    ends_freely = last in VOWELS + "MH" and following not in VOWELS
    return group, "\n" in gaps[at] and not paused and not ends_freely


def _is_plainly_sound(scan: Scan, real: Scan) -> bool:
    """Whether it scans with no licence, and no rarer form of the sloka, than the real verse needs."""
    return scan.valid and all(
        len(pada.licences) <= len(real_pada.licences) and pada.vipula in (None, real_pada.vipula)
        for pada, real_pada in zip(scan.padas, real.padas, strict=False)
    )


def _is_plainly_broken(scan: Scan, real: Scan) -> bool:
    faults = scan.faults
    if not 0 < len(faults) <= MOST_FAULTS or any(fault.kind != "weight" for fault in faults):
        return False
    if [len(pada.weights) for pada in scan.padas] != [len(pada.weights) for pada in real.padas]:
        return False
    if scan.metre != "anustubh":
        return True
    # Handbooks differ on the openings and the vipulas. All reject a cadence that is none of these.
    allowed = ({PATHYA["odd"], *VIPULAS}, {PATHYA["even"]})
    return any(pada.weights[-4:-1] not in allowed[at % 2] for at, pada in enumerate(scan.padas))


def _fits_a_mixture(slp1: str, metre: str) -> bool:
    return metre in MIXTURES and scan_metre(slp1, metre=MIXTURES[metre], scheme="slp1").valid
