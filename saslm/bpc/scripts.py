"""The text in the script that a model reads. Characters are still counted on the text as given."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from unicodedata import normalize

import regex

from saslm.bpc.blocks import Corpus, pieces
from saslm.errors import InputError
from saslm.files.corpus import Document
from saslm.lm.rolling import Change
from saslm.text.schemes import detect_scheme, resolve_scheme, to_model_scheme, transliterate

_WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")


@dataclass(frozen=True)
class Shown:
    """What a model reads, block for block. `changes` has, by document, a word that cannot be told again."""

    corpus: Corpus
    scheme: str | None
    changes: dict[str, Change]
    share_of_words_changed: float = 0.0
    converted_to: str | None = None  # `scheme`, unless the text was in it already


def paired_schemes(model_scheme: str | Sequence[str] | None, count: int) -> list[str | None]:
    """Each model's scheme: one serves them all, or several pair with them in order."""
    names = [model_scheme] if isinstance(model_scheme, str) else model_scheme or ()
    schemes: list[str | None] = [resolve_scheme(name) for name in names] or [None]
    if len(schemes) not in (1, count):
        cause = f"--model-scheme is given {len(schemes)} times, for {count} to measure"
        raise InputError(cause, "Give it once for all, or once for each in order.")
    return schemes * (count // len(schemes))


def in_script(corpus: Corpus, model_scheme: str | None, scheme: str | None) -> Shown:
    if model_scheme is None:
        return Shown(corpus, None, {})
    documents, all_ends = [], []
    changes: dict[str, Change] = {}
    sources, changed_words = _sources(corpus.documents, scheme), 0
    for document, ends, source in zip(corpus.documents, corpus.ends, sources, strict=True):
        text = _converted(document.text, model_scheme, source)
        if text == document.text:
            documents.append(document)
            all_ends.append(list(ends))
            continue
        blocks = pieces(document.text, ends[:-1])
        inner = accumulate(len(_converted(block, model_scheme, source)) for block in blocks)
        documents.append(replace(document, text=text))
        all_ends.append([*(min(end, len(text)) for end in inner), len(text)])
        counts = Counter(_WORD.findall(document.text))
        for change in _lost_words(counts, model_scheme, source or detect_scheme(document.text)):
            changes.setdefault(document.id, change)
            changed_words += counts[change.text]
    if documents == list(corpus.documents):
        return Shown(corpus, model_scheme, {})
    words = sum(len(_WORD.findall(document.text)) for document in corpus.documents)
    shown = Corpus(documents, all_ends, corpus.by_block)
    return Shown(shown, model_scheme, changes, changed_words / max(1, words), converted_to=model_scheme)


def _converted(text: str, model_scheme: str, source: str | None) -> str:
    return normalize("NFC", to_model_scheme(text, model_scheme, source))


def _sources(documents: Sequence[Document], scheme: str | None) -> list[str | None]:
    """Each document's scheme. One line of ASCII fits several, so the whole of its file decides."""
    if scheme:
        return [resolve_scheme(scheme)] * len(documents)
    sources: list[str | None] = []
    for _, group in groupby(documents, lambda document: document.path):
        texts = [document.text for document in group]
        sample = "\n".join(text for text in texts if text.isascii())[:20_000]
        romanised = detect_scheme(sample) if to_model_scheme(sample, "devanagari") != sample else None
        sources += [romanised if text.isascii() else None for text in texts]
    return sources


def _lost_words(words: Iterable[str], model_scheme: str, source: str) -> Iterator[Change]:
    """The words that do not come back: conversion drops accents and joiners, and mends slips."""
    for word in words:
        shown = to_model_scheme(word, model_scheme, source)
        if shown != word and (back := normalize("NFC", transliterate(shown, model_scheme, source))) != word:
            yield Change(word, back, f"conversion to {model_scheme}")
