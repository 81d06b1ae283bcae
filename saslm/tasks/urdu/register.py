"""Is this sentence said to tū, tum or āp? And rewrite it at another of those levels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from saslm.errors import InputError
from saslm.files.fields import is_blank
from saslm.items.item import Item
from saslm.stats.figure import Cheat, Measure
from saslm.tasks.answers.reply import affirmed, find_answer, shorten, unreadable
from saslm.tasks.answers.spans import read_urdu_lines
from saslm.tasks.cheats import earning
from saslm.tasks.task import Builder, Grade, Task, Wording, set_apart
from saslm.tasks.urdu.address_items import build
from saslm.tasks.urdu.kinds import under_kind
from saslm.tasks.urdu.scoring import SCORING
from saslm.tasks.urdu.sources import FIELD_OPTION
from saslm.text.urdu import has_urdu, same_urdu, strip_vowel_marks
from saslm.urdu.address import analyse
from saslm.urdu.paradigms import PRONOUNS, level_named
from saslm.urdu.sentence import MASK, Token, join

MOST_SENTENCE_CHARS = 1000


def grade(item: Item, prediction: Any) -> Grade:
    if target := _target(item):
        return under_kind("rewrite", _grade_rewrite(item, target, prediction))
    return under_kind("name", _grade_name(item, prediction))


def _grade_name(item: Item, prediction: Any) -> Grade:
    right, sentence = _level(item), analyse(item.input[:MOST_SENTENCE_CHARS])
    # A pronoun settles the level, even beside a colloquial verb.
    deciding = _pronouns(sentence.markers) or sentence.markers
    if deciding and not any(right in token.levels for token in deciding):
        return set_apart("contradicts rules", f"the answer is {right}, but the {sentence.describe()}")
    if sentence.mixed and not _pronouns(sentence.markers):
        return set_apart("ambiguous", f"the sentence mixes levels: {sentence.describe()}")
    said = find_answer(prediction, _level_alone, _levels_in)
    if said is None:
        return unreadable(prediction, "tu, tum or aap")
    return Grade("correct" if said == right else "wrong", f"want={right} got={said}")


def _pronouns(markers: Sequence[Token]) -> list[Token]:
    return [token for token in markers if token.part not in ("verb", "adjective")]


def _shows_pronoun(item: Item) -> bool:
    """Whether the level can be copied from the sentence, since its pronoun is not masked."""
    return bool(_pronouns(analyse(item.input[:MOST_SENTENCE_CHARS]).markers))


def _level_alone(text: str) -> str | None:
    return level_named(text) if len(text.split()) == 1 else None


def _levels_in(statement: str) -> set[str]:
    return {level for word in affirmed(statement).replace("/", " ").split() if (level := level_named(word))}


def _references(item: Item) -> list[str]:
    given = item.answer if isinstance(item.answer, list) else [item.answer]
    return [
        each for each in given if isinstance(each, str) and has_urdu(each) and each not in PRONOUNS.values()
    ]


def _target(item: Item) -> str | None:
    """The level to rewrite at; None for an item that asks which level it is."""
    for name in ("target_level", "to", "target"):
        if not is_blank(given := item.row.get(name)):
            return _known_level(given, name)
    sentences = [each for each in _references(item) if len(each.split()) > 1]
    if str(item.row.get("kind")).lower() != "rewrite" and not sentences:
        return None
    found = analyse(sentences[0], True).level if sentences else level_named(item.answer)
    if found is None:
        raise InputError(
            "the row does not say which level to rewrite at", "Add 'target_level': tu, tum or aap."
        )
    return found


def _known_level(given: Any, name: str) -> str:
    if level := level_named(given):
        return level
    raise InputError(f"{name} is '{shorten(str(given))}'", "Write tu, tum or aap.")


def _level(item: Item) -> str:
    given = item.row.get("address") if item.answer is None else item.answer
    if not is_blank(given):
        return _known_level(given, "the answer")
    if level := analyse(item.input[:MOST_SENTENCE_CHARS]).level:
        return level
    raise InputError(
        "the row has no answer, and its words show no one level", "Add 'answer': tu, tum or aap."
    )


def _grade_rewrite(item: Item, target: str, prediction: Any) -> Grade:
    references = _references(item)
    source = analyse(item.input[:MOST_SENTENCE_CHARS], item.row.get("source_level") == "tu")
    by_rule = source.understood and source.level is not None
    if not (by_rule or references):
        return set_apart("no answer", "the rules cannot follow this sentence, and the row has no answer")
    fitting = [each for each in references if analyse(each, target == "tu").level in (None, target)]
    if references and not fitting:
        return set_apart(
            "contradicts rules", f"the answer '{shorten(references[0])}' is not said to {target}"
        )
    lines = read_urdu_lines(prediction, item.input)
    if len(lines) != 1 or len(lines[0]) > MOST_SENTENCE_CHARS:
        return unreadable(prediction, "one Urdu sentence")
    written = analyse(lines[0], target == "tu")
    got = f"want={target} got='{shorten(lines[0])}'"
    if any(same_urdu(written.spelling, analyse(each, target == "tu").spelling) for each in fitting):
        return Grade("correct", got)
    if by_rule and _follows(source.content, written.content, target):
        return Grade("correct", got)
    if written.mixed:
        return Grade("wrong", f"{got} (mixed levels: {written.describe()})", facts={"mixed": True})
    if any(target not in token.levels for token in written.markers) or not written.markers:
        return Grade("wrong", f"{got} ({written.describe() or 'no word shows the level'})")
    expected = fitting[0] if fitting else join(source.words_at(target))
    return Grade("wrong", f"{got} (differs from '{shorten(expected)}')")


def _follows(source: Sequence[Token], written: Sequence[Token], level: str) -> bool:
    """Whether each word is the source's at this level. A verb that shows the level needs no subject."""
    pronoun = strip_vowel_marks(PRONOUNS[level])
    wanted = [token.forms(level) for token in source]
    keys = [token.key for token in written]
    if any(token.paradigms and token.part == "verb" and len(token.levels) == 1 for token in source):
        wanted = [forms for forms in wanted if forms != (pronoun,)]
        keys = [key for key in keys if key != pronoun]
    return len(wanted) == len(keys) and all(key in forms for key, forms in zip(keys, wanted, strict=True))


