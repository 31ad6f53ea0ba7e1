"""Reading and writing Parquet files, with checksums.

Columns are built from their bytes, because `pyarrow.array` and every constructor built on it import pandas. That was
measured at 0.4 seconds, which would add half again to a small `scatlab run`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from scatlab.errors import ScatlabError
from scatlab.files import replacing

ArrowTable = Any


def _offsets(items: Sequence[Any]) -> Any:
    return np.cumsum([0, *map(len, items)], dtype="i4")


def _bits(switches: Any) -> Any:
    return pa.py_buffer(np.packbits(switches, bitorder="little"))


def column(values: Any, present: Any = None) -> Any:
    """From numbers, switches, texts, or arrays of numbers (a list in each row). A number is null unless `present`."""
    if len(values) and isinstance(values[0], str):
        texts = [text.encode(errors="replace") for text in values]
        return pa.StringArray.from_buffers(len(texts), pa.py_buffer(_offsets(texts)), pa.py_buffer(b"".join(texts)))
    if len(values) and isinstance(values[0], np.ndarray):
        lists = [array.ravel() for array in values]
        return pa.ListArray.from_arrays(column(_offsets(lists)), column(np.concatenate(lists)))
    array = np.ascontiguousarray(values)
    content = _bits(array) if array.dtype == bool else pa.py_buffer(array)
    validity = None if present is None or present.all() else _bits(present)
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [validity, content])


def numbers(column: Any, categories: dict[str, int]) -> Any:
    """A column as a NumPy array, with -1 for null. Texts become their codes in `categories`, which may grow."""
    array = column.combine_chunks() if column.num_chunks != 1 else column.chunk(0)
    is_text = pa.types.is_dictionary(array.type)
    plain = array.indices if is_text else array
    found = (plain.fill_null(-1) if plain.null_count else plain).to_numpy(zero_copy_only=False)
    if not is_text:
        return found
    codes = [categories.setdefault(text, len(categories)) for text in array.dictionary.to_pylist()]
    kind = np.min_scalar_type(-len(categories) - 1)
    if codes == list(range(len(codes))):
        return found.astype(kind, copy=False)
    return np.array([*codes, -1], kind)[found]


def table_of(rows: Iterable[Mapping[str, Any]]) -> ArrowTable:
    listed = list(rows)
    return pa.Table.from_arrays([column([row[name] for row in listed]) for name in listed[0]], list(listed[0]))


def size_of(table: ArrowTable, **options: Any) -> int:
    """The bytes of its file."""
    file = pa.MockOutputStream()
    pq.write_table(table, file, write_page_checksum=True, **options)
    return int(file.size())


def write(path: Path, tables: Iterable[ArrowTable], signature: str, **options: Any) -> None:
    """Writes tables with the same columns as one file, whole or not at all. `options` are `ParquetWriter`'s."""
    tables = iter(tables)
    first = next(tables)
    schema = first.schema.with_metadata({"scatlab": signature})
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        pq.ParquetWriter(file, schema, write_page_checksum=True, **options) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


@contextmanager
def opened(path: Path, signature: str) -> Iterator[Any]:
    """A `ParquetFile`. What goes wrong while it is read is put down to damage."""
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, page_checksum_verification=True)
            if (file.schema_arrow.metadata or {}).get(b"scatlab") != signature.encode():
                raise ValueError("it does not belong to this folder's manifest.json")
            yield file
    except FileNotFoundError:
        raise
    except PermissionError as error:
        raise ScatlabError(f"cannot read {path}: {error.strerror}") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, pa.ArrowException) as error:
        reason = "".join(letter for letter in str(error).partition("\n")[0][:120] if letter.isprintable())
        raise ScatlabError(
            f"{path} is damaged ({reason}). Delete it, and the experiment's command will play its games again."
        ) from None
