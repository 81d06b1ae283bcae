"""`saslm predict`"""

from functools import partial
from typing import Any

import click

from saslm.commands.options import (
    ITEMS,
    field_option,
    json_option,
    limit_option,
    model_scheme_option,
    scheme_option,
    seed_option,
)
from saslm.commands.outputs import Output
from saslm.commands.respondent_options import opened, respondent_options, restart_option, source_files
from saslm.commands.sections import FIRST, Sectioned
from saslm.commands.terminal import finish, note, progress, warn, write_out
from saslm.errors import InputError
from saslm.files.decode import read_text
from saslm.files.guard import check_outputs
from saslm.files.output import to_jsonl
from saslm.files.result import RESULT
from saslm.files.store import PREDICTIONS
from saslm.lm.server import Server
from saslm.lm.shards import from_first_rank, is_first_rank
from saslm.lm.spec import ModelSpec
from saslm.report.views import predict as view
from saslm.runs.predict import adapted_asking, checked_items, predict
from saslm.runs.predict_jobs import USUAL_SHOTS, Asking
from saslm.tasks.reading import read_items
from saslm.tasks.registry import find_task

MAX_SAMPLES = 1_000_000


SECTIONS = {
    FIRST: "--checkpoint --items --task --samples --out",
    "How the model is asked": "--shots --prompt --chat --temperature --top-k --top-p --max-new-tokens",
}


@click.command("predict", cls=Sectioned, sections=SECTIONS)
@click.option("--items", type=ITEMS, metavar="FILE", help="The questions, as `saslm build` writes them.")
@click.option(
    "--task", metavar="NAME", help="The task of rows that name none; alone, that task's starter set."
)
@click.option(
    "--out",
    type=Output(PREDICTIONS),
    default="-",
    metavar="FILE",
    help="Save each row here, and resume from it.  [default: standard output]",
)
@restart_option
@click.option(
    "--shots",
    type=click.IntRange(0, 100),
    metavar="N",
    help=f"Worked examples.  [default: {USUAL_SHOTS}; none in a chat, for completion or with --prompt]",
)
@click.option("--prompt", metavar="FILE", help="Your own wording, with {input} where the question goes.")
@click.option(
    "--samples",
    type=click.IntRange(1, MAX_SAMPLES),
    metavar="N",
    help="Write N verses freely or, with items, N answers to each.",
)
@click.option(
    "--temperature",
    type=click.FloatRange(min=0),
    metavar="T",
    help="0 is greedy.  [default: 0; 1 with --samples, --top-k or --top-p]",
)
@click.option("--top-k", type=int, metavar="K", help="Sample from the K likeliest tokens.  [default: all]")
@click.option(
    "--top-p",
    type=float,
    metavar="P",
    help="Sample from the fewest tokens that have this probability between them.  [default: 1]",
)
@click.option(
    "--max-new-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Cut an answer here.  [default: fitted to each task]",
)
@respondent_options
@limit_option
@seed_option
@scheme_option
@model_scheme_option
@field_option
@json_option
def command(
    source: ModelSpec | Server,
    items: str | None,
    task: str | None,
    out: str,
    restart: bool,
    prompt: str | None,
    limit: int | None,
    scheme: str | None,
    fields: dict[str, str],
    json_path: str | None,
    **options: Any,
) -> None:
    """Have a model answer items, or write verses freely, for `saslm grade`.

    Each row is saved as it is finished. After a kill or a failed request, run the same command again.

    \b
      saslm predict --checkpoint my-model --items items.jsonl --out predictions.jsonl
      saslm predict --checkpoint my-model --samples 100 --temperature 0.8 --out samples.jsonl
    """
    if out == json_path == "-":
        raise click.UsageError("--json - needs --out FILE, since the rows would go to standard output too.")
    from_first_rank(lambda: check_outputs([(out, PREDICTIONS), (json_path, RESULT)], source_files(source)))
    asking = Asking(template=_template(prompt), **options)
    named = find_task(task) if task else None
    path = items or (named and named.starter)
    if named and not path:
        raise InputError(f"the task {named.name} has no starter set", "Give --items FILE.")
    pool = (
        read_items(path, task=named.name if named else None, scheme=scheme, fields=fields) if path else None
    )
    checked_items(pool, asking)
    model = opened(source)
    if not isinstance(model, Server):
        model, asking = adapted_asking(model, pool or (), asking, note)
    with progress("Answering" if pool else "Writing") as report:
        saved = None if out == "-" else out
        result = predict(model, pool, saved, asking, limit=limit, restart=restart, progress=report)
    if saved:
        finish(result, json_path, partial(view.part, out=saved))
    elif is_first_rank():
        write_out(to_jsonl(result.items))
        if json_path:
            result.save(json_path)
        for warning in result.summary["warnings"]:
            warn(warning)


def _template(path: str | None) -> str | None:
    if path is None:
        return None
    if not (text := read_text(path).strip()):
        raise InputError("the prompt file is empty", "Write the wording in it, with {input}.", path=path)
    return text
