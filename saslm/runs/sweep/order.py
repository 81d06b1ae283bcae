"""Which of the saved models are one training run, and in what order they were saved."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from saslm.comparison.sweep import Counted
from saslm.errors import InputError
from saslm.files.result import digest, read_json
from saslm.lm.spec import ModelSpec
from saslm.runs.sweep.names import Name, read_name, unit_in
from saslm.stats.groups import grouped


@dataclass(frozen=True)
class Recorded:
    """What a checkpoint's own files say of its training.

    `shape` is a digest of its sizes, and `lineage` of the first line of its log, which a whole run shares.
    """

    step: int | None = None
    has_ended: bool = False
    shape: str | None = None
    lineage: str | None = None


@dataclass(frozen=True)
class Checkpoint:
    """`name` tells it from the others, and `run` is shared by the checkpoints of one training run.

    It is called `label` in the `folder` of its run. `path` is None for a model that is not on disk, and
    `commit` is that of a hub model's revision, where it is known.
    """

    name: str
    spec: ModelSpec
    folder: str
    label: str
    path: Path | None = None
    commit: str | None = None
    recorded: Recorded = Recorded()
    group: str | None = None
    model_scheme: str | None = None
    run: str = ""
    step: int | float | None = None
    counts: Counted = "step"
    is_final: bool = False

    @property
    def is_gone(self) -> bool:
        return self.path is not None and not self.path.exists()


def recorded_in(path: Path) -> Recorded:
    state, config = _object_in(path / "trainer_state.json"), _object_in(path / "config.json")
    step, log = state.get("global_step"), state.get("log_history")
    sizes = {key: value for key, value in config.items() if type(value) is int and "token" not in key}
    return Recorded(
        step if type(step) is int else None,
        step is not None and step == state.get("max_steps"),
        digest(sizes) if sizes else None,
        digest(log[0]) if isinstance(log, list) and log else None,
    )


def _object_in(path: Path) -> dict[str, Any]:
    try:
        stored = read_json(path)
    except InputError:
        return {}
    return stored if isinstance(stored, dict) else {}


def in_order(checkpoints: Sequence[Checkpoint]) -> list[Checkpoint]:
    """The checkpoints with their runs and steps, run by run, and each run's final model last."""
    holders = {each.folder for each in checkpoints}
    # A final model lies at the top of its run's folder, whose name says nothing of steps.
    placed = [
        replace(each, folder=each.name, label="") if each.name in holders else each for each in checkpoints
    ]
    runs = [run for members in grouped(placed, lambda each: each.folder).values() for run in _runs(members)]
    return [each for run in runs for each in _with_steps(run)]


def _runs(members: Sequence[Checkpoint]) -> Iterator[list[tuple[Checkpoint, Name]]]:
    """The runs in one folder. A model with no step is a run of its own, unless it is named as a run's."""
    names = [read_name(each.label) for each in members]
    alike = Counter((name.series, each.recorded.shape) for each, name in zip(members, names, strict=True))
    lineages = Counter(each.recorded.lineage for each in members)
    read = []
    for each, name in zip(members, names, strict=True):
        if name.is_guess and name.series and alike[name.series, each.recorded.shape] < 2:
            name = Name({}, each.label)  # As in gpt-2.
        if (step := each.recorded.step) is not None:  # It is believed, since a folder may have been renamed.
            is_renamed = not (name.counts or each.recorded.has_ended or re.search(r"\d", name.series))
            is_renamed &= each.recorded.lineage is None or lineages[each.recorded.lineage] > 1
            name = replace(
                name, counts={**name.counts, "step": step}, series="" if is_renamed else name.series
            )
        read.append((each, name))
    numbered = list(dict.fromkeys(name.series for _, name in read if name.counts))
    only = numbered[0] if len(numbered) == 1 else ""
    runs = grouped(read, lambda pair: pair[1].series or only)
    for series, run in runs.items():
        folder = run[0][0].folder
        is_whole = not series or (series == only and len(run) > 1)
        title = folder if is_whole else f"{folder}/{series}" if run[1:] else run[0][0].name
        yield [(replace(each, run=title), name) for each, name in run]


def _with_steps(run: Sequence[tuple[Checkpoint, Name]]) -> list[Checkpoint]:
    unnamed = _unnamed_unit(run)
    counts = [{unit or unnamed: count for unit, count in name.counts.items()} for _, name in run]
    unit: Counted = max(get_args(Counted), key=lambda unit: sum(unit in found for found in counts))
    by_epoch = sorted(
        (found["epoch"], found["step"]) for found in counts if {"epoch", "step"} <= found.keys()
    )
    if any(later[1] < earlier[1] for earlier, later in pairwise(by_epoch)):
        unit = "epoch"  # The steps start again in each epoch.
    placed = [
        replace(each, step=found.get(unit), counts=unit, is_final=name.is_final)
        for (each, name), found in zip(run, counts, strict=True)
    ]
    return sorted(placed, key=_place)


def _unnamed_unit(run: Sequence[tuple[Checkpoint, Name]]) -> Counted:
    """What a bare number counts. Millions are no steps, and `chck_10M` is BabyLM's name for words."""
    if not any(name.is_in_millions for _, name in run):
        return "step"
    is_babylm = any(each.label.startswith("chck_") for each, _ in run)
    return unit_in(Path(run[0][0].folder).name) or ("word" if is_babylm else "word or token")


def _place(checkpoint: Checkpoint) -> tuple[object, ...]:
    numbers = [int(digits) for digits in re.findall(r"\d+", checkpoint.label)]
    step, is_final = checkpoint.step, checkpoint.is_final
    # The end of an epoch comes after its steps.
    return step is None, step or 0, is_final, not numbers, [*numbers, math.inf], not checkpoint.label
