"""The window that suits a model. One trained on rows shorter than its window does worse late in it.

Every comparison is of the same tokens, read after much context and after little, so the text's own hard
and easy stretches cancel.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from saslm.bpc.blocks import evenly
from saslm.lm.rolling import Bits, Read, Tokens, Window, Windows, summed_by_block
from saslm.stats.paired import paired_means

SHORTEST = 16  # tokens; also the stretch that counts as one piece of evidence
SAMPLE_TOKENS = 4096
SCREEN_TOKENS = 512  # all that a healthy model reads twice, unless half of its window is more
# A shorter window must save this share of the bits. A model that knows nothing has lucky positions.
LEAST_GAIN, LEAST_GAIN_IF_UNTRAINED = 0.01, 0.1
MOST_P = 0.01


def fitted_bits(
    read: Read, tokens: Tokens, windows: Windows, *, is_short: bool
) -> tuple[list[float], int | None]:
    """The bits of each block, and the shorter window that gave them, if the model does clearly better in one.

    Where every document `is_short`, nothing is read twice unless the bits rise late in them.
    """
    sample = read(_sample_windows(windows.over_all(tokens)))
    size = None
    if sample and all(np.isfinite(bits).all() for bits in sample.values()):
        is_suspect = (not is_short or _rises_late(sample)) and _late_halves_gain(sample, read)
        size = _shorter_window(sample, read, tokens) if is_suspect else None
    if size:
        return summed_by_block(read, tokens, Windows(size, size), {}), size
    return summed_by_block(read, tokens, windows, sample), None


def _sample_windows(windows: Iterable[Window]) -> list[Window]:
    """Some of the longest windows that are scored whole, from all through the text."""
    whole = [each for each in windows if each.begin == each.scored]
    longest = max((each.end - each.begin for each in whole), default=0)
    if longest < 2 * SHORTEST:
        return []
    long = [each for each in whole if each.end - each.begin > longest * 3 // 4]
    return evenly(long, max(1, SAMPLE_TOKENS // longest))


def _rises_late(sample: Mapping[Window, Bits]) -> bool:
    """Whether the windows' second halves cost more than their first. It needs no pass, and proves nothing."""
    early, late = zip(*(np.array_split(bits, 2) for bits in sample.values()), strict=True)
    return _gain(np.concatenate(late), np.concatenate(early)) > 2 * LEAST_GAIN


def _shorter_window(sample: Mapping[Window, Bits], read: Read, tokens: Tokens) -> int | None:
    """The power of two that reads the sample in clearly fewer bits than its own windows do, if one does."""
    long = np.concatenate(list(sample.values()))
    # No luck takes random weights below an even guess among just the tokens that occur.
    untrained_bits = math.log2(len({token for each in sample for token in tokens.ids[each.begin : each.end]}))
    found, best = None, long
    for size in _sizes_below(max(map(len, sample.values()))):
        cut = read(part for whole in sample for part in Windows(size, size).over(whole.begin, whole.end))
        short = np.concatenate(list(cut.values()))
        least = LEAST_GAIN if short.mean() < untrained_bits else LEAST_GAIN_IF_UNTRAINED
        if found and _gain(best, short) < LEAST_GAIN:
            break
        if _gain(long, short) >= least and _is_clear(long, short, cut):
            found, best = size, short
    return found


def _late_halves_gain(sample: Mapping[Window, Bits], read: Read) -> bool:
    """Whether a few windows' second halves, or the first tokens of them, are cheaper when read alone."""
    few = evenly(list(sample), max(1, 2 * SCREEN_TOKENS // max(map(len, sample.values()))))
    middles = [(each.begin + each.end) // 2 for each in few]
    alone = read(Window(middle, middle, each.end) for middle, each in zip(middles, few, strict=True))
    after = [sample[each][middle - each.begin :] for middle, each in zip(middles, few, strict=True)]
    return any(
        _gain(*(np.concatenate([bits[:size] for bits in halves]) for halves in (after, alone.values())))
        > LEAST_GAIN
        for size in _sizes_below(2 * max(map(len, after)))
    )


def _sizes_below(tokens: int) -> list[int]:
    return [2**power for power in reversed(range((tokens - 1).bit_length())) if 2**power >= SHORTEST]


def _gain(before: Bits, after: Bits) -> float:
    """The share of the bits a token that is saved."""
    return float((before.mean() - after.mean()) / max(before.mean(), 1e-3))


def _is_clear(long: Bits, short: Bits, cut: Iterable[Window]) -> bool:
    """Whether the gap is owed neither to a few passages nor to a few positions of the shorter window."""
    positions = [place - part.begin for part in cut for place in range(part.scored, part.end)]
    stretches = [place // SHORTEST for place in range(len(long))]

    def p(groups: Sequence[int]) -> float:
        first, second, sizes = (np.bincount(groups, weights).tolist() for weights in (long, short, None))
        return paired_means(first, second, weights=sizes).p

    return max(p(positions), p(stretches)) < MOST_P
