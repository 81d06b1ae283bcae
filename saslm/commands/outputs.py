"""The options that name something to write, and the one check of them that every command gets."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any

import click

from saslm.files.guard import Kind, Target, check_outputs
from saslm.lm.shards import from_first_rank

Targets = Callable[[str, Mapping[str, Any]], Sequence[Target]]

PATH_METAVARS = ("PATH", "FILE")
MODEL_PARAMETERS = ("checkpoint", "checkpoints", "baseline", "tokenizer", "tokenizers")
NOT_PATHS = ("name",)


class Output(click.ParamType):  # type: ignore[type-arg]  # Only newer releases of click are generic.
    """A path to write.

    `holds` is its kind; or a function from the path and the command's parameters to every file that is
    written on its account, with their kinds.
    """

    name = "path"

    def __init__(self, holds: Kind | Targets) -> None:
        self.holds = holds

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the name is empty.", param, ctx)
        return value

    def targets(self, path: str, parameters: Mapping[str, Any]) -> Sequence[Target]:
        return [(path, self.holds)] if isinstance(self.holds, Kind) else self.holds(path, parameters)


# Which files a folder gets is known only to the function that fills it, and that function checks them.
FOLDER = Output(lambda path, parameters: [])


def guarded(command: click.Command) -> click.Command:
    """The command and the subcommands already added to it, made to check their outputs before they run."""
    for subcommand in getattr(command, "commands", {}).values():
        guarded(subcommand)
    run = command.callback
    if run is None or isinstance(command, click.Group) or hasattr(run, "is_guarded"):
        return command

    @wraps(run)
    def checked(**parameters: Any) -> Any:
        context = click.get_current_context()
        from_first_rank(lambda: check_outputs(_outputs(context), _inputs(context)))
        return run(**parameters)

    checked.is_guarded = True  # type: ignore[attr-defined]
    command.callback = checked
    return command


def _outputs(context: click.Context) -> Iterator[Target]:
    for parameter in context.command.params:
        path = context.params.get(parameter.name or "")
        if isinstance(parameter.type, Output) and path not in (None, "-"):
            yield from parameter.type.targets(str(path), context.params)


def _inputs(context: click.Context) -> Iterator[str]:
    """Standard input, the task files, and every path that another parameter names."""
    yield "-"
    yield from context.find_root().params.get("task_files", ())
    for parameter in context.command.params:
        given = context.params.get(parameter.name or "")
        if isinstance(parameter.type, Output) or parameter.name in NOT_PATHS:
            continue
        values = [
            str(value)
            for value in (given if isinstance(given, tuple | list) else [given])
            if value is not None
        ]
        if parameter.name in MODEL_PARAMETERS:
            # A result may be kept in a model's folder, where nothing reads it.
            files = (file for value in values for file in (value, value.rpartition(":")[0]))
            yield from (file for file in files if os.path.isfile(file))  # noqa: PTH113
        elif _names_paths(parameter):
            yield from values


def _names_paths(parameter: click.Parameter) -> bool:
    return (
        isinstance(parameter, click.Argument)
        or parameter.metavar in PATH_METAVARS
        or parameter.type.name in ("path", "file")
    )
