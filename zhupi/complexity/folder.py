"""A rater's folder: its arrays in safetensors, and a description that names its encoder."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from zhupi.complexity.records import Band, Scale, Variety
from zhupi.complexity.regressor import FEATURES, Kernel, Regressor
from zhupi.errors import ModelError, first_line
from zhupi.models.description import ModelDescription, check_weights, record_weights
from zhupi.settings import Settings

_WEIGHTS = "regressor.safetensors"


class Bands(Settings):
    """The scores at which the bands `medium` and `hard` begin."""

    medium: float
    hard: float

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.medium > self.hard:
            raise ValueError("medium must not be above hard")
        return self

    def of(self, score: float) -> Band:
        """Return the band that `score` falls in."""
        return "hard" if score >= self.hard else "medium" if score >= self.medium else "easy"


class RaterDescription(ModelDescription):
    """A rater's zhupi.json: its encoder and layer, its kernel, its scale and its bands."""

    task: Literal["complexity"] = "complexity"
    encoder: str
    layer: int = Field(ge=0)
    kernel: Kernel
    frequency_prior: float
    scale: Scale
    bands: Bands
    varieties: tuple[Variety, ...]
    """The varieties whose ratings it was trained on."""


def save_regressor(regressor: Regressor, folder: Path) -> None:
    """Write the regressor's arrays into `folder`, with the anchors in float16."""
    arrays = {name: array for name, array in vars(regressor).items() if isinstance(array, np.ndarray)}
    (folder / _WEIGHTS).write_bytes(save(arrays | {"anchors": regressor.anchors.astype(np.float16)}))
    record_weights(folder)


def load_regressor(folder: Path, description: RaterDescription, vector_width: int) -> Regressor:
    """Return the regressor in `folder`, for an encoder whose vectors have `vector_width` numbers.

    Raises `ModelError` if the file is damaged or an array has the wrong shape.
    """
    path = folder / _WEIGHTS
    width = len(FEATURES) + vector_width
    try:
        arrays = load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: cannot be read ({first_line(error)}); restore the file") from None
    rows = max(arrays["weights"].size, 1) if "weights" in arrays else 1
    shapes = {
        "weights": (rows,),
        "anchors": (rows, width),
        "centre": (width,),
        "spread": (width,),
        "intercept": (1,),
    }
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
            raise ModelError(f"{path}: lacks a sound array {name} of shape {list(shape)}; restore the file")
    check_weights(folder)
    loaded = {name: arrays[name].astype(np.float32) for name in shapes}
    return Regressor(description.kernel, description.frequency_prior, description.scale, **loaded)
