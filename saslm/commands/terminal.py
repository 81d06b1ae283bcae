"""All printing: results to standard output, progress and warnings to standard error."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TextIO

from saslm.files.result import Result
from saslm.lm.shards import is_first_rank
from saslm.progress import Progress
from saslm.report.content import Part, Scorecard
from saslm.report.names import with_short_models
from saslm.report.terminal import to_terminal, wrapped
from saslm.text.display import printable, spelt_out

LOG_EVERY_SECONDS = 10


def say(text: str = "") -> None:
    _write(sys.stdout, text)


def note(text: str) -> None:
    _write(sys.stderr, spelt_out(text))


def warn(text: str) -> None:
    note(f"Warning: {text}")


def paragraph(text: str, indent: str = "", hanging: str = "") -> None:
    say(wrapped(text, _width(), indent, hanging))


def show(part: Part) -> None:
    say(to_terminal(part, _width()))


def _width() -> int | None:
    return min(100, shutil.get_terminal_size().columns) if sys.stdout.isatty() else None


def finish(result: Result, json_path: str | None, view: Callable[[Result], Part]) -> None:
    """End a command: save the result, show it with its limits and signature, and give its warnings.

    A view may choose the limits that bear most. With `--json -`, standard output holds the JSON alone.
    """
    if not is_first_rank():
        return
    shown = with_short_models(result)
    if json_path == "-":
        write_out(result.to_json())
    else:
        if json_path:
            result.save(json_path)
        show(part := view(shown))
        if limits := part.limits or result.limits:
            more = len(set(result.limits).difference(limits))
            say("\nLimits" + f" ({more} more in the JSON and the report)" * bool(more))
        for limit in limits:
            paragraph(limit, "- ", "  ")
        say(f"\nSignature: {spelt_out(result.signature)}")
    for warning in shown.summary.get("warnings", ()):
        warn(warning)


def finish_with_card(result: Result, json_path: str | None, card: Scorecard) -> None:
    """End a command that wrote a folder, which has the limits and the signature, with one screen."""
    if json_path == "-":
        write_out(result.to_json())
    elif is_first_rank():
        if json_path:
            result.save(json_path)
        show_card(card)
    for warning in result.summary.get("warnings", ()):
        warn(warning)


def show_card(card: Scorecard) -> None:
    show(Part("", "", [card]))


def write_out(data: str) -> None:
    """Data for another program: UTF-8 on standard output, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """A bar in a terminal; in a log, a plain line now and then."""
    if not sys.stderr.isatty() or not is_first_rank():
        yield _progress_lines(label)
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(spelt_out(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress_lines(label: str) -> Progress:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_EVERY_SECONDS:
            last = time.monotonic()
            note(f"{label}: {done:,} of {total:,}")

    return report


def _write(stream: TextIO, text: str) -> None:
    if not is_first_rank():
        return
    if stream is sys.stderr:
        sys.stdout.flush()
    line = printable(text) + "\n"
    encoding = stream.encoding or "utf-8"
    try:
        line.encode(encoding)
    except UnicodeEncodeError:
        _explain_escapes(encoding)
        line = line.encode(encoding, "backslashreplace").decode(encoding)
    stream.write(line)


@cache
def _explain_escapes(encoding: str) -> None:
    warn(f"this terminal is {encoding}, not UTF-8, so some letters are escaped. Set PYTHONIOENCODING=utf-8.")
