"""TEI XML, as GRETIL, SARIT and DHARMA write it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias, cast

from lxml import etree

from saslm.errors import InputError
from saslm.files.folders import warn_of_input
from saslm.files.markup.passage import Edition, Kind, Line, Passage, ends_verse, to_passage
from saslm.text.apparatus import GAP
from saslm.text.urdu import has_urdu

Element: TypeAlias = etree._Element

_LEFT_OUT = {
    **dict.fromkeys(["teiHeader", "facsimile", "standOff", "front", "back"], "headers"),
    **dict.fromkeys(
        ["meta", "metadata", "header", "titlePage", "docAuthor", "docTitle", "byline"], "headers"
    ),
    **dict.fromkeys(["head", "trailer", "fw", "label"], "headings"),
    **dict.fromkeys(["note", "bibl", "listBibl", "desc", "figure", "certainty", "index", "gloss"], "notes"),
    **dict.fromkeys(["rdg", "wit", "witDetail", "listApp", "listWit", "del", "surplus"], "variants"),
    "include": "included files",
}
_EDITORS_DIVISIONS = ("apparatus", "translation", "bibliography")
_PREFERRED = ("corr", "reg", "expan")  # of the readings in a <choice>
_CONTAINERS = re.compile(
    r"TEI(?:\.2)?|teiCorpus|text|group|body|div\d?|sp|list|table|row|floatingText|epigraph"
)
_PARAGRAPHS = ("p", "ab", "item", "cell", "speaker", "stage")
_HALF = re.compile(r"half|hemistich|p[aā]da|ardha", re.IGNORECASE)
_DANDAS = {"danda": "|", "ddanda": "||"}
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ENGLISH = re.compile(r"eng?\b")
# Some of GRETIL's files keep their notes in the running text.
_RUNNING_NOTE = re.compile(r"NOTE:\s*\{[^{}]*\}")
_JOIN = "\0"  # stands for a break inside a word, and cannot occur in XML
_CAESURA = "\x1f"  # nor can this, which counts as white space


def parse_xml(data: bytes, encoding: str, path: str) -> Element:
    """The root element. No DTD or other file is loaded, so an entity that is defined in one is an error."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        collect_ids=False,
        remove_comments=True,
        remove_pis=True,
    )
    body = data.lstrip()
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        line = (error.lineno or 1) + data.count(b"\n", 0, len(data) - len(body))
        remedy = "Mend it, or save the text as plain text. Entities from other files are not loaded."
        raise InputError(f"broken XML ({cause})", remedy, path=path, line=line) from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    return root


def source_line(element: Element) -> int:
    return cast(int | None, element.sourceline) or 1


def is_tei(root: Element) -> bool:
    return root.tag.startswith(("TEI", "tei")) or next(root.iter("lg"), None) is not None


def read_tei(root: Element, path: str) -> Edition:
    left_out = _leave_out(root)
    if left_out["included files"]:
        warn_of_input(f"{path} includes other files, which were not read. Name them too.")
    for tag in ("lg", "l"):
        _join_parts(root, tag)
    passages = list(_passages(root))
    return Edition("TEI", passages, dict(+left_out))


def _leave_out(root: Element) -> Counter[str]:
    """Empty each element that is the editor's and not the text's."""
    counts: Counter[str] = Counter()
    waiting = [(root, root.get(_XML_LANG))]
    while waiting:
        parent, language = waiting.pop()
        chosen = _chosen(parent)
        for child in parent:
            if child is not chosen and (what := _editors_part(child, parent, chosen, language)):
                counts[what] += 1
                tail = child.tail
                child.clear()
                child.tag, child.tail = "seg", tail
            else:
                waiting.append((child, child.get(_XML_LANG, language)))
    return counts


