"""Find how a model reads, from what a few bundled lines cost it. A flag always wins."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from string import ascii_letters
from typing import Any

from saslm.data.download import Announce, silent
from saslm.items.item import ChoiceItem, Item
from saslm.lm.model import LanguageModel
from saslm.lm.reading import LANGUAGES, Basis, Reading, in_words
from saslm.lm.tokenizer import TextTokenizer
from saslm.report.names import short_name
from saslm.runs.probe import Sample, bits_with_and_without_start, samples_for, with_bits
from saslm.runs.prompts import item_scheme
from saslm.tasks.registry import scoring_of
from saslm.text.mixed import sanskrit_in
from saslm.text.schemes import resolve_scheme
from saslm.text.tables import SCRIPTS
from saslm.text.urdu import is_urdu

# A cost is a share of the bits that the letters' frequencies need, so 1 is where reading begins. An English
# model learns a little of any language from stray pages. So beside its best language, a model reads another
# only if it does so well, or not much worse.
WELL_READ = 2 / 3
NOT_MUCH_WORSE = 1.75
# Only a model that needs less than this share of an even guess's bits has learned anything.
LEARNED = 0.97
# A script that it does not read, and that costs this many times its own, is converted.
ILLEGIBLE = 1.25
# Without the start token, a model that needs this many times the bits is lost.
LOST = 1.15
# A model that needs this many times the bits after its start token as after its end token never met it.
UNKNOWN_START = 1.03

# Every script is tried on this many lines, and the rest are read only in those that come this near the best.
FIRST_LINES = 2
NEAR = 1.25

# A tokenizer is made for a language that takes at most this many times the tokens of its best. Any tokenizer
# with Latin letters can spell English and romanised Sanskrit, so those must do better.
MADE_FOR = {"own letters": 1.75, "english": 1.2, "romanised": 1.0}

# The generated set of crossed pairs for a model that reads each language.
CROSSED_TASKS = {"sanskrit": "sanskrit-grammar", "urdu": "urdu-grammar", "english": "aurobindo-ontology"}

LEAST_SHARE_ROMANISED = 0.15
_SAMPLED_TEXTS, _SAMPLED_CHARS = 200, 2000
_SAMPLED_TOKENS, _TOKENS_IN_A_PHRASE = 2000, 10


def find_reading(
    model: LanguageModel,
    *,
    languages: Sequence[str] = (),
    scheme: str | None = None,
    schemes: Collection[str] = (),
) -> Reading:
    """How the model reads. `languages`, `scheme` and its own `add_start_token` overrule what is found.

    `schemes` are those of the user's texts, as `schemes_of` gives them.
    """
    key = f"reading {sorted(schemes)}"
    if key not in model.memo:
        model.memo[key] = _found(model, schemes)
    reading: Reading = model.memo[key]
    if languages:
        reading = replace(reading, languages=tuple(name for name in LANGUAGES if name in languages))
    if "sanskrit" in languages:
        reading = replace(reading, scheme=reading.found_scheme)
    if scheme:
        reading = replace(reading, scheme=resolve_scheme(scheme), is_scheme_given=True)
    if model.add_start_token is not None:
        reading = replace(reading, add_start_token=model.add_start_token and model.kind == "causal")
    return reading


def as_read(model: LanguageModel, reading: Reading) -> LanguageModel:
    """The model with the reading's start token."""
    if reading.start_index not in (None, model.tokenizer.start_index):
        model = replace(model, tokenizer=model.tokenizer.starting_with(reading.start_index or 0))
    if bool(model.add_start_token) == reading.add_start_token:
        return model
    return replace(model, add_start_token=reading.add_start_token)


def adapted(
    model: LanguageModel, schemes: Collection[str] | None, scheme: str | None, announce: Announce = silent
) -> tuple[LanguageModel, str | None]:
    """The model with its start token, and the script to show it a user's text in, whose `schemes` these are.

    With no `schemes`, the text is bundled or there is none. What was found is announced.
    """
    if scheme and model.add_start_token is not None:  # There is nothing left to find.
        reading = Reading(scheme=scheme, is_scheme_given=True, add_start_token=model.add_start_token)
    else:
        reading = find_reading(model, scheme=scheme, schemes=schemes or ())
    name = short_name(model.name)
    if said := in_words(name, reading, schemes or (), (), tokenizer_folder=model.tokenizer_folder):
        announce(said)
    return as_read(model, reading), reading.scheme_for(schemes)


