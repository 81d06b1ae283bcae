"""`saslm build TASK`: one subcommand for each task that has a builder."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import click

from saslm.commands.options import TEXT, Source, limit_option, scheme_option, seed_option
from saslm.commands.outputs import Output, guarded
from saslm.commands.terminal import paragraph, progress, say, show, write_out
from saslm.files.card import item_targets
from saslm.files.guard import Target
from saslm.files.output import to_jsonl
from saslm.report.views.build import part
from saslm.tasks.build import build_items
from saslm.tasks.registry import all_tasks, find_task
from saslm.tasks.task import Builder


class Builders(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [task.name for task in all_tasks() if task.builder]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        task = find_task(cmd_name)
        return _build_command(task.name, task.builder) if task.builder else None


def _taking_names(option: click.Parameter) -> click.Parameter:
    """A builder's option, in which a lexicon may be `data:NAME`. The tasks lie below the named sets."""
    if option.name == "lexicon":
        option = copy(option)
        option.type = Source("lexicon", option.type)
    return option


def _build_command(task: str, builder: Builder) -> click.Command:
    def files(out: str, given: Mapping[str, Any]) -> list[Target]:
        is_split = given.get("held_out", 1) < 1
        return item_targets(out, has_list=is_split, has_text=is_split and builder.writes_training_text)

    @click.command(task, help=builder.help)
    @click.argument(
        "inputs",
        nargs=-1,
        required=builder.needs_input,
        type=TEXT,
        metavar="INPUT..." if builder.needs_input else "[INPUT...]",
    )
    @click.option(
        "--out",
        type=Output(files),
        required=True,
        metavar="FILE",
        help="Write the items here, and their data card beside them (- for the items on standard output).",
    )
    @click.option(
        "--held-out",
        type=click.FloatRange(0, 1, min_open=True),
        default=builder.held_out,
        show_default=True,
        metavar="SHARE",
        help="The share of the documents that items come from; 1 if the input is held out already.",
    )
    @limit_option
    @seed_option
    @scheme_option
    def build(inputs: tuple[str, ...], out: str, **options: Any) -> None:
        with progress(f"Building {task} items") as report:
            made = build_items(task, inputs, progress=report, **options)
        if out == "-":
            write_out(to_jsonl(made.rows))
        else:
            show(part(made.card, made.save(out)))
            say("\nLimits")
            for limit in made.card.limits:
                paragraph(limit, "- ", "  ")
            say(f"\nSignature: {made.card.signature}")

    if not builder.held_out:  # Its input is no text to train on, so there is nothing to split.
        build.params = [each for each in build.params if each.name != "held_out"]
    build.params[2:2] = map(_taking_names, builder.options)
    return guarded(build)


@click.group("build", cls=Builders, subcommand_metavar="TASK INPUT... --out FILE")
def command() -> None:
    """Make a task's items from your own text or table, with a data card.

    The same input and seed give the same bytes. `saslm build TASK --help` says what each task is made from.
    """
