"""Writing records as Parquet, under one schema for the whole output."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from zhupi.formats.values import to_cell

_GROUP_ROWS = 50_000
_GROUP_BYTES = 32 << 20
Record = Mapping[str, Any]


def column_types(records: Sequence[Record], declared: Mapping[str, pa.DataType]) -> dict[str, pa.DataType]:
    """Each column's declared type if the values fit it, else an inferred one. Mixed values become text."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: _type_of([record.get(name) for record in records], declared.get(name)) for name in names}


def unify_types(found: Iterable[Mapping[str, pa.DataType]]) -> dict[str, pa.DataType]:
    """For each column, a type that holds all those that were found for it."""
    seen: dict[str, set[pa.DataType]] = {}
    for types in found:
        for name, kind in types.items():
            seen.setdefault(name, set()).add(kind)
    return {name: _unify(types) for name, types in seen.items()}


def to_bytes(table: pa.Table) -> bytes:
    """The table as a Parquet file whose pages carry checksums."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def from_bytes(content: bytes) -> pa.Table:
    """A Parquet file's table. Raises `OSError` or `pa.ArrowException` if it is damaged."""
    return pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True).read()


def to_table(records: Sequence[Record], schema: pa.Schema) -> pa.Table:
    """The records under this schema. Any value in a column of text is spelt out."""
    columns = []
    for field in schema:
        values = [record.get(field.name) for record in records]
        if field.type == pa.string():
            values = [None if value is None else to_cell(value) for value in values]
        columns.append(pa.array(values, field.type))
    return pa.Table.from_arrays(columns, schema=schema)


def join(files: Iterable[bytes], schema: pa.Schema, stream: IO[bytes]) -> None:
    """Write the rows of several Parquet files as one, in row groups that are bounded in rows and bytes."""
    with pq.ParquetWriter(stream, schema, write_page_checksum=True) as writer:
        group = schema.empty_table()
        for file in files:
            group = pa.concat_tables([group, from_bytes(file).cast(schema)])
            if len(group) >= _GROUP_ROWS or group.nbytes >= _GROUP_BYTES:
                writer.write_table(group)
                group = schema.empty_table()
        if len(group):
            writer.write_table(group)


def _type_of(values: list[Any], declared: pa.DataType | None) -> pa.DataType:
    if {bool, float} <= set(map(type, values)):
        return pa.string()
    for candidate in [None] if declared is None else [declared, None]:
        try:
            found = pa.array(values, candidate).type
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            continue
        # Parquet has no type for `{}`.
        return pa.string() if "struct<>" in str(found) else found
    return pa.string()


def _unify(types: Iterable[pa.DataType]) -> pa.DataType:
    try:
        schemas = [pa.schema([("column", found)]) for found in types]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
