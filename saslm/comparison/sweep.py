"""What a `sweep` result holds, and how its findings follow from each checkpoint's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NotRequired, TypedDict

from saslm.comparison.item_scores import Run
from saslm.comparison.ranking import rank
from saslm.comparison.records import Ranking
from saslm.files.result import Result
from saslm.files.shapes import ShapeError, checked
from saslm.scoring.records import STORED_VERDICTS, StoredVerdict
from saslm.stats.figure import Cheat, Figure, Kind, Measure, decided
from saslm.stats.intervals import Estimate, StoredEstimate
from saslm.stats.verdict import Verdict
from saslm.stats.wording import counted
from saslm.tasks.sampling import grouped

# A sweep makes three kinds of claim: against the cheats, against the best checkpoint, and on the last step.
EACH_KIND = 1 / 3  # of the chance of a false one
_VERDICTS = {stored: verdict for verdict, stored in STORED_VERDICTS.items()}


class Point(StoredEstimate):
    """A figure as `sweep.json` has it. `cheats` has the best one first."""

    cheats: dict[str, float]
    verdict: StoredVerdict | None


class Entry(Point):
    """One checkpoint on one task, by one measure."""

    model: str
    run: str
    step: int | None
    kind: Kind
    task: str
    subset: str
    measure: str
    label: str
    unit: str
    lower_is_better: bool
    weak_cheat: bool
    withheld: str | None
    caveat: str
    advice: str
    families: dict[str, Point]


class CheckpointRecord(TypedDict):
    """`folder` is within the sweep's, and `cause` says why the checkpoint could not be scored."""

    model: str
    run: str
    group: str | None
    step: int | None
    folder: str
    model_hash: str | None
    cause: str | None


class Rise(TypedDict):
    """`model` is the run's first checkpoint to beat the best cheat, provided that its next one does too."""

    run: str
    task: str
    measure: str
    family: str | None
    model: str | None
    step: int | None


class Trend(TypedDict):
    """The tasks on which a run's last checkpoint is clearly ahead of the one before, and clearly behind."""

    run: str
    last: str
    before: str
    ahead: list[str]
    behind: list[str]


class Summary(TypedDict):
    ranking: list[str]
    ranked: Ranking | None
    verdict: list[str]
    rises: list[Rise]
    trends: list[Trend]
    checkpoints: list[CheckpointRecord]
    groups: NotRequired[list[str]]  # the verdicts between the groups' last checkpoints
    warnings: list[str]


@dataclass(frozen=True)
class Sweep:
    """`figures` are decided, and each names its checkpoint as its model."""

    summary: Summary
    figures: list[Figure]


def read_sweep(result: Result) -> Sweep:
    summary, entries = (
        checked(result.summary, Summary, "summary"),
        checked(result.items, list[Entry], "items"),
    )
    known = {checkpoint["model"] for checkpoint in summary["checkpoints"]}
    if not summary["ranking"] or not entries or not known >= {entry["model"] for entry in entries}:
        raise ShapeError("it lacks some checkpoint's figures", "Give the file as the command wrote it.")
    return Sweep(summary, [figure for entry in entries for figure in _figures_of(entry)])


def sweep_of(
    checkpoints: Sequence[CheckpointRecord],
    figures: Mapping[str, Sequence[Figure]],
    scores: Mapping[str, Run],
    warnings: Sequence[str] = (),
) -> Sweep:
    """The findings on `checkpoints`, which are in order of run and step.

    `figures` and `scores` have those of each checkpoint that could be scored, by its name.
    """
    named = [replace(figure, model=model) for model, found in figures.items() for figure in found]
    judged = decided(named, share=EACH_KIND)
    ranked = rank(scores, share=EACH_KIND) if len(scores) > 1 else None
    stepped = [each for each in checkpoints if each["model"] in scores and each["step"] is not None]
    runs = grouped(stepped, lambda each: each["run"])
    longer = {run: members for run, members in runs.items() if len(members) > 1}
    trends = [
        _trend(run, members[-2]["model"], members[-1]["model"], scores, EACH_KIND / len(longer))
        for run, members in longer.items()
    ]
    verdict = [ranked["verdict"] if ranked else f"There is one checkpoint, {next(iter(scores))}."]
    verdict += [_trend_in_words(trend, named=len(trends) > 1) for trend in trends]
    if broken := [each["model"] for each in checkpoints if each["cause"]]:
        verdict.append(f"{counted(len(broken), 'checkpoint')} could not be scored: {', '.join(broken)}.")
    summary: Summary = {
        "ranking": [each["model"] for each in ranked["models"]] if ranked else list(scores),
        "ranked": ranked,
        "verdict": verdict,
        "rises": [rise for run, members in runs.items() for rise in _rises(run, members, judged)],
        "trends": trends,
        "checkpoints": list(checkpoints),
        "warnings": list(dict.fromkeys([*(ranked["warnings"] if ranked else ()), *warnings])),
    }
    return Sweep(summary, judged)


