"""zhupi score and zhupi m2"""

import json
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from zhupi.cli import options
from zhupi.cli.parsing import Commands
from zhupi.cli.score_table import Format, systems_table
from zhupi.errors import InputError
from zhupi.formats.destination import open_destination, refuse_uri
from zhupi.gec.scoring.annotate import MAX_CHARACTERS, Annotator
from zhupi.gec.scoring.compare import EDIT_TYPES, Mode
from zhupi.gec.scoring.files import read_hypotheses, read_pairs
from zhupi.gec.scoring.m2 import format_m2
from zhupi.gec.scoring.report import check_plot_name, compare_systems, plot_types, score_files
from zhupi.gec.scoring.score import score, warn_of_cut_offs, warn_of_traditional
from zhupi.gec.scoring.tables import SHA256, find_tables
from zhupi.storage.outputs import Output, refuse_replacing
from zhupi.storage.paths import lies_in

app = Typer(cls=Commands, help="Score predictions against references.", rich_markup_mode=None)

Tables = Annotated[
    str | None,
    Option(metavar="DIR", help="A folder with ChERRANT's two tables. By default, they are downloaded once."),
]
NoPunctuation = Annotated[bool, Option("--no-punctuation", help="Remove punctuation first, as FCGEC does.")]
MaxCharacters = Annotated[int, Option(min=1, help="The most characters on either side of a pair.")]


@app.command()
def gec(
    ref: Annotated[str, Option(metavar="FILE", help="References: parallel text, M2, FCGEC or CGED.")],
    hyp: Annotated[
        list[str],
        Option(
            metavar="FILE",
            help="Predictions: parallel text, M2, JSON Lines or one a line. Repeat it for a table of "
            "systems, each tested against the first.",
        ),
    ],
    name: Annotated[
        list[str] | None,
        Option(help="A system's name in the table. Give one for each --hyp. Default: its file."),
    ] = None,
    format: Annotated[
        Format | None, Option(help="How to print the scores. `markdown` and `latex` give a table of systems.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with rates as fractions.")] = False,
    mode: Annotated[Mode, Option(help="What must match. `sentence` is for spelling sets.")] = Mode.CORRECTION,
    beta: Annotated[float | None, Option(help="The β of F. Default: 0.5, and 1 for `sentence`.")] = None,
    no_punctuation: NoPunctuation = False,
    bootstrap: Annotated[bool, Option("--bootstrap", help="Add a 95% interval of F.")] = False,
    compare: Annotated[
        str | None,
        Option(metavar="FILE", help="Another system's predictions, to test the difference against."),
    ] = None,
    resamples: Annotated[
        int, Option(min=100, help="How many times the bootstrap resamples the rows.")
    ] = 1000,
    seed: Annotated[int, Option(min=0, help="The seed of the bootstrap.")] = 0,
    per_sentence: Annotated[
        str | None, Option(metavar="FILE", help="Write each row's result (JSON Lines).")
    ] = None,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Draw the error types (.png, .svg, .pdf).")
    ] = None,
    report: Annotated[
        str | None,
        Option(metavar="FILE.html", help="Write a page that shows the right, wrong and missed edits."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(help="Give it twice, if --ref leaves a doubt: the sentence's column, then the correction's."),
    ] = None,
    tables: Tables = None,
    encoding: options.Encoding = None,
    max_characters: MaxCharacters = MAX_CHARACTERS,
    overwrite: options.Overwrite = False,
) -> None:
    """Score corrections as ChERRANT does."""
    beta = mode.usual_beta if beta is None else beta
    if not 0 < beta < 1e6:
        raise InputError("--beta must be a number above 0")
    if as_json and format not in (None, Format.JSON):
        raise InputError(f"--json and --format {format} ask for two formats; give one")
    format = Format.JSON if as_json else format or Format.TEXT
    given = {"--plot": plot, "--per-sentence": per_sentence, "--report": report}
    is_table = len(hyp) > 1 or bool(name) or format in (Format.MARKDOWN, Format.LATEX)
    if is_table:
        _check_table(hyp, name, compare, given)
    outputs = {flag: output for flag, output in given.items() if output}
    for output in outputs.values():
        _refuse_replacing(output, tables, ref, *hyp, compare)
    for one, other in combinations(outputs, 2):
        if lies_in(outputs[other], outputs[one]):
            raise InputError(f"{outputs[one]}: is given for both {one} and {other}; name two files")
    if plot:
        refuse_uri(plot)
        check_plot_name(Path(plot))
    if report and not report.lower().endswith((".html", ".htm")):
        raise InputError(f"{report}: a report's name ends in .html")
    for output in outputs.values():
        Output(output).check(overwrite)
    annotator = Annotator(find_tables(tables), not no_punctuation, max_characters)
    columns = options.two_columns(column)
    if is_table:
        references = read_pairs(ref, annotator, encoding, columns)
        warn_of_traditional(references, ref)
        scores = [
            score(read_hypotheses(file, references, annotator, encoding), references, annotator, mode, beta)
            for file in hyp
        ]
        systems = compare_systems(list(zip(name or hyp, scores, strict=True)), references, resamples, seed)
        print(json.dumps(systems, indent=2) if format is Format.JSON else systems_table(systems, format))
        return
    scored = score_files(ref, hyp[0], annotator, mode, beta, compare, encoding, columns)
    summary = scored.report(resamples if bootstrap or compare else None, seed)
    if per_sentence:
        with open_destination(per_sentence) as stream:
            stream.writelines(line.encode() for line in scored.sentence_lines())
    if plot:
        plot_types({"References": scored.references, "Predictions": scored.hypotheses}, Path(plot))
    if report:
        from zhupi.gec.scoring.page import Files, render_page

        with open_destination(report) as stream:
            stream.write(render_page(scored, summary, mode, Files(ref, hyp[0], compare)).encode())
    print(json.dumps(summary, indent=2) if format is Format.JSON else _table(summary))


