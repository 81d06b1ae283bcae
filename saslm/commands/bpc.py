"""`saslm bpc`"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from saslm.commands.model_options import batch_size_option, load_for_command, loading_options
from saslm.commands.options import (
    TEXT,
    field_option,
    json_option,
    limit_option,
    scheme_option,
    seed_option,
    train_corpus_option,
)
from saslm.commands.outputs import Output
from saslm.commands.sections import FIRST, Sectioned
from saslm.commands.terminal import finish, note, progress
from saslm.errors import InputError
from saslm.files.bundled import FIXTURES
from saslm.files.corpus import Document, read_documents
from saslm.files.guard import ROWS, Target
from saslm.files.result import Result
from saslm.lm.factory import is_factory
from saslm.lm.model import LanguageModel
from saslm.lm.reading import bundled_text
from saslm.lm.shards import is_first_rank
from saslm.lm.spec import ModelSpec
from saslm.report.bpc_plot import PLOT, check_plot_path, save_bpc_plot
from saslm.report.views.bpc import part
from saslm.twins.plan import SEEDS

DEMO_VERSES = [FIXTURES / "text" / "demo.jsonl"]
DEMO_TOKENIZERS = ("codepoint", "grapheme")
DEMO_STEPS = 100  # By then both have begun to overfit so small a text.

LOG, MODELS, TWINS = "a training log's numbers", "--checkpoint", "training twins"
# The flags that serve only some of the three uses.
USED_FOR = {
    (LOG,): "loss tokens chars text_bytes",
    (MODELS,): "checkpoints train_corpus lm_eval_windows batch_size revision model_args start_token "
    "add_start_token device device_map dtype",
    (TWINS,): "steps seeds held_out save",
    (MODELS, TWINS): "texts demo tokenizers window stride model_scheme scheme fields limit trust_remote_code",
}

_count = partial(click.option, type=click.IntRange(min=1), metavar="N")


def _held_out_text(folder: str, given: Mapping[str, Any]) -> list[Target]:
    """The held-out file, as an output to check. The twins' folders wait for their names and their split."""
    from saslm.twins.folder import HELD_OUT_FILE

    return [(Path(folder, HELD_OUT_FILE), ROWS)] if Path(folder).is_dir() else []


SECTIONS = {
    FIRST: "--checkpoint --tokenizer --train-corpus --demo --json",
    "Training twins": "--steps --seeds --held-out --save",
    "A training log": "--loss --tokens --chars --bytes",
    "Windows": "--window --stride --lm-eval-windows",
}


@click.command("bpc", cls=Sectioned, sections=SECTIONS)
@click.argument("texts", nargs=-1, type=TEXT, metavar="[TEXT]...")
@click.option(
    "--checkpoint", "checkpoints", multiple=True, metavar="MODEL", help="A model to measure. Repeat it."
)
@click.option(
    "--tokenizer",
    "tokenizers",
    multiple=True,
    metavar="NAME",
    help="Train a twin with byte, codepoint, grapheme, bpe:N, unigram:N, a file or an id. "
    "With --checkpoint, the tokenizer of all or of each.",
)
@train_corpus_option
@click.option("--demo", is_flag=True, help="Use bundled text.")
@_count("--window", help="Tokens read at once.  [default: the model's own, up to 4096; twins 128]")
@_count("--stride", help="New tokens in each later window.  [default: the window; twins half]")
@click.option(
    "--lm-eval-windows", is_flag=True, help="Use lm-eval's windows: no start token after the first."
)
@_count("--steps", help="Training steps of each twin.  [default: fitted to the text]")
@_count("--seeds", default=SEEDS, help=f"Train each twin this many times.  [default: {SEEDS}]")
@click.option(
    "--held-out", type=float, metavar="SHARE", help="The share to measure twins on.  [default: 0.1]"
)
@click.option(
    "--save", type=Output(_held_out_text), metavar="DIR", help="Keep the twins here as checkpoints."
)
@click.option("--loss", type=float, multiple=True, metavar="NATS", help="A log's mean loss per token.")
@_count("--tokens", multiple=True, help="The tokens that the loss is over.")
@_count("--chars", multiple=True, help="The characters of that text.")
@_count("--bytes", "text_bytes", help="Its UTF-8 bytes, for bits per byte.")
@click.option("--plot", type=Output(PLOT), metavar="FILE", help="Draw the result (.png, .svg or .pdf).")
@json_option
@click.option(
    "--model-scheme",
    multiple=True,
    metavar="NAME",
    help="The model's script: one for all models, or one for each.  [default: found]",
)
@scheme_option
@field_option
@limit_option
@seed_option
@batch_size_option
@loading_options
def command(plot: str | None, json_path: str | None, **given: Any) -> None:
    """Compare models or tokenizers by bits per character, and show where perplexity misleads.

    TEXT is a file, a folder or JSON Lines with a `text` field. Each document is scored on its own.
    With --train-corpus, a character n-gram fitted on it is the baseline to beat.

    \b
      saslm bpc held-out.txt --checkpoint A --checkpoint B
      saslm bpc corpus.txt --tokenizer codepoint --tokenizer grapheme
      saslm bpc --loss 2.7891 --tokens 2220 --chars 4128
      saslm bpc --demo
    """
    logged = given["loss"] or given["tokens"] or given["chars"]
    use = LOG if logged else MODELS if given["checkpoints"] else TWINS
    _refuse_stray_flags(use)
    if plot:
        check_plot_path(plot)
    result = {LOG: _from_log, MODELS: _from_models, TWINS: _from_twins}[use](given)
    if plot and is_first_rank():
        save_bpc_plot(result, plot)
    finish(result, json_path, part)
    if given["save"]:
        from saslm.twins.folder import folder_names

        folders = folder_names(
            [(item["name"], run["seed"]) for item in result.items for run in item["seeds"]]
        )
        note(f"Saved in {given['save']}: {', '.join(folders)}, and the text that they were measured on.")


