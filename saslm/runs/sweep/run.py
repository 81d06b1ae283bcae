"""Score each checkpoint into a folder of its own, and then read them all together."""

import gc
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from saslm.comparison.compare import compare_groups
from saslm.comparison.figures import figures_of_files
from saslm.comparison.item_scores import Run as ItemScores
from saslm.comparison.ranking import scores_of
from saslm.comparison.sweep import CheckpointRecord, entries_of, read_sweep, sweep_of
from saslm.errors import InputError
from saslm.files.guard import check_outputs
from saslm.files.output import changing, write_text
from saslm.files.result import RESULT, Result, digest, file_digest, read_result, signature
from saslm.files.store import another_release
from saslm.lm.hub import first_line
from saslm.lm.shards import alone, from_first_rank, is_first_rank, map_sharded
from saslm.report.assemble import assemble
from saslm.report.names import renamed
from saslm.report.seal import REPORT_FILE
from saslm.report.write import to_html
from saslm.runs.evaluate.contents import check_contents
from saslm.runs.evaluate.inputs import Inputs, read_inputs, with_bundled
from saslm.runs.evaluate.manifest import (
    DONE,
    FAILED,
    MANIFEST,
    Folder,
    has_manifest,
    held,
    read_manifest,
    release_of,
)
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.run import check_outside_the_texts, skipped_in_words
from saslm.runs.evaluate.steps import Host, Run, measure
from saslm.runs.sweep.checkpoints import Checkpoint, folder_names
from saslm.stats.figure import Figure
from saslm.tasks.sampling import grouped
from saslm.version import VERSION

SWEEP, REPORT = "sweep.json", "report.html"
STAMP = ".stamp"

LIMITS = (
    "The best of many checkpoints is partly the luckiest on these items, so its figures flatter it a little. "
    "Before you publish them, score it on items that did not choose it.",
    "Each interval covers the luck of which items were drawn, and not the luck of the training seed. For "
    "that, give several runs to --group.",
)


def sweep(
    checkpoints: Sequence[Checkpoint], plan: Plan, out: Path, host: Host, *, restart: bool = False
) -> Result | None:
    """Run `plan` on each checkpoint, and gather the results. Under torchrun only the first rank gets them."""
    check_outside_the_texts(plan, out)
    folders = [out / name for name in folder_names(checkpoints)]
    with ExitStack() as stack:
        from_first_rank(lambda: _claim(stack, out, plan, checkpoints, restart))
        inputs = with_bundled(plan, read_inputs(plan, host.announce))

        def unscored() -> list[int]:
            stamps = [_stamp(checkpoint, plan, inputs) for checkpoint in checkpoints]
            places = [at for at, stamp in enumerate(stamps) if restart or not _is_scored(folders[at], stamp)]
            for at in places:  # The results of other weights or settings are replaced with no --restart.
                check_contents(folders[at], plan.files, restart=True)
            return places

        def score(share: Sequence[int]) -> list[str | None]:
            with alone():
                return [_score(checkpoints[at], plan, inputs, folders[at], host, restart) for at in share]

        new = from_first_rank(unscored)
        if kept := len(checkpoints) - len(new):
            host.announce(f"Already scored: {kept:,} of {len(checkpoints):,}")
        causes = dict(zip(new, map_sharded(score, new), strict=True))
        if not is_first_rank():
            return None
        records = [_record(each, folders[at], causes.get(at)) for at, each in enumerate(checkpoints)]
        with host.stage("Ranking the checkpoints"):
            return _gather(records, plan, inputs, out)


def _claim(stack: ExitStack, out: Path, plan: Plan, checkpoints: Sequence[Checkpoint], restart: bool) -> None:
    stack.enter_context(held(out))
    inputs = [*plan.files, *(file for each in checkpoints for file in each.spec.files())]
    check_outputs([(out / SWEEP, RESULT), (out / REPORT, REPORT_FILE)], inputs)
    if (out / MANIFEST).exists():
        raise InputError("this folder holds an evaluation", "Give the sweep a folder of its own.", path=out)
    present = [path for path in (out / SWEEP, out / REPORT) if path.exists() and path.stat().st_size]
    is_ours = out / SWEEP in present and read_result(out / SWEEP).command == "sweep"
    if present and not (is_ours or restart):
        remedy = "Choose another --out, or pass --restart to replace it."
        raise InputError("this file is not from `saslm sweep`", remedy, path=present[0])
    if not restart:
        _refuse_half_of_another_release(out, folder_names(checkpoints), has_ended=is_ours)


def _refuse_half_of_another_release(out: Path, names: Sequence[str], *, has_ended: bool) -> None:
    """Refuse to replace another release's folders, unless its sweep.json accounts for each."""
    manifests = {name: read_manifest(out / name) for name in names if has_manifest(out / name)}
    others = {name: manifest for name, manifest in manifests.items() if release_of(manifest) != VERSION}
    ended = read_sweep(read_result(out / SWEEP)).summary["checkpoints"] if others and has_ended else []
    causes = {record["folder"]: record["cause"] for record in ended}
    for name, manifest in others.items():
        if name not in causes or not (manifest.summary["finished"] or causes[name]):
            raise another_release("sweep", release_of(manifest)).at(out)


def _stamp(checkpoint: Checkpoint, plan: Plan, inputs: Inputs) -> str | None:
    """A digest of all that could change a checkpoint's results, found without loading it."""
    settings = replace(plan, model=checkpoint.spec, batch_size=None).as_settings()
    return checkpoint.stamp and digest([checkpoint.stamp, settings, inputs.hashes, VERSION], 16)


