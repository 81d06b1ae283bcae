"""A view as plain text: its sentences, its unfolded tables and its listings."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from shutil import get_terminal_size

from saslm.report.content import Block, Cell, Listing, Note, Part, Scorecard, Table
from saslm.text.display import one_line, printable

DRAWING_CHARS = 21
MOST_MODELS_DRAWN = 2


def to_terminal(part: Part, width: int | None = None) -> str:
    """Prose is wrapped to `width`. With none it stays on one line, for `grep`."""
    return "\n\n".join(text for block in part.blocks if (text := "\n".join(_lines(block, width))))


def _lines(block: Block, width: int | None) -> Iterator[str]:
    if isinstance(block, Note):
        yield wrapped(block.text, width)
    elif isinstance(block, Listing):
        yield from block.lines
    elif isinstance(block, Scorecard):
        yield from _scorecard(block, width)
    elif isinstance(block, Table) and not block.folded:
        yield wrapped(block.caption, width)
        yield from aligned(block.headers, block.rows, block.words)
        if block.note:
            yield wrapped(block.note, width)


def _scorecard(card: Scorecard, width: int | None) -> Iterator[str]:
    """The drawings give way where the terminal is too narrow for them."""
    lines = _score_lines(card, is_drawn := len(card.models) <= MOST_MODELS_DRAWN)
    if width and len(lines[1]) > max(width, get_terminal_size().columns):
        lines = _score_lines(card, is_drawn := False)
    yield from (wrapped(card.verdict, width), "", *lines, "")
    yield wrapped(card.key + " In a drawing, o is the figure and | the cheat." * is_drawn, width)
    yield from (wrapped(text, width, f"[{n}] ", "    ") for n, text in enumerate(card.footnotes, 1))


def _score_lines(card: Scorecard, is_drawn: bool) -> list[str]:
    headers = [
        "",
        "n",
        *(name for model in card.models for name in [model, ""][: 1 + is_drawn]),
        "best cheat",
    ]
    rows: list[list[str]] = []
    for heading, group in card.groups.items():
        rows.append([f"{heading}:", *[""] * len(headers[1:])])
        above = ""  # the measure of the last whole task, which its families need not repeat
        for row in group:
            name = "  " * (1 + row.is_family) + row.task + (f" [{row.footnote}]" if row.footnote else "")
            is_said = row.measure == (above if row.is_family else "accuracy")
            above = above if row.is_family else row.measure
            if not is_said:  # On a line of its own, or it would widen every row.
                rows.append([name, *[""] * len(headers[1:])])
                name = f"    {row.measure}"
            cells = [text for cell in row.cells for text in [in_one_line(cell), _drawn(cell)][: 1 + is_drawn]]
            rows.append([name, row.n, *cells, row.best_cheat])
    return list(aligned(headers, rows, [0, *range(2, len(headers))]))


def in_one_line(cell: Cell) -> str:
    verdicts = ", ".join(filter(None, [cell.cheat, cell.baseline]))
    return " ".join(filter(None, [cell.figure, cell.interval and f"({cell.interval})", verdicts]))


def _drawn(cell: Cell) -> str:
    if not (mark := cell.mark):
        return ""
    signs = ["."] * DRAWING_CHARS

    def column(place: float) -> int:
        return round(place / 100 * (DRAWING_CHARS - 1))

    for at in range(column(mark.low), column(mark.high) + 1):
        signs[at] = "="
    if mark.baseline is not None:
        signs[column(mark.baseline)] = "|"
    signs[column(mark.value)] = "o"
    return "".join(signs)


def wrapped(text: str, width: int | None, indent: str = "", hanging: str = "") -> str:
    """One paragraph. A line break in it, as in a model's name, cannot start a line of its own."""
    text = " ".join(text.splitlines())
    if width is None:
        return indent + text
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )


def aligned(headers: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[int]) -> Iterator[str]:
    """A table's lines. The columns numbered in `words` hold words; the others hold figures."""
    from rich.cells import cell_len

    lines = [[_cell(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padding = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        pairs = enumerate(zip(line, padding, strict=True))
        yield "  ".join(
            cell + pad if column in words else pad + cell for column, (cell, pad) in pairs
        ).rstrip()


def _cell(text: str) -> str:
    """On one line, with its indent kept."""
    return " " * min(4, len(text) - len(text.lstrip(" "))) + printable(one_line(text))
