"""Find passages, verbatim or nearly, in texts of any script.

The passages are indexed and the texts pass by once. Nothing is detected in the texts: a Sanskrit passage is
indexed in each ASCII scheme and in Tamil (whose letters are too few to be read alone) as well, so a corpus
may change its script from one line to the next.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from saslm.errors import InputError
from saslm.text.schemes import detect_scheme, from_slp1, to_slp1
from saslm.text.seeds import MAX_KEY_LETTERS, MAX_KEYS, SLIP, Numbers, SeedTable
from saslm.text.skeleton import skeleton, skeleton_lines
from saslm.text.tables import ASCII_SCHEMES
from saslm.text.urdu import is_urdu

MAX_INDEXED_LETTERS = 40_000_000
# Urdu leaves its short vowels unwritten, so each of its letters stands for more.
URDU_LETTER_WEIGHT = 1.7
# English is easier to predict, so each of its letters stands for less.
ENGLISH_LETTER_WEIGHT = 0.75
STOCK_LETTERS = 50  # No longer passage is a stock phrase, so only a shorter one's every place is wanted.
MOST_SURROUNDINGS = 16
_MOST_READINGS = 64
_FEWEST_SEEDED_LETTERS = 12  # that seeds must cover, for a place to be looked at
_FEWEST_FRAMED_LETTERS = 6

# By the least length of a skeleton: the length of its seeds, and the step between them.
_SEEDS = {120: (16, 4), 44: (12, 1), 8: (8, 1)}
# The shortest shared run that counts: next to the one before it, and anywhere else in the same place.
_NEAR_RUN, _FAR_RUN = 4, 8
_SURROUNDING_LETTERS = 12
_BETWEEN_TEXTS = bytes(_SURROUNDING_LETTERS)
_ENGLISH_WORDS = frozenset(
    {"the", "of", "and", "is", "in", "to", "that", "it", "was", "with", "on", "as", "at", "for", "this", "by"}
)
_INDIC = re.compile("[\u0900-\u0dff\U00011000-\U000114df]")

_Reading = tuple[float, int, int]  # the share that seeds cover, the key, and where it would start


@dataclass(frozen=True, slots=True)
class Passage:
    """A text to look for. `letters` is its length as romanised, so that one limit serves every script.

    One with a `frame` counts only where it stands whole between those two skeletons, which are not indexed.
    """

    skeletons: tuple[bytes, ...]
    letters: float
    frame: tuple[bytes, bytes] | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """The place that holds most of a passage. `overlap` and `longest_run` are shares of the passage.

    `surroundings` tells the places that hold it apart by the words around them: copies of one page are one.
    """

    overlap: float
    longest_run: float
    text: int
    line: int
    surroundings: frozenset[bytes] = frozenset()


def to_passage(text: str, scheme: str | None = None) -> Passage:
    if is_urdu(text):
        return Passage((skeleton(text),), _count_letters(text) * URDU_LETTER_WEIGHT)
    if len(_ENGLISH_WORDS.intersection(text.lower().split())) > 1 and not _INDIC.search(text):
        return Passage((skeleton(text),), _count_letters(text) * ENGLISH_LETTER_WEIGHT)
    slp1 = to_slp1(text, scheme or detect_scheme(text))
    spellings = [from_slp1(slp1, other) for other in ("iast", "tamil", *ASCII_SCHEMES)]
    return Passage(tuple(dict.fromkeys(map(skeleton, [text, *spellings]))), _count_letters(spellings[0]))


def framed_passage(before: str, middle: str, after: str) -> Passage | None:
    """A text to find verbatim by its short middle, so that the many places with its frame cost nothing.

    None if the middle could begin or end some other word.
    """
    whole, start, size = skeleton(before + middle + after), len(skeleton(before)), len(skeleton(middle))
    if size < _FEWEST_FRAMED_LETTERS:
        return None
    low = max(0, start - max(0, _FEWEST_SEEDED_LETTERS - size))
    high = max(start + size, low + _FEWEST_SEEDED_LETTERS)
    letters = to_passage(before + middle + after).letters
    return Passage((whole[low:high],), letters, (whole[:low], whole[high:]))


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def better(first: Match | None, second: Match) -> Match:
    """The fuller of two matches of one passage, the first of equals, with the surroundings of both."""
    if first is None:
        return second
    best = second if (second.overlap, second.longest_run) > (first.overlap, first.longest_run) else first
    if first.surroundings == second.surroundings and best.longest_run >= max(
        first.longest_run, second.longest_run
    ):
        return best
    surroundings = frozenset(sorted(first.surroundings | second.surroundings)[:MOST_SURROUNDINGS])
    return replace(best, longest_run=max(first.longest_run, second.longest_run), surroundings=surroundings)


class PassageIndex:
    """`threshold` is the overlap from which a place counts among a match's `surroundings`.

    It serves one pass over a corpus: a long passage that one search finds whole, later ones do not look for.
    """

    def __init__(self, passages: Sequence[Passage], threshold: float) -> None:
        self._threshold = threshold
        self._keys = [key[:MAX_KEY_LETTERS] for passage in passages for key in passage.skeletons]
        self._owners = np.repeat(np.arange(len(passages)), [len(passage.skeletons) for passage in passages])
        self._is_short = np.array([passage.letters < STOCK_LETTERS for passage in passages], np.bool_)
        self._frames = [passage.frame for passage in passages]
        self._wanted = np.ones(len(passages), np.bool_)
        self._sizes = np.array([len(key) for key in self._keys], np.int64)
        if self._sizes.sum() > MAX_INDEXED_LETTERS or len(self._keys) > MAX_KEYS:
            raise InputError(
                f"the items come to over {MAX_INDEXED_LETTERS:,} letters in all their scripts",
                "Check them in several parts.",
            )
        classes: dict[tuple[int, int], dict[int, bytes]] = {}
        for number, key in enumerate(self._keys):
            if seeds := next((seeds for least, seeds in _SEEDS.items() if len(key) >= least), None):
                classes.setdefault(seeds, {})[number] = key
        self._tables = [SeedTable(keys, *seeds) for seeds, keys in classes.items()]

    def search(self, texts: Sequence[str]) -> dict[int, Match]:
        """Each passage's best match in these texts, which together hold at most some millions of letters."""
        lined = [skeleton_lines(text) + _BETWEEN_TEXTS + b"\n" for text in texts]
        joined = b"".join(lined)
        letters = joined.replace(b"\n", b"")
        found: dict[int, Match] = {}
        for owner, readings in self._candidates(letters):
            if self._wanted[owner] and (match := self._best_reading(readings, letters)):
                found[owner] = better(found.get(owner), match)
                self._wanted[owner] = match.longest_run < 1 or self._is_short[owner]
        if not found:
            return {}
        breaks = np.flatnonzero(np.frombuffer(joined, np.uint8) == ord("\n"))
        first_lines = np.searchsorted(breaks, [0, *accumulate(map(len, lined))])
        lines = np.searchsorted(breaks - np.arange(len(breaks)), [m.line for m in found.values()], "right")
        numbers = np.searchsorted(first_lines, lines, "right") - 1
        places = zip(
            found.items(), numbers.tolist(), (lines - first_lines[numbers] + 1).tolist(), strict=True
        )
        return {owner: replace(match, text=number, line=line) for (owner, match), number, line in places}

    def _candidates(self, letters: bytes) -> Iterator[tuple[int, list[_Reading]]]:
        """Each passage's likely places in the text's order, with the spellings that may stand at each."""
        found = [np.empty((3, 0), np.int64)]
        for table in self._tables:
            for places in table.places(letters):
                enough = places.covered >= (self._sizes[places.keys] // 5).clip(_FEWEST_SEEDED_LETTERS, 32)
                enough &= self._wanted[self._owners[places.keys]]
                found.append(
                    self._likeliest(np.stack([places.keys, places.starts, places.covered])[:, enough])
                )
        keys, starts, covered = self._likeliest(np.concatenate(found, axis=1))
        order = np.lexsort((starts, self._owners[keys]))
        keys, starts, covered = keys[order], starts[order], covered[order]
        owners = self._owners[keys]
        firsts = np.flatnonzero((np.diff(owners, prepend=-1) > 0) | (np.diff(starts, prepend=0) > SLIP))
        shares = (covered / self._sizes[keys]).clip(max=1)
        readings = list(zip(shares.tolist(), keys.tolist(), starts.tolist(), strict=True))
        for first, last in pairwise([*firsts.tolist(), len(keys)]):
            yield int(owners[first]), readings[first:last]

    def _likeliest(self, places: Numbers) -> Numbers:
        """Each passage's likeliest place, and some others whose seeds cover half of it."""
        keys, starts, covered = places
        shares, owners = (covered / self._sizes[keys]).clip(max=1), self._owners[keys]
        order = np.lexsort((starts, -shares, owners))
        ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        return places[:, order[(ranks == 0) | ((ranks < _MOST_READINGS) & (shares[order] >= 0.5))]]

    def _best_reading(self, readings: Sequence[_Reading], letters: bytes) -> Match | None:
        """The one match at a place: by the spelling that it holds whole, or else by the likeliest."""
        _, key, start = max(readings, key=itemgetter(0))
        if frame := self._frames[self._owners[key]]:
            whole, low = self._keys[key].join(frame), start - len(frame[0])
            at = letters.find(whole, max(0, low), max(0, low + len(whole) + 2 * SLIP))
            return Match(1, 1, 0, at) if at >= 0 else None
        for _, other, at in readings:
            if letters.find(self._keys[other], max(0, at), at + len(self._keys[other]) + 2 * SLIP) >= 0:
                key, start = other, at
                break
        return self._measure(self._keys[key], letters, start)

    def _measure(self, key: bytes, letters: bytes, start: int) -> Match | None:
        """The match near `start`. Until `search` has counted the lines, its `line` is a letter's position."""
        runs = shared_runs(key, letters, start)
        if not runs:
            return None
        overlap = sum(run.size for run in runs) / len(key)
        longest = max(runs, key=lambda run: run.size)
        in_step = [run for run in runs if abs(run.shift - longest.shift) <= 2 * SLIP]
        first, last = min(run.at for run in in_step), max(run.at + run.size for run in in_step)
        around = (
            letters[max(0, first - _SURROUNDING_LETTERS) : first]
            + letters[last : last + _SURROUNDING_LETTERS]
        )
        surroundings = frozenset([around.strip(b"\0")] if overlap >= self._threshold else [])
        return Match(overlap, longest.size / len(key), 0, first, surroundings)


class Run(NamedTuple):
    at: int  # its position in the text
    size: int
    shift: int  # its position in the text less its position in the key


def shared_runs(key: bytes, letters: bytes, start: int) -> list[Run]:
    """The runs of letters that `key` shares with the text around `start`.

    The runs may come in another order, as the halves of a verse do, but no letter of the text counts twice.
    """
    origin = max(0, start - len(key) - SLIP)
    window = bytearray(letters[origin : max(0, start + 2 * len(key) + SLIP)])
    if (whole := window.find(key, max(0, start - origin))) >= 0:
        return [Run(origin + whole, len(key), origin + whole)]
    runs, done, shift = [], 0, start - origin
    while done <= len(key) - _NEAR_RUN:
        low = done + shift - SLIP // 2
        far = key[done : done + _FAR_RUN]
        at = window.find(far) if len(far) == _FAR_RUN else -1
        if 0 <= at < low and (later := window.find(far, low)) >= 0:
            at = later
        elif (at < 0 or at < low) and (high := low + SLIP + _NEAR_RUN) > 0:
            near = window.find(far[:_NEAR_RUN], low if low > 0 else 0, high)
            at = near if near >= 0 else at
        if at < 0:
            done += 1
            continue
        size = Prefix.similarity(key[done:], bytes(window[at : at + len(key) - done]))
        window[at : at + size] = bytes(size)
        runs.append(Run(origin + at, size, origin + at - done))
        done, shift = done + size, at - done
    return runs
