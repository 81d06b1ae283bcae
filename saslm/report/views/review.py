"""A `review collect` result: what people made of a sample, and where they and the rules part."""

from collections.abc import Iterator, Sequence

from saslm.files.result import Result
from saslm.report.content import Block, Listing, Note, Part, Table
from saslm.report.tables import INTERVAL, difference_cells, in_words, kappa_cells, rate_cells, rate_in_words
from saslm.report.terminal import ending
from saslm.report.views.plain import as_words, entries_of
from saslm.review.collect import ACCEPTED, recounted, share_of
from saslm.review.questions import OF_FREE_WRITING, questions_for
from saslm.review.records import (
    Entry,
    ModelRates,
    Summary,
    accepted_share,
    ratings_of,
    read_sheet,
)
from saslm.stats.groups import grouped
from saslm.stats.intervals import proportion
from saslm.stats.wording import counted
from saslm.text.display import one_line

SHOWN_CHARS = 120
VERDICT_CHARS = 190
PASSED_RULES_ONLY = "Passed the rules but not the person"


def part(result: Result, *, out: str | None = None, step: str = "") -> Part:
    """What `review collect` shows. A terminal ends in the file that was written, and the next `step`."""
    summary, entries = recounted(result)
    finding = _verdict(result, summary, entries)
    for found in summary["identical"]:
        finding += f" The sheets of {in_words(found['reviewers'])} are identical, so one may be a copy."
    passed = [entry for entry in entries if entry["passed_rules_only"]]
    blocks: list[Block] = [
        Note(finding),
        *(table for name, model in summary["models"].items() for table in _model(name, model)),
        *_pairs(summary),
        Listing([f"{PASSED_RULES_ONLY}: {counted(len(passed), 'answer')}", *_lines(passed)]),
        entries_of(list(map(_row, entries)), "The answers on the sheet"),
        *[Note(f"Wrote {out}: `saslm grade` counts the translations that are settled in it.")] * bool(out),
        *[Note(step)] * bool(step),
    ]
    reviewers = [person["name"] for person in summary["reviewers"]]
    title = f"{counted(summary['answers'], 'answer')}, rated by {in_words(reviewers)}"
    return Part(title, finding, blocks, list(summary["models"]), alarm=bool(summary["identical"]))


def readers_verdict(result: Result) -> str:
    """A `review collect` result in a sentence or two for the first screen. It names no reviewer."""
    return _verdict(result, *recounted(result))


def _verdict(result: Result, summary: Summary, entries: Sequence[Entry]) -> str:
    is_free = all(questions_for(entry["row"]) == OF_FREE_WRITING for entry in entries)
    noun, measure = ("samples", "meaningful") if is_free else ("answers", ACCEPTED)
    rated = [entry for entry in entries if accepted_share(entry) is not None]
    found: list[str] = []
    for model, own in sorted(grouped(rated, lambda entry: entry["model"]).items()):
        shares = _shares(own, measure)
        rate = proportion(shares, [str(entry["document"]) if entry["document"] else None for entry in own])
        words = [
            f"{round(sum(shares), 1):g} of {len(own)}",
            noun * (not found),
            f"by {ending(one_line(model), list(map(one_line, summary['models'])))}"
            * (len(summary["models"]) > 1),
            "make sense" * (is_free and not found),
            f"({rate.value:.0%}; {rate.low * 100:.0f}-{rate.high * 100:.0f})",
        ]
        found.append(" ".join(filter(None, words)))
    if is_free and len(summary["models"]) == 1:
        grammatical = round(sum(_shares(rated, "grammatical")), 1)
        found.append(f"that {grammatical:g} {'is' if grammatical == 1 else 'are'} grammatical")
    people = sum(person["rated"] > 0 for person in summary["reviewers"])
    who = "One reader" if people == 1 else f"{people} readers"
    said = f"{who} {'found that' if is_free else 'accepted'} {', and '.join(found)}."
    said = said if rated else f"None of the {noun} is rated in full."
    if disputed := sum(0 < share < 1 for share in _shares(rated, measure)):
        said += f" They differ on {disputed}."
    said = "Earlier sheet: " * bool(result.settings.get("earlier")) + said
    in_full = f"{said} {_left(entries)}".strip()
    is_too_long = len(in_full) > VERDICT_CHARS and len(rated) < len(entries)
    return f"{said} {len(entries) - len(rated)} not rated." if is_too_long else in_full


def _shares(rated: Sequence[Entry], measure: str) -> list[float]:
    return [share_of(each, measure) or 0 for each in rated]