def _refuse_stray_flags(use: str) -> None:
    context = click.get_current_context()
    stray = {name for uses, names in USED_FOR.items() if use not in uses for name in names.split()}
    for option in context.command.params:
        value = context.params[option.name or ""]
        # Twins always train on the CPU, in float32.
        if option.name in stray and value and value not in (option.default, "cpu"):
            flag = option.opts[0] if isinstance(option, click.Option) else "TEXT"
            raise click.UsageError(f"{flag} does not go with {use}.")


def _from_log(given: dict[str, Any]) -> Result:
    from saslm.bpc.logged import bpc_from_loss

    if not (given["loss"] and given["tokens"] and given["chars"]):
        raise click.UsageError("Give all three of --loss, --tokens and --chars.")
    if len(set(given["chars"])) > 1:
        raise InputError(
            "--chars differs, so these losses are on different texts", "Compare them on one text."
        )
    return bpc_from_loss(given["loss"], given["tokens"], given["chars"][0], given["text_bytes"])


def _from_models(given: dict[str, Any]) -> Result:
    from saslm.bpc.models import Model, measure_bpc
    from saslm.bpc.text import bundled_pieces
    from saslm.runs.reading import adapted, find_reading, schemes_of
    from saslm.twins.vocabulary import parse_recipe

    checkpoints, tokenizers = given["checkpoints"], given["tokenizers"] or (None,)
    if len(tokenizers) not in (1, len(checkpoints)):
        cause = f"--tokenizer is given {len(tokenizers)} times and --checkpoint {len(checkpoints)}"
        raise InputError(cause, "Give one tokenizer for all the checkpoints, or one for each in order.")
    for name in given["tokenizers"]:
        if not Path(name).exists() and parse_recipe(name):
            remedy = "Name a model's own tokenizer, or leave out --checkpoint to train twins."
            raise InputError(f"with --checkpoint, --tokenizer {name} trains nothing", remedy)
    pairs = zip(checkpoints, tokenizers * len(checkpoints), strict=False)
    specs = [ModelSpec(checkpoint, tokenizer, **given["loading"]) for checkpoint, tokenizer in pairs]
    if any(map(is_factory, checkpoints)):
        specs = [spec if is_factory(spec.checkpoint) else replace(spec, model_args={}) for spec in specs]
    models: list[Model] = list(specs)
    documents, language = _documents(given), "sanskrit"
    may_convert = not (given["lm_eval_windows"] or given["model_scheme"])
    if given["demo"]:
        if may_convert:  # The text is in the first model's language.
            first = load_for_command(specs[0])
            language = find_reading(first).languages[0]
            models[0] = specs[0] if specs[1:] else first  # Only one is in memory at a time.
            del first
        documents = bundled_pieces(language)[: given["limit"]]
    schemes = schemes_of((document.text, given["scheme"]) for document in documents)

    def adapt(model: LanguageModel, scheme: str | None) -> tuple[LanguageModel, str | None]:
        return adapted(model, schemes, scheme, note)

    options = ("train_corpus", "window", "stride", "lm_eval_windows", "model_scheme", "scheme", "batch_size")
    with progress("Scoring characters") as report:
        result = measure_bpc(
            models,
            documents,
            adapt=None if given["lm_eval_windows"] else adapt,
            corpus_field=given["fields"].get("text"),
            load=load_for_command,
            progress=report,
            **{name: given[name] for name in options},
        )
    if given["demo"]:
        result.settings["subset"] = bundled_text(language)
    return result


def _from_twins(given: dict[str, Any]) -> Result:
    from saslm.twins.experiment import compare_tokenizers

    if not given["tokenizers"] and not given["demo"]:
        raise click.UsageError(
            "Give --checkpoint to measure a model, --tokenizer to train twins, --loss to convert a log's "
            "number, or --demo."
        )
    documents = _documents(given, DEMO_VERSES)
    if not given["tokenizers"]:
        given["steps"] = given["steps"] or DEMO_STEPS
    options = ("steps", "seed", "seeds", "held_out", "window", "stride", "model_scheme", "scheme", "save")
    with progress("Training twins") as report:
        return compare_tokenizers(
            given["tokenizers"] or DEMO_TOKENIZERS,
            documents,
            trust_remote_code=given["loading"]["trust_remote_code"],
            progress=report,
            **{name: given[name] for name in options},
        )


def _documents(given: dict[str, Any], demo: Sequence[Path] = ()) -> list[Document]:
    if given["demo"] == bool(given["texts"]):
        raise click.UsageError("Name a text, or pass --demo, but not both.")
    if unknown := given["fields"].keys() - {"text"}:
        raise InputError(f"a document has no field {min(unknown)!r}", "Only --field text=NAME applies here.")
    paths = given["texts"] or demo
    return (
        list(islice(read_documents(paths, field=given["fields"].get("text")), given["limit"]))
        if paths
        else []
    )
