"""An edition's verses and paragraphs, from TEI XML, HTML, an ITRANS file or tagged lines."""

import re
from contextlib import suppress

from saslm.errors import InputError
from saslm.files.contents import plain_bytes
from saslm.files.decode import SAMPLE_BYTES, AnyPath, decode, read_bytes, shown_name, suffix_of
from saslm.files.markup.itx import read_itx
from saslm.files.markup.passage import Edition as Edition
from saslm.files.markup.passage import Passage as Passage
from saslm.files.markup.tagged import read_tagged

_FORM_BY_SUFFIX = {
    ".xml": "xml",
    ".tei": "xml",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".itx": "itx",
}

_PROLOGUE = r"(?:\s*+(?:<\?[^>]*>|<!--.*?-->))*+\s*+"
# A pipe has no name, and a download may have lost its suffix.
_FORM_BY_OPENING = {
    "html": re.compile(rf"{_PROLOGUE}<(?:!doctype )?html\b", re.IGNORECASE | re.DOTALL),
    "xml": re.compile(rf"\s*+<\?xml\b|{_PROLOGUE}<(?:!DOCTYPE )?(?:TEI|teiCorpus)\b", re.DOTALL),
    "itx": re.compile(r"(?:\s*+%[^\n]*+)*+\s*+\\document(?:style|class)\[[^\]]*itrans"),
}
_DECLARATION = re.compile(
    rb"""(?i)<(?:\?xml\b[^<>]*?\bencoding|meta\b[^<>]*?\bcharset)\s*=\s*["']?((?!utf)\w[\w.:-]*)"""
)
_PADA_TAG = re.compile(r"\d(?:[a-h]|[/-]\d)\s")
_ROOT_WITH_CHILD = re.compile(r"\s*+<(\w++)[^<>]*+>\s*+<\w")
# GRETIL's plain text has its credits and licence above the text.
_GRETIL_HEADER = re.compile(
    r"(?:.*\n){0,9}?# Header\s+This file is a[^\n]* transformation of(?:.*\n){1,2000}?# Text[ \t]*$",
    re.MULTILINE,
)


def edition_form(opening: str, path: AnyPath) -> str | None:
    """`xml`, `html` or `itx`, from the way that a file opens or else from its name."""
    found = (form for form, pattern in _FORM_BY_OPENING.items() if pattern.match(opening))
    return next(found, _FORM_BY_SUFFIX.get(suffix_of(path)))


def declared_code_page(data: bytes, path: AnyPath) -> str | None:
    """The legacy encoding that XML or HTML declares. None if it was since saved as UTF-8, as is common."""
    found = _DECLARATION.search(data, 0, SAMPLE_BYTES)
    if found and edition_form(data[:SAMPLE_BYTES].decode("latin-1"), path) in ("xml", "html"):
        with suppress(LookupError, UnicodeError):
            is_known = b"<".decode(found[1].decode()) == "<"
            # The last character of a file's opening may be cut.
            if is_known and "\ufffd" in data.replace("\ufffd".encode(), b"").decode(errors="replace")[:-1]:
                return found[1].decode()
    return None


def read_contents(path: AnyPath, stored: bytes | None = None) -> Edition | str:
    """The edition in a file, or else its text. `stored` is its bytes, if they have been read already."""
    name = shown_name(path)
    data = plain_bytes(read_bytes(path) if stored is None else stored, name)
    if encoding := declared_code_page(data, path):
        return _parse_markup(data, encoding, edition_form(data[:SAMPLE_BYTES].decode("latin-1"), path), name)
    text = decode(data, name)
    if header := _GRETIL_HEADER.match(text):
        return "\n" * header[0].count("\n") + text[header.end() :]
    return parse_edition(text, path) or text


def parse_edition(text: str, path: AnyPath) -> Edition | None:
    """The edition, which may have no passages; or None for any other file, such as plain text or rows."""
    form = edition_form(text, path)
    root = None if form else _ROOT_WITH_CHILD.match(text)
    if root and not suffix_of(path) and text.rstrip().endswith(f"</{root[1]}>"):
        form = "xml"
    if form is None and suffix_of(path) in ("", ".txt") and _PADA_TAG.search(text, 0, SAMPLE_BYTES):
        return read_tagged(list(enumerate(text.split("\n"), 1)))
    if form is None or not text.strip():
        return None
    return read_itx(text) if form == "itx" else _parse_markup(text.encode(), "utf-8", form, shown_name(path))


def _parse_markup(data: bytes, encoding: str, form: str | None, name: str) -> Edition:
    from saslm.files.markup import html, tei, xml

    try:
        if form == "html":
            return html.read_html(data, encoding, name)
        root = tei.parse_xml(data, encoding, name)
        return tei.read_tei(root, name) if tei.is_tei(root) else xml.read_xml(root, name)
    except LookupError as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise InputError(f"its encoding, {encoding}, is unknown", "Save it as UTF-8.", path=name) from None
    except RecursionError:
        raise InputError("its elements are nested too deeply", "Save it as plain text.", path=name) from None


def read_plain_text(path: AnyPath) -> str:
    """As `read_text`, but an edition gives its passages alone, with a blank line between them."""
    contents = read_contents(path)
    return contents if isinstance(contents, str) else contents.text
