"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Option

SOME_ROWS_REJECTED = 3


class EngineName(StrEnum):
    auto = "auto"
    local = "local"
    ray = "ray"


Engine = Annotated[EngineName, Option(help="auto uses Ray for large input, or when an address is given.")]
Address = Annotated[str | None, Option(help="A Ray cluster to join. Default: RAY_ADDRESS.")]
Encoding = Annotated[str | None, Option(help="The input's encoding. Default: detected.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress or summary.")]
