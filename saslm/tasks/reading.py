"""Items whose task is one that saslm knows. The reading itself is in `saslm.items`."""

from collections.abc import Mapping

from saslm.errors import InputError
from saslm.files.fields import is_blank
from saslm.files.rows import RowSource
from saslm.files.rows import refuse as refuse
from saslm.items.fields import Fields, offers_choice
from saslm.items.item import Item
from saslm.items.reader import CHOICE_TASK, TaskNamer, read_named_rows, to_items
from saslm.tasks.registry import find_task, task_names

PLAIN_TASK = "exact-match"  # of a row that has an answer, and neither a task nor options


def read_items(
    source: RowSource,
    *,
    task: str | None = None,
    scheme: str | None = None,
    fields: Mapping[str, str] | None = None,
    skipped: list[InputError] | None = None,
) -> list[Item]:
    """The items in a file, or in mappings already in memory.

    `task` and `scheme` stand for rows that name none, and `fields` maps a field to its name in this file.
    A bad row is an error, unless a `skipped` list is given to collect it.
    """
    rows = read_named_rows(source, fields=fields, skipped=skipped)
    return to_items(rows, task_namer(task), scheme, skipped)


def task_namer(default: str | None) -> TaskNamer:
    def task_name(stated: str | None, fields: Fields) -> str:
        if stated or default or offers_choice(fields):
            return find_task(stated or default or CHOICE_TASK).name
        if is_blank(fields.get("answer")):
            cause = f"the row names no task (it has {', '.join(fields) or 'no fields'})"
            remedy = f"Add a 'task' field or pass --task, with one of {', '.join(task_names())}."
            if "answer" in fields:
                cause = "the row names no task, and its answer is missing"
                remedy = "Give the answer, or name a task that needs none with --task."
            raise InputError(cause, remedy)
        return PLAIN_TASK

    return task_name
