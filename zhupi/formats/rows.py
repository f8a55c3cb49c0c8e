"""A row of a user's file, and the rules for its columns' names."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from zhupi.errors import InputError
from zhupi.formats.values import without_bad_bytes


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    place: str
    """The file and line, for messages."""
    error: str | None = None


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def find_column(names: Collection[str], column: str) -> str | None:
    """An exact match, else one in other letter case or with stray spaces."""
    return column if column in names else next((name for name in names if same_name(name, column)), None)


def no_such_column(location: str, column: str, names: Iterable[str]) -> InputError:
    listed = ", ".join(map(repr, names))[:200] or "none"
    return InputError(
        f"{location}: has no column {column!r} (its columns: {listed}); choose one with --column"
    )


def kept_name(name: str, added: Collection[str], names: Collection[str]) -> str:
    """What an input column is called in a result that has the fields `added`."""
    kept = name = without_bad_bytes(name)
    while kept in added or (kept != name and kept in names):
        kept = f"input_{kept}"
    return kept
