"""A loaded model with its tokenizer. Importing this does not import torch."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from saslm.errors import InputError
from saslm.lm.frames import Frame
from saslm.lm.hub import LESS_MEMORY, is_out_of_memory
from saslm.lm.tokenizer import TextTokenizer

Kind = Literal["causal", "masked", "encoder-decoder"]

METHODS = {"causal": "causal", "masked": "pll-word-l2r", "encoder-decoder": "encoder-decoder"}
_NO_BITS = {
    "masked": "a masked model, which sees both sides of each token and gives a whole text no probability",
    "encoder-decoder": "an encoder-decoder model, which gives a text a probability only given a source text",
}
_NO_FRAME = Frame()


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """A loaded model. `window` is the most tokens that it takes at once.

    `is_transformers` says whether `module` takes a transformers model's keywords. `wants_targets` marks
    a class such as nanoGPT's, which gives every position's logits only when it is handed targets.
    `add_start_token` opens every context with the start token, even if the tokenizer does not. It is
    None until it is given or found.
    `frame` holds the special tokens that the other two kinds of model expect instead.
    `code_hash` is of the user's own code, where that built the model, and `tokenizer_folder` names the
    run's folder, where the checkpoint had no tokenizer of its own. `needs_autocast` marks a model in memory
    that runs only under the autocast that it came with, as float32 weights with FlashAttention do.
    """

    name: str
    module: Any
    tokenizer: TextTokenizer
    window: int
    vocab_size: int
    device: str
    dtype: str
    is_transformers: bool
    wants_targets: bool = False
    revision: str | None = None
    add_start_token: bool | None = None
    kind: Kind = "causal"
    frame: Frame = _NO_FRAME
    code_hash: str | None = None
    tokenizer_folder: str | None = None
    needs_autocast: bool = False

    def __repr__(self) -> str:
        return f"<LanguageModel {self.name}, {self.dtype} on {self.device}>"

    @cached_property
    def weights_hash(self) -> str:
        """Of the weights themselves, so that a checkpoint overwritten in place counts as another model."""
        return _hash_weights(self.module)

    @cached_property
    def short_rope_tokens(self) -> int:
        """The longest row that gets the usual positions.

        LongRoPE (Phi-3) changes every position in a batch once any row is longer, so rows on the two sides
        of this length must not be run together.
        """
        config = self.module.config.get_text_config() if self.is_transformers else None
        rope = getattr(config, "rope_parameters", None) or getattr(config, "rope_scaling", None) or {}
        for own in (rope, *rope.values()):  # Each type of layer may have its own.
            if isinstance(own, dict) and "long_factor" in own:
                name = "original_max_position_embeddings"
                return min(self.window, own.get(name) or getattr(config, name))
        return self.window

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What has been found out about this model, such as which fast paths it honours."""
        return {}


def describe(model: LanguageModel) -> dict[str, Any]:
    """All about the model that could change a number, for a result's `settings`."""
    tokenizer = model.tokenizer
    rare = {name: getattr(model, name) for name in ("code_hash", "tokenizer_folder", "needs_autocast")}
    return {
        "model": model.name,
        "revision": model.revision,
        "model_hash": model.weights_hash,
        "tokenizer_hash": tokenizer.fingerprint,
        "window": model.window,
        "dtype": model.dtype,
        "device": model.device.partition(":")[0],
        "start_token": tokenizer.start_token,
        "start_token_source": tokenizer.start_source,
        "adds_start_token": tokenizer.adds_start,
        "add_start_token": bool(model.add_start_token),
        "contexts_open_with_start": opens_with_start(model),
        "method": METHODS[model.kind],
        "source_language": model.frame.source_language,
        "target_language": model.frame.target_language,
        **{name: value for name, value in rare.items() if value},
    }


def opens_with_start(model: LanguageModel) -> bool:
    """Whether a context is fed after the start token. The empty context always is that token."""
    own = model.tokenizer
    return model.kind != "causal" or bool(model.add_start_token) or own.adds_start or own.encodes_start


def require_causal(model: LanguageModel) -> None:
    if model.kind != "causal":
        cause = f"bits per character cannot be measured for {_NO_BITS[model.kind]}"
        raise InputError(cause, "Use `saslm score`, which can rank options with it.", path=model.name)


def check_ids(model: LanguageModel, rows: Iterable[Sequence[int]]) -> None:
    """A tokenizer may have special tokens that the model lacks. Only those that are used must fit."""
    if (highest := max((max(row, default=0) for row in rows), default=0)) >= model.vocab_size:
        cause = f"the tokenizer gives id {highest}, beyond the model's vocabulary of {model.vocab_size}"
        raise InputError(cause, "Give the tokenizer that it was trained with.")


@contextmanager
def running(model: LanguageModel) -> Iterator[None]:
    """Evaluation mode without gradients, autocast or TF32. Each submodule's mode is put back afterwards."""
    import torch

    from saslm.lm.precision import without_autocast, without_tf32

    modes = [(part, part.training) for part in model.module.modules()]
    model.module.eval()
    try:
        uncast = nullcontext() if model.needs_autocast else without_autocast(model.module)
        with torch.no_grad(), uncast, without_tf32():
            yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        # A batch is halved where it runs. This is a pass that cannot be, such as the trial of a fast path.
        raise InputError("out of memory on a single pass of the model", LESS_MEMORY) from None
    finally:
        for part, training in modes:
            part.training = training


def _hash_weights(module: Any) -> str:
    from concurrent.futures import ThreadPoolExecutor

    import torch

    def hash_tensor(tensor: torch.Tensor) -> bytes:
        return hashlib.sha256(
            tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data
        ).digest()

    def hash_part(part: torch.nn.Module) -> bytes:
        tensors = [*part.parameters(recurse=False), *part.buffers(recurse=False)]
        if not any(tensor.is_meta for tensor in tensors):
            return b"".join(map(hash_tensor, tensors))
        from accelerate.utils import align_module_device

        with align_module_device(part, "cpu"):  # Weights that --device-map left on disk.
            return b"".join(map(hash_tensor, part.parameters(recurse=False)))

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return hashlib.sha256(b"".join(pool.map(hash_part, module.modules()))).hexdigest()[:16]
