"""Parallel text: a table of sources and translations, or two files that match line by line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from saslm.errors import InputError
from saslm.files.corpus import corpus_files
from saslm.files.edition import read_plain_text
from saslm.files.fields import all_spellings, as_id, is_blank, plain_name, renamer
from saslm.files.rows import Row, parse_rows
from saslm.files.sheets import holds_rows

PARALLEL_FIELDS = {
    "sanskrit": ("sa", "san", "skt", "input", "src", "text", "verse", "shloka", "sloka", "source"),
    "reference": (
        *("translation", "answer", "target", "tgt", "ref"),
        *("english", "en", "eng", "hindi", "hi", "hin"),
    ),
    "id": (),
    "document": ("doc", "chapter"),
}
_COLUMN_NAMES = {plain_name(name) for name in all_spellings(PARALLEL_FIELDS)}
# Common words of English and of Hindi that Sanskrit does not have.
_ENGLISH_WORD = re.compile(r"\b(?:the|of|and|is|are|was|with|that|you|to)\b", re.I)
_HINDI_WORD = re.compile(r"(?<!\S)(?:है|हैं|और|में|नहीं|था|थे|थी|की|ने|से)(?![^\s।,.?!])")
_INDIC_LETTER = re.compile("[\u0900-\u0dff]")
# A text is a translation if this share of its lines has such a word.
_TRANSLATED_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Pair:
    """Either text may be empty. `document` is the pair's own id unless the file groups its rows."""

    id: str
    document: str
    source: str
    reference: str


@dataclass(frozen=True)
class _Side:
    """One language's lines, from a plain file or from a column with no header."""

    path: Path
    name: str
    lines: Sequence[str]

    def is_translation(self) -> bool:
        """Whether it is English or Hindi. Modern Sanskrit in an Indian script may quote English."""
        found = [
            bool((_HINDI_WORD if _INDIC_LETTER.search(line) else _ENGLISH_WORD).search(line))
            for line in self.lines
            if line.strip()
        ]
        return sum(found) > _TRANSLATED_SHARE * len(found)


def read_pairs(
    inputs: Sequence[Path], fields: Mapping[str, str] | None = None
) -> tuple[list[Pair], list[Path]]:
    """The pairs, and the files that they came from. Plain files go two by two."""
    files = corpus_files(inputs)
    pairs: list[Pair] = []
    plain: list[_Side] = []
    for path, name in files:
        text = read_plain_text(path)
        lines = text.rstrip("\n").split("\n")
        if _is_headless_table(lines, fields or {}):
            cells = [line.partition("\t") for line in lines]
            first, second = (_Side(path, name, [cell[at] for cell in cells]) for at in (0, 2))
            pairs += _numbered(first, second, is_ordered=True)
        elif holds_rows(text, path.name, all_spellings(PARALLEL_FIELDS, fields)) or "\t" in lines[0].strip():
            pairs += _table(text, path, name, fields)
        else:
            plain.append(_Side(path, name, lines))
    if len(plain) % 2:
        raise InputError(
            "this plain text has no translation beside it",
            "Give two files that match line by line, the Sanskrit first, or a table with the columns "
            "'sanskrit' and 'reference'.",
            path=plain[-1].path,
        )
    named = {path.resolve() for path in inputs}
    for first, second in zip(plain[::2], plain[1::2], strict=True):
        if len(first.lines) != len(second.lines):
            cause = f"it has {len(first.lines):,} lines and {second.path} has {len(second.lines):,}"
            raise InputError(cause, "Make them match line by line.", path=first.path)
        pairs += _numbered(first, second, is_ordered={first.path.resolve(), second.path.resolve()} <= named)
    return pairs, [path for path, _ in files]


def _is_headless_table(lines: Sequence[str], fields: Mapping[str, str]) -> bool:
    """Whether every line has two cells, with no header among the first few."""
    rows = [line.split("\t") for line in lines if line.strip()]
    names = _COLUMN_NAMES | {plain_name(name) for name in fields.values()}
    has_header = any(plain_name(cell) in names for row in rows[:5] for cell in row)
    return bool(rows) and not has_header and all(len(row) == 2 for row in rows)


def _numbered(first: _Side, second: _Side, *, is_ordered: bool) -> list[Pair]:
    """The two sides' pairs. Their words say which is the Sanskrit, or else the order that the user gave."""
    translated = first.is_translation(), second.is_translation()
    if all(translated) or not (any(translated) or is_ordered):
        where = "its two columns" if first.path == second.path else f"it and {second.path}"
        cause = (
            f"neither of {where} is Sanskrit"
            if all(translated)
            else f"of {where}, either may be the Sanskrit"
        )
        raise InputError(cause, "Name each Sanskrit file, and then its translation.", path=first.path)
    sanskrit, translation = (second, first) if translated[0] else (first, second)
    return [
        Pair(f"{sanskrit.name}:{number}", f"{sanskrit.name}:{number}", source, reference)
        for number, (source, reference) in enumerate(zip(sanskrit.lines, translation.lines, strict=True), 1)
        if source.strip() or reference.strip()
    ]


def _table(text: str, path: Path, name: str, overrides: Mapping[str, str] | None) -> list[Pair]:
    rename = renamer(PARALLEL_FIELDS, overrides)
    pairs = []
    for position, row in enumerate(
        parse_rows(text, path, columns=all_spellings(PARALLEL_FIELDS, overrides)), 1
    ):
        try:
            fields = rename(_flattened(row))
        except InputError as error:
            raise error.at(row.path, row.line) from None
        for needed in ("sanskrit", "reference"):
            if needed not in fields or not isinstance(fields[needed], str | None):
                cause = f"no {needed!r} text (the row has {', '.join(row.fields)})"
                raise row.error(cause, f"Name its field with --field {needed}=NAME.")
        pair_id = f"{name}:{position}" if is_blank(fields.get("id")) else str(as_id(fields["id"], position))
        document = pair_id if is_blank(fields.get("document")) else str(fields["document"])
        pairs.append(Pair(pair_id, document, fields["sanskrit"] or "", fields["reference"] or ""))
    return pairs


def _flattened(row: Row) -> dict[str, object]:
    """The row's fields, with the two languages that Hugging Face's translation sets nest in one field."""
    nested = row.fields.get("translation")
    if not isinstance(nested, dict):
        return row.fields
    return {**{name: value for name, value in row.fields.items() if name != "translation"}, **nested}
