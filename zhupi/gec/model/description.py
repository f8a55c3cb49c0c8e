"""Finding a correction model, and reading its zhupi.json and config.json."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from zhupi.errors import InputError, ModelError
from zhupi.gec.settings import Decoding, Rounds, Share
from zhupi.models import hub
from zhupi.models.description import ModelDescription
from zhupi.settings import Settings
from zhupi.storage.versioned import read_json


class Scored(Settings):
    """The settings under which a model's scorer decides."""

    rounds: Rounds
    min_confidence: Share

    @property
    def decoding(self) -> Decoding:
        """The same, as decoding takes them."""
        return Decoding(is_scored=True, **self.model_dump())


class Description(ModelDescription):
    """A correction model's zhupi.json."""

    task: Literal["correct"] = "correct"
    decoding: Decoding = Decoding()
    spelling: Decoding | None = Field(default=None, exclude_if=lambda value: value is None)
    """The settings for `spelling_only`, once they have been tuned."""
    scored: Scored | None = Field(default=None, exclude_if=lambda value: value is None)
    """Present if the model has a scorer, which then decides in place of the thresholds above."""

    def thresholds_for(self, spelling_only: bool) -> Decoding:
        """Returns a mode's thresholds. Without any of its own, `spelling_only` takes the general ones."""
        return self.spelling if spelling_only and self.spelling else self.decoding

    def decoding_for(self, spelling_only: bool, by_thresholds: bool = False) -> Decoding:
        """Returns the scorer's settings, unless there is none or the thresholds are asked for."""
        if self.scored and not by_thresholds:
            return self.scored.decoding
        return self.thresholds_for(spelling_only)


read_description = Description.read


class Architecture(Settings):
    """The settings of a tagger's heads and loss, as stored under `tagger` in its config.json."""

    labels: tuple[str, ...] = ()
    """The linear head's tags. The tied head has `characters` instead, with their ids in the vocabulary."""
    characters: tuple[str, ...] = ()
    character_ids: tuple[int, ...] = ()
    decoupled: bool = False
    scale_attention: bool = True
    detection_classes: int = Field(default=2, ge=2)
    start_id: int
    end_id: int | None
    gamma: float = 0.0
    label_smoothing: float = 0.0
    detection_weight: float = 1.0
    dropout: float = 0.0


def read_architecture(folder: Path) -> Architecture:
    """Return the architecture of the corrector in `folder`.

    Raises `ZhupiError` if the folder is damaged or holds another kind of model.
    """
    read_description(folder)
    path = folder / "config.json"
    try:
        return Architecture.parse(read_json(path, ModelError).get("tagger"), f"{path}: tagger")
    except InputError as error:
        raise ModelError(str(error)) from None


def locate(model: str | Path) -> Path:
    """Return the local folder of `model`, which is a starter, a hub name, a path or a URI.

    Raises `ZhupiError` if it cannot be found.
    """
    return hub.locate(model, "correct")
