"""A correction as a terminal shows it."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from zhupi.cli.display import printable

_SIGNS = {"missing": "+ {replacement}", "redundant": "- {original}"}


def show(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """The text with its edits marked, then a line for each edit, which needs no colour."""
    console, source = Console(soft_wrap=True, highlight=False), record.get(columns[0])
    text, line, position = source if isinstance(source, str) else "", Text(), 0
    for edit in record["edits"]:
        line.append(printable(text[position : edit["start"]]))
        if not console.no_color and console.color_system:
            line.append(edit["original"], "dim strike")
        line.append(edit["replacement"], "bold red")
        position = edit["end"]
    console.print(line.append(printable(text[position:])))
    for edit in record["edits"]:
        change = _SIGNS.get(edit["type"], "{original} → {replacement}").format(**edit)
        kind = edit["type"].replace("_", " ")
        console.print(Text(f"  {edit['start']:>4}  {change}  ({kind}, {edit['confidence']:.0%})", "dim"))
