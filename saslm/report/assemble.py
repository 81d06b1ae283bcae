"""From results to a report: each goes to its section, and what was not run is shown as missing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from saslm.bpc.stored import joined_by_text
from saslm.comparison.compare import compare as compare_results
from saslm.comparison.figures import decided_by_model, figures_of
from saslm.comparison.records import corrected_together, read_comparison
from saslm.comparison.sweep import read_sweep
from saslm.errors import InputError
from saslm.files.result import Result
from saslm.files.shapes import ShapeError
from saslm.report import topics
from saslm.report.content import (
    Block,
    Cases,
    Confusions,
    Listing,
    Note,
    Part,
    Report,
    Scorecard,
    Section,
    Topic,
)
from saslm.report.names import with_short_names
from saslm.report.scorecard import UNNAMED, scorecard
from saslm.report.tables import in_words
from saslm.report.views import (
    bpc,
    compare,
    contamination,
    grade,
    judge,
    plain,
    predict,
    review,
    sandhi,
    scan_metre,
    score,
    sweep,
)
from saslm.report.views.plain import UNFAMILIAR
from saslm.stats.figure import Figure
from saslm.stats.wording import counted
from saslm.tasks.sampling import grouped

KNOWN: dict[str, tuple[Topic, Callable[[Result], Part]]] = {
    "sweep": (topics.RUN, sweep.part),
    "bpc": (topics.BITS, bpc.part),
    "score": (topics.LIKELIHOOD, score.part),
    "grade": (topics.RULES, grade.part),
    "judge": (topics.JUDGE, judge.part),
    "review make": (topics.PEOPLE, review.sheet_part),
    "review collect": (topics.PEOPLE, review.part),
    "contamination": (topics.CONTAMINATION, contamination.part),
    "compare": (topics.DIFFERENCES, compare.part),
    "predict": (topics.OTHER, predict.part),
    "scan-metre": (topics.OTHER, scan_metre.part),
    **dict.fromkeys(("sandhi join", "sandhi check", "sandhi split"), (topics.OTHER, sandhi.part)),
}
MOST_FINDINGS = 3
SAME_LIMITS = "The limits given above hold here too."

MOST_MODELS_COMPARED = 8


def assemble(
    results: Sequence[Result],
    *,
    title: str | None = None,
    misses: bool = True,
    opening: Sequence[str] = (),
    by_language: bool = False,
    skipped: Sequence[str] = (),
) -> Report:
    """The report of these results. `opening` says how the models read, and `skipped` what was left out.

    `by_language` gives a verdict for each language of the bundled items.
    """
    results = with_short_names(results)
    results = joined_by_text([*results, *_comparisons_lacking(results)])
    placed = [_place(result, misses) for result in results]
    sections = []
    for topic in (topics.RUN, *topics.STEPS, *topics.BESIDE, topics.OTHER):
        parts = _side_by_side([part for its_topic, part in placed if its_topic == topic])
        step = topics.STEPS.index(topic) + 1 if topic in topics.STEPS else None
        was_run = topic == topics.OTHER or any(part.finding for part in parts)
        if parts or topic.command:
            sections.append(Section(topic, parts, step, was_run))
    card = _scorecard(results, by_language)
    models = (
        card.models if card else list(dict.fromkeys(model for _, part in placed for model in part.models))
    )
    missing = [section.topic for section in sections if not section.was_run]
    unknown = [topic.unknown for topic in missing if topic != topics.DIFFERENCES or len(models) > 1]
    named = [model for model in models if model != UNNAMED]
    if runs := [part.title for topic, part in placed if topic == topics.RUN]:
        named = runs
    return Report(
        title or (f"Evaluation of {in_words(named)}" if named else "Evaluation"),
        sections,
        [(section.topic, found) for section in sections if (found := _findings(section.parts))],
        [*filter(None, unknown), topics.ONLY_THESE_ITEMS],
        card,
        skipped,
        opening,
    )


def _subset(result: Result) -> str:
    return plain.as_words(result.settings.get("subset"))


def _comparisons_lacking(results: Sequence[Result]) -> Iterator[Result]:
    """A comparison for each set of models on the same items, unless one was given."""
    if any(result.command in ("compare", "sweep") for result in results):
        return
    measured = [result for result in results if result.command in ("score", "grade", "bpc")]
    for (_, subset), alike in grouped(measured, lambda result: (result.command, _subset(result))).items():
        if 1 < len(alike) <= MOST_MODELS_COMPARED:
            with suppress(InputError):  # They are not on the same items, and so only stand side by side.
                found = compare_results(alike)
                yield replace(found, settings=found.settings | ({"subset": subset} if subset else {}))


def _scorecard(results: Sequence[Result], by_language: bool) -> Scorecard | None:
    """The card of these results. A sweep gives its best checkpoint, with the sweep's own verdicts."""
    figures: list[Figure] = []
    best: list[Figure] = []
    comparisons, subsets = [], []
    for result in results:
        with suppress(ShapeError):  # Its own section says so.
            if result.command == "compare":
                comparisons.append(read_comparison(result))
                subsets.append(_subset(result))
            elif result.command == "sweep":
                found = read_sweep(result)
                best += [figure for figure in found.figures if figure.model == found.summary["ranking"][0]]
            else:
                figures += figures_of(result, details=True)
    swept = {figure.model for figure in best}
    others = [figure for figure in figures if figure.model not in swept]
    # The details are decided too, or the card could claim more than the result that it comes from.
    shown = [figure for figure in decided_by_model(others) if not figure.is_detail]
    return scorecard(
        [*best, *shown], list(zip(corrected_together(comparisons), subsets, strict=True)), by_language
    )


