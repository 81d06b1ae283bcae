"""Each model's bits per character as a `Figure`, against xz, the n-gram and even guessing."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from saslm.bpc.records import Baseline, Entry, Measurement, Outcome, Standing
from saslm.stats.figure import Cheat, Figure, Measure, best_first
from saslm.stats.intervals import Estimate
from saslm.stats.paired import paired_means
from saslm.stats.verdict import FEWEST_PARTS, Verdict

BPC = Measure("bpc", "bits per character", "bits", unit="bits", lower_is_better=True)

XZ_SHOWS_LITTLE = (
    "Beating xz shows little, as does beating even guessing: neither has read a corpus. Give --train-corpus "
    "to set a character n-gram beside the model."
)
EVEN_GUESSING = "even guessing"
# Random weights favour some tokens, and by luck those may be the text's common ones. That saves up to this
# share of the bits of even guessing, however long the text is.
LUCK_OF_RANDOM_WEIGHTS = 0.05
SURE_AND_WRONG = 1.25  # times the bits of even guessing
UNREAD = "no model predicts this text better than even guessing, and on such text the least trained one wins"
ON_WHOLE_LINES = "It is measured only on the lines that the tokenizer gives back whole."
# The baselines pay for what a conversion drops. Past this share of the words, that could decide a test.
MOST_SHARE_OF_WORDS_CHANGED = 0.01

_OUTCOMES: dict[Verdict | None, Outcome] = {
    Verdict.BEATS: "won",
    Verdict.BELOW: "lost",
    Verdict.CANNOT_TELL: "undecided",
    None: "unranked",
}


def was_shown_easier_text(entry: Entry) -> bool:
    return entry.get("share_of_words_changed", 0) > MOST_SHARE_OF_WORDS_CHANGED


def even_guessing_bpc(entry: Entry) -> float | None:
    """What the text costs a model that has this tokenizer and gives every token the same chance."""
    vocab, chars = entry.get("vocab", 0), entry["chars"]
    return entry["tokens"] * math.log2(vocab) / chars if vocab > 0 and chars > 0 else None


def share_of_guessing(entry: Mapping[str, Any]) -> float | None:
    """A model's bits over those of even guessing, where its entry tells."""
    vocab, tokens, bits = (entry.get(name) or 0 for name in ("vocab", "tokens", "bits"))
    return bits / (tokens * math.log2(vocab)) if vocab > 1 and tokens > 0 else None


def is_unread(shares: Sequence[float | None]) -> bool:
    """Whether a text is in no language of these models: none beats a guess, and some are sure and wrong."""
    known = [share for share in shares if share is not None]
    if len(known) < max(2, len(shares)) or min(known) <= 1 - LUCK_OF_RANDOM_WEIGHTS:
        return False
    return max(known) > min(SURE_AND_WRONG, (1 + 2 * LUCK_OF_RANDOM_WEIGHTS) * min(known))


def figures_of(
    entries: Sequence[Entry], measured: Measurement, *, on_whole_lines: bool = False
) -> list[Figure]:
    """A figure for each entry, not yet decided."""
    figures = [_figure(entry, measured) for entry in entries]
    return [replace(figure, caveat=ON_WHOLE_LINES) for figure in figures] if on_whole_lines else figures


def standing_of(figure: Figure) -> Standing:
    """A decided figure's verdict, as the result file has it."""
    return {
        "name": figure.model or "",
        "baseline": cheat.name if (cheat := figure.best_cheat) else None,
        "outcome": _OUTCOMES[figure.verdict],
        "on_whole_lines": figure.caveat == ON_WHOLE_LINES,
    }


def _figure(entry: Entry, measured: Measurement) -> Figure:
    interval = entry.get("intervals", {}).get("bpc", {"low": None, "high": None})
    chars, units = entry["chars"], measured.get("n", 1)
    shared = [_cheat(baseline, entry["name"]) for baseline in measured["baselines"]]
    cheats = best_first(BPC, [*shared, *_even_guessing(entry)] if shared else [])
    withheld = None
    if entry["round_trip"] is False:
        withheld = "the tokenizer lost part of the text, so this figure is too low"
    elif was_shown_easier_text(entry):
        withheld = "the cheats pay for what conversion dropped, and the model does not"
    return Figure(
        BPC,
        Estimate.from_dict({"value": entry["bpc"], **interval, "n": chars, "clusters": units}),
        cheats,
        task=BPC.name,
        model=entry["name"],
        withheld=withheld,
        advice=XZ_SHOWS_LITTLE if cheats and all(cheat.weak for cheat in cheats) else "",
    )


def _cheat(baseline: Baseline, model: str) -> Cheat:
    gap = next((gap for gap in baseline["differences"] if gap["second"] == model), None)
    # The figure's n counts characters, but the test is over parts of the text, which may be too few.
    p = gap["p"] if gap and gap["n"] >= FEWEST_PARTS else 1.0
    # Primed xz has read the twins' training text, so only plain xz is weak.
    return Cheat(baseline["name"], baseline["bpc"], p=p, weak=baseline["name"] == "xz")


def _even_guessing(entry: Entry) -> list[Cheat]:
    """The cheat that a good tokenizer gives for nothing. A gap counts only beyond random weights' luck."""
    if not (even := even_guessing_bpc(entry)):
        return []
    units, p = entry.get("blocks", entry["documents"]), 1.0
    bits, chars = [unit["bits"] for unit in units], [unit["chars"] for unit in units]
    luck = even * LUCK_OF_RANDOM_WEIGHTS
    rival = even + math.copysign(luck, entry["bpc"] - even)
    # Earlier releases kept no block's tokens, so there they are shared out by length.
    tokens = [unit.get("tokens", unit["chars"] * entry["tokens"] / entry["chars"]) for unit in units]
    is_unedited = math.isclose(sum(bits) / entry["chars"], entry["bpc"], abs_tol=1e-4)
    is_apart = abs(entry["bpc"] - even) > luck
    if len(units) >= FEWEST_PARTS and min(chars) > 0 and is_unedited and is_apart:
        per_token = rival * entry["chars"] / entry["tokens"]
        p = paired_means([count * per_token for count in tokens], bits, weights=chars).p
    return [Cheat(EVEN_GUESSING, even, p=p, weak=True)]
