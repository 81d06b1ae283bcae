"""The conclusions: who wins by each measure, and who beats the best baseline.

They need only the figures, so a training log's rows and a stored result are ranked in the same way.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from saslm.bpc.records import (
    Entry,
    Figures,
    Outcome,
    Pair,
    Ranking,
    Standing,
    Summary,
    UncorrectedPair,
    WholeLines,
)
from saslm.stats.figure import Measure
from saslm.stats.paired import ALPHA, holm
from saslm.stats.wording import counted

BPC = Measure("bpc", "bits per character", "bits", unit="bits", lower_is_better=True)

ONE_TEXT = (
    "Bits per character compares models on one text. It does not compare one script or text with another: "
    "a character of Devanagari, IAST or Urdu carries a different amount."
)
PERPLEXITY = "Perplexity is per token, so it compares only models that share a tokenizer."
XZ_SHOWS_LITTLE = (
    "Beating xz shows little, since xz has read no corpus. Give --train-corpus to set a character n-gram "
    "beside the model."
)
# Past this share of the characters, the whole lines no longer stand for the text.
MOST_SHARE_LEFT_OUT = 0.25
# The baselines pay for what a conversion drops. Past this share of the words, that could decide a test.
MOST_SHARE_OF_WORDS_CHANGED = 0.01


def perplexity(bits_per_token: float) -> float | None:
    return 2.0**bits_per_token if bits_per_token < 1024 else None


def unique_names(names: Sequence[str]) -> list[str]:
    """A name that comes again gets a number: `model`, `model #2`."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return unique


def corrected(pairs: Sequence[UncorrectedPair]) -> list[Pair]:
    adjusted = holm([pair["p"] for pair in pairs])
    return [{**pair, "p_holm": p, "significant": p < ALPHA} for pair, p in zip(pairs, adjusted, strict=True)]


def conclude(
    entries: Sequence[Entry],
    figures: Figures,
    whole_lines: WholeLines | None = None,
    warnings: Sequence[str] = (),
    withheld: Sequence[str] = (),
) -> Summary:
    """A model that lost text meets the baseline on the whole lines, where it has a fair figure.

    `withheld` has reasons to name no best model, beyond those that the figures themselves show.
    """
    ranking = rank(entries, figures["differences"])
    reasons = list(dict.fromkeys([*withheld, *_unequal_windows(entries)])) if len(entries) > 1 else []
    in_part = _too_much_left_out(whole_lines) if whole_lines and len(entries) > 1 else []
    if len(_fair(entries)) < 2:  # The whole lines give the only ranking.
        reasons, in_part = list(dict.fromkeys(reasons + in_part)), []
    if reasons:
        ranking["clear"] = False
    if whole_lines and (reasons or in_part):
        whole_lines = {**whole_lines, "clear": False}
    standings = against_best_baseline(entries, figures)
    again = {each["name"]: each for each in whole_lines["standings"]} if whole_lines else {}
    for place, entry in enumerate(entries):
        if entry["round_trip"] is False and entry["name"] in again:
            standings[place] = again[entry["name"]]
    verdict = [f"No model is named the best. {' '.join(reasons)}"] if reasons else []
    if whole_lines:
        if not reasons:
            verdict += in_part or _who_wins(
                whole_lines["items"], whole_lines["differences"], " on the whole lines"
            )
        verdict.append(_left_out(whole_lines))
    if not reasons and (not whole_lines or len(_fair(entries)) > 1):
        verdict += _who_wins(entries, figures["differences"], " on the full text" if whole_lines else "")
    if easier := [entry["name"] for entry in _fair(entries) if _was_shown_easier_text(entry)]:
        verdict.append(
            f"Not tested against the baseline, which pays for what conversion dropped: {', '.join(easier)}."
        )
    if lossy := [entry["name"] for entry in entries if entry["round_trip"] is False]:
        where = " on the full text" if whole_lines else ""
        verdict.append(
            f"Not ranked{where}, because part of the text was lost on the way in: {', '.join(lossy)}."
        )
    return {
        **figures,
        **ranking,
        "withheld": reasons,
        "whole_lines": whole_lines,
        "standings": standings,
        "verdict": verdict + _against_baselines(standings),
        "warnings": list(warnings),
    }


def rank(entries: Sequence[Entry], differences: Sequence[Pair]) -> Ranking:
    """A model that was not given the whole text wins nothing. Nor does a tie, or a model with no rival."""
    fair = _fair(entries) if len(entries) > 1 else []
    best, by_perplexity = _lowest(fair, "bpc"), _lowest(fair, "perplexity")
    leads = _leads(best, fair, differences)
    return {
        "winners": {"bpc": best, "perplexity": by_perplexity},
        "disagree": None not in (best, by_perplexity) and best != by_perplexity,
        # All the leads must hold at once, so their number needs no correction.
        "clear": 0 < len(leads) == len(fair) - 1 and all(p < ALPHA for p in leads.values()),
    }


def against_best_baseline(
    entries: Sequence[Entry], figures: Figures, *, on_whole_lines: bool = False
) -> list[Standing]:
    return [_standing(entry, figures, on_whole_lines=on_whole_lines) for entry in entries]


def _fair(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry["round_trip"] is not False]


