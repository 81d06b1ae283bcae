"""`saslm data`"""

from pathlib import Path
from typing import get_args

import click

from saslm.commands.options import json_option, train_corpus_option
from saslm.commands.outputs import Output
from saslm.commands.terminal import note, show, write_out
from saslm.data.catalogue import find_set
from saslm.data.listing import list_sets
from saslm.data.named import Use
from saslm.data.resolve import saved_set, set_file
from saslm.errors import InputError
from saslm.files.guard import ROWS, check_replaceable
from saslm.files.output import write_text
from saslm.files.receipts import keep_receipt, or_with_receipt
from saslm.report.views import data
from saslm.stats.wording import counted


@click.group("data")
def command() -> None:
    """Named sets of items and text, for --items data:NAME and --text data:NAME."""


@command.command("list")
@json_option
def list_(json_path: str | None) -> None:
    """Show each set's size, licence and credit, and whether it is cached."""
    result = list_sets()
    if json_path == "-":
        write_out(result.to_json())
        return
    if json_path:
        result.save(json_path)
    show(data.part(result))


@command.command("get")
@click.argument("name")
@click.option(
    "--out",
    type=Output(ROWS),
    required=True,
    metavar="FILE",
    help="Write JSON Lines here (- for standard output).",
)
@click.option(
    "--as",
    "use",
    type=click.Choice(get_args(Use)),
    default="items",
    show_default=True,
    help="What to write, for a set that serves as several.",
)
@train_corpus_option
def get(name: str, out: str, use: Use, train_corpus: tuple[str, ...]) -> None:
    """Save a set as a file, which scores exactly as data:NAME does."""
    named = find_set(name)
    if Path(out).suffix.lower() in (".csv", ".tsv", ".parquet", ".gz"):
        raise InputError("the set is written as JSON Lines", "End the name in .jsonl.", path=out)
    kind = saved_set(named, use, train_corpus, note)
    if out != "-":
        check_replaceable(out, or_with_receipt(kind))
    text = set_file(named, use, train_corpus, note).read_text(encoding="utf-8")
    if out == "-":
        write_out(text)
    else:
        write_text(out, text)
        keep_receipt(out, kind)
    rows = counted(text.count("\n"), "item" if use == "items" else "row")
    note(f"Wrote {rows} to {'standard output' if out == '-' else out}.")
    note(f"Licence: {named.licence}. Credit: {named.credit}.")
