"""From a user's text to lines of words, in whichever of Urdu's three scripts it is written."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import regex

from saslm.errors import InputError
from saslm.text.urdu import normalise_urdu
from saslm.urdu.letters import AND, IZAFAT, Word, urdu_word
from saslm.urdu.vowelled import devanagari_word, from_pritchett, roman_word

MAX_WORDS = 40  # in a line; the longest bahr has about as many syllables
MAX_WORD_CHARS = 60

_SCRIPTS = {"urdu": r"\p{Arabic}", "devanagari": r"\p{Devanagari}", "roman": r"\p{Latin}"}
_LETTER_OF = {name: regex.compile(rf"(?V1)[\p{{L}}&&{script}]") for name, script in _SCRIPTS.items()}
_OTHER_LETTER = regex.compile(rf"(?V1)[\p{{L}}--[{''.join(_SCRIPTS.values())}\p{{Lm}}]]")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:\.\p{L}[\p{L}\p{M}]*)*")
_URDU_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029|/।॥؎]")
_GAP = re.compile(r"[\t۔،؛؟,;?!*٭۞•★–—]|\s\s")
_BLESSING = re.compile("[\ufdfa\ufdfb]")  # written after a holy name, and no part of the line
_FEWEST_MISRA_WORDS = 3
_INNER_APOSTROPHE = regex.compile(r"(?<=\p{L}\p{M}*)['’‘](?=\p{L})")
_LINKS = {"و": AND, "o": AND, "ओ": AND, "e": IZAFAT, "ye": IZAFAT, "i": IZAFAT, "ए": IZAFAT}
_READERS: dict[str, Callable[[str], Word]] = {
    "urdu": urdu_word,
    "devanagari": devanagari_word,
    "roman": roman_word,
}


def script_of(text: str) -> str:
    """`urdu`, `devanagari` or `roman`. A text in none of them, or in several, is refused."""
    if other := _OTHER_LETTER.search(text):
        raise InputError(
            f"{other[0]!r} ({unicodedata.name(other[0], 'unnamed').lower()}) is in a script that Urdu "
            "is not read in",
            "Give the verse in Urdu script, Devanagari or Roman with diacritics.",
        )
    found = {name: match[0] for name, letter in _LETTER_OF.items() if (match := letter.search(text))}
    if not found:
        raise InputError("there are no letters to scan", "Give a line of Urdu verse.")
    if len(found) > 1:
        mixture = " and ".join(f"{name.title()} ({letter!r})" for name, letter in found.items())
        raise InputError(f"the text mixes scripts: {mixture}", "Write it all in one script.")
    return next(iter(found))


def split_lines(text: str) -> list[str]:
    """The lines that hold words. A slash, bar or danda ends a line as a line break does."""
    return [line.strip() for line in _LINE_BREAK.split(text) if _URDU_WORD.search(normalise_urdu(line))]


def halves(line: str) -> list[str]:
    """The line cut at the punctuation or wide gap nearest its middle, if it has one about there."""
    middle = len(line) / 2
    cut = min((gap.end() for gap in _GAP.finditer(line)), key=lambda at: abs(at - middle), default=0)
    parts = [line[:cut].strip(), line[cut:].strip()]
    words = sorted(len(_URDU_WORD.findall(part)) for part in parts)
    return parts if words[0] >= _FEWEST_MISRA_WORDS and words[1] <= 3 * words[0] else [line]


def read_line(line: str, script: str) -> list[Word]:
    """The words of a line, with each izafat and conjunction attached to the word before it."""
    line = normalise_urdu(_BLESSING.sub(" ", line))
    if script == "roman":
        line = _INNER_APOSTROPHE.sub(".", from_pritchett(line))
    elif script == "devanagari":
        line = _INNER_APOSTROPHE.sub("", line)
    words: list[Word] = []
    for match in (_WORD if script == "roman" else _URDU_WORD).finditer(line):
        token = match[0]
        if len(words) > MAX_WORDS or len(token) > MAX_WORD_CHARS:
            raise InputError(
                f"a line has more than {MAX_WORDS} words, or a word more than {MAX_WORD_CHARS} letters",
                "Put each line of verse (misra) on a line of its own, with spaces between its words.",
            )
        link = _LINKS.get(token.lower().rstrip("\u064f\u0652"))
        is_hyphened = line[match.start() - 1 : match.start()] in ("-", "‐", "‑", "–")
        if words and link and not words[-1].link and (is_hyphened or token not in ("ye", "Ye")):
            joiner = " " if script == "urdu" else "-"
            before = words.pop()
            words.append(
                before._replace(text=before.text + joiner + token, link=link, link_text=joiner + token)
            )
        elif (word := _read_word(token, script)).spellings:
            words.append(word)
    return words


@lru_cache(maxsize=1 << 16)
def _read_word(token: str, script: str) -> Word:
    return _READERS[script](token)
