"""From what the user named to a list of checkpoints, each with its run and its training step."""

import glob
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from os.path import commonpath
from pathlib import Path

from saslm.errors import InputError
from saslm.files.private import without_home
from saslm.files.result import digest, read_json
from saslm.lm.factory import is_factory
from saslm.lm.hub import check_source, first_line
from saslm.lm.spec import ModelSpec

MOST_CHECKPOINTS = 1000

_CONFIGS = ("config.json", "adapter_config.json")
_MODEL_FILES = (".pt", ".pth", ".ckpt", ".gguf")
_NAMED_STEP = re.compile(r"(?<![a-z])(?:checkpoint|ckpt|steps?|iter|iteration)[-_=]?(\d+)(k(?![a-z]))?", re.I)
_LAST_NUMBER = re.compile(r"(?:^|[-_=])(\d+)(k)?$", re.I)
_PATTERN = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Checkpoint:
    """`name` tells it from the others, and `run` is shared by the checkpoints of one training run.

    `stamp` changes when its files do. It is None where only loading the model could show that.
    """

    name: str
    spec: ModelSpec
    run: str
    step: int | None
    stamp: str | None
    group: str | None = None


def find_checkpoints(
    sources: Sequence[str], groups: Mapping[str, Sequence[str]], template: ModelSpec
) -> list[Checkpoint]:
    """The checkpoints, in order of run and then step. `template` has the loading flags that they share."""
    found: dict[str, Checkpoint] = {}
    for group, group_sources in [(None, sources), *groups.items()]:
        for source in group_sources:
            for checkpoint in _named_by(replace(template, checkpoint=source)):
                if found.setdefault(checkpoint.name, replace(checkpoint, group=group)).group != group:
                    raise InputError("it is named twice", "Give each run to one group.", path=source)
    if len(found) > MOST_CHECKPOINTS:
        raise InputError(f"there are {len(found):,} checkpoints", f"Give at most {MOST_CHECKPOINTS:,}.")
    runs = {run: place for place, run in enumerate(dict.fromkeys(each.run for each in found.values()))}
    ordered = sorted(found.values(), key=lambda each: (runs[each.run], each.step is None, each.step or 0))
    names, run_names = _short([each.name for each in ordered]), _short(list(runs))
    return [replace(each, name=names[each.name], run=run_names[each.run]) for each in ordered]


def folder_names(checkpoints: Sequence[Checkpoint]) -> list[str]:
    """Each one's folder within --out. It does not depend on the others, so a sweep may gain runs."""
    return [
        re.sub(r"[^\w.-]+", "-", Path(each.spec.revision or each.name).name).strip(".-")[-60:]
        + f"-{digest([_place(each.spec), each.spec.revision], 6)}"
        for each in checkpoints
    ]


def _place(spec: ModelSpec) -> list[str]:
    names = (spec.checkpoint, *spec.model_args.values())
    return [str(Path(name).absolute()) if Path(name).exists() else name for name in names]


def _named_by(spec: ModelSpec) -> list[Checkpoint]:
    source = spec.checkpoint
    if is_factory(source):
        return list(_loaded_by_function(spec))
    if paths := _matching(source):
        checkpoints = [each for path in paths for each in _on_disk(path, spec)]
        if not checkpoints:
            remedy = "Give folders that hold config.json, or a loader with --model-arg path='run/*.pt'."
            raise InputError("no checkpoint is here", remedy, path=source)
        return checkpoints
    check_source(source, "checkpoint")
    return list(_on_the_hub(spec))


def _matching(text: str) -> list[Path]:
    """The paths that match a pattern. A name that exists is taken whole, so it may hold brackets."""
    return [Path(text)] if Path(text).exists() else list(map(Path, sorted(glob.glob(text))))  # noqa: PTH207


def _on_disk(path: Path, spec: ModelSpec) -> list[Checkpoint]:
    """A checkpoint, a folder of them, or a folder of such folders. A Trainer's last model lies at the top."""
    if path.is_file():
        return [_local(path, path.parent, spec)]
    inside = [each for each in sorted(path.iterdir()) if not each.name.startswith((".", "tmp-"))]
    is_model = any((path / name).exists() for name in _CONFIGS)
    members = [each for each in inside if _is_checkpoint(each)]
    if is_model or (not members and _is_checkpoint(path)):
        return [_local(each, path if members else path.parent, spec) for each in [*members, path]]
    found = [_local(each, path, spec) for each in members if not _is_run(each)]
    return found + [each for folder in inside if _is_run(folder) for each in _on_disk(folder, spec)]


def _is_checkpoint(path: Path) -> bool:
    """Whether it is a checkpoint. An empty folder named as one is, so that a half-written one is reported."""
    if path.is_file():  # A model's own folder holds such files as optimizer.pt.
        return path.suffix in _MODEL_FILES and not _is_checkpoint(path.parent)
    return bool(_NAMED_STEP.search(path.name)) or any((path / name).exists() for name in _CONFIGS)


