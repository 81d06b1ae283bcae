"""A web page's text, without its menus, headings and footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lxml import etree

from saslm.errors import InputError
from saslm.files.markup.passage import Edition, Line, unmarked_passages
from saslm.files.markup.tagged import read_tagged
from saslm.files.markup.tei import Element, source_line
from saslm.text.urdu import has_urdu

_LEFT_OUT = {
    **dict.fromkeys(["head", "title", "script", "style", "noscript", "template", "svg"], "headers"),
    **dict.fromkeys(["nav", "footer", "button", "select"], "menus"),
    "rt": "notes",
    **dict.fromkeys(["del", "strike"], "variants"),
}
# By class, id or role. Several are MediaWiki's, and so Wikisource's; the last are GRETIL's.
_LEFT_OUT_BY_NAME = {
    **dict.fromkeys(["footnote", "footnotes", "reference", "references", "doc-endnotes"], "notes"),
    **dict.fromkeys(["navigation", "navbox", "toc", "toc_container", "noprint", "ws-noexport"], "menus"),
    **dict.fromkeys(["mw-editsection", "catlinks", "printfooter", "pagenum", "headertemplate"], "menus"),
    **dict.fromkeys(["analysis", "appnote", "lb", "pb", "subhead", "surplus"], "notes"),
}
# Pages use these tags and names for their looks too, so what they hold decides.
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DOUBTFUL = {**dict.fromkeys(_HEADINGS, "headings"), "header": "menus", "aside": "notes"}
_DOUBTFUL_BY_NAME = {
    **dict.fromkeys(["note", "notes", "app", "inf"], "notes"),
    **dict.fromkeys(["footer", "sidebar", "menu", "breadcrumb", "breadcrumbs"], "menus"),
}
_MAIN = "//main | //*[@role='main' or @id='mw-content-text' or @itemprop='text' or @itemprop='articleBody']"
# GRETIL sets its credits and its table of letters as text, above a rule.
_IN_PREFACE = re.compile("TEXT FILE IS FOR REFERENCE PURPOSES ONLY|This file is an html transformation of")

# Lines that stand for markup. No parsed text can hold them.
_RULE, VERSE_OPENS, VERSE_CLOSES = "\0", "\0(", "\0)"

_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|del|dfn|em|font|i|img|ins|mark|nobr|q|ruby|s|small|span|strike|strong|"
    "sub|sup|tt|u|wbr"
)
_ONE_LINE = ("dd", "dt", "li", "tr", "l", "line")
_CELLS = ("td", "th")
_NOT_SHOWN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_CLOSING = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_DANDA_AT_END = re.compile(r"(?:[।॥]|\|\||//|\w ?[|/])[ \d.।॥|/]{0,20}$", re.MULTILINE)
_FEWEST_CHARS_IN_HALF, _FEWEST_CHARS_IN_TEXT = 28, 80


class _Held(NamedTuple):
    """What an element holds, at any depth."""

    chars: int = 0
    dandas: int = 0  # the lines that end in one
    paragraphs: int = 0
    opening: str = ""

    @property
    def is_verse(self) -> bool:
        """A title opens with a danda, or is short."""
        is_title = self.dandas == 1 and self.opening in "।॥|"
        return self.dandas > 0 and self.chars >= _FEWEST_CHARS_IN_HALF and not is_title


def read_html(data: bytes, encoding: str, path: str) -> Edition:
    if encoding.lower() in ("iso-8859-1", "latin1", "us-ascii"):  # In HTML these name Windows-1252.
        encoding = "windows-1252"
    parser = etree.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows the end of the page, as in pages that were joined.
    root = etree.fromstring(_CLOSING.sub(b"", data), parser)
    for error in parser.error_log:
        if error.level_name == "FATAL" or error.type_name == "ERR_INVALID_ENCODING":
            cause = f"the page cannot be read to its end ({error.message.strip()})"
            raise InputError(cause, "Save it as plain text.", path=path, line=error.line)
    if root is None:
        return Edition("HTML", [], {})
    left_out: Counter[str] = Counter()
    lines = list(lines_of(root, _editors_parts(root).get, left_out, is_page=True))
    preface = next((at for at, (_, text) in enumerate(lines) if _IN_PREFACE.search(text)), len(lines))
    if start := next((at for at in range(preface, len(lines)) if lines[at][1] == _RULE), 0):
        left_out["headers"] += 1
    text = [(number, "" if line == _RULE else line) for number, line in lines[start:]]
    return read_tagged(text) or Edition("HTML", list(unmarked_passages(text, left_out)), dict(+left_out))


def lines_of(
    root: Element, editors_part: Callable[[Element], str | None], left_out: Counter[str], *, is_page: bool
) -> Iterator[Line]:
    """The lines as a browser would break them, with an empty one between blocks. XML keeps its line ends."""
    pending: list[str] = []
    start, number, verbatim = 1, 1, 0 if is_page else 1
    for event, element in (walk := etree.iterwalk(root, events=("start", "end"))):
        opens, tag = event == "start", element.tag
        number = max(number, source_line(element)) if opens else number
        verbatim += (1 if opens else -1) * (tag == "pre")
        if tag in _CELLS and not has_urdu("".join(pending[-3:])):  # Urdu sets a misra to a cell.
            pending += [" "] * bool(pending)
        elif not _INLINE.fullmatch(tag) and (opens or tag != "br"):
            if pending or tag == "br":
                yield start, "".join(pending)
            if tag not in ("br", *_ONE_LINE, *_CELLS):
                yield number, _RULE if tag == "hr" and is_page else ""
            if tag == "verse" and not is_page:
                yield number, VERSE_OPENS if opens else VERSE_CLOSES
            pending = []
        if opens and (what := editors_part(element)):
            left_out[what] += 1
            walk.skip_subtree()
            continue
        text = (element.text if opens else element.tail) or ""
        # Indentation between two tags breaks no line.
        for position, piece in enumerate(text.split("\n") if is_page or pending or text.strip() else ()):
            if position and verbatim and (pending or is_page or position > 1):
                yield start, "".join(pending)
                pending = []
            number += bool(position)
            start = start if pending else number
            if pending or piece.strip():
                pending.append(f" {piece}" if position else piece)


def _editors_parts(root: Element) -> dict[Element, str]:
    """The elements to leave out, each with what it is."""
    held = _contents(root)
    in_headings: Counter[str] = Counter()
    for heading in root.iter(*_HEADINGS):
        in_headings[heading.tag] += held[heading].chars
    page = held[root].chars
    parts = _beside_main(root, held)
    for element, own in held.items():
        tag = element.tag
        names = " ".join(element.get(name) or "" for name in ("class", "id", "role")).lower().split()
        sure = next(filter(None, map(_LEFT_OUT_BY_NAME.get, names)), None)
        doubtful = _DOUBTFUL.get(tag) or next(filter(None, map(_DOUBTFUL_BY_NAME.get, names)), None)
        size = in_headings[tag] if tag in _HEADINGS else own.chars
        is_most = size >= _FEWEST_CHARS_IN_TEXT and size > page * (0.5 if own.paragraphs > 1 else 0.8)
        if tag in _LEFT_OUT:
            parts[element] = _LEFT_OUT[tag]
        elif tag in ("html", "body") or (is_most and (doubtful or size > 0.95 * page)):
            continue
        elif _is_aside(element):
            parts[element] = "notes"
        elif sure or (doubtful and (_INLINE.fullmatch(tag) or not own.is_verse)):
            parts[element] = str(sure or doubtful)
    return parts


def _is_aside(element: Element) -> bool:
    """Whether it is a footnote's mark, or words within a line that the page does not show."""
    tags = {element.tag, *(child.tag for child in element)}
    is_hidden = element.get("hidden") is not None or _NOT_SHOWN.search(element.get("style") or "")
    # A link that holds a word as well as a raised number is text.
    is_mark = tags == {"sup", "a"} and not (element.tag == "a" and (element.text or "").strip())
    return is_mark or bool(is_hidden and _INLINE.fullmatch(element.tag))


