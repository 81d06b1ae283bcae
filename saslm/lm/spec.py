"""Which model to load, and how. Importing this costs nothing."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from saslm.lm.factory import factory_files
from saslm.lm.nanogpt import checkpoint_file, meta_files

DTYPES = ("float32", "bfloat16", "float16")

_TOKENIZER_FILES = ("tokenizer*", "vocab*", "merges*", "*_tokens*", "*.model", "*.spm", "*.jinja", "meta.pkl")
_MODEL_FILES = ("*config.json", "*.safetensors*", "*.bin", "ckpt.pt", *_TOKENIZER_FILES)
# Any one of these shows that a folder has a tokenizer.
_TOKENIZER_SIGNS = ("tokenizer_config.json", "tokenizer.json", "vocab.json", "vocab.txt", "*.model")


@dataclass(frozen=True)
class ModelSpec:
    """`checkpoint` is a folder, a .pt or .gguf file, a Hugging Face id, or `module:function`."""

    checkpoint: str
    tokenizer: str | None = None
    revision: str | None = None
    model_args: Mapping[str, str] = field(default_factory=dict)
    start_token: str | None = None
    device: str = "auto"
    device_map: str | None = None
    dtype: str = "float32"
    trust_remote_code: bool = False
    add_start_token: bool | None = None
    load_in_4bit: bool = False
    source_language: str | None = None
    target_language: str | None = None

    def files(self) -> list[Path]:
        """All on disk that makes the model, which an output must not replace. It may lie beside these."""
        names = [self.checkpoint, self.tokenizer, *self.model_args.values()]
        paths = [Path(name) for name in names if name and os.path.exists(name)]  # noqa: PTH110
        kinds = (*_MODEL_FILES, "*.py") if self.trust_remote_code else _MODEL_FILES
        found = [file for path in paths for file in ([path] if path.is_file() else _inside(path, kinds))]
        for path in paths:
            if weights := path if path.is_file() else checkpoint_file(str(path)):
                found += meta_files(weights)
        with suppress(OSError, ValueError, LookupError, TypeError):  # Loading says what is wrong with it.
            adapter = json.loads(Path(self.checkpoint, "adapter_config.json").read_bytes())
            found += _inside(Path(adapter["base_model_name_or_path"]), kinds)
        if run := self.tokenizer_folder():
            found += _inside(run, _TOKENIZER_FILES)
        return list(dict.fromkeys([*found, *factory_files(self.checkpoint)]))

    def tokenizer_folder(self) -> Path | None:
        """The run's folder, where this checkpoint within it has no tokenizer, and is to use the run's."""
        folder = Path(self.checkpoint)
        # An adapter that no Trainer left there belongs to no run, and has its base model's.
        is_in_run = any(os.path.isfile(folder / name) for name in ("config.json", "trainer_state.json"))  # noqa: PTH113
        if self.tokenizer or not is_in_run or _inside(folder, _TOKENIZER_SIGNS):
            return None
        run = folder.resolve().parent
        return run if _inside(run, _TOKENIZER_SIGNS) else None


def _inside(folder: Path, kinds: Sequence[str]) -> list[Path]:
    return [file for kind in kinds for file in folder.glob(kind)]
