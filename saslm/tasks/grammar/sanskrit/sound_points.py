"""The points of the level of sounds: sandhi, retroflexion and metre, which counting letters can learn."""

from collections.abc import Callable
from random import Random

from saslm.tasks.grammar.pairs import Pair, Phenomenon, Redraw
from saslm.tasks.grammar.sanskrit import endings, metre, sounds

Draw = Callable[[Random, str], Pair]


def _without_echo(draw: Draw) -> Draw:
    """Keeps the pairs in which the letters that a form shares with a context help as much as they mislead.

    In akasmāj jalpati, the j before the gap would give the verb away to a model that only repeats itself.
    """

    def drawn(random: Random, kind: str) -> Pair:
        pair = draw(random, kind)
        leads = [
            len(set(context) & set(pair.forms[0])) - len(set(context) & set(pair.forms[1]))
            for context in pair.contexts
        ]
        if leads[0] != leads[1]:
            raise Redraw
        return pair

    return drawn


_POINTS: dict[str, tuple[Draw, tuple[str, ...]]] = {
    "vowel sandhi": (sounds.vowel_sandhi, ("before a", "before i", "before u", "before e")),
    "visarga sandhi": (_without_echo(sounds.final_sandhi), ("final ḥ",)),
    "consonant sandhi": (_without_echo(sounds.final_sandhi), ("final t", "final n", "final m")),
    "retroflex n": (endings.retroflex_n, ("no r", "blocked")),
    "retroflex n, made-up stems": (endings.retroflex_n_made_up, ("no r", "blocked")),
    "retroflex s": (endings.retroflex_s, ("noun", "verb", "made-up stem")),
    "metre": (_without_echo(metre.metre), ("length", "weight", "order")),
}
PHENOMENA = tuple(Phenomenon(name, draw, kinds, level="sounds") for name, (draw, kinds) in _POINTS.items())
