"""Rated words as a terminal shows them."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from zhupi.cli.display import printable
from zhupi.formats.rows import value_in

_STYLES = {"easy": "green", "medium": "bold yellow", "hard": "bold red"}


def show(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """The text coloured by band, then its words that are not easy, in a list that needs no colour."""
    console, source = Console(soft_wrap=True, highlight=False), value_in(record, *columns)
    text, words, line, position = source if isinstance(source, str) else "", record["words"], Text(), 0
    for word in words:
        line.append(printable(text[position : word["start"]]))
        line.append(printable(word["word"]), _STYLES[word["band"]])
        position = word["end"]
    console.print(line.append(printable(text[position:])))
    listed: dict[str, Any] = {}
    for word in sorted(words, key=lambda word: -word["score"]):
        if word["band"] != "easy" or len(words) == 1:
            listed.setdefault(printable(word["word"]), word)
    width = max(map(cell_len, listed), default=0)
    for written, word in listed.items():
        label = (f"  {word['band']:<6}  {word['score']:.2f}  {written}", _STYLES[word["band"]])
        console.print(Text.assemble(label, " " * (width - cell_len(written) + 2), word["reading"] or ""))
    if words:
        counts = ": {easy} easy, {medium} medium, {hard} hard, mean {mean_score:.2f}".format(
            **record["summary"]
        )
        caveat = f" ({record['caveat']})" if record["caveat"] else ""
        console.print(Text(f"  {record['variety'].title()}{counts if words[1:] else ''}{caveat}", "dim"))
