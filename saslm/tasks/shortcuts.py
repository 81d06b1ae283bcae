"""What a model that knows no Sanskrit can go by in ranking options, and items on which none of it helps.

Texts are in SLP1. Each shortcut is tried in Devanagari and in IAST, since `--model-scheme` may give a model
either, and lengths and shared letters differ between an alphabet and a syllabary.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import log
from os.path import commonprefix
from random import Random
from statistics import fmean
from typing import Any, Generic, NamedTuple, TypeVar

from saslm.scoring.rules import best_options, credit
from saslm.stats.figure import Cheat
from saslm.tasks.balance import ALWAYS_KEPT, Bias, balance
from saslm.tasks.sampling import sample_in_order
from saslm.text.schemes import from_slp1

T = TypeVar("T")

SCRIPTS = ("devanagari", "iast")
UNBALANCED = "it would let a shortcut, such as length or copying, beat chance"
_COUNTED_TEXTS = 3000
# In less text than this, counting pairs of letters mostly recalls the right answers themselves.
_FEWEST_LETTERS_FOR_PAIRS = 30_000

# Each shortcut's score for one option. A shortcut has several scores, one for each script or form.
OptionScores = list[tuple[str, float]]


class Shortcuts:
    """`texts` are the input's own, and give the letter counts.

    `letter_pairs` is off for a task that tests which letters may stand together. The script None is for text
    that is not Sanskrit, which is taken as it is written.
    """

    def __init__(
        self, texts: Sequence[str], *, letter_pairs: bool = True, scripts: Sequence[str | None] = SCRIPTS
    ) -> None:
        sample = " ".join(sample_in_order(texts, _COUNTED_TEXTS, Random(0)))
        written = {script: _written(sample, script) for script in scripts}
        self._letters = {script: Counter(text) for script, text in written.items()}
        letter_pairs = letter_pairs and len(sample) >= _FEWEST_LETTERS_FOR_PAIRS
        self._pairs = {script: Counter(pairwise(text)) for script, text in written.items() if letter_pairs}

    def option_scores(self, context: str, option: str, delimiter: str = " ") -> OptionScores:
        found: OptionScores = []
        for script in self._letters:
            before, text = _written(context, script), _written(option, script)
            found += self._alone(text, script)
            if before:
                found += _after(before, delimiter, text)
            else:
                found.append(("copying", _copy_logprob("", text)))
        return found

    def _alone(self, text: str, script: str | None) -> OptionScores:
        letters = self._letters[script]
        total = letters.total() + len(letters) + 1
        logprob = sum(log((letters[letter] + 1) / total) for letter in text)
        found: OptionScores = [
            ("the shorter form", -len(text)),
            ("the form of fewer bytes", -len(text.encode())),
            ("the commoner letters", logprob),
            ("the commoner letters", logprob / len(text)),
        ]
        if pairs := self._pairs.get(script):
            shares = ((pairs[pair] + 0.1) / (letters[pair[0]] + 5) for pair in pairwise(f" {text}"))
            found.append(("the commoner pairs of letters", sum(map(log, shares))))
        return found


def _written(text: str, script: str | None) -> str:
    return from_slp1(text, script) if script else text


def _after(context: str, delimiter: str, text: str) -> OptionScores:
    copied = _copy_logprob(context, delimiter + text)
    words, last = _words(context), _words(text)[-1]
    rhymes = [rhyme_letters(word, last) for word in words]
    return [
        ("copying", copied),
        ("copying", copied - _copy_logprob("", delimiter + text)),
        *(("the letters shared with the context", overlap(context, text, size)) for size in (1, 2, 3, 5)),
        ("rhyme", max(rhymes)),
        ("rhyme", max(rhymes) >= 2),
        ("rhyme", rhymes[-1]),
    ]


def _words(text: str) -> list[str]:
    return [word for word in text.split() if word.strip("।॥|./")] or [text]


@lru_cache(maxsize=1 << 14)
def _copy_logprob(context: str, continuation: str) -> float:
    from saslm.baselines.copying import logprobs

    return logprobs(context, [continuation])[0]


def rhyme_letters(one: str, other: str) -> int:
    return len(commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071


def overlap(context: str, text: str, size: int) -> float:
    """The share of the text's runs of `size` letters that the context has too."""
    starts = range(len(text) - size + 1)
    return sum(text[start : start + size] in context for start in starts) / max(1, len(starts))


class Variant(NamedTuple, Generic[T]):
    """One choice of an item's wrong options, and the credit that each of the named shortcuts earns on it."""

    item: T
    names: Sequence[str]
    credits: Sequence[float]
    chance: float


def variant(item: T, all_scores: Sequence[OptionScores]) -> Variant[T]:
    """The variant whose options get `all_scores` from the shortcuts, the right one first."""
    columns = zip(*all_scores, strict=True)
    credits = [credit(best_options([value for _, value in column]), 0) for column in columns]
    return Variant(item, [name for name, _ in all_scores[0]], credits, 1 / len(all_scores))


def together(variants: Sequence[Variant[T]]) -> Variant[list[T]]:
    """Items that are kept or left out as one."""
    credits = list(map(fmean, zip(*(each.credits for each in variants), strict=True)))
    return Variant(
        [each.item for each in variants], variants[0].names, credits, fmean(each.chance for each in variants)
    )


@dataclass(frozen=True)
class Chosen(Generic[T]):
    items: list[T]
    cheats: list[Cheat]
    left_out: int


def choose(
    candidates: Iterable[Sequence[Variant[T]]], limit: int | None, always_kept: int = ALWAYS_KEPT
) -> Chosen[T]:
    """One variant of each candidate that can be kept, and what each shortcut then scores."""
    seen: list[Sequence[Variant[T]]] = []

    def biases() -> Iterator[list[Bias]]:
        for variants in candidates:
            seen.append(variants)
            yield [[earned - each.chance for earned in each.credits] for each in variants]

    kept = [seen[index][choice] for index, choice in balance(biases(), limit, always_kept).items()]
    best: dict[str, float] = {}
    for column, name in enumerate(kept[0].names if kept else ()):
        best[name] = max(best.get(name, 0.0), round(fmean(each.credits[column] for each in kept), 6))
    cheats = [Cheat(name, accuracy) for name, accuracy in best.items()]
    return Chosen([each.item for each in kept], cheats, len(seen) - len(kept))


def option_fields(context: str, right: str, wrong: Sequence[str], random: Random) -> dict[str, Any]:
    """What `saslm score` reads of a row. With no context, an option opens the text."""
    options = random.sample([right, *wrong], len(wrong) + 1)
    opening = {"context": context} if context else {"context": "", "delimiter": ""}
    return opening | {"options": options, "correct_option": options.index(right)}
