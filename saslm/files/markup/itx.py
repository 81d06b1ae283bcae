"""An ITRANS source file, as sanskritdocuments.org gives them: Sanskrit within LaTeX."""

import re
from collections import Counter

from saslm.files.markup.passage import Edition, unmarked_passages
from saslm.text.apparatus import VARIANT

_ARGUMENT = r"\*?(?:\[[^\[\]\n]*+\])?\{(?:[^{}]|\{[^{}]*\})*+\}"
_LEFT_OUT = {
    "headers": re.compile(r"\A.*?\\begin\{document\}|\\end\{document\}.*", re.DOTALL),
    "headings": re.compile(rf"\\(?:engtitle|itxtitle|title|chapter|(?:sub)*section){_ARGUMENT}"),
    "notes": re.compile(rf"\\footnote{_ARGUMENT}"),
}
_COMMENT = re.compile(r"(?<![\\\d])%.*|^#(?!#|(?:end)?(?:indian|sanskrit)\b)\w.*", re.MULTILINE)
# `##` switches between Sanskrit and English.
_SWITCH = re.compile(r"(##|#(?:end)?(?:indian|sanskrit)\b)")
# Each mark, with what it stands for. Letters that are kept apart, as in a{}i or a_i, stay so.
_MARKS = (
    (re.compile(r"\{\\m\+\}|\\m\+"), "M"),
    (re.compile(r"""\\['"`_]"""), ""),  # Vedic accents
    (re.compile(r"\\\\"), " "),
    (re.compile(rf"\\(?:begin|end|[hv]space|label|pagenumbering)(?:{_ARGUMENT})+"), ""),
    (re.compile(r"\\[a-zA-Z]{2,}(?:=\S+)?"), ""),
    (re.compile(r"\{\}"), "_"),
    (re.compile(r"\\(?=\W)|[{}]"), ""),
    (re.compile(r"(?<![aAiIuUeo])_|_(?![aAiIuUeo])"), ""),
)
# What follows this label is in Sanskrit, and is another reading.
_VARIANT_LABEL = re.compile(
    r"[ \t]*(\(?)(?:(?:var(?:\b|iant|iation)s?|v\. ?l\b|alt(?:ernate|ernative)?\b|pa+th(?:abhed|a+ntar))"
    r"[^\n]{0,20}|or\b[ \t]*)",
    re.I,
)
_KEPT = re.compile(r"\n|##")


def read_itx(text: str) -> Edition:
    left_out: Counter[str] = Counter()
    text = _COMMENT.sub("", text)
    for what, pattern in _LEFT_OUT.items():
        text, left_out[what] = pattern.subn(_only_layout, text)
    pieces = _SWITCH.split(text)
    # A whole file opens in English, and an excerpt in Sanskrit. The dandas show which this is.
    opens_in_sanskrit = len(pieces) == 1 or (
        pieces[1] == "##" and _evidence(pieces[::4]) > _evidence(pieces[2::4])
    )
    is_sanskrit, kept = opens_in_sanskrit, []
    for piece, switch in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        plain = _without_marks(piece)
        if is_sanskrit:
            kept.append(plain)
        elif label := _VARIANT_LABEL.fullmatch(plain):
            kept.append(f" {label[1]}{VARIANT} ")
        else:
            kept.append(_only_layout_of(plain))
            left_out["English passages"] += any(map(str.isalpha, plain))
        is_sanskrit = not is_sanskrit if switch == "##" else not switch.startswith("#end")
    lines = enumerate("".join(kept).split("\n"), 1)
    return Edition("ITRANS", list(unmarked_passages(lines, left_out)), dict(+left_out))


def _evidence(pieces: list[str]) -> tuple[int, int]:
    """How Sanskrit these pieces look: by their dandas, and then by capitals inside words."""
    text = _without_marks(" ".join(pieces))
    return text.count("|"), len(re.findall("[a-z][A-Z]", text))


def _without_marks(text: str) -> str:
    for pattern, meaning in _MARKS:
        text = pattern.sub(meaning, text)
    return text


def _only_layout(match: re.Match[str]) -> str:
    """What is left out keeps its line ends, for the line numbers, and its switches."""
    return "".join(_KEPT.findall(match[0]))


def _only_layout_of(text: str) -> str:
    return "\n" * text.count("\n")
