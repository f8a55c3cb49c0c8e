"""Finding a correction model, and reading its zhupi.json."""

from pathlib import Path
from typing import Literal

from zhupi import hub
from zhupi.gec.settings import Decoding
from zhupi.training.description import ModelDescription


class Description(ModelDescription):
    task: Literal["correct"] = "correct"
    decoding: Decoding = Decoding()


read_description = Description.read


def locate(model: str | Path) -> Path:
    return hub.locate(model, "correct")
