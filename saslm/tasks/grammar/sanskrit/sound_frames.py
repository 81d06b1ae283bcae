"""The tables of the level of sounds. Their cells hold phrases in IAST, without sandhi, between commas.

In a row of sound_frames.tsv, any opening, word and closing make a sentence. A word in a row for vowel
sandhi must spell no word that fits there when it takes another's last vowel: sahasā would give sahasi.
"""

from functools import cache
from random import Random
from typing import NamedTuple

from saslm.tasks.grammar.sanskrit.lexicon import table
from saslm.text.schemes import to_slp1

Phrase = tuple[str, ...]


class Frame(NamedTuple):
    openings: tuple[Phrase, ...]
    words: tuple[Phrase, ...]
    closings: tuple[Phrase, ...]


def any_frame(random: Random, kind: str) -> Frame:
    row = random.choice([row for row in table("sound_frames") if row["kind"] == kind])
    return Frame(*(phrases(row[column]) for column in Frame._fields))


@cache
def phrases(cell: str) -> tuple[Phrase, ...]:
    """A cell's phrases, each as its words in SLP1. An empty cell holds one empty phrase."""
    return tuple(tuple(to_slp1(phrase, "iast").split()) for phrase in cell.split(","))
