"""What editions print around a verse: numbers, reference tags, variants, speakers, lead-ins and gaps."""

import re

from saslm.text.schemes import detect_scheme, to_slp1
from saslm.text.tables import VOWELS

VARIANT = "\0"  # stands for a label that the markup has shown to be a variant's
GAP = "[…]"
DAMAGED = "damaged"  # the `reason` that a verse with a gap has no verdict

_SIGN_OF_TAG = re.compile(r"[\d(\[{+]|v(?:ar[.: ]|\.l\.)")
_LABEL = rf"(?:var[.:]?|v\.l\.|{VARIANT})(?![^\s)])"
# The reading after the label runs to the end of its line, unless the verse goes on to a danda there.
_VARIANT = re.compile(
    rf"\( ?{_LABEL}[^()]*\)|(?:^|(?<=[/|।॥])|(?<=\.\.)|(?<= \.)) ?{_LABEL}.*|"
    rf" {_LABEL}(?: [^\s/|।॥]++(?=[^/|।॥]{{0,200}}[/|।॥])|[^/|।॥]*)"
)
# In a line of English or of code, the label is a word like any other.
_LINE_OF_VERSE = re.compile(r"(?=.*(?:[\u0900-\u0dff|]|//))[^=;{}]{0,200}")
# SARIT writes so+api for so 'pi, and doubles the sign as printers do.
_PLUS_AVAGRAHA = re.compile(r"(?<=[eoēōāA\u0304])(?:\+a(?![iu\u0304]))+")
_MARKED_GAP = re.compile(
    r"[\[(<{] ?(?:…|(?:[.*+_×xX?] ?){2})[^\w\n\[\](){}<>]{0,99}[xX_]{0,99}[\])>}]|\[\.\]"
)
_BARE_GAP = re.compile(r"…|[⏑⏓⏒◡]|\.\.\.|\. \. \.|([*+_×]) ?\1|([-–—?]) ?\2 ?\2|[xX] ?[xX]")
_WORD = r"(?:[^\W\d_][\u0300-\u036f\u093e-\u094d]?)"
_TAG = re.compile(
    "|".join(
        (
            r"(?<![^\s/|।॥(\[])[^\s/|।॥_]{1,20}_[*@#]{0,2}\d[^\s/|।॥]{0,30}",  # KMgD_3, R_1,1.1ab, GAss_*37
            # A variant or a remark that ends the line, after a danda.
            r"(?<=[/|।॥])(?:[ \t]*\([^\n()]{0,99}[^\W\d_][^\n()]{0,99}\))+[ \t]*$",
            r"(?:(?<=॥)|(?<=[/|।]{2}))[ \t]*\[[^\n\[\]]{0,99}[^\W\d_][^\n\[\]]{0,99}\][ \t]*$",
            rf"(?:^|(?<=[/|।॥]))[ \t]*(?:## ?)?{_LABEL}.*",
            r"NOTE:[ \t]*\{[^{}]{0,999}\}",
            rf"(?<=॥|[/|।])[ \t]*{_WORD}{{1,8}}[ .\-]{{0,2}}\d[\d.,:\-]*[a-f]{{0,2}}(?=[ \t]*(?:[/|।॥]|$))",
            # BhG 2.47, at a line's start
            r"^[ \t]*[A-ZĀŚṚ][A-Za-z]{0,4}[ .]{0,2}\d+[.,:]\d[\d.,:]*[a-f]{0,2}\b",
            r"[(\[{][^\n()\[\]{}\d]{1,20}\d[^\n()\[\]{}]{0,20}[)\]}]",  # (Gita 2.47)
            r"(?<![^\s/|।॥(\[])\d[\d.,]*(?:ab|cd|ef|[a-f])(?![\w\u0300-\u036f])",  # 1.1ab
        )
    ),
    re.MULTILINE,
)
_NUMBER = re.compile(r"\d+(?:[.,:-]\d+)*\.?")

