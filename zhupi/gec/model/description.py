"""zhupi.json: what makes a folder a zhupi model. Reading it needs no torch."""

from pathlib import Path
from typing import Literal

from zhupi.errors import InputError, ModelError
from zhupi.formats.destination import check_destination
from zhupi.gec.settings import Decoding
from zhupi.hub import STARTERS, fetch
from zhupi.settings import Settings
from zhupi.storage import read_versioned, write_json

DESCRIPTION = "zhupi.json"
FORMAT_VERSION = 1
STARTER = "starter"


class Description(Settings):
    format_version: int = FORMAT_VERSION
    task: Literal["correct"] = "correct"
    decoding: Decoding = Decoding()
    base_sums: tuple[float, ...] = ()
    """For an adapter: sums over some of its base's weights, to notice another base under the same name."""

    def write(self, folder: Path) -> None:
        write_json(folder / DESCRIPTION, self.model_dump(mode="json"))


def locate(model: str | Path) -> Path:
    return STARTERS / "correct" if model == STARTER else fetch(model)


def portable_name(model: str | Path) -> str:
    """A name for the model that means the same from any working folder."""
    return str(Path(model).resolve()) if model != STARTER and Path(model).exists() else str(model)


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION
    if not path.exists():
        raise ModelError(
            f"{folder}: not a zhupi correction model, as it has no {DESCRIPTION}; "
            "train one with `zhupi run`, or convert one with `zhupi convert`"
        )
    try:
        return Description.parse(read_versioned(path, FORMAT_VERSION, ModelError), str(path))
    except InputError as error:
        raise ModelError(str(error)) from None


def check_model_destination(output: str, overwrite: bool) -> None:
    """Even --overwrite replaces no folder but a model's."""
    check_destination(output, overwrite, folder=True)
    if Path(output).exists() and any(Path(output).iterdir()) and not (Path(output) / DESCRIPTION).exists():
        raise InputError(f"{output}: holds something other than a zhupi model; choose another output")
