"""`saslm compare`"""

import glob
import os
from pathlib import Path

import click

from saslm.commands.options import json_option
from saslm.commands.terminal import finish, paragraph, say
from saslm.comparison.compare import compare, compare_groups
from saslm.errors import InputError
from saslm.files.guard import check_outputs
from saslm.files.result import RESULT
from saslm.report.names import with_short_models
from saslm.report.views.compare import part


class Compare(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse, with the files that follow a `--group NAME=FILE` in that group too."""
        spelt: list[str] = []
        group = None
        for previous, argument in zip(["", *args], args, strict=False):
            if previous == "--group" or argument.startswith("--group="):
                group = argument.removeprefix("--group=").partition("=")[0]
            elif argument.startswith("-"):
                group = None
            elif group:
                argument = f"--group={group}={argument}"
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


@click.command("compare", cls=Compare)
@click.argument("results", nargs=-1)
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME=FILES",
    help="A recipe and the results of its seeds: a list with commas or spaces, or a pattern with *.",
)
@click.option(
    "--rule", metavar="RULE", help="Compare `score` results by sum, byte or pmi.  [default: theirs]"
)
@click.option(
    "--measure",
    metavar="NAME",
    help="Let only this measure decide: crossed, matched, pair, accuracy, log-loss, or a graded one such as "
    "half.  [default: each task's own]",
)
@click.option("--check", is_flag=True, help="Exit 1 on a significant loss against the first.")
@json_option
def command(
    results: tuple[str, ...],
    groups: tuple[str, ...],
    rule: str | None,
    measure: str | None,
    check: bool,
    json_path: str | None,
) -> None:
    """Say whether one model is really better than another, and what it forgot.

    RESULTS are files that score, grade or bpc wrote with --json, or folders that lm-eval wrote with
    --log_samples. Give the base model's first.
    """
    if bool(results) == bool(groups):
        raise click.UsageError("Name two or more results, or two or more groups with --group, but not both.")
    recipes = _recipes(groups)
    check_outputs([(json_path, RESULT)], [file for files in recipes.values() for file in files])
    if recipes:
        result = compare_groups(recipes, rule=rule, measure=measure)
    else:
        result = compare(results, rule=rule, measure=measure)
    finish(result, json_path, part)
    if json_path != "-" and not result.summary["ranking"]:
        say()
        for sentence in with_short_models(result).summary["sentences"]:  # Scripts read the last line.
            paragraph(sentence, hanging="  ")
    if check and result.summary["losses"]:
        raise SystemExit(1)


def _recipes(groups: tuple[str, ...]) -> dict[str, list[Path]]:
    recipes: dict[str, list[Path]] = {}
    for group in groups:
        name, equals, files = group.partition("=")
        if not name or not equals:
            raise click.BadParameter(f"{group!r} is not of the form NAME=FILES.", param_hint="--group")
        recipes.setdefault(name, []).extend(_files(files, (",", None)))
    return recipes


def _files(text: str, separators: tuple[str | None, ...]) -> list[Path]:
    """The files that a text names. A name that exists is taken whole, even with commas or brackets."""
    if not text:
        return []
    if glob.glob(glob.escape(text)):  # noqa: PTH207
        return [Path(text)]
    if matched := sorted(glob.glob(os.path.expanduser(text))):  # noqa: PTH111, PTH207
        return list(map(Path, matched))
    if not separators:
        raise InputError("no such file", "Check the path given to --group.", path=text)
    return [file for part in text.split(separators[0]) for file in _files(part.strip(), separators[1:])]
