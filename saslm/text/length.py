"""Whether a Roman spelling marks the length of its vowels, without which no syllable can be weighed."""

import re
from unicodedata import normalize

UNMARKED = "unmarked length"
"""The `reason` of a verse that is so spelt, in a result."""

# Over a quarter of Sanskrit's a, i and u are long. A spelling with far fewer marks only some, or none.
_LEAST_LONG_SHARE = 0.1
# So many of those vowels are all short in about one real verse in a thousand.
_TELLING_VOWELS = 20

_OTHER_LETTER = re.compile("[\u00c0-\u024f\u0300-\u036f\u0600-\u06ff\u0904-\u0939\u0985-\u0dff\u1e00-\u1eff]")
_SIGN_OF_SCHEME = re.compile(r"[a-z][A-Z]|[A-Z][A-Z][a-z]|[a-z][.~\"][a-z]|[a-z] (?:\.[a-z]|\"s)|\^")
_VOWEL = re.compile("aa|ii|uu|a[iu]|[aiu]")
_ENGLISH_LONG = re.compile("ee|oo")

# In SLP1: yathā, tadā, kṛtvā, uvāca, tasmāt, syāt, ātmā and the like, without their macrons.
_LONG_AS_SHORT = re.compile(
    r"\b(?:(?:[yt]aT|[ytsk]ad|sarva[Td])a|[ytk]asma[td]|sya[td]|maha[bBrvk][aiu][a-zA-Z]*)(?![\w-])|"
    r"[fiuk]tva(?![\w-])|zwva\b|[uo]vaca\b|\batma|\brajY"
)

_URDU_SIGN = re.compile(r"[\u0300-\u036f]|;[a-z]|\(\(|\)\)")
_URDU_CAREFUL = re.compile(r"aa\b|-e\b")
_URDU_SHORT_END = re.compile(r"\b(?!(?:na|ki|ba)\b)[a-z]*[b-df-hj-np-tv-z][aiu]\b(?!-)|ee|oo")
_URDU_LONG_AS_SHORT = re.compile(
    r"(?<![\w.'-])(?:kya|ka|th[ai]|b?hi|hu[ai]|koi|nahin?|(?:mer|ter|rah|apn)[ai]|gaya)\b(?![.'-]\w)"
)


def is_popular_spelling(text: str) -> bool:
    """Whether Sanskrit is in the plain letters of `karmanye vadhikaraste`, with few long vowels or none.

    Every scheme shows itself within a few words, by a diacritic, a capital inside a word, or a dot.
    """
    if _OTHER_LETTER.search(text) or _SIGN_OF_SCHEME.search(text):
        return False
    vowels = _VOWEL.findall(text := text.lower())
    long = sum(vowel in ("aa", "ii", "uu") for vowel in vowels)
    return long < _LEAST_LONG_SHARE * len(vowels) or bool(_ENGLISH_LONG.search(text))


def lacks_long_vowels(slp1: str) -> bool:
    """Whether a text of a verse's length has no ā, ī or ū, as when its macrons were left out."""
    return not any(map(slp1.count, "AIU")) and sum(map(slp1.count, "aiu")) >= _TELLING_VOWELS


def has_lost_macron(slp1: str) -> bool:
    """Whether a text has a common word, such as tathā or kṛtvā, with its long vowel short."""
    return _LONG_AS_SHORT.search(slp1) is not None


def is_everyday_urdu(text: str, *, scans: bool) -> bool:
    """Whether Roman Urdu is spelt as in `tujhe hua kya hai`, where a, i and u may each be long or short.

    Such spelling has aa here and there, but hardly ever ii or uu. With aa alone, only a fit is believed.
    """
    if _URDU_SIGN.search(normalize("NFD", text)):
        return False
    if _URDU_LONG_AS_SHORT.search(text := text.lower()):
        return True
    if "ii" in text or "uu" in text:
        return False
    is_marked = _URDU_CAREFUL.search(text) and text.count("aa") > 2 * len(_URDU_SHORT_END.findall(text))
    return not (scans and is_marked)