def m2(
    file: Annotated[str, Argument(metavar="FILE", help="id<TAB>source<TAB>target..., pairs, or JSON.")],
    output: Annotated[str | None, Option("--output", "-o", help="Default: standard output.")] = None,
    no_punctuation: NoPunctuation = False,
    column: options.PairColumns = None,
    tables: Tables = None,
    encoding: options.Encoding = None,
    max_characters: MaxCharacters = MAX_CHARACTERS,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn sentence pairs into M2 edits, as ChERRANT does."""
    _refuse_replacing(output, tables, file)
    Output(output or "-").check(overwrite)
    annotator = Annotator(find_tables(tables), not no_punctuation, max_characters)
    sentences = read_pairs(file, annotator, encoding, options.two_columns(column))
    warn_of_cut_offs(sentences)
    warn_of_traditional(sentences, file)
    with open_destination(output) as stream:
        stream.writelines(format_m2(sentence).encode() for sentence in sentences)


def _check_table(
    files: list[str], names: list[str] | None, compare: str | None, outputs: Mapping[str, str | None]
) -> None:
    if names and len(names) != len(files):
        raise InputError(f"{len(files)} --hyp and {len(names)} --name; give one name for each, or none")
    if compare:
        raise InputError("a table of systems takes no --compare; give that file as the first --hyp")
    for flag, output in outputs.items():
        if output:
            raise InputError(f"a table of systems takes no {flag}; run that for one --hyp, as text or JSON")


def _refuse_replacing(output: str | None, tables: str | None, *inputs: str | None) -> None:
    refuse_replacing(output, [*inputs, *(Path(tables, name) for name in SHA256 if tables)])


def _table(report: Mapping[str, Any]) -> str:
    f_name = f"F{report['beta']:g}"
    lines = [f"{'':<14}{'TP':>7}{'FP':>7}{'FN':>7}{'Prec':>8}{'Rec':>8}{f_name:>8}"]
    rows = {EDIT_TYPES.get(kind, kind).replace("_", " "): row for kind, row in report["by_type"].items()}
    for name, row in (rows | {"all": report}).items():
        counts = "".join(f"{row[key]:>7}" for key in ("tp", "fp", "fn"))
        lines.append(
            f"{name:<14}{counts}" + "".join(f"{row[key]:>8.4f}" for key in ("precision", "recall", "f"))
        )
    lines.append("")
    if interval := report.get("interval"):
        lines.append(f"95% interval of {f_name}: {interval['low']:.4f} to {interval['high']:.4f}")
    if test := report.get("comparison"):
        lines.append(
            f"The other system has {test['other']['f']:.4f}. Difference {test['difference']:+.4f} "
            f"({test['interval']['low']:+.4f} to {test['interval']['high']:+.4f}), p = {test['p_value']:.3f}"
        )
    return "\n".join([*lines, report["signature"]])
