"""The points of the level of sounds: sandhi, retroflexion and metre, which counting letters can learn."""

from dataclasses import replace

from saslm.tasks.grammar.pairs import Phenomenon
from saslm.tasks.grammar.sanskrit import endings, metre, sounds

_POINTS = (
    Phenomenon("vowel sandhi", sounds.vowel_sandhi, ("before a", "before i", "before u", "before e")),
    Phenomenon("visarga sandhi", sounds.visarga_sandhi, ("final ḥ",)),
    Phenomenon("consonant sandhi", sounds.consonant_sandhi, ("final t", "final n", "final m")),
    Phenomenon("retroflex n", endings.retroflex_n, ("noun",)),
    Phenomenon("retroflex n, made-up stems", endings.retroflex_n_made_up, ("no r", "blocked")),
    Phenomenon("retroflex s", endings.retroflex_s, ("noun", "verb", "made-up stem")),
    Phenomenon(
        "declension, made-up stems", endings.made_up_declension, ("masculine", "masculine", "feminine")
    ),
    Phenomenon("metre", metre.metre, ("length", "weight")),
)
PHENOMENA = tuple(replace(point, level="sounds") for point in _POINTS)
