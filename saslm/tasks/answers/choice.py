"""Questions answered by an option: its text, its letter or its number."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import regex

from saslm.errors import InputError
from saslm.files.fields import is_blank
from saslm.items.item import Item
from saslm.items.options import answer_index, option_index
from saslm.stats.figure import Cheat
from saslm.tasks.answers.reply import (
    affirmed,
    as_text,
    find_answer,
    read_boolean,
    shorten,
    unquote,
    unreadable,
    unwrap,
)
from saslm.tasks.answers.scripts import answer_key, item_key
from saslm.tasks.cheats import commonest_answer, earning
from saslm.tasks.task import Grade, Wording
from saslm.text.urdu import has_urdu, same_urdu

CHOICE_LIMIT = (
    "A written choice also tests whether a model follows instructions, and small models favour one position. "
    "`saslm score` ranks the same options by likelihood, free of both."
)

# The letters that number a list in Hindi and in Urdu, and the words that do in English.
_OTHER_MARKS = (("क", "ख", "ग", "घ"), ("الف", "ب", "ج", "د"), ("first", "second", "third", "fourth"))
_OPTION = "(?:option|choice|number|letter|विकल्प|उत्तर|آپشن|جواب)"
_A_MARK = r"[a-z]|\d{1,3}|[कखगघبجد]|الف"
_MARK = regex.compile(rf"(?:{_OPTION}:? )?[(\[]?({_A_MARK})(?:[.):\]۔]+(?!\w\.)|$| [-–—] )\s*(.*)", regex.I)
_MARK_IN_PROSE = regex.compile(
    rf"(?i:\b{_OPTION}:? \(?({_A_MARK})\b|\b(first|second|third|fourth) (?:option|choice|one)\b)"
    r"|(?<!\w)\(?([A-Z])\)|(?<=\()([a-hकखगघ])\)|(?<![\w'’.])([B-HJ-Z])(?![\w'’-]|\.\w)"
    # A is also a word.
    r"|(?<![\w'’.])(A)(?![\w'’-]|\.\w)(?! (?!is\b|or\b|and\b|because\b|fits\b|as\b)[a-z])"
)
_INDEX = regex.compile(r"[0-9]{1,3}(?:\.0)?")
_WORD = regex.compile(r"[^\s.,;:!?()\[\]\"“”‘/।॥۔،]+")


def right_option(item: Item) -> int:
    """The index of the right option: `correct_option`, or what `answer` names."""
    count = len(item.options)
    if count < 2:
        raise InputError(f"a {item.task} row needs at least two options", 'Add "options": ["…", "…"].')
    if not is_blank(given := item.row.get("correct_option")):
        return option_index(given, count)
    if isinstance(item.answer, str) and item.answer in item.options:
        return item.options.index(item.answer)
    try:
        return answer_index(item.answer, [option.strip() for option in item.options])
    except InputError:
        if isinstance(item.answer, str) and (found := _by_text(item.answer.strip(), item)) is not None:
            return found
        raise


def read_option(prediction: Any, item: Item) -> int | None:
    """The index of the one option that a reply names. Numbers count from 1, unless the answer's does not."""
    if prediction in item.options:
        return item.options.index(prediction)
    if (
        _INDEX.fullmatch(text := unwrap(prediction))
        and text not in item.options
        and _answer_is_an_index(item)
    ):
        return index if (index := int(float(text))) < len(item.options) else None
    return find_answer(prediction, lambda text: _exactly(text, item), lambda text: _mentioned(text, item))


def grade_choice(item: Item, prediction: Any) -> Grade:
    right = right_option(item)
    chosen = read_option(prediction, item)
    if chosen is None:
        hint = " (numbers count from 1)" if unwrap(prediction) == "0" else ""
        return unreadable(prediction, f"one of the options{hint}")
    detail = f"want='{shorten(item.options[right])}' got='{shorten(item.options[chosen])}'"
    same = item.options[chosen] == item.options[right]
    return Grade("correct" if same else "wrong", detail, facts={"chosen_option": chosen})


def choice_cheats(items: Sequence[Item]) -> list[Cheat]:
    """A random option, and one position always."""
    chance = earning("a random option", (1 / len(item.options) for item in items))
    return [chance, commonest_answer(f"option {_mark(right_option(item))}" for item in items)]


