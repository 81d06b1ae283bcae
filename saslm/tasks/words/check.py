"""The word check as `grade` applies it: two more measures of each written verse, beside real verse."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from saslm.items.item import Item
from saslm.stats.figure import Cheat, Measure
from saslm.stats.intervals import Z_95, Estimate, StoredEstimate
from saslm.stats.paired import t_test_p
from saslm.stats.samples import ratios
from saslm.stats.verdict import Lead, Verdict, decide
from saslm.stats.wording import percent, percent_range
from saslm.tasks.answers.known import without_echo
from saslm.tasks.answers.scripts import item_key, spelling_key
from saslm.tasks.records import TaskSummary, WordsSummary
from saslm.tasks.registry import find_task
from saslm.tasks.task import Task
from saslm.tasks.verse import scansion
from saslm.tasks.verse.composition import graded_verse
from saslm.tasks.words import measures as word_measures
from saslm.tasks.words.shares import LONG_RUN_LETTERS, Share, copied_letters, known_letters
from saslm.tasks.words.source import WordSource
from saslm.text import copies
from saslm.text.schemes import from_slp1
from saslm.text.tables import CONSONANTS, VOWELS

KNOWN_WORDS, COPIED = word_measures.KNOWN_WORDS.name, word_measures.COPIED.name
LABELS = {measure.name: measure.label for measure in (word_measures.KNOWN_WORDS, word_measures.COPIED)}
MOST_CHECKED_CHARS = 2000
LIMIT = (
    "The word check tells real verse from random syllables, and mostly from the samples of a character "
    "5-gram, but not from those of a 7-gram. Known words need not make grammar or sense. A copy is a run of "
    f"at least {LONG_RUN_LETTERS} letters."
)

_SYLLABLE = re.compile(f"[{CONSONANTS}]*[{VOWELS}][MH]?")


@dataclass(frozen=True)
class WordCheck:
    """`measures` has those of each item that was checked. `shuffled` is the floor under the known words.

    `copied` says of each item whether its verse comes from the training text, and so earns nothing.
    """

    measures: Sequence[Mapping[str, Share]]
    copied: Sequence[bool]
    real_verse: dict[str, StoredEstimate]
    shuffled: Cheat
    is_held_out: bool

    def added_to(self, task: Task) -> Task:
        known_words = replace(word_measures.KNOWN_WORDS, cheat=lambda items: [self.shuffled])
        return replace(task, measures=(*task.measures, known_words, word_measures.COPIED))


def check_words(items: Sequence[Item], source: WordSource) -> WordCheck:
    texts, real = list(map(_written, items)), list(source.real_verses)
    shares = {KNOWN_WORDS: [known_letters(text, source.lexicon) for text in (*texts, *real)]}
    copied = [False] * len(items)
    if source.training:
        # The model was trained on the verses that are set aside here, so it may copy those too.
        copied = _copies(
            items, texts, [*source.training, *source.other_documents, *real * source.is_held_out]
        )
        shares[COPIED] = copied_letters([*texts, *real], source.training)
        if source.is_held_out:
            shares[COPIED][: len(texts)] = map(max, shares[COPIED], copied_letters(texts, real))
    measures = [
        {name: column[at] for name, column in shares.items() if column[at][1]} for at in range(len(texts))
    ]
    real_verse = {name: _estimate(column[len(texts) :]) for name, column in shares.items()}
    random = Random(0)
    floor = _estimate([known_letters(_shuffled(verse, random), source.lexicon) for verse in real])
    shuffled = Cheat("real verse with its syllables shuffled", floor["value"])
    return WordCheck(measures, copied, real_verse, shuffled, source.is_held_out)


def _copies(items: Sequence[Item], texts: Sequence[str], corpus: Sequence[str]) -> list[bool]:
    """Whether each item's verse is in the corpus, whole, with small changes, or pieced together from it."""
    verses = [_claimed(item, text) for item, text in zip(items, texts, strict=True)]
    long = [at for at, verse in enumerate(verses) if len(spelling_key(verse)) >= copies.FEWEST_LETTERS]
    excerpts = [verses[at] for at in long]
    pieced = (
        at
        for at, (run, all_) in zip(long, copied_letters(excerpts, corpus), strict=True)
        if run >= copies.THRESHOLD * all_
    )
    near = (long[number] for number in copies.copied(_in_iast(excerpts), _in_iast(corpus)))
    found = {*pieced, *near}
    return [at in found for at in range(len(items))]


