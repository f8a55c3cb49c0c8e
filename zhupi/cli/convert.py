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
    from zhupi.models.description import check_model_destination
    from zhupi.steps.overwriting import refuse_replacing

    beside = checkpoint.parent
    files = labels or beside / "labels.txt", vocab or beside / "vocab.txt", config or beside / "config.json"
    refuse_replacing(output, [checkpoint, *files])
    check_model_destination(str(output), overwrite)
    from zhupi.gec.model.convert import convert_seq2edit

    convert_seq2edit(checkpoint, *files, output)
