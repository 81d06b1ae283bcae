"""Documents from text, rows, editions or PDF files, and from folders of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.contents import is_pdf
from saslm.files.decode import (
    AnyPath,
    NotTextError,
    PictureError,
    read_bytes,
    read_text,
    shown_name,
    unpacked_name,
)
from saslm.files.decode import suffix_of as suffix_of
from saslm.files.edition import Edition, read_contents
from saslm.files.fields import all_spellings, as_id, renamer, unprinted
from saslm.files.folders import Found, files_under, once_each, warn_of_input
from saslm.files.output import to_json
from saslm.files.parquet import PARQUET_MARK
from saslm.files.pdf import read_chapters
from saslm.files.rows import Row, parse_rows, rows_of_parquet
from saslm.files.stream import file_format
from saslm.files.treebank import is_treebank, parse_treebank
from saslm.text.display import one_line

ROW_SUFFIXES = frozenset({".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet"})
DOCUMENT_FIELDS = {
    "id": ("doc_id", "document"),
    "text": ("content", "body", "passage", "verse", "sentence", "sloka", "shloka", "slok"),
}
MOST_NAMED = 5

_MOST_LABEL_CHARS = 24
_DOCUMENT_FORMATS = {"text": "text", "pdf": "PDF", "parquet": "Parquet"}
JSON_ROWS = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    path: str = ""
    line: int = 1
    part_of: str | None = None  # the `document` that a row names, which other rows may share
    prose: str | None = None  # a PDF's running text, without its notes, headings and quoted matter


def corpus_files(paths: Iterable[AnyPath]) -> list[tuple[Path, str]]:
    """Each file once, in a fixed order, with a name that does not depend on where the corpus lies.

    A folder gives all its files, whatever their suffix. Those that cannot be read are named in a warning.
    """
    return _named(*_sorted_out(paths, _DOCUMENT_FORMATS))


def training_files(paths: Iterable[AnyPath]) -> list[Path]:
    """The paths of `corpus_files`. A file that cannot be read is refused, as a copy could hide in it."""
    files, unread = _sorted_out(paths, _DOCUMENT_FORMATS)
    if unread:
        remedy = "Unpack or convert it if the model was trained on it. If not, name the text files instead."
        raise InputError(unread[0].cause, remedy, path=unread[0].path)
    return [file.path for file in files]


def treebank_files(paths: Iterable[AnyPath]) -> list[tuple[Path, str]]:
    """As `corpus_files`, but a folder gives only its treebanks, and not the licence beside them."""
    files, unread = _sorted_out(paths, ("text",))
    wanted = [file for file in files if file.was_named or is_treebank(read_text(file.path))]
    if files and not wanted:
        raise InputError("this folder holds no treebank", "Give CoNLL-U files.", path=files[0].given)
    return _named(wanted, unread)


def _sorted_out(paths: Iterable[AnyPath], formats: Collection[str]) -> tuple[list[Found], list[InputError]]:
    """The files to read, and the reason for each other file that may hold text."""
    files: list[Found] = []
    unread: dict[Path, InputError] = {}
    for path in paths:
        found, before = files_under(path), len(files)
        for file in found:
            try:
                if not file.was_named and (kind := file_format(file.path)) not in formats:
                    raise NotTextError(f"this is a {_DOCUMENT_FORMATS[kind]} file", path=file.path)
                files.append(file)
            except PictureError:
                continue
            except NotTextError as error:
                unread[file.path.resolve()] = error
        if len(files) == before:
            has = f" (it has {_some(file.relative for file in found)})" if found else ""
            raise InputError(f"this folder holds no text files{has}", "Put some in it.", path=path)
    read = {file.path.resolve() for file in files}
    return once_each(files), [error for path, error in unread.items() if path not in read]


def _named(files: Iterable[Found], unread: Collection[InputError]) -> list[tuple[Path, str]]:
    if unread:
        names = _some(error.path for error in unread)
        warn_of_input(f"left out what cannot be read as text: {names}.")
    return [(file.path, unpacked_name(file.relative).with_suffix("").as_posix()) for file in files]


def _some(values: Iterable[object]) -> str:
    names = list(map(str, values))
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def read_documents(
    paths: Iterable[AnyPath], *, field: str | None = None, any_field: bool = False
) -> Iterator[Document]:
    """The documents of these paths: one for each text file, edition, table's row or PDF's chapter.

    Ids are unique, and blank documents are left out.
    `field` names the text's column, where that is not `text` or a usual spelling of it.
    With `any_field`, a row that has no such column, as a chat has not, gives the phrases in its others.
    """
    files = corpus_files(paths)
    seen: Counter[str] = Counter()
    for path, name in files:
        for document in documents_in_file(path, name, field, any_field):
            if document.text.strip():
                seen[document.id] += 1
                count = seen[document.id]
                unique = document.id if count == 1 else f"{document.id}~{count}"
                yield replace(document, id=unique)
    if not seen:
        where = files[0][0] if len(files) == 1 else None
        raise InputError("the text is empty", "Give a file that holds some text.", path=where)


def documents_in_file(path: Path, name: str, field: str | None, any_field: bool) -> Iterator[Document]:
    data = read_bytes(path)
    if is_pdf(data, shown_name(path)):
        chapters = read_chapters(shown_name(path), data)
        for chapter in chapters:
            document_id = f"{name}/page-{chapter.page}" if len(chapters) > 1 else name
            yield Document(document_id, chapter.text, str(path), prose=chapter.prose)
        return
    overrides = {"text": field} if field else None
    columns = all_spellings(DOCUMENT_FIELDS, overrides)
    if data.startswith(PARQUET_MARK):
        yield from documents_in_rows(list(rows_of_parquet(data, shown_name(path))), name, field, any_field)
        return
    text = read_contents(path, data)
    del data  # The rows of a large file need the room.
    if isinstance(text, Edition):
        if not text.passages:
            warn_of_input(f"{path} holds no text besides its markup, headings and notes.")
        yield Document(name, text.text, str(path))
    elif text.strip() and (suffix_of(path) in ROW_SUFFIXES or JSON_ROWS.match(text)):
        yield from documents_in_rows(parse_rows(text, path, columns=columns), name, field, any_field)
    elif is_treebank(text):
        sentences = parse_treebank(text, path, name)
        lines = (each.text or " ".join(word.form for word in each.words) for each in sentences)
        yield Document(name, "\n".join(lines), str(path))
    else:
        yield Document(name, text, str(path))


def documents_in_rows(rows: list[Row], name: str, field: str | None, any_field: bool) -> Iterator[Document]:
    rename, name_of_text = renamer(DOCUMENT_FIELDS, {"text": field} if field else None), field or "text"
    empty = []
    for row in rows:
        with row.placing_errors():
            fields = rename(row.fields)
            if row.from_sheet and "text" in fields:
                fields["text"] = unprinted(fields["text"])
        if "text" not in fields and any_field and not field:
            fields = {**fields, "text": "\n".join(_phrases(fields.values()))}
        if "text" not in fields:
            raise row.error(
                f"no {name_of_text!r} field (the row has {', '.join(row.fields)})",
                "Name the text's field with --field text=NAME.",
            )
        if fields["text"] is None:
            empty.append(row.line)
            continue
        if not isinstance(fields["text"], str):
            raise row.error(
                f"its {name_of_text!r} is {one_line(to_json(fields['text']), 40)}, not text",
                "Make it one string, or name another field with --field text=NAME.",
            )
        given = as_id(fields.get("id"), 0)
        document_id = str(given) if given else f"{name}:{row.number}"
        part_of = str(as_id(row.fields.get("document"), 0) or "") or None
        yield Document(document_id, fields["text"], row.path, row.line, part_of)
    if empty:
        warn_of_input(f"{rows[0].path}: left out rows whose {name_of_text!r} is null (line {_some(empty)}).")


def _phrases(values: Iterable[Any]) -> Iterator[str]:
    """The strings, at any depth, that are neither short labels nor one word of ASCII, as addresses are."""
    for value in values:
        if isinstance(value, dict | list):
            yield from _phrases(value.values() if isinstance(value, dict) else value)
        elif (
            isinstance(value, str)
            and len(value) > _MOST_LABEL_CHARS
            and (" " in value or not value.isascii())
        ):
            yield value
