"""What a user sees: a command's output, its result, and the report."""

from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from saslm import read_result, write_report
from saslm.cli import main


def run(*arguments, status=0, stdin=None):
    """Run the command line in this process, and check its exit status. A traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def result_of(*arguments):
    with TemporaryDirectory() as folder:
        run(*arguments, "--json", path := Path(folder, "result.json"))
        return read_result(path)


def report(results, **options):
    with TemporaryDirectory() as folder:
        return write_report(results, Path(folder, "report.md"), **options)


def written(results, suffix, **options):
    """The text of the report, as .html or .md."""
    with TemporaryDirectory() as folder:
        write_report(results, path := Path(folder, f"report{suffix}"), **options)
        return path.read_text("utf-8")


def part(result):
    [found] = (part for section in report([result]).sections for part in section.parts)
    return found
