"""The first screen: a row for each task, a column for each model, and one sentence above them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from saslm.comparison.records import BETTER, WORSE, Comparison, name_of, outcome, tests_of
from saslm.lm.reading import LANGUAGES, bundled_text
from saslm.report.content import Cell, Scorecard, ScoreRow
from saslm.report.plots import SHARES, Axis, linear_axis, mark
from saslm.report.tables import LEARNED, in_words
from saslm.stats.crossed import LEVELS
from saslm.stats.figure import SHARE, Figure, Kind, on_screen
from saslm.stats.verdict import Verdict
from saslm.stats.wording import counted, in_unit, on_counting, what_is_learned
from saslm.tasks.registry import known_task
from saslm.tasks.sampling import grouped


@dataclass(frozen=True)
class Wording:
    """How one kind of measure is named: as a heading, in the sentence, and in a row with a subset or none."""

    heading: str
    command: str
    in_sentence: str = "{task}"
    row: str = "{task}"
    subset_row: str = "{task}, {subset}"
    mark: str = ""  # after a task's name, in a list that has no headings


WORDINGS: dict[Kind, Wording] = {
    "likelihood": Wording("Prefers the right option", "score"),
    "written": Wording("Writes the right answer", "grade", "written {task}", mark=" (written)"),
    "bits": Wording("Predicts unseen text", "bpc", "bits per character", "the given text", "{subset}"),
}
MOST_NAMED = 6
UNNAMED = "the model"
KEY = (
    "Each figure has its 95% interval. A cheat understands nothing: it guesses, copies from the prompt or "
    "counts letters."
)

CROSSED_KEY = "Learned means a crossed score over two points above the best cheat; its n counts pairs."
STARTERS_KEY = "The starter sets, of 60 items or fewer, are too small to count in the verdict above."

_AGAINST_CHEAT = {
    Verdict.BEATS: "beats cheat",
    Verdict.BELOW: "below cheat",
    Verdict.CANNOT_TELL: "cannot tell",
}
_AGAINST_BASELINE = {BETTER: "won", WORSE: "lost"}

# A model, a command, a subset of the items, a task, and a measure or None for the task's own verdict.
Place = tuple[str, str, str, str, str | None]
Row = Mapping[str, Figure]  # by model


def scorecard(
    figures: Sequence[Figure], comparisons: Sequence[tuple[Comparison, str]] = (), by_language: bool = False
) -> Scorecard | None:
    """The card of these decided figures. Each comparison comes with its subset.

    The first model of the first comparison is the baseline.
    """
    if not figures:
        return None
    rows = sorted(_rows(on_screen(figures)), key=lambda row: list(WORDINGS).index(_first(row).measure.kind))
    baseline = comparisons[0][0].settings["models"][0] if comparisons else None
    models = _in_order(list(dict.fromkeys(model for row in rows for model in row)), baseline, comparisons)
    baseline = baseline if baseline in models else None
    outcomes = dict(_outcomes(comparisons, baseline))
    footnotes = list(dict.fromkeys(caveat for row in rows if (caveat := caveat_of(row.values()))))
    namesakes = Counter(_name(row) for row in rows)
    groups: dict[str, list[ScoreRow]] = {}
    for row in rows:
        footnote = footnotes.index(caveat) + 1 if (caveat := caveat_of(row.values())) else None
        name = _name(row)[1] + (f" ({_first(row).items[:4]})" if namesakes[_name(row)] > 1 else "")
        heading = WORDINGS[_first(row).measure.kind].heading
        groups.setdefault(heading, []).append(_score_row(name, row, models, outcomes, footnote))
    key = [KEY, f"Won, lost and undecided are against {baseline}, by a paired test." if baseline else ""]
    key += dict.fromkeys(figure.advice for figure in figures if figure.verdict is Verdict.BEATS)
    deciding = [row for row in rows if not _first(row).is_starter] or rows
    key += [CROSSED_KEY] * any(figure.measure.is_crossed for figure in figures)
    key += [STARTERS_KEY] * (len(deciding) < len(rows))
    languages = grouped(deciding, lambda row: language_of(_first(row)) if by_language else "")
    sentence = " ".join(
        f"In {language.title()}, " * bool(language)
        + _verdict(models, baseline, languages[language], outcomes)
        for language in (*LANGUAGES, "")
        if language in languages
    )
    return Scorecard(sentence, models, groups, " ".join(filter(None, key)), footnotes)


def language_of(figure: Figure) -> str:
    """The language of a figure on bundled items or text. A user's own text has none."""
    if task := known_task(figure.task):
        return task.language
    return next((name for name in LANGUAGES if figure.subset == bundled_text(name)), "")


