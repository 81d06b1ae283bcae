"""Items as a task folder that lm-evaluation-harness runs, wherever the folder is moved."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.guard import Kind, check_outputs, opening, rows_among
from saslm.files.output import changing, make_folder, to_json, to_jsonl
from saslm.files.result import digest, file_digest, read_json
from saslm.items.item import ChoiceItem

METRICS = {"sum": "acc", "byte": "acc_bytes", "pmi": "acc_mutual_info"}
RECORD_FORMAT = 1

# lm-eval looks for `data_files` from where it is run, but for a function from where the task lies.
_LOADER = '''"""Gives lm-eval the rows that lie beside this file. Written by `saslm export`."""

import json
from pathlib import Path

import datasets


def load(rows_file, **metadata):
    lines = Path(__file__).with_name(rows_file).read_bytes().splitlines()
    return datasets.DatasetDict(test=datasets.Dataset.from_list([json.loads(line) for line in lines]))
'''
# Where an earlier release named the rows by their full path, in place of the loader.
_DATA_LINE = re.compile(r"^(?:dataset_path|dataset_kwargs|custom_dataset): .*\n", re.MULTILINE)
_UNCHANGED = "a file of this export, as it was written"


@dataclass(frozen=True)
class Variant:
    """lm-eval has one delimiter and one list of metrics to a task, so items are split by these."""

    label: str
    delimiter: str
    rules: tuple[str, ...]


def task_name(stem: str) -> str:
    """The task's name for a file. lm-eval's names are ASCII, so a digest stands for any other letters."""
    name = re.sub(r"[^a-z0-9]+", "_", f"saslm {stem}".lower()).strip("_")
    return name if stem.isascii() else f"{name}_{digest(stem)}"


def export_items(
    items: Sequence[ChoiceItem], out: AnyPath, name: str, *, is_named: bool = True
) -> dict[str, int]:
    """Write a task called `name`, or a group of that name. Returns each task's count of items.

    An earlier export of that name is replaced if it came from the same file, or if the user chose the name.
    """
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise InputError(f"{name!r} cannot name a task", "Use letters, digits, - and _.")
    variants: dict[Variant, list[dict[str, Any]]] = {}
    for item in items:
        variants.setdefault(variant := _variant(item), []).append(_row(item, variant))
    tasks = {name if len(variants) == 1 else f"{name}_{variant.label}": variant for variant in variants}
    texts = {f"{name}_rows.py": _LOADER}
    for task, variant in tasks.items():
        texts[f"{task}.jsonl"] = to_jsonl(variants[variant])
        texts[f"{task}.yaml"] = (
            _yaml(_config(task, variant)) + f"custom_dataset: !function {name}_rows.load\n"
        )
    if len(tasks) > 1:
        texts[f"{name}.yaml"] = _yaml({"group": name, "task": list(tasks)})
    sources = sorted({str(Path(item.path).resolve()) for item in items})
    record = make_folder(out) / f"{name}.export.json"
    hashes = {
        file: hashlib.sha256(text.encode("utf-8", "replace")).hexdigest() for file, text in texts.items()
    }
    # Standard input is no one file, so it is known by its rows.
    source = digest(sources if all(Path(path).is_file() for path in sources) else hashes, 16)
    earlier_source, earlier = _earlier_export(record)
    if not is_named and earlier and earlier_source != source and earlier != hashes:
        cause = f"this folder already holds a task called {name}, from another file"
        raise InputError(cause, "Give this one a --name, or another --out.", path=record)
    rows = [row for of_variant in variants.values() for row in of_variant]
    kinds = {file: _replaceable(text, earlier.get(file), rows) for file, text in texts.items()}
    check_outputs([(record.with_name(file), kind) for file, kind in kinds.items()], [*sources])
    with changing() as changes:
        for file, text in texts.items():
            changes.text(record.with_name(file), text)
        stored = {"format": RECORD_FORMAT, "export": name, "source": source, "files": hashes}
        changes.text(record, to_json(stored, indent=2) + "\n")
        for path in filter(Path.is_file, record.parent.glob(f"{name}*")):
            if (
                path.name in earlier
                and str(path.resolve()) not in sources
                and file_digest(path) == earlier[path.name]
            ):
                changes.remove(path)  # A task that this export no longer has.
    return {task: len(variants[variant]) for task, variant in tasks.items()}


def _earlier_export(record: Path) -> tuple[str | None, dict[str, str]]:
    """The digest of an earlier export's source, and the SHA-256 of each file that it wrote."""

    def is_record(path: Path) -> bool:
        stored = read_json(path) if re.match(rb'\{\s*"format": 1,\s*"export"', opening(path)) else {}
        return "source" in stored and isinstance(stored.get("files"), dict)

    check_outputs([(record, Kind("the record of an export", is_record))])
    if not (record.is_file() and record.stat().st_size):
        return None, {}
    stored = read_json(record)
    return stored["source"], stored["files"]


def _replaceable(text: str, sha256: str | None, rows: Sequence[Mapping[str, Any]]) -> Kind:
    """A file that the record lists, unchanged, or one that holds nothing which `text` and `rows` lack."""

    def recognises(path: Path) -> bool:
        if file_digest(path) == sha256:
            return True
        if path.suffix == ".jsonl":
            return rows_among(_UNCHANGED, rows).recognises(path)
        found = path.read_text(encoding="utf-8")
        return found == text or (not sha256 and _DATA_LINE.sub("", found) == _DATA_LINE.sub("", text))

    return Kind(_UNCHANGED, recognises)


def _variant(item: ChoiceItem) -> Variant:
    delimiter = item.joins[0] if len(set(item.joins)) == 1 else ""
    if item.saturated:
        label, rules = "saturated", ["sum"]
    elif not item.context:
        label, rules = "no_context", ["sum", "byte"]
    else:
        label, rules = "choice", list(METRICS)
    joined = {" ": "", "": "_in_word"}.get(delimiter, f"_after_{delimiter.encode().hex()[:40]}")
    return Variant(label + joined, delimiter, tuple(rules))


def _row(item: ChoiceItem, variant: Variant) -> dict[str, Any]:
    return {
        "id": str(item.id),
        "document": item.document or "",
        "context": item.context,
        "options": [continuation.removeprefix(variant.delimiter) for continuation in item.continuations],
        "gold": item.gold,
    }


def _config(task: str, variant: Variant) -> dict[str, Any]:
    return {
        "task": task,
        "dataset_kwargs": {"rows_file": f"{task}.jsonl"},
        "test_split": "test",
        "output_type": "multiple_choice",
        # Plain field names, so that no item's text is ever read as a template.
        "doc_to_text": "context",
        "doc_to_choice": "options",
        "doc_to_target": "gold",
        "target_delimiter": variant.delimiter,
        "metric_list": [
            {"metric": METRICS[rule], "aggregation": "mean", "higher_is_better": True}
            for rule in variant.rules
        ],
        "metadata": {"version": 1},
    }


def _yaml(config: Mapping[str, Any]) -> str:
    """The text of a YAML file. Each value is written as JSON, which is YAML too."""
    return "".join(f"{key}: {to_json(value)}\n" for key, value in config.items())
