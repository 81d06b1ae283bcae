"""The instruction that many items open or close with. It is no evidence that any one of them was seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from saslm.items.fields import BLANK
from saslm.text.skeleton import skeleton

# A few questions may be asked about one passage, which does spoil them. So words are an instruction if they
# are short and many of the items share them, or if more items share them than any passage would serve.
FEWEST_SHARING, FEWEST_SHARING_SHARE, MOST_WORDS = 5, 0.05, 60
MANY_SHARING = 50
FEWEST_LETTERS = 12  # of a skeleton. Fewer are a common word or two, which cannot carry a match.

_WORD = regex.compile(r"[\p{L}\p{M}]+")

_Words = tuple[bytes, ...]


class Framed(NamedTuple):
    """A text in three parts, of which only `middle` is particular to it."""

    before: str
    middle: str
    after: str


def split_off_instructions(questions: Iterable[str], passages: Iterable[str]) -> dict[str, Framed]:
    """The parts of each text that has an instruction. `passages` come from a field that names them so."""
    may_be_short = dict.fromkeys(questions, True) | dict.fromkeys(passages, False)
    letters_of = cache(skeleton)
    found = {
        text: [word for word in _WORD.finditer(text) if letters_of(word[0])] for text in may_be_short if text
    }
    words = {text: tuple(letters_of(word[0]) for word in its_words) for text, its_words in found.items()}
    distinct = set(words.values())
    fewest = max(FEWEST_SHARING, min(MANY_SHARING, FEWEST_SHARING_SHARE * len(distinct)))
    openings, endings = _sharing(distinct, fewest), _sharing({each[::-1] for each in distinct}, fewest)
    framed = {}
    for text, its_words in words.items():
        first = _instruction_length(its_words, openings, may_be_short[text])
        last = _instruction_length(its_words[::-1], endings, may_be_short[text])
        if 0 < first + last < len(its_words):
            start = found[text][first].start() if first else 0
            end = found[text][-last - 1].end() if last else len(text)
            for blank in BLANK.finditer(text):  # The answer goes there.
                start, end = min(start, blank.start()), max(end, blank.end())
            framed[text] = Framed(text[:start], text[start:end], text[end:])
    return framed


def _sharing(texts: Iterable[_Words], fewest: float) -> dict[_Words, list[int]]:
    """For each text, how many texts share its first word, its first two, and so on, while `fewest` do."""
    counts: dict[_Words, list[int]] = {text: [] for text in texts}
    groups = [(0, list(counts))]
    while groups:
        depth, group = groups.pop()
        by_word = defaultdict(list)
        for text in group:
            if depth < len(text):
                by_word[text[depth]].append(text)
        for alike in by_word.values():
            if len(alike) >= fewest:
                groups.append((depth + 1, alike))
                for text in alike:
                    counts[text].append(len(alike))
    return counts


def _instruction_length(words: _Words, sharing: Mapping[_Words, Sequence[int]], may_be_short: bool) -> int:
    """How many of these words, from the first, are an instruction."""
    counts = sharing[words]
    is_short = may_be_short and len(counts) <= MOST_WORDS
    length = len(counts) if is_short else sum(count >= MANY_SHARING for count in counts)
    return length if sum(map(len, words[:length])) >= FEWEST_LETTERS else 0