def _place(result: Result, misses: bool) -> tuple[Topic, Part]:
    topic, view = KNOWN.get(result.command, (topics.OTHER, plain.part))
    if topic == topics.DIFFERENCES and compare.is_forgetting(result):
        topic = topics.FORGETTING
    try:
        part = view(result)
    except ShapeError as error:  # Another program may have written it. Its figures are still worth showing.
        finding = "Its figures are listed below, as the file has them."
        part = replace(
            plain.part(result), finding=finding, warnings=[UNFAMILIAR, f"{error.cause.capitalize()}."]
        )
    if subset := _subset(result):
        finding = part.finding and f"On {subset}: {part.finding}"
        part = replace(part, title=f"{part.title}, on {subset}", finding=finding)
    warnings = result.summary.get("warnings")
    return topic, replace(
        part,
        models=[plain.as_words(model) for model in part.models],
        blocks=[block for block in part.blocks if _is_shown(block, misses)],
        warnings=[*part.warnings, *map(plain.as_words, warnings if isinstance(warnings, list) else [])],
        limits=[plain.as_words(limit) for limit in result.limits],
        signature=result.signature,
    )


def _is_shown(block: Block, misses: bool) -> bool:
    """Whether the report has this block. Confusions quote options, so they go with the misses."""
    if isinstance(block, Cases):
        return bool(misses and block.cases)
    return misses if isinstance(block, Confusions) else not isinstance(block, Listing)


def _side_by_side(parts: Sequence[Part]) -> list[Part]:
    """The parts, numbered where they share a title, and with each limit said once."""
    titles = Counter(part.title for part in parts)
    seen: Counter[str] = Counter()
    said: set[str] = set()
    arranged = []
    for part in parts:
        seen[part.title] += 1
        new = [limit for limit in part.limits if limit not in said]
        said.update(new)
        part = replace(part, limits=new + [SAME_LIMITS] * (len(new) < len(part.limits)))
        if titles[part.title] > 1:
            which = f"{seen[part.title]} of {titles[part.title]}"
            finding = part.finding and f"Result {which}: {part.finding}"
            part = replace(part, title=f"{part.title} ({which})", finding=finding)
        arranged.append(part)
    return arranged


def _findings(parts: Sequence[Part]) -> Note | None:
    """A section's sentences for the opening. Of many results, bad news and the first model's come first."""
    found = list({part.finding: part for part in parts if part.finding}.values())
    if not found:
        return None
    told = found
    if len(found) >= MOST_FINDINGS:
        leading = [part for part in found if part.alarm or part.models == found[0].models]
        told = sorted(leading, key=lambda part: not part.alarm)[:MOST_FINDINGS]
    sentences = [part.finding for part in told]
    if more := len(found) - len(told):
        sentences.append(f"See below for {counted(more, 'more result')}.")
    return Note(" ".join(sentences), any(part.alarm for part in found))
