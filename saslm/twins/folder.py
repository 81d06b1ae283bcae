"""The folder that keeps twins: a checkpoint for each, and the text that they were measured on."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.corpus import Document
from saslm.files.decode import AnyPath
from saslm.files.guard import KEEP_IT, Kind, check_outputs, written_rows
from saslm.files.output import changing, make_folder, to_json, to_jsonl
from saslm.files.result import file_digest, read_json
from saslm.lm.tokenizer import TextTokenizer
from saslm.twins.tokenizer import save_twin

HELD_OUT_FILE = "held-out.jsonl"
MARK_FILE = ".saslm-twin"

_CHECKPOINT_FILE = re.compile(
    r"(generation_|tokenizer_)?config\.json|model\.safetensors|tokenizer\.(json|model)|special_tokens_map\.json"
)


@dataclass(frozen=True)
class Twin:
    """`asked` is the tokenizer as the user named it."""

    name: str
    seed: int
    module: Any
    tokenizer: TextTokenizer
    asked: str


def folder_names(rows: Sequence[tuple[str, int]]) -> list[str]:
    """Each twin's folder: `bpe-500` for `bpe:500`, and `bpe-500-seed1` for a later seed."""
    folders: list[str] = []
    for name, seed in rows:
        base = Path(name).name.removesuffix(".json")
        plain = re.sub(r"\W+", "-", base).strip("-").lower()[-80:] or "twin"
        folder = plain if seed == rows[0][1] else f"{plain}-seed{seed}"
        while folder in folders:
            folder += f"-{len(folders) + 1}"
        folders.append(folder)
    return folders


def check_folder(
    folder: AnyPath, rows: Sequence[tuple[str, int]], held_out: Sequence[Document] = (), texts: object = ()
) -> None:
    """Refuse, before training, a folder that cannot be written, or in which something would be lost.

    Twins that stay in it must have been measured on the same `held_out`. `texts` is what was read.
    """
    path = Path(folder)
    nearest = next(place for place in (path.absolute(), *path.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError("twins cannot be saved here", "Name a folder that can be written to.", path=folder)
    if not path.exists():
        return
    given = texts if isinstance(texts, list | tuple) else [texts]
    inputs = [Path(each) for each in (*given, *(name for name, _ in rows)) if isinstance(each, str | Path)]
    saved = {mark.parent: _stored_mark(mark) for mark in sorted(path.glob(f"[!.]*/{MARK_FILE}"))}
    replaced = [path / name for name in folder_names(rows)]
    for twin in replaced:
        if twin.exists() and twin not in saved and (not twin.is_dir() or any(twin.iterdir())):
            raise InputError("saving the twins would replace this", "Name another folder.", path=twin)
        if twin in saved:
            kind = Kind("part of a twin, as it was saved", partial(_is_as_saved, saved[twin]))
            files = [file for file in sorted(twin.iterdir()) if file.name != MARK_FILE]
            if inner := next(filter(Path.is_dir, files), None):
                raise InputError("saving the twins would remove this", KEEP_IT, path=inner)
            check_outputs([(file, kind) for file in files], [each for each in inputs if each != path])
    text, new_text = path / HELD_OUT_FILE, _as_text(held_out)
    kind = Kind("the held-out text of the twins here", partial(_is_held_out, [*saved.values()], new_text))
    check_outputs([(text, kind)], [each for each in inputs if each.is_file()])
    staying = [twin.name for twin in saved if twin not in replaced]
    if held_out and staying and not (text.is_file() and text.read_bytes() == new_text):
        cause = (
            f"the twins here ({', '.join(staying)}) were measured on another split, and need their own text"
        )
        raise InputError(cause, "Name another folder, or use their text, --seed and --held-out.", path=text)


def save_twins(folder: AnyPath, twins: Sequence[Twin], held_out: Sequence[Document]) -> None:
    """Write the twins and their held-out text, all or none. Each twin's mark lists its files' hashes."""
    rows = [(twin.name, twin.seed) for twin in twins]
    check_folder(folder, rows, held_out)
    path = make_folder(folder)
    with changing() as files:
        text = files.draft(path / HELD_OUT_FILE)
        text.write_bytes(_as_text(held_out))
        for twin, name in zip(twins, folder_names(rows), strict=True):
            draft = files.draft(path / name)
            try:
                save_twin(draft, twin.module, twin.tokenizer, twin.asked)
            except Exception as error:  # safetensors and tokenizers each wrap a full disk in their own error.
                cause = f"the twins cannot be written ({error})"
                raise InputError(cause, "Free some space or name another folder.", path=folder) from error
            hashes = {file.name: file_digest(file) for file in sorted(draft.iterdir()) if file.is_file()}
            (draft / MARK_FILE).write_text(to_json(hashes | {HELD_OUT_FILE: file_digest(text)}), "utf-8")


def _as_text(held_out: Sequence[Document]) -> bytes:
    rows = ({"id": passage.id, "text": passage.text} for passage in held_out)
    return to_jsonl(rows).encode("utf-8", "replace")


def _stored_mark(mark: Path) -> dict[str, str]:
    """The hash of each file, by name. A mark of 0.2 or before is empty."""
    hashes = read_json(mark) if mark.stat().st_size else {}
    return hashes if isinstance(hashes, dict) else {}


def _is_as_saved(hashes: Mapping[str, str], file: Path) -> bool:
    if file.name == ".DS_Store":
        return True
    return (
        hashes.get(file.name) == file_digest(file) if hashes else bool(_CHECKPOINT_FILE.fullmatch(file.name))
    )


def _is_held_out(marks: Sequence[Mapping[str, str]], new_text: bytes, file: Path) -> bool:
    if file.read_bytes() == new_text or file_digest(file) in (mark.get(HELD_OUT_FILE) for mark in marks):
        return True
    return bool(marks) and not any(marks) and all(row.keys() == {"id", "text"} for row in written_rows(file))
