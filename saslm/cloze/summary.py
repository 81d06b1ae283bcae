"""The figures of a `score` result, all derived from its entries."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

from saslm.cloze.baselines import BASELINES, homes_of
from saslm.cloze.collocations import previous_words_scores
from saslm.cloze.headlines import headlines_of, verdict_in_words, why_no_verdict
from saslm.cloze.pairs import Pairs, find_pairs, passage_of
from saslm.cloze.records import FLAGS, Entry, Group, RuleDifference, Saturated, Summary, TermPair, is_counted
from saslm.cloze.rules import RULES, Scoring
from saslm.stats.intervals import StoredEstimate, mean, proportion
from saslm.stats.paired import ALPHA, StoredDifference, holm, paired_proportions

Member = TypeVar("Member")

# Two terms are tested by themselves only if each is the answer this often beside the other.
FEWEST_OF_A_TERM = 3


@dataclass(frozen=True)
class _Counted:
    """An entry with its task's scoring and, where the pair score applies, each guesser's scores."""

    entry: Entry
    scoring: Scoring
    guesses: Mapping[str, Sequence[float]]


def summarise(entries: Sequence[Entry], scorings: Mapping[str, Scoring]) -> Summary:
    """The figures of the counted entries. `total` is None if every item is saturated or counted apart."""
    unsaturated = list(filter(is_counted, entries))
    apart = dict(Counter(reason for entry in entries if (reason := entry.get("apart"))))
    saturated = [entry for entry in entries if entry["saturated"]]
    of_task = {
        task: _with_guesses(own, scorings[task])
        for task, own in sorted(_grouped(unsaturated, lambda entry: entry["task"]).items())
    }
    counted = [one for own in of_task.values() for one in own]
    known: dict[tuple[int, ...], Group] = {}

    def figures(group: Sequence[_Counted]) -> Group:
        """A task is often the total too, and a family is often in one task alone."""
        key = tuple(map(id, group))
        known[key] = known.get(key) or _group(group)
        return known[key]

    def by_family(group: Sequence[_Counted]) -> dict[str, Group]:
        families = _grouped(group, lambda one: one.entry["family"] or "")
        return {name: figures(families[name]) for name in sorted(families) if name}

    tasks = {task: figures(own) for task, own in of_task.items()}
    within: dict[tuple[str, str | None], Group] = {
        (task, name): group for task, own in of_task.items() for name, group in by_family(own).items()
    }
    withheld = {task: why_no_verdict([one.entry for one in own]) for task, own in of_task.items()}
    of_tasks = headlines_of({(task, None): group for task, group in tasks.items()}, scorings, withheld)
    total = figures(counted) if counted else None
    return {
        "rule": commonest_rule(unsaturated or entries),
        "n": len(counted),
        "accuracy": total["own_accuracy"]["value"] if total else None,
        "verdict": verdict_in_words(of_tasks, apart),
        "headlines": [*of_tasks, *headlines_of(within, scorings, withheld)],
        "total": total,
        "tasks": tasks,
        "families": by_family(counted),
        "term_pairs": _term_pairs(counted),
        "saturated": _saturated(saturated) if saturated else None,
        "apart": apart,
        "rule_differences": rule_differences(unsaturated) if counted else [],
        "flagged": {flag: sum(bool(entry.get(flag)) for entry in entries) for flag in FLAGS},
    }


def commonest_rule(entries: Sequence[Entry]) -> str:
    return Counter(entry["rule"] for entry in entries).most_common(1)[0][0]


def rule_differences(entries: Sequence[Entry]) -> list[RuleDifference]:
    documents = [entry["document"] for entry in entries]
    credits = {rule: [entry["credit"][rule] for entry in entries] for rule in RULES}
    return [
        {
            "first": first,
            "second": second,
            **paired_proportions(credits[first], credits[second], documents).as_dict(),
        }
        for first, second in combinations(RULES, 2)
    ]


def _grouped(members: Sequence[Member], key: Callable[[Member], str]) -> dict[str, list[Member]]:
    groups: defaultdict[str, list[Member]] = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return groups


def _with_guesses(entries: Sequence[Entry], scoring: Scoring) -> list[_Counted]:
    """For the entries of one task."""
    if not scoring.pairs:
        return [_Counted(entry, scoring, {}) for entry in entries]
    guessed = previous_words_scores(
        [entry["context"] or "" for entry in entries],
        [entry["options"] for entry in entries],
        [entry["answer"] for entry in entries],
        homes_of([entry["document"] for entry in entries]),
    )
    return [
        _Counted(entry, scoring, {"previous_words": scores, **entry.get("baseline_scores", {})})
        for entry, scores in zip(entries, guessed, strict=True)
    ]


def _group(counted: Sequence[_Counted]) -> Group:
    entries = [one.entry for one in counted]
    documents = [entry["document"] for entry in entries]
    credits = {rule: [entry["credit"][rule] for entry in entries] for rule in RULES}
    own = [entry["credit"][entry["rule"]] for entry in entries]
    guesses = {
        name: [entry["baselines"][name] for entry in entries]
        for name in BASELINES
        if all(name in entry["baselines"] for entry in entries)
    }
    tests_vocabulary = any(one.scoring.tests_vocabulary for one in counted)
    bars = [name for name in guesses if not (name == "no_context" and tests_vocabulary)]
    best = max(bars, key=lambda name: round(math.fsum(guesses[name]), 9))
    answers = [(entry["task"], entry["answer"]) for entry in entries]
    frequency = Counter(answers)
    weights = [1 / frequency[answer] for answer in answers]
    pair_score, pair_baselines, pair_differences = _pair_figures(counted)
    return {
        "n": len(entries),
        "rule": commonest_rule(entries),
        "own_accuracy": proportion(own, documents).as_dict(),
        "accuracy": {rule: proportion(credits[rule], documents).as_dict() for rule in RULES},
        "balanced_accuracy": {
            rule: proportion(credits[rule], documents, weights).as_dict() for rule in RULES
        },
        "log_loss": {rule: _log_loss(entries, rule) for rule in RULES},
        "chance_log_loss": math.fsum(math.log(len(entry["options"])) for entry in entries) / len(entries),
        "ties": {rule: sum(len(entry["picked"][rule]) > 1 for entry in entries) for rule in RULES},
        "baselines": {name: proportion(column, documents).as_dict() for name, column in guesses.items()},
        "to_beat": bars,
        "best_baseline": best,
        "against_best_baseline": paired_proportions(guesses[best], own, documents).as_dict(),
        "against_chance": paired_proportions(guesses["chance"], own, documents).as_dict(),
        "pair_score": pair_score,
        "pair_baselines": pair_baselines,
        "pair_differences": pair_differences,
    }


def _pairs_among(counted: Sequence[_Counted]) -> tuple[list[_Counted], Pairs | None]:
    fit = [one for one in counted if one.scoring.pairs]
    return fit, find_pairs(passage_of(one.entry) for one in fit)


def _pair_figures(
    counted: Sequence[_Counted],
) -> tuple[StoredEstimate | None, dict[str, StoredEstimate], dict[str, StoredDifference]]:
    fit, pairs = _pairs_among(counted)
    if pairs is None:
        return None, {}, {}
    contrasts, own = pairs.contrasts, pairs.score([one.entry["logprob"] for one in fit])
    guessed = {
        name: pairs.score([one.guesses[name] for one in fit])
        for name in BASELINES
        if all(name in one.guesses for one in fit)
    }
    rivals = {"chance": contrasts.chance(), **guessed}
    return (
        contrasts.estimate(own).as_dict(),
        {name: contrasts.estimate(score).as_dict() for name, score in guessed.items()},
        {name: contrasts.difference(score, own).as_dict() for name, score in rivals.items()},
    )


def _term_pairs(counted: Sequence[_Counted]) -> list[TermPair]:
    """From the best told apart to the worst."""
    fit, pairs = _pairs_among(counted)
    logprobs = [one.entry["logprob"] for one in fit]
    tested = [
        (terms, cell.contrasts, cell.score(logprobs))
        for terms, cell in (pairs.by_terms() if pairs else ())
        if FEWEST_OF_A_TERM <= cell.contrasts.is_first.sum() <= cell.contrasts.n - FEWEST_OF_A_TERM
    ]
    corrected = holm([contrasts.difference(contrasts.chance(), score).p for _, contrasts, score in tested])
    found: list[TermPair] = [
        {
            "task": terms.task,
            "family": terms.family,
            "terms": [terms.first, terms.second],
            "estimate": contrasts.estimate(score).as_dict(),
            "p_holm": p,
            "told_apart": p < ALPHA and score.value > 0.5,
        }
        for (terms, contrasts, score), p in zip(tested, corrected, strict=True)
    ]
    return sorted(found, key=lambda pair: (-pair["estimate"]["value"], pair["terms"]))


def _log_loss(entries: Sequence[Entry], rule: str) -> StoredEstimate:
    losses = [entry["log_loss"][rule] for entry in entries]
    estimate = mean(losses, [entry["document"] for entry in entries]).as_dict()
    return estimate | {"low": estimate["low"] and max(0.0, estimate["low"])}


def _saturated(entries: Sequence[Entry]) -> Saturated:
    credits = [entry["credit"]["sum"] for entry in entries]
    return {
        "n": len(entries),
        "accuracy": proportion(credits, [entry["document"] for entry in entries]).as_dict(),
        "chance": math.fsum(1 / len(entry["options"]) for entry in entries) / len(entries),
    }
