"""The table of systems that `zhupi score gec` prints: as text, Markdown or LaTeX."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from rich.cells import cell_len

from zhupi.cli.display import printable

_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&~$^{}#@:]|(?<=www)\.", re.IGNORECASE)
_LATEX_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    # At the start of a row, the command before it would take these as its options.
    | {mark: "{" + mark + "}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Format(StrEnum):
    """How the scores are printed."""

    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"
    JSON = "json"


def systems_table(report: Mapping[str, Any], format: Format) -> str:
    """Return a report of `compare_systems` as a table. Markdown and LaTeX have percentages."""
    rows = _cells(report["systems"], as_percent=format is not Format.TEXT)
    write = {Format.TEXT: _text, Format.MARKDOWN: _markdown, Format.LATEX: _latex}[format]
    return "\n".join(write(rows, report["signature"]))


def _cells(systems: list[dict[str, Any]], as_percent: bool) -> list[list[str]]:
    def rate(value: float, sign: str = "") -> str:
        return f"{100 * value:{sign}.2f}" if as_percent else f"{value:{sign}.4f}"

    def span(interval: Mapping[str, float], sign: str = "") -> str:
        return f"{rate(interval['low'], sign)} to {rate(interval['high'], sign)}"

    header = ["System", "TP", "FP", "FN", "Prec", "Rec", f"F{systems[0]['beta']:g}", "95% interval"]
    if len(systems) > 1:
        header += ["Difference", "95% interval", "p"]
    rows = [header]
    for system in systems:
        row = [" ".join(printable(system["name"]).split())]
        row += [str(system[key]) for key in ("tp", "fp", "fn")]
        row += [rate(system[key]) for key in ("precision", "recall", "f")]
        row.append(span(system["interval"]))
        if test := system["comparison"]:
            p_value = "<0.001" if test["p_value"] < 0.001 else f"{test['p_value']:.3f}"
            row += [rate(test["difference"], "+"), span(test["interval"], "+"), p_value]
        rows.append(row + [""] * (len(header) - len(row)))
    return rows


def _text(rows: list[list[str]], signature: str) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        cells = [name + " " * (widths[0] - cell_len(name)), *map(str.rjust, figures, widths[1:])]
        lines.append("  ".join(cells).rstrip())
    return [*lines, "", signature]


def _markdown(rows: list[list[str]], signature: str) -> list[str]:
    lines = []
    for name, *figures in rows:
        cells = [_MARKDOWN_SPECIALS.sub(r"\\\g<0>", name), *figures]
        lines.append(f"| {' | '.join(cells)} |")
    rule = "|---|" + "---:|" * (len(rows[0]) - 1)
    return [lines[0], rule, *lines[1:], "", f"`{signature}`"]


def _latex(rows: list[list[str]], signature: str) -> list[str]:
    lines = []
    for row in rows:
        name, *figures = (cell.translate(_LATEX_ESCAPES) for cell in row)
        # TeX would join two hyphens into a dash, and set a minus as a hyphen.
        cells = [re.sub("-(?=-)", "-{}", name), *(figure.replace("-", "$-$") for figure in figures)]
        lines.append(" & ".join(cells) + r" \\")
    begin = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    body = [r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
    return [f"% {signature}", begin, *body, r"\end{tabular}"]