def _is_run(path: Path) -> bool:
    return path.is_dir() and any(
        _is_checkpoint(each) for each in path.iterdir() if not each.name.startswith((".", "global_step"))
    )


def _local(path: Path, run: Path, spec: ModelSpec) -> Checkpoint:
    path_spec = replace(spec, checkpoint=str(path))
    return Checkpoint(str(path.absolute()), path_spec, str(run.absolute()), _step(path), _stamp(path_spec))


def _loaded_by_function(spec: ModelSpec) -> Iterator[Checkpoint]:
    """A checkpoint for each file that matches the one --model-arg that is a pattern."""
    patterns = [key for key, value in spec.model_args.items() if _PATTERN.search(value)]
    if len(patterns) > 1:
        raise InputError(
            f"--model-arg {' and '.join(patterns)} are both patterns", "Make only one a pattern."
        )
    if not patterns:
        yield Checkpoint(spec.checkpoint, spec, spec.checkpoint, None, None)
        return
    if not (paths := _matching(pattern := spec.model_args[patterns[0]])):
        raise InputError("no file matches this pattern", "Check --model-arg.", path=pattern)
    for path in paths:
        file_spec = replace(spec, model_args={**spec.model_args, patterns[0]: str(path)})
        yield Checkpoint(
            str(path.absolute()), file_spec, str(path.parent.absolute()), _step(path), _stamp(file_spec)
        )


def _on_the_hub(spec: ModelSpec) -> Iterator[Checkpoint]:
    """A checkpoint for each revision. --revision may list several, or patterns such as `step*`."""
    model = spec.checkpoint
    if not spec.revision:
        yield Checkpoint(model, spec, model, None, None)
        return
    wanted = [name.strip() for name in spec.revision.split(",")]
    commits = _revisions(model) if _PATTERN.search(spec.revision) else {}
    for pattern in wanted:
        names = (
            [name for name in commits if fnmatchcase(name, pattern)]
            if _PATTERN.search(pattern)
            else [pattern]
        )
        if not names:
            raise InputError(f"no branch or tag matches {pattern!r}", "Check --revision.", path=model)
        for name in names:
            revision_spec = replace(spec, revision=name)
            yield Checkpoint(f"{model}@{name}", revision_spec, model, _step_in_name(name), commits.get(name))


def _revisions(model: str) -> dict[str, str]:
    from huggingface_hub import list_repo_refs

    try:
        refs = list_repo_refs(model)
    except Exception as error:  # The hub's releases use different HTTP libraries.
        cause = f"its revisions could not be listed ({first_line(error)})"
        raise InputError(
            cause, "Check the name and the network, or list them with commas.", path=model
        ) from error
    return {ref.name: ref.target_commit for ref in (*refs.branches, *refs.tags)}


def _step(path: Path) -> int | None:
    """The step in the Trainer's record, or else in the name, since a folder may have been renamed."""
    try:
        state = read_json(path / "trainer_state.json")
    except InputError:
        state = None
    step = state.get("global_step") if isinstance(state, dict) else None
    return step if type(step) is int else _step_in_name(path.stem if path.is_file() else path.name)


def _step_in_name(name: str) -> int | None:
    found = _NAMED_STEP.search(name) or _LAST_NUMBER.search(name)
    return int(found[1]) * (1000 if found[2] else 1) if found else None


def _stamp(spec: ModelSpec) -> str:
    states = [(file.name, file.stat()) for file in sorted(spec.files()) if file.exists()]
    return digest([(name, state.st_size, state.st_mtime_ns) for name, state in states], 16)


def _short(names: Sequence[str]) -> dict[str, str]:
    """Paths without the folders that they all share, and without the home folder. Other names stay."""
    paths = [Path(name) for name in names if Path(name).is_absolute()]
    shared = commonpath([path.parent for path in paths]) if paths else ""
    if paths and (top := next((path for path in paths if path.parent == Path(shared)), None)):
        # A Trainer's last model holds the others, and they need not repeat its name.
        shared = str(top) if all(path.is_relative_to(top) for path in paths) else shared
    short = {str(path): path.relative_to(shared).as_posix().strip(".") or path.name for path in paths}
    counts = Counter(short.values())
    shown = {name: short[name] if name in short and counts[short[name]] == 1 else name for name in names}
    return {name: _fewer_parts(shown[name], without_home(name)) for name in names}


def _fewer_parts(ending: str, from_home: str) -> str:
    """A path's ending, unless that reaches up to the home folder's own name."""
    return from_home if len(Path(from_home).parts) <= len(Path(ending).parts) else ending
