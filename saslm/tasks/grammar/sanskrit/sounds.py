"""Sandhi between words. The sounds at the gap decide the item."""

from collections.abc import Sequence
from random import Random

from saslm.sandhi.junction import junctions
from saslm.sandhi.rules import Rule
from saslm.tasks.grammar.pairs import Pair, Reason, Redraw
from saslm.tasks.grammar.sanskrit.sentences import STOP, iast, write
from saslm.tasks.grammar.sanskrit.sound_frames import any_frame
from saslm.text.tables import VOWELS

_VISARGA_STAYS = {
    **dict.fromkeys("kKpP", Reason("visarga may stay before k or p", "8.3.37 kupvoḥ ẖkaḫpau ca")),
    **dict.fromkeys("Szs", Reason("visarga may stay before a sibilant", "8.3.36 vā śari")),
}
_VOICING = "8.2.39"
_VOICELESS = Reason("a final stop is voiceless before a voiceless sound", "8.4.55 khari ca")


def vowel_sandhi(random: Random, kind: str) -> Pair:
    """Two words that end in unlike vowels, before one verb. The gap falls where the vowels meet."""
    frame = any_frame(random, kind)
    opening, (verb,) = random.choice(frame.openings), random.choice(frame.closings)
    firsts = sorted((word for (word,) in random.sample(frame.words, 2)), key=lambda word: word[-1])
    vowels = {first[-1].replace("A", "a") for first in firsts}
    if "e" in vowels and "u" not in vowels:
        raise Redraw  # In place of vane there could be the vocative vana, vanī "a hermit", or a dual.
    if vowels == {"O", "a"}:
        raise Redraw  # tatrāvāste is tatra and a verb with ava, and adhunāvīkṣate is adhunā vīkṣate.
    made = [junctions(first, verb)[0] for first in firsts]
    if any(" " in junction.written for junction in made):
        raise Redraw
    for first, wrong in zip(firsts, made[::-1], strict=True):
        if any(other.written == wrong.written for other in junctions(first, verb)):
            raise Redraw
    return Pair(
        [write([*opening, first])[:-1] for first in firsts],
        [junction.written + verb[len(junction.beginning) :] + STOP for junction in made],
        [_citing(junction.rules) for junction in made],
        "vowel sandhi " + "/".join(sorted(iast(junction.written) for junction in made)),
    )


def final_sandhi(random: Random, kind: str) -> Pair:
    """One word, as it is written before each of two verbs. No rule may allow it before the other."""
    frame = any_frame(random, kind)
    opening, (first,) = random.choice(frame.openings), random.choice(frame.words)
    shapes = {}
    for (verb,) in random.sample(frame.closings, 2):
        junction = junctions(first, verb)[0]
        if junction.beginning:
            raise Redraw
        shapes[junction.applied(first, verb).removesuffix(verb)] = verb
    if len(shapes) < 2:
        raise Redraw
    ordered = sorted(shapes.items())
    for (shape, _), (_, wrong) in zip(ordered, ordered[::-1], strict=True):
        if any(junction.applied(first, wrong) == shape + wrong for junction in junctions(first, wrong)):
            raise Redraw
    # Both verbs stand apart or neither does, so that a space gives nothing away.
    spaces = {" " * (shape[-1] in f"{VOWELS}HMm") for shape in shapes}
    if len(spaces) > 1:
        raise Redraw
    space, verbs = spaces.pop(), [verb for _, verb in ordered]
    kept = len(first) - (2 if first[-1] == "H" else 1)
    return Pair(
        [write([*opening, first, verb]).removesuffix(verb).rstrip() + space for verb in verbs],
        [verb + STOP for verb in verbs],
        [_reason(first, *verbs), _reason(first, *verbs[::-1])],
        f"{kind}: " + "/".join(iast(f"{shape[kept:]} {verb[0]}") for shape, verb in ordered),
    )


def _reason(first: str, right: str, wrong: str) -> Reason:
    """The rules that tell the two verbs apart. One that applies before both decides nothing."""
    own, other = (junctions(first, verb)[0].rules for verb in (right, wrong))
    if deciding := [rule for rule in own if rule not in other]:
        return _citing(deciding)
    if first[-1] == "H" and not own:
        return _VISARGA_STAYS[right[0]]
    deciding = [rule for rule in other if rule not in own]
    if any(rule.sutra == _VOICING for rule in deciding):
        return _VOICELESS
    cited = _citing(deciding[:1])
    return Reason(f"{cited.words}, but not before {iast(right[0])}", cited.sutra)


def _citing(rules: Sequence[Rule]) -> Reason:
    return Reason(
        "; ".join(rule.meaning for rule in rules), ", ".join(f"{rule.sutra} {rule.text}" for rule in rules)
    )
