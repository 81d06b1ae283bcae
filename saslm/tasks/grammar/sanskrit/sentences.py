"""How words become a written sentence. Everything is in SLP1 until `in_devanagari`."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix

from saslm.sandhi.junction import junctions
from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import Noun
from saslm.text.schemes import from_slp1
from saslm.text.tables import VOWELS

# A form that ends the sentence has a danda after it. Word order is free, so without one a wrong form
# could begin another phrase.
STOP = " ."


def write(words: Sequence[str]) -> str:
    """The words with their usual sandhi, run together where Devanagari print does so."""
    text = last = words[0]
    for word in words[1:]:
        if last[-1] in "IUe" and word[0] in VOWELS:
            raise Redraw  # Whether these join depends on whether the first is a dual (1.1.11).
        junction = junctions(last, word)[0]
        before = text[: -len(junction.ending)] + junction.written
        unchanged = junction.written == junction.ending
        apart = (
            not junction.beginning and word[0] not in VOWELS and (unchanged or before[-1] in f"{VOWELS}MH")
        )
        text, last = before + " " * apart + word[len(junction.beginning) :], word
    if "~" in text:
        raise Redraw  # Editions spell a nasal l in several ways.
    return text


def crossed(
    openings: Sequence[Sequence[str]],
    targets: Sequence[str],
    reasons: Sequence[Reason],
    contrast: str,
    rest: Sequence[str] = (),
    stop: str = STOP,
    gaps: tuple[str, ...] = (" ",),
) -> Pair:
    """Each opening, then its target, then the `rest`.

    The sandhi at the gap must suit both targets, and leave one of the `gaps` at the end of the context.
    """
    contexts = []
    for opening in openings:
        heads = {write([*opening, target]).removesuffix(target) for target in targets}
        if len(heads) > 1 or not (head := heads.pop()).endswith(gaps):
            raise Redraw
        contexts.append(head)
    return Pair(contexts, [write([target, *rest]) + stop for target in targets], reasons, contrast)


def in_devanagari(pair: Pair) -> Pair:
    """A gap inside a syllable falls after its consonant, and the forms then begin with a vowel sign."""
    contexts, forms = [], []
    for context in pair.contexts:
        wholes = [from_slp1(context + form, "devanagari") for form in pair.forms]
        contexts.append(commonprefix([from_slp1(context, "devanagari"), *wholes]))  # noqa: RUF071
        forms = [whole[len(contexts[-1]) :] for whole in wholes]
    return replace(pair, contexts=contexts, forms=forms)


def iast(text: str) -> str:
    return from_slp1(text, "iast")


def stem_class(*heads: Noun) -> str:
    """Names the declensions, for a contrast's name."""
    return "stem in " + "/".join(dict.fromkeys(iast(noun.stem[-1]) for noun in heads))
