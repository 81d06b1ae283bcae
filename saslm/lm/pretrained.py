"""A transformers checkpoint, a GGUF file or a PEFT adapter, from disk or the Hugging Face hub."""

import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.lm.hub import loading, located
from saslm.lm.model import Kind
from saslm.lm.nanogpt import WRAPPER_NAMES, without_wrappers
from saslm.lm.spec import ModelSpec
from saslm.lm.tokenizer import TextTokenizer, load_tokenizer

_LOADERS = {
    "causal": "AutoModelForCausalLM",
    "masked": "AutoModelForMaskedLM",
    "encoder-decoder": "AutoModelForSeq2SeqLM",
}
# An adapter made on a multimodal class may hold weights for parts that text never passes through.
_OTHER_MODALITIES = ("vision", "visual", "audio", "multi_modal")
_IN_STACK = re.compile(r"(.+?)\.(\d+)\..*weight")
_WRAPPED = re.compile(rf"(.*\.)?({'|'.join(WRAPPER_NAMES)})\.")


def load_pretrained(spec: ModelSpec) -> tuple[Any, TextTokenizer]:
    from transformers import AutoConfig

    with loading(spec.checkpoint, "model"):
        adapter = _find(spec, "adapter_config.json")
        base = _base_of(spec, Path(adapter)) if adapter else spec
    with loading(base.checkpoint, "base model" if adapter else "model"):
        config = AutoConfig.from_pretrained(**_source(base))
    owner = spec if not adapter or _find(spec, "tokenizer_config.json") else base
    other = spec.tokenizer or spec.tokenizer_folder()
    tokenizer = load_tokenizer(
        str(other or owner.checkpoint),
        revision=None if other else owner.revision,
        start_token=spec.start_token,
        trust_remote_code=spec.trust_remote_code,
    )
    module = _load_weights(base, config)
    if adapter:
        with loading(spec.checkpoint, "adapter"):
            module = _apply_adapter(module, spec, tokenizer)
    return module, tokenizer


def kind_of(config: Any) -> Kind:
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES as MASKED

    if getattr(config, "is_encoder_decoder", False):
        return "encoder-decoder"
    own_classes = getattr(config, "auto_map", None) or {}
    is_masked = getattr(config, "model_type", None) in MASKED or _LOADERS["masked"] in own_classes
    is_decoder = any(getattr(config, flag, False) for flag in ("is_decoder", "causal"))
    return "masked" if is_masked and not is_decoder else "causal"


def _source(spec: ModelSpec) -> dict[str, Any]:
    return {
        **located(spec.checkpoint),
        "revision": spec.revision,
        "trust_remote_code": spec.trust_remote_code,
    }


def _find(spec: ModelSpec, name: str) -> str | None:
    from transformers.utils import cached_file

    if Path(spec.checkpoint).exists() or "gguf_file" in located(spec.checkpoint):
        path = Path(spec.checkpoint, name)
        return str(path) if path.exists() else None
    try:
        found: str | None = cached_file(spec.checkpoint, name, revision=spec.revision)
    except OSError:
        return None
    return found


def _base_of(spec: ModelSpec, adapter_config: Path) -> ModelSpec:
    stated = json.loads(adapter_config.read_text(encoding="utf-8"))
    if not (name := stated.get("base_model_name_or_path")):
        remedy = "Set base_model_name_or_path in adapter_config.json."
        raise InputError("this adapter does not name its base model", remedy, path=spec.checkpoint)
    return replace(spec, checkpoint=name, revision=stated.get("revision"))


def _load_weights(spec: ModelSpec, config: Any) -> Any:
    import transformers

    kind, options = kind_of(config), {}
    stored = getattr(config, "quantization_config", None)
    if spec.load_in_4bit or (isinstance(stored, dict) and stored.get("quant_method") == "bitsandbytes"):
        if not find_spec("bitsandbytes"):
            raise InputError(
                "4-bit weights need bitsandbytes", "Install the extra: pip install 'saslm[4bit]'."
            )
        if not stored:
            options["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=spec.dtype
            )
    options |= {
        **_source(spec),
        "dtype": spec.dtype,
        "device_map": spec.device_map,
        "ignore_mismatched_sizes": True,
    }
    load = partial(getattr(transformers, _LOADERS[kind]).from_pretrained, output_loading_info=True, **options)
    with loading(spec.checkpoint, "model"):
        module, report = load()
        if report["missing_keys"] and (renaming := _unwrapping(report["unexpected_keys"])):
            del module
            module, report = load(key_mapping=renaming)
    if report["mismatched_keys"]:
        name, saved, wanted = min(report["mismatched_keys"])
        cause = f"its {name} has the shape {tuple(saved)}, where config.json gives {tuple(wanted)}"
        raise InputError(cause, "Mend that size in config.json.", path=spec.checkpoint)
    if missing := sorted(report["missing_keys"]):
        saved_as = f"; it was saved as {config.architectures[0]}" if config.architectures else ""
        cause = (
            f"{len(missing)} of the model's weights are not in the checkpoint ({missing[0]} is one{saved_as})"
        )
        raise InputError(
            cause, f"They would be random. Save the whole {kind} language model.", path=spec.checkpoint
        )
    if unused := _unused_in_layers(module, report["unexpected_keys"]):
        cause = f"its architecture has no place for {len(unused)} of its layers' weights ({unused[0]} is one)"
        remedy = "Check config.json, or load it as your own class, with the code that trained it."
        raise InputError(cause, remedy, path=spec.checkpoint)
    return module


