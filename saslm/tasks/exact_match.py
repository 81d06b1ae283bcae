"""The reply must be the answer. It is the task of rows that name none and have no options."""

import re
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from saslm.errors import InputError
from saslm.items.item import Item
from saslm.stats.figure import Cheat
from saslm.tasks.answers.reply import as_text, shorten, unquote, unreadable, unwrap
from saslm.tasks.answers.scripts import answer_key, item_key
from saslm.tasks.answers.spans import read_span
from saslm.tasks.cheats import commonest_answer, guesser
from saslm.tasks.task import Grade, Task, Wording
from saslm.text.urdu import is_urdu, normalise_urdu

_WHOLE = re.compile(r"^(-?\d+)\.0$")


def right_answers(item: Item) -> list[str]:
    """The item's right answers: one, or each of a list."""
    given = item.answer if isinstance(item.answer, list) else [item.answer]
    if not (answers := [text for answer in given if (text := as_text(answer).strip())]):
        raise InputError(f"this {item.task} row has no answer", "Add 'answer', with the right text.")
    return answers


def grade(item: Item, prediction: Any) -> Grade:
    answers = right_answers(item)
    if not (reply := unwrap(prediction)):
        return unreadable(prediction, "an answer")
    # Only Sanskrit or Urdu can be told from the English around it.
    span = None if reply.isascii() else read_span(prediction)
    same = any(_same(text, answer, item) for text in filter(None, (reply, span)) for answer in answers)
    return Grade("correct" if same else "wrong", f"want='{shorten(answers[0])}' got='{shorten(reply)}'")


def _same(reply: str, answer: str, item: Item) -> bool:
    reply, answer = (" ".join(unquote(normalize("NFC", text)).split()) for text in (reply, answer))
    # A column of whole numbers that has a blank is saved with points.
    if _WHOLE.sub(r"\1", reply) == _WHOLE.sub(r"\1", answer):
        return True
    if is_urdu(answer):
        return normalise_urdu(reply) == normalise_urdu(answer)
    if reply.isascii() and answer.isascii():
        return False
    # A key holds Sanskrit's sounds alone, so the digits are compared apart.
    digits = [[int(sign) for sign in text if sign.isdecimal()] for text in (reply, answer)]
    key = item_key(answer, item)
    return bool(key) and key == answer_key(reply, item) and digits[0] == digits[1]


def _cheats(items: Sequence[Item]) -> list[Cheat]:
    return [
        commonest_answer(shorten(right_answers(item)[0], 40) for item in items),
        guesser("copying the input", items, grade, lambda item: item.input),
    ]


TASK = Task(
    name="exact-match",
    language="english",
    wording=Wording(instruction=lambda item: "Give the answer alone.", sanskrit_fields=()),
    grade=grade,
    cheats=_cheats,
    limits=(
        "exact-match: a right answer in other words counts as wrong, though Sanskrit may be in any script. "
        "For the rules of metre or sandhi, name the task with --task.",
    ),
)
