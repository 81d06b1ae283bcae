"""Style items from held-out prose: a real sentence against a false one of the same length."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from random import Random
from statistics import fmean
from typing import Any

import regex

from saslm.cloze.ontology import Ontology
from saslm.errors import InputError
from saslm.progress import Progress, no_progress
from saslm.scoring.rules import best_options, credit
from saslm.tasks.prose.cleaning import PARAGRAPH, flaw, sentences
from saslm.tasks.prose.continuations import LENGTH_TOLERANCE, SharedWords, matched_pairs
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
from saslm.tasks.prose.terms import TermFinder, ends_in_article

KINDS = ("continuation", "exchange", "shuffle")

MIN_SENTENCE_CHARS, MIN_SENTENCE_WORDS = 30, 5
MAX_CONTINUATION_CHARS = 220

_NOT_PLAIN = regex.compile(r"[\[\]]|\.\.|\. \.")
# Terms in a list, or on the two sides of "is", mean the same in either order.
_SYMMETRIC = regex.compile(
    r"\W*|\W*(?:\w+\W+){0,3}?(?:and|or|nor|is|with|च|वा|और|اور)(?:\W+\w+){0,2}\W*|\W+the\W+"
)

# Each set of excerpts that stand or fall together, with the false option of each.
_Sets = list[dict[Excerpt, str]]


def build_style(
    corpus: HeldOut,
    ontology: Ontology,
    *,
    kind: str,
    seed: int,
    max_share: float,
    limit: int | None = None,
    progress: Progress = no_progress,
) -> Made:
    if kind not in KINDS:
        raise InputError(f"unknown kind {kind!r}", f"Use one of: {', '.join(KINDS)}.")
    random = Random(seed)
    found = list(_sentences(corpus, kind == "continuation", progress))
    random.shuffle(found)
    shared = SharedWords(excerpt.answer for excerpt in found)
    if kind == "continuation":
        pairs = matched_pairs(unseen(found, corpus), corpus, shared)
        sets = [{one: other.answer, other: one.answer} for one, other in pairs]
    elif kind == "exchange":
        finder = TermFinder(ontology)
        reason = "it has no two terms of one family whose exchange would change its sense"
        sets = _altered(found, lambda text: _with_terms_exchanged(text, finder), reason, corpus)
    else:
        sets = _altered(found, lambda text: _shuffled(text, random), "its words are all alike", corpus)
    random.shuffle(sets)
    false = {excerpt: text for each in sets for excerpt, text in each.items()}

    def choose(excerpts: Sequence[Excerpt], corpus: HeldOut) -> Chosen:
        allowed = set(excerpts)
        whole = [list(each) for each in sets if allowed.issuperset(each)]
        corpus.skipped["no other sentence matches it"] += len(allowed) - sum(map(len, whole))
        return {e: [e.answer, false[e]] for e in within_share(whole, corpus, max_share, limit)}

    chosen = spread_over_documents(list(false), corpus, choose)
    # Taken in turn through the sets, so that each position is right half the time.
    true_first = set([excerpt for excerpt in false if excerpt in chosen][::2])
    rows = [
        {
            "id": f"{corpus.documents[excerpt.source]}#{kind}-{number}",
            "kind": kind,
            "document": corpus.documents[excerpt.source],
            "context": excerpt.context,
            "options": chosen[excerpt][:: 1 if excerpt in true_first else -1],
            "answer": excerpt.answer,
        }
        for number, excerpt in enumerate(chosen, 1)
    ]
    return Made(rows, quoted_chars(chosen), _blind_accuracies(rows, shared) if rows else {})


def _sentences(corpus: HeldOut, with_context: bool, progress: Progress) -> Iterator[Excerpt]:
    for source, prose in enumerate(corpus.texts):
        run: list[int] = []  # the starts of the sentences that lead up to this one
        last_end = 0
        for start, end in sentences(prose):
            # A new paragraph may change the subject, unless each sentence is a paragraph.
            stood_alone = bool(run) and prose[run[-1] - 1 : run[-1]] != " "
            gaps = (" ", PARAGRAPH) if stood_alone else (" ",)
            run = run if prose[last_end:start] in gaps else []
            # A rival may be a little longer, and it too must fit after the context.
            earliest = end + LENGTH_TOLERANCE * (end - start) - MAX_EXCERPT_CHARS
            first = next((at for at in run[-6:] if at >= earliest), start) if with_context else start
            excerpt = Excerpt(source, first, end, in_one_line(prose[first:start]), prose[start:end])
            if reason := _reject(excerpt, with_context):
                corpus.skipped[reason] += 1
            else:
                yield excerpt
            run.append(start)
            last_end = end
        progress(source + 1, len(corpus.texts))


def _reject(excerpt: Excerpt, with_context: bool) -> str | None:
    sentence = excerpt.answer
    longest = MAX_CONTINUATION_CHARS if with_context else MAX_EXCERPT_CHARS
    if not MIN_SENTENCE_CHARS <= len(sentence) <= longest or len(sentence.split()) < MIN_SENTENCE_WORDS:
        return "the sentence is too short or too long"
    if with_context and len(excerpt.context) < MIN_SENTENCE_CHARS:
        return "too little context"
    unpaired = sentence.count('"') % 2 or any(sentence.count(a) != sentence.count(b) for a, b in ("()", "“”"))
    if unpaired or _NOT_PLAIN.search(sentence):
        return "the sentence is part of a quotation"
    return flaw(excerpt.text)


def _altered(
    found: Sequence[Excerpt], alter: Callable[[str], str | None], reason: str, corpus: HeldOut
) -> _Sets:
    false = {excerpt: text for excerpt in found if (text := alter(excerpt.answer))}
    corpus.skipped[reason] += len(found) - len(false)
    return [{excerpt: false[excerpt]} for excerpt in apart(unseen(list(false), corpus), corpus)]


def _shuffled(sentence: str, random: Random) -> str | None:
    words = sentence.split()
    shuffles = (random.sample(words, len(words)) for _ in range(20))
    return next((" ".join(shuffle) for shuffle in shuffles if shuffle != words), None)


def _with_terms_exchanged(sentence: str, finder: TermFinder) -> str | None:
    found = list(finder.find(sentence))
    terms = [occurrence.term for occurrence in found]
    for one, other in combinations(found, 2):
        before, between = sentence[: one.start], sentence[one.end : other.start]
        listed = between
        for term in terms:
            listed = listed.replace(term, "")
        if (
            finder.family_of[one.term] == finder.family_of[other.term]
            and terms.count(one.term) == terms.count(other.term) == 1
            and not _SYMMETRIC.fullmatch(listed)
            and not ends_in_article(before)
            and not ends_in_article(between)
            and (before or not other.term[0].islower())
        ):
            first, second = sentence[one.start : one.end], sentence[other.start : other.end]
            return f"{before}{second}{between}{first}{sentence[other.end :]}"
    return None


def _blind_accuracies(rows: Sequence[dict[str, Any]], shared: SharedWords) -> dict[str, float]:
    def accuracy(option_scores: Callable[[str, str], float]) -> float:
        return fmean(
            credit(
                best_options([option_scores(row["context"], o) for o in row["options"]]),
                row["options"].index(row["answer"]),
            )
            for row in rows
        )

    found = {"the shorter option": accuracy(lambda _, option: -len(option))}
    if rows[0]["context"]:
        found["the option that shares most words with the passage"] = accuracy(shared.nats)
    return found
