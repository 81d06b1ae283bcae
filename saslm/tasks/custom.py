"""A user's own task, made from one function."""

import inspect
import marshal
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from types import CodeType
from typing import Any, TypeVar, get_args

from saslm.errors import InputError
from saslm.files.code import code_digest, own_files
from saslm.files.corpus import Document, read_documents
from saslm.files.result import digest
from saslm.files.split import split_documents
from saslm.items.item import Item
from saslm.stats.figure import Cheat
from saslm.tasks import exact_match
from saslm.tasks.answers.reply import shorten, unreadable, unwrap
from saslm.tasks.cheats import guesser
from saslm.tasks.registry import known_task, register
from saslm.tasks.sampling import sample_in_order
from saslm.tasks.task import Builder, BuildRequest, Built, Grade, Language, Task, Wording

MakeItems = Callable[[str], Iterable[Mapping[str, Any]]]
Decorated = TypeVar("Decorated", bound=MakeItems)

# By task, a digest of its code as it was when it was run.
_code: dict[str, str] = {}


def task(
    name: str,
    instruction: str,
    *,
    limit: str | None = None,
    language: Language = "sanskrit",
    check: Callable[[str, str], bool] | None = None,
) -> Callable[[Decorated], Decorated]:
    """Make a task of a function that yields items, each with `input` and `answer`, from a document's text.

    A reply is right if it is the answer, or else if `check(reply, answer)` is given and says so.
    `limit` says what the task's figure does not show, and is printed with it.
    """
    if language not in get_args(Language):
        raise InputError(f"unknown language {language!r}", f"Use one of: {', '.join(get_args(Language))}.")
    grade = exact_match.grade if check is None else partial(_checked, check)
    wording = Wording(instruction=lambda item: instruction)
    caller = sys._getframe(1).f_code

    def cheats(items: Sequence[Item]) -> list[Cheat]:
        answer = Counter(exact_match.right_answers(item)[0] for item in items).most_common(1)[0][0]
        return [
            guesser(f"always {shorten(answer, 40)}", items, grade, lambda item: answer),
            guesser("copying the input", items, grade, lambda item: item.input),
        ]

    def decorate(make_items: Decorated) -> Decorated:
        register(
            Task(
                name=name,
                language=language,
                wording=wording if language == "sanskrit" else replace(wording, sanskrit_fields=()),
                grade=grade,
                cheats=cheats,
                limits=(f"{name}: {limit or 'an answer in other words counts as wrong.'}",),
                builder=Builder(partial(_build, name, make_items), help=make_items.__doc__ or instruction),
            )
        )
        _code[name] = digest([instruction, language, _digest_of(caller, make_items, check)], 16)
        return make_items

    return decorate


def own_code_digest(names: Iterable[str]) -> str | None:
    """A digest of the code of the user's own tasks among those named, or None if there are none."""
    tasks = filter(None, map(known_task, set(names)))
    own = {task.name: _code[task.name] for task in tasks if task.name in _code}
    return digest(own, 16) if own else None


def _digest_of(caller: CodeType, *functions: Any) -> str:
    """A digest of the files that define a task. What a notebook defines is known by its bytecode."""
    plain = [inspect.unwrap(getattr(function, "func", function)) for function in functions if function]
    codes = [function.__code__ for function in plain if hasattr(function, "__code__")]
    files = own_files(Path(code.co_filename) for code in [caller, *codes])
    unsaved = [code.replace(co_filename="") for code in codes if not Path(code.co_filename).is_file()]
    return digest([code_digest(files), marshal.dumps(unsaved, 2).hex()], 16)


def _checked(check: Callable[[str, str], bool], item: Item, prediction: Any) -> Grade:
    answers = exact_match.right_answers(item)
    if not (reply := unwrap(prediction)):
        return unreadable(prediction, "an answer")
    try:
        is_right = any(check(reply, answer) for answer in answers)
    except Exception as error:  # The user's own code may fail in any way.
        cause = f"the check of {item.task} failed on {shorten(reply)!r} ({error!r})"
        raise InputError(cause, "Have it return False for a reply that it cannot read.") from error
    return Grade("correct" if is_right else "wrong", f"want='{shorten(answers[0])}' got='{shorten(reply)}'")


def _build(name: str, make_items: MakeItems, request: BuildRequest) -> Built:
    documents = list(read_documents(request.inputs))
    split = split_documents((document.id for document in documents), request.held_out, request.seed)
    held_out = [document for document in documents if document.id in split.held_out]
    rows = []
    for done, document in enumerate(held_out, 1):
        for number, row in enumerate(_items_of(name, make_items, document), 1):
            rows.append({"id": f"{document.id}:{number}", "document": document.id, **row})
        request.progress(done, len(held_out))
    return Built(sample_in_order(rows, request.limit, Random(request.seed)), split=split)


def _items_of(name: str, make_items: MakeItems, document: Document) -> list[Mapping[str, Any]]:
    try:
        rows = list(make_items(document.text))
    except Exception as error:  # The user's own code may fail in any way.
        cause = f"the task {name} failed on this text ({error!r})"
        raise InputError(cause, "Mend its function.", path=document.path, line=document.line) from error
    for row in rows:
        if not (isinstance(row, Mapping) and row.get("input") and row.get("answer") not in (None, "")):
            cause = f"the task {name} made the item {shorten(repr(row))}"
            raise InputError(cause, "Yield a dict with 'input' and 'answer'.", path=document.path)
    return rows
