"""One model on one text: the bits and tokens of each block."""

import math
from dataclasses import dataclass
from itertools import pairwise

from saslm.bpc.blocks import Corpus
from saslm.bpc.window import fitted_bits
from saslm.errors import InputError
from saslm.lm.load import with_window
from saslm.lm.model import LanguageModel, require_causal
from saslm.lm.rolling import Change, Tokens, Windows, add_document, block_bits, text_encoder, window_reader
from saslm.lm.tokenizer import TextTokenizer
from saslm.progress import Progress, no_progress

# Attention can take memory in the square of the window: tens of gigabytes at a modern model's full length.
MAX_DEFAULT_WINDOW = 4096
SHORT_DOCUMENT_CHARS = 300


@dataclass(frozen=True)
class Measured:
    """`changes` has, by document, the first thing that the tokenizer did not give back.

    `shorter_window` is set where one was found and used. `line_bits` are those of the text's bare lines.
    """

    bits: list[float]
    tokens: list[int]
    changes: dict[str, Change]
    shorter_window: int | None = None
    line_bits: float | None = None


def check_windows(window: int | None, stride: int | None, lm_eval: bool = False) -> None:
    """The mistakes that show without a model."""
    if any(size is not None and size < 1 for size in (window, stride)):
        raise InputError("a window and a stride are at least 1 token", "Raise it.")
    if lm_eval and stride:
        raise InputError("lm-eval's windows have no stride", "Leave out --stride or --lm-eval-windows.")
    if window and stride and stride > window:
        cause = f"--stride {stride} is more than the window of {window} tokens, so text would be skipped"
        raise InputError(cause, f"Give at most {window}.")


def windows_for(model: LanguageModel, window: int | None, stride: int | None, lm_eval: bool) -> Windows:
    """lm-eval's windows keep lm-eval's default, which is the model's own length."""
    require_causal(model)
    try:
        size = with_window(model, window).window
        if not window and not lm_eval:
            size = min(size, max(MAX_DEFAULT_WINDOW, stride or 0))
        check_windows(size, stride, lm_eval)
        _ = model.tokenizer.start_id  # Raises where there is none.
    except InputError as error:
        raise error.at(model.name) from None
    return Windows(size, stride or size, lm_eval)


def tokenize(
    tokenizer: TextTokenizer, corpus: Corpus, *, special_tokens: bool = False
) -> tuple[Tokens, dict[str, Change]]:
    tokens, changes = Tokens(), {}
    encode = text_encoder(tokenizer, special_tokens=special_tokens)
    for document, ends in zip(corpus.documents, corpus.ends, strict=True):
        try:
            change = add_document(tokens, tokenizer, encode, document.text, ends)
        except InputError as error:
            raise error.at(document.path or document.id, document.line) from None
        if change:
            changes[document.id] = change
    return tokens, changes


def measure(
    model: LanguageModel,
    corpus: Corpus,
    windows: Windows,
    batch_size: int | None = None,
    progress: Progress = no_progress,
    *,
    may_shorten: bool = False,
) -> Measured:
    tokens, changes = tokenize(model.tokenizer, corpus, special_tokens=windows.lm_eval)
    if (largest := max(tokens.ids, default=0)) >= model.vocab_size:
        cause = f"the tokenizer gives id {largest}, beyond the model's vocabulary of {model.vocab_size}"
        raise InputError(cause, "Give the tokenizer that it was trained with.", path=model.name)
    if may_shorten:
        is_short = max(corpus.by_document(corpus.chars)) <= SHORT_DOCUMENT_CHARS
        with window_reader(model, tokens, batch_size, progress) as read:
            bits, size = fitted_bits(read, tokens, windows, is_short=is_short)
    else:
        bits, size = block_bits(model, tokens, windows, batch_size=batch_size, progress=progress), None
    for document, total in zip(corpus.documents, corpus.by_document(bits), strict=True):
        if not math.isfinite(total):
            found = "NaN" if math.isnan(total) else "a probability of 0"
            cause = f"the model gives {found} in document {document.id!r}"
            raise InputError(cause, "Check its weights, and try --dtype float32.", path=model.name)
    ends = tokens.block_ends
    return Measured(bits, [end - begin for begin, end in pairwise([0, *ends])], changes, size)
