"""Urdu pairs from a dependency treebank: a noun that is the subject, and the ending of its verb."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from saslm.files.split import Split
from saslm.files.treebank import Sentence, Word
from saslm.tasks.sampling import in_turns
from saslm.tasks.shortcuts import UNBALANCED, OptionScores, Shortcuts, Variant, choose, option_fields, variant
from saslm.tasks.task import BuildRequest, Built

Row = dict[str, Any]

MASCULINE, PLURAL, FEMININE = "ا", "ے", "ی"
# For a subject's gender and number: its verb's ending, and those that are wrong, with what they change.
# A plural verb after a singular subject shows respect, so it is never offered as wrong.
_ENDINGS = {
    ("Masc", "Sing"): (MASCULINE, {FEMININE: "gender"}),
    ("Masc", "Plur"): (PLURAL, {FEMININE: "gender", MASCULINE: "number"}),
    ("Fem", "Sing"): (FEMININE, {MASCULINE: "gender"}),
    ("Fem", "Plur"): (FEMININE, {MASCULINE: "gender"}),
}
_REGULAR_STEMS = ("ت", "گ")  # The habitual in -tā and the future in -gā take every ending.
_LIMITS = (
    "The Urdu pairs have not been shown to rise with training: they were not tried on a training run.",
    "A subject with a postposition does not decide its verb, so sentences with ne or ko are left out.",
)


def urdu_pairs(sentences: Sequence[Sentence], split: Split, request: BuildRequest) -> Built:
    random = Random(request.seed)
    skipped: Counter[str] = Counter()
    counts = Counter((word.lemma, word.form) for sentence in sentences for word in sentence.words)
    texts = {sentence.id: _text(sentence.words) for sentence in sentences}
    trained_on = {texts[sentence.id] for sentence in sentences if sentence.document in split.training}
    shortcuts = Shortcuts(list(texts.values()), scripts=(None,))
    held_out = [sentence for sentence in sentences if sentence.document in split.held_out]

    def variants(
        sentence: Sentence, subject: Word, verb: Word, wrong: dict[str, str]
    ) -> Iterator[Variant[Row]]:
        context = _text(sentence.words[: verb.number - 1])

        def option_scores(form: str) -> OptionScores:
            return [("the commoner form", counts[verb.lemma, form]), *shortcuts.option_scores(context, form)]

        for form, feature in wrong.items():
            row = _row(sentence, subject, verb, feature) | option_fields(context, verb.form, [form], random)
            yield variant(row, [option_scores(verb.form), option_scores(form)])

    def candidates() -> Iterator[list[Variant[Row]]]:
        seen: set[str] = set()
        for sentence in in_turns(held_out, random, lambda each: each.work, lambda each: each.document):
            for subject, verb, wrong in _sites(sentence):
                context = _text(sentence.words[: verb.number - 1])
                real = _real_forms(verb, wrong, counts)
                if context in seen or texts[sentence.id] in trained_on:
                    skipped["a repeat" if context in seen else "also in a training document"] += 1
                elif not real:
                    skipped["the treebank has no other form of the lemma"] += 1
                else:
                    seen.add(context)
                    yield list(variants(sentence, subject, verb, real))

    chosen = choose(candidates(), request.limit)
    skipped[UNBALANCED] += chosen.left_out
    return Built(chosen.items, split=split, skipped=skipped, cheats=chosen.cheats, limits=_LIMITS)


def _sites(sentence: Sentence) -> Iterator[tuple[Word, Word, dict[str, str]]]:
    """Each bare subject, the first word of its verb that shows agreement, and that word's wrong forms."""
    words = sentence.words
    for subject in words:
        endings = _ENDINGS.get((subject.features.get("Gender", ""), subject.features.get("Number", "")))
        if not (
            endings and subject.head and subject.relation == "nsubj" and subject.upos in ("NOUN", "PROPN")
        ):
            continue
        if any(word.head == subject.number and word.relation in ("case", "conj") for word in words):
            continue
        helpers = (
            word for word in words if word.head == subject.head and word.relation.startswith(("aux", "cop"))
        )
        verb = next(
            (
                word
                for word in (words[subject.head - 1], *helpers)
                if word.upos in ("VERB", "AUX") and _shows_gender(word)
            ),
            None,
        )
        right, wrong = endings
        if verb and verb.number > subject.number and verb.form.endswith(right):
            yield subject, verb, {verb.form[:-1] + ending: feature for ending, feature in wrong.items()}


def _real_forms(verb: Word, wrong: dict[str, str], counts: Counter[tuple[str, str]]) -> dict[str, str]:
    is_regular = verb.form[:-1].endswith(_REGULAR_STEMS)
    return {form: feature for form, feature in wrong.items() if is_regular or counts[verb.lemma, form]}


def _shows_gender(word: Word) -> bool:
    """Whether the ending shows gender. The present of "to be" and the infinitive only look as if they do."""
    is_other = (
        word.form == "ہے" or word.features.get("VerbForm") == "Inf" or word.features.get("Mood") == "Sub"
    )
    return word.form.endswith((MASCULINE, PLURAL, FEMININE)) and not is_other


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.form for word in words)


def _row(sentence: Sentence, subject: Word, verb: Word, feature: str) -> Row:
    return {
        "id": f"agreement/{sentence.id}/{verb.number}",
        "family": f"subject-verb {feature}",
        "document": sentence.document,
        "language": "urdu",
        "answer": verb.form,
        "lemma": verb.lemma,
        "feature": feature,
        "controller": subject.form,
        "sentence": sentence.id,
    }
