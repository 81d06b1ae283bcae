"""Whether the letters that could not be read in a text could hide a passage from a search."""

import re
from collections.abc import Iterable

import numpy as np

_UNREAD = "\ufffd"
_NOT_A_LETTER = re.compile(rf"[^\w{_UNREAD}]+|[\d_]+")
# Too few letters between two unread ones to be found by, so they are lost with them.
_CUT_OFF = re.compile(rf"(?<={_UNREAD})[^{_UNREAD}]{{1,11}}(?={_UNREAD})")
_LETTERS_A_GLYPH = 1.5  # An unread glyph may be Devanagari, which leaves its commonest vowel unwritten.
_LONGEST_LETTERS = 400  # A longer passage is found by a part of it, so to hide that part is enough.


def spans(lengths: Iterable[float]) -> list[int]:
    """The fewest glyphs that passages of these lengths in letters may take up, each number once."""
    return sorted({int(min(letters, _LONGEST_LETTERS) / _LETTERS_A_GLYPH) for letters in lengths})


def could_hide(text: str, spans: Iterable[int], threshold: float) -> bool:
    """Whether a stretch as long as one of `spans` has under `threshold` of its letters left to read."""
    letters = _CUT_OFF.sub(lambda cut: _UNREAD * len(cut[0]), _NOT_A_LETTER.sub("", text))
    places = np.flatnonzero(np.frombuffer(letters.encode("utf-32-le"), "<u4") == ord(_UNREAD))
    for span in spans:
        spare = int((1 - threshold) * span)
        if spare < len(places) and (places[spare:] - places[: len(places) - spare]).min() < span:
            return True
    return False
