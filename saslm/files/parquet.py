"""The rows of a Parquet file, holding only what JSON can."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import MAX_FILE_BYTES, AnyPath, NotTextError, check_size

PARQUET_MARK = b"PAR1"

_BATCH_ROWS = 256
_BYTES_PER_VALUE = 8
# No real corpus packs a thousandfold, so a file that would have to is held to the limit even on disk.
_MOST_PACKING = 1000


def parquet_rows(source: bytes | AnyPath, name: AnyPath) -> Iterator[dict[str, Any]]:
    """Read a batch at a time, so that a file on disk may be of any size. Bytes in memory have a limit."""
    is_whole, size = isinstance(source, bytes), 0
    if isinstance(source, bytes) or Path(source).stat().st_size * _MOST_PACKING < MAX_FILE_BYTES:
        check_size(_unpacked_size(source, name), name)
    with _opened(source, name) as file:
        for column, count in Counter(file.schema_arrow.names).items():
            if count > 1:
                raise InputError(f"two columns are named {column!r}", "Rename one.", path=name)
        if is_whole and not (file.metadata.num_rows and file.metadata.num_columns):
            raise InputError("the file has no rows", "Give a file with at least one row.", path=name)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            if is_whole:  # A footer may be wrong, and does not count the openings that strings share.
                check_size(size := size + batch.nbytes, name)
            yield from map(_plain, batch.to_pylist())


def count_rows(source: bytes | AnyPath, name: AnyPath) -> int:
    with _opened(source, name) as file:
        return int(file.metadata.num_rows)


def _unpacked_size(data: bytes | AnyPath, name: AnyPath) -> int:
    """About how many bytes its values take, found without unpacking them.

    The footer counts a repeated string once, so each use of a dictionary's entry is counted here.
    """
    with _opened(data, name) as file:
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    stated = sum(max(each.total_uncompressed_size, each.num_values * _BYTES_PER_VALUE) for each in chunks)
    coded = {each.path_in_schema for each in chunks if each.has_dictionary_page}
    coded &= {each.path_in_schema for each in chunks if each.physical_type == "BYTE_ARRAY"}
    coded -= {each.path_in_schema for each in chunks if "DELTA" in " ".join(each.encodings)}
    if stated > MAX_FILE_BYTES or not coded:
        return int(stated)
    with _opened(data, name, read_dictionary=sorted(coded)) as file:
        batches = file.iter_batches(1 << 16, columns=sorted(coded), use_threads=False)
        return max(int(stated), sum(_coded_size(column) for batch in batches for column in batch.columns))


def _coded_size(array: Any) -> int:
    import pyarrow
    import pyarrow.compute

    if isinstance(array, pyarrow.DictionaryArray):
        lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
        return int(pyarrow.compute.sum(lengths).as_py() or 0)
    if isinstance(array, pyarrow.StructArray):
        return sum(map(_coded_size, array.flatten()))
    return _coded_size(array.values) if hasattr(array, "values") else 0


@contextmanager
def _opened(source: bytes | AnyPath, name: AnyPath, **options: Any) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        yield pyarrow.parquet.ParquetFile(
            pyarrow.BufferReader(source) if isinstance(source, bytes) else source, **options
        )
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        cause = f"the Parquet file is damaged ({str(error).strip().splitlines()[0].rstrip('.')})"
        raise NotTextError(cause, "Copy or download it again.", path=name) from None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        is_map = bool(value) and isinstance(value[0], tuple)
        return {str(key): _plain(entry) for key, entry in value} if is_map else list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str | int | float | None) else str(value)
