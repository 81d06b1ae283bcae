"""A text without its layout, and whether models keep their order on it.

A trained model is sure of the layout that it saw. Other line ends and verse numbers can cost it more than
they cost a model that has learnt little.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import regex

from saslm.bpc.blocks import Corpus, cuts, evenly
from saslm.files.corpus import Document

# The sample is this share of the text's characters, within these bounds.
SAMPLE_SHARE, FEWEST_SAMPLE_CHARS, MOST_SAMPLE_CHARS = 1 / 8, 4000, 50_000
LONGEST_LINE_CHARS = 400  # a longer line is cut, so that a few paragraphs cannot fill the sample
LEAST_SHARE_NUMBERED = 0.5

_LETTERS = regex.compile(r"\p{L}(?:.*[\p{L}\p{M}])?")
_NUMBERED = regex.compile(r"\A\P{L}*\d|\d[^\p{L}\d]*\Z")


def lines_of(corpus: Corpus) -> Iterator[tuple[int, Document]]:
    """Each line that is not blank, as a document of its own, after the place of the one that holds it."""
    for owner, document in enumerate(corpus.documents):
        for number, line in enumerate(document.text.split("\n"), 1):
            if line.strip():
                yield owner, replace(document, id=f"{document.id}:{number}", text=line)


def bare_lines(corpus: Corpus) -> Corpus | None:
    """Lines from all through the text, each from its first letter to its last. None if it has no layout.

    Documents have a layout if one has a line end, or if most open or close with a number.
    """
    texts = [document.text for document in corpus.documents]
    if not any("\n" in text for text in texts):
        numbered = sum(bool(_NUMBERED.search(text)) for text in texts)
        if numbered <= LEAST_SHARE_NUMBERED * len(texts):
            return None
    lines = [
        (line, found[0][: cuts(found[0][: 2 * LONGEST_LINE_CHARS], LONGEST_LINE_CHARS)[0]])
        for _, line in lines_of(corpus)
        if (found := _LETTERS.search(line.text))
    ]
    if not lines:
        return None
    wanted = min(MOST_SAMPLE_CHARS, max(FEWEST_SAMPLE_CHARS, SAMPLE_SHARE * sum(corpus.chars)))
    count = int(len(lines) * wanted / sum(len(letters) for _, letters in lines))
    sample = [replace(line, text=letters) for line, letters in evenly(lines, count)]
    return Corpus(sample, [[len(line.text)] for line in sample], False)


def order_changes(as_given: float, by_line: float) -> bool:
    """Whether two gaps between the same models, in bits per character, favour different ones."""
    return min(as_given, by_line) < -1e-6 and max(as_given, by_line) > 1e-6


def rival_by_line(bpc: Mapping[str, tuple[float, float]]) -> tuple[str, str] | None:
    """The best model as given and the best line by line, if they differ. `bpc` has each one's two figures."""
    if not bpc:
        return None
    first, second = min(bpc, key=lambda name: bpc[name][0]), min(bpc, key=lambda name: bpc[name][1])
    gaps = (one - other for one, other in zip(bpc[first], bpc[second], strict=True))
    return (first, second) if order_changes(*gaps) else None


def both_orders(bpc: Mapping[str, tuple[float, float]], first: str, second: str) -> str:
    """The clause that shows two models' figures under both readings. `first` leads as given."""
    (given, lines), (other_given, other_lines) = bpc[first], bpc[second]
    return (
        f"{first} leads {second} on the text as given ({given:.3f} against {other_given:.3f} bits per "
        f"character), but trails it line by line ({lines:.3f} against {other_lines:.3f})"
    )
