"""The lines that every tokenizer gives back, on which models that lose some text can still be ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from saslm.bpc.blocks import Corpus, in_blocks
from saslm.bpc.layout import lines_of
from saslm.bpc.measure import tokenize
from saslm.bpc.scripts import in_script
from saslm.files.corpus import Document
from saslm.lm.tokenizer import TextTokenizer

# A tokenizer, and the script in which it is shown the text.
Reader = tuple[TextTokenizer, str | None]


@dataclass(frozen=True)
class KeptLines:
    """`lines` and `lines_left_out` do not count blank ones."""

    corpus: Corpus
    lines: int
    lines_left_out: int


def whole_lines(corpus: Corpus, readers: Sequence[Reader], scheme: str | None) -> KeptLines | None:
    """The documents without the lines that any reader changes, or None if nothing is left.

    Where a reader loses the line ends too, each line becomes a document of its own.
    """
    lines = list(lines_of(corpus))
    lost = _changed([line for _, line in lines], readers, scheme)
    kept = [pair for place, pair in enumerate(lines) if place not in lost]
    if not kept:
        return None
    documents = [
        replace(corpus.documents[owner], text="\n".join(line.text for _, line in group))
        for owner, group in groupby(kept, lambda pair: pair[0])
    ]
    if _changed(documents, readers, scheme):
        documents = [line for _, line in kept]
    return KeptLines(in_blocks(documents), len(kept), len(lost))


def _changed(documents: Sequence[Document], readers: Sequence[Reader], scheme: str | None) -> set[int]:
    """The places of the documents that do not come back. A conversion that all share favours none."""
    numbered = in_blocks([replace(document, id=str(place)) for place, document in enumerate(documents)])
    shown = {target: in_script(numbered, target, scheme) for target in {target for _, target in readers}}
    changed: set[str] = set()
    for tokenizer, target in readers:
        changed.update(
            tokenize(tokenizer, shown[target].corpus)[1], shown[target].changes if len(shown) > 1 else ()
        )
    return set(map(int, changed))
