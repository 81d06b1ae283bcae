"""A web page's text, without its menus, headings and footnotes. XML that is not TEI is read alike."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from saslm.errors import InputError
from saslm.files.markup.passage import Edition, Line, unmarked_passages
from saslm.files.markup.tei import Element, source_line

_LEFT_OUT = {
    **dict.fromkeys(["head", "title", "script", "style", "noscript", "template", "svg"], "headers"),
    **dict.fromkeys(["nav", "header", "footer", "button", "select"], "menus"),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], "headings"),
    **dict.fromkeys(["aside", "rt"], "notes"),
}
# By class, id or role. Several are MediaWiki's, and so Wikisource's.
_LEFT_OUT_BY_NAME = {
    **dict.fromkeys(["footnote", "footnotes", "note", "reference", "references", "doc-endnotes"], "notes"),
    **dict.fromkeys(["navigation", "navbox", "toc", "noprint", "ws-noexport", "mw-editsection"], "menus"),
    **dict.fromkeys(["catlinks", "printfooter", "pagenum"], "menus"),
}
_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|del|dfn|em|font|i|img|ins|mark|nobr|q|ruby|s|small|span|strong|sub|sup|tt|u|wbr"
)
_ONE_LINE = ("dd", "dt", "li", "tr")
_CELLS = ("td", "th")
_CLOSING = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)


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
    left_out: Counter[str] = Counter()
    lines = [] if root is None else list(_lines(root, left_out, is_page=True))
    return Edition("HTML", list(unmarked_passages(lines)), dict(left_out))


def read_plain_xml(root: Element) -> Edition:
    return Edition("XML", list(unmarked_passages(_lines(root, Counter(), is_page=False))), {})


def _lines(root: Element, left_out: Counter[str], is_page: bool) -> Iterator[Line]:
    """The lines as a browser would break them, with an empty one between blocks."""
    pending, start, number, verbatim = "", 1, 1, 0 if is_page else 1
    for event, element in (walk := etree.iterwalk(root, events=("start", "end"))):
        opens, tag = event == "start", element.tag
        number = max(number, source_line(element)) if opens else number
        verbatim += (1 if opens else -1) * (tag == "pre")
        if tag in _CELLS:
            pending += " "
        elif not _INLINE.fullmatch(tag) and (opens or tag != "br"):
            if pending.strip() or tag == "br":
                yield start, pending
            if tag not in ("br", *_ONE_LINE):
                yield number, ""
            pending = ""
        if opens and is_page and (what := _editors_part(element)):
            left_out[what] += 1
            walk.skip_subtree()
            continue
        for position, piece in enumerate(((element.text if opens else element.tail) or "").split("\n")):
            if position and verbatim:
                yield start, pending
                pending = ""
            number += bool(position)
            start = start if pending.strip() else number
            pending += f" {piece}" if position else piece


def _editors_part(element: Element) -> str | None:
    if element.tag in ("html", "body"):
        return None
    names = " ".join(element.get(attribute) or "" for attribute in ("class", "id", "role")).lower().split()
    return _LEFT_OUT.get(element.tag) or next(filter(None, map(_LEFT_OUT_BY_NAME.get, names)), None)
