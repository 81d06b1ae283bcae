"""Cloze items from held-out prose: a passage, the term that comes next, and others of its family."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from statistics import fmean
from typing import Any

from saslm.cloze.items import read_choice_items
from saslm.cloze.ontology import Ontology
from saslm.errors import InputError
from saslm.progress import Progress, no_progress
from saslm.scoring.cheats import blind_credits
from saslm.scoring.rules import best_options, credit
from saslm.stats.wording import counted
from saslm.tasks.prose.cleaning import BARRIER, PARAGRAPH, flaw
from saslm.tasks.prose.excerpts import (
    MAX_EXCERPT_CHARS,
    Chosen,
    Excerpt,
    HeldOut,
    Made,
    apart,
    in_one_line,
    quoted_chars,
    spread_over_documents,
    unseen,
    within_share,
)
from saslm.tasks.prose.terms import Occurrence, TermFinder, ends_in_article, is_unspaced, mentions

OPTIONS = 4
MIN_CONTEXT_CHARS = 30
FEW_ITEMS = 20  # in one family

# One word in brackets mends a slip. More are the editor's own, as is a bracket that the excerpt cuts.
_INSERTION = re.compile(r"\[[^\]\s]*(?:\s|$)|^[^\[]*\]")
_PARAGRAPH_NUMBER = re.compile(rf"(?<![^{PARAGRAPH}{BARRIER}])\d{{1,4}}\. ")

Row = Mapping[str, Any]


@dataclass(frozen=True)
class _OptionGroup:
    """Items that share their options."""

    excerpts: list[Excerpt]
    options: list[str]


def build_cloze(
    corpus: HeldOut,
    ontology: Ontology,
    *,
    seed: int,
    max_share: float,
    limit: int | None = None,
    balance: bool = True,
    progress: Progress = no_progress,
) -> Made:
    """The cloze items. With `balance`, they come in groups that share their options, each right once.

    Whatever a guesser makes of the options alone, it then scores exactly chance.
    """
    random, finder = Random(seed), TermFinder(ontology)
    found = unseen(list(_candidates(corpus, finder, progress)), corpus)
    if not found and not +corpus.skipped:
        raise InputError(
            f"no term of the ontology (such as {next(iter(finder.family_of))}) is in the held-out documents",
            "Give your own terms with --ontology, spelt as in the corpus, or raise --held-out.",
        )
    random.shuffle(found)
    counts = Counter(excerpt.answer for excerpt in found)
    if balance:
        # Where excerpts collide or a document gives too many, the rarer term is the harder to replace.
        found.sort(key=lambda excerpt: counts[excerpt.answer])
    pool = apart(found, corpus)

    def choose(excerpts: Sequence[Excerpt], corpus: HeldOut) -> Chosen:
        if balance:
            groups = _balanced(excerpts, ontology, corpus, Random(seed))
        else:
            groups = [
                _with_any_distractors(e, ontology[finder.family_of[e.answer]], random) for e in excerpts
            ]
        options = {excerpt: group.options for group in groups for excerpt in group.excerpts}
        kept = within_share([group.excerpts for group in groups], corpus, max_share, limit)
        return {excerpt: options[excerpt] for excerpt in kept}

    chosen = spread_over_documents(pool, corpus, choose)
    rows = [
        {
            "id": f"{corpus.documents[excerpt.source]}#{number}",
            "family": finder.family_of[excerpt.answer],
            "document": corpus.documents[excerpt.source],
            "context": excerpt.context,
            "options": list(chosen[excerpt]),
            "answer": excerpt.answer,
            **({"delimiter": ""} if is_unspaced(excerpt.answer) else {}),
        }
        for number, excerpt in enumerate(chosen, 1)
    ]
    return Made(
        rows,
        quoted_chars(chosen),
        blind_accuracies(rows) if rows else {},
        list(_shortages(rows, pool, ontology)),
    )


def blind_accuracies(rows: Sequence[Row]) -> dict[str, float]:
    """Guessers that understand nothing. The first two count on these very items, which favours them."""
    right = Counter(row["answer"] for row in rows)
    offered = Counter(option for row in rows for option in row["options"])

    def accuracy(option_scores: Callable[[Row, str], float]) -> float:
        picks = (best_options([option_scores(row, option) for option in row["options"]]) for row in rows)
        return fmean(
            credit(pick, row["options"].index(row["answer"])) for pick, row in zip(picks, rows, strict=True)
        )

    return {
        "the option that is most often the answer": accuracy(lambda _, term: right[term]),
        "the option most often right when offered": accuracy(lambda _, term: right[term] / offered[term]),
        "an option that the passage has not used": accuracy(
            lambda row, term: not mentions(row["context"], term)
        ),
        "a guess from the previous word": fmean(blind_credits(read_choice_items(rows))["previous_word"]),
    }


def _candidates(corpus: HeldOut, finder: TermFinder, progress: Progress) -> Iterator[Excerpt]:
    # Room for any term, so that a passage's length says nothing of its answer's.
    reach = MAX_EXCERPT_CHARS - max(map(len, finder.family_of))
    for source, prose in enumerate(corpus.texts):
        for found in finder.find(prose):
            start = _context_start(prose, found, reach)
            if reason := _reject(prose, start, found):
                corpus.skipped[reason] += 1
            else:
                yield Excerpt(source, start, found.end, in_one_line(prose[start : found.start]), found.term)
        progress(source + 1, len(corpus.texts))


def _context_start(prose: str, found: Occurrence, reach: int) -> int:
    earliest = found.start - reach
    barrier = prose.rfind(BARRIER, max(0, earliest - 1), found.start)
    # A numbered verse or aphorism stands by itself.
    if numbers := list(_PARAGRAPH_NUMBER.finditer(prose, max(barrier + 1, earliest), found.start)):
        return numbers[-1].end()
    if barrier >= 0 or earliest <= 0:
        return barrier + 1
    if is_unspaced(found.term):
        return earliest + 1
    return next((at for at in range(earliest, found.start) if prose[at - 1].isspace()), found.start)


def _reject(prose: str, start: int, found: Occurrence) -> str | None:
    context = prose[start : found.start]
    if len(context.strip()) < MIN_CONTEXT_CHARS:
        return "too little context"
    if mentions(in_one_line(context), found.term):
        return "the answer is in its context"
    # One letter more on each side shows a word that the excerpt's edge cuts at its hyphen.
    if reason := flaw(prose[max(0, start - 3) : found.end + 3]):
        return reason
    if _INSERTION.search(context):
        return "it has an editor's words in brackets"
    if ends_in_article(context):
        return '"a" or "an" comes before the answer'
    if not context[-1].isspace() and not is_unspaced(found.term):
        return "punctuation touches the answer"
    return None


def _with_any_distractors(excerpt: Excerpt, family: Sequence[str], random: Random) -> _OptionGroup:
    others = [term for term in family if term != excerpt.answer]
    options = [excerpt.answer, *random.sample(others, min(OPTIONS - 1, len(others)))]
    return _OptionGroup([excerpt], random.sample(options, len(options)))


def _balanced(
    excerpts: Sequence[Excerpt], ontology: Ontology, corpus: HeldOut, random: Random
) -> list[_OptionGroup]:
    """Groups from each family in turn, so that `--max-share` and `--limit` cut all families alike."""
    by_family = [_family_groups(excerpts, terms, random) for terms in ontology.values()]
    groups = [group for turn in zip_longest(*by_family) for group in turn if group]
    if excerpts and not groups:
        raise InputError(
            "no family has items for two of its terms, so the answers cannot be balanced",
            "Give more text, raise --held-out, or pass --no-balance.",
        )
    corpus.skipped["its term is too common to balance"] += len(excerpts) - sum(
        len(c.excerpts) for c in groups
    )
    return groups


def _family_groups(excerpts: Sequence[Excerpt], terms: Sequence[str], random: Random) -> list[_OptionGroup]:
    """One family's groups. They are smaller, with fewer options, if its rarest terms leave it too few."""
    by_size = {
        size: _option_groups(excerpts, terms, size, random) for size in range(min(OPTIONS, len(terms)), 1, -1)
    }
    enough = (groups for size, groups in by_size.items() if size * len(groups) >= FEW_ITEMS)
    return next(enough, None) or next(filter(None, by_size.values()), [])


