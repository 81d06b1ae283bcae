"""The file of `review collect --out`: predictions, with the ratings that a review settled."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.guard import Kind, Precious, check_replaceable, written_rows
from saslm.files.output import to_json, write_jsonl
from saslm.files.private import entry_without_home
from saslm.files.result import Result
from saslm.review.collect import collect_reviews, settled_rows

Row = Mapping[str, Any]


def save_settled(
    out: AnyPath, collected: Result, ratings: Sequence[str], key: str | None, predictions: str | None
) -> None:
    """Write the rows, replacing only this sheet's rows with ratings that one of the `ratings` gives."""
    rows = settled_rows(collected, predictions)

    def recognises(path: Path) -> bool:
        earlier = [entry_without_home(row) for row in written_rows(path)]
        sheet = settled_rows(collected)
        is_same = list(map(_unrated, earlier)) in (list(map(_unrated, each)) for each in (sheet, rows))
        if not is_same and not _has_some_of(sheet, earlier):
            return False
        settled = [*rows, *sheet]
        for file in ratings:
            with suppress(InputError):  # One reviewer's file may be blank.
                settled += settled_rows(collect_reviews([file], key=key))
        if not {_rated(row) for row in earlier if "rating" in row} <= set(map(_rated, settled)):
            raise Precious("ratings that these reviewers' files do not give")
        return True

    check_replaceable(out, Kind("this sheet's settled rows", recognises))
    write_jsonl(out, rows)


def _has_some_of(sheet: Sequence[Row], earlier: Sequence[Row]) -> bool:
    """Whether some earlier rows have a rating, and all of those are the sheet's.

    With --predictions, rows of the sheet were written among others. Bare predictions have no rating.
    """
    rated = [_unrated(row) for row in earlier if "rating" in row]
    return bool(rated) and all(any(row.items() <= each.items() for each in sheet) for row in rated)


def _unrated(row: Row) -> Row:
    return {name: value for name, value in row.items() if name != "rating"}


def _rated(row: Row) -> str:
    return to_json([row.get(name) for name in ("id", "task", "prediction", "rating")])
