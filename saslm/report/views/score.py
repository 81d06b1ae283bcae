"""A `score` result: the answer, then in the terminal each level or task, and on a page the misses."""

import re
from collections.abc import Sequence

from saslm.files.result import Result
from saslm.report.content import Block, Listing, Note, Part
from saslm.report.rows import screen_of
from saslm.report.tables import in_words, rate_in_words
from saslm.report.terminal import aligned
from saslm.report.views.misses import confusions, of_scores, reason_given
from saslm.report.views.plain import STALE, UNFAMILIAR, leading, models_of
from saslm.scoring.caveats import FLAG_WARNINGS
from saslm.scoring.records import Entry, TermPair
from saslm.scoring.rules import RULES
from saslm.scoring.stored import Scores, read_scores
from saslm.stats.figure import decided, from_stored, on_screen, with_starters
from saslm.stats.wording import counted, percent
from saslm.tasks.registry import scoring_of
from saslm.text.display import spelt_out

PASSAGE_CHARS = 1000
MOST_PAIRS_NAMED = 12

NO_COPY = "This result was made without the copy model, which may match its scores. Run `saslm score` again."


def part(result: Result, *, misses: bool = False, for_page: bool = True) -> Part:
    """What `score` shows. With `misses`, the terminal lists each of them after the answer."""
    scores = read_scores(result, scoring_of)
    summary, starters = scores.summary, scores.settings.get("starters", ())
    figures = decided(with_starters(map(from_stored, summary["figures"]), starters))
    shown = on_screen([each for each in figures if each.family or not each.is_detail])
    finding = re.sub("[Tt]he model", lambda _: scores.model, summary["verdict"], count=1)
    blocks: list[Block] = [Note(finding)]
    blocks += [
        Listing(_miss_lines(entry))
        for entry in scores.entries
        if misses and entry["credit"][entry["rule"]] < 1 and not entry.get("apart")
    ]
    blocks += [] if for_page else [screen_of(shown)]  # A page opens with these rows.
    blocks += _term_pairs(summary["term_pairs"])
    if saturated := summary["saturated"]:
        rates = f"{rate_in_words(saturated['accuracy'])}, chance {percent(saturated['chance'])}"
        blocks.append(Note(f"Saturated, not a result: style against a shuffle, {rates}."))
    return Part(
        scores.model,
        finding,
        [*blocks, *confusions(scores), of_scores(scores)] if for_page else blocks,
        models_of(result),
        warnings=_warnings(scores),
        limits=leading(result.limits),
    )


def _warnings(scores: Scores) -> list[str]:
    total = scores.summary["total"]
    if scores.stale or scores.bare:
        return [STALE if scores.stale else UNFAMILIAR]
    return [NO_COPY] if total and "copy" not in total["baselines"] else []


def _term_pairs(pairs: Sequence[TermPair]) -> list[Note]:
    told = [f"{' / '.join(e['terms'])} ({e['estimate']['value']:.0%})" for e in pairs if e["told_apart"]]
    said = f"It is shown to tell apart {len(told):,} of {counted(len(pairs), 'pair')} of terms"
    return [Note(f"{said}: {in_words(told, MOST_PAIRS_NAMED)}." if told else f"{said}.")] if pairs else []


def _miss_lines(entry: Entry) -> list[str]:
    flags = ", ".join(flag for flag in FLAG_WARNINGS if entry.get(flag))
    label = "TIE" if entry["credit"][entry["rule"]] else "MISS"
    lines = [
        spelt_out(f"{label} [{entry['family'] or entry['task']}] {entry['id']}{flags and f' ({flags})'}")
    ]
    if passage := " ".join((entry["context"] or "").split()):
        lines.append(f"  {'…' * (len(passage) > PASSAGE_CHARS)}{passage[-PASSAGE_CHARS:]} ___")
    lines += [f"  Why: {reason}" for reason in reason_given(entry)]
    marks = dict.fromkeys(entry["picked"][entry["rule"]], "picked") | {entry["gold"]: "answer"}
    rows = [
        [
            marks.get(index, ""),
            *(f"{entry['scores'][rule][index]:.3f}" for rule in RULES),
            f"{entry['null_logprob'][index]:.3f}",
            option,
        ]
        for index, option in enumerate(entry["options"])
    ]
    return [*lines, *aligned(["", *RULES, "null", "option"], rows, (0, len(RULES) + 2))]
