"""Pages in Indian and right-to-left scripts, whose glyphs are not their letters.

A PDF may give each cluster of glyphs its letters, as ActualText. PDFium then repeats some clusters, reverses
some words and puts spaces inside others, so such a page is read from its text objects, in their own order.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse, groupby, pairwise
from typing import Any, NamedTuple
from unicodedata import combining

import pypdfium2.raw as pdfium
import regex

from saslm.files.pdf.lines import Box, Characters, Line, Run

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=AL}\p{Bidi_Class=R}]")
SHAPED = regex.compile(r"[\u0590-\u08ff\u0900-\u0dff\ufb1d-\ufdff\ufe70-\ufefc]")

_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}\d]")
_NEXT_LINE_EMS = 0.6
_FURTHEST_IN_LINE_EMS = 2  # Nastaliq climbs well above its baseline.
_SHAPED_LETTER = regex.compile(rf"(?=\p{{L}}){SHAPED.pattern}")
_LARGEST_MARK_EMS, _FURTHEST_MARK_EMS, _MOST_MARK_OVERLAP_EMS = 0.45, 0.5, 0.1


class Cluster(NamedTuple):
    """Glyphs that stand for some letters together. `ink` is their left, bottom, right and top."""

    run: Run
    ink: Box
    has_actual_text: bool = False


def read_clusters(page: Any, characters: Characters) -> list[Cluster]:
    objects = list(page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]))
    return list(_clusters(objects, [_actual_text(found.raw) for found in objects], characters))


def shaped_lines(clusters: Sequence[Cluster], page_width: float) -> list[Line] | None:
    """The page's lines, or None if it has no ActualText."""
    if not any(cluster.has_actual_text for cluster in clusters):
        return None
    lines: list[list[Run]] = []
    for run in (cluster.run for cluster in clusters):
        if not lines or _begins_line(run, lines[-1][-1]):
            lines.append([])
        lines[-1].append(run)
    return [line for runs in lines if (line := _as_line(runs, page_width)).text]


def count_doubled(clusters: Sequence[Cluster]) -> int:
    """How often a dot or a repha claims again the letters of the glyph that it stands over or under.

    A letter that is truly written twice stands beside itself, and is as large.
    """
    lettered = (cluster for cluster in clusters if _SHAPED_LETTER.search(cluster.run.text))
    return sum(
        one.run.text == other.run.text and (_is_mark_on(one, other) or _is_mark_on(other, one))
        for one, other in pairwise(lettered)
    )


def _is_mark_on(mark: Cluster, base: Cluster) -> bool:
    (left, bottom, right, top), (base_left, base_bottom, base_right, base_top) = mark.ink, base.ink
    gap = max(bottom - base_top, base_bottom - top)
    stacked = -_MOST_MARK_OVERLAP_EMS * base.run.size < gap < _FURTHEST_MARK_EMS * base.run.size
    small = max(right - left, top - bottom) < _LARGEST_MARK_EMS * base.run.size
    return stacked and small and base_left < (left + right) / 2 < base_right


def _actual_text(text_object: Any) -> tuple[bytes, str] | None:
    """Which marked stretch holds the object, and that stretch's letters."""
    for index in range(pdfium.FPDFPageObj_CountMarks(text_object)):
        mark, size = pdfium.FPDFPageObj_GetMark(text_object, index), ctypes.c_ulong()
        if pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size) and size.value:
            blob = (ctypes.c_ubyte * size.value)()
            pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", blob, len(blob), size)
            encoding = "utf-16" if bytes(blob).startswith(b"\xfe\xff") else "latin-1"
            return bytes(mark), bytes(blob).decode(encoding, errors="replace")
    return None


def _clusters(
    objects: Sequence[Any], marks: Sequence[tuple[bytes, str] | None], characters: Characters
) -> Iterator[Cluster]:
    """Each cluster or lone letter, as it was drawn, which is from left to right in every script."""
    indices, inks = defaultdict(list), defaultdict(list)
    for index in range(len(characters.text)):
        if not characters.is_generated(index):
            indices[characters.text_object(index)].append(index)
    for text_object, mark in zip(objects, marks, strict=True):
        if mark:
            inks[mark].append(_bounds(text_object.raw))
    last, seen = None, set()
    for text_object, mark in zip(objects, marks, strict=True):
        drawn = sorted(indices[bytes(text_object.raw)], key=lambda index: characters.origin(index)[0])
        if mark and (mark in seen or not drawn):
            continue
        if mark:
            seen.add(mark)
            lefts, bottoms, rights, tops = zip(*inks[mark], strict=True)
            ink = (min(lefts), min(bottoms), max(rights), max(tops))
            yield (last := Cluster(characters.run(drawn[0], mark[1]), ink, has_actual_text=True))
        elif drawn:
            for _, same_place in groupby(drawn, characters.origin):
                glyph = list(same_place)
                run = characters.run(glyph[0], _letters([characters.text[at] for at in glyph]))
                yield (last := Cluster(run, characters.ink(glyph[0])))
        elif last:  # PDFium leaves out an object that is only a space.
            yield Cluster(last.run._replace(text=" "), last.ink)


def _bounds(text_object: Any) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(text_object, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _letters(glyph: Sequence[str]) -> str:
    """A glyph's letters in reading order.

    PDFium mostly reverses the letters of a right-to-left ligature. Lam and alif join only in one order.
    """
    text = "".join(glyph).replace("\ufffe", "-")
    if not RIGHT_TO_LEFT.search(text):
        return text
    letters = "".join([*filterfalse(combining, reversed(text)), *filter(combining, text)])
    return str(regex.sub("^([اآأإ])ل(?!\\p{L})", r"ل\1", letters))


def _begins_line(cluster: Run, last: Run) -> bool:
    drop_ems = (last.y - cluster.y) / (max(cluster.size, last.size) or 1)
    goes_back = cluster.x < last.x - last.size
    return abs(drop_ems) > _FURTHEST_IN_LINE_EMS or (goes_back and drop_ems > _NEXT_LINE_EMS)


def _as_line(clusters: Sequence[Run], page_width: float) -> Line:
    text = "".join(cluster.text for cluster in clusters)
    if len(RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text)):
        # Mirrored, so that an indent is still a larger x.
        mirrored = [cluster._replace(x=page_width - cluster.x) for cluster in reversed(clusters)]
        clusters = _with_stretches_reversed(mirrored, _LEFT_TO_RIGHT, RIGHT_TO_LEFT)
    else:
        clusters = _with_stretches_reversed(clusters, RIGHT_TO_LEFT, _LEFT_TO_RIGHT)
    runs = (list(run) for _, run in groupby(clusters, lambda cluster: (cluster.font, cluster.size)))
    return Line(tuple(run[0]._replace(text="".join(cluster.text for cluster in run)) for run in runs))


def _with_stretches_reversed(clusters: Sequence[Run], against: Any, along: Any) -> list[Run]:
    """Turn back the words and numbers that run against their line's direction."""
    kinds = "".join("x" if against.search(c.text) else "o" if along.search(c.text) else " " for c in clusters)
    turned = list(clusters)
    for stretch in regex.finditer("x(?: *x)+", kinds):
        turned[stretch.start() : stretch.end()] = reversed(clusters[stretch.start() : stretch.end()])
    return turned
