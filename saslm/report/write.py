"""`write_report`: results in, one file out."""

from collections.abc import Sequence
from pathlib import Path

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.guard import check_outputs
from saslm.files.output import write_text
from saslm.files.result import Result, read_result
from saslm.report.assemble import assemble
from saslm.report.content import Report
from saslm.report.markdown import to_markdown
from saslm.report.page import render_page
from saslm.report.seal import REPORT_FILE as REPORT_FILE
from saslm.report.seal import sealed


def write_report(
    results: Sequence[Result | AnyPath] | Result | str | Path,
    out: AnyPath,
    *,
    title: str | None = None,
    misses: bool = True,
) -> Report:
    """Write results, or result files, to `out` as a page (.html) or as Markdown (.md).

    Without `misses`, the page lists no items. Returns what the report says.
    """
    results = [results] if isinstance(results, str | Path | Result) else list(results)
    render = {".html": to_html, ".htm": to_html, ".md": _markdown}.get(Path(out).suffix.lower())
    if render is None:
        raise InputError("a report is a page or Markdown", "End its name in .html or .md.", path=out)
    check_outputs([(out, REPORT_FILE)], [result for result in results if not isinstance(result, Result)])
    distinct: list[Result] = []
    for given in results:
        if (result := given if isinstance(given, Result) else read_result(given)) not in distinct:
            distinct.append(result)
    report = assemble(distinct, title=title, misses=misses)
    write_text(out, render(report))
    return report


def to_html(report: Report) -> str:
    page = render_page(
        "report.html", styles=["report.css"], scripts=["report.js"], title=report.title, report=report
    )
    return sealed(page)


def _markdown(report: Report) -> str:
    return sealed(to_markdown(report) + "\n")
