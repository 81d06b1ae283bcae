"""How an item is put to a model: its wording, its worked examples, and the script of its Sanskrit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from saslm.errors import InputError
from saslm.items.item import Item
from saslm.lm.respondent import Prompt
from saslm.tasks.answers.known import known_answer
from saslm.tasks.registry import find_task
from saslm.text.schemes import detect_scheme, to_model_scheme

NEXT_QUESTION = "\nQuestion:"

_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}|\{(\w+)\}")
_ANSWER_FIELDS = ("answer", "correct_option", "prediction", "raw")


@dataclass(frozen=True)
class Worded:
    """An item in the words and the script that the model sees."""

    instruction: str
    question: str
    answer: str | None
    opening: str | None = None  # what a base model continues, in place of a question


def word(item: Item, template: str | None = None, model_scheme: str | None = None) -> Worded:
    """A `template` with placeholders replaces the whole wording; one without replaces the instruction."""
    wording = find_task(item.task).wording
    try:
        shown = _in_scheme(item, model_scheme)
        worded = Worded(wording.instruction(shown), wording.question(shown), known_answer(shown))
        if template is not None and _PLACEHOLDER.search(template):
            text = _fill(template, shown, worded)
            return replace(worded, instruction="", question=text, opening=text)
        if not worded.question.strip():
            raise InputError(f"the item has no input (it has {', '.join(item.row)})", "Add an 'input' field.")
    except InputError as error:
        raise error.at(item.path, item.line) from None
    if template is not None:
        return replace(worded, instruction=template)
    return replace(worded, opening=shown.input.strip()) if wording.bare else worded


def build_prompt(asked: Worded, shots: Sequence[Worded], chat: bool) -> Prompt:
    if chat:
        turns = []
        for worded in (*shots, asked):
            turns.append({"role": "user", "content": f"{worded.instruction}\n\n{worded.question}".strip()})
            turns.append({"role": "assistant", "content": worded.answer or ""})
        return turns[:-1]
    if asked.opening is not None:
        return "\n\n".join([*(f"{shot.opening} {shot.answer}" for shot in shots), asked.opening])
    blocks, instruction = [], ""
    for worded in (*shots, replace(asked, answer="")):
        if worded.instruction != instruction:
            blocks.append(instruction := worded.instruction)
        blocks.append(f"Question: {worded.question}\nAnswer: {worded.answer}".rstrip())
    return "\n\n".join(blocks)


def item_scheme(item: Item) -> str | None:
    """The script of an item's Sanskrit, detected from all of it; None if it has none."""
    task = find_task(item.task)
    if item.scheme or task.language != "sanskrit":
        return item.scheme
    values = [item.row.get(name) for name in task.wording.sanskrit_fields]
    texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
    sanskrit = " ".join(text for text in texts if isinstance(text, str))
    return detect_scheme(sanskrit) if sanskrit.strip() else None


def _in_scheme(item: Item, model_scheme: str | None) -> Item:
    if model_scheme is None or find_task(item.task).language == "urdu":
        return item
    scheme = item_scheme(item)

    def convert(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(convert, value))
        return to_model_scheme(value, model_scheme, scheme) if isinstance(value, str) else value

    fields = find_task(item.task).wording.sanskrit_fields
    row = {name: convert(value) if name in fields else value for name, value in item.row.items()}
    own = {name: convert(getattr(item, name)) for name in ("input", "answer", "options") if name in fields}
    return replace(item, row=row, scheme=model_scheme, **own)


def _fill(template: str, item: Item, worded: Worded) -> str:
    """One pass, so that braces inside an item stay text."""
    values = {name: value for name, value in item.row.items() if name not in _ANSWER_FIELDS}
    values |= {"input": item.input, "instruction": worded.instruction, "question": worded.question}
    if item.options:
        values["options"] = list(item.options)

    def value_of(placeholder: re.Match[str]) -> str:
        name = placeholder[1] or placeholder[2]
        if name not in values:
            why = "would give the answer away" if name in _ANSWER_FIELDS else "this item does not have"
            remedy = f"Use any of {', '.join(f'{{{known}}}' for known in values)}."
            raise InputError(f"the prompt asks for {{{name}}}, which {why}", remedy)
        value = values[name]
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    return _PLACEHOLDER.sub(value_of, template)