def default_items(model: LanguageModel) -> str | None:
    """The grammar set of a model that is for Sanskrit or Urdu and not English. For any other, None."""
    reading = find_reading(model)
    reads = reading.reads or (() if model.tokenizer.takes(ascii_letters) else reading.found)
    return f"data:{CROSSED_TASKS[reads[0]]}" if reads and "english" not in reads else None


def schemes_of(texts: Iterable[tuple[str, str | None]]) -> set[str]:
    """The schemes of the Sanskrit in some texts, each of which comes with its scheme where that is known.

    English is in none, even where it quotes some Sanskrit in Latin letters.
    """
    pairs = list(texts)
    sample = [
        (text[len(text) // 2 :][:_SAMPLED_CHARS] if len(text) > 2 * _SAMPLED_CHARS else text, given)
        for text, given in pairs[:: max(1, len(pairs) // _SAMPLED_TEXTS)]
    ]
    found = [each for each in sanskrit_in(sample) if each]
    romanised = sum(each.share for each in found if each.scheme not in SCRIPTS)
    is_much = romanised >= LEAST_SHARE_ROMANISED * len(sample)
    return {each.scheme for each in found if is_much or each.scheme in SCRIPTS}


def choice_schemes(items: Iterable[ChoiceItem]) -> set[str]:
    return schemes_of(
        (" ".join([item.context, *item.options]), item.scheme) for item in items if not _is_urdu(item.task)
    )


def question_schemes(items: Iterable[Item]) -> set[str]:
    return {scheme for item in items if not _is_urdu(item.task) and (scheme := item_scheme(item))}


def _is_urdu(task: str) -> bool:
    """Whether the task's text is Urdu, which may be written in Devanagari or with diacritics too."""
    return not scoring_of(task).may_be_sanskrit


def _found(model: LanguageModel, schemes: Collection[str]) -> Reading:
    if not (samples := samples_for(model)):
        return _by_vocabulary(model.tokenizer, schemes)
    if model.kind != "causal":
        return _by_tokenizer(samples, "tokenizer", schemes)
    even_bits = math.log2(model.vocab_size)
    measured = _measured(model, samples, schemes)
    learned = _best_of_each_language(s for s in measured if s.bits < LEARNED * s.tokens * even_bits)
    if not learned:
        return _by_tokenizer(samples, "none", schemes)
    best, *others = learned
    if best.cost >= 1 and any(each.cost < NEAR * best.cost for each in others):
        return _by_tokenizer(samples, "none", schemes)
    read = [best, *(each for each in others if each.cost < _most_cost(best))]
    reading = _reading_of(read, "bits" if best.cost < 1 else "nearest")
    sanskrit = next((each for each in learned if each.scheme), None)
    if sanskrit in read:
        legible = {each.scheme for each in measured if each.cost < max(1, ILLEGIBLE * sanskrit.cost)}
        reading = replace(reading, illegible=tuple(sorted(set(schemes) - legible)))
    elif sanskrit and sanskrit.cost < 1:  # It serves if the user asks for Sanskrit.
        reading = replace(reading, found_scheme=sanskrit.scheme)
    model = as_read(model, reading := replace(reading, start_index=_other_start(model, best)))
    tokenizer = model.tokenizer
    if tokenizer.start_index is None or tokenizer.adds_start or tokenizer.encodes_start:
        return reading
    after_start, bare = bits_with_and_without_start(model, best)
    return replace(reading, add_start_token=bare > LOST * after_start)


def _other_start(model: LanguageModel, sample: Sample) -> int | None:
    """The end token, if the model reads clearly better after it, as when that alone parted its texts."""
    tokenizer = model.tokenizer
    if tokenizer.start_index is None or tokenizer.start_source == "given" or tokenizer.encodes_start:
        return None
    index = min(tokenizer.end_ids - {tokenizer.start_index}, default=None)
    if index is None or index >= model.vocab_size:
        return None
    (after_it,) = with_bits(replace(model, tokenizer=tokenizer.starting_with(index)), [sample])
    return index if sample.bits > UNKNOWN_START * after_it.bits else None


def _most_cost(best: Sample) -> float:
    """The cost below which a model reads a second language."""
    return min(1, max(WELL_READ, NOT_MUCH_WORSE * best.cost))


def _measured(model: LanguageModel, samples: Sequence[Sample], schemes: Collection[str]) -> list[Sample]:
    """The samples with their bits. One that is soon out of the running has only its first lines."""
    devanagari = next((each.length for each in samples if each.scheme == "devanagari"), math.inf)
    # A tokenizer that spends more on another Indic script than on Devanagari was not made for that script.
    likely = [
        each
        for each in samples
        if each.scheme not in SCRIPTS or each.scheme in schemes or each.length <= NEAR * devanagari
    ]
    first = with_bits(model, [each.opening(FIRST_LINES) for each in likely])
    if not (leaders := _best_of_each_language(first)):
        return []
    best, most = {each.language: each.cost for each in leaders}, max(leaders[0].cost, _most_cost(leaders[0]))
    running = [
        at
        for at, each in enumerate(first)
        if best[each.language] <= NEAR * most
        and each.cost <= NEAR * max(best[each.language], 1 if each.scheme in schemes else 0)
    ]
    whole = dict(zip(running, with_bits(model, [likely[at] for at in running]), strict=True))
    return [whole.get(at, each) for at, each in enumerate(first)]


def _best_of_each_language(
    samples: Iterable[Sample], key: Callable[[Sample], Any] = lambda each: each.cost
) -> list[Sample]:
    """The lowest by `key` first. Of two schemes that are level, the earlier."""
    best: dict[str, Sample] = {}
    for sample in sorted(samples, key=key):
        best.setdefault(sample.language, sample)
    return list(best.values())


def _by_tokenizer(samples: Sequence[Sample], basis: Basis, schemes: Collection[str]) -> Reading:
    """The languages that the tokenizer is made for. Where it favours none, all that it can write."""
    made_for = _made_for(samples)
    if not made_for:
        writable = tuple(name for name in LANGUAGES if any(each.language == name for each in samples))
        return Reading(languages=writable or LANGUAGES, basis=basis)
    reading = _reading_of(made_for, basis)
    if sanskrit := next((each for each in made_for if each.scheme), None):
        most = MADE_FOR["own letters"] * sanskrit.length
        legible = {each.scheme for each in samples if each.length <= most}
        return replace(reading, illegible=tuple(sorted(set(schemes) - legible)))
    return reading


def _by_vocabulary(tokenizer: TextTokenizer, schemes: Collection[str]) -> Reading:
    """The language of a tokenizer that can write none of the lines, such as one of whole words."""
    words = [tokenizer.decode([index]) for index in range(min(tokenizer.size, _SAMPLED_TOKENS))]
    words = list(filter(str.strip, words))
    phrases = [
        " ".join(words[at : at + _TOKENS_IN_A_PHRASE]) for at in range(0, len(words), _TOKENS_IN_A_PHRASE)
    ]
    sanskrit = Counter(each.scheme for each in sanskrit_in([(phrase, None) for phrase in phrases]) if each)
    if 2 * sanskrit.total() > len(phrases):
        ((scheme, _),) = sanskrit.most_common(1)
        illegible, found = tuple(sorted(set(schemes) - {scheme})), ("sanskrit",)
        return Reading(
            found, scheme, illegible=illegible, found=found, found_scheme=scheme, basis="tokenizer"
        )
    language = "urdu" if is_urdu(" ".join(words)) else "english" if {"the", "and"} <= set(words) else None
    return (
        Reading((language,), found=(language,), basis="tokenizer") if language else Reading(basis="tokenizer")
    )


def _made_for(samples: Sequence[Sample]) -> list[Sample]:
    """The sample of each language that the tokenizer has learned pieces of words for, or else letters."""
    if any(each.tokens < 0.9 * len(each.text) for each in samples):
        least = min(each.length for each in samples)
        fitting = [each for each in samples if each.length <= MADE_FOR[_letters_of(each)] * least]
    else:  # Characters or bytes. A letter outside ASCII that has a token of its own is there for a reason.
        fitting = [each for each in samples if each.tokens < 0.9 * len(each.text.encode())]
        if not fitting and all(each.text.isascii() for each in samples):
            fitting = [each for each in samples if each.language == "english"] or list(samples[:1])
        if len({each.language for each in fitting}) > 1:  # It has a token for any character.
            fitting = list(samples)
    return _best_of_each_language(fitting, lambda each: (each.scheme != "devanagari", each.length))


def _letters_of(sample: Sample) -> str:
    if sample.language == "english":
        return "english"
    return "romanised" if sample.scheme and sample.scheme not in SCRIPTS else "own letters"


def _reading_of(samples: Sequence[Sample], basis: Basis) -> Reading:
    languages = tuple(name for name in LANGUAGES if any(each.language == name for each in samples))
    scheme = next((each.scheme for each in samples if each.scheme), None)
    return Reading(languages, scheme, found=languages, found_scheme=scheme, basis=basis)
