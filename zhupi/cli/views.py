"""Results as a terminal shows them. Every mark can also be read without colour."""

from collections.abc import Mapping, Sequence
from itertools import groupby, zip_longest
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from zhupi.cli.display import printable
from zhupi.formats.rows import value_in
from zhupi.gec.feedback.explanations import explanation
from zhupi.gec.feedback.words import by_word
from zhupi.gec.records import Edit


def show_correction(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Print the record's text with its edits marked, and then a line for each edit, by whole word."""
    console = Console(soft_wrap=True, highlight=False)
    source = record.get(columns[0])
    text = source if isinstance(source, str) else ""
    line = Text()
    position = 0
    for edit in record["edits"]:
        line.append(printable(text[position : edit["start"]]))
        if not console.no_color and console.color_system:
            line.append(printable(edit["original"]), "dim strike")
            line.append(printable(edit["replacement"]), "bold red")
        else:
            line.append(f"[{_change(edit['original'], edit['replacement'], space='')}]")
        position = edit["end"]
    console.print(line.append(printable(text[position:])))
    for edit, _, _ in by_word(text, [Edit(**edit) for edit in record["edits"]]):
        kinds = [edit.type.replace("_", " "), explanation(edit.category, "en").name.lower()]
        source = f"rule {edit.rule}" if edit.rule else f"{edit.confidence:.0%}"
        about = ", ".join(dict.fromkeys([*kinds[: 1 + (edit.category != "other")], source]))
        console.print(
            Text(f"  {edit.start:>4}  {_change(edit.original, edit.replacement)}  ({about})", "dim")
        )


def _change(original: str, replacement: str, space: str = " ") -> str:
    if original and replacement:
        return printable(space.join([original, "→", replacement]))
    return printable(space.join(["-", original] if original else ["+", replacement]))


_STYLES = {"easy": "green", "medium": "bold yellow", "hard": "bold red"}


def show_rating(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Print the record's text coloured by band, and then a list of the words that are not easy."""
    console = Console(soft_wrap=True, highlight=False)
    source = value_in(record, *columns)
    text = source if isinstance(source, str) else ""
    words = record["words"]
    line = Text()
    position = 0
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


def show_explanation(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Print the record's hypothesis between its observations, and then its facts and candidates."""
    obs1, obs2 = (record.get(column) for column in columns)
    _line("obs1", obs1)
    _line("error" if record["error"] else "so", record["error"] or record["hypothesis"], "bold red")
    _line("obs2", obs2)
    if record["all_rejected"]:
        _line("note", "every candidate contradicts an observation; this one does so least", "yellow")
    for fact in record["facts"]:
        _line("fact", f"{fact['observation']} {fact['relation']:<9} {fact['text']}", "dim")
    for candidate in record["candidates"]:
        against = " and ".join(name for name in ("obs1", "obs2") if candidate[f"contradicts_{name}"])
        reason = f"  (contradicts {against})" if against else ""
        _line(
            "kept" if candidate["kept"] else "rejected",
            f"{candidate['score']:.2f}  {candidate['text']}{reason}",
            "dim",
        )
    print()


def show_choice(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Print the record's hypotheses between its observations, with their probabilities and the choice."""
    obs1, obs2, *hypotheses = (record.get(column) for column in columns)
    _line("obs1", obs1)
    for number, (hypothesis, probability) in enumerate(zip_longest(hypotheses, record["probabilities"]), 1):
        text = hypothesis if probability is None else f"{hypothesis}  ({probability:.0%})"
        if number == record["choice"]:
            _line(f"→ hyp{number}", text, "bold red")
        elif text or number <= 2:
            _line(f"hyp{number}", text, "dim")
    _line("obs2", obs2)
    if record["error"]:
        _line("error", record["error"], "bold red")
    print()


def show_facts(record: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Print the record's sentence, and then a line of facts for each relation."""
    _line("text", record.get(columns[0]), "bold")
    for relation, facts in groupby(record["facts"], lambda fact: fact["relation"]):
        _line(relation, "; ".join(fact["text"] for fact in facts))
    if record["error"]:
        _line("error", record["error"], "bold red")
    print()


def _line(label: str, value: Any, style: str = "") -> None:
    text = Text(f"{label:>8}  ", "dim" if style == "dim" else "")
    Console(soft_wrap=True, highlight=False).print(text.append(printable(str(value or "")), style))
