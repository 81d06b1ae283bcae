"""Score each checkpoint that needs it into a folder of its own, read as the last of its run is."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from saslm.errors import InputError
from saslm.files.output import make_folder
from saslm.files.result import digest
from saslm.lm.hub import first_line
from saslm.lm.model import LanguageModel
from saslm.lm.processes import forked
from saslm.lm.reading import Reading
from saslm.lm.shards import alone, map_sharded, world_size
from saslm.lm.spec import ModelSpec
from saslm.runs.evaluate.contents import check_contents
from saslm.runs.evaluate.inputs import Inputs, with_bundled
from saslm.runs.evaluate.manifest import DONE, FAILED, Folder
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.steps import Host, Run, measure, with_reading
from saslm.runs.reading import as_read
from saslm.runs.sweep.checkpoints import folder_name
from saslm.runs.sweep.order import Checkpoint
from saslm.runs.sweep.stamps import Files, Stamp, write_stamp
from saslm.stats.groups import grouped
from saslm.version import VERSION

Value = TypeVar("Value")

GONE = "its files are gone"


@dataclass(frozen=True)
class Lead:
    """The last checkpoint of a run that loads. The others share its reading, if they share its tokenizer."""

    name: str
    reading: Reading
    tokenizer: str


@dataclass(frozen=True)
class Outcome:
    """`cause` says why it was not scored. One with `another_tokenizer` than its lead's is not of that run."""

    checkpoint: Checkpoint
    lead: Lead | None = None
    cause: str | None = None
    another_tokenizer: str | None = None
    is_stored: bool = False


@dataclass(frozen=True)
class Work:
    """`inputs` are the user's own. `files` and `stamps` are by checkpoint, as they were at the start."""

    plan: Plan
    inputs: Inputs
    out: Path
    host: Host
    files: Mapping[str, Files]
    stamps: Mapping[str, Stamp]


def score_all(checkpoints: Sequence[Checkpoint], work: Work) -> list[Outcome]:
    """An outcome for each checkpoint, run by run. Every rank must call it."""
    outcomes: dict[str, Outcome] = {}
    runs = list(grouped(checkpoints, lambda each: each.run).values())
    unscored = [each for each in checkpoints if not (_current_stamp(each, work) or each.is_gone)]
    processes = work.host.processes([each.spec for each in unscored]) if world_size() == 1 else 1
    is_alone = world_size() == processes == 1
    while runs:
        settled = _shared_out(lambda run: _find_lead(run, work, and_score=is_alone), runs)
        found = {each.checkpoint.name: each for _, of_run in settled for each in of_run}
        waiting = [
            (each, lead)
            for run, (lead, _) in zip(runs, settled, strict=True)
            for each in run
            if lead and each.name not in found
        ]
        found |= {each.name: known for each, lead in waiting if (known := _from_stamp(each, lead, work))}
        if kept := sum(each.is_stored for each in found.values()):
            work.host.announce(f"Already scored: {kept:,} of {sum(map(len, runs)):,}")
        new = [(each, lead) for each, lead in waiting if each.name not in found]
        found |= {each.checkpoint.name: each for each in _score_each(new, work, processes)}
        outcomes |= found
        runs = _strangers([found[each.name] for run in runs for each in run])
    by_run = grouped((outcomes[each.name] for each in checkpoints), lambda each: each.checkpoint.run)
    return [each for members in by_run.values() for each in members]


def _score_each(jobs: Sequence[tuple[Checkpoint, Lead]], work: Work, processes: int) -> list[Outcome]:
    if min(processes, len(jobs)) < 2:
        return _shared_out(lambda job: _score(job[0], job[1], work), jobs)
    for checkpoint, lead in jobs:  # The items are read once, before the fork.
        with_bundled(_plan_for(checkpoint, lead.reading, work.plan), work.inputs)
    unwatched, outcomes = replace(work, host=Host(load=work.host.load)), []
    with (
        forked(lambda job: _score_each([job], unwatched, 1)[0], jobs, processes) as scored,
        work.host.stage(f"Scoring {len(jobs):,} checkpoints") as progress,
    ):
        for outcome in scored:
            outcomes.append(outcome)
            progress(len(outcomes), len(jobs))
    return outcomes


def _plan_for(checkpoint: Checkpoint, reading: Reading, plan: Plan) -> Plan:
    return replace(
        plan, model=checkpoint.spec, model_scheme=checkpoint.model_scheme, readings={"model": reading}
    )


