"""A correction as a terminal shows it."""

import re
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SIGNS = {"missing": "+ {replacement}", "redundant": "- {original}"}


def show(record: Mapping[str, Any], column: str) -> None:
    """The text with its edits marked, then a line for each edit, which needs no colour."""
    console, source = Console(soft_wrap=True, highlight=False), record.get(column)
    text, line, position = source if isinstance(source, str) else "", Text(), 0
    for edit in record["edits"]:
        line.append(_printable(text[position : edit["start"]]))
        if not console.no_color and console.color_system:
            line.append(edit["original"], "dim strike")
        line.append(edit["replacement"], "bold red")
        position = edit["end"]
    console.print(line.append(_printable(text[position:])))
    for edit in record["edits"]:
        change = _SIGNS.get(edit["type"], "{original} → {replacement}").format(**edit)
        kind = edit["type"].replace("_", " ")
        console.print(Text(f"  {edit['start']:>4}  {change}  ({kind}, {edit['confidence']:.0%})", "dim"))


def _printable(text: str) -> str:
    """A file's escape codes must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
