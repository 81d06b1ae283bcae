"""A `bpc` result: models against the baselines and each other, and where perplexity misleads.

`saslm.bpc.stored.joined_by_text` joins the results on one text, which then show as one table.
"""

from dataclasses import replace
from itertools import combinations

from saslm.bpc.figures import figures_of
from saslm.bpc.layout import order_changes
from saslm.bpc.ranking import NO_BEST, NO_BEST_TWIN, both_readings, cautions
from saslm.bpc.records import Entry, Interval, Measurement, WholeLines
from saslm.bpc.stored import BpcResult, read_bpc
from saslm.files.result import Result
from saslm.report.content import Block, Note, Part, Table
from saslm.report.tables import INTERVAL, in_words
from saslm.report.views.plain import leading
from saslm.stats.figure import decided, from_stored
from saslm.stats.verdict import Verdict
from saslm.stats.wording import against_best_cheat, number_range

NO_INTERVAL: Interval = {"low": None, "high": None}
TITLES = {"twins": "Twin models, one for each tokenizer", "log": "From a training log"}
COLUMNS = ("bits/char", INTERVAL, "bits/byte", "line by line", "loss", "perplexity", "tokens", "verdict")
OUTCOMES = {"won": Verdict.BEATS, "lost": Verdict.BELOW, "undecided": Verdict.CANNOT_TELL}


def part(result: Result) -> Part:
    found = read_bpc(result)
    models = [entry["name"] for entry in found.entries]
    entries, summary, whole = found.entries, found.summary, found.summary["whole_lines"]
    # The whole lines lead where the full text can rank nothing.
    on_lines = whole if sum(entry["round_trip"] is not False for entry in entries) < 2 else None
    finding = " ".join([_finding(found, on_lines), *cautions(summary)])
    blocks: list[Block] = [Note(finding), replace(_table(found, None), folded=bool(on_lines))]
    blocks += [_table(found, whole)] if whole else []
    title = TITLES.get(found.settings["use"])
    return Part(
        title or in_words(models),
        finding,
        blocks,
        () if title else models,
        limits=leading(result.limits),
    )


def _finding(found: BpcResult, whole: WholeLines | None) -> str:
    """The best model's figure, its lead over the next, and its verdict against the cheats."""
    summary = found.summary
    entries = whole["items"] if whole else found.entries
    fair = sorted((each for each in entries if each["round_trip"] is not False), key=lambda each: each["bpc"])
    if not fair:
        return "The tokenizer lost part of the text, so no figure here is fair."
    best, *rivals = fair
    interval = f"n = {best['chars']:,}" + ", too little for an interval" * (summary.get("n") == 1)
    if _interval(best)["high"] is not None:
        interval = f"{INTERVAL} {number_range(_interval(best), 2)}, n = {best['chars']:,}"
    names = {
        "twins": f"The {best['name']} twin",
        "log": f"The model of {best['name']}" if rivals else "The model",
    }
    name = names.get(found.settings["use"], best["name"])
    finding = f"{name} needs {best['bpc']:.2f} bits per character ({interval})"
    if whole:
        finding += f" on the {1 - whole['share_left_out']:.0%} of the text that comes back whole"
    if no_best := [said for said in summary["verdict"] if said.startswith((NO_BEST, NO_BEST_TWIN))]:
        finding = f"{no_best[0]} {finding}"
    elif rivals:
        measured = whole or summary
        is_clear = measured["clear"] or (not measured["differences"] and measured["winners"]["bpc"])
        finding += f", the fewest of {len(fair)}" + ("" if is_clear else " but not clearly so")
    figures = figures_of(entries, whole) if whole else list(map(from_stored, summary["figures"]))
    figure = next(each for each in decided(figures) if each.model == best["name"])
    verdict = against_best_cheat(figure) if found.settings["use"] != "log" else ""
    lead = _lead(best, rivals[0], whole or summary) if rivals and not no_best else ""
    advice = figure.advice if figure.verdict is Verdict.BEATS else ""
    return " ".join(filter(None, [f"{finding}.", verdict, lead, advice]))


def _lead(best: Entry, rival: Entry, figures: Measurement) -> str:
    """The paired difference between the two, where it has an interval."""
    for pair in figures["differences"]:
        if {pair["first"], pair["second"]} == {best["name"], rival["name"]} and pair["low"] and pair["high"]:
            sign = 1 if pair["first"] == best["name"] else -1
            low, high = sorted([sign * pair["low"], sign * pair["high"]])
            return f"{rival['name']} needs {sign * pair['difference']:.3f} more ({low:.3f} to {high:.3f})."
    return ""


def _table(found: BpcResult, whole: WholeLines | None) -> Table:
    """The figures of the models and the baselines, on the whole lines or else on the full text."""
    figures, entries = whole or found.summary, whole["items"] if whole else found.entries
    outcomes = {e["name"]: e["outcome"] for e in figures["standings"] if e["on_whole_lines"] == bool(whole)}
    where = " on the whole lines" if whole else " on the full text" * bool(found.summary["whole_lines"])
    both = both_readings(entries).values()
    shows_lines = any(order_changes(a - b, c - d) for (a, c), (b, d) in combinations(both, 2))
    headers = ["tokenizer" if found.settings["use"] == "twins" else "model", *COLUMNS]
    rows = [
        [
            entry["name"] + " (loses text)" * (entry["round_trip"] is False),
            *_bits(entry["bpc"], _interval(entry), entry["bits_per_byte"]),
            _figure(entry["line_by_line"]["bpc"] if shows_lines and "line_by_line" in entry else None),
            _figure(entry["loss"], ".4f"),
            _figure(entry["perplexity"], ",.2f"),
            _figure(entry["tokens"], ","),
            OUTCOMES.get(outcomes.get(entry["name"], ""), "-"),
        ]
        for entry in entries
    ]
    for each in figures["baselines"]:
        cells = [each["name"], *_bits(each["bpc"], each, each["bits_per_byte"])]
        rows.append(cells + ["-"] * (len(headers) - len(cells)))
    against = ". The verdict is against the cheats" * any(row[-1] != "-" for row in rows)
    caption = f"Bits per character{where}: fewer is better{against}"
    kept = [at for at in range(len(headers)) if any(row[at] != "-" for row in rows)]
    names, *body = ([row[at] for at in kept] for row in (headers, *rows))
    return Table(caption, names, body, (0, len(kept) - 1) if against else (0,))


def _bits(per_char: float, interval: Interval, per_byte: float | None) -> list[str]:
    ends = _figure(interval["low"]), _figure(interval["high"])
    return [_figure(per_char), "-" if "-" in ends else " to ".join(ends), _figure(per_byte)]


def _interval(entry: Entry) -> Interval:
    return entry.get("intervals", {}).get("bpc", NO_INTERVAL)


def _figure(value: float | None, form: str = ".3f") -> str:
    if value is None:
        return "-"
    return format(value, ".2e" if isinstance(value, float) and value >= 1e7 else form)