def _shared_out(do: Callable[[Any], Value], jobs: Sequence[Any]) -> list[Value]:
    def do_share(share: Sequence[Any]) -> list[Value]:
        done = []
        with alone():
            for job in share:
                done.append(do(job))
                gc.collect()  # This model must leave memory before the next is loaded.
        return done

    return map_sharded(do_share, jobs)


def _strangers(outcomes: Sequence[Outcome]) -> list[list[Checkpoint]]:
    """The runs that only lay in another's folder, each named for its last checkpoint."""
    apart = [each for each in outcomes if each.another_tokenizer]
    runs = grouped(apart, lambda each: (each.checkpoint.run, each.another_tokenizer)).values()
    return [[replace(each.checkpoint, run=run[-1].checkpoint.name) for each in run] for run in runs]


def _find_lead(
    run: Sequence[Checkpoint], work: Work, *, and_score: bool
) -> tuple[Lead | None, list[Outcome]]:
    """The run's lead, and the outcomes that came of looking for it.

    `and_score` spares loading the lead twice, but would keep other processes waiting.
    """
    outcomes: list[Outcome] = []
    in_time = sorted(run, key=lambda each: each.step is not None or each.is_final)
    for checkpoint in reversed(in_time):
        if (stamp := _current_stamp(checkpoint, work)) and stamp.reading:
            return Lead(checkpoint.name, stamp.reading, stamp.tokenizer), outcomes
        try:
            model, reading = _load_and_read(checkpoint, work)
        except BrokenPipeError:
            raise
        except (
            Exception
        ) as error:  # A half-written checkpoint may fail in any way, and the others still count.
            # One that is gone has no reading of its own, but may have results by the next one's.
            outcomes += [] if stamp and checkpoint.is_gone else [_failed(checkpoint, error)]
            continue
        lead = Lead(checkpoint.name, reading, model.tokenizer.fingerprint)
        _stamp(checkpoint, work, replace(_stamp_so_far(checkpoint, model, work), reading=reading))
        if and_score and not _from_stamp(checkpoint, lead, work):
            outcomes.append(_score(checkpoint, lead, work, model))
        return lead, outcomes
    failed = {each.checkpoint.name for each in outcomes}
    return None, outcomes + [Outcome(each, cause=GONE) for each in run if each.name not in failed]


def _load(checkpoint: Checkpoint, work: Work) -> LanguageModel:
    if checkpoint.is_gone:
        raise InputError(GONE)
    with work.host.stage(f"Loading {checkpoint.name}"):
        return work.host.load(checkpoint.spec)


def _load_and_read(checkpoint: Checkpoint, work: Work) -> tuple[LanguageModel, Reading]:
    model = _load(checkpoint, work)
    if any(not each.is_meta and each.isnan().any() for each in model.module.parameters()):
        raise InputError("its weights hold NaN, as when training has diverged")  # They show no reading.
    plan = replace(work.plan, model=checkpoint.spec, model_scheme=checkpoint.model_scheme)
    return model, with_reading(plan, work.inputs, model).reading()


def _failed(checkpoint: Checkpoint, error: Exception) -> Outcome:
    cause = str(error) if isinstance(error, InputError) else first_line(error)
    return Outcome(checkpoint, cause=GONE if checkpoint.is_gone else cause)


def _from_stamp(checkpoint: Checkpoint, lead: Lead, work: Work) -> Outcome | None:
    """The outcome, if it is known without loading the model."""
    if not (stamp := _current_stamp(checkpoint, work)):
        return None
    if stamp.tokenizer != lead.tokenizer:
        return Outcome(checkpoint, another_tokenizer=stamp.tokenizer)
    is_scored = stamp.is_done and stamp.job == _job(checkpoint, lead.reading, work)
    return Outcome(checkpoint, lead, is_stored=True) if is_scored else None


