"""What a compiled agent is given: a row, and its parameters in a record, so that a new value needs no new code."""

import inspect
from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numba import types

from scatlab.agents.user.batch import Batch
from scatlab.engine.intrinsics import intrinsic
from scatlab.engine.layout import Array, new_record
from scatlab.errors import ScatlabError, shown
from scatlab.game.rules import HOUSE_RULES

_LONGEST_TEXT = 64
_NONE = "none_"  # starts the name of a field that stands for None
_PADDING = "padding"  # since a record needs at least one field

# Compiled code cannot read a `Rules`. Here a score of none is 0.
RowRules = namedtuple("RowRules", HOUSE_RULES)  # type: ignore[misc]


class Row(NamedTuple):
    """The attributes of a `Batch`, for a single table."""

    drawing: bool
    seat: int
    rules: Any
    score: float
    took: bool
    top: int
    upcard: int
    turn: int
    players: int
    dealer: int
    knocker: int
    next_seat: int
    stock_size: int
    random: float
    cards: Array
    kept: Array
    legal: Array
    lives: Array
    known: Array
    picked_suits: Array
    history: Array
    memory: Array
    STOCK: int = Batch.STOCK
    TAKE: int = Batch.TAKE
    KNOCK: int = Batch.KNOCK
    PAT: int = Batch.PAT


def row_of(batch: Batch, place: int) -> Row:
    """For running an agent uncompiled. The row's `memory` is the batch's own, so the batch gets what is written."""
    fields: dict[str, Any] = {}
    for name in Row._fields:
        if isinstance(column := getattr(batch, name), np.ndarray):
            fields[name] = column[place] if column.ndim > 1 else column.item(place)
    history = fields["history"]
    # Compiled code widens bytes before it does sums with them, and NumPy would not.
    fields["history"] = history[history[:, 0] >= 0].astype(int)
    fields["known"] = fields["known"].astype(int)
    values = [getattr(batch.rules, key) for key in HOUSE_RULES]
    rules = RowRules(*[0.0 if value is None else value for value in values])
    return Row(drawing=batch.drawing, seat=batch.seat, rules=rules, **fields)


def all_arguments(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each argument after the row, in order."""
    arguments = {}
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise ScatlabError(f"a compiled agent must name each of its parameters, so it cannot take {parameter}")
        value = given.get(parameter.name, parameter.default)
        if isinstance(parameter.default, float) and type(value) is int:
            value = float(value)
        if isinstance(value, str) and type(parameter.default) in (int, float):
            raise ScatlabError(f"the parameter {parameter.name} must be a number, like its default, not {shown(value)}")
        arguments[parameter.name] = value
    return arguments


def _field_type(name: str, value: Any) -> tuple[str, tuple[int, ...]]:
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
        return f"U{_LONGEST_TEXT}", ()
    try:
        array = np.asarray(value)
        return {"b": "?", "i": "i8", "u": "i8", "f": "f8"}[array.dtype.kind], array.shape
    except (KeyError, ValueError):
        raise ScatlabError(
            f"the parameter {name} of a compiled agent must be a number, true or false, None, an array of numbers "
            f"or a text of up to {_LONGEST_TEXT} characters, not {shown(value)}"
        ) from None


def pack_arguments(arguments: Mapping[str, Any]) -> Array:
    fields: list[tuple[str, str, tuple[int, ...]]] = []
    for place, (name, value) in enumerate(arguments.items()):
        if value is None:
            fields.append((f"{_NONE}{place}", "u1", ()))
        else:
            fields.append((f"value_{place}", *_field_type(name, value)))
    record = new_record(np.dtype([*fields, (_PADDING, "u1")], align=True))
    for (field, _, _), value in zip(fields, arguments.values(), strict=True):
        record[field] = 0 if value is None else value
    return record


@intrinsic
def values_of(typing: Any, record: Any) -> Any:
    """The fields of a record, as a tuple."""
    names = [name for name, _ in record.members if name != _PADDING]
    kinds = [types.none if name.startswith(_NONE) else record.typeof(name) for name in names]

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = []
        for name, kind in zip(names, kinds, strict=True):
            if kind == types.none:
                values.append(context.get_dummy_value())
            else:
                values.append(context.get_getattr(record, name)(context, builder, record, arguments[0], name))
        return context.make_tuple(builder, signature.return_type, values)

    return types.Tuple(kinds)(record), build