def entries_of(sweep: Sweep) -> list[Entry]:
    """The sweep's figures as its file has them: each checkpoint's tasks, the largest first."""

    def point(figure: Figure) -> Point:
        cheats = {cheat.name: cheat.value for cheat in figure.cheats}
        verdict = STORED_VERDICTS[figure.verdict] if figure.verdict else None
        return {**figure.estimate.as_dict(), "cheats": cheats, "verdict": verdict}

    of_model = grouped(sweep.figures, lambda figure: figure.model)
    return [
        {
            "model": checkpoint["model"],
            "run": checkpoint["run"],
            "step": checkpoint["step"],
            "kind": whole.measure.kind,
            "task": whole.task,
            "subset": whole.subset,
            "measure": whole.measure.name,
            "label": whole.measure.label,
            "unit": whole.measure.unit,
            **point(whole),
            "lower_is_better": whole.measure.lower_is_better,
            "weak_cheat": any(cheat.weak for cheat in whole.cheats[:1]),
            "withheld": whole.withheld,
            "caveat": whole.caveat,
            "advice": whole.advice,
            "families": {each.family: point(each) for each in families if each.family},
        }
        for checkpoint in sweep.summary["checkpoints"]
        for whole, *families in _by_task(of_model.get(checkpoint["model"], []))
    ]


def _by_task(figures: Sequence[Figure]) -> list[list[Figure]]:
    """Each task's figure by one measure, then its families'. Bits, whose n is characters, come last."""
    tasks = grouped(figures, lambda figure: (figure.task, figure.measure)).values()
    whole = [members for members in tasks if members[0].family is None]
    return sorted(whole, key=lambda members: (members[0].measure.unit == "bits", -members[0].estimate.n))


def _figures_of(entry: Entry) -> list[Figure]:
    measure = Measure(
        entry["measure"], entry["label"], entry["kind"], entry["unit"], entry["lower_is_better"]
    )
    points: list[tuple[str | None, Point]] = [(None, entry), *entry["families"].items()]
    return [
        Figure(
            measure,
            Estimate.from_dict(point),
            tuple(Cheat(name, value, weak=entry["weak_cheat"]) for name, value in point["cheats"].items()),
            task=entry["task"],
            family=family,
            model=entry["model"],
            subset=entry["subset"],
            verdict=_VERDICTS[point["verdict"]] if point["verdict"] else None,
            withheld=entry["withheld"],
            caveat=entry["caveat"],
            advice=entry["advice"],
        )
        for family, point in points
    ]


def _rises(run: str, checkpoints: Sequence[CheckpointRecord], figures: Sequence[Figure]) -> list[Rise]:
    """For each figure of the run, the first checkpoint that beats the cheats where the next one does too."""
    steps = {each["model"]: each["step"] for each in checkpoints}
    of_run = [figure for figure in figures if figure.model in steps]
    rises = []
    for (task, measure, family), curve in grouped(of_run, lambda f: (f.task, f.measure, f.family)).items():
        above = {figure.model for figure in curve if figure.verdict is Verdict.BEATS}
        model = next((first for first, then in pairwise(steps) if {first, then} <= above), None)
        step = None if model is None else steps[model]
        rises.append(Rise(run=run, task=task, measure=measure.name, family=family, model=model, step=step))
    return rises


def _trend(run: str, before: str, last: str, scores: Mapping[str, Run], share: float) -> Trend:
    best, other = rank({name: scores[name] for name in (before, last)}, share=share)["models"]
    gains, losses = other["behind"], other["ahead"]
    if best["model"] != last:
        gains, losses = losses, gains
    return Trend(run=run, last=last, before=before, ahead=gains, behind=losses)


def _trend_in_words(trend: Trend, *, named: bool) -> str:
    run = trend["run"] if named else "The run"
    pair = f"from {trend['before']} to {trend['last']}"
    changes = [
        f"{verb} on {', '.join(tasks)}"
        for verb, tasks in (("gained", trend["ahead"]), ("lost", trend["behind"]))
        if tasks
    ]
    if not changes:
        return f"{run} is not shown to be still improving: {pair} no task changed clearly."
    state = "is mixed" if changes[1:] else "is still improving" if trend["ahead"] else "is getting worse"
    return f"{run} {state}: {pair} it {', and '.join(changes)}."
