"""`saslm contamination`"""

import click

from saslm.commands.options import ITEMS, TEXT, field_option, json_option, scheme_option
from saslm.commands.outputs import Output
from saslm.commands.terminal import finish, note, progress
from saslm.decontamination.contamination import clean_rows, find_items
from saslm.decontamination.item_texts import read_item_texts
from saslm.files.guard import ROWS, check_replaceable, rows_among
from saslm.files.output import write_jsonl
from saslm.files.receipts import keep_receipt, or_with_receipt
from saslm.report.views.contamination import part
from saslm.stats.wording import counted
from saslm.text.copies import THRESHOLD


@click.command("contamination")
@click.argument("corpus", type=TEXT, nargs=-1, required=True)
@click.option("--items", type=ITEMS, required=True, metavar="FILE", help="Items of any task, or predictions.")
@click.option("--out", type=Output(ROWS), metavar="FILE", help="Write the clean items here, as JSON Lines.")
@click.option("--check", is_flag=True, help="Exit 1 unless every item is shown to be clean.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    default=THRESHOLD,
    show_default=True,
    metavar="SHARE",
    help="The share of an item's letters that one place must hold.",
)
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Processes.  [default: all cores]")
@scheme_option
@field_option
@json_option
def command(
    corpus: tuple[str, ...],
    items: str,
    out: str | None,
    check: bool,
    threshold: float,
    workers: int | None,
    scheme: str | None,
    fields: dict[str, str],
    json_path: str | None,
) -> None:
    """Find the items, or a model's answers, that are in its training text, in any script.

    CORPUS is text, JSON Lines, Parquet, TEI, HTML or PDF files of any size (.gz, .bz2, .xz and .zst too),
    folders of them, or - for standard input.
    """
    if out == "-":
        raise click.UsageError("--out needs a file, since the findings go to standard output.")
    read = read_item_texts(items, scheme=scheme, fields=fields)
    kind = rows_among("clean items that saslm wrote, unchanged", [item.row for item in read])
    if out:
        check_replaceable(out, or_with_receipt(kind))
    with progress("Searching the corpus") as report:
        result = find_items(read, corpus, threshold=threshold, workers=workers, progress=report)
    clean = clean_rows(read, result)
    if out:
        write_jsonl(out, clean)
        keep_receipt(out, kind)
    finish(result, json_path, part)
    if out:
        why = "" if result.summary["complete"] else ", since part of the corpus was not searched"
        if alone := result.summary["clean"] - len(clean):
            why += f", less {alone:,} whose crossed pair has an item that is not shown to be clean"
        note(f"Wrote {counted(len(clean), 'clean item')} to {out}{why}")
    if check and len(clean) < len(read):
        raise SystemExit(1)