def _join_parts(root: Element, tag: str) -> None:
    """Move the rest of a verse or line that two speakers share, as `part` marks it, to its opening."""
    opening = None
    for element in root.xpath(f"//{tag}[@part]"):  # type: ignore[union-attr]
        part = cast(Element, element)
        if opening is None or (place := part.get("part")) not in ("M", "F"):
            opening = part if part.get("part") == "I" else None
        elif opening not in part.iterancestors():
            rest = etree.SubElement(opening, "seg")
            rest.text = f" {part.text or ''}"
            rest.extend(list(part))
            part.tag, part.text = "seg", None
            opening = opening if place == "M" else None


def _chosen(parent: Element) -> Element | None:
    """The child that is the text, where the children are rivals."""
    if parent.tag == "choice":
        return next((child for child in parent if child.tag in _PREFERRED), next(iter(parent), None))
    if parent.tag == "app" and parent.find(".//lem") is None and len(readings := parent.findall("rdg")) > 1:
        return readings[0]
    return parent.find("div[@type='edition']") if parent.tag == "body" else None


def _editors_part(
    element: Element, parent: Element, chosen: Element | None, language: str | None
) -> str | None:
    """What the element is, if it is the editor's. `language` is that of the text around it."""
    is_english = _ENGLISH.match(element.get(_XML_LANG, "")) and language and not _ENGLISH.match(language)
    is_translation = is_english or (element.tag != "div" and element.get("type") == "translation")
    if is_translation and element.tag in ("div", "p", "ab", "lg", "l"):
        return "notes"
    if element.tag == "div" and (kind := element.get("type")) not in ("edition", None):
        return "notes" if chosen is not None or kind in _EDITORS_DIVISIONS else None
    if element.tag == "app":
        # An entry that points at the text repeats its lemma.
        points = element.get("from") or element.get("to") or element.get("loc")
        is_apart = parent.tag == "lg" or _CONTAINERS.fullmatch(parent.tag)
        holds_lines = next(element.iter("l", "p"), None) is not None
        return "variants" if (points or is_apart) and not holds_lines else None
    return "variants" if parent.tag == "choice" else _LEFT_OUT.get(element.tag)


def _passages(element: Element) -> Iterator[Passage]:
    """The passages of a division or paragraph: its own text, and the verses and paragraphs within it."""
    if element.tag == "lg" and not _groups_verses(element):
        yield from _verse(element)
        return
    prose: list[tuple[int, str]] = []
    verse: list[Element] = []

    def finished() -> Iterator[Passage]:
        if verse:
            yield from _passage("verse", [line for each in verse for line in _verse_line(each)], verse[0])
        if prose:
            written = _RUNNING_NOTE.sub("", "".join(text for _, text in prose))
            lines = [
                (number, _tidy(line)) for number, line in enumerate(_joined(written).split("\n"), prose[0][0])
            ]
            yield from _passage("prose", lines, element if element.tag in _PARAGRAPHS else None)
        prose.clear()
        verse.clear()

    for piece in _pieces(element):
        if isinstance(piece, tuple):
            if verse and piece[1].strip():
                yield from finished()
            prose += [piece] if prose or piece[1].strip() else []
        elif piece.tag != "l":
            yield from finished()
            yield from _passages(piece)
        elif prose and element.tag in _PARAGRAPHS:
            prose.append((prose[0][0], f"\n{_flat_text(piece)}\n"))
        else:  # Lines with no <lg> round them make a verse up to a double danda.
            yield from finished() if prose else ()
            verse.append(piece)
            yield from finished() if ends_verse(_flat_text(piece)) else ()
    yield from finished()


