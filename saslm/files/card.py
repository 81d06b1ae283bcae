"""The data card: what a set of built items was made from, and what it can show."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.guard import Kind, Precious, Target, check_outputs, written_rows
from saslm.files.output import changing, to_json, to_jsonl
from saslm.files.private import without_home
from saslm.files.result import file_digest, read_json
from saslm.files.shapes import checked

FORMAT = 1
CARD, TRAINING_LIST, TRAINING_TEXT = ".card.json", ".train.txt", ".train.jsonl"
ROW_SUFFIXES = (".jsonl", ".json", ".ndjson")

_UNCHANGED = "what an earlier build wrote beside these items, unchanged"


class StoredBaseline(TypedDict):
    name: str
    accuracy: float


class Source(TypedDict):
    """A file that was read. A pipe has only its name."""

    name: str
    bytes: NotRequired[int]
    sha256: NotRequired[str]


@dataclass(frozen=True)
class Card:
    """It holds plain JSON values, and nothing that depends on the time or on where the files lie.

    `detectable_difference` allows for the items of one document being alike, as `compare` does.
    `settings` and `facts` are each builder's own.
    """

    task: str
    signature: str
    settings: dict[str, Any]
    items: int
    items_sha256: str
    documents: int
    families: dict[str, int]
    baselines: list[StoredBaseline]
    detectable_difference: float | None
    facts: dict[str, Any]
    skipped: dict[str, int]
    limits: list[str]
    sources: list[Source]
    held_out_documents: list[str]
    training_documents: list[str]
    detectable_difference_if_independent: float | None = None
    largest_document_share: float = 0.0


def describe_sources(files: Sequence[Path], inputs: Sequence[Path]) -> list[Source]:
    """Each file's name (from the input folder down), size and hash."""
    folders = [path for path in inputs if path.is_dir()]
    described = []
    for file in dict.fromkeys(files):
        folder = next((folder for folder in folders if folder in file.parents), file.parent)
        entry: Source = {"name": file.relative_to(folder).as_posix()}
        if file.is_file():
            entry |= {"bytes": file.stat().st_size, "sha256": file_digest(file)}
        described.append(entry)
    return described


def card_path(items_path: AnyPath) -> Path:
    return _beside(items_path, CARD)


def training_path(items_path: AnyPath) -> Path:
    """Where the documents left for training are listed, one to a line."""
    return _beside(items_path, TRAINING_LIST)


def training_text_path(items_path: AnyPath) -> Path:
    """Where the cleaned text of those documents is written."""
    return _beside(items_path, TRAINING_TEXT)


def _beside(items_path: AnyPath, ending: str) -> Path:
    """A path beside the items: items.jsonl has items.card.json, and gita.metre has gita.metre.card.json."""
    path = Path(items_path)
    return path.parent / f"{path.stem if path.suffix.lower() in ROW_SUFFIXES else path.name}{ending}"


def item_targets(path: AnyPath, *, has_list: bool, has_text: bool) -> list[Target]:
    """The files that saving items here writes or removes. The earlier card says what each may hold."""
    path = Path(path)
    if path.exists() and not path.is_file():
        return [(path, _items_of({}))]
    written = [card_path(path), *[training_path(path)] * has_list, *[training_text_path(path)] * has_text]
    card_file = _earlier_card(path)
    card = _stored_card(card_file)
    earlier = {CARD: Kind("the data card of these items", partial(_is_card_of, path))}
    if card.get("training_documents"):
        earlier[TRAINING_LIST] = Kind(_UNCHANGED, partial(_is_training_list, card))
    if "training_characters" in card.get("facts", ()) or "training_text_sha256" in card:
        earlier[TRAINING_TEXT] = Kind(_UNCHANGED, partial(_is_training_text, card))
    kinds = dict.fromkeys(written, Kind(_UNCHANGED, lambda file: False))
    base = card_file.name.removesuffix(CARD)
    kinds |= {card_file.with_name(base + ending): kind for ending, kind in earlier.items()}
    return [(path, _items_of(card)), *kinds.items()]


def write_items(
    path: AnyPath,
    rows: Sequence[Mapping[str, Any]],
    card: Card,
    training_text: Sequence[Mapping[str, str]] = (),
    inputs: Sequence[AnyPath] = (),
) -> list[Path]:
    """Write the items, and beside them their card and what is left for training; return those paths."""
    targets = item_targets(path, has_list=bool(card.training_documents), has_text=bool(training_text))
    check_outputs(targets, inputs)
    stored, texts = without_home({"format": FORMAT, **asdict(card)}), {}
    if card.training_documents:
        texts[training_path(path)] = _listed(stored["training_documents"])
    if training_text:
        texts[training_text_path(path)] = text = to_jsonl(training_text)
        stored["training_text_sha256"] = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    # A pipe has nothing beside it.
    texts = {card_path(path): to_json(stored, indent=2) + "\n", **texts} if len(targets) > 1 else {}
    with changing() as files:
        files.rows(path, rows)
        for file, text in texts.items():
            files.text(file, text)
        for stale, _ in targets[1:]:  # An earlier list would now hold documents that the items come from.
            if stale and stale not in texts:
                files.remove(stale)
    return [Path(path), *texts]


def _earlier_card(items: Path) -> Path:
    """Where the card of items already here lies. Up to 0.2, its name dropped any suffix of the items."""
    old = items.parent / f"{items.stem}{CARD}"
    is_old = not card_path(items).exists() and _describes(_stored_card(old), items)
    return old if is_old else card_path(items)


def _stored_card(path: Path) -> dict[str, Any]:
    """The card in this file, or {} if it holds anything else."""
    try:
        stored: dict[str, Any] = read_json(path) if path.is_file() else {}
        checked(stored, Card, "card")
    except InputError:
        return {}
    known = {"format", "training_text_sha256", *(field.name for field in fields(Card))}
    return stored if stored.get("format") == FORMAT and stored.keys() <= known else {}


def _describes(card: Mapping[str, Any], items: Path) -> bool:
    return bool(card) and items.is_file() and file_digest(items) == card["items_sha256"]


def _items_of(card: Mapping[str, Any]) -> Kind:
    return Kind("items that saslm built, unchanged and with their card", partial(_describes, card))


def _is_card_of(items: Path, path: Path) -> bool:
    card = _stored_card(path)
    if card and not _describes(card, items):
        base = path.name.removesuffix(CARD)
        for other in path.parent.iterdir():
            if base in (other.stem, other.name) and _describes(card, other):
                raise Precious(f"the data card of {other.name}")
    return bool(card)


def _listed(documents: Sequence[str]) -> str:
    return "".join(f"{name}\n" for name in documents)


def _is_training_list(card: Mapping[str, Any], path: Path) -> bool:
    return path.read_bytes() == _listed(card["training_documents"]).encode("utf-8", "replace")


def _is_training_text(card: Mapping[str, Any], path: Path) -> bool:
    """Whether this is the card's training text: by hash or, for a card of 0.2, by documents and length."""
    if "training_text_sha256" in card:
        return bool(file_digest(path) == card["training_text_sha256"])
    documents, chars = set(card["training_documents"]), 0
    for row in written_rows(path):
        if row.keys() != {"document", "text"} or str(row["document"]) not in documents:
            return False
        chars += len(str(row["text"]))
    return bool(chars == card["facts"]["training_characters"])
