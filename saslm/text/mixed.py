"""Which texts of a file are Sanskrit, and in what scheme. English and Urdu may lie among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from saslm.text.likelihood import surprise_nats
from saslm.text.schemes import PHRASE, SIGN_OF_SANSKRIT, detect_scheme, is_sanskrit, resolve_scheme, to_slp1
from saslm.text.tables import SCRIPTS

# Sanskrit has about 3 nats a sound. Roman Urdu and English, read as Sanskrit, have more.
MOST_NATS = 3.4

_ARABIC = regex.compile(r"\p{Arabic}")
_SURE_SIGN = re.compile(r"[ṃṁṇś]|ḥ\b|[a-z][A-Z]")
_LATIN = re.compile("[a-zA-Z]")


@dataclass(frozen=True)
class Sanskrit:
    """`share` is of the text's length. A lone term, as in brackets, counts for nothing."""

    scheme: str
    share: float = 1.0


def sanskrit_in(texts: Sequence[tuple[str, str | None]]) -> list[Sanskrit | None]:
    """The Sanskrit of each text, which comes with its scheme where that is known.

    A few words of ASCII fit several schemes, and may be names in English. So the file as a whole tells the
    scheme, and a text with no sign of one is Sanskrit only where most of those in Latin letters have a sign.
    """
    found: list[Sanskrit | None] = [None] * len(texts)
    latin = []
    for at, (text, given) in enumerate(texts):
        if given:
            found[at] = Sanskrit(resolve_scheme(given))
        elif not text.isascii() and (scheme := detect_scheme(text)) in SCRIPTS:
            found[at] = None if _ARABIC.search(text) else Sanskrit(scheme)
        elif _LATIN.search(text) and not _ARABIC.search(text):
            latin.append(at)
    marked = {
        at: phrases
        for at in latin
        if (phrases := [each for each in PHRASE.findall(texts[at][0]) if _is_marked_sanskrit(each)])
    }
    if not marked:
        return found
    phrases = [phrase for each in marked.values() for phrase in each]
    in_ascii, with_diacritics = (
        detect_scheme("\n".join(phrase for phrase in phrases if phrase.isascii() == is_ascii) or "a")
        for is_ascii in (True, False)
    )
    usual = in_ascii if 2 * sum(map(str.isascii, phrases)) > len(phrases) else with_diacritics
    for at in latin:
        text = texts[at][0]
        if at in marked:
            scheme = in_ascii if all(map(str.isascii, marked[at])) else with_diacritics
            running = [each for each in marked[at] if each.split()[1:] or 2 * len(each) > len(text)]
            found[at] = Sanskrit(scheme, sum(map(len, running)) / len(text))
        elif 2 * len(marked) > len(latin) and is_sanskrit(text, usual):
            found[at] = Sanskrit(usual)
    return found


def _is_marked_sanskrit(phrase: str) -> bool:
    if not SIGN_OF_SANSKRIT.search(phrase) or not is_sanskrit(phrase, scheme := detect_scheme(phrase)):
        return False
    sounds = " ".join(re.findall("[a-zA-Z]+", to_slp1(phrase, scheme)))
    return bool(_SURE_SIGN.search(phrase)) or surprise_nats(sounds) <= MOST_NATS * len(
        sounds.replace(" ", "")
    )
