"""Which model to load, and how. Importing this costs nothing."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

DTYPES = ("float32", "bfloat16", "float16")

_MODEL_FILES = (
    "*config.json",
    "tokenizer*",
    "vocab*",
    "merges*",
    "*_tokens*",
    "*.safetensors*",
    "*.bin",
    "*.model",
    "ckpt.pt",
    "meta.pkl",
)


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
        """What an output must not replace. A result may be written beside these."""
        code = self.checkpoint.rpartition(":")[0]
        names = [self.checkpoint, self.tokenizer, code, code and f"{code}.py", *self.model_args.values()]
        paths = [Path(name) for name in names if name and os.path.exists(name)]  # noqa: PTH110
        inside = [
            file for path in paths if path.is_dir() for kind in _MODEL_FILES for file in path.glob(kind)
        ]
        inside += [meta for path in paths if path.is_file() for meta in path.parent.glob("meta.pkl")]
        return inside + [path for path in paths if path.is_file()]
