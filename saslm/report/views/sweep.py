"""A `sweep` result: the ranking of the checkpoints, and a learning curve for each task and phenomenon."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from saslm.comparison.sweep import CheckpointRecord, Counted, Rise, Step, Sweep, read_sweep
from saslm.files.result import Result
from saslm.report.content import Block, Note, Part, Table
from saslm.report.plots import Curve, Curves, Line, linear_axis
from saslm.report.scorecard import WORDINGS, caveat_of
from saslm.stats.crossed import with_level
from saslm.stats.figure import SHARE, Figure, on_screen
from saslm.stats.verdict import Verdict
from saslm.stats.wording import counted, on_counting
from saslm.tasks.sampling import grouped

MOST_COLUMNS = 7
MOST_STEP_LABELS = 4

_CHEATS_DIFFER = "Where the best cheat differs between checkpoints, each has its own in brackets."
_LEARNED = "On a crossed score, n counts pairs and * means learned: over two points above the best cheat."
_ONLY_WEAK = "To beat only a weak cheat, such as xz, earns no *."
_CURVES_NOTE = (
    "The band is the 95% interval, and the dashed lines are chance and the last checkpoint's best cheat. "
    "A ring marks the first checkpoint that beats the cheats, if the next one does too."
)


@dataclass(frozen=True)
class _Axis:
    """How one kind of count is named: over a column, in a sentence, and with a number."""

    heading: str
    plural: str
    point: str


_AXES: dict[Counted, _Axis] = {
    "step": _Axis("step", "steps", "step {}"),
    "epoch": _Axis("epoch", "epochs", "epoch {}"),
    "token": _Axis("tokens", "tokens seen", "{} tokens"),
    "word": _Axis("words", "words seen", "{} words"),
    "word or token": _Axis("words or tokens", "words or tokens seen", "{} words or tokens"),
}


def part(result: Result, *, closing: str = "") -> Part:
    sweep = read_sweep(result)
    sweep, summary = replace(sweep, figures=on_screen(sweep.figures)), sweep.summary
    finding = " ".join([*summary.get("reading", ()), *summary["verdict"], *summary.get("groups", ())])
    blocks: list[Block] = [Note(finding), *_tables(sweep), *_curves(sweep), *_rises(sweep)]
    blocks += [Note(closing)] if closing else []
    is_broken = any(each["cause"] for each in summary["checkpoints"])
    return Part(counted(len(summary["checkpoints"]), "checkpoint"), finding, blocks, alarm=is_broken)


def _title(figure: Figure) -> str:
    task, measure = figure.name + WORDINGS[figure.measure.kind].mark, figure.measure
    is_plain = (measure.label == "accuracy" and not figure.is_beside) or task.startswith(measure.name)
    return task if is_plain else f"{task}, {measure.label}"


def _unit(figure: Figure) -> str:
    measure = figure.measure
    if measure.unit == SHARE:
        return "%"
    return measure.label if measure.unit in measure.label else f"{measure.unit} of {measure.label}"


def _number(figure: Figure, value: float) -> str:
    return f"{100 * value:.1f}" if figure.measure.unit == SHARE else f"{value:.3f}"


def _tables(sweep: Sweep) -> list[Block]:
    """The ranking, and then the tasks a few at a time, so that no table is wider than a screen."""
    summary = sweep.summary
    records = {each["model"]: each for each in summary["checkpoints"] if not each.get("same_as")}
    blocks: list[Block] = []
    for ranked in summary.get("rankings") or filter(None, [summary["ranked"]]):
        is_open = all(each["tied_with_best"] for each in ranked["models"])
        rows = [
            [
                each["model"],
                str(each["rank"]),
                _when(records[each["model"]]) if each["model"] in records else "-",
                _place(each["rank"], each["behind"], is_open=is_open),
            ]
            for each in ranked["models"]
        ]
        headers = ["checkpoint", "rank", _unit_of_steps(sweep), "against the best"]
        title = str(ranked.get("title", ""))
        caption = f"Ranking {title[:1].lower()}{title[1:]}".strip()
        withheld = [caveat for caveat in ranked["caveats"] if caveat.startswith("No verdict")]
        blocks.append(Table(caption, headers, rows, (0, 3), note=" ".join([ranked["method"], *withheld])))
    columns = list(grouped([each for each in sweep.figures if not each.family], _title).items())
    for start in range(0, len(columns), MOST_COLUMNS):
        some = dict(columns[start : start + MOST_COLUMNS])
        cheats = {title: set(map(_best_cheat, figures)) for title, figures in some.items()}
        cells = [
            {each.model: _cell(each, with_cheat=len(cheats[title]) > 1) for each in figures}
            for title, figures in some.items()
        ]
        shown = [name for name, each in records.items() if each["cause"] or any(name in c for c in cells)]
        rows = [[model, *(column.get(model, "-") for column in cells)] for model in shown]
        rows.append(
            ["best cheat", *("its own" if len(found) > 1 else min(found) for found in cheats.values())]
        )
        rows.append(["n", *(f"{figures[-1].estimate.n:,}" for figures in some.values())])
        units = dict.fromkeys(_unit(figures[0]) for figures in some.values())
        notes = [f"In {', or in '.join(units)}. ± is half the 95% interval, and * beats the cheats."]
        beaten = [each for figures in some.values() for each in figures if each.verdict is Verdict.BEATS]
        notes += [_ONLY_WEAK] * any(not each.is_win for each in beaten)
        notes += [_CHEATS_DIFFER] * any(len(found) > 1 for found in cheats.values())
        notes += [_LEARNED] * any(figures[0].measure.is_crossed for figures in some.values())
        last = {title: figures[-1] for title, figures in some.items() if not figures[-1].is_beside}
        notes += [f"{each.name}: {said}." for each in last.values() if (said := on_counting(each))]
        notes += dict.fromkeys(
            f"{each.task if each.level else title}: {caveat}"
            for title, each in last.items()
            if (caveat := caveat_of([each]))
        )
        caption = "Checkpoints by task" + ", continued" * bool(start)
        blocks.append(Table(caption, ["checkpoint", *some], rows, note=" ".join(notes)))
    return blocks


def _place(rank: int, behind: Sequence[str], *, is_open: bool) -> str:
    if rank == 1:
        return "not shown to be better" if is_open else "the best"
    return f"behind on {', '.join(behind)}" if behind else "cannot be told from it"


def _counts(checkpoint: CheckpointRecord) -> Counted:
    return checkpoint.get("counts", "step")


def _unit_of_steps(sweep: Sweep) -> str:
    stepped = [each for each in sweep.summary["checkpoints"] if each["step"] is not None]
    return " or ".join(dict.fromkeys(_AXES[_counts(each)].heading for each in stepped)) or "step"


def _when(checkpoint: CheckpointRecord) -> str:
    if checkpoint["step"] is None:
        return "final" if checkpoint.get("is_final") else "-"
    return _count(checkpoint["step"])


def _count(step: Step) -> str:
    """A step as a table or an axis has it: 4,731, or 10M where that is exact."""
    for size, letter in ((10**9, "B"), (10**6, "M")):
        if step >= size and step % (size // 100) == 0:
            return f"{step / size:g}{letter}"
    return f"{step:,}"


def _cell(figure: Figure, *, with_cheat: bool) -> str:
    width = figure.estimate.high - figure.estimate.low
    half_width = f" ±{_number(figure, width / 2)}" if math.isfinite(width) else ""
    cheat = f" ({_best_cheat(figure)})" if with_cheat else ""
    return "*" * figure.is_win + _number(figure, figure.value) + half_width + cheat


def _best_cheat(figure: Figure) -> str:
    return _number(figure, cheat.value) if (cheat := figure.best_cheat) else "-"


def _rises(sweep: Sweep) -> list[Block]:
    runs = {each["model"]: each["run"] for each in sweep.summary["checkpoints"]}
    above = {
        (runs[each.model or ""], each.name, each.measure.name, each.family)
        for each in sweep.figures
        if each.verdict is Verdict.BEATS
    }

    weak = {each.task: cheat.name for each in sweep.figures if (cheat := each.best_cheat) and cheat.weak}

    def when(rise: Rise) -> str:
        if rise["step"] is not None:
            return _count(rise["step"]) + (f" ({weak[rise['task']]} only)" if rise["task"] in weak else "")
        return (
            "not twice running"
            if (rise["run"], _name(rise), rise["measure"], rise["family"]) in above
            else "not yet"
        )

    rows = [[rise["run"], _name(rise), rise["family"] or "-", when(rise)] for rise in sweep.summary["rises"]]
    table = Table(
        "When each first beats the cheats",
        ["run", "task", "family", _unit_of_steps(sweep)],
        rows,
        (0, 1, 2),
        folded=True,
    )
    return [table] if rows else []


def _name(rise: Rise) -> str:
    return with_level(rise["task"], rise.get("level"))


def _curves(sweep: Sweep) -> list[Block]:
    """The curves of the runs that count steps, apart from those that count epochs or words."""
    stepped = [each for each in sweep.summary["checkpoints"] if each["step"] is not None]
    return [
        block
        for unit, members in grouped(stepped, _counts).items()
        for block in _curves_along(_AXES[unit], {each["model"]: each for each in members}, sweep)
    ]


def _curves_along(
    axis: _Axis, checkpoints: Mapping[str | None, CheckpointRecord], sweep: Sweep
) -> list[Block]:
    stepped = [figure for figure in sweep.figures if figure.model in checkpoints and not figure.is_beside]
    steps = sorted({checkpoints[figure.model]["step"] or 0 for figure in stepped})
    if len(steps) < 2:
        return []
    colours = list(dict.fromkeys(map(_colour, checkpoints.values())))
    runs = {each["run"] for each in checkpoints.values()}
    place, scale = _step_axis(steps)

    def curve(title: str, figures: Sequence[Figure]) -> Curve:
        last = figures[-1]
        rises = [
            rise
            for rise in sweep.summary["rises"]
            if (_name(rise), rise["measure"], rise["family"]) == (last.name, last.measure.name, last.family)
            and rise["run"] in runs
        ]
        return _curve(title, figures, checkpoints, rises, place, steps, colours)

    note = f"{axis.plural.capitalize()} run from left to right{scale}. {_CURVES_NOTE}"
    tasks = {
        title: grouped(figures, lambda each: each.family)
        for title, figures in grouped(stepped, _title).items()
    }
    whole = [curve(title, families[None]) for title, families in tasks.items()]
    blocks: list[Block] = [Curves(f"Learning curves, by {axis.heading}", note, colours, whole)]
    for title, families in tasks.items():
        if curves := [curve(family, figures) for family, figures in families.items() if family]:
            blocks.append(Curves(f"Each phenomenon of {title}", note, colours, curves))
    return blocks


def _colour(checkpoint: CheckpointRecord) -> str:
    """What its line's colour stands for. The seeds of one recipe share one."""
    return checkpoint["group"] or checkpoint["run"]