def cheats(items: Sequence[Item]) -> list[Cheat]:
    """Copying whatever gives the answer away, and else naming the commonest level."""
    naming = [item for item in items if not _target(item)]
    levels = Counter(_level(item) for item in naming if not _shows_pronoun(item))
    level = levels.most_common(1)[0][0] if levels else ""

    def is_right(item: Item) -> bool:
        if _target(item):
            return grade(item, item.input).outcome == "correct"
        return _shows_pronoun(item) or _level(item) == level

    names = ["copying the pronoun"] * (levels.total() < len(naming)) + [f"always {level}"] * bool(levels)
    names += ["copying the sentence"] * (len(naming) < len(items))
    return [earning(", or ".join(names), map(is_right, items))]


def _instruction(item: Item) -> str:
    if _target(item):
        return "Rewrite this Urdu sentence with another form of address, and change nothing else."
    return (
        f"Is the listener in this Urdu sentence called tu, tum or aap? {MASK} hides a pronoun. One word only."
    )


def _question(item: Item) -> str:
    target = _target(item)
    return f"{item.input}\nAddress the listener as {target} ({PRONOUNS[target]})." if target else item.input


def _answer(item: Item) -> str | None:
    return next(iter(_references(item)), None) if _target(item) else _level(item)


TASK = Task(
    name="urdu-register",
    language="urdu",
    scoring=SCORING,
    wording=Wording(_instruction, _question, _answer, closed=True, max_new_tokens=128, sanskrit_fields=()),
    grade=grade,
    cheats=cheats,
    measures=(
        Measure("name", "names the level", cheat=cheats),
        Measure("rewrite", "rewrites at another", cheat=cheats),
    ),
    rules="urdu-address-1",
    limits=(
        "urdu-register: the form of address is only one part of formality; words and tone are not judged. "
        "Standard agreement is required: the colloquial 'aap ... ho' is mixed, and a paraphrase is wrong.",
    ),
    builder=Builder(
        build,
        help="Name a sentence's form of address (tu, tum or aap), or rewrite it at another.\n\n"
        "INPUT is Urdu prose in which someone is addressed, such as dialogue: a text, or a table with "
        "'urdu'. Where the level is asked for, the pronouns are masked and the verb must show it.",
        options=(FIELD_OPTION,),
    ),
)
