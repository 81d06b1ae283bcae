"""The text that models are measured on, with all that does not depend on the model worked out once."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from saslm.bpc.baselines import Cost, ngram_cost, xz_cost
from saslm.bpc.blocks import Corpus, Source, in_blocks, read_texts
from saslm.bpc.layout import bare_lines
from saslm.bpc.scripts import Shown, in_script
from saslm.files.bundled import FIXTURES
from saslm.files.corpus import Document
from saslm.files.decode import AnyPath, read_text
from saslm.text.schemes import resolve_scheme

if TYPE_CHECKING:
    from saslm.baselines.corpus import Ngram


@dataclass(frozen=True)
class PreparedText:
    """`scheme` is the text's own, where the user named it. `priming` is text that a second xz reads first."""

    corpus: Corpus
    scheme: str | None = None
    ngram: "Ngram | None" = None
    priming: Sequence[str] = ()
    _shown: dict[str | None, Shown] = field(default_factory=dict, init=False, repr=False)
    _parts: dict[str, "PreparedText"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def baselines(self) -> list[Cost]:
        costs = [xz_cost(self.corpus)]
        if self.priming:
            costs.append(xz_cost(self.corpus, self.priming))
        if self.ngram:
            costs.append(ngram_cost(self.corpus, self.ngram, self.scheme and resolve_scheme(self.scheme)))
        return costs

    @cached_property
    def lines(self) -> "PreparedText | None":
        """A sample of its lines without their layout, if it has any."""
        return PreparedText(sample, self.scheme) if (sample := bare_lines(self.corpus)) else None

    def shown(self, model_scheme: str | None) -> Shown:
        if model_scheme not in self._shown:
            self._shown[model_scheme] = in_script(self.corpus, model_scheme, self.scheme)
        return self._shown[model_scheme]

    def part(self, corpus: Corpus) -> "PreparedText":
        """Some of this text, with the same kinds of baseline. A run's checkpoints all ask for one part."""
        return self._parts.setdefault(corpus.digest, replace(self, corpus=corpus))


def bundled_pieces(language: str) -> list[Document]:
    """A language's bundled text. Each line is a document, so that layout decides nothing."""
    lines = read_text(FIXTURES / "text" / f"{language}.txt").splitlines()
    return [Document(f"{language}-{number}", line) for number, line in enumerate(lines, 1) if line]


def prepare_text(
    texts: Source,
    *,
    scheme: str | None = None,
    train_corpus: AnyPath | Iterable[AnyPath] | None = None,
    corpus_field: str | None = None,
) -> PreparedText:
    """Read a text for `measure_bpc`, which can then be called on it for one model after another."""
    corpus = in_blocks(read_texts(texts))
    paths = [train_corpus] if isinstance(train_corpus, str | os.PathLike) else list(train_corpus or ())
    if not paths:
        return PreparedText(corpus, scheme)

    from saslm.baselines.corpus import fit_ngram

    return PreparedText(corpus, scheme, fit_ngram(paths, field=corpus_field))