def _rows(figures: Sequence[Figure]) -> list[Row]:
    """The rows, larger tasks first and each above its families. A model named twice in one gets a number."""
    rows: dict[tuple[object, ...], dict[str, Figure]] = {}
    for each in figures:
        row = rows.setdefault(
            (each.measure.kind, each.subset, each.name, each.items, each.measure, each.family), {}
        )
        name = each.model or UNNAMED
        names = (f"{name} ({number})" if number > 1 else name for number in range(1, len(row) + 2))
        row[next(free for free in names if free not in row)] = each
    tasks = grouped(rows, lambda key: key[:4]).values()
    largest_first = sorted(tasks, key=lambda keys: -_size(_first(rows[keys[0]])))
    return [
        row
        for keys in largest_first
        for of_measure in grouped(keys, lambda key: key[4]).values()
        for row in sorted((rows[key] for key in of_measure), key=_learned_first)
    ]


def _size(figure: Figure) -> int:
    return figure.measure.items_in(figure.estimate.n)


def _learned_first(row: Row) -> tuple[bool, bool, float]:
    figure = _first(row)
    merit = -figure.value if figure.measure.lower_is_better else figure.value
    return (True, not figure.is_win, -merit) if figure.family else (False, False, 0.0)


def _first(row: Row) -> Figure:
    return next(iter(row.values()))


def _name(row: Row) -> tuple[object, str]:
    """What tells the row from others of its name, and that name."""
    figure = _first(row)
    wording = WORDINGS[figure.measure.kind]
    name = (wording.subset_row if figure.subset else wording.row).format(
        task=figure.name, subset=figure.subset
    )
    return (figure.measure, figure.family and (name, figure.items)), figure.family or name


def caveat_of(figures: Iterable[Figure]) -> str:
    """Why these figures have no verdict, and what else must be said beside them."""
    whole = [figure for figure in figures if not figure.family]
    withheld = [f"No verdict: {figure.withheld}." for figure in whole if figure.withheld]
    return " ".join(dict.fromkeys([*withheld, *(figure.caveat for figure in whole)])).strip()


def _in_order(
    models: list[str], baseline: str | None, comparisons: Sequence[tuple[Comparison, str]]
) -> list[str]:
    """The models, best first where there is a ranking, and otherwise with the baseline last."""
    ranking = next((names for found, _ in comparisons if (names := found.summary["ranking"])), None)
    if ranking:
        return sorted(models, key=lambda model: ranking.index(model) if model in ranking else len(ranking))
    return sorted(models, key=lambda model: model == baseline)


def _outcomes(
    comparisons: Sequence[tuple[Comparison, str]], baseline: str | None
) -> Iterator[tuple[Place, str]]:
    for comparison, subset in comparisons:
        for entry in comparison.entries:
            if entry["first"] == baseline:
                verdicts = [(None, entry["verdict"]), *((t["measure"], outcome(t)) for t in tests_of(entry))]
                for measure, verdict in verdicts:
                    place = (entry["second"], comparison.settings["of"], subset, name_of(entry), measure)
                    yield place, _AGAINST_BASELINE.get(verdict, "undecided")


def _outcome(model: str, figure: Figure, outcomes: Mapping[Place, str]) -> str:
    """The verdict against the baseline, by the measure that the row shows where that was tested."""
    place = (model, WORDINGS[figure.measure.kind].command, figure.subset, figure.name)
    measure = figure.measure.name.removeprefix("written_")
    return (
        ""
        if figure.family or figure.is_beside
        else outcomes.get((*place, measure)) or outcomes.get((*place, None), "")
    )


def _score_row(
    name: str, row: Row, models: Sequence[str], outcomes: Mapping[Place, str], footnote: int | None
) -> ScoreRow:
    shown = {model: row[model] for model in models if model in row}
    lead, axis = _first(shown), _axis(list(row.values()))
    cells = [
        _cell(row[model], axis, _outcome(model, row[model], outcomes)) if model in row else Cell("-")
        for model in models
    ]
    n = f"{lead.estimate.n:,}"
    cheats = "; ".join(filter(None, [_best_cheats(shown), "" if lead.is_beside else on_counting(lead)]))
    label = "plain accuracy" if lead.is_beside else lead.measure.label
    return ScoreRow(name, label, n, cheats, cells, lead.family is not None, footnote)


def _best_cheats(row: Row) -> str:
    """The best cheat, or each model's own where they differ, as their scores with no context do."""
    cheats = {
        model: f"{in_unit(cheat.value, figure.measure.unit)} {cheat.name}"
        for model, figure in row.items()
        if (cheat := figure.best_cheat)
    }
    models = grouped(cheats, cheats.__getitem__)
    if len(models) == 1 and len(cheats) == len(row):
        return next(iter(cheats.values()))
    return "; ".join(f"{cheat} for {in_words(names, len(names))}" for cheat, names in models.items())


