"""How long work tells its caller where it stands. Only the CLI draws it."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, label: str, done: int, total: int | None, note: str = "") -> None: ...


def silent(label: str, done: int, total: int | None, note: str = "") -> None:
    """The progress of a caller who shows none."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
