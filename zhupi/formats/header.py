"""A table's header: telling it from a title above it, and naming the cells below it."""

from collections.abc import Sequence
from itertools import zip_longest

from zhupi.errors import InputError
from zhupi.formats.rows import find_column, first_present, no_such_column

HEADER_SEARCH_ROWS = 30


def header_column(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> str | None:
    """The one of `columns` that makes the last of `rows` a header, if any does."""
    *above, width = (sum(map(bool, cells)) for cells in rows)
    column = first_present(rows[-1], columns)
    # A row above that is as full is the real header, and this one is data.
    is_fullest = max(above, default=0) < max(width, 2)
    return column if is_fullest and find_column(rows[-1], column) is not None else None


def no_header(location: str, rows: Sequence[Sequence[str]], columns: Sequence[str]) -> InputError:
    """The refusal of a table in whose first `rows` no header was found."""
    error = no_such_column(location, columns[0], next(filter(any, rows), ()), columns[1:])
    for number, cells in enumerate(rows, 1):
        if header_column([cells], columns):
            return InputError(
                f"{error}, or if row {number} is the header, delete the rows above it", code=error.code
            )
    return error


class Header:
    """The names of a table's columns, stripped and made distinct.

    Args:
        written: The header's cells.
        column: The text's column, which the header may spell in other case or with stray spaces.
        location: The file's name, for messages.

    Raises:
        InputError: If the header lacks that column or has it twice.
    """

    def __init__(self, written: Sequence[str], column: str, location: str) -> None:
        found = find_column(written, column)
        if found is None:
            raise no_such_column(location, column, written)
        if written.count(found) > 1:
            raise InputError(f"{location}: has two columns named {found!r}; rename one")
        self._is_named = [bool(name.strip()) for name in written]
        self.names: list[str] = []
        taken = {column}
        for number, cell in enumerate(written, 1):
            name = column if cell == found else _distinct(cell.strip(), number, taken)
            self.names.append(name)
            taken.add(name)

    def fields(self, cells: Sequence[str]) -> dict[str, str]:
        """Returns a row's cells by name.

        An empty cell with no name above it is left out. One beyond the header is named by its number.
        """
        columns = enumerate(zip_longest(self.names, self._is_named, cells), 1)
        return {
            f"column {number}" if name is None else name: cell or ""
            for number, (name, is_named, cell) in columns
            if cell or is_named
        }


def _distinct(name: str, number: int, taken: set[str]) -> str:
    """The second column of a name gets an underscore, and later ones their number too."""
    if name in taken:
        name += "_"
    while name in taken:
        name += str(number)
    return name