def _unused_in_layers(module: Any, unused: Iterable[str]) -> list[str]:
    """The unused weights that belong in the model's own stacks of layers. Another head is no loss."""
    own = [f".{name}" for name, _ in module.named_parameters()]
    stacks = {found[1] for name in own if (found := _IN_STACK.match(name))}
    # DeepSeek and GLM keep, after their last layer, some that only predict further tokens.
    config = module.config.get_text_config()
    last = config.num_hidden_layers if getattr(config, "num_nextn_predict_layers", 0) else math.inf

    def is_lost(name: str) -> bool:
        if name.endswith(".bias"):  # Old masks have this name too, and no weight beside them.
            return any(each.endswith(f".{name.removesuffix('bias')}weight") for each in own)
        found = _IN_STACK.fullmatch(name)
        return bool(found and int(found[2]) < last and any(each.endswith(f".{found[1]}") for each in stacks))

    return sorted(filter(is_lost, unused))


def _unwrapping(names: Iterable[str]) -> dict[str, str]:
    """The `key_mapping` from these weights' names to the bare model's, the longest opening first."""
    openings = {found[0] for name in names if (found := _WRAPPED.match(name))}
    return {f"^{re.escape(each)}": without_wrappers(each) for each in sorted(openings, key=len, reverse=True)}


def _apply_adapter(module: Any, spec: ModelSpec, tokenizer: TextTokenizer) -> Any:
    from peft import PeftModel
    from peft.utils import load_peft_weights

    rows = module.get_input_embeddings().num_embeddings
    if tokenizer.size > rows:
        # An adapter trained with added tokens stores its own, larger embeddings.
        stored = load_peft_weights(spec.checkpoint, revision=spec.revision)
        sizes = [
            max(value.shape)
            for key, value in stored.items()
            if "embed" in key or "wte" in key or "shared" in key
        ]
        if max(sizes, default=0) >= tokenizer.size:
            module.resize_token_embeddings(max(sizes), mean_resizing=False)
    with warnings.catch_warnings(action="ignore"):  # peft only warns of weights that match nothing.
        adapted = PeftModel.from_pretrained(module, spec.checkpoint, revision=spec.revision)
        if not adapted.active_peft_config.is_prompt_learning:
            _check_applied(adapted, spec)
    return adapted.merge_and_unload() if _merges_exactly(adapted) else adapted


def _check_applied(adapted: Any, spec: ModelSpec) -> None:
    """Read the weights again for peft's report, if need be without a multimodal class's prefix."""
    own = getattr(adapted.get_base_model(), "_checkpoint_conversion_mapping", None)
    for renaming in (own, {r"language_model\.": ""}):
        report = adapted.load_adapter(
            spec.checkpoint, "default", revision=spec.revision, key_mapping=renaming
        )
        unused = [key for key in report.unexpected_keys if not any(part in key for part in _OTHER_MODALITIES)]
        if not (unmatched := unused + report.missing_keys):
            return
    cause = (
        f"the adapter's weights do not match its base model, {type(adapted.get_base_model()).__name__} "
        f"({unmatched[0]} is one of {len(unmatched)})"
    )
    remedy = "Merge it into the class that it was trained on, and save the whole model."
    raise InputError(cause, remedy, path=spec.checkpoint)


def _merges_exactly(adapted: Any) -> bool:
    """Merging is faster, but rounds a quantised or half weight, and changes both uses of a tied one."""
    import torch
    from peft.tuners.tuners_utils import BaseTunerLayer

    config = adapted.active_peft_config
    if config.peft_type not in ("LORA", "IA3") or getattr(config, "alora_invocation_tokens", None):
        return False
    if getattr(config, "trainable_token_indices", None) or getattr(config, "target_parameters", None):
        return False
    uses = Counter(id(weight) for _, weight in adapted.named_parameters(remove_duplicate=False))
    weights = [part.get_base_layer().weight for part in adapted.modules() if isinstance(part, BaseTunerLayer)]
    return all(
        type(weight) is torch.nn.Parameter and weight.dtype == torch.float32 and uses[id(weight)] == 1
        for weight in weights
    )
