"""A `score` result: each task against its best baseline, the terms that are confused, and every miss."""

from collections.abc import Sequence
from dataclasses import replace

from saslm.cloze.baselines import BASELINES
from saslm.cloze.caveats import FLAG_WARNINGS
from saslm.cloze.records import Entry, Group, Headline, Summary, TermPair, is_counted
from saslm.cloze.rules import RULES
from saslm.cloze.stored import Scores, read_scores
from saslm.files.result import Result
from saslm.report.content import Block, Case, Cases, Listing, Note, Part, Table
from saslm.report.tables import INTERVAL, Rate, confusions, in_words, rate_cells, rate_in_words, rate_table
from saslm.report.terminal import aligned
from saslm.report.views.plain import STALE, UNFAMILIAR, models_of
from saslm.stats.wording import counted, number_range, percent
from saslm.tasks.registry import scoring_of
from saslm.text.display import one_line, spelt_out

HEADING_CHARS = 90
PASSAGE_CHARS = 1000
MOST_OPEN_FAMILIES = 8
MOST_NAMED_PAIRS = 3

NO_COPY = "This result was made without the copy model, which may match its scores. Run `saslm score` again."

_BEATS_IT = {"beats": "yes", "not shown": "not shown", "worse": "no, worse"}
_SHORT_NAMES = {"commonest_answer": "commonest", "copy_other_rule": "copy, other rule", "ngram": "n-gram"}


def part(result: Result, *, misses: bool = False) -> Part:
    """With `misses`, the terminal lists each of them first."""
    scores = read_scores(result, scoring_of)
    summary = scores.summary
    missed = [
        entry for entry in scores.entries if entry["credit"][entry["rule"]] < 1 and not entry.get("apart")
    ]
    blocks: list[Block] = [Listing(_miss_lines(entry)) for entry in missed] if misses else []
    blocks.append(Note(summary["verdict"]))
    if summary["tasks"]:
        blocks += [*_headlines(summary), _beside(summary), *_term_pairs(summary["term_pairs"])]
    if saturated := summary["saturated"]:
        figures = f"{rate_in_words(saturated['accuracy'])}, chance {percent(saturated['chance'])}"
        blocks.append(Note(f"Saturated, not a result: style against a shuffle, {figures}."))
    blocks += confusions(
        (entry["family"] or entry["task"], entry["answer"], _picks(entry))
        for entry in scores.entries
        if is_counted(entry)
    )
    blocks += [_rules(summary)] if summary["tasks"] else []
    headers, fields = ["", "option", *RULES], ["id", "document", "context", "note"]
    cases = Cases("Misses", ["task", "family", "outcome"], fields, list(map(_miss, missed)), headers)
    blocks += [Listing([_how_run(scores)]), cases]
    return Part(scores.model, _finding(scores), blocks, models_of(result), warnings=_warnings(scores))


def _warnings(scores: Scores) -> list[str]:
    total = scores.summary["total"]
    if scores.stale or scores.bare:
        return [STALE if scores.stale else UNFAMILIAR]
    return [NO_COPY] if total and "copy" not in total["baselines"] else []


def _finding(scores: Scores) -> str:
    tasks = [headline for headline in scores.summary["headlines"] if headline["family"] is None]
    if len(tasks) != 1 or scores.summary["apart"] or tasks[0]["withheld"]:
        return scores.summary["verdict"].replace("The model", scores.model, 1)
    (headline,) = tasks
    did = "has a pair score of" if headline["measure"] == "pair_score" else "picks the right option in"
    verdict = {"beats": "beats", "worse": "is worse than", "not shown": "is not shown to beat"}
    return (
        f"{scores.model} {did} {rate_in_words(headline['estimate'])}. That {verdict[headline['verdict']]} "
        f"the best know-nothing baseline, {percent(headline['baseline_value'])}. {headline['caveat']}"
    ).rstrip()