# The rest is in SLP1.
_SAID = r"(?:[uo]vAca|[Uo]cuH|UcatuH)"
_SPEAKER = rf"(?:^|(?<=[.\n/]))[^.\n/]{{1,28}}?{_SAID}"
_LINE_ENDS = r"[ \t:\-–—)\]*]*(?:[.\n/]|$)"
_SPEAKER_LINE = re.compile(rf"{_SPEAKER}H?(?={_LINE_ENDS})")
_LEADING_SPEAKER = re.compile(rf"\A[\s./]*[^.\n/]{{1,28}}?{_SAID}(?:H(?![a-zA-Z]))?")
_BLESSING = re.compile(r"\A[\s./]*(?:(?:o[Mm~]|svasti|sidDa[Mm]|SrIH)(?![a-zA-Z])[\s./]*)+")
_MOST_LEAD_IN_SYLLABLES = 7  # fewer than any common pada has
_SYLLABLE = rf"[^{VOWELS}]*+[{VOWELS}]"
_LEAD_INS = (
    re.compile(
        rf"\A(?:{_SYLLABLE}){{1,{_MOST_LEAD_IN_SYLLABLES}}}[^{VOWELS}\n]*?(?:[\n./:–—]|-[\s-])[\s./:\-–—]*"
    ),
    re.compile(r"\A(?:.*\n)*?.*[:\-–—][ \t]*\n"),
    re.compile(r"\A\s*(?:yataH|(?:api|anyac|apara[Mm]|ki[MY]|taTA|ukta[MY]) ?ca|taTA ?hi|paSya)-"),
)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CLOSING_ITI = re.compile(r"(?<=[./\n])\s?iti[\s./]*\Z")


def may_have_tags(text: str) -> bool:
    return _SIGN_OF_TAG.search(text) is not None


def strip_tags(text: str) -> tuple[str, list[str]]:
    """The text without its numbers, reference tags and closing variants, and those that had letters.

    An avagraha that is written `+a` becomes an apostrophe.
    """
    if not may_have_tags(text):
        return text, []
    text = _PLUS_AVAGRAHA.sub("'", text) if "+" in text else text
    tags = [tag.strip() for tag in _TAG.findall(text)]
    return _NUMBER.sub("", _TAG.sub(" ", text) if tags else text), tags


def without_variant(line: str) -> str:
    """A line of Sanskrit, with single spaces, without a reading that `var` or `v.l.` introduces."""
    if VARIANT in line or (("var" in line or "v.l." in line) and _LINE_OF_VERSE.fullmatch(line)):
        return " ".join(_VARIANT.sub(" ", line).replace(VARIANT, " ").split())
    return line


def has_gap(text: str, *, bare: bool) -> bool:
    """Whether an editor's brackets mark letters as lost. With `bare`, rows of dots or stars do too."""
    return bool(_MARKED_GAP.search(text) or (bare and _BARE_GAP.search(text)))


def is_speaker_line(line: str) -> bool:
    """Whether a line, in any script, is no more than `so-and-so said`."""
    line = line.strip(" \t/|।॥.")
    return len(line) < 40 and bool(
        re.fullmatch(rf"{_SPEAKER}H?{_LINE_ENDS}", to_slp1(line, detect_scheme(line)))
    )


def shorter_readings(slp1: str) -> list[tuple[str, list[str]]]:
    """The verse without what may stand outside its metre, each time with the words left out.

    Only the metre can tell: `tam uvāca` begins a verse, and `arjuna uvāca` does not.
    """
    may_name_speaker = "vAca" in slp1 or "cuH" in slp1 or "catuH" in slp1
    if not (may_name_speaker or _BLESSING.match(slp1) or ("iti" in slp1 and _CLOSING_ITI.search(slp1))):
        return []
    readings: dict[str, list[str]] = {slp1: []}
    for extra in (_BLESSING, _SPEAKER_LINE, _LEADING_SPEAKER, _BLESSING, _CLOSING_ITI):
        for text, left_out in list(readings.items()):
            found = [words.strip(" \t\n./") for words in extra.findall(text)]
            readings.setdefault(extra.sub("", text), left_out + found)
    return list(readings.items())[1:]


def without_asides(slp1: str) -> list[tuple[str, list[str]]]:
    """The verse without its lead-in (`api ca`, `yataḥ-`) or words in brackets, each with what is left out.

    Only the metre can tell: a hyphen may end a line inside a compound, and brackets may restore a word.
    """
    readings: dict[str, list[str]] = {slp1: []}
    for lead_in in _LEAD_INS:
        if found := lead_in.match(slp1):
            readings.setdefault(slp1[found.end() :], [" ".join(found[0].split()).strip(" ./:-–—")])
    for text, left_out in list(readings.items()):
        readings.setdefault(_BRACKETED.sub(" ", text), left_out + _BRACKETED.findall(text))
    return list(readings.items())[1:]