def _axis(figures: Sequence[Figure]) -> Axis:
    values = [value for figure in figures for value in (figure.value, *(c.value for c in figure.cheats))]
    measure = figures[0].measure
    axis = SHARES if max(values) <= 1 and measure.unit == SHARE else linear_axis([0, 1.1 * max(values)])
    return Axis(axis.high, axis.low, ()) if measure.lower_is_better else axis


def _cell(figure: Figure, axis: Axis, against_baseline: str) -> Cell:
    unit, cheat, stored = figure.measure.unit, figure.best_cheat, figure.estimate.as_dict()
    low, high, interval = stored["low"], stored["high"], "too few to tell"
    if low is not None and high is not None:
        interval = f"{in_unit(low, unit)}-{in_unit(high, unit)}".replace("%", "")
    ends = (high, low) if figure.measure.lower_is_better else (low, high)
    drawn = mark(axis, figure.value, *ends, baseline=cheat.value if cheat else None, filled=figure.is_win)
    said = _AGAINST_CHEAT[figure.verdict] if figure.verdict else ""
    if cheat and figure.verdict is Verdict.BEATS and not figure.is_win:
        said = f"beats {cheat.name} only"
    elif figure.is_win and figure.measure.is_crossed:
        said = LEARNED
    return Cell(in_unit(figure.value, unit), interval, drawn, said, against_baseline)


def _verdict(
    models: Sequence[str], baseline: str | None, rows: Sequence[Row], outcomes: Mapping[Place, str]
) -> str:
    """Which levels the first model has learned, how it does on the rest, and how against the baseline."""
    model = models[0]
    figures = [row[model] for row in rows if model in row and not row[model].is_beside]
    subject = "The model" if model == UNNAMED else model
    learned = what_is_learned(subject, figures)
    rest = [figure for figure in figures if not (figure.level in LEVELS and learned)]
    said = _against_cheats(rest) if not learned or any(figure.verdict for figure in rest) else ""
    tasks = grouped([figure for figure in figures if not figure.family], _task_in_words)
    results = grouped(tasks, lambda name: _task_outcome(model, tasks[name], outcomes))
    against = ""
    if baseline and results.keys() - {""}:
        changes = [
            f"{verb} {in_words(results[key], MOST_NAMED)}"
            for key, verb in (("won", "wins on"), ("lost", "loses on"))
            if key in results
        ]
        against = f"{baseline} " + (f"it {', and '.join(changes)}" if changes else "nothing is decided")
    if not learned:
        return f"{subject}{said}{f'; against {against}' * bool(against)}."
    return " ".join([*learned, *[f"It{said}."] * bool(said), *[f"Against {against}."] * bool(against)])


def _against_cheats(figures: Sequence[Figure]) -> str:
    """The words after a model's name that say where it beats the cheats."""
    tasks = grouped([figure for figure in figures if not figure.family], _task_in_words)
    tested = {name: found for name, found in tasks.items() if any(figure.verdict for figure in found)}
    ahead = [
        name if won is found[0] else f"{name} by “{won.measure.label}”"
        for name, found in tested.items()
        if (won := next((figure for figure in found if figure.is_win), None))
    ]
    below = [name for name, found in tested.items() if found[0].verdict is Verdict.BELOW]
    withheld = next(filter(None, (figure.withheld for figure in figures)), None)
    if not tested:
        said = (
            f" has no verdict: {withheld}"
            if withheld
            else " has no cheat beside it, so these figures show little"
        )
    elif not ahead and len(below) == len(tested):
        said, below = f" is below the cheats on {in_words(below, MOST_NAMED)}", []
    elif not ahead and len(tested) == 1 and (lone := next(iter(tested.values()))[0]).verdict is Verdict.BEATS:
        said = f" beats only cheats that have read no corpus on {_task_in_words(lone)}"
    elif not ahead:
        where = f"any of the {len(tested)} tasks" if len(tested) > 1 else next(iter(tested))
        said = f" is not shown to beat the cheats on {where}"
    elif len(tested) == 1:
        said = f" beats the cheats on {ahead[0]}"
    else:
        said = f" beats the cheats on {len(ahead)} of {len(tested)} tasks ({in_words(ahead, MOST_NAMED)})"
    points = grouped(
        [each for each in figures if each.family], lambda each: (each.task, each.subset, each.family)
    )
    if learned := sum(found[0].is_win for found in points.values()):
        said += (
            f", {'and' if ahead else 'but does'} on {learned} of {counted(len(points), 'point')} of grammar"
        )
    return said + (f"; it is below them on {in_words(below, MOST_NAMED)}" if below else "")


def _task_in_words(figure: Figure) -> str:
    name = WORDINGS[figure.measure.kind].in_sentence.format(task=figure.name)
    return f"{name} on {figure.subset}" if figure.subset else name


def _task_outcome(model: str, figures: Sequence[Figure], outcomes: Mapping[Place, str]) -> str:
    said = {_outcome(model, figure, outcomes) for figure in figures}
    return next((word for word in ("lost", "won", "undecided") if word in said), "")
