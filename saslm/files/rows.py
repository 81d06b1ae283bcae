"""Rows of named fields from JSON Lines, a JSON array or object, CSV, TSV or Parquet."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath, decode, read_bytes, shown_name, suffix_of
from saslm.files.fields import plain_name
from saslm.files.json_text import MAX_DEPTH, check_depth, parse_json, parse_value
from saslm.files.parquet import PARQUET_MARK, parquet_rows
from saslm.files.pdf import PDF_MARK
from saslm.files.sheets import sheet_rows

_COMMENT = ("#", "//")
_FENCE = re.compile(r"\s*+(```\w*)(?=\n)")
# Lists under these keys are the splits of one set, and scoring them together would test on training rows.
_NOT_A_TASK = re.compile(
    r"(?i)train|shots?\b|example|demo|(?<![a-z])(?:test|dev|val|valid|validation|eval|held.?out)(?![a-z])"
)
_GAP = re.compile(r"[\s,:]*")
_LEADING_COMMENTS = re.compile(r"(?:\s*+(?:#|//)[^\n]*+)*+\s*+")


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the default id: the line in JSON Lines, and the position in any other form."""

    fields: dict[str, Any]
    path: str
    line: int
    number: int
    from_sheet: bool = False

    def error(self, cause: str, remedy: str = "") -> InputError:
        return InputError(cause, remedy, path=self.path, line=self.line)

    @contextmanager
    def placing_errors(self, skipped: list[InputError] | None = None) -> Iterator[None]:
        """An `InputError` raised within gets this row's file and line. `skipped` collects it, if given."""
        try:
            yield
        except InputError as error:
            refuse(error.at(self.path, self.line), skipped)


def refuse(error: InputError, skipped: list[InputError] | None) -> None:
    """Raise the error, or note it if bad rows are being skipped."""
    if skipped is None:
        raise error from None
    skipped.append(error)


RowSource = AnyPath | Iterable[Mapping[str, Any] | Row]


def read_rows(
    source: RowSource, *, columns: Collection[str] = (), skipped: list[InputError] | None = None
) -> list[Row]:
    """The rows of a file, or of mappings already in memory. An empty source is an error.

    `columns` are the field names expected, which help to find a spreadsheet's header.
    A broken line is an error, unless a `skipped` list is given to collect it.
    """
    if isinstance(source, str | PathLike):
        data, name = read_bytes(source), shown_name(source)
        if data.startswith(PARQUET_MARK):
            return list(rows_of_parquet(data, name))
        if data.startswith(PDF_MARK):
            raise InputError(
                "this is a PDF, and rows are needed", "Give JSON Lines, CSV or Parquet.", path=name
            )
        return parse_rows(decode(data, name), source, columns=columns, skipped=skipped)
    rows = [_as_row(given, number) for number, given in enumerate(source, 1)]
    if not rows:
        raise InputError("no rows were given", "Give at least one.")
    return rows


def rows_of_parquet(source: bytes | AnyPath, name: str) -> Iterator[Row]:
    """What `parse_rows` gives for its `plain_bytes`, some five times as fast."""
    return (Row(row, name, number, number) for number, row in enumerate(parquet_rows(source, name), 1))


def _as_row(given: Mapping[str, Any] | Row, number: int) -> Row:
    if isinstance(given, Row):
        return given
    if not isinstance(given, Mapping):
        cause = f"row {number} is a {type(given).__name__}, not a mapping"
        raise InputError(cause, "Give a file's path, or a list of dicts.")
    row = Row(dict(given), "the given rows", number, number)
    with row.placing_errors():
        check_depth(row.fields)
    return row


def parse_rows(
    text: str, path: AnyPath, *, columns: Collection[str] = (), skipped: list[InputError] | None = None
) -> list[Row]:
    name = shown_name(path)
    text = unfenced(text)
    if not text.strip():
        raise InputError("the file is empty", "Give a file with at least one row.", path=name)
    try:
        form, entries = _entries(text, name, columns)
    except InputError as error:
        raise error.at(name, error.line) from None
    rows = []
    for position, (line, entry) in enumerate(entries, 1):
        if isinstance(entry, dict):
            rows.append(Row(entry, name, line, line if form == "lines" else position, form == "sheet"))
            continue
        if not isinstance(entry, InputError):
            entry = InputError("this row is not a JSON object", 'Write each row as {"field": value}.')
        if skipped is None:
            raise entry.at(name, line)
        skipped.append(entry.at(name, line))
    if not rows:
        if skipped:
            raise skipped[0]
        raise InputError("the file has no rows", "Give a file with at least one row.", path=name)
    return rows