def _in_iast(texts: Sequence[str]) -> list[str]:
    return [from_slp1(text, "iast") for text in texts]


def _claimed(item: Item, written: str) -> str:
    """What the model gives as its own work. The real ending of a verse is what a completion asks for."""
    prediction = without_echo(item.row["prediction"], item)
    if not scansion.is_opening(item):
        return scan.slp1 if (scan := graded_verse(item, prediction)) else written
    if item.answer is None or find_task(item.task).grade(item, prediction).outcome == "correct":
        return ""
    return next(iter(scansion.possible_ends(written, lines=False)), "")


def _written(item: Item) -> str:
    """The model's own verse in SLP1, without the opening that it was given."""
    text, scheme = scansion.read_reply(without_echo(item.row["prediction"], item), item) or ("", "slp1")
    slp1 = scansion.read_slp1(text[:MOST_CHECKED_CHARS], scheme)
    opening = item_key(item.input, item) if scansion.is_opening(item) else ""
    if opening and spelling_key(slp1).startswith(opening[:-1]):
        ends = (space.end() for space in re.finditer(r"\s+|$", slp1))
        return slp1[next((end for end in ends if len(spelling_key(slp1[:end])) >= len(opening)), len(slp1)) :]
    return slp1


def _shuffled(verse: str, random: Random) -> str:
    syllables = _SYLLABLE.findall(verse)
    random.shuffle(syllables)
    return _SYLLABLE.sub(lambda _: syllables.pop(), verse)


def _estimate(shares: Sequence[Share]) -> StoredEstimate:
    sample = ratios(shares)
    assert sample, "real verse has letters"
    return sample.estimate().as_dict()


def not_checked(was_given_text: bool) -> WordsSummary:
    remedy = "The training text is not Sanskrit." if was_given_text else "Give --train-corpus or --lexicon."
    statement = (
        f"Words were not checked, so nonsense syllables in metre would score as well as Sanskrit. {remedy}"
    )
    return WordsSummary(
        checked=False, statement=statement, real_verse={}, fewer_known_words=[], more_copied=[]
    )


def summarise_words(check: WordCheck, tasks: Mapping[str, TaskSummary]) -> WordsSummary:
    """The tasks in which the model is below real verse, by one rule for all of these comparisons."""
    real = check.real_verse
    leads = {
        (measure.name, name): _lead(measure, task["measures"][measure.name], real[measure.name])
        for measure in (word_measures.KNOWN_WORDS, word_measures.COPIED)
        for name, task in tasks.items()
        if measure.name in task["measures"]
    }
    decisions = zip(leads, decide([[lead] for lead in leads.values()]), strict=True)
    below = [key for key, decision in decisions if decision.verdict is Verdict.BELOW]
    fewer, more = ([task for measure, task in below if measure == name] for name in (KNOWN_WORDS, COPIED))
    what = "Real verse held out of the training text" if check.is_held_out else "The bundled famous verse"
    figures = " and ".join(
        f"{percent(each['value'])} of its {LABELS[name]} ({percent_range(each)})"
        for name, each in real.items()
    )
    sentences = [f"{what} (n = {real[KNOWN_WORDS]['n']:,}) has {figures}."]
    if fewer:
        sentences.append(f"The model writes fewer known words than that in {' and '.join(fewer)}.")
    if more:
        sentences.append(f"It copies more than that in {' and '.join(more)}.")
    if COPIED not in real:
        sentences.append("Copying was not checked; that needs --train-corpus.")
    statement = " ".join(sentences)
    return WordsSummary(
        checked=True, statement=statement, real_verse=real, fewer_known_words=fewer, more_copied=more
    )


def _lead(measure: Measure, written: StoredEstimate, real: StoredEstimate) -> Lead:
    """The model's lead over real verse. The two are independent, so their intervals add as variances do."""
    lower, higher = sorted(map(Estimate.from_dict, (written, real)), key=lambda estimate: estimate.value)
    reach = math.hypot(lower.high - lower.value, higher.value - higher.low)
    p = t_test_p(Z_95 * (higher.value - lower.value) / reach, math.inf) if reach else 1.0
    return measure.lead(written["value"] - real["value"], p, min(written["n"], real["n"]))