def _beside_main(root: Element, held: dict[Element, _Held]) -> dict[Element, str]:
    """Where a page says which part is its text, the other parts, but for any that hold verse."""
    main = {element for element in root.xpath(_MAIN) if held[element].chars}  # type: ignore[union-attr,index]
    holds_main = set(main)
    for element in held:  # Children come first.
        if element in holds_main and (parent := element.getparent()) is not None:
            holds_main.add(parent)
    parts, waiting = {}, [root] if main else []
    while waiting:
        for child in waiting.pop():
            if child in holds_main:
                waiting += [child] * (child not in main)
            elif held[child].chars and not held[child].is_verse:
                parts[child] = "menus"
    return parts


def _contents(root: Element) -> dict[Element, _Held]:
    held: dict[Element, _Held] = {}
    for _, element in etree.iterwalk(root):
        parts = [_text_held(element.text)]
        for child in element:
            parts += held[child], _text_held(child.tail)
        chars, dandas, paragraphs, openings = zip(*parts, strict=True)
        whole = _Held(sum(chars), sum(dandas), sum(paragraphs) + (element.tag == "p"), "".join(openings)[:1])
        held[element] = _Held() if element.tag in _LEFT_OUT else whole
    return held


def _text_held(text: str | None) -> _Held:
    text = (text or "").strip()
    return _Held(len(text), len(_DANDA_AT_END.findall(text)), 0, text[:1]) if text else _Held()
