"""A workbook's sheet as text, whichever library has read it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

Cells = list[str | None]
"""A row, up to its last value. None stands for a formula whose value was not saved."""


class Sheet(NamedTuple):
    """A worksheet, whose rows are read only when they are asked for. They begin at A1."""

    title: str
    is_visible: bool
    rows: Iterator[Cells]


def cell_text(value: Any) -> str:
    """Returns a cell's value as a CSV file of its sheet would hold it."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() and abs(value) <= 2**53:
        return str(int(value))
    return f"{value:.15g}"