def _headlines(summary: Summary) -> list[Table]:
    tasks = [headline for headline in summary["headlines"] if headline["family"] is None]
    families = [headline for headline in summary["headlines"] if headline["family"] is not None]
    caveats = " ".join(f"{own['task']}: {own['caveat']}" for own in tasks if own["caveat"])

    def table(caption: str, shown: Sequence[Headline], note: str, *, folded: bool = False) -> Table:
        by_pairs = any(headline["measure"] == "pair_score" for headline in shown)
        rates = [_rate(own, prefixed=folded and len(tasks) > 1, with_accuracy=by_pairs) for own in shown]
        headers = ("task", "score", "measure", *["accuracy"] * by_pairs)
        found = rate_table(caption, rates, headers=headers, note=note, folded=folded)
        rows = [[*row[:-1], _BEATS_IT[own["verdict"]]] for row, own in zip(found.rows, shown, strict=True)]
        return replace(found, rows=rows)

    if len(families) > MOST_OPEN_FAMILIES:
        by_task = table("By task", tasks, caveats if len(tasks) > 1 else "")
        return [by_task, table("By family", families, caveats, folded=True)]
    rows = [row for task in tasks for row in (task, *families) if row["task"] == task["task"]]
    caption = "By task and family" if families else "By task"
    return [table(caption, rows, caveats if len(tasks) > 1 else "")]


def _rate(headline: Headline, *, prefixed: bool, with_accuracy: bool) -> Rate:
    task, family = headline["task"], headline["family"]
    return Rate(
        task if family is None else f"{task}: {family}" if prefixed else f"- {family}",
        headline["estimate"],
        headline["baseline_value"],
        _short_name(headline["baseline"]),
        headline["chance"],
        headline["verdict"] == "beats",
        ["pair score" if headline["measure"] == "pair_score" else f"accuracy ({headline['rule']})"]
        + [f"{percent(headline['accuracy']['value'])} ({headline['rule']})"] * with_accuracy,
    )


def _short_name(baseline: str) -> str:
    return _SHORT_NAMES.get(baseline, baseline.replace("_", " "))


def _beside(summary: Summary) -> Table:
    """The model under every rule, and every baseline."""
    tasks = summary["tasks"]
    names = [name for name in BASELINES if any(name in group["baselines"] for group in tasks.values())]
    names = [name for name in names if name != "copy_other_rule"]

    def row(task: str, group: Group) -> list[str]:
        found = {name: percent(estimate["value"]) for name, estimate in group["baselines"].items()}
        if "no_context" in found and "no_context" not in group["to_beat"]:
            found["no_context"] = f"({found['no_context']})"
        by_rule = [percent(group["accuracy"][rule]["value"]) for rule in RULES]
        return [task, *by_rule, *(found.get(name, "-") for name in names)]

    notes = [
        f"The pair score of {task} is {rate_in_words(group['pair_score'])}, against "
        + in_words([f"{percent(own['value'])} for {BASELINES[name]}" for name, own in guessers.items()])
        + "."
        for task, group in tasks.items()
        if group["pair_score"] and (guessers := group["pair_baselines"])
    ]
    if any("no_context" in group["baselines"].keys() - group["to_beat"] for group in tasks.values()):
        notes.append("A figure in brackets is no bar, since that task rightly tests knowledge of words.")
    rows = [row(task, group) for task, group in tasks.items()]
    headers = ["task", *RULES, *map(_short_name, names)]
    return Table("Accuracy under each rule, and of each baseline", headers, rows, note=" ".join(notes))


def _term_pairs(pairs: Sequence[TermPair]) -> list[Block]:
    if not pairs:
        return []

    def named(some: Sequence[TermPair]) -> str:
        return ", ".join(f"{' / '.join(pair['terms'])} ({pair['estimate']['value']:.0%})" for pair in some)

    told = [pair for pair in pairs if pair["told_apart"]]
    rest = [pair for pair in reversed(pairs) if not pair["told_apart"]]
    sentence = f"It is shown to tell apart {len(told):,} of {counted(len(pairs), 'pair')} of terms."
    if told:
        sentence += f" Best: {named(told[:MOST_NAMED_PAIRS])}."
        sentence += f" Weakest: {named(rest[:MOST_NAMED_PAIRS])}." if rest else ""
    rates = [
        Rate(" / ".join(pair["terms"]), pair["estimate"], 0.5, "chance", None, pair["told_apart"], [family])
        for pair in pairs
        for family in [pair["family"] or pair["task"]]
    ]
    note = "Each row is tested against 50%, with Holm's correction. A pair with few items shows little."
    headers = ("terms", "pair score", "family")
    return [Note(sentence), rate_table("Pairs of terms", rates, headers=headers, note=note, folded=True)]


