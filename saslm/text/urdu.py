"""Urdu script: recognising it, and one spelling for what keyboards and fonts write in several ways."""

import re
import unicodedata

# Arabic keyboards have one letter where Urdu has two, so these stay as they are and match either.
EITHER = {"ه": "ہھ", "ي": "یے"}

_LETTER = re.compile("[\u0621-\u063a\u0641-\u064a\u066e-\u06d3\u06d5\ufb50-\ufdfb\ufe80-\ufefc]")
_VOWEL_MARK = re.compile("[\u064b-\u0652\u0656-\u0658\u0670]")
_UNSEEN = (
    "\u0640"  # tatweel
    "\u00ad\u200b\u200c\u200d\u2060\ufeff"  # soft hyphen and joiners
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # direction marks
    "\u0610\u0611\u0612\u0613\u0614"  # the honorific signs and the pen-name sign
)
_SAME: dict[int, str | int | None] = {
    **dict.fromkeys(map(ord, _UNSEEN), ""),
    **{zero + digit: str(digit) for zero in (0x0660, 0x06F0) for digit in range(10)},
    **str.maketrans({"ك": "ک", "ى": "ي", "ة": "ۃ", "ە": "ہ", "ۀ": "ۂ", "ٱ": "ا"}),
    # Look-alikes from Sindhi, Pashto, Kashmiri and Kazakh keyboards.
    **str.maketrans("ڪګڬݢڻټډړۍېۿٲٳٵٶٸ\u0674", "کگگگٹٹڈڑییھاااؤئ\u0654"),
}
# Unicode composes hamza with the Arabic ye but not the Urdu one, and with the Urdu he but not the Arabic one.
_HAMZA_SEAT = re.compile("[یه](?=[\u064b-\u0652]*\u0654)")
_PRESENTATION_FORMS = re.compile("[\ufb50-\ufdff\ufe70-\ufefc]+")
# Many fonts draw the ligature of Allah without its alif, so people type one before it. Lillah has none.
_ALLAH = re.compile("(?P<lillah>(?<=الحمد) ?\ufdf2)|(?:[ا\ufe8d\ufe8e](?P<marks>[\u064b-\u0652]*))?\ufdf2")
_WORDS_TO_A_SIGN = 10
_ACCENT = re.compile("[\u0300-\u036f;]")
_MACRON = re.compile("([aiu])\u0304")
_ENGLISH_WORD = re.compile(r"\b(?:the|of|and|that|this|are|was|with|for|from|you)\b")
# With long vowels doubled, and no other diacritic. Words that Sanskrit has too (ko, se, ham) are left out.
_URDU_WORD = re.compile(
    r"(?<![\w'’.~\"^-])(?:hain?|thaa|thii|yaad|aayaa|m?agar|hu+n|mei?n|main|nahi+n|kyaa?|"
    r"kyu+n|kyon|bhii?|koii?|kuchh|[mt]ujhe?|aur|dil|ishq|phir|gayaa?|huaa?|huii?|hue|kisii?|kabhii?|"
    r"jab|ab|yeh|woh|ne|kis|jis|ik|kii|kih|vuh|yih)(?![\w'’-]|[.~\"^]\w)"
)
# An izafat, the conjunction -o-, and letters for the sounds of Persian and Arabic.
_URDU_SPELLING = re.compile(
    r"(?<=\w)-(?:e|ye|ए|o|ओ)-(?=\w)|(?<=[a-z\u0304])-e (?=\S)|k\u0323h|g\u0307|;[xgn](?=[a-z ]|$)|\(\([aiu]|"
    r"[qzf][aiu]\u0304|[aiu]\u0304[qzf]|[aiu]\u0304n\u0303(?![\s/|]*[cjs]|[\w-])|"
    r"(?<=[eo])n\u0303(?! ?[cjs]|\w)|[कखगजफ]\u093c"
)
_RESPELLINGS = tuple(
    (re.compile(typed), usual)
    for typed, usual in (
        ("ئ?ۓ", "ئے"),
        (r"ہء(?!\w)", "ۂ"),  # a hamza typed after its seat, not on it
        (r"(?<=\w\w)[یي]ء(?!\w)", "ئ"),
        (r"(?<=[^\W\d])ء(?=[یيے])", "ئ"),
        (r"(?<=[اآ])ءو(?=ں?(?!\w))", "ؤ"),
        (r"(?<![\w\u064b-\u0652])[أإ]", "ا"),
    )
)


def is_urdu(text: str) -> bool:
    """Whether at least half of the letters are in the Arabic script, as Urdu's are."""
    if text.isascii():
        return False
    arabic = len(_LETTER.findall(text))
    return arabic > 0 and 2 * arabic >= sum(map(str.isalpha, text.replace("\u0640", "")))


def is_transcribed_urdu(text: str) -> bool:
    """Whether a text in Roman or Devanagari is Urdu, by words and spellings that Sanskrit does not have."""
    text = unicodedata.normalize("NFD", text.lower())
    words = len(text.split())
    if len(_ENGLISH_WORD.findall(text)) * _WORDS_TO_A_SIGN > words:
        return False
    signs = len(_URDU_WORD.findall(_ACCENT.sub("", _MACRON.sub(r"\1\1", text)))) + len(
        _URDU_SPELLING.findall(text)
    )
    return signs > 0 and signs * _WORDS_TO_A_SIGN >= words


def has_urdu(text: str) -> bool:
    """Whether any letter is in the Arabic script."""
    return _LETTER.search(text) is not None


def normalise_urdu(text: str) -> str:
    """The text in NFC, with Urdu's own letters, ASCII digits, and nothing that is only typography.

    Vowel marks and spacing are kept, and so is every contrast: ہ and ھ, ی and ے, ن and ں.
    """
    text = _PRESENTATION_FORMS.sub(_spelled_out, _ALLAH.sub(_allah, text.translate(_SAME)))
    text = unicodedata.normalize("NFD", text.translate(_SAME)).translate(_SAME)
    text = _HAMZA_SEAT.sub(lambda seat: "ي" if seat[0] == "ی" else "ہ", text)
    respelled = text = unicodedata.normalize("NFC", text)
    for typed, usual in _RESPELLINGS:
        respelled = typed.sub(usual, respelled)
    return text if respelled == text else normalise_urdu(respelled)  # a new letter may take a mark


def _allah(found: re.Match[str]) -> str:
    return found[0].replace("\ufdf2", "للہ") if found["lillah"] else f"ا{found['marks'] or ''}للہ"


def _spelled_out(forms: re.Match[str]) -> str:
    """The forms as plain letters, less the space that NFKC puts before a vowel mark, which cuts a word."""
    return "".join(unicodedata.normalize("NFKC", char).lstrip(" ") for char in forms[0])


def strip_vowel_marks(text: str) -> str:
    """The text as it is usually written: no zabar, zer, pesh, tashdid, jazm, tanwin or dagger alif."""
    return _VOWEL_MARK.sub("", text)


def same_letter(a: str, b: str) -> bool:
    """Whether two normalised characters can be the same Urdu letter."""
    return a == b or b in EITHER.get(a, "") or a in EITHER.get(b, "")


def same_urdu(a: str, b: str) -> bool:
    """Whether two texts are one spelling, however each was typed. Runs of white space count as one."""
    a, b = (" ".join(normalise_urdu(text).split()) for text in (a, b))
    return len(a) == len(b) and all(map(same_letter, a, b))
