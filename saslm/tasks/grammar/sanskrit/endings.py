"""Endings whose n or s the stem makes retroflex, in real words and in names that nobody has seen."""

import re
from collections.abc import Sequence
from random import Random

from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.lexicon import Noun
from saslm.tasks.grammar.sanskrit.sentences import STOP, iast, write
from saslm.tasks.grammar.sanskrit.sound_frames import Phrase, any_frame

_NATVA = "8.4.1 raṣābhyāṃ no ṇaḥ samānapade"
_ACROSS = "8.4.2 aṭkupvāṅnumvyavāye 'pi"
_SATVA = "8.3.59 ādeśapratyayayoḥ, with 8.3.57 iṇkoḥ"
_N_ENDING = re.compile("[nR](?:a|A|Am)$")
_S_ENDING = re.compile("[sz](?:u|i|yati)$")
_LAST_TRIGGER = re.compile("([rfFz])([^rfFz]*)$")
_BLOCKER = re.compile("[cCjJYwWqQRtTdDnlSs]")

# Few words begin with these sounds.
_ONSETS = ("J", "w", "q", "Q", "P", "G", "K", "T")
_VOWELS = ("i", "u", "o", "U", "e")
_LETS_THROUGH, _BLOCKS = "kgpbmvB", "tdcjwsl"
_TIMES = ("adya", "aDunA", "sadA", "sAyam", "idAnIm", "pratidinam")
_AFTER_NAME = {
    "instrumental": (("saha", "carAmi"), ("saha", "gacCAmi"), ("saha", "vadAmi")),
    "genitive": (("vacanam", "smarAmi"), ("kaTAm", "SfRomi"), ("ASramam", "gacCAmi")),
}


def retroflex_n(random: Random, kind: str) -> Pair:
    frame = any_frame(random, "noun with n")
    words = random.sample(frame.words, 2)
    pair = _with_n(random.choice(frame.openings), words, random.choice(frame.closings))
    if bool(_LAST_TRIGGER.search(words[1][-1])) != (kind == "blocked"):
        raise Redraw
    return pair


def retroflex_n_made_up(random: Random, kind: str) -> Pair:
    """Two names that differ in one sound: the r itself, or what stands between it and the ending."""
    start, vowel, final = _syllable(random), random.choice("aiu"), random.choice("aaiu")
    trigger, between = random.choice("rrz"), random.choice(_LETS_THROUGH)
    other = (trigger, random.choice(_BLOCKS)) if kind == "blocked" else (random.choice("ld"), between)
    names = [Noun(start + one + vowel + two + final, "masculine") for one, two in ((trigger, between), other)]
    if random.randrange(2):
        case, number, verb, sage = "instrumental", "singular", "asti", "muniH"
    else:
        case, number, verb, sage = "genitive", "plural", "santi", "munayaH"
    befores = [f"{write([verb, name.form('nominative', number), 'nAma', sage])}{STOP} " for name in names]
    words = [(name.form(case, number),) for name in names]
    return _with_n((random.choice(_TIMES),), words, random.choice(_AFTER_NAME[case]), befores)


def _with_n(
    opening: Phrase, words: Sequence[Phrase], closing: Phrase, befores: Sequence[str] = ("", "")
) -> Pair:
    stems, contexts, forms = _cut(_N_ENDING, "Rn", opening, words, closing, befores)
    trigger = _LAST_TRIGGER.findall(stems[0])[0][0]
    contrast = f"ṇ/n in -{iast(words[1][-1][len(stems[1]) - 1 :])}, after {iast(trigger)}"
    return Pair(contexts, forms, list(map(_n_reason, stems)), contrast)


def _n_reason(stem: str) -> Reason:
    found = _LAST_TRIGGER.search(stem)
    if not found:
        return Reason("n stays, as the word has no r, ṛ or ṣ before it", _NATVA)
    trigger = iast(found[1])
    if blocker := _BLOCKER.search(found[2]):
        return Reason(f"n stays, as {iast(blocker[0])} stands between it and the {trigger}", _ACROSS)
    sutra = _NATVA + " and its vārttika on ṛ" * (found[1] in "fF")
    if not found[2]:
        return Reason(f"n becomes ṇ after {trigger}", sutra)
    return Reason(f"n becomes ṇ after {trigger}, across {iast(found[2])}", f"{sutra}, with {_ACROSS}")


def retroflex_s(random: Random, kind: str) -> Pair:
    if kind == "made-up stem":
        stem = _syllable(random) + random.choice("lmvb") + random.choice("aiu") + random.choice("kgptd")
        rivers = [Noun(stem + final, "feminine") for final in (random.choice("IU"), "A")]
        named = [write(["santi", river.form("nominative", "plural"), "nAma", "nadyaH"]) for river in rivers]
        words: list[Phrase] = [(river.form("locative", "plural"),) for river in rivers]
        opening: Phrase = (random.choice(_TIMES),)
        closing: Phrase = ("snAmi",)
        befores = [f"{sentence}{STOP} " for sentence in named]
    else:
        frame = any_frame(random, f"{kind} with s")
        opening, closing = random.choice(frame.openings), random.choice(frame.closings)
        words, befores = random.sample(frame.words, 2), ["", ""]
    stems, contexts, forms = _cut(_S_ENDING, "zs", opening, words, closing, befores)
    turns, stays = (iast(stem[-1]) for stem in stems)
    reasons = [
        Reason(f"the s of an ending becomes ṣ after {turns}", _SATVA),
        Reason(f"the s of an ending stays after {stays}: only k, r and vowels but a and ā change it", _SATVA),
    ]
    ending = iast(words[1][-1].removeprefix(stems[1]))
    return Pair(contexts, forms, reasons, f"ṣ/s in -{ending}, after {turns}/{stays}")


def _cut(
    ending: re.Pattern[str],
    sounds: str,
    opening: Phrase,
    words: Sequence[Phrase],
    closing: Phrase,
    befores: Sequence[str],
) -> tuple[list[str], list[str], list[str]]:
    """Stems, contexts and forms, with the gap before endings that differ in these two sounds alone."""
    endings = ["".join(ending.findall(phrase[-1])) for phrase in words]
    if endings != [sound + endings[0][1:] for sound in sounds]:
        raise Redraw
    cut = len(endings[0])
    return (
        [phrase[-1][:-cut] for phrase in words],
        [before + write([*opening, *phrase])[:-cut] for before, phrase in zip(befores, words, strict=True)],
        [write([end, *closing]) + STOP for end in endings],
    )


def _syllable(random: Random) -> str:
    return random.choice(_ONSETS) + random.choice(_VOWELS)
