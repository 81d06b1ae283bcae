"""`saslm report`"""

import click

from saslm.commands.outputs import Output
from saslm.commands.terminal import paragraph, say, show, warn
from saslm.report.content import Part
from saslm.report.seal import REPORT_FILE
from saslm.report.views.evaluate import opening
from saslm.report.views.plain import STALE, UNFAMILIAR
from saslm.report.write import write_report


@click.command("report")
@click.argument("results", nargs=-1, required=True)
@click.option(
    "--out",
    type=Output(REPORT_FILE),
    default="report.html",
    show_default=True,
    metavar="PATH",
    help="A .html or .md file.",
)
@click.option("--title", metavar="TEXT", help="The heading.  [default: names the models]")
@click.option(
    "--misses/--no-misses", default=True, help="Put every miss, with its text, on the page.  [default: on]"
)
def command(results: tuple[str, ...], out: str, title: str | None, misses: bool) -> None:
    """Turn results into one page that loads nothing from the network, or into Markdown for a model card.

    RESULTS are files that any saslm command wrote with --json.
    """
    report = write_report(results, out, title=title, misses=misses)
    show(Part(report.title, "", opening(report)))
    if missing := [section.topic.title.lower() for section in report.sections if not section.was_run]:
        paragraph(f"Not run: {', '.join(missing)}.", hanging="  ")
    say(f"Wrote {out}")
    for section in report.sections:
        for warning in (UNFAMILIAR, STALE):
            if any(warning in part.warnings for part in section.parts):
                warn(f"{section.topic.title}: {warning}")
