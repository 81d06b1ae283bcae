"""CSV and TSV as spreadsheets save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from saslm.errors import InputError
from saslm.files.fields import plain_name

SEPARATORS = "\t,;|"
MAX_TITLE_ROWS = 30
MAX_CELL_CHARS = 1 << 26

_EXCEL_ERRORS = ("#N/A", "#NAME?", "#REF!", "#VALUE!")
_ROW_FILE = re.compile(r"\.(?:jsonl?|ndjson|csv|tsv)(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)
_JSON_START = re.compile(r'(?:\s*+#[^\n]*+)*+\s*+(?:\[\s*)?\{\s*"')

Record = tuple[int, list[str]]


def holds_rows(text: str, name: str, columns: Collection[str]) -> bool:
    """Whether it is JSON or a table, not plain text. A pipe has no name, and Excel saves a table as .txt."""
    if _ROW_FILE.search(name) or _JSON_START.match(text):
        return True
    header = text[:4000].lstrip().partition("\n")[0]
    named = set(map(plain_name, re.split("[\t,;]", header))) & set(map(plain_name, columns))
    return len(named) >= (1 if "\t" in header.strip() else 2)


def sheet_rows(text: str, columns: Collection[str]) -> Iterator[tuple[int, dict[str, str] | InputError]]:
    """Each data row with its line. `columns` are names that tell the header from a title above it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    known = {plain_name(column) for column in columns}
    separators = SEPARATORS
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text):
        separators, text = declared[1], text[declared.end() :]
    found = [(*_find_header(text, separator, known), separator) for separator in separators]
    # `,text`, as pandas heads a table with its index, also spells `text` under every other separator.
    rank, (header_line, header), separator = max(found, key=lambda each: (each[0], len(each[1][1])))
    if known and not rank[0] and rank[1] < 2:
        raise InputError(
            "this is neither JSON nor a table with a header row",
            "Give JSON Lines, or CSV whose first row names the columns.",
            line=header_line,
        )
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    names = [cell.strip() for cell in header]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"two columns are named {name!r}", "Rename one.", line=header_line)
    missing = _EXCEL_ERRORS if '"NA"' in text else (*_EXCEL_ERRORS, "NA")  # R puts the text NA in quotes.
    for line, cells in _data_records(text, separator, header_line, len(names), padded):
        if [cell.strip() for cell in cells] == names:
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            cause = f"{len(cells)} cells under a header of {len(names)}"
            yield line, InputError(cause, f"Put quotes round a cell that holds {separator!r}.")
        else:
            cells += [""] * (len(names) - len(cells))
            values = ("" if cell in missing else cell for cell in cells)
            yield line, {name: value for name, value in zip(names, values, strict=False) if name}


def _find_header(text: str, separator: str, known: set[str]) -> tuple[tuple[int, int], Record]:
    """The first row with the most known names or, failing that, the most cells."""

    def rank(record: Record) -> tuple[int, int]:
        cells = [cell for cell in record[1] if cell.strip()]
        hits = sum(plain_name(cell) in known for cell in cells)
        return hits, min(len(cells), usual_width)

    records = list(islice(_records(text, separator), MAX_TITLE_ROWS)) or [(1, [])]
    widths = Counter(len(cells) for _, cells in reversed(records))
    usual_width = widths.most_common(1)[0][0]
    # Below a few full rows, one cell that happens to spell a field's name is data, and no header.
    full = [line for line, cells in records if sum(map(bool, cells)) >= max(2, usual_width - 1)]
    last = full[1] if len(full) > 1 else records[-1][0]
    header = max((record for record in records if record[0] <= last or rank(record)[0] > 1), key=rank)
    return rank(header), header


def _data_records(text: str, separator: str, header_line: int, width: int, padded: bool) -> list[Record]:
    # Blanking the title keeps its stray quotes out, and the line numbers true.
    body = "\n" * (header_line - 1) + text.split("\n", header_line - 1)[-1]
    lines = [
        (number, line.split(separator)) for number, line in enumerate(body.split("\n"), 1) if line.strip()
    ]
    # A TSV that a script wrote has no quoting: its quotes are text, and each line is a row.
    is_plain = separator == "\t" and width > 1 and all(len(cells) == width for _, cells in lines)
    try:
        records = list(_records(body, separator, strict=True, padded=padded))
    except InputError:
        if not is_plain:
            raise
        return lines[1:]
    if is_plain and any("\n" in cell for _, cells in records for cell in cells):
        return lines[1:]
    by_number = dict(lines)
    for line, cells in records:
        spanned = range(line, line + 1 + sum(cell.count("\n") for cell in cells))
        if len(spanned) > 1 and _are_rows(
            [by_number[n] for n in spanned if n in by_number], width, separator
        ):
            cause = (
                f"a quote opens here and closes on line {spanned[-1]}, but each of those lines could be a row"
            )
            remedy = (
                "If the quotes are text, double each and put its cell in quotes. Or save it as JSON Lines."
            )
            raise InputError(cause, remedy, line=line)
    return records[1:]


def _are_rows(lines: list[list[str]], width: int, separator: str) -> bool:
    """Whether the lines of one quoted cell are each as wide as the table, and alike in a cell or an id."""
    if len(lines) < 2 or width < 2 or any(len(cells) != width for cells in lines):
        return False
    columns = [set(column) for column in zip(*lines, strict=True)]
    are_ids = all(re.fullmatch(r"\S*\d", cell) for cell in columns[0])
    return separator == "\t" or are_ids or any(len(column) == 1 for column in columns)


def _records(text: str, separator: str, *, strict: bool = False, padded: bool = False) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = "Close the quoted cell, and double each quote inside it."
        raise InputError(f"broken CSV ({error})", remedy, line=line) from None