def _step_axis(steps: Sequence[Step]) -> tuple[Callable[[Step], float], str]:
    """A function that places a step, and words for its scale: logarithmic if steps crowd the start."""
    is_crowded = steps[len(steps) // 2] - steps[0] < (steps[-1] - steps[0]) / 4
    scaled = (lambda step: math.log1p(max(0, step))) if is_crowded else float
    low, span = scaled(steps[0]), scaled(steps[-1]) - scaled(steps[0]) or 1
    return lambda step: round(100 * (scaled(step) - low) / span, 2), ", on a logarithmic scale" * is_crowded


def _curve(
    title: str,
    figures: Sequence[Figure],
    checkpoints: Mapping[str | None, CheckpointRecord],
    rises: Sequence[Rise],
    place: Callable[[Step], float],
    steps: Sequence[Step],
    colours: Sequence[str],
) -> Curve:
    last = figures[-1]
    scale = 100 if last.measure.unit == SHARE else 1
    cheats = [cheat for cheat in last.cheats if cheat is last.best_cheat or cheat.name == "chance"]
    values = [*(cheat.value for cheat in cheats), *(end for figure in figures for end in _ends(figure))]
    axis = linear_axis(scale * value for value in values)
    first = {rise["model"] for rise in rises}

    def point(figure: Figure) -> tuple[float, float, float, float]:
        value, low, high = (axis.place(scale * end) for end in _ends(figure))
        return place(checkpoints[figure.model]["step"] or 0), value, low, high

    lines = [
        Line(
            colours.index(_colour(checkpoints[run[0].model])),
            list(map(point, run)),
            next((at for at, figure in enumerate(run) if figure.model in first), None),
        )
        for run in grouped(figures, lambda figure: checkpoints[figure.model]["run"]).values()
    ]
    labels: list[tuple[float, str]] = []
    for step in reversed(steps):
        if not labels or labels[-1][0] - place(step) >= 100 / MOST_STEP_LABELS:
            labels.append((place(step), _count(step)))
    return Curve(
        title + ", %" * (scale == 100) + " (fewer is better)" * last.measure.lower_is_better,
        f"{_rise(rises, last, _AXES[_counts(checkpoints[last.model])])} {caveat_of([last])}".strip(),
        axis,
        labels,
        lines,
        [(axis.place(scale * cheat.value), cheat.name) for cheat in cheats],
    )


def _ends(figure: Figure) -> tuple[float, ...]:
    """The value and its interval's ends. An open end is drawn at the value."""
    found = figure.estimate
    return tuple(end if math.isfinite(end) else found.value for end in (found.value, found.low, found.high))


def _rise(rises: Sequence[Rise], last: Figure, axis: _Axis) -> str:
    if not (cheat := last.best_cheat):
        return "It has no cheat beside it."
    steps = sorted({rise["step"] for rise in rises if rise["step"] is not None})
    rival = "the cheats" if len(last.cheats) > 1 else cheat.name
    is_crossed = last.measure.is_crossed
    if not steps and last.verdict is Verdict.BEATS:
        did = "has learned it" if is_crossed else f"beats {rival}"
        return f"The last checkpoint {did}, but no later one confirms it."
    if not steps:
        return "Not shown to be learned." if is_crossed else f"Not shown to beat {rival}."
    when = _count(steps[0]) + (f" to {_count(steps[-1])}" if steps[1:] else "")
    runs = f", in {sum(rise['step'] is not None for rise in rises)} of {len(rises)} runs" if rises[1:] else ""
    return f"{'Learned' if is_crossed else f'Beats {rival}'} from {axis.point.format(when)}{runs}."