def unfenced(text: str) -> str:
    """The text without the Markdown fence that a chat puts round a file. Line numbers stay as they were."""
    opening = _FENCE.match(text)
    return text[: opening.start(1)] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def skip_comments(text: str) -> int:
    """Where the text begins, after blank lines and lines of comment."""
    return _skip(_LEADING_COMMENTS, text, 0)


def _entries(text: str, name: str, columns: Collection[str]) -> tuple[str, list[tuple[int, Any]]]:
    start = skip_comments(text)
    if not text.startswith(("{", "["), start):
        if suffix_of(name) in (".jsonl", ".ndjson") and re.search(r"^\s?\{", text, re.MULTILINE):
            return "lines", list(_json_lines(text))
        return "sheet", list(sheet_rows(text, columns))
    try:
        value, end = parse_value(text, start)
    except InputError:
        if text[start] == "{" and re.search(r"^\{.*\},?[ \t]*$|\A.*\s*\Z", text, re.MULTILINE):
            return "lines", list(_json_lines(text))
        raise
    if not text[end:].strip():
        if isinstance(value, list):
            return "document", list(_values(text, start + 1, "]"))
        if nested := _nested_rows(value, text, start, columns):
            return "document", nested
    if "\n" not in text[start:end]:
        return "lines", list(_json_lines(text))
    return "document", list(_values(text, start, closer=""))


def _json_lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line and not line.startswith(_COMMENT):
            try:
                yield number, parse_json(line, MAX_DEPTH)
            except InputError as error:
                yield number, error


def _nested_rows(
    holder: dict[str, Any], text: str, start: int, columns: Collection[str]
) -> list[tuple[int, Any]]:
    """The rows inside an object: its one list of them, a list for each task, or rows keyed by their ids."""
    known = set(map(plain_name, columns))

    if table := _from_columns(holder, known):
        first_line = text.count("\n", 0, start) + 1
        return [(first_line, row) for row in table]

    def names_in(value: Any) -> set[str]:
        rows = value if isinstance(value, list) else []
        return {plain_name(key) for row in rows if isinstance(row, dict) for key in row}

    lists = {key: names for key, value in holder.items() if (names := names_in(value))}
    item_fields = sum(key in columns and key not in lists for key in holder)
    # A list of authors or the like has no field that a row could have.
    wanted = [key for key, names in lists.items() if names & known] or ([] if item_fields else list(lists))
    if item_fields > 1:
        return []
    by_task = len(wanted) > 1
    if by_task and ("task" not in known or any(map(_NOT_A_TASK.search, wanted))):
        cause = f"it holds {len(wanted)} lists of rows ({', '.join(map(repr, wanted[:10]))})"
        remedy = "Save the one that you mean as a file of its own, or join them into one list."
        raise InputError(cause, remedy)
    if wanted:
        starts = [position for position, _ in _scan(text, start + 1, "}")][1::2]
        return [
            (line, {"task": key, **row} if by_task and isinstance(row, dict) else row)
            for key, list_start in zip(holder, starts, strict=True)
            if key in wanted
            for line, row in _values(text, list_start + 1, "]")
        ]
    if holder and all(isinstance(row, dict) for row in holder.values()):
        entries = list(_values(text, start + 1, "}"))
        return [
            (line, {"id": key, **row})
            for (_, key), (line, row) in zip(entries[::2], entries[1::2], strict=True)
        ]
    return []


def _from_columns(holder: dict[str, Any], known: set[str]) -> list[dict[str, Any]]:
    """The rows of a table that is written a column at a time, as pandas does: by its index, or as lists."""
    if len(holder) > 1 and all(isinstance(cells, list) and cells[1:] for cells in holder.values()):
        if any(isinstance(cells[0], dict) for cells in holder.values()):
            return []
        holder = {name: {str(at): cell for at, cell in enumerate(cells)} for name, cells in holder.items()}
    indexes = {tuple(cells) if isinstance(cells, dict) else () for cells in holder.values()}
    if len(indexes) != 1 or not known & set(map(plain_name, holder)):
        return []
    (index,) = indexes
    if known & set(map(plain_name, index)):
        return []
    return [{name: cells[at] for name, cells in holder.items()} for at in index]


def _values(text: str, start: int, closer: str) -> Iterator[tuple[int, Any]]:
    """Successive JSON values, each with its line, up to this closing bracket or else the end."""
    line, counted = 1, 0
    for position, value in _scan(text, start, closer):
        line, counted = line + text.count("\n", counted, position), position
        yield line, value


def _scan(text: str, position: int, closer: str) -> Iterator[tuple[int, Any]]:
    while (position := _skip(_GAP, text, position)) < len(text) and text[position] != closer:
        if text[position] in "]}":
            line = text.count("\n", 0, position) + 1
            raise InputError(f"broken JSON (this {text[position]!r} closes nothing)", "Remove it.", line=line)
        value, end = parse_value(text, position, MAX_DEPTH)
        yield position, value
        position = end


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
