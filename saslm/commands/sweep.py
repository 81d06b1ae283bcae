"""`saslm sweep`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from saslm.commands.outputs import FOLDER
from saslm.commands.plan_options import TERMINAL, given_plan, plan_options
from saslm.commands.terminal import finish
from saslm.errors import InputError
from saslm.files.guard import check_outputs
from saslm.files.result import RESULT
from saslm.lm.spec import ModelSpec
from saslm.report.views.sweep import part
from saslm.runs.sweep.checkpoints import find_checkpoints, folder_names
from saslm.runs.sweep.run import REPORT, SWEEP, sweep


@click.command("sweep")
@click.argument("checkpoints", nargs=-1, metavar="CHECKPOINT...")
@click.option(
    "--out", type=FOLDER, required=True, metavar="DIR", help="The folder for sweep.json and report.html."
)
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME=RUNS",
    help="A recipe and the runs of its seeds: a list with commas, or a pattern with *. Repeat it.",
)
@click.option("--written", is_flag=True, help="Also have each checkpoint write answers, which is slower.")
@plan_options
def command(
    checkpoints: tuple[str, ...],
    out: str,
    groups: tuple[str, ...],
    restart: bool,
    json_path: str | None,
    **given: Any,
) -> None:
    """Score many checkpoints: which is best, and is the run still improving?

    Run it again on a growing folder, and it scores only what is new.

    \b
      saslm sweep trainer-output/ --language sanskrit --out results
      saslm sweep model.py:load --model-arg path='run/ckpt-*.pt' --out results
      saslm sweep EleutherAI/pythia-70m --revision 'step*000' --out results
    """
    if not (checkpoints or groups):
        raise click.UsageError("Name checkpoints, or a folder of them, or runs with --group.")
    template = ModelSpec("", given.pop("tokenizer"), **given.pop("loading"))
    found = find_checkpoints(checkpoints, _runs_by_group(groups), template)
    plan = given_plan(found[0].spec, None, given)
    check_outputs(
        [(json_path, RESULT)], [*plan.files, *(file for each in found for file in each.spec.files())]
    )
    taken = (Path(out, name).resolve() for name in (REPORT, *folder_names(found)))
    if json_path and any(map(Path(json_path).resolve().is_relative_to, taken)):
        raise InputError("the sweep writes there itself", "Give --json another name.", path=json_path)
    result = sweep(found, plan, Path(out), TERMINAL, restart=restart)
    if result:
        closing = f"Wrote {Path(out, SWEEP)}. Open {Path(out, REPORT)} for the scorecard and the curves."
        finish(result, json_path, partial(part, closing=closing))


def _runs_by_group(groups: tuple[str, ...]) -> dict[str, list[str]]:
    runs: dict[str, list[str]] = {}
    for group in groups:
        name, _, given = group.partition("=")
        if not (name and given):
            raise click.BadParameter(f"{group!r} is not of the form NAME=RUNS.", param_hint="--group")
        runs.setdefault(name, []).extend([given] if Path(given).exists() else given.split(","))
    return runs
