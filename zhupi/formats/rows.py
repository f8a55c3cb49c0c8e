"""A row of a user's file, and the rules for its columns' names."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any, NamedTuple, TypeVar

from zhupi.errors import InputError, RowError
from zhupi.formats.text import INVALID_BYTES, is_encodable
from zhupi.formats.values import without_bad_bytes
from zhupi.progress import counted

MAX_CHARACTERS = 200_000
LINE_END = re.compile(r"\r\n?|\n")
Item = TypeVar("Item")


class Frame(NamedTuple):
    """What stands around a row's text in a subtitle or Markdown file, with line feeds for line endings."""

    format: str
    before: str
    after: str
    line_ends: tuple[str, ...]
    """The file's own ending for each line feed in `before`, the text and `after`."""
    mark: str
    """A byte order mark, if one belongs before this row."""
    is_last: bool
    encoding: str = "utf-8"
    """The one that the row is written back in."""

    def around(self, text: str) -> str:
        """Returns this stretch of the file with another text in it, which has as many lines."""
        lines = (self.before + text + self.after).split("\n")
        return self.mark + "".join(
            line + end for line, end in zip_longest(lines, self.line_ends, fillvalue="")
        )


class Origin(NamedTuple):
    """Where a row came from, as a result's fields give it."""

    source_file: str
    source_row: int
    """Its number among the rows of that file, from 0."""


@dataclass(frozen=True)
class Row:
    """A row's values by column. If it could not be read, `error` says why."""

    fields: dict[str, Any]
    place: str
    """The file and line, for messages."""
    error: str | None = None
    types: Mapping[str, Any] | None = None
    """The Arrow types that a Parquet file declares for the fields."""
    frame: Frame | None = None
    line: int = field(default=0, compare=False)
    """The line of a text file or the row of a sheet at which it begins, from 1. 0 in other files."""
    cell: tuple[str, int] | None = field(default=None, compare=False)
    """In a workbook, the sheet's title and the text's column, from 1."""
    origin: Origin | None = None
    """Set if its result is to name its file."""
    number: int | None = None
    """Its number in the whole input, if it was drawn for a sample."""


def text_fault(value: Any, name: str, limit: int, unit_and_remedy: str) -> RowError | None:
    """Returns why a row's value cannot go to a model, or None if it can.

    Args:
        value: The value.
        name: What the message calls it.
        limit: The most characters that it may have.
        unit_and_remedy: What the limit is for and what to do, such as `one row; split it`.
    """
    key = name.removeprefix("the ")
    if value is None:
        return RowError(f"{name} is missing", code="invalid_field", field=key)
    if not isinstance(value, str):
        return RowError(f"{name} is {type(value).__name__}, not a string", code="invalid_field", field=key)
    if len(value) > limit:
        message = (
            f"{name} has {len(value):,} characters, over the limit of {limit:,} for {unit_and_remedy} "
            "or raise --max-characters"
        )
        return RowError(message, code="text_too_long", field=key, limit=limit)
    if not is_encodable(value):
        return RowError(INVALID_BYTES, code="invalid_unicode")
    return None


def same_name(one: Any, other: str) -> bool:
    """Returns whether two column names differ only in case or in stray spaces."""
    return str(one).strip().casefold() == other.strip().casefold()


def find_column(names: Collection[str], column: str) -> str | None:
    """An exact match, else one in other letter case or with stray spaces."""
    return column if column in names else next((name for name in names if same_name(name, column)), None)


def first_present(names: Collection[str], columns: Sequence[str]) -> str:
    """The first of `columns` that `names` has in some spelling, else the first of all."""
    return next((column for column in columns if find_column(names, column) is not None), columns[0])


def value_in(fields: Mapping[str, Any], *columns: str) -> Any:
    """The value under the first of `columns` that is there, else None."""
    column = first_present(fields, columns)
    return fields.get(find_column(fields, column) or column)


def choose_columns(fields: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    """Returns the column for each of a model's inputs: its own name, unless the user chose them all.

    Raises:
        InputError: If `chosen` does not have one distinct name for each field.
    """
    if chosen and not len(chosen) == len(set(chosen)) == len(fields):
        wanted = counted(len(fields), "different column")
        raise InputError(f"name {wanted}, for {', '.join(fields)} in this order")
    return tuple(chosen or fields)


def no_such_column(
    location: str, column: str, names: Iterable[str], aliases: Sequence[str] = ()
) -> InputError:
    """Returns the refusal of a file whose `names` include neither `column` nor one of its `aliases`."""
    listed = ", ".join(map(repr, names))[:200] or "none"
    wanted = " or ".join(map(repr, [column, *aliases]))
    remedy = "rename one, or use --column where the command has it"
    return InputError(
        f"{location}: has no column {wanted} (its columns: {listed}); {remedy}", code="no_such_column"
    )


def kept_name(name: str, added: Collection[str], names: Collection[str]) -> str:
    """What an input column is called in a result that has the fields `added`."""
    kept = name = without_bad_bytes(name)
    while kept in added or (kept != name and kept in names):
        kept = f"input_{kept}"
    return kept


def result_record(
    number: int, fields: Mapping[str, Any], result: Mapping[str, Any], origin: Origin | None = None
) -> dict[str, Any]:
    """A row's result with its number, its origin and its input's fields, as files and HTTP give it."""
    leading = {"row": number, **(origin._asdict() if origin else {})}
    added = {*leading, *result}
    return {**leading, **{kept_name(name, added, fields): v for name, v in fields.items()}, **result}


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Yields the items in lists of `size`. The last list may be shorter."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
