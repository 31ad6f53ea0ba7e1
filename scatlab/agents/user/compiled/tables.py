"""Lets compiled code that reads a user's large NumPy table be cached.

numba copies a small array into the code. For a large one it writes in the address, which is no use to a later process.
Here the code names a symbol instead, and each process points that symbol at its own copy of the table.
"""

import hashlib
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import models, register_model, typeof_impl

from scatlab.engine.layout import Array

_LARGE_BYTES = 100_000
_tables: dict[str, "_Table"] = {}  # by symbol; kept for as long as the code that reads them


class _Table(np.ndarray[Any, Any]):
    symbol: str


class _TableType(types.Array):  # type: ignore[misc]
    def copy(self, **changes: Any) -> Any:
        # numba asks for a read-only type for every global array. Any other change makes an ordinary array.
        return self if changes == {"readonly": True} else super().copy(**changes)


def _type_of(table: _Table, context: Any) -> Any:
    return _TableType(numba.from_dtype(table.dtype), table.ndim, "C", readonly=True)


def _lower(context: Any, builder: Any, kind: Any, table: _Table) -> Any:
    start = builder.module.globals.get(table.symbol) or ir.GlobalVariable(builder.module, ir.IntType(8), table.symbol)
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.bitcast(start, array.data.type),
        shape=[cgutils.intp_t(size) for size in table.shape],
        strides=[cgutils.intp_t(stride) for stride in table.strides],
        itemsize=table.itemsize,
        meminfo=None,
    )
    return array._getvalue()


register_model(_TableType)(models.ArrayModel)
typeof_impl.register(_Table)(_type_of)
lower_constant(_TableType)(_lower)


def constant_table(array: Array) -> Array:
    """A copy of the array, for compiled code to read."""
    if array.nbytes < _LARGE_BYTES or array.dtype.hasobject:
        return np.array(array, order="C")
    digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes()).hexdigest()
    symbol = f"scatlab_table_{digest[:24]}"
    if symbol not in _tables:
        table = np.array(array, order="C").view(_Table)
        table.symbol = symbol
        llvmlite.binding.add_symbol(symbol, table.ctypes.data)
        _tables[symbol] = table
    return _tables[symbol]
