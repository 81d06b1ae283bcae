"""An edition's verses and paragraphs, from TEI XML, HTML or an ITRANS file."""

import re

from saslm.errors import InputError
from saslm.files.decode import AnyPath, read_text, shown_name, suffix_of
from saslm.files.markup.itx import read_itx
from saslm.files.markup.passage import Edition as Edition
from saslm.files.markup.passage import Passage as Passage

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


def edition_form(opening: str, path: AnyPath) -> str | None:
    """`xml`, `html` or `itx`, from the way that a file opens or else from its name."""
    found = (form for form, pattern in _FORM_BY_OPENING.items() if pattern.match(opening))
    return next(found, _FORM_BY_SUFFIX.get(suffix_of(path)))


def parse_edition(text: str, path: AnyPath) -> Edition | None:
    """None for a file that is no edition, such as plain text or rows. An edition may have no passages."""
    form, name = edition_form(text, path), shown_name(path)
    if form is None or not text.strip():
        return None
    if form == "itx":
        return read_itx(text)
    from saslm.files.markup import html, tei

    if form == "html":
        return html.read_html(text, name)
    root = tei.parse_xml(text, name)
    try:
        return tei.read_tei(root, name) if tei.is_tei(root) else html.read_plain_xml(root)
    except RecursionError:
        raise InputError("its elements are nested too deeply", "Save it as plain text.", path=name) from None


def read_plain_text(path: AnyPath) -> str:
    """As `read_text`, but an edition gives its passages alone, with a blank line between them."""
    text = read_text(path)
    return edition.text if (edition := parse_edition(text, path)) else text
