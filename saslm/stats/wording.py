"""Figures as every table and sentence writes them."""

from collections.abc import Mapping, Sequence
from typing import Any

from saslm.stats.crossed import LEVELS
from saslm.stats.figure import SHARE, Figure
from saslm.stats.verdict import Verdict


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def in_unit(value: float, unit: str, digits: int = 2) -> str:
    """A share as a percentage, and any other value as a bare number."""
    return percent(value) if unit == SHARE else f"{value:.{digits}f}"


def percent_range(estimate: Mapping[str, Any]) -> str:
    """The interval of an estimate's `as_dict()`, such as `32.1-41.9%`."""
    if estimate["low"] is None or estimate["high"] is None:
        return "too few to tell"
    return f"{estimate['low'] * 100:.1f}-{estimate['high']:.1%}"


def number_range(estimate: Mapping[str, Any], digits: int = 3) -> str:
    if estimate["low"] is None or estimate["high"] is None:
        return "too few to tell"
    return f"{estimate['low']:.{digits}f} to {estimate['high']:.{digits}f}"


def points(difference: Mapping[str, Any]) -> str:
    """A difference of proportions with its interval, such as `+4.2 points (95% interval -0.3 to +8.7)`."""
    value, low, high = (difference[key] * 100 for key in ("difference", "low", "high"))
    return f"{value:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def against_best_cheat(figure: Figure) -> str:
    """One sentence with a figure's verdict and its best cheat, or with why it has no verdict."""
    if figure.withheld:
        return f"No verdict: {figure.withheld}."
    if not (figure.verdict and (cheat := figure.best_cheat)):
        return "There is no cheat to hold this against."
    named = f"the best cheat ({cheat.name}, {in_unit(cheat.value, figure.measure.unit)})"
    said = {
        Verdict.BEATS: f"That beats {named}",
        Verdict.BELOW: f"That {'ranks' if figure.measure.lower_is_better else 'is'} below {named}",
        Verdict.CANNOT_TELL: f"We cannot tell that from {named}",
    }
    if figure.measure.is_crossed:
        said = {
            Verdict.BEATS: f"That counts as learned, being over two points above {named}",
            Verdict.BELOW: f"That is over two points below {named}",
            Verdict.CANNOT_TELL: f"That is not shown to be over two points above {named}",
        }
    return said[figure.verdict] + ("." if figure.p is None else f": {p_value(figure.p)}.")


def against_cheats(model: str, figures: Mapping[str, Figure]) -> str:
    """One sentence with the verdicts on several figures, each under its name in the sentence."""
    beats, below, unsure = (
        ", ".join(name for name, figure in figures.items() if figure.verdict is verdict)
        for verdict in Verdict
    )
    if not beats and not below:
        where = f"any of the {len(figures):,} tasks" if len(figures) > 1 else unsure
        return f"{model} cannot be told from the cheats on {where}."
    clauses = [f"beats the cheats on {beats}"] if beats else []
    clauses += [f"is below {'them' if beats else 'the cheats'} on {below}"] if below else []
    return f"{model} {', and '.join(clauses)}." + (f" We cannot tell on {unsure}." if unsure else "")


def what_is_learned(model: str, figures: Sequence[Figure]) -> list[str]:
    """A sentence on each level among one model's decided figures, with the points that are learned.

    A level on a subset of its items gets one only where it does not bear out the whole.
    """
    levels = [each for each in figures if each.level in LEVELS and each.verdict and not each.family]
    wholes = {each.name: each for each in levels if not each.subset}
    sentences: list[str] = []
    for figure in sorted(levels, key=lambda each: bool(each.subset)):
        whole = wholes.get(figure.name, figure)
        if figure.subset and whole is not figure and (figure.is_win or not whole.is_win):
            continue
        place = figure.name, figure.subset, figure.items
        points = [e for e in figures if e.family and e.verdict and (e.name, e.subset, e.items) == place]
        has_namesake = any(each.level == figure.level and each.task != figure.task for each in levels)
        name = f"{figure.level}{f' in {figure.task}' * has_namesake}"
        subject = "It" if sentences else model
        if figure.subset:
            subject = (
                f"On {figure.subset} ({counted(figure.estimate.n, 'pair')}), {'it' if sentences else model}"
            )
        sentences.append(f"{subject} {_has_learned(name, figure, points)}.")
    return sentences


def _has_learned(name: str, level: Figure, points: Sequence[Figure]) -> str:
    learned = sorted((each for each in points if each.is_win), key=lambda each: -each.value)
    its_points, is_below = f"its {counted(len(points), 'point')}", level.verdict is Verdict.BELOW
    said = f"is below the cheats on {name}" if is_below else f"is not shown to have learned {name}"
    said = f"has learned {name}" if level.is_win else said
    if learned:
        said += ", and" if level.is_win else " as a whole, but has learned"
        said += f" {len(learned)} of {its_points} ({'; '.join(str(each.family) for each in learned)})"
    elif points and not is_below:
        said += (
            f" as a whole, though none of {its_points} is shown alone"
            if level.is_win
            else f", nor any of {its_points}"
        )
    counting = LEVELS[str(level.level)] if level.is_win or learned else ""
    return f"{said}; {counting}" if counting else said


def on_counting(figure: Figure) -> str:
    """What a level's row says of counting, with the n-gram's score where there is one. It may be nothing."""
    said, ngram = [LEVELS.get(figure.level or "", "") * (not figure.family)], figure.counting
    if ngram and percent(ngram.value) != percent(0.5):
        said.append(f"n-gram {percent(ngram.value)}{', which does not decide' * (not figure.family)}")
    return ": ".join(filter(None, said))


def counted(count: int, noun: str) -> str:
    """A number with its noun: `1 item`, `1,200 items`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
