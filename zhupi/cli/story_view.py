"""An explanation or a choice as a terminal shows it. Every mark also reads without colour."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from zhupi.cli.display import printable


def show_explanation(record: Mapping[str, Any], columns: Sequence[str]) -> None:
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
    obs1, obs2, *hypotheses = (record.get(column) for column in columns)
    _line("obs1", obs1)
    for number, hypothesis in enumerate(hypotheses, 1):
        if number == record["choice"]:
            _line(f"→ hyp{number}", f"{hypothesis}  ({record['probability']:.0%})", "bold red")
        else:
            _line(f"hyp{number}", hypothesis, "dim")
    _line("obs2", obs2)
    if record["error"]:
        _line("error", record["error"], "bold red")
    print()


def _line(label: str, value: Any, style: str = "") -> None:
    text = Text(f"{label:>8}  ", "dim" if style == "dim" else "")
    Console(soft_wrap=True, highlight=False).print(text.append(printable(str(value or "")), style))
