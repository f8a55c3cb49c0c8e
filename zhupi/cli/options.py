"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from zhupi.errors import InputError

SOME_ROWS_REJECTED = 3


class EngineName(StrEnum):
    """The values of `--engine`."""

    auto = "auto"
    local = "local"
    ray = "ray"


class VarietyName(StrEnum):
    """The values of `--variety`."""

    auto = "auto"
    mandarin = "mandarin"
    cantonese = "cantonese"


Inputs = Annotated[
    list[str] | None,
    Argument(metavar="INPUT", help="Files, folders, globs or URIs. Use - for standard input."),
]
Output = Annotated[
    str | None,
    Option(
        "--output", "-o", help="The file to write, whose extension picks the format, or FOLDER/ for shards."
    ),
]
Model = Annotated[str | None, Option(help="A model's folder or hub name. Default: the starter model.")]
Variety = Annotated[VarietyName, Option(help="The variety of Chinese. auto detects it for each text.")]
Device = Annotated[str, Option(help="What runs the model: auto, cpu, cuda or cuda:N.")]
Precision = Annotated[
    str | None,
    Option(help="auto (bf16 on a GPU, and int8 for a tagger on a CPU), fp32, bf16 or int8."),
]
MaxCharacters = Annotated[int | None, Option(min=1, help="Reject a row that is longer. Default: 200,000.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
MaxJsonDepth = Annotated[int | None, Option(min=1, help="Reject JSON that is nested deeper. Default: 64.")]
Engine = Annotated[
    EngineName, Option(help="Where the work runs. auto uses Ray for large input, or if an address is given.")
]
Address = Annotated[str | None, Option(help="The address of a Ray cluster to use. Default: RAY_ADDRESS.")]
Encoding = Annotated[
    str | None, Option(help="The encoding of any text file whose own is unclear, such as gb18030 or cp950.")
]
JoinLines = Annotated[
    bool,
    Option("--join-lines", help="In a hard-wrapped text file, let sentences run across the line breaks."),
]
PairColumns = Annotated[
    list[str] | None,
    Option(help="Give it twice: the sentence's column, then the correction's, by name or number."),
]
Sample = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Run N rows drawn from the whole input, and estimate the whole run."),
]
Seed = Annotated[int | None, Option(help="Picks the rows of --sample. Default: 0.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress or summary.")]


def two_columns(column: list[str] | None) -> tuple[str, str] | None:
    """Returns the values of `PairColumns`. Raises `InputError` unless there are two, or none."""
    if not column:
        return None
    if not len(column) == len(set(column)) == 2:
        raise InputError("give --column twice: first for the sentences, then for their corrections")
    return column[0], column[1]