def _score(checkpoint: Checkpoint, lead: Lead, work: Work, model: LanguageModel | None = None) -> Outcome:
    """Its folder is an evaluation that can be verified."""
    path, plan = work.out / folder_name(checkpoint), _plan_for(checkpoint, lead.reading, work.plan)
    inputs = with_bundled(plan, work.inputs)
    if not checkpoint.is_gone:  # The results of other weights or settings are replaced with no --restart.
        check_contents(path, plan.files, restart=True)
    try:
        model = model or _load(checkpoint, work)
        stamp = _stamp_so_far(checkpoint, model, work)
        if checkpoint.name == lead.name:
            stamp = replace(stamp, reading=lead.reading)
        elif stamp.tokenizer != lead.tokenizer:
            _stamp(checkpoint, work, stamp)
            return Outcome(checkpoint, another_tokenizer=stamp.tokenizer)
        # The manifest knows the weights and the settings, but not the loader's code.
        job = _job(checkpoint, lead.reading, work)
        folder = _folder(path, plan, inputs, model := as_read(model, lead.reading), restart=stamp.job != job)
        _stamp(checkpoint, work, stamp := replace(stamp, job=job, is_done=False))
        measure(Run(plan, inputs, folder, lambda name: work.host.stage(f"{checkpoint.name}: {name}")), model)
        steps = folder.save({"findings": []}).items
    except BrokenPipeError:
        raise
    except Exception as error:  # A model's own code may fail in any way, and the others still count.
        return _failed(checkpoint, error)
    if failed := [f"{step['file']}: {step['cause']}" for step in steps if step["status"] == FAILED]:
        return Outcome(checkpoint, cause=failed[0])
    if not any(step["status"] == DONE for step in steps):
        return Outcome(checkpoint, cause="no task applies to this model")
    _stamp(checkpoint, work, replace(stamp, is_done=True))
    return Outcome(checkpoint, lead)


def _folder(path: Path, plan: Plan, inputs: Inputs, model: LanguageModel, *, restart: bool) -> Folder:
    """The checkpoint's folder, emptied unless its results are of this model and plan."""
    try:
        folder = Folder(path, plan, inputs.hashes, restart=restart)
        folder.admit("model", model)
    except InputError:
        folder = Folder(path, plan, inputs.hashes, restart=True)
        folder.admit("model", model)
    return folder


def _matching_stamp(checkpoint: Checkpoint, work: Work) -> Stamp | None:
    stamp = work.stamps.get(checkpoint.name)
    is_same = stamp and (stamp.files, stamp.flags) == (work.files[checkpoint.name], _flags(checkpoint, work))
    return stamp if is_same else None


def _current_stamp(checkpoint: Checkpoint, work: Work) -> Stamp | None:
    """Its stamp, if that is known to be of the model that is there now."""
    return _matching_stamp(checkpoint, work) if work.files[checkpoint.name].own else None


def _stamp_so_far(checkpoint: Checkpoint, model: LanguageModel, work: Work) -> Stamp:
    label = checkpoint.label if checkpoint.path and checkpoint.step is not None else ""
    files, flags = work.files[checkpoint.name], _flags(checkpoint, work)
    stamp = Stamp(label, checkpoint.recorded, files, flags, model.tokenizer.fingerprint)
    if earlier := _matching_stamp(checkpoint, work):
        return replace(stamp, reading=earlier.reading, job=earlier.job, is_done=earlier.is_done)
    return stamp


def _stamp(checkpoint: Checkpoint, work: Work, stamp: Stamp) -> None:
    write_stamp(make_folder(work.out / folder_name(checkpoint)), stamp)


def _loading(checkpoint: Checkpoint) -> ModelSpec:
    """Its spec without its path, which may be spelt in many ways."""
    spec, path = checkpoint.spec, checkpoint.path
    arguments = {key: value for key, value in spec.model_args.items() if Path(value) != path}
    return replace(
        spec, checkpoint="" if Path(spec.checkpoint) == path else spec.checkpoint, model_args=arguments
    )


def _flags(checkpoint: Checkpoint, work: Work) -> str:
    """A digest of all besides its files that could change how a checkpoint is loaded and found to read."""
    schemes = [sorted(each or ()) for each in (work.inputs.item_schemes, work.inputs.text_schemes)]
    return digest(
        [
            asdict(_loading(checkpoint)),
            work.plan.languages,
            work.plan.tasks,
            checkpoint.model_scheme,
            schemes,
            VERSION,
        ],
        16,
    )


def _job(checkpoint: Checkpoint, reading: Reading, work: Work) -> str:
    """A digest of the items, the settings, and as much of the reading as changes a result."""
    inputs = with_bundled(_plan_for(checkpoint, reading, work.plan), work.inputs)
    shown_in = [reading.scheme_for(each) for each in (inputs.item_schemes, inputs.text_schemes)]
    # The inputs are known by their hashes, wherever they lie.
    settings = replace(
        work.plan, model=_loading(checkpoint), batch_size=None, model_scheme=None, items=(), texts=()
    )
    start = reading.add_start_token, reading.start_index
    return digest([settings.as_settings(), inputs.hashes, shown_in, start], 16)