def _pieces(element: Element) -> Iterator[tuple[int, str] | Element]:
    """Runs of text with their lines, and the elements that begin a passage or a line of their own."""
    line = source_line(element)
    # The white space between the children of these is layout, and may fall inside a word.
    is_layout = element.tag in ("choice", "app", "subst", "rdgGrp")
    if element.text and not (is_layout and element.text.isspace()):
        yield line, element.text
    for child in element:
        line = source_line(child)
        if child.tag in ("lg", "l", *_PARAGRAPHS) or _CONTAINERS.fullmatch(child.tag):
            yield child
        elif sign := _sign(child):
            yield line, sign
        else:
            yield from _pieces(child)
            if child.get("type") == "hemistich":
                yield line, _CAESURA
        if child.tail and not (is_layout and child.tail.isspace()):
            yield line, child.tail


def _sign(element: Element) -> str:
    """What an empty element stands for."""
    if element.tag in ("lb", "pb", "cb", "milestone") and element.get("break") == "no":
        return _JOIN
    if element.tag == "g" and not element.text:
        return _DANDAS.get(re.sub("[A-Z].*", "", element.get("type") or ""), "")
    return {"lb": "\n", "space": " ", "caesura": _CAESURA, "gap": GAP}.get(element.tag, "")


def _groups_verses(group: Element) -> bool:
    """Whether this <lg> holds whole verses, and not the halves of one."""
    inner = group.findall("lg")
    halves = [part for part in inner if _HALF.search(part.get("type") or "")]
    is_two_lines = len(inner) == len(group.findall(".//l")) == 2 and not ends_verse(_flat_text(inner[0]))
    return len(halves) < len(inner) and not is_two_lines


def _verse(group: Element) -> Iterator[Passage]:
    lines: list[Line] = []
    loose: list[tuple[int, str]] = []

    def gather(element: Element) -> Iterator[Passage]:
        for piece in _pieces(element):
            if isinstance(piece, tuple):
                loose.append(piece)
            elif piece.tag in ("l", "lg"):
                end_loose_text()
                if piece.tag == "l":
                    lines.extend(_verse_line(piece))
                else:
                    yield from gather(piece)
            else:  # A speaker or a stage direction is no part of the verse.
                yield from _passages(piece)

    def end_loose_text() -> None:
        for text in filter(None, map(_tidy, _joined("".join(text for _, text in loose)).split("\n"))):
            if lines and not any(map(str.isalpha, text.split()[0])):  # a danda or number after the last line
                lines[-1] = lines[-1][0], f"{lines[-1][1]} {text}"
            else:
                lines.append((loose[0][0], text))
        loose.clear()

    yield from gather(group)
    end_loose_text()
    yield from _passage("verse", lines, group)


def _verse_line(element: Element) -> list[Line]:
    """The line, or its two misras, where it is a couplet of Urdu."""
    text = _raw_text(element)
    return [
        (source_line(element), _tidy(part)) for part in (text.split(_CAESURA) if has_urdu(text) else [text])
    ]


def _flat_text(element: Element) -> str:
    return _tidy(_raw_text(element))


def _raw_text(element: Element) -> str:
    pieces = (piece for piece in _pieces(element) if isinstance(piece, tuple) or piece.tag != "stage")
    text = "".join(piece[1] if isinstance(piece, tuple) else f" {_flat_text(piece)} " for piece in pieces)
    return _RUNNING_NOTE.sub("", _joined(text))


def _passage(kind: Kind, lines: list[Line], element: Element | None) -> Iterator[Passage]:
    if lines := [line for line in lines if line[1]]:
        yield to_passage(kind, lines, _number(element), None if element is None else element.get("met"))


def _number(element: Element | None) -> str | None:
    """The element's id; or else its number, after those of the divisions that it is in."""
    if element is None:
        return None
    if (name := element.get(_XML_ID) or element.get("id")) or not (number := element.get("n")):
        return name
    outer = [
        n
        for division in element.iterancestors()
        if division.tag.startswith("div") and (n := division.get("n"))
    ]
    return number if "." in number else ".".join([*reversed(outer), number])


def _joined(text: str) -> str:
    return "".join(map(str.strip, text.split(_JOIN))) if _JOIN in text else text


def _tidy(text: str) -> str:
    return " ".join(text.split())