def _is_scored(folder: Path, stamp: str | None) -> bool:
    if not (folder / STAMP).is_file() or (folder / STAMP).read_text("utf-8", "replace") != stamp:
        return False
    try:
        made = [step for step in read_manifest(folder).items if step.get("status") == DONE]
        return all(file_digest(folder / step["file"]) == step.get("sha256") for step in made)
    except (InputError, OSError):
        return False


def _score(
    checkpoint: Checkpoint, plan: Plan, inputs: Inputs, path: Path, host: Host, restart: bool
) -> str | None:
    """Why it could not be scored, if it could not. Its folder is an evaluation that can be verified."""
    try:
        steps = _evaluate(checkpoint, replace(plan, model=checkpoint.spec), inputs, path, host, restart)
    except BrokenPipeError:
        raise
    except Exception as error:  # A half-written checkpoint may fail in any way, and the others still count.
        return str(error) if isinstance(error, InputError) else first_line(error)
    finally:
        gc.collect()  # This model must leave memory before the next is loaded.
    if failed := [f"{step['file']}: {step['cause']}" for step in steps if step["status"] == FAILED]:
        return failed[0]
    if not any(step["status"] == DONE for step in steps):
        return "no task applies to this model"
    write_text(path / STAMP, _stamp(checkpoint, plan, inputs) or "")
    return None


def _evaluate(
    checkpoint: Checkpoint, plan: Plan, inputs: Inputs, path: Path, host: Host, restart: bool
) -> list[dict[str, Any]]:
    with host.stage(f"Loading {checkpoint.name}"):
        model = host.load(checkpoint.spec)
    (path / STAMP).unlink(missing_ok=True)
    try:
        folder = Folder(path, plan, inputs.hashes, restart=restart)
        folder.admit("model", model)
    except InputError:  # The results of other weights or settings are the sweep's own, and are replaced.
        folder = Folder(path, plan, inputs.hashes, restart=True)
    measure(Run(plan, inputs, folder, lambda name: host.stage(f"{checkpoint.name}: {name}")), model)
    return folder.save({"findings": []}).items


def _record(checkpoint: Checkpoint, folder: Path, cause: str | None) -> CheckpointRecord:
    return {
        "model": checkpoint.name,
        "run": checkpoint.run,
        "group": checkpoint.group,
        "step": checkpoint.step,
        "folder": folder.name,
        "model_hash": None if cause else read_manifest(folder).summary["models"]["model"]["model_hash"],
        "cause": cause,
    }


def _results(out: Path, record: CheckpointRecord) -> dict[str, Result]:
    """A checkpoint's results by file stem, with the model under the sweep's name for it."""
    folder = out / record["folder"]
    made = [step["file"] for step in read_manifest(folder).items if step["status"] == DONE]
    results = {
        file.removesuffix(".json"): read_result(folder / file) for file in made if file.endswith(".json")
    }
    loaded_as = read_manifest(folder).summary["models"]["model"]["model"]
    return {name: renamed(result, {loaded_as: record["model"]}) for name, result in results.items()}


def _gather(records: Sequence[CheckpointRecord], plan: Plan, inputs: Inputs, out: Path) -> Result:
    """The sweep's result. One checkpoint is read at a time, and only its figures and scores are kept."""
    scored = {record["model"]: record for record in records if not record["cause"]}
    if not scored:
        raise InputError(f"no checkpoint could be scored. {records[0]['model']}: {records[0]['cause']}")
    figures: dict[str, list[Figure]] = {}
    scores: dict[str, ItemScores] = {}
    limits: dict[str, None] = dict.fromkeys(LIMITS)
    warnings = [
        f"{record['model']} was not scored: {record['cause']}" for record in records if record["cause"]
    ]
    skipped = []
    for name, record in scored.items():
        results, manifest = _results(out, record), read_manifest(out / record["folder"])
        scores[name] = scores_of(list(results.values()))
        figures[name] = figures_of_files(results)
        skipped += manifest.summary["skipped_tasks"]
    found = sweep_of(records, figures, scores, warnings)
    summary, entries = found.summary, entries_of(found)
    best = _results(out, scored[summary["ranking"][0]])
    summary["warnings"] += read_manifest(out / scored[summary["ranking"][0]]["folder"]).summary["warnings"]
    between = _between_groups(out, list(scored.values()))
    if between:
        summary["groups"] = [result.summary["verdict"] for result in between]
    settings = {key: value for key, value in plan.as_settings().items() if key not in ("model", "baseline")}
    signed = signature(
        models=digest([record["model_hash"] for record in scored.values()]),
        **inputs.hashes,
        settings=digest([best[name].signature for name in sorted(best)]),
    )
    result = Result(
        "sweep", signed, settings, dict(summary), [dict(entry) for entry in entries], list(limits)
    )
    report = assemble([result, *best.values(), *between], skipped=skipped_in_words(skipped))
    with changing() as changes:
        changes.text(out / SWEEP, result.to_json())
        changes.text(out / REPORT, to_html(report))
    return result


def _between_groups(out: Path, records: Sequence[CheckpointRecord]) -> list[Result]:
    """The groups compared by each run's last checkpoint, since its best on these items would flatter it."""
    last = [
        members[-1]
        for members in grouped([each for each in records if each["group"]], lambda e: e["run"]).values()
    ]
    groups: Mapping[str, list[CheckpointRecord]] = grouped(last, lambda each: each["group"])
    if len(groups) < 2:
        return []
    results = {name: [_results(out, record) for record in members] for name, members in groups.items()}
    runs = [run for of_group in results.values() for run in of_group]
    return [
        compare_groups({name: [run[file] for run in of_group] for name, of_group in results.items()})
        for file in runs[0]
        if all(file in run for run in runs)
    ]
