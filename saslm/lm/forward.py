"""The plain forward pass, which every kind of model has."""

import inspect
from collections.abc import Mapping
from typing import Any

import torch

from saslm.errors import InputError
from saslm.lm.hub import first_line, is_out_of_memory
from saslm.lm.model import LanguageModel


def all_logits(model: LanguageModel, ids: torch.Tensor) -> torch.Tensor:
    """Logits of shape (batch, tokens, vocabulary). Pad on the right: no causal model can see that."""
    ids = ids.to(model.device)
    if ids.shape[1] == 1 < model.window and not model.is_transformers:  # nanochat refuses a single token.
        return all_logits(model, ids.repeat(1, 2))[:, :1]
    try:
        if model.kind == "encoder-decoder":
            output = model.module(input_ids=ids, decoder_input_ids=ids, use_cache=False)
        elif model.kind == "masked":
            output = model.module(input_ids=ids)
        elif model.is_transformers:
            output = model.module(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False)
        else:
            output = model.module(ids, ids) if model.wants_targets else model.module(ids)
    except Exception as error:
        if is_out_of_memory(error):
            raise
        cause = f"the model failed on {ids.shape[1]} tokens ({first_line(error)})"
        remedy = "Check that the tokenizer is the model's own, and give --window if its context is shorter."
        if model.device != "cpu":
            remedy = f"It ran on {model.device}: if its code needs the CPU, give --device cpu. {remedy}"
        raise InputError(cause, remedy, path=model.name) from error
    logits = _logits_in(output, model)
    # A learned prompt has logits of its own, in front.
    return logits if model.is_transformers else logits[:, -ids.shape[1] :]


def _logits_in(output: Any, model: LanguageModel) -> torch.Tensor:
    if isinstance(output, Mapping):
        output = output.get("logits")
    parts = output if isinstance(output, tuple | list) else [getattr(output, "logits", output)]
    for part in parts:
        if isinstance(part, torch.Tensor) and part.dim() == 3:
            return part
    if isinstance(parts[0], torch.Tensor) and parts[0].dim() == 2:
        return parts[0].unsqueeze(1)
    cause = "the model does not return logits of shape (batch, tokens, vocabulary)"
    raise InputError(cause, "Wrap it in a module that does.", path=model.name)


def keywords_of(model: LanguageModel) -> tuple[Mapping[str, Any], str]:
    """What a transformers model's forward takes, and its name for a cache. Both vary by model and release."""
    inner = model.module.get_base_model() if hasattr(model.module, "get_base_model") else model.module
    takes = inspect.signature(inner.forward).parameters
    return takes, next((name for name in ("cache", "cache_params") if name in takes), "past_key_values")