def _left(entries: Sequence[Entry]) -> str:
    """The answers outside `accepted`. Their faults are told, or stopping at a fault would flatter."""
    left = [entry for entry in entries if accepted_share(entry) is None]
    unrated = [ratings_of(entry).values() for entry in left if not entry["cannot_judge"]]
    said = []
    if unrated:
        faulty = sum(any(rating.faults for rating in ratings) for ratings in unrated)
        begun = {any(rating.replies for rating in ratings) for ratings in unrated}
        state = " or ".join(("not yet rated", "unfinished")[each] for each in sorted(begun))
        state += f", {faulty} with a fault" * bool(faulty)
        said.append(f"{len(unrated)} {'is' if len(unrated) == 1 else 'are'} {state}")
    if len(left) > len(unrated):
        said.append(f"{len(left) - len(unrated)} could not be judged")
    return "; ".join(said) + "." * bool(said)


def made_part(result: Result, *, out: str, key: str) -> Part:
    """For the terminal: what is on the sheet, and what to do with the two files."""
    rows = [
        [model, task, f"{counts['answers']:,}", f"{counts['sampled']:,}"]
        for model, tasks in read_sheet(result).summary["models"].items()
        for task, counts in tasks.items()
    ]
    steps = [
        f"Send {out} ({counted(len(result.items), 'answer')}) to the reviewer.",
        f"Keep {key} to yourself: it says whose each answer is.",
        f"When the ratings come back: saslm review collect RATINGS --key {key}",
    ]
    table = Table("The sample", ["model", "task", "answers", "on the sheet"], rows, (0, 1))
    return Part("A review sheet", "", [table, Listing(steps)])


def _model(name: str, model: ModelRates) -> list[Table]:
    rates = [
        [measure.replace("_", " "), *rate_cells(rate)] for measure, rate in model["rates"].items() if rate
    ]
    note = f"Of {counted(model['answers'], 'answer')}, {model['not_rated']} went unrated or unfinished, and "
    note += f"{model['cannot_judge']} could not be judged."
    if (translation := model.get("translation")) and translation["accuracy"]:
        note += (
            f" The review settles {translation['settled']} of {counted(translation['rows'], 'translation')}, "
            f"and finds {rate_in_words(translation['accuracy'])} faithful."
        )
    by_task = [[task, *rate_cells(own["rates"].get(ACCEPTED))] for task, own in model["tasks"].items()]
    tasks = [Table(f"{name}, by task", ["task", "accepted", INTERVAL, "n"], by_task)] * (len(by_task) > 1)
    return [Table(name, ["answers found", "share", INTERVAL, "n"], rates, note=note), *tasks]


def _pairs(summary: Summary) -> Iterator[Table]:
    """The differences between models, and the agreement between reviewers."""
    if rows := [[f"{e['second']} minus {e['first']}", *difference_cells(e)] for e in summary["differences"]]:
        yield Table("Accepted answers, on the same questions", ["pair", "points", INTERVAL, "n", "p"], rows)
    rows = []
    for each in summary["agreement"]:
        figures = [*rate_cells(each["agreed"]), *kappa_cells(each["kappa"], "every reply alike")]
        rows.append([in_words(each["reviewers"]), each["question"].replace("_", " "), *figures])
    if rows:
        headers = ["reviewers", "question", "agree", INTERVAL, "n", "kappa", INTERVAL]
        yield Table("Agreement between reviewers", headers, rows, (0, 1))


def _comments(entry: Entry) -> list[str]:
    return [f"{rating['reviewer']}: {rating['comment']}" for rating in entry["ratings"] if rating["comment"]]


def _lines(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        text = one_line(as_words(entry["prediction"]), SHOWN_CHARS)
        whose = f"{entry['task']}, {one_line(entry['model'])}"
        yield f"  {entry['number']}. [{whose}] {text}  ({entry['detail']})"
        yield from (f"      {one_line(comment)}" for comment in _comments(entry))


def _row(entry: Entry) -> dict[str, object]:
    verdict = {"correct": "accepted", "wrong": "rejected", "unscored": "unsettled"}[entry["outcome"]]
    if accepted_share(entry) is None and any(rating.replies for rating in ratings_of(entry).values()):
        verdict = "unfinished"
    if entry["passed_rules_only"]:
        verdict += ", though it passed the rules"
    row = {key: entry.get(key) for key in ("task", "model", "id", "input", "answer", "detail")}
    said = {"the rules": f"{entry['rules_outcome']}: {entry['rules_detail']}", "comments": _comments(entry)}
    return row | {"outcome": verdict, "prediction": entry["prediction"] or "(an empty answer)"} | said
