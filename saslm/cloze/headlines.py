"""A verdict for each task and family against its own best baseline, and the sentence that gives them."""

from collections.abc import Mapping, Sequence

from saslm.cloze.baselines import BASELINES
from saslm.cloze.pairs import LEAST_PAIRED_SHARE
from saslm.cloze.records import NO_PASSAGE, Entry, Group, Headline, Verdict
from saslm.cloze.rules import Scoring
from saslm.stats.paired import ALPHA, holm
from saslm.stats.wording import counted, p_value, percent, points

NO_RESULT = "No item could be counted: there is no result."
APART = {NO_PASSAGE: "the blank comes first, so the model reads no passage before it"}
# A stray unknown letter in a few items leaves the verdict standing.
MOST_WITH_LETTERS_LOST = 0.1


def why_no_verdict(entries: Sequence[Entry]) -> str | None:
    """Why one task's items can give no verdict on this model, or None if they can."""
    lost = sum(bool(entry.get("letters_lost")) for entry in entries)
    if lost > MOST_WITH_LETTERS_LOST * len(entries):
        return f"the tokenizer loses letters in {lost:,} of {counted(len(entries), 'item')}"
    return None


def headlines_of(
    groups: Mapping[tuple[str, str | None], Group],
    scorings: Mapping[str, Scoring],
    withheld: Mapping[str, str | None],
) -> list[Headline]:
    """A headline for each group, keyed by task and family. They share one correction."""
    found = [_untested(*key, group, scorings[key[0]].caveat) for key, group in groups.items()]
    for headline, p in zip(found, holm([headline["p_holm"] for headline in found]), strict=True):
        direction: Verdict = "beats" if headline["difference"]["difference"] > 0 else "worse"
        headline["p_holm"], headline["withheld"] = p, withheld[headline["task"]]
        headline["verdict"] = direction if p < ALPHA and not headline["withheld"] else "not shown"
    return found


def _untested(task: str, family: str | None, group: Group, caveat: str) -> Headline:
    pair_score = group["pair_score"]
    by_pairs = pair_score is not None and pair_score["n"] >= LEAST_PAIRED_SHARE * group["n"]
    if pair_score and by_pairs:
        values = {"chance": 0.5} | {name: found["value"] for name, found in group["pair_baselines"].items()}
        estimate, best = pair_score, max(values, key=lambda name: round(values[name], 9))
        difference, against_chance = group["pair_differences"][best], group["pair_differences"]["chance"]
    else:
        values = {name: found["value"] for name, found in group["baselines"].items()}
        estimate, best = group["own_accuracy"], group["best_baseline"]
        difference, against_chance = group["against_best_baseline"], group["against_chance"]
    return {
        "task": task,
        "family": family,
        "measure": "pair_score" if by_pairs else "accuracy",
        "rule": group["rule"],
        "estimate": estimate,
        "accuracy": group["own_accuracy"],
        "baseline": best,
        "baseline_label": BASELINES[best],
        "baseline_value": values[best],
        "chance": values["chance"],
        "difference": difference,
        "against_chance": against_chance,
        "p_holm": max(difference["p"], against_chance["p"] if difference["difference"] > 0 else 0.0),
        "verdict": "not shown",
        "withheld": None,
        "caveat": caveat,
    }


def verdict_in_words(tasks: Sequence[Headline], apart: Mapping[str, int]) -> str:
    """What was not checked, and then the verdicts on the rest."""
    sentences = [
        f"{counted(count, 'item')} counted apart: {APART.get(reason, reason)}."
        for reason, count in apart.items()
    ]
    sentences += [f"No verdict on {task['task']}: {task['withheld']}." for task in tasks if task["withheld"]]
    if tested := [task for task in tasks if not task["withheld"]]:
        sentences.append(_of_tasks(tested))
    return " ".join(sentences if tasks else [*sentences, NO_RESULT])


def _of_tasks(tasks: Sequence[Headline]) -> str:
    if len(tasks) == 1:
        return f"{_of_one_task(tasks[0])} {tasks[0]['caveat']}".rstrip()
    won, lost, undecided = (
        ", ".join(headline["task"] for headline in tasks if headline["verdict"] == verdict)
        for verdict in ("beats", "worse", "not shown")
    )
    if not won and not lost:
        return (
            f"The model is not shown to beat the best baseline on any of the {counted(len(tasks), 'task')}."
        )
    clauses = [f"beats the best baseline on {won}"] if won else []
    clauses += [f"is worse than {'it' if won else 'the best baseline'} on {lost}"] if lost else []
    clauses += [f"is not shown to beat it on {undecided}"] if undecided else []
    return f"The model {'; it '.join(clauses)}."


def _of_one_task(headline: Headline) -> str:
    measure = "the pair score" if headline["measure"] == "pair_score" else headline["rule"]
    opening = f"By {measure}, the model ({percent(headline['estimate']['value'])})"
    chance = headline["against_chance"]
    if chance["p"] < ALPHA and chance["difference"] < 0:
        level = percent(headline["chance"])
        return f"{opening} is below chance ({level}): {points(chance)}, {p_value(chance['p'])}."
    finding = {"beats": "beats", "not shown": "is not shown to beat", "worse": "is worse than"}
    baseline = f"the best baseline, {headline['baseline_label']} ({percent(headline['baseline_value'])})"
    evidence = f"{points(headline['difference'])}, {p_value(headline['p_holm'])}"
    if headline["p_holm"] > headline["difference"]["p"]:
        evidence += " against chance"
    return f"{opening} {finding[headline['verdict']]} {baseline}: {evidence}."
