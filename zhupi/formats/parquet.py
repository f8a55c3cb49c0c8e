"""Writing records as Parquet, under one schema for the whole output."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from zhupi.formats.destination import SHARD_NAME
from zhupi.formats.rows import batched
from zhupi.formats.values import to_cell
from zhupi.storage.location import Location

SHARD_ROWS = 50_000
Record = Mapping[str, Any]


def column_types(
    records: Iterable[Record], declared: Mapping[str, Collection[pa.DataType]]
) -> dict[str, pa.DataType]:
    """A declared type if the values fit it, else an inferred one. Values of mixed kinds become text."""
    seen: dict[str, set[pa.DataType]] = {}
    for chunk in batched(records, SHARD_ROWS):
        for name in dict.fromkeys(name for record in chunk for name in record):
            values = [record.get(name) for record in chunk]
            seen.setdefault(name, set()).add(_type_of(values, declared.get(name, ())))
    return {name: _unify(types) for name, types in seen.items()}


def write_file(records: Iterable[Record], schema: pa.Schema, stream: IO[bytes]) -> None:
    with pq.ParquetWriter(stream, schema) as writer:
        for table in _tables(records, schema):
            writer.write_table(table)


def write_shards(records: Iterable[Record], schema: pa.Schema, folder: Path) -> None:
    folder.mkdir()
    pq.write_table(schema.empty_table(), folder / "part-00000.parquet")
    for number, table in enumerate(_tables(records, schema)):
        pq.write_table(table, folder / f"part-{number:05}.parquet")


def foreign_file(folder: str | Path, also: Collection[str] = ()) -> str | None:
    """The name of something that replacing this folder of shards would destroy."""
    if (kind := Location(folder).kind()) != "folder":
        return Location(folder).name if kind else None
    if Location(folder).is_uri:
        names = [name for name in Location(folder).files() if not name.endswith(".partial")]
    else:
        names = [file.name for file in Path(folder).iterdir()]
    return next((name for name in names if name not in also and not SHARD_NAME.fullmatch(name)), None)


def _type_of(values: list[Any], declared: Collection[pa.DataType]) -> pa.DataType:
    if {bool, float} <= set(map(type, values)):
        return pa.string()
    for candidate in [*declared, None] if len(declared) == 1 else [None]:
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


def _tables(records: Iterable[Record], schema: pa.Schema) -> Iterator[pa.Table]:
    for chunk in batched(records, SHARD_ROWS):
        columns = []
        for field in schema:
            values = [record.get(field.name) for record in chunk]
            if field.type == pa.string():
                values = [None if value is None else to_cell(value) for value in values]
            columns.append(pa.array(values, field.type))
        yield pa.Table.from_arrays(columns, schema=schema)
