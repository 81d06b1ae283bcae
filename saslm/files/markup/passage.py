"""What an edition is read into, and how lines with no markup for verse are grouped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from saslm.text.apparatus import without_variant

Kind = Literal["verse", "prose"]
Line = tuple[int, str]  # the line's number in the file, and its text

MOST_LINES_IN_VERSE = 8
MOST_CHARS_IN_LINE = 200  # half a verse of the longest common metre has about 140

# A double danda, with the verse's number or tag if there is one: `|| 12 ||`, `// Hit_1.24 //`, `.. 3..`
_VERSE_END = re.compile(
    r"(?P<danda>॥|।।|\|\||//|(?<![.\w])\.\.(?!\.))"
    r"(?: ?(?P<id>[^\s\d/|।॥]{0,14} ?\d(?:[^\s/|।॥]{0,24}[^\s/|।॥.])?) ?(?:[/|।॥]{1,2}|\.\.)?)?$"
)


@dataclass(frozen=True, slots=True)
class Passage:
    """One verse or paragraph. Its number is in `id`, and no longer in `lines`."""

    kind: Kind
    id: str | None  # the edition's own number, where it gives one
    lines: tuple[str, ...]
    line: int  # where it begins in the file
    metre: str | None = None  # as the editor names it

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Edition:
    """`left_out` counts what the markup shows to be no part of the text, such as notes and variants."""

    form: Literal["TEI", "XML", "XML with verses", "HTML", "ITRANS", "tagged lines"]
    passages: Sequence[Passage]
    left_out: Mapping[str, int]

    @property
    def marks_verse(self) -> bool:
        """Whether its markup sets verses apart. Elsewhere a passage's `kind` is a guess from its dandas."""
        has_verse = any(each.kind == "verse" for each in self.passages)
        return has_verse and self.form in ("TEI", "XML with verses", "tagged lines")

    @property
    def scheme(self) -> str | None:
        return "itrans" if self.form == "ITRANS" else None

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.passages)


def ends_verse(line: str) -> bool:
    return _verse_end(line) is not None


def to_passage(
    kind: Kind, lines: Sequence[Line], name: str | None = None, metre: str | None = None
) -> Passage:
    """A number after the last danda is taken out of the text, and is the id unless `name` gives one."""
    texts = [text for _, text in lines]
    if (end := _verse_end(texts[-1])) and end["id"]:
        texts[-1] = texts[-1][: end.end("danda")]
        name = name or end["id"].strip()
    return Passage(kind, name, tuple(texts), lines[0][0], metre)


def unmarked_passages(lines: Iterable[Line], left_out: Counter[str]) -> Iterator[Passage]:
    """The passages, each ended by an empty line or a double danda. Variants are counted in `left_out`."""
    pending: list[Line] = []
    for number, written in (*lines, (0, "")):
        printed = " ".join(written.split())
        if (text := without_variant(printed)) != printed:
            left_out["variants"] += 1
            if not text:
                continue
        if text:
            pending.append((number, text))
        if pending and (not text or ends_verse(text)):
            is_short = len(pending) <= MOST_LINES_IN_VERSE and all(
                len(line) <= MOST_CHARS_IN_LINE for _, line in pending
            )
            is_title = len(pending) == 1 and text.startswith(("॥", "||", ".."))
            yield to_passage("verse" if text and is_short and not is_title else "prose", pending)
            pending = []


def _verse_end(line: str) -> re.Match[str] | None:
    return _VERSE_END.search(line, max(0, len(line) - 60))