def _shortages(rows: Sequence[Row], pool: Sequence[Excerpt], ontology: Ontology) -> Iterator[str]:
    """For each family that has few items or few options, the terms that ran out."""
    passages = Counter(excerpt.answer for excerpt in pool)
    for family, terms in ontology.items():
        family_rows, full = [row for row in rows if row["family"] == family], min(OPTIONS, len(terms))
        options = len(family_rows[0]["options"]) if family_rows else full
        if len(family_rows) >= FEW_ITEMS and options == full:
            continue
        has = counted(len(family_rows), "item") + (f" with {options} options" if options < full else "")
        scarce = [term for term in terms if passages[term] * full < FEW_ITEMS]
        if len(terms) - len(scarce) < full:
            counts = ", ".join(
                f"{term} ({passages[term]})" for term in sorted(scarce, key=passages.__getitem__)
            )
            yield f"The family {family} has {has}. These terms ran out of usable passages: {counts}."
        else:
            yield f"The family {family} has {has}, because of --limit, --max-share or a document's share."


def _option_groups(
    excerpts: Sequence[Excerpt], terms: Sequence[str], size: int, random: Random
) -> list[_OptionGroup]:
    """Groups of `size` excerpts. Drawing always on the terms that have most left gives the most groups."""
    left: dict[str, list[Excerpt]] = {term: [] for term in terms}
    for excerpt in excerpts:
        left.get(excerpt.answer, []).append(excerpt)
    groups: list[_OptionGroup] = []
    while True:
        options = sorted(terms, key=lambda term: (len(left[term]), random.random()))[-size:]
        if not left[options[0]]:
            return random.sample(groups, len(groups))
        members = [left[term].pop() for term in options]
        groups.append(_OptionGroup(random.sample(members, size), random.sample(options, size)))
