"""saslm's own texts in the letters that a tokenizer has. Nothing that they test turns on these changes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from saslm.lm.tokenizer import TextTokenizer

_STOPS, _PAUSES = "।॥|.۔?؟", ",،;:"


@dataclass(frozen=True)
class Respelling:
    """What stands for each of the `marks` of punctuation, and the `letters`, that a tokenizer lacks."""

    marks: Mapping[str, str]
    letters: Mapping[int, str]
    is_uncased: bool

    def __call__(self, text: str, *, is_english: bool = False) -> str:
        if self.marks:
            pattern = rf" *([{re.escape(''.join(self.marks))}])+(\s*)"
            text = re.sub(pattern, lambda found: self.marks[found[1]] or found[2], text)
        text = text.translate(self.letters)
        return text.lower() if self.is_uncased and is_english else text  # In Sanskrit a capital is a sound.


def respelling_for(tokenizer: TextTokenizer) -> Respelling:
    # A text with no dandas ends its lines instead. With nothing there, one option could be another's opening.
    line_end = "\n" if tokenizer.takes("\n") and tokenizer.encode("\n") else ""
    lacking = tokenizer.lacking_characters([_STOPS + _PAUSES + "ṃṁ"])
    letters = {} if tokenizer.takes(" ") else {" ": ""}
    if "ṃ" in lacking and "ṁ" not in lacking:
        letters["ṃ"] = "ṁ"
    return Respelling(
        {mark: line_end if mark in _STOPS else "" for mark in lacking if mark in _STOPS + _PAUSES},
        str.maketrans(letters),
        any(map(tokenizer.represents, ascii_lowercase))
        and not any(map(tokenizer.represents, ascii_uppercase)),
    )
