"""Which of two endings fits a śloka? The verse is put together from verse.tsv, and the scanner checks it.

The first line stands whole, on a line of its own, as verse is printed: a model counts from the line break.
Both contexts end in the same word, so the word before the gap gives nothing away.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

from saslm.metre.scan import scan_metre
from saslm.metre.weights import marked_weights, plain_weights
from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import table
from saslm.tasks.grammar.sanskrit.sentences import STOP, iast, write
from saslm.tasks.grammar.sanskrit.sound_frames import Phrase, phrases
from saslm.text.tables import VOWELS

_SYLLABLES = 8
# The third pada, and the fourth if there is one, in the plain (pathyā) form. G is heavy, and L light.
_PLAIN = re.compile(".(?!LL)...LGG.(.(?!LL|GLG)...LGL.)?")
_WEIGHTS = (
    Reason("syllables 5-7 of a śloka's third pada are light, heavy, heavy"),
    Reason("syllables 5-7 of a śloka's fourth pada are light, heavy, light"),
)


class _Pada(NamedTuple):
    """A clause of eight syllables: an object, a verb and a subject, in some order."""

    first: Phrase
    second: Phrase
    last: Phrase

    @property
    def words(self) -> Phrase:
        return self.first + self.second + self.last


def metre(random: Random, kind: str) -> Pair:
    """Two endings: names for one person that differ in `length` or `weight`, or two words in each `order`.

    For length, an earlier word has a syllable more in one context. Otherwise the same words open the
    third pada in one context, and the fourth in the other.
    """
    line, third = (phrases(_any_row(random, part)["words"])[0] for part in ("first line", "third pada"))
    one, other = _two_padas(random, kind)
    shared = 1 if kind == "order" else 2
    openings = [sum(pada[:shared], ()) for pada in (one, other)]
    endings = [sum(pada[shared:], ()) for pada in (one, other)]
    openings[1] = third + openings[1]
    reasons: Sequence[Reason] = _WEIGHTS
    if kind == "length":
        openings[0] = third + openings[0]
        reasons = [Reason(f"a pada has eight syllables, and this one lacks {_count(end)}") for end in endings]
    if not all(_is_plain(opening + ending) for opening, ending in zip(openings, endings, strict=True)):
        raise Redraw
    contexts = [f"{write(line)}{STOP}\n{_before(opening, endings)}" for opening in openings]
    forms = [write(ending) + (" .." if kind == "length" else "") for ending in endings]
    for (side, context), (right, form) in product(enumerate(contexts), enumerate(forms)):
        if scan_metre(context + form, metre="anustubh", scheme="slp1").valid != (side == right):
            raise Redraw
    return Pair(contexts, forms, reasons, "metre " + "/".join(iast(write(ending)) for ending in endings))


def _two_padas(random: Random, kind: str) -> tuple[_Pada, _Pada]:
    clause = _any_row(random, "clause")
    firsts, seconds = random.sample([phrases(clause["words"]), phrases(clause["verbs"])], 2)
    second, subjects = random.choice(seconds), phrases(_any_row(random, "subject")["words"])
    padas = [_Pada(first, second, subject) for first, subject in product(firsts, subjects)]
    padas = [pada for pada in padas if _count(pada.words) == _SYLLABLES]
    if kind == "order":
        found = [(pada, pada._replace(second=pada.last, last=second)) for pada in padas]
        found += [(other, one) for one, other in found]
    elif kind == "length":
        found = [(one, other) for one, other in product(padas, padas) if _lead(one, other) == 1]
    else:
        found = [(one, other) for one, other in product(padas, padas) if one.first == other.first]
    if not found:
        raise Redraw
    return random.choice(found)


def _lead(one: _Pada, other: _Pada) -> int:
    return _count(one.first) - _count(other.first)


def _before(opening: Phrase, endings: Sequence[Phrase]) -> str:
    """The opening as it is written before either ending, so that sandhi decides nothing."""
    written = {write(opening + ending).removesuffix(write(ending)) for ending in endings}
    if len(written) > 1 or not (text := written.pop()).endswith(" "):
        raise Redraw
    return text


def _any_row(random: Random, part: str) -> dict[str, str]:
    return random.choice([row for row in table("verse") if row["part"] == part])


@cache
def _count(words: Phrase) -> int:
    return sum(sound in VOWELS for sound in "".join(words))


def _is_plain(words: Phrase) -> bool:
    return bool(_PLAIN.fullmatch(plain_weights(marked_weights([write(words)])[0], pause=True)))
