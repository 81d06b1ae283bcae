"""A JSON Lines file that takes each row as it is finished, so that a killed run can resume.

Every row has `format`, `status`, the signature of its `run` and a `request_hash`, which is its key.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.guard import KEEP_IT, LONGEST_ROW_BYTES, Kind, Precious, check_replaceable
from saslm.files.json_text import parse_json
from saslm.files.output import to_json, write_jsonl
from saslm.files.result import check_format
from saslm.files.shapes import ShapeError, checked
from saslm.version import VERSION

FORMAT = 1
START_AFRESH = "Choose another --out, or pass --restart to replace this file."


class _Saved(TypedDict):
    run: str
    request_hash: str


class Store:
    """`rows` holds the rows by key. With no path, they are only kept in memory."""

    def __init__(self, path: AnyPath | None, run: str, rows: dict[str, dict[str, Any]]) -> None:
        self.path, self.run, self.rows = path, run, rows
        self._is_tidy = False
        # Another release's rows serve only if they are all that is asked for, and stay as they are.
        self._other_release = next(
            (_parts(row["run"]).get("version") for row in rows.values() if row["run"] != run), None
        )
        self._common: dict[str, int] = {}

    def expect(self, count: int) -> None:
        """Have every row say how many were `asked`, so that a killed run's file is not taken for whole."""
        if count > len(self.rows):
            self._refuse_to_go_on()
        self._common = {"asked": count}
        self.rows = {key: row | self._common for key, row in self.rows.items()}

    def add(self, key: str, fields: Mapping[str, Any]) -> None:
        self._refuse_to_go_on()
        row = {**fields, "run": self.run, "request_hash": key, "format": FORMAT, **self._common}
        if self.path and not self._is_tidy:
            # Only now do failed rows and a torn line go: a run that never starts leaves the file alone.
            # The first row comes whole, so that the file can always be told from a user's.
            write_jsonl(self.path, [*self.rows.values(), row])
            self._is_tidy = True
        elif self.path:
            _append(self.path, (to_json(row) + "\n").encode("utf-8", "replace"))
        self.rows[key] = row

    def finish(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        """Leave just these rows, in this order, so that the file does not show how the run went."""
        rows = [self.rows[key] for key in keys]
        if self.path and not self._other_release:
            write_jsonl(self.path, rows)
        return rows

    def _refuse_to_go_on(self) -> None:
        if self._other_release:
            raise another_release("file", self._other_release).at(self.path)


def _saved_rows(path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row with its line. A line that no store wrote is refused."""
    with Path(path).open("rb") as file:
        for number, data in enumerate(iter(partial(file.readline, LONGEST_ROW_BYTES), b""), 1):
            line = data.decode("utf-8-sig", "replace")
            if not line.strip():
                continue
            try:
                row: dict[str, Any] = parse_json(line)
                checked(row, _Saved, "row")
            except InputError as error:
                is_torn = not line.endswith("\n") and line[:2] in ("{", '{"') and number > 1
                if is_torn and not isinstance(error, ShapeError):  # The kill came in the middle of this row.
                    return
                cause = "the file exists, and this is not a row that saslm saved"
                raise InputError(cause, KEEP_IT, path=path, line=number) from None
            check_format(row, FORMAT, path)
            yield number, row


def _holds_replies(path: Path, *, of_a_judge: bool) -> bool:
    return all(("|cases:" in row["run"]) == of_a_judge for _, row in _saved_rows(path))


def _is_unrated(path: Path) -> bool:
    for _, row in _saved_rows(path):
        names = list(row)
        if row.get("rating") is not None or set(names[names.index("format") :]) - {"format", "asked"}:
            raise Precious("ratings or notes that were added to its rows")
    return True


PREDICTIONS = Kind("predictions that saslm saved", partial(_holds_replies, of_a_judge=False))
JUDGE_REPLIES = Kind("a judge's replies that saslm saved", partial(_holds_replies, of_a_judge=True))


def refuse_newer_row(row: Mapping[str, Any], path: AnyPath) -> None:
    """Refuse a store's row of a newer format. In any other row, `format` is the user's own field."""
    if "request_hash" in row and type(row.get("format")) is int:
        check_format(row, FORMAT, path)


@contextmanager
def open_store(path: AnyPath | None, run: str, *, restart: bool = False) -> Iterator[Store]:
    """The store at `path`, with the rows that succeeded before. Another run's file is refused."""
    if path is None:
        yield Store(None, run, {})
        return
    if Path(path).exists() and not Path(path).is_file():
        raise InputError("this is not an ordinary file", "Give --out a file's name.", path=path)
    with locked(path):
        if restart:
            check_replaceable(path, Kind("rows that saslm saved", _is_unrated))
        yield Store(path, run, {} if restart or not Path(path).exists() else _finished_rows(path, run))


@contextmanager
def locked(path: AnyPath) -> Iterator[None]:
    """Refuse at once to write a file that another run is writing."""
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    lock = FileLock(target.with_name(f".{target.name[:100]}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError("another run is writing this file", "Wait for it to end.", path=path) from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _finished_rows(path: AnyPath, run: str) -> dict[str, dict[str, Any]]:
    rows = {}
    for number, row in _saved_rows(path):
        if row.get("status") != "ok" or not isinstance(row.get("raw"), str):
            continue
        if row["run"] != run and not _is_same_but_for_release(_parts(row["run"]), _parts(run)):
            raise _another_run(row["run"], run).at(path, number)
        rows[row["request_hash"]] = row
    return rows


def _is_same_but_for_release(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    """Whether two signatures agree in all else. Releases up to 0.2 did not sign a loader's code."""
    unsigned = {"code": new["code"]} if "code" in new and old.get("version") != VERSION else {}
    return {**unsigned, **old, "version": VERSION} == new


def _parts(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))


def _another_run(old: str, new: str) -> InputError:
    """The refusal of a file whose signature is `old`, with what differs."""
    before, now = _parts(old), _parts(new)
    if before.get("version") != now.get("version"):
        return another_release("file", before.get("version"))
    changes = "; ".join(
        f"{name} was {before.get(name, 'unset')}, now {now.get(name, 'unset')}"
        for name in before | now
        if before.get(name) != now.get(name)
    )
    return InputError(f"the file is from a different run ({changes})", START_AFRESH)


def another_release(what: str, release: str | None) -> InputError:
    """The refusal to go on with what another release began, since one run must not mix two."""
    return InputError(
        f"saslm {release} began this {what}, and saslm {VERSION} does not go on with another release's run",
        f"Finish it with saslm {release}, choose another --out, or pass --restart to replace it.",
    )


def _append(path: AnyPath, line: bytes) -> None:
    size_bytes = Path(path).stat().st_size
    try:
        with Path(path).open("ab") as file:
            file.write(line)
    except OSError as error:
        with suppress(OSError), Path(path).open("rb+") as file:
            file.truncate(size_bytes)
        remedy = "Free some space and run the same command again; the finished rows are kept."
        raise InputError(f"cannot be written ({error.strerror})", remedy, path=path) from None
