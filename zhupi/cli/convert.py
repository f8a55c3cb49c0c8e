"""zhupi convert"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import options


def convert(
    checkpoint: Annotated[Path, Argument(help="The state dict, a .th file.")],
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    labels: Annotated[
        Path | None, Option(help="The list of tags. Default: labels.txt beside the checkpoint.")
    ] = None,
    vocab: Annotated[
        Path | None, Option(help="The encoder's vocabulary. Default: vocab.txt beside the checkpoint.")
    ] = None,
    config: Annotated[
        Path | None, Option(help="The encoder's configuration. Default: config.json beside the checkpoint.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Convert MuCGEC's seq2edit checkpoint into a zhupi model."""
    from zhupi.storage.outputs import MODEL, Output, refuse_replacing

    beside = checkpoint.parent
    files = labels or beside / "labels.txt", vocab or beside / "vocab.txt", config or beside / "config.json"
    refuse_replacing(output, [checkpoint, *files])
    model = Output(output, MODEL)
    model.check(overwrite)
    from zhupi.gec.model.convert import convert_seq2edit

    with model.replacing(overwrite) as folder:
        convert_seq2edit(checkpoint, *files, folder)
