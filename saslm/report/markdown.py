"""The report as Markdown, for a model card: its sentences and tables, without the plots and the misses."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from saslm.report.content import Block, Confusions, Note, Part, Report, Scorecard, Section, Table
from saslm.report.page import COMMAND
from saslm.report.terminal import in_one_line
from saslm.text.display import printable
from saslm.version import VERSION

# A colon or a full stop is escaped only where it would turn the text around it into a link or a list.
_MARKUP = re.compile(
    COMMAND.pattern + r"|[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|^\d+[.)](?= )"
)


def to_markdown(report: Report) -> str:
    paragraphs = [f"# {_text(report.title)}", *map(_text, report.opening)]
    if report.scorecard:
        paragraphs += _scorecard(report.scorecard)
    if report.beside_the_scorecard:
        findings = (f"- **{topic.title}.** {_text(note.text)}" for topic, note in report.beside_the_scorecard)
        paragraphs += [
            "## Also found" if report.scorecard else "## What these numbers show",
            "\n".join(findings),
        ]
    paragraphs += ["## What these numbers do not show", _listed([*report.skipped, *report.caveats])]
    for section in report.sections:
        paragraphs += _section(section)
    paragraphs.append(f"Made by saslm {VERSION}. The plots and every miss are in the HTML report.")
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _text(text: object) -> str:
    """Other people's text as one line that makes no link, tag, cell or heading."""
    line = html.escape(printable(" ".join(str(text).split())), quote=False)
    return _MARKUP.sub(lambda found: found[0] if found[1] else f"{found[0][:-1]}\\{found[0][-1]}", line)


def _listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines)


def _scorecard(card: Scorecard) -> list[str]:
    rows = [
        [
            ("↳ " if row.is_family else "") + row.task + (f" ({row.footnote})" if row.footnote else ""),
            row.measure,
            row.n,
            row.best_cheat or "-",
            *map(in_one_line, row.cells),
        ]
        for group in card.groups.values()
        for row in group
    ]
    headers = ["task", "measure", "n", "best cheat", *card.models]
    footnotes = "\n".join(f"{number}. {_text(text)}" for number, text in enumerate(card.footnotes, 1))
    words = [column for column in range(len(headers)) if column != 2]
    return [f"**{_text(card.verdict)}**", _table(headers, rows, words), _text(card.key), footnotes]


def _section(section: Section) -> Iterator[str]:
    topic = section.topic
    yield f"## {f'{section.step}. ' if section.step else ''}{topic.title}"
    yield topic.about
    if section.parts and not section.was_run:
        command = topic.command.splitlines()[-1]
        yield f"**A sheet is ready, and awaits its ratings.** When they come back:\n\n```text\n{command}\n```"
    elif not section.was_run:
        yield f"**Not run.** To add it:\n\n```text\n{topic.command}\n```"
    for part in section.parts:
        yield from _part(part)


def _part(part: Part) -> Iterator[str]:
    yield f"### {_text(part.title)}"
    for block in part.blocks:
        yield from _block(block)
    for heading, lines in (("Warnings", part.warnings), ("Limits", part.limits)):
        if lines:
            yield f"{heading}:\n\n{_listed(lines)}"
    yield f"Signature:\n\n    {printable(' '.join(part.signature.split()))}"


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, Note):
        yield f"> **{_text(block.text)}**" if block.alarm else _text(block.text)
    elif isinstance(block, Table):
        yield from (
            f"**{_text(block.caption)}**",
            _table(block.headers, block.rows, block.words),
            _text(block.note),
        )
    elif isinstance(block, Scorecard):
        yield from _scorecard(block)
    elif isinstance(block, Confusions):
        rows = [
            [matrix.family, answer, pick, f"{count:g}", f"{sum(counts):.0f}"]
            for matrix in block.matrices
            for count, answer, pick, counts in sorted(
                (
                    (count, answer, pick, counts)
                    for answer, counts in zip(matrix.terms, matrix.counts, strict=True)
                    for pick, count in zip(matrix.terms, counts, strict=False)
                    if count and pick != answer
                ),
                key=lambda confusion: -confusion[0],
            )[:3]
        ]
        if rows:
            yield "**The commonest confusions within each family**"
            yield _table(["family", "answer", "picked", "times", "out of"], rows, (0, 1, 2))


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], words: Sequence[int]) -> str:
    lines = [[cell if cell == "-" else _text(f"x{cell}")[1:] for cell in row] for row in (headers, *rows)]
    lines.insert(1, ["---" if column in words else "---:" for column in range(len(headers))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
