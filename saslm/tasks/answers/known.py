"""What an item's task knows of an answer: the right one, its outcome, and what echoes the prompt."""

from typing import Any

import regex

from saslm.errors import InputError
from saslm.items.item import Item
from saslm.tasks.answers.phrases import QUESTION
from saslm.tasks.registry import find_task
from saslm.tasks.task import Outcome
from saslm.text.urdu import has_urdu

_QUESTION = regex.compile(rf"^(?:{QUESTION}) ?:.*\n?.*", regex.I | regex.M)


def without_echo(prediction: Any, item: Item) -> Any:
    """The reply without a repeat of the prompt, or the further questions that a base model asks itself."""
    if not isinstance(prediction, str):
        return prediction
    reply = _after_prompt(prediction, item)
    asked = (item.input or str(item.row.get("context") or "")).strip()[:20]
    further = (found for found in _QUESTION.finditer(reply) if asked not in found[0])
    return next((said for found in further if (said := reply[: found.start()]).strip()), reply)


def _after_prompt(prediction: str, item: Item) -> str:
    wording, prompt = find_task(item.task).wording, item.row.get("prompt")
    # The prompt of a completion is the verse's opening, which may be said again.
    if isinstance(prompt, str) and prompt.strip() not in ("", item.input.strip()) and prompt in prediction:
        return prediction.rpartition(prompt)[2]
    if not (instruction := wording.instruction(item).strip()) or instruction not in prediction:
        return prediction
    rest, question = prediction.rpartition(instruction)[2], wording.question(item)
    before, found, after = rest.partition(question) if question else ("", "", rest)
    return after if found and len(before.split()) <= 1 else rest


def by_rule(item: Item, answer: str) -> Outcome:
    """The grader's outcome; unscored too where the item lacks what the grader needs."""
    try:
        return find_task(item.task).grade(item, without_echo(answer, item)).outcome
    except InputError:
        return "unscored"


def known_answer(item: Item) -> str | None:
    """A right answer as a model should write it. An item may be asked without one."""
    try:
        return find_task(item.task).wording.answer(item)
    except InputError:
        return None


def is_label(item: Item, answer: str | None) -> bool:
    """Whether the answer is one of a few. The Urdu tasks ask for labels and for written lines alike."""
    return find_task(item.task).wording.closed and not has_urdu(answer or "")
