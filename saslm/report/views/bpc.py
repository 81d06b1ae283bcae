"""A `bpc` result: models against the baselines and each other, and where perplexity misleads.

`saslm.bpc.stored.joined_by_text` joins the results on one text, which then show as one table.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from saslm.bpc.figures import EVEN_GUESSING, even_guessing_bpc, figures_of
from saslm.bpc.layout import order_changes
from saslm.bpc.ranking import NO_TEST, both_readings
from saslm.bpc.records import Entry, Interval, Measurement, TwinTraining
from saslm.bpc.stored import BpcResult, read_bpc
from saslm.files.result import Result
from saslm.report.content import Block, Note, Part, Table
from saslm.report.names import renamed
from saslm.report.plots import Forest, Point, Scatter, linear_axis, mark, ratio_axis
from saslm.report.tables import INTERVAL, Change, difference_table, in_words
from saslm.stats.figure import decided, from_stored
from saslm.stats.verdict import Verdict
from saslm.stats.wording import against_best_cheat, counted, number_range

MOST_PAIRS_SHOWN = 6
NO_INTERVAL: Interval = {"low": None, "high": None}
TITLES = {"twins": "Twin models, one for each tokenizer", "log": "From a training log"}
OUTCOMES = {"won": Verdict.BEATS, "lost": Verdict.BELOW, "undecided": Verdict.CANNOT_TELL}

Row = dict[str, str | None]


def part(result: Result) -> Part:
    found = read_bpc(result)
    models = [entry["name"] for entry in found.entries]
    if short := _without_folders(models):
        found = read_bpc(renamed(result, short))
    entries, summary, whole = found.entries, found.summary, found.summary["whole_lines"]
    finding, names = _finding(found), [entry["name"] for entry in entries]
    alone = len(entries) == 1 and entries[0]["round_trip"] is not False
    blocks: list[Block] = [Note(finding if alone else " ".join(summary["verdict"]))]
    if whole:
        blocks += _tables(found, whole["items"], whole, on_whole_lines=True)
    blocks += _tables(found, entries, summary, on_whole_lines=False)
    blocks += _training(found) + _details(entries) + _against_perplexity(entries)
    title = TITLES.get(found.settings["use"])
    return Part(title or in_words(names), finding, blocks, () if title else models)


def _without_folders(names: Sequence[str]) -> dict[str, str]:
    """Each long path among the names, cut to the fewest last parts that tell all the names apart."""
    parts = {name: re.split(r"[\\/]", name.rstrip("\\/")) for name in names}
    for count in range(1, max(map(len, parts.values()))):
        # Two parts may be a Hugging Face id, which is a name already.
        short = {
            name: "/".join(found[-count:]) for name, found in parts.items() if len(found) > max(2, count)
        }
        if len({short.get(name, name) for name in parts}) == len(parts):
            return short
    return {}


def _finding(found: BpcResult) -> str:
    """One sentence on the best model, and one on its baseline."""
    summary, whole = found.summary, found.summary["whole_lines"]
    fair = [entry for entry in found.entries if entry["round_trip"] is not False]
    clear, where = summary["clear"], ""
    if whole and len(fair) < 2:
        fair, clear = [entry for entry in whole["items"] if entry["round_trip"]], whole["clear"]
        where = f" on the {1 - whole['share_left_out']:.0%} of the text that comes back whole"
    if not fair:
        return "The tokenizer lost part of the text, so no figure here is fair."
    best = min(fair, key=lambda entry: entry["bpc"])
    interval = f"n = {best['chars']:,}"
    if _interval(best)["high"] is not None:
        interval = f"{INTERVAL} {number_range(_interval(best), 2)}, {interval}"
    names = {"twins": f"The {best['name']} twin", "log": "The logged model"}
    name = names.get(found.settings["use"], best["name"])
    finding = f"{name} needs {best['bpc']:.2f} bits per character ({interval}){where}"
    if summary["withheld"]:
        return f"{summary['verdict'][0]} {finding}."
    if len(fair) > 1:
        finding += f", the fewest of {len(fair)}" + ("" if clear else " but not clearly so")
    figures = list(map(from_stored, summary["figures"]))
    figures = figures_of(whole["items"], whole) if whole and where else figures
    figure = next(each for each in decided(figures) if each.model == best["name"])
    advice = figure.advice if figure.verdict is Verdict.BEATS else ""
    return f"{finding}. {against_best_cheat(figure)} {advice}".rstrip()


def _tables(
    found: BpcResult, entries: Sequence[Entry], figures: Measurement, *, on_whole_lines: bool
) -> list[Block]:
    whole = found.summary["whole_lines"]
    standings = whole["standings"] if whole and on_whole_lines else found.summary["standings"]
    outcomes = {
        each["name"]: each["outcome"] for each in standings if each["on_whole_lines"] == on_whole_lines
    }
    where = (" on the whole lines" if on_whole_lines else " on the full text") if whole else ""
    best = min(figures["baselines"], key=lambda baseline: baseline["bpc"], default=None)
    both = both_readings(entries).values()
    shows_lines = any(order_changes(a - b, c - d) for (a, c), (b, d) in combinations(both, 2))
    rows: list[Row] = [
        {
            "tokenizer" if found.settings["use"] == "twins" else "model": _label(entry),
            "bits/char": _figure(entry["bpc"], ".3f"),
            INTERVAL: _range(_interval(entry), ".3f"),
            "bits/byte": _figure(entry["bits_per_byte"], ".3f"),
            "line by line": _figure(entry["line_by_line"]["bpc"], ".3f")
            if shows_lines and "line_by_line" in entry
            else None,
            "loss": _figure(entry["loss"], ".4f"),
            "perplexity": _figure(entry["perplexity"], ",.2f"),
            "tokens": _figure(entry["tokens"], ","),
            "against the cheats": OUTCOMES.get(outcomes.get(entry["name"], "")),
        }
        for entry in entries
    ]
    for each in figures["baselines"]:
        cells = [each["name"], f"{each['bpc']:.3f}", _range(each, ".3f"), f"{each['bits_per_byte']:.3f}"]
        rows.append(dict(zip(rows[0], cells, strict=False)))
    plot = None
    if best:
        spans = [(entry["bpc"], _interval(entry), outcomes.get(entry["name"])) for entry in entries]
        spans += [(baseline["bpc"], baseline, None) for baseline in figures["baselines"]]
        axis = linear_axis([0, *(end for value, span, _ in spans for end in (value, span["high"]))])
        marks = [
            mark(axis, value, span["low"], span["high"], baseline=best["bpc"], filled=outcome == "won")
            for value, span, outcome in spans
        ]
        legend = [("filled", "beats the cheats"), ("open", "not shown to"), ("baseline", best["name"])]
        plot = Forest(axis, marks, legend)
    headers, cells_by_row = _filled_columns(rows)
    words = (0, len(headers) - 1) if headers[-1] == "against the cheats" else (0,)
    note = _measured_on(figures, "held-out passage" if found.settings["use"] == "twins" else "document")
    if shows_lines:
        sample = next(entry["line_by_line"] for entry in entries if "line_by_line" in entry)
        note += (
            f" Line by line, {counted(sample['lines'], 'line')} are each read alone, first letter to last."
        )
    bits = Table(f"Bits per character{where}; fewer is better", headers, cells_by_row, words, plot, note)
    return [bits, *_differences(figures, where)]


def _measured_on(figures: Measurement, kind: str) -> str:
    size = counted(figures["chars"], "character")
    if "n" not in figures:
        return f"Measured on {size}."
    over = counted(figures["n"], "block" if figures.get("unit") == "block" else kind)
    intervals = (
        f"The intervals are over {over}." if figures["n"] > 1 else "That is too little for an interval."
    )
    return f"Measured on {counted(figures.get('documents', 1), kind)}: {size}. {intervals}"


def _differences(figures: Measurement, where: str) -> list[Block]:
    changes = [
        Change(
            f"{pair['second']} minus {pair['first']}",
            {**pair, "p": pair.get("p_holm", pair["p"])},
            pair.get("significant", False),
        )
        for pair in figures["differences"]
        if not pair["test"].startswith(NO_TEST)
    ]
    note = "Each p is corrected for the number of pairs." if len(figures["differences"]) > 1 else ""
    if len(changes) < len(figures["differences"]):
        note += " A pair whose order changes line by line is not tested."
    caption = f"Paired differences{where}; below zero, the first-named is better"
    folded = len(changes) > MOST_PAIRS_SHOWN
    tables: list[Block] = []
    if changes:
        tables.append(
            difference_table(caption, changes, unit="bits/char", headers=["pair"], note=note, folded=folded)
        )
    if gaps := [
        Change(f"{gap['second']} minus {baseline['name']}", gap, False)
        for baseline in figures["baselines"]
        for gap in baseline["differences"]
    ]:
        caption = f"Each model against each baseline{where}"
        table = difference_table(caption, gaps, unit="bits/char", headers=["pair"], folded=True)
        tables.append(
            replace(table, plot=None, note="Each p stands alone. The verdicts are in the table above.")
        )
    return tables


def _training(found: BpcResult) -> list[Block]:
    if not found.split:
        return []
    rows = [_training_row(entry, twin) for entry, twin in zip(found.entries, found.training, strict=True)]
    note = (
        f"Each twin trained for {counted(found.settings.get('steps', 0), 'step')} on "
        f"{found.split['training']:,} characters, and was kept at its best step on "
        f"{found.split['validation']:,} others."
    )
    return [Table("How the twins trained", *_filled_columns(rows), note=note)]


def _training_row(entry: Entry, twin: TwinTraining) -> Row:
    spread = twin["seed_spread"]
    return {
        "tokenizer": entry["name"],
        "vocab": _figure(entry.get("vocab"), ","),
        "parameters": f"{twin['parameters']:,}",
        "characters seen": f"{twin['chars_seen']:,}",
        "step kept": ", ".join(str(run["best_step"]) for run in twin["seeds"]),
        "seen by then": f"{twin['chars_seen_when_kept']:,}",
        "bits/char by seed": f"{spread['min']:.3f} to {spread['max']:.3f}" if spread else None,
        "sd": f"{spread['sd']:.3f}" if spread else None,
    }


def _details(entries: Sequence[Entry]) -> list[Block]:
    rows: list[Row] = [
        {
            "model": entry["name"],
            "vocab": _figure(entry.get("vocab"), ","),
            f"{EVEN_GUESSING}, bits/char": _figure(even_guessing_bpc(entry), ".3f"),
            "window": _figure(entry.get("window"), ","),
            "stride": _figure(entry.get("stride"), ","),
            f"perplexity, {INTERVAL}": _range(_interval(entry, "perplexity"), ",.1f"),
            f"bits/byte, {INTERVAL}": _range(_interval(entry, "bits_per_byte"), ".3f"),
        }
        for entry in entries
    ]
    headers, cells = _filled_columns(rows)
    return [Table("How each read the text", headers, cells, folded=True)] if headers[1:] else []


def _against_perplexity(entries: Sequence[Entry]) -> list[Block]:
    placed = [(entry, perplexity) for entry in entries if (perplexity := entry["perplexity"] or 0) > 0]
    if len(placed) < 2:
        return []
    across = ratio_axis([perplexity for _, perplexity in placed])
    up = linear_axis(entry["bpc"] * margin for entry, _ in placed for margin in (0.95, 1.05))
    points = [
        Point(
            f"{entry['name']}: perplexity {_figure(perplexity, ',.2f')}, {entry['bpc']:.3f} bits",
            across.place(perplexity),
            up.place(entry["bpc"]),
        )
        for entry, perplexity in placed
    ]
    note = "Lower is better. Further left may only mean smaller tokens."
    if lossy := [entry["name"] for entry, _ in placed if entry["round_trip"] is False]:
        note += f" Part of the text was lost for {in_words(lossy)}, which is therefore too low."
    caption = "Perplexity against bits per character"
    x_label = "perplexity per token" + (" (log scale)" if across.logarithmic else "")
    return [Scatter(caption, note, x_label, "bits per character", across, up, points)]


def _filled_columns(rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """Headers and cells, without the columns that no row fills."""
    headers = [key for place, key in enumerate(rows[0]) if not place or any(row.get(key) for row in rows)]
    return headers, [[row.get(key) or "-" for key in headers] for row in rows]


def _label(entry: Entry) -> str:
    return entry["name"] + (" (loses text)" if entry["round_trip"] is False else "")


def _interval(entry: Entry, measure: str = "bpc") -> Interval:
    return entry.get("intervals", {}).get(measure, NO_INTERVAL)


def _figure(value: float | None, form: str) -> str | None:
    if value is None:
        return None
    return format(value, ".2e" if isinstance(value, float) and value >= 1e7 else form)


def _range(interval: Interval, form: str) -> str | None:
    low, high = _figure(interval["low"], form), _figure(interval["high"], form)
    return f"{low} to {high}" if low and high else None
