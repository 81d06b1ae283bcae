"""A nanoGPT `ckpt.pt` and its `meta.pkl`, read without running code from either.

nanoGPT's model is GPT-2, so its weights go into transformers' class and get every fast path.
"""

import io
import os
import pickle
import pickletools
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.lm.hub import first_line
from saslm.lm.vocabulary import Characters, has_word_pieces

USE_FACTORY = "For a class of your own, use --checkpoint module:function (see docs/models.md)."

# What torch.compile, DDP, FSDP and activation checkpointing put into the names of the weights that they wrap.
WRAPPER_NAMES = ("_orig_mod", "module", "_fsdp_wrapped_module", "_checkpoint_wrapped_module")

_SIZES = {"n_layer", "n_head", "n_embd", "block_size", "vocab_size"}
# GPT-2 stores these matrices transposed.
_TRANSPOSED = ("c_attn.weight", "c_proj.weight", "c_fc.weight")


def checkpoint_file(name: str) -> Path | None:
    """The nanoGPT checkpoint that `name` is, or that its folder holds."""
    path = Path(name)
    if path.is_dir() and not any(path.glob("*config.json")):
        path /= "ckpt.pt"
    return path if path.is_file() and path.suffix in (".pt", ".pth") else None


def without_wrappers(name: str) -> str:
    """A weight's name as the bare model has it."""
    return ".".join(part for part in name.split(".") if part not in WRAPPER_NAMES)


def load_nanogpt(path: Path) -> tuple[Any, Path | None]:
    """The model, and its `meta.pkl` if one is found."""
    from transformers import GPT2Config, GPT2LMHeadModel

    saved = _read(path)
    arguments = saved["model_args"]
    config = GPT2Config(
        n_positions=arguments["block_size"],
        **{name: arguments[name] for name in _SIZES - {"block_size"}},
        activation_function="gelu",
        tie_word_embeddings=False,
        bos_token_id=None,
        eos_token_id=None,
    )
    module = GPT2LMHeadModel(config)
    weights = {
        without_wrappers(name): value.t() if name.endswith(_TRANSPOSED) else value
        for name, value in saved["model"].items()
        if not name.endswith(".attn.bias")  # the causal mask
    }
    if not arguments.get("bias", True):  # A new model's biases are zero.
        weights = {
            name: value for name, value in module.state_dict().items() if name.endswith(".bias")
        } | weights
    expected = {name: value.shape for name, value in module.state_dict().items()}
    if odd := sorted(
        {name for name, _ in expected.items() ^ {(name, value.shape) for name, value in weights.items()}}
    ):
        raise InputError(
            f"its weights are not those of nanoGPT's GPT ({odd[0]} differs)", USE_FACTORY, path=path
        )
    module.load_state_dict(weights)
    return module, _find_meta(path, saved.get("config"))


def _read(path: Path) -> Mapping[str, Any]:
    import torch

    try:
        saved = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError:
        cause = "it holds Python objects besides weights and settings, and to read those would run code"
        raise InputError(cause, USE_FACTORY, path=path) from None
    except Exception as error:
        raise InputError(
            f"it cannot be read ({first_line(error)})", "Check that it is whole.", path=path
        ) from None
    if not (
        isinstance(saved, dict) and all(isinstance(saved.get(key), dict) for key in ("model", "model_args"))
    ):
        raise InputError(
            "this is no nanoGPT checkpoint: it lacks 'model' or 'model_args'", USE_FACTORY, path=path
        )
    if odd := sorted((saved["model_args"].keys() - {"bias", "dropout"}) ^ _SIZES):
        raise InputError(f"its model_args are not nanoGPT's ({', '.join(odd)})", USE_FACTORY, path=path)
    return saved


def _find_meta(path: Path, training: Any) -> Path | None:
    return next(
        iter(_metas(path, [str(training.get("dataset")) if isinstance(training, dict) else ""])), None
    )


def meta_files(path: Path) -> list[Path]:
    """Each `meta.pkl` that may be this checkpoint's. Without torch, any text in it may name its data."""
    texts = {"": None}
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # A broken one is refused when it is loaded.
        pickled = archive.read(next(name for name in archive.namelist() if name.endswith("/data.pkl")))
        texts |= {text: None for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)}
    return _metas(path, list(texts))


def _metas(path: Path, datasets: Sequence[str]) -> list[Path]:
    """Those beside the checkpoint, where nanoGPT's prepare.py writes them, and one folder up."""
    folder = path.resolve().parent
    places = (folder, *(folder.parent / "data" / dataset for dataset in datasets), folder.parent)
    return [place / "meta.pkl" for place in places if os.path.isfile(place / "meta.pkl")]  # noqa: PTH113


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and to read that would run code")


def read_meta(path: Path) -> Characters:
    """The tokenizer that a `meta.pkl` describes."""
    try:
        characters = Characters(_DataUnpickler(io.BytesIO(path.read_bytes())).load()["stoi"])
    except Exception as error:  # A broken pickle may fail in any way.
        cause = f"this is not a table of characters under 'stoi' ({first_line(error)})"
        raise InputError(cause, "Name another tokenizer with --tokenizer.", path=path) from None
    if has_word_pieces(characters.ids):
        cause = "it lists pieces of words, and does not say how a text is cut into them"
        raise InputError(cause, "Give the tokenizer itself with --tokenizer.", path=path)
    return characters
