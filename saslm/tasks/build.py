"""Running a task's builder, and describing what it made."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.card import Card, describe_sources, write_items
from saslm.files.decode import AnyPath
from saslm.files.output import to_jsonl
from saslm.files.result import digest, file_digest, signature
from saslm.progress import Progress, no_progress
from saslm.stats.crossed import LEVELS
from saslm.stats.figure import best_first
from saslm.stats.intervals import Z_95, t_quantile
from saslm.stats.power import Z_POWER, detectable_difference
from saslm.tasks.figures import ACCURACY
from saslm.tasks.reading import read_items
from saslm.tasks.registry import find_task
from saslm.tasks.task import BuildRequest, Built, Task

# How alike two models' differences are taken to be on two items of one document. It is not known before
# scoring; benchmarks/RESULTS.md gives the values that were seen.
INTRACLASS_CORRELATION = 0.02
# Two models' difference in crossed score varies this much between clusters, as benchmarks/doctrine.py shows.
CROSSED_SPREAD = 0.2


@dataclass(frozen=True)
class ItemSet:
    rows: list[dict[str, Any]]
    card: Card
    training_text: Sequence[Mapping[str, str]] = ()  # from the builders that clean their corpus
    inputs: Sequence[Path] = ()  # never written over

    def save(self, path: AnyPath) -> list[Path]:
        """Write the items, with their data card beside them; return the paths written.

        Only an earlier build's files, unchanged since, are replaced. They all change, or none does.
        """
        return write_items(path, self.rows, self.card, self.training_text, self.inputs)


def build_items(
    task: str,
    inputs: AnyPath | Iterable[AnyPath] = (),
    *,
    seed: int = 0,
    limit: int | None = None,
    held_out: float | None = None,
    scheme: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> ItemSet:
    """Make a task's items from files or folders. `options` are that builder's own flags."""
    found = find_task(task)
    if found.builder is None:
        raise InputError(f"the task {found.name} has no builder", "Write its items as JSON Lines.")
    paths = (Path(inputs),) if isinstance(inputs, str | Path) else tuple(map(Path, inputs))  # type: ignore[arg-type]
    if found.builder.needs_input and not paths:
        raise InputError(f"{found.name} items are built from files, and none was given", "Name one.")
    _check_field_names(options.get("field") or ())
    if held_out is not None and not found.builder.held_out:
        raise InputError(f"{found.name} items are not built from text to train on", "Leave out held_out.")
    share = found.builder.held_out if held_out is None else held_out
    request = BuildRequest(paths, seed, limit, share, scheme, progress)
    built = found.builder.build(request, **options)
    if not built.rows:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in _by_count(built.skipped).items())
        raise InputError(
            f"no {found.name} item could be built" + (f" (skipped: {reasons})" if reasons else ""),
            f"See `saslm build {found.name} --help` for the input that it needs.",
            path=paths[0] if len(paths) == 1 else None,
        )
    rows = [{"id": row["id"], "task": found.name, **row} for row in built.rows]
    read = [path.absolute() for path in (*paths, *options.values()) if isinstance(path, Path)]
    # A folder is not among them, or the files that `save` wrote into it could not be saved again.
    sources = [path for path in (*read, *map(Path.absolute, built.sources)) if path.is_file()]
    return ItemSet(rows, _card(found, request, options, built, rows), built.training_text, sources)


def _check_field_names(given: str | Iterable[str]) -> None:
    for pair in [given] if isinstance(given, str) else given:
        if not all(pair.partition("=")):
            raise InputError(f"--field {pair} is not of the form FIELD=NAME", "Write it as in text=verse.")


def _card(
    task: Task, request: BuildRequest, options: Mapping[str, Any], built: Built, rows: list[dict[str, Any]]
) -> Card:
    sources = describe_sources(built.sources or request.inputs, request.inputs)
    settings = {
        "seed": request.seed,
        "limit": request.limit,
        "held_out": request.held_out,
        "scheme": request.scheme,
        **{name: _setting(value) for name, value in sorted(options.items())},
    }
    sizes = list(Counter(row.get("document", row["id"]) for row in rows).values())
    if all("pair" in row and row.get("level") in LEVELS for row in rows):
        # Crossed pairs are not judged by accuracy, and a guesser gets exactly half of them.
        best, clustered, independent = [], crossed_detectable_difference(rows), None
    else:
        best = [*best_first(ACCURACY, filter(None, task.cheats(read_items(rows))))[:1]]
        clustered, independent = clustered_detectable_difference(sizes), detectable_difference(len(rows))
    cheats = {cheat.name: cheat for cheat in (*best, *built.cheats)}
    return Card(
        task=task.name,
        signature=signature(
            task=task.name, seed=request.seed, settings=digest(settings), sources=digest(sources)
        ),
        settings=settings,
        items=len(rows),
        items_sha256=hashlib.sha256(to_jsonl(rows).encode("utf-8", "replace")).hexdigest(),
        documents=len(sizes),
        families=_by_count(Counter(str(row["family"]) for row in rows if "family" in row)),
        baselines=[{"name": name, "accuracy": each.value} for name, each in cheats.items()],
        detectable_difference=clustered,
        detectable_difference_if_independent=independent,
        largest_document_share=max(sizes) / len(rows),
        facts=dict(built.facts),
        skipped=_by_count(built.skipped),
        limits=list(dict.fromkeys([*built.limits, *task.limits])),
        sources=sources,
        held_out_documents=sorted(built.split.held_out) if built.split else [],
        training_documents=sorted(built.split.training) if built.split else [],
    )


def clustered_detectable_difference(sizes: Sequence[int]) -> float | None:
    """As `detectable_difference`, for documents with this many items each.

    Items of one document count for less (Kish's design effect), and few or uneven documents leave the test
    few degrees of freedom. The items of a single document count as independent, as they do in `compare`.
    """
    n, squares = sum(sizes), sum(size * size for size in sizes)
    if len(sizes) in (1, n):
        return detectable_difference(n)
    difference = detectable_difference(n / (1 + (squares / n - 1) * INTRACLASS_CORRELATION))
    df = max(1.0, n * n / squares - 1)
    return difference and min(1.0, difference * (t_quantile(df) + t_quantile(df, 0.8)) / (Z_95 + Z_POWER))


def crossed_detectable_difference(rows: Sequence[Mapping[str, Any]]) -> float | None:
    """The difference in crossed score that the level with the fewest clusters can show, if it has two."""
    clusters = min(Counter(level for level, _ in {(row["level"], row["document"]) for row in rows}).values())
    if clusters < 2:
        return None
    spreads = t_quantile(clusters - 1) + t_quantile(clusters - 1, 0.8)
    return min(1.0, spreads * CROSSED_SPREAD / math.sqrt(clusters))


def _by_count(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: count for name, count in sorted(counts.items(), key=lambda c: (-c[1], c[0])) if count}


def _setting(value: Any) -> Any:
    """An option as the card records it: a file by its name and content, not by where it lies."""
    if isinstance(value, Path):
        return f"{value.name}@{file_digest(value)[:8]}" if value.is_file() else value.name
    if isinstance(value, list | tuple):
        return [_setting(entry) for entry in value]
    return value
