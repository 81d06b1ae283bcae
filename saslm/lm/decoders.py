"""Ways to get the next token's logits for a batch of growing sequences, from the fastest to the plainest."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import torch

from saslm.lm.fast.trees import Request, Tree
from saslm.lm.forward import all_logits, keywords_of
from saslm.lm.hub import is_out_of_memory
from saslm.lm.model import LanguageModel
from saslm.lm.seq2seq import TargetDecoder

_RELATIVE_TOLERANCE = {"float32": 1e-3, "float64": 1e-3}
_HALF_PRECISION_TOLERANCE = 0.1


class Decoder(Protocol):
    """One batch. `start` and `step` give logits of shape (rows, vocabulary)."""

    def __init__(self, model: LanguageModel) -> None: ...

    def start(self, prompts: Sequence[list[int]], max_new_tokens: int) -> torch.Tensor: ...

    def drop(self, row: int) -> None:
        """Forget a finished row. The last row takes its place, which moves the least memory."""

    def step(self, tokens: Sequence[int]) -> torch.Tensor: ...

    def bytes_per_token(self) -> int:
        """Roughly the memory that each token of a batch needs; known once it has started."""


def swap_out(rows: list[Any], row: int) -> None:
    rows[row] = rows[-1]
    rows.pop()


class Uncached:
    """Reads every sequence again for each token. Any model can do this."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model

    def start(self, prompts: Sequence[list[int]], max_new_tokens: int) -> torch.Tensor:
        self.rows = [list(prompt) for prompt in prompts]
        return self._logits()

    def drop(self, row: int) -> None:
        swap_out(self.rows, row)

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        for row, token in zip(self.rows, tokens, strict=True):
            row.append(token)
        return self._logits()

    def bytes_per_token(self) -> int:
        return 8 * self.model.vocab_size + (1 << 16)

    def _logits(self) -> torch.Tensor:
        width = max(map(len, self.rows))
        logits = all_logits(self.model, torch.tensor([row + [0] * (width - len(row)) for row in self.rows]))
        return logits[range(len(self.rows)), [len(row) - 1 for row in self.rows]]


class _Forward:
    """A transformers model's cached forward pass."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.takes, self.cache_name = keywords_of(model)

    def __call__(
        self, ids: Sequence[list[int]], cache: Any, **extra: torch.Tensor
    ) -> tuple[torch.Tensor, Any]:
        logits, cache = self.last_logits(1, ids, cache, **extra)
        return logits[:, 0], cache

    def last_logits(
        self, count: int, ids: Sequence[list[int]], cache: Any, **extra: torch.Tensor
    ) -> tuple[torch.Tensor, Any]:
        tensors = {"input_ids": torch.tensor(ids), **extra}
        inputs = {name: tensor.to(self.model.device) for name, tensor in tensors.items()}
        options = {**inputs, self.cache_name: cache, "use_cache": True, "logits_to_keep": count}
        output = self.model.module(**{name: value for name, value in options.items() if name in self.takes})
        return output.logits[:, -count:], getattr(output, self.cache_name)


class OwnCaches:
    """Each row with the model's own kind of cache. For recurrent and hybrid models, which padding upsets."""

    def __init__(self, model: LanguageModel) -> None:
        self.forward = _Forward(model)

    def start(self, prompts: Sequence[list[int]], max_new_tokens: int) -> torch.Tensor:
        self.caches: list[Any] = [None] * len(prompts)
        return self._feed(prompts)

    def drop(self, row: int) -> None:
        swap_out(self.caches, row)

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        return self._feed([[token] for token in tokens])

    def bytes_per_token(self) -> int:
        return 1 << 30  # Rows run one by one, so a larger batch would gain nothing.

    def _feed(self, rows: Sequence[list[int]]) -> torch.Tensor:
        outputs = [self.forward([ids], cache) for ids, cache in zip(rows, self.caches, strict=True)]
        self.caches = [cache for _, cache in outputs]
        return torch.cat([logits for logits, _ in outputs])