def _rules(summary: Summary) -> Table:
    return Table(
        "All three rules",
        [
            "task",
            "rule",
            "accuracy",
            INTERVAL,
            "n",
            "balanced",
            INTERVAL,
            "log-loss",
            INTERVAL,
            "even",
            "ties",
        ],
        [
            [
                task,
                f"{rule} (headline)" if rule == group["rule"] else rule,
                *rate_cells(accuracy),
                *rate_cells(group["balanced_accuracy"][rule])[:2],
                f"{group['log_loss'][rule]['value']:.2f}",
                number_range(group["log_loss"][rule], 2),
                f"{group['chance_log_loss']:.2f}",
                f"{group['ties'][rule]:,}",
            ]
            for task, group in summary["tasks"].items()
            for rule, accuracy in group["accuracy"].items()
        ],
        words=(0, 1),
        note="sum is an option's log-probability; byte divides it by the option's bytes; pmi subtracts the "
        "option's log-probability with no context. Balanced accuracy weighs each answer equally. Log-loss is "
        "in nats and lower is better; even is the log-loss of an even guess.",
        folded=True,
    )


def _how_run(scores: Scores) -> str:
    settings = scores.settings
    path = "plain" if settings.get("slow_path") else "fast"
    documents = len({entry["document"] for entry in scores.entries} - {None})
    source = f", from {counted(documents, 'document')}" if documents else ""
    null = repr(text) if (text := settings.get("null_context")) else settings.get("start_token")
    return spelt_out(
        f"Model: {scores.model} ({settings.get('dtype')} on {settings.get('device')}, {path} path). "
        f"Items: {len(scores.entries):,}{source}. "
        f"Null context: {null}"
    )


def _picks(entry: Entry) -> list[str]:
    return [entry["options"][index] for index in entry["picked"][entry["rule"]]]


def _reason(entry: Entry) -> list[str]:
    """Why the answer is right, where the item says."""
    return [one_line(reason)] if isinstance(reason := entry.get("reason"), str) else []


def _miss(entry: Entry) -> Case:
    context = entry["context"] or ""
    ending = context if len(context) <= HEADING_CHARS else "… " + context[-HEADING_CHARS:].split(" ", 1)[-1]
    marks = dict.fromkeys(entry["picked"][entry["rule"]], "✗ picked") | {entry["gold"]: "✓ answer"}
    return Case(
        [entry["task"], entry["family"] or "", "tie" if entry["credit"][entry["rule"]] else "wrong"],
        f"{' '.join(ending.split())} ___" if context else f"Item {entry['id']}",
        f"Picked “{one_line(', '.join(_picks(entry)), 60)}”; the answer is “{one_line(entry['answer'], 60)}”",
        [
            str(entry["id"]),
            entry["document"] or "",
            context,
            "\n".join([*_reason(entry), *(note for flag, note in FLAG_WARNINGS.items() if entry.get(flag))]),
        ],
        [
            [marks.get(index, ""), option, *(f"{entry['scores'][rule][index]:.2f}" for rule in RULES)]
            for index, option in enumerate(entry["options"])
        ],
    )


def _miss_lines(entry: Entry) -> list[str]:
    flags = ", ".join(flag for flag in FLAG_WARNINGS if entry.get(flag))
    label = "TIE" if entry["credit"][entry["rule"]] else "MISS"
    lines = [
        spelt_out(f"{label} [{entry['family'] or entry['task']}] {entry['id']}{flags and f' ({flags})'}")
    ]
    if passage := " ".join((entry["context"] or "").split()):
        lines.append(f"  {'…' * (len(passage) > PASSAGE_CHARS)}{passage[-PASSAGE_CHARS:]} ___")
    lines += [f"  Why: {reason}" for reason in _reason(entry)]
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
