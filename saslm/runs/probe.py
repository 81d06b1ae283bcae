"""What a few bundled lines cost a model, in each language and script."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from saslm.errors import InputError
from saslm.files.bundled import FIXTURES
from saslm.lm.fast.trees import Request
from saslm.lm.model import LanguageModel
from saslm.lm.respelling import respelling_for
from saslm.text.schemes import SCHEMES, transliterate

# Many small models were trained on rows no longer than this, whatever window they state.
ROW_TOKENS = 64
OVERLAP_TOKENS = 8
# A character-level model's alphabet may lack a rare letter.
LEAST_SHARE_OF_LINES = 0.75

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Line:
    """`letter_bits` is what the frequencies of its letters need, in the script that the file has it in."""

    text: str
    ids: Ids
    letter_bits: float


@dataclass(frozen=True)
class Sample:
    """The lines that a tokenizer can write, in one language and script. `bits` is the model's for them."""

    language: str
    scheme: str | None
    lines: tuple[Line, ...]
    bits: float = math.inf

    @property
    def tokens(self) -> int:
        return sum(len(line.ids) for line in self.lines)

    @property
    def text(self) -> str:
        return "".join(line.text for line in self.lines)

    def share(self, amount: float) -> float:
        """An amount for these lines over their `letter_bits`, which compares across scripts and languages."""
        return amount / sum(line.letter_bits for line in self.lines)

    @property
    def cost(self) -> float:
        return self.share(self.bits)

    @property
    def length(self) -> float:
        return self.share(self.tokens)

    def opening(self, count: int) -> "Sample":
        return replace(self, lines=self.lines[:count])


def samples_for(model: LanguageModel) -> list[Sample]:
    """A sample for each language, and each script of Sanskrit, that the tokenizer can write."""
    samples, spelt = [], respelling_for(model.tokenizer)
    for (language, scheme), lines in _bundled_lines().items():
        kept = [Line(spelt(text), ids, bits) for text, bits in lines if (ids := _ids(model, spelt(text)))]
        if len(kept) >= LEAST_SHARE_OF_LINES * len(lines):
            samples.append(Sample(language, scheme, tuple(kept)))
    return samples


def with_bits(model: LanguageModel, samples: Sequence[Sample]) -> list[Sample]:
    """The samples with their bits, each line being read by itself. One that gives NaN keeps infinite bits."""
    start = () if model.tokenizer.start_index is None else (model.tokenizer.start_index,)
    size = min(ROW_TOKENS, model.window)
    rows = [[row for line in sample.lines for row in _rows(start, line.ids, size)] for sample in samples]
    # With no start token, a line's first token can only be guessed.
    guessed = 0.0 if start else math.log2(model.vocab_size)
    return [
        sample if math.isnan(bits) else replace(sample, bits=bits + guessed * len(sample.lines))
        for sample, bits in zip(samples, _bits(model, rows), strict=True)
    ]


def bits_with_and_without_start(model: LanguageModel, sample: Sample) -> tuple[float, float]:
    """The bits for the later part of some passages, after the start token and with nothing before them.

    The opening words are not counted: any model predicts those better once it knows that they open a text.
    """
    lines, size = sample.lines, min(ROW_TOKENS, model.window)
    passages = [
        _ids(model, f"{first.text} {second.text}")[:size] or first.ids[:size]
        for first, second in zip(lines[::2], lines[1::2], strict=False)
    ]
    rows = [
        [Request(start + ids[: len(ids) // 2], ids[len(ids) // 2 :]) for ids in passages if ids[1:]]
        for start in ((model.tokenizer.start_id,), ())
    ]
    after_start, bare = _bits(model, rows)
    return after_start, bare


@cache
def _bundled_lines() -> dict[tuple[str, str | None], list[tuple[str, float]]]:
    """Each line with its letter bits, by language and script."""
    rows = [row.split("\t") for row in (FIXTURES / "text" / "probe.tsv").read_text("utf-8").splitlines()]
    found: dict[tuple[str, str | None], list[tuple[str, float]]] = {}
    for language in dict.fromkeys(language for language, _ in rows):
        lines = [text for its_language, text in rows if its_language == language]
        counts = Counter("".join(lines))
        bits = [sum(math.log2(counts.total() / counts[letter]) for letter in line) for line in lines]
        for scheme in SCHEMES if language == "sanskrit" else (None,):
            texts = [transliterate(line, "devanagari", scheme) if scheme else line for line in lines]
            found[language, scheme] = list(zip(texts, bits, strict=True))
    return found


def _ids(model: LanguageModel, text: str) -> Ids:
    """The text's tokens with no start token, or none if the model cannot be given the text whole."""
    tokenizer = model.tokenizer
    if not tokenizer.represents(text):
        return ()
    ids = tuple(tokenizer.encode(text))[tokenizer.encodes_start :]
    return ids if max(ids, default=0) < model.vocab_size else ()


def _rows(start: Ids, ids: Ids, size: int) -> Iterable[Request]:
    """Requests of at most `size` tokens, which between them score a line."""
    done = 0 if start else 1
    while done < len(ids):
        context = start + ids[max(0, done - min(OVERLAP_TOKENS, size // 2)) : done]
        scored = ids[done : done + size + 1 - len(context)]
        yield Request(context, scored)
        done += len(scored)


def _bits(model: LanguageModel, groups: Sequence[Sequence[Request]]) -> list[float]:
    from saslm.lm.likelihood import sequence_logprobs

    try:
        nats = iter(sequence_logprobs(model, [request for group in groups for request in group]))
    except InputError:  # It may still take the user's own items. If not, scoring those will say why.
        return [math.nan] * len(groups)
    return [-sum(next(nats) for _ in group) / math.log(2) for group in groups]
