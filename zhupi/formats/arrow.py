"""Dataclass records as Arrow tables. Schemas are declared: inferred, a shard with no edits would differ."""

from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), bytes: pa.binary()}


def schema_of(record_type: type) -> pa.Schema:
    """Returns the Arrow schema of a dataclass."""
    return pa.schema(list(_arrow_type(record_type)))


def to_table(records: Sequence[Any], record_type: type) -> pa.Table:
    """Returns records of one dataclass as a table with its schema."""
    return pa.Table.from_pylist([to_dict(record) for record in records], schema_of(record_type))


def to_dict(record: Any) -> dict[str, Any]:
    """Returns a dataclass record as plain dictionaries and lists."""
    record_type: Any = type(record)
    return _adapter(record_type).dump_python(record)


def from_dict(values: dict[str, Any], record_type: type) -> Any:
    """Returns the record that `to_dict` spelt out. Raises `ValueError` if the values do not fit it."""
    return _adapter(record_type).validate_python(values)


@cache
def _adapter(record_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)


def _arrow_type(hint: Any) -> pa.DataType:
    if is_dataclass(hint):
        return pa.struct([(name, _arrow_type(inner)) for name, inner in get_type_hints(hint).items()])
    if get_origin(hint) in (Union, UnionType):
        return _arrow_type(get_args(hint)[0])
    if get_origin(hint) in (list, tuple):
        return pa.list_(_arrow_type(get_args(hint)[0]))
    return pa.string() if get_origin(hint) is Literal else _SCALARS[hint]