class SharedCache:
    """All rows in one left-padded cache of keys and values.

    Prompts are read one by one, each from where it parts from the one before: no padding is computed, and
    the instruction and worked examples that they share are read once.
    """

    def __init__(self, model: LanguageModel) -> None:
        self.forward = _Forward(model)

    def start(self, prompts: Sequence[list[int]], max_new_tokens: int) -> torch.Tensor:
        from transformers import DynamicCache

        from saslm.lm.fast.batch_cache import BatchLayer

        self.lengths = [len(prompt) for prompt in prompts]
        width, logits = max(self.lengths), []
        single, self.cache = DynamicCache(), DynamicCache()
        previous: list[int] = []
        for row, prompt in enumerate(prompts):
            shared = _shared_tokens(previous, prompt[:-1])
            if shared < len(previous):
                single = single if shared else DynamicCache()
                single.crop(shared - len(previous))
            mask = torch.ones(1, len(prompt), dtype=torch.long)
            logits.append(self.forward([prompt[shared:]], single, attention_mask=mask)[0])
            if not row:
                self.cache.layers = [
                    BatchLayer(layer, len(prompts), width, max_new_tokens) for layer in single.layers
                ]
            for layer, source in zip(self.cache.layers, single.layers, strict=True):
                layer.place(row, source)
            previous = prompt
        return torch.cat(logits)

    def drop(self, row: int) -> None:
        width = max(self.lengths)
        swap_out(self.lengths, row)
        for layer in self.cache.layers:
            layer.drop(row, spare_columns=width - max(self.lengths, default=0))

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        positions = torch.tensor(self.lengths).unsqueeze(1)
        self.lengths = [length + 1 for length in self.lengths]
        mask = (torch.arange(max(self.lengths)).flip(0) <= positions).long()
        ids = [[token] for token in tokens]
        return self.forward(ids, self.cache, attention_mask=mask, position_ids=positions)[0]

    def bytes_per_token(self) -> int:
        return sum(layer.keys[0, :, 0].nbytes + layer.values[0, :, 0].nbytes for layer in self.cache.layers)


def _shared_tokens(first: list[int], second: list[int]) -> int:
    parting = (place for place, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(parting, min(len(first), len(second)))


def cached_scores(model: LanguageModel, chains: Sequence[Tree]) -> Iterator[dict[Request, float]]:
    """The scores of chains that share a context, which is read once. The model must suit `SharedCache`."""
    from transformers import DynamicCache

    forward, cache, trunk = _Forward(model), DynamicCache(), chains[0].trunk
    first, _ = forward(
        [chains[0].tokens[:trunk]], cache, attention_mask=torch.ones(1, trunk, dtype=torch.long)
    )
    for chain in chains:
        logits = first
        if branch := chain.tokens[trunk:]:
            mask = torch.ones(1, len(chain), dtype=torch.long)
            logits = torch.cat(
                [first, forward.last_logits(len(branch), [branch], cache, attention_mask=mask)[0][0]]
            )
            cache.crop(-len(branch))
        table = torch.log_softmax(logits, -1, dtype=torch.float32).cpu()
        yield {
            request: float(table[range(len(path)), list(request.continuation)].double().sum())
            for request, path in chain.paths.items()
        }


def choose_decoder(model: LanguageModel) -> tuple[type[Decoder], int]:
    """The fastest decoder that agrees with the plain one on a small trial, and its bytes for each token."""
    if model.kind == "encoder-decoder":
        return TargetDecoder, TargetDecoder(model).bytes_per_token()
    if "decoder" not in model.memo:
        cached: list[type[Decoder]] = [SharedCache, OwnCaches] if model.is_transformers else []
        trials = ((kind, _trial(model, kind)) for kind in cached)
        plain = (Uncached, Uncached(model).bytes_per_token())
        model.memo["decoder"] = next(((kind, size) for kind, size in trials if size), plain)
    chosen: tuple[type[Decoder], int] = model.memo["decoder"]
    return chosen


def _trial(model: LanguageModel, kind: type[Decoder]) -> int | None:
    """The decoder's bytes for each token, or None if it fails or gives other logits."""

    def logits_of(decoder: Decoder) -> torch.Tensor:
        started = decoder.start([[1, 2, 3, 4, 5, 6, 7], [1, 2, 8, 9, 3], [4, 2]], 2)
        stepped = decoder.step([5, 6, 7])
        decoder.drop(0)
        return torch.cat([started, stepped, decoder.step([8, 9])]).float().nan_to_num(neginf=0)

    try:
        decoder = kind(model)
        found, expected = logits_of(decoder), logits_of(Uncached(model))
    except Exception as error:  # A model may object to a cache that it does not expect in any way at all.
        if is_out_of_memory(error):
            raise
        return None
    spread = expected.std(-1).mean()
    tolerance = _RELATIVE_TOLERANCE.get(model.dtype, _HALF_PRECISION_TOLERANCE)
    return (
        decoder.bytes_per_token() if (found - expected).abs().mean(-1).max() <= tolerance * spread else None
    )
