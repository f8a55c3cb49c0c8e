"""What a worker does with a task's files: reading their rows, and encoding the results."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.errors import InputError
from zhupi.formats import parquet, sections
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.rows import Origin, Row, kept_name, result_record
from zhupi.formats.sections import Section
from zhupi.formats.write import FRAMED, TABLES, Layout, Writer
from zhupi.inference.journal import Journal
from zhupi.inference.scan import InputFile, Source, Split
from zhupi.inference.stage import Chain
from zhupi.steps.spec import FileSettings, TaskSpec
from zhupi.steps.tree import Tree

WARNINGS = 5
"""How many rejected rows are named."""


class _Columns(NamedTuple):
    worked_on: list[str]
    types: dict[str, pa.DataType]
    """The input's columns as the output names them. Only Parquet needs their types."""
    framed_files: int


@dataclass(frozen=True)
class FileRows(Source):
    """The rows of a task's input files. With a `writer`, one that its format cannot hold is refused."""

    spec: TaskSpec[Any]
    settings: FileSettings
    writer: Writer | Tree | None
    is_traced: bool = False
    """Whether each result names the file that its row came from."""

    @cached_property
    def columns(self) -> Sequence[str]:
        """The columns that the model reads."""
        return self.spec.columns(self.settings)

    @cached_property
    def added(self) -> pa.Schema:
        """The columns that a result adds."""
        return pa.schema([*self._leading, *schema_of(self.spec.result_type)])

    @property
    def _leading(self) -> list[tuple[str, pa.DataType]]:
        origin = zip(Origin._fields, (pa.string(), pa.int64()), strict=True)
        return [("row", pa.int64()), *(origin if self.is_traced else ())]

    def plan(self, file: InputFile) -> tuple[str | None, list[Section]]:
        """A large file's format and sections. A small one is left unopened, for a worker to look at."""
        if file.size < sections.SECTION_BYTES:
            return None, []
        format = self.spec.format_of(file.name, self.settings)
        return format, self.spec.reader(self.settings).sections(file.name, format, file.size)

    def read(self, split: Split, journal: Journal) -> Iterator[Row]:
        """Returns a split's rows. Raises `InputError` for a file that is broken."""
        assert split.file
        path = split.file.path
        reader = self.spec.reader(self.settings)
        reader.section = split.section
        format = split.origin or self.spec.format_of(path, self.settings)
        return self.spec.read(reader, path, format, self.settings)

    def placed(self, rows: list[Row], split: Split) -> list[Row]:
        """Returns the rows with their origins, if those are traced. A sample's rows have theirs already."""
        if not (self.is_traced and split.name):
            return rows
        return [replace(row, origin=Origin(split.name, n)) for n, row in enumerate(rows, split.first_row)]

    def content(self, row: Row) -> Any:
        """Returns all of a row that decides its output."""
        return (row.fields, row.error, row.frame) if row.frame else (row.fields, row.error)

    def survey(self, rows: Sequence[Row]) -> tuple[int, _Columns]:
        """Returns the rows' characters and columns. Raises `InputError` if the output cannot hold one."""
        spec = self.spec
        characters = 0
        for row in rows:
            if isinstance(self.writer, Writer) and (misfit := spec.misfit(row, self.writer, self.settings)):
                raise misfit
            characters += sum([len(v) for v in spec.values(row.fields, self.columns) if isinstance(v, str)])
        added = set(self.added.names)
        ends = sum([row.frame.is_last for row in rows if row.frame])
        further = max((spec.further_columns(row.fields, self.columns) for row in rows), key=len)
        worked_on = [kept_name(column, added, rows[0].fields) for column in (*self.columns, *further)]
        if self.settings.format not in TABLES:
            return characters, _Columns(worked_on, {}, ends)
        records = [{kept_name(name, added, row.fields): v for name, v in row.fields.items()} for row in rows]
        if self.settings.format != "parquet":
            return characters, _Columns(
                worked_on, {name: pa.string() for record in records for name in record}, ends
            )
        declared = rows[0].types or {}
        types = {kept_name(name, added, declared): kind for name, kind in declared.items()}
        return characters, _Columns(worked_on, parquet.column_types(records, types), ends)

    def layout(self, findings: Sequence[_Columns]) -> Layout:
        """The output's columns, from what the survey found in every split.

        Raises:
            InputError: If several subtitle or Markdown files would be written as one.
        """
        if self.settings.format in FRAMED and sum(found.framed_files for found in findings) > 1:
            raise InputError(
                f"a .{self.settings.format} file is written from one input; run the command for each file"
            )
        without_rows = [kept_name(column, self.added.names, ()) for column in self.columns]
        worked_on = max((found.worked_on for found in findings), key=len, default=without_rows)
        types = parquet.unify_types(found.types for found in findings) or dict.fromkeys(
            worked_on, pa.string()
        )
        schema = pa.schema([*self._leading, *types.items(), *schema_of(self.spec.result_type)])
        return Layout(worked_on, self.spec.result_field, schema, FRAMED[0] in self.settings.output_formats)

    def admit(self, chain: Chain, row: Row) -> Any:
        """Returns the first stage's input, or a `Rejection`."""
        return chain.admit(self.spec.values(row.fields, self.columns), row.error)

    def encode(
        self,
        writer: Writer | Tree | None,
        layout: Layout,
        start: int,
        rows: Sequence[Row],
        results: Sequence[Any],
    ) -> tuple[bytes, dict[str, Any]]:
        """Returns a part's content, with its counts and its first rejections as notes.

        Without a `writer`, the part holds its records pickled, for a terminal.
        """
        summary = self.spec.summary_type()
        records = []
        rejections: list[str] = []
        for number, (row, result) in enumerate(zip(rows, results, strict=True), start):
            number = number if row.number is None else row.number
            records.append(result_record(number, row.fields, to_dict(result), row.origin))
            summary.count(result)
            if result.error and len(rejections) < WARNINGS:
                rejections.append(f"{row.place}: {result.error}")
        content = writer.encode(records, layout, rows) if writer else pickle.dumps(records)
        return content, {"summary": summary.figures(), "rejections": rejections}