def list_options(item: Item) -> str:
    return "\n".join(f"{_mark(index)}. {option.strip()}" for index, option in enumerate(item.options))


def choice_wording(instruction: str) -> Wording:
    """The item's input, or else its context with a blank, over a lettered list of its options."""

    def question(item: Item) -> str:
        context = str(item.row.get("context") or "").rstrip()
        stem = item.input or (f"{context} ____" if context else "")
        return f"{stem}\n{list_options(item)}".lstrip()

    return Wording(
        instruction=lambda item: f"{instruction} Answer with its letter only.",
        question=question,
        answer=lambda item: _mark(right_option(item)),
        closed=True,
        max_new_tokens=32,
    )


def _mark(index: int) -> str:
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)


def _answer_is_an_index(item: Item) -> bool:
    """Whether the row's answer is an option's number, so that a numeric prediction counts as it does."""
    answer = as_text(item.answer).strip()
    return "raw" not in item.row and bool(_INDEX.fullmatch(answer)) and answer not in item.options


def _by_mark(mark: str, count: int) -> int | None:
    if mark.isdecimal():
        index = int(mark) - 1
    elif marks := next((marks for marks in _OTHER_MARKS if mark.lower() in marks), None):
        index = marks.index(mark.lower())
    else:
        index = ascii_uppercase.find(mark.upper()) if len(mark) == 1 else -1
    return index if 0 <= index < count else None


def _by_text(text: str, item: Item) -> int | None:
    """The option that this text spells, by the strictest comparison under which any does."""
    options = [unquote(option) for option in item.options]
    if has_urdu(text):
        found = [index for index, option in enumerate(options) if same_urdu(option, text)]
    else:
        found = [index for index, option in enumerate(options) if option == text]
        # In an ASCII scheme a capital is another sound.
        if not found and not _capitals_matter(item):
            found = [index for index, option in enumerate(options) if option.lower() == text.lower()]
        if not found and (len(text) > 1 or not text.isascii()) and (key := answer_key(text, item)):
            found = [index for index, option in enumerate(options) if item_key(option, item) == key]
    return found[0] if len({options[index] for index in found}) == 1 else None


def _capitals_matter(item: Item) -> bool:
    return any(option.isascii() and regex.search("[a-z][A-Z]", option) for option in item.options) or (
        item.scheme not in (None, "iast", "iso15919") and item.options[0].isascii()
    )


def _exactly(text: str, item: Item) -> int | None:
    """The option that a text such as "B", "2) Supermind" or "Supermind" is."""
    if (found := _by_text(text, item)) is not None:
        return found
    if not (marked := _MARK.fullmatch(text.removesuffix(".0"))):
        return None
    index, rest = _by_mark(marked[1], len(item.options)), unquote(marked[2])
    return index if not rest or _by_text(rest, item) == index else None


def _mentioned(statement: str, item: Item) -> set[int | None]:
    """The options that a statement names, by mark or by their words. None is a mark out of range."""
    if marked := _MARK.fullmatch(statement):
        mark, rest = marked[1], unquote(marked[2])
        if read_boolean(rest) is False or regex.match(r"(?:is )?(?:not|wrong|incorrect)\b", rest):
            return set()
        spelt = _by_text(rest, item)
        named: set[int | None] = _in_prose(affirmed(rest), item) if spelt is None else {spelt}
        # A number before other words is a step of the reasoning.
        return named if mark.isdecimal() and not named else {_by_mark(mark, len(item.options)), *named}
    return _in_prose(affirmed(statement), item)


def _in_prose(text: str, item: Item) -> set[int | None]:
    """The options that a sentence names, by mark or by words. A longer option hides one inside it."""
    marks = ("".join(groups) for groups in _MARK_IN_PROSE.findall(text))
    named = {_by_mark(mark, len(item.options)) for mark in marks}
    words = f" {' '.join(_WORD.findall(text))} "
    for index, option in sorted(enumerate(item.options), key=lambda entry: -len(entry[1])):
        if (phrase := f" {' '.join(_WORD.findall(option))} ").strip() and phrase in words:
            named.add(index)
            words = words.replace(phrase, " ")
    others = (_by_text(word, item) for word in set(words.split()[:200]) if len(word) > 2)
    return named | {index for index in others if index is not None}
