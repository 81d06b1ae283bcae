"""The flags that say which model to load, and how."""

import gc
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from importlib import import_module
from typing import Any

import click

from saslm.commands.options import pairs_option
from saslm.commands.terminal import note
from saslm.lm.factory import is_factory
from saslm.lm.load import check_spec, load_model, with_window
from saslm.lm.model import LanguageModel
from saslm.lm.spec import DTYPES, ModelSpec
from saslm.report.names import short_name


def _only_checkpoint(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> str | None:
    if len(given) > 1:
        raise click.UsageError("--checkpoint takes one model. To score several, use `saslm sweep`.")
    return given[0] if given else None


checkpoint_option = click.option(
    "--checkpoint",
    metavar="MODEL",
    multiple=True,  # Or click would keep the last, with no word.
    callback=_only_checkpoint,
    help="A folder, a Hugging Face id, a ckpt.pt or .gguf file, or module:function.",
)
tokenizer_option = click.option(
    "--tokenizer", metavar="NAME", help="A separate tokenizer: folder, id, tokenizer.json or .model file."
)
batch_size_option = click.option(
    "--batch-size", type=click.IntRange(min=1), metavar="N", help="Most sequences at once.  [default: fitted]"
)
window_option = click.option(
    "--window", type=click.IntRange(min=2), metavar="N", help="Most tokens that the model reads at once."
)

_LOADING = (
    click.option("--revision", metavar="REF", help="The branch, tag or commit of a Hugging Face id."),
    pairs_option("--model-arg", "model_args", "KEY=VALUE", "An argument for module:function."),
    click.option("--start-token", metavar="TOKEN", help="The token that opens a text, if none is declared."),
    click.option(
        "--add-start-token/--no-add-start-token",
        default=None,
        help="Open every context with that token.  [default: if needed]",
    ),
    click.option("--source-language", metavar="CODE", help="What mBART or NLLB reads, such as san_Deva."),
    click.option("--target-language", metavar="CODE", help="What such a model writes, such as eng_Latn."),
    click.option("--device", default="auto", show_default=True, help="cpu, cuda, cuda:N or mps."),
    click.option("--device-map", type=click.Choice(["auto"]), help="Spread a large model over the devices."),
    click.option(
        "--dtype",
        type=click.Choice(DTYPES),
        default="float32",
        show_default=True,
        help="Half precision is faster, but moves scores by up to a nat.",
    ),
    click.option("--load-in-4bit", is_flag=True, help="Quantise the weights to save memory. Scores change."),
    click.option("--trust-remote-code", is_flag=True, help="Run code that comes with the model."),
)


def loading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the loading flags. The command gets them as `loading`, keywords for a `ModelSpec`."""
    names = [field.name for field in fields(ModelSpec) if field.name not in ("checkpoint", "tokenizer")]

    @wraps(command)
    def with_loading(**options: Any) -> Any:
        return command(loading={name: options.pop(name) for name in names}, **options)

    decorated: Callable[..., Any] = with_loading
    for option in reversed(_LOADING):
        decorated = option(decorated)
    return decorated


def load_for_command(spec: ModelSpec, window: int | None = None) -> LanguageModel:
    """Loading takes a while, so say that it has begun, once the quick checks have passed."""
    check_spec(spec)
    note(f"Loading {short_name(spec.checkpoint)}")
    import_libraries(spec)
    return with_window(load_model(spec), window)


def import_libraries(spec: ModelSpec) -> None:
    """Import what the model needs, with the garbage collector off. Only a command may do this to its process.

    The libraries make a great many lasting objects. To search them for garbage, as they are made and again at
    exit, takes a fifth of the time of a small model's `score`.
    """
    name = "torch" if is_factory(spec.checkpoint) else "transformers.modeling_utils"
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