def _was_shown_easier_text(entry: Entry) -> bool:
    return entry.get("share_of_words_changed", 0) > MOST_SHARE_OF_WORDS_CHANGED


def _lowest(entries: Sequence[Entry], key: Literal["bpc", "perplexity"]) -> str | None:
    ranked = sorted((math.inf if (value := each[key]) is None else value, each["name"]) for each in entries)
    if not ranked or (len(ranked) > 1 and math.isclose(ranked[0][0], ranked[1][0], rel_tol=1e-7)):
        return None
    return ranked[0][1]


def _leads(best: str | None, fair: Sequence[Entry], differences: Sequence[Pair]) -> dict[str, float]:
    """The p of the winner's lead over each rival."""
    tested = {frozenset((pair["first"], pair["second"])): pair["p"] for pair in differences}
    pairs = {entry["name"]: frozenset((best or "", entry["name"])) for entry in fair}
    return {rival: tested[pair] for rival, pair in pairs.items() if pair in tested}


def _standing(entry: Entry, figures: Figures, *, on_whole_lines: bool) -> Standing:
    name, n = entry["name"], figures.get("n", 1)
    interval = entry.get("intervals", {}).get("bpc", {"low": None, "high": None})
    best = min(figures["baselines"], key=lambda baseline: baseline["bpc"], default=None)
    gap = next((gap for gap in best["differences"] if gap["second"] == name), None) if best else None
    outcome: Outcome = "undecided"
    if not best or entry["round_trip"] is False or _was_shown_easier_text(entry):
        outcome = "unranked"
    elif gap and gap["high"] is not None and gap["high"] < 0:
        outcome = "won"
    elif gap and gap["low"] is not None and gap["low"] > 0:
        outcome = "lost"
    return {
        "name": name,
        "estimate": {"value": entry["bpc"], **interval, "n": entry["chars"], "clusters": n},
        "baseline": best["name"] if best else None,
        "baseline_kind": best.get("kind", "xz") if best else None,
        "baseline_bpc": best["bpc"] if best else None,
        "difference": gap,
        "outcome": outcome,
        "on_whole_lines": on_whole_lines,
    }


def _who_wins(entries: Sequence[Entry], differences: Sequence[Pair], where: str) -> list[str]:
    if len(entries) < 2 or not _fair(entries):
        return []
    ranking = rank(entries, differences)
    best, by_perplexity = ranking["winners"]["bpc"], ranking["winners"]["perplexity"]
    verdict = [
        f"Best by bits per character{where}: {best or 'a tie'}.",
        f"Best by perplexity: {by_perplexity or 'a tie'}.",
    ]
    if ranking["disagree"]:
        verdict.append(
            f"The two measures disagree. Trust bits per character: {by_perplexity} cuts the text into more "
            "tokens, and perplexity rewards it for asking an easier question more often."
        )
    if level := sorted(name for name, p in _leads(best, _fair(entries), differences).items() if p >= ALPHA):
        verdict.append(f"But this run cannot tell {best} from {' or '.join(level)}: the lead may be chance.")
    return verdict


def _left_out(whole: WholeLines) -> str:
    if not whole["lines_left_out"]:
        return "Only the line ends were lost, so each line was measured again by itself."
    return (
        f"Text was lost in {whole['lines_left_out']:,} of "
        f"{counted(whole['lines'] + whole['lines_left_out'], 'line')} ({whole['share_left_out']:.1%} of the "
        "characters). These were left out, and the rest measured again."
    )


def _too_much_left_out(whole: WholeLines) -> list[str]:
    if whole["share_left_out"] <= MOST_SHARE_LEFT_OUT:
        return []
    return [f"The whole lines leave out {whole['share_left_out']:.0%} of the text, too much to rank on."]


def _against_baselines(standings: Sequence[Standing]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for each in standings:
        if each["outcome"] != "unranked":
            claim = "Beats" if each["outcome"] == "won" else "Not shown to beat"
            where = " on the whole lines" if each["on_whole_lines"] else ""
            groups.setdefault(f"{claim} the baseline ({each['baseline']}){where}", []).append(each["name"])
    verdict = [f"{claim}: {', '.join(names)}." for claim, names in sorted(groups.items())]
    return [*verdict, XZ_SHOWS_LITTLE] if any(map(beats_only_xz, standings)) else verdict


def beats_only_xz(standing: Standing) -> bool:
    """Plain xz, that is. Primed xz has read the twins' training text."""
    return standing["outcome"] == "won" and standing["baseline"] == "xz"


def _unequal_windows(entries: Sequence[Entry]) -> list[str]:
    """A reason to name no best model, if windows differ and some document does not fit its own."""
    windows = {entry["name"]: entry["window"] for entry in entries if "window" in entry}
    if len(set(windows.values())) < 2:
        return []
    listed, least = ", ".join(f"{name} {size:,}" for name, size in windows.items()), min(windows.values())
    longer = any(
        document.get("tokens", 0) > entry.get("window", least)
        for entry in entries
        for document in entry["documents"]
    )
    reason = f"The models' windows differ ({listed} tokens), and more context is an advantage."
    return [f"{reason} Give --window {least} to level them."] if longer else []
