"""A PDF page as printed lines, each made of runs of one type, with its accents put back on their letters."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

import pypdfium2.raw as pdfium

# PDFium writes one of these for a hyphen at a line's end, and no line break.
_LINE = re.compile("[^\r\n\ufffe]+\ufffe?")
_INK = re.compile(r"\S")
# TeX prints an accent as a character of its own, above or below the letter.
_ACCENTS = dict(
    zip(
        "¯ˉ˙´`˜ˆ¨˘ˇ˚˝¸˛",
        "\u0304\u0304\u0307\u0301\u0300\u0303\u0302\u0308\u0306\u030c\u030a\u030b\u0327\u0328",
        strict=True,
    )
)
_ACCENTS_WHEN_LOWERED = {".": "\u0323", "¯": "\u0331", "˚": "\u0325"}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_DOTTED = str.maketrans("ıȷ", "ij")

_LOWERED_EMS = 0.1
_WORD_GAP_EMS = 0.1
_SAME_LINE_EMS = 0.6

Box = tuple[float, float, float, float]


class Run(NamedTuple):
    """Text in one type, with the space that follows it. Lengths are in points, and `y` grows upwards."""

    text: str
    font: str
    size: float
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Line:
    runs: tuple[Run, ...]

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs).strip()

    @property
    def main(self) -> Run:
        """The longest run, which gives the line its type and its height on the page."""
        return max(self.runs, key=lambda run: len(run.text))


class _Span(NamedTuple):
    """A run, and the index of its first character on the page."""

    start: int
    run: Run


class Characters:
    """A page's characters by index. Asking PDFium about each is slow, so only the ends of runs are asked."""

    def __init__(self, textpage: Any) -> None:
        self._textpage = textpage  # It closes when it is collected.
        self._raw = textpage.raw
        self.text: str = textpage.get_text_range()
        count = textpage.count_chars()
        if len(self.text) != count:  # The text lacks some control characters, so its indices are off.
            self.text = "".join(map(self._character, range(count)))

    def _character(self, index: int) -> str:
        if pdfium.FPDFText_IsHyphen(self._raw, index):
            return "\ufffe"
        code = pdfium.FPDFText_GetUnicode(self._raw, index)
        return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"

    def spans(self, start: int, end: int) -> Iterator[_Span]:
        """The runs of a line. Each is one of the page's text objects."""
        if first := _INK.search(self.text, start, end):
            last = start + len(self.text[start:end].rstrip()) - 1
            changes = self._changes(
                first.start(), last, self.text_object(first.start()), self.text_object(last)
            )
            for at, until in pairwise([first.start(), *changes, end]):
                yield _Span(at, self.run(at, self.text[at:until].replace("\ufffe", "-")))

    def _changes(self, low: int, high: int, at_low: bytes, at_high: bytes) -> list[int]:
        """Where another text object begins, found by bisection."""
        if at_low == at_high:
            return []
        ink = _INK.search(self.text, (low + high + 1) // 2, high) or _INK.search(self.text, low + 1, high)
        if not ink:
            return [high]
        middle, at_middle = ink.start(), self.text_object(ink.start())
        return self._changes(low, middle, at_low, at_middle) + self._changes(middle, high, at_middle, at_high)

    def text_object(self, index: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._raw, index))

    def run(self, index: int, text: str) -> Run:
        name, matrix = ctypes.create_string_buffer(256), pdfium.FS_MATRIX()
        pdfium.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        pdfium.FPDFText_GetMatrix(self._raw, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._raw, index)) * math.hypot(matrix.a, matrix.b)
        return Run(text, name.value.decode(errors="replace"), round(size, 2), *self.origin(index))

    def is_generated(self, index: int) -> bool:
        """Whether it is a space or a line break that PDFium added."""
        return bool(pdfium.FPDFText_IsGenerated(self._raw, index))

    def origin(self, index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._raw, index, x, y)
        return x.value, y.value

    def ink(self, index: int) -> Box:
        """The left, bottom, right and top of a character's glyph."""
        left, bottom, right, top = self._textpage.get_charbox(index)
        return left, bottom, right, top

    def edges(self, index: int) -> tuple[float, float]:
        """The left and right of the room that a character takes in its line."""
        _, _, right, _ = self._textpage.get_charbox(index, loose=True)
        return self.origin(index)[0], right


def read_lines(characters: Characters) -> list[Line]:
    lines: list[list[_Span]] = []
    for found in _LINE.finditer(characters.text):
        for number, span in enumerate(characters.spans(*found.span())):
            if not lines or _begins_line(span.run, lines[-1], after_break=number == 0):
                lines.append([])
            lines[-1].append(span)
    return [Line(tuple(_with_accents(spans, characters))) for spans in lines]


def _begins_line(run: Run, line: Sequence[_Span], *, after_break: bool) -> bool:
    """Whether the run begins a line. PDFium may add or miss a break at an accent or a raised number."""
    last = line[-1].run
    level = abs(run.y - last.y) < _SAME_LINE_EMS * max(run.size, last.size)
    if not after_break:
        return not level and run.x < last.x and run.y < last.y and run.size == last.size
    at_mark = len(run.text.strip()) == 1 or len(last.text.strip()) == 1 or run.size != last.size
    return not (at_mark and level and run.x >= line[0].run.x)


def _with_accents(spans: Sequence[_Span], characters: Characters) -> list[Run]:
    """The runs, with each accent on the letter at its place. PDFium gives `ahank˙ ara ¯` for ahaṅkāra."""
    accents = _accents(spans)
    if not accents:
        return [span.run for span in spans]
    text = {start + at: letter for start, run in spans for at, letter in enumerate(run.text)}
    edges = {index: characters.edges(index) for index, letter in text.items() if not letter.isspace()}
    letters = [index for index in edges if index not in accents and text[index].isalpha()]
    placed = set()
    for index, accent in accents.items():
        middle = sum(edges[index]) / 2
        under = [at for at in letters if edges[at][0] <= middle <= edges[at][1]]
        if under:
            letter = min(under, key=lambda at: abs(sum(edges[at]) / 2 - middle))
            text[letter], text[index] = text[letter].translate(_DOTTED) + accent, ""
            placed.add(index)
    # The spaces that PDFium put around an accent say nothing of where words end.
    size = max(span.run.size for span in spans)
    for one, other in pairwise(index for index in edges if index not in placed):
        between = [index for index in range(one + 1, other) if index in text]
        if placed.intersection(between) or len(text[one]) > 1:
            text.update(dict.fromkeys(between, ""))
            text[one] += " " * (edges[other][0] - edges[one][1] > _WORD_GAP_EMS * size)
    runs = (
        run._replace(text=normalize("NFC", "".join(text[start + at] for at in range(len(run.text)))))
        for start, run in spans
    )
    return [run for run in runs if run.text]


def _accents(spans: Sequence[_Span]) -> dict[int, str]:
    """The combining mark for each character that may be an accent, by index."""
    found = {start + m.start(): _ACCENTS[m[0]] for start, run in spans for m in _ACCENT.finditer(run.text)}
    if len(spans) > 1:
        baseline = max((span.run for span in spans), key=lambda run: len(run.text)).y
        for start, run in spans:
            if run.text.strip() in _ACCENTS_WHEN_LOWERED and baseline - run.y > _LOWERED_EMS * run.size:
                found[start] = _ACCENTS_WHEN_LOWERED[run.text.strip()]
    return found
