"""How long-running work reports its progress. Only the CLI draws it."""

from typing import Protocol


class Progress(Protocol):
    """A callback that is told what is being done, and how many of `total` units are `done`.

    `total` is None if it is not known.
    """

    def __call__(self, label: str, done: int, total: int | None, note: str = "") -> None: ...


def silent(label: str, done: int, total: int | None, note: str = "") -> None:
    """Ignore a report of progress. This is the default `Progress`."""


def counted(number: int, noun: str) -> str:
    """Return `number` with `noun` in the singular or the plural, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
