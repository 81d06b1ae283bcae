"""From a name, or from objects in memory, to a checked `LanguageModel`."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.private import without_home
from saslm.lm.factory import call_factory, code_hash, is_factory
from saslm.lm.frames import masked_frame, seq2seq_frame
from saslm.lm.hub import check_source, first_line, loading, located
from saslm.lm.model import LanguageModel, check_ids, running
from saslm.lm.nanogpt import USE_FACTORY, checkpoint_file, load_nanogpt
from saslm.lm.pretrained import kind_of, load_pretrained
from saslm.lm.respelling import with_own_spelling
from saslm.lm.shards import local_rank
from saslm.lm.spec import DTYPES, ModelSpec
from saslm.lm.tokenizer import TextTokenizer, load_tokenizer, with_start_below, wrap_tokenizer

# lm-eval's choice too, for a model that states no window.
DEFAULT_WINDOW = 2048
WINDOW_NAMES = (
    "n_positions",
    "max_position_embeddings",
    "n_ctx",
    "block_size",
    "max_seq_len",
    "context_length",
    "sequence_len",
    "window",
)
# A class of the user's own may keep its settings under any of these, and have other names for its window.
CUSTOM_HOLDERS = ("config", "cfg", "args", "params", "hparams")
CUSTOM_WINDOWS = (*WINDOW_NAMES, "seq_len", "sequence_length", "max_seq_length", "context_size", "ctx_len")


def check_spec(spec: ModelSpec) -> None:
    """Every mistake that shows without importing torch."""
    if spec.dtype not in DTYPES:
        raise InputError(f"unknown dtype {spec.dtype!r}", f"Use one of: {', '.join(DTYPES)}.")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", spec.device):
        raise InputError(f"unknown device {spec.device!r}", "Use auto, cpu, cuda, cuda:N or mps.")
    if spec.device_map and (
        spec.device != "auto" or is_factory(spec.checkpoint) or checkpoint_file(spec.checkpoint)
    ):
        raise InputError("--device-map places a transformers model by itself", "Give it without --device.")
    if spec.tokenizer:
        check_source(spec.tokenizer, "tokenizer")
    is_gguf, is_nanogpt = "gguf_file" in located(spec.checkpoint), bool(checkpoint_file(spec.checkpoint))
    if spec.load_in_4bit and (is_gguf or is_nanogpt or is_factory(spec.checkpoint)):
        raise InputError("--load-in-4bit is for a transformers folder or id", "Leave it out.")
    if is_factory(spec.checkpoint):
        return
    check_source(spec.checkpoint, "model")
    path = Path(spec.checkpoint)
    is_folder = any((path / name).exists() for name in ("config.json", "adapter_config.json"))
    if path.exists() and not (is_folder or is_gguf or is_nanogpt):
        if inside := [
            *path.glob("*.gguf"),
            *path.glob("*.pt"),
            *(c.parent for c in path.glob("*/*config.json")),
        ]:
            remedy = f"Name one model, such as {min(inside)}, or score them all with `saslm sweep`."
            raise InputError("this folder is no model itself", remedy, path=path)
        raise InputError(
            "this is no model folder with a config.json, ckpt.pt or GGUF file", USE_FACTORY, path=path
        )
    if spec.model_args:
        raise InputError("--model-arg is for --checkpoint module:function", "Leave it out.")


def load_model(spec: ModelSpec) -> LanguageModel:
    check_spec(spec)
    import torch

    device = choose_device(spec.device)
    name, window = spec.checkpoint, None
    if is_factory(spec.checkpoint):
        module, tokenizer, window = call_factory(spec.checkpoint, spec.model_args)
        if spec.tokenizer:
            tokenizer = load_tokenizer(spec.tokenizer, trust_remote_code=spec.trust_remote_code)
        name = " ".join([name, *(f"{key}={value}" for key, value in spec.model_args.items())])
        _check_parts(module, tokenizer, name)
        # Buffers keep their precision: rotary tables are often complex or float32 on purpose.
        for parameter in module.parameters():
            if parameter.is_floating_point():
                parameter.data = parameter.data.to(getattr(torch, spec.dtype))
    elif path := checkpoint_file(spec.checkpoint):
        module, tokenizer = _nanogpt_parts(path, spec)
    else:
        module, tokenizer = load_pretrained(spec)
    if not spec.device_map:
        try:
            module.to(device)
        except RuntimeError as error:
            cause = f"the model cannot be moved to {device} ({first_line(error)})"
            raise InputError(cause, "Try --dtype bfloat16, --device-map auto or --device cpu.") from error
    model = wrap_model(
        module.eval(),
        tokenizer,
        window=window,
        start_token=spec.start_token,
        add_start_token=spec.add_start_token,
        source_language=spec.source_language,
        target_language=spec.target_language,
        name=name,
    )
    if (run := spec.tokenizer_folder()) and 2 * model.tokenizer.size < model.vocab_size:
        cause = (
            f"it has no tokenizer, and the one in {run} has {model.tokenizer.size:,} tokens for the "
            f"model's {model.vocab_size:,}"
        )
        raise InputError(cause, "Name the model's own with --tokenizer.", path=spec.checkpoint)
    return replace(
        model,
        revision=spec.revision,
        code_hash=code_hash(spec.checkpoint, module, tokenizer),
        tokenizer_folder=without_home(str(run)) if run else None,
    )


def _nanogpt_parts(path: Path, spec: ModelSpec) -> tuple[Any, TextTokenizer]:
    import torch

    with loading(str(path), "model"):
        module, meta = load_nanogpt(path)
    if not (name := spec.tokenizer or meta):
        remedy = (
            "Give --tokenizer its meta.pkl, or openai-community/gpt2 if it was trained on GPT-2's tokens."
        )
        raise InputError("no meta.pkl lies beside this checkpoint", remedy, path=path)
    tokenizer = load_tokenizer(str(name), trust_remote_code=spec.trust_remote_code)
    if not spec.tokenizer and tokenizer.size != module.config.vocab_size:
        cause = f"it has {tokenizer.size:,} tokens, but the model was trained on {module.config.vocab_size:,}"
        raise InputError(cause, "Give the model's own with --tokenizer.", path=name)
    return module.to(getattr(torch, spec.dtype)), tokenizer


def wrap_model(
    module: Any,
    tokenizer: Any,
    window: int | None = None,
    *,
    start_token: str | None = None,
    add_start_token: bool | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    name: str | None = None,
) -> LanguageModel:
    """A model that is already in memory. It is neither moved nor changed."""
    import torch

    from saslm.lm.precision import has_autocast

    name = without_home(str(name or getattr(module, "name_or_path", None) or type(module).__name__))
    _check_parts(module, tokenizer, name)
    module = unwrapped(module)
    is_transformers = hasattr(module, "get_output_embeddings") and hasattr(module, "save_pretrained")
    kind = kind_of(module.config) if is_transformers else "causal"
    adapter = getattr(module, "active_peft_config", None)
    virtual_tokens = adapter.num_virtual_tokens if adapter and adapter.is_prompt_learning else 0
    if kind != "causal" and (virtual_tokens or module.get_output_embeddings() is None):
        cause = f"this {kind} model has a learned prompt, or no language-model head"
        raise InputError(cause, "Give the model as it was pretrained, or with a LoRA adapter.", path=name)
    weights = next((tensor for tensor in module.parameters() if tensor.is_floating_point()), torch.zeros(1))
    model = LanguageModel(
        name=name,
        module=module,
        tokenizer=wrap_tokenizer(tokenizer, start_token),
        window=window
        or (_stated_window(module) if is_transformers else _custom_window(module)) - virtual_tokens,
        vocab_size=0,
        device="cpu" if weights.is_meta else str(weights.device),
        dtype=str(weights.dtype).removeprefix("torch."),
        # A learned prompt shifts masks and positions, so such a model gets the plain path.
        is_transformers=is_transformers and not virtual_tokens,
        add_start_token=add_start_token and kind == "causal",
        kind=kind,
    )
    if kind == "masked":
        model = replace(model, frame=masked_frame(model.tokenizer.hf))
    elif kind == "encoder-decoder":
        model = replace(
            model, frame=seq2seq_frame(module, model.tokenizer.hf, source_language, target_language)
        )
    else:
        model = replace(model, tokenizer=with_own_spelling(model.tokenizer))
        if add_start_token:
            _ = model.tokenizer.start_id  # Raises if there is none to add.
    try:
        with running(model):
            return _examined(model)
    except InputError:
        if not has_autocast(module):
            raise
    with running(model := replace(model, needs_autocast=True)):
        return _examined(model)


def unwrapped(module: Any) -> Any:
    """The module within DDP, which would wait for other ranks, and torch.compile, which would run anew."""
    import torch

    if isinstance(module, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return unwrapped(module.module)
    return unwrapped(module._orig_mod) if hasattr(module, "_orig_mod") else module


def with_window(model: LanguageModel, window: int | None) -> LanguageModel:
    """The same model, held to a shorter context."""
    if window and window > model.window:
        raise InputError(f"--window {window} is more than the model's {model.window} tokens", "Lower it.")
    return replace(model, window=window) if window else model


def check_vocabulary(tokenizer: TextTokenizer, size: int, name: str | None = None) -> None:
    if tokenizer.ordinary_size > size:
        cause = f"the tokenizer has {tokenizer.size:,} tokens, more than the model's vocabulary of {size:,}"
        raise InputError(cause, "Give the tokenizer that it was trained with (--tokenizer).", path=name)


def _check_parts(module: Any, tokenizer: Any, name: str) -> None:
    import torch

    if not isinstance(module, torch.nn.Module):
        cause = f"the model is a {type(module).__name__}, not a torch.nn.Module"
        raise InputError(cause, "Return the module, or (module, tokenizer, window).", path=name)
    if tokenizer is None:
        raise InputError("no tokenizer came with the model", "Return one too, or use --tokenizer.", path=name)


def choose_device(asked: str) -> str:
    import torch

    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if asked in ("auto", "cuda") and gpus:
        return f"cuda:{local_rank() % gpus}"
    if asked in ("auto", "mps") and torch.backends.mps.is_available():
        return "mps"
    if asked in ("auto", "cpu"):
        return "cpu"
    if asked.startswith("cuda:") and int(asked[5:]) < gpus:
        return asked
    raise InputError(f"--device {asked}: PyTorch finds no such device here", "Use --device cpu.")


def _stated_window(module: Any) -> int:
    config = getattr(module, "config", None)
    if getattr(config, "model_type", None) == "encoder-decoder":  # Two models, each with its own settings.
        return min(_stated_window(module.encoder), _stated_window(module.decoder))
    holders = (getattr(config, "text_config", None), config, module)
    values = (getattr(holder, name, None) for holder in holders for name in WINDOW_NAMES)
    stated = next((value for value in values if isinstance(value, int) and value > 0), DEFAULT_WINDOW)
    # RoBERTa counts its positions from after the padding token's.
    tables = (part for name, part in module.named_modules() if name.endswith(".position_embeddings"))
    padding = getattr(next(tables, None), "padding_idx", None)
    return stated if padding is None else stated - padding - 1


def _custom_window(module: Any) -> int:
    """The window that a class states, or else the size of its table of positions."""
    holders = [*(getattr(module, name, None) for name in CUSTOM_HOLDERS), module]
    values = [
        holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        for holder in holders
        for name in CUSTOM_WINDOWS
    ]
    tables = (part for name, part in module.named_modules() if re.search("pos|wpe", name))
    values += [getattr(table, "num_embeddings", None) for table in tables]
    return next((value for value in values if isinstance(value, int) and value > 0), DEFAULT_WINDOW)


def _examined(model: LanguageModel) -> LanguageModel:
    """One small forward pass shows the vocabulary's size, and whether a token can see those after it."""
    import torch

    from saslm.lm.forward import all_logits

    length = min(4, model.window)
    ids = torch.tensor([[1, 0] * 2, [1, 0] * 2])[:, :length]
    ids[1, -1] = 1 - ids[0, -1]
    logits = all_logits(model, ids)
    if logits.shape[1] < length and len(inspect.signature(model.module.forward).parameters) > 1:
        model = replace(model, wants_targets=True)
        logits = all_logits(model, ids)
    if logits.shape[:2] != ids.shape:
        cause = f"the model gave logits of shape {tuple(logits.shape)} for ids of shape {tuple(ids.shape)}"
        raise InputError(cause, "Make it return logits for every position.", path=model.name)
    if logits.min() >= 0 and (logits.float().sum(-1) - 1).abs().max() < 1e-2:
        raise InputError(
            "the model gives probabilities", "Return the logits, without a softmax.", path=model.name
        )
    before = logits[:, :-1].float().nan_to_num()
    tolerance = 1e-4 if model.dtype == "float32" else 5e-2
    if model.kind == "causal" and not torch.allclose(before[0], before[1], atol=tolerance, rtol=tolerance):
        cause = "a later token changes the model's earlier predictions, so it is masked or random, not causal"
        raise InputError(
            cause, "A masked model must be a transformers one, with a mask token.", path=model.name
        )
    model = replace(model, vocab_size=logits.shape[-1])
    check_vocabulary(model.tokenizer, model.vocab_size, model.name)
    if (model.tokenizer.start_index or 0) >= model.vocab_size and model.tokenizer.start_source != "given":
        model = replace(model, tokenizer=with_start_below(model.tokenizer, model.vocab_size))
    check_ids(model, [[model.tokenizer.start_index or 0]])
    return model
