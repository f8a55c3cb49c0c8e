"""Training a rater on extracted features.

Only the training split is used to fit it and to choose its layer.
"""

from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from zhupi import __version__
from zhupi.complexity.extraction import Extracted
from zhupi.complexity.folder import Bands, RaterDescription, save_regressor
from zhupi.complexity.metrics import FOLDS, Metrics, as_cells, measure, over_word_folds
from zhupi.complexity.records import Scale, rescale
from zhupi.complexity.regressor import LOG_OFFSET, Kernel, Regressor, as_inputs
from zhupi.errors import InputError
from zhupi.progress import Progress, silent
from zhupi.settings import FolderName, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json
from zhupi.training.card import file_names, metadata, model_name

_MAX_ROWS = 20_000
"""Memory sets this limit, as the kernel matrix has a number for every pair of rows."""


class FitSettings(Settings):
    """The settings of `complexity.train`."""

    features: FolderName
    output: str
    kernel: Kernel = Kernel()
    frequency_prior: float = Field(default=0.025, ge=0)
    alpha: float = Field(default=1.5, gt=0)
    medium_from: float = Field(default=0.75, gt=0, lt=1)
    hard_from: float = Field(default=0.9, gt=0, lt=1)
    """The bands begin at these quantiles of the training ratings."""

    @model_validator(mode="after")
    def _bands_in_order(self) -> Self:
        if self.medium_from >= self.hard_from:
            raise ValueError("medium_from must be under hard_from")
        return self


def fit(inputs: np.ndarray, scores: np.ndarray, scale: Scale, settings: FitSettings) -> Regressor:
    """Return a regressor fitted to `inputs` and their `scores`, which are on `scale`.

    It predicts a logarithm, as most ratings are near the lowest score and a few lie far above it.
    """
    from sklearn.kernel_ridge import KernelRidge

    centre = inputs.mean(0)
    spread = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(0), 1).astype(np.float32)
    # Rounded as they will be stored.
    anchors = ((inputs - centre) / spread).astype(np.float16).astype(np.float32)
    similarity = settings.kernel.between(anchors, anchors)
    targets = np.log(rescale(scores, scale, "zero-to-one").clip(0) + LOG_OFFSET)
    ridge = KernelRidge(alpha=settings.alpha, kernel="precomputed").fit(similarity, targets - targets.mean())
    # Duan's smearing, so that the prediction is the ratings' mean and not their geometric mean.
    intercept = np.log(np.exp(targets - ridge.predict(similarity)).mean(keepdims=True))
    arrays = (centre, spread, anchors, ridge.dual_coef_.astype(np.float32), intercept.astype(np.float32))
    return Regressor(settings.kernel, settings.frequency_prior, scale, *arrays)


def train(settings: FitSettings, progress: Progress = silent) -> dict[str, Any]:
    """Choose the best layer, fit a rater, write its folder, and return its scores.

    Raises `InputError` if the features have too many rows or too few different words.
    """
    data = Extracted(settings.features)
    rows = np.flatnonzero(data.splits == "train")
    layers = data.report["layers"]
    scale = data.report["scale"]
    if len(data.scores) > _MAX_ROWS:
        raise InputError(f"{settings.features}: has over {_MAX_ROWS:,} rows, which is the limit; use a part")

    def on_folds(layer: int, chosen: np.ndarray) -> Metrics:
        inputs = as_inputs(data.features, data.vectors(layer))
        return over_word_folds(
            chosen,
            data.words,
            data.scores,
            lambda seen, new: fit(inputs[seen], data.scores[seen], scale, settings).predict(inputs[new]),
        )

    tried = {}
    for done, layer in enumerate(layers):
        progress("Trying layers", done, len(layers))
        tried[layer] = on_folds(layer, rows)
    layer = min(tried, key=lambda layer: tried[layer]["mae"] or 0)
    inputs = as_inputs(data.features, data.vectors(layer))
    regressor = fit(inputs[rows], data.scores[rows], scale, settings)
    held_out = {name: data.splits == name for name in ("dev", "test") if name in data.splits}
    scores = {name: measure(data.scores[on], regressor.predict(inputs[on])) for name, on in held_out.items()}
    scores["folds"] = on_folds(layer, np.arange(len(data.scores)))
    medium, hard = np.quantile(data.scores[rows], [settings.medium_from, settings.hard_from]).round(3)
    description = RaterDescription(
        base_sums=data.report["encoder_sums"],
        encoder=data.report["encoder"],
        layer=layer,
        kernel=settings.kernel,
        frequency_prior=settings.frequency_prior,
        scale=scale,
        bands=Bands(medium=medium, hard=hard),
        varieties=tuple(dict.fromkeys(data.varieties[rows].tolist())),
    )
    report = {"format_version": 1, "layer": layer, "rows": len(rows), **scores, "layers_on_training": tried}
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        save_regressor(regressor, scratch)
        description.write(scratch)
        write_json(scratch / "scores.json", report)
        (scratch / "README.md").write_text(_card(description, data, len(rows), scores), encoding="utf-8")
    return report


def _card(model: RaterDescription, data: Extracted, rows: int, scores: dict[str, Metrics]) -> str:
    titles = {"dev": "Dev split", "test": "Test split", "folds": f"{FOLDS} word-disjoint folds of all rows"}
    encoder = model_name(model.encoder)
    files = file_names(data.report["read"])
    lines = [
        metadata("zh", model.encoder),
        "# A zhupi rater of lexical complexity",
        "",
        f"Kernel ridge regression over word features and layer {model.layer} of `{encoder}`,",
        f"trained with zhupi {__version__} on {rows:,} rows of {files}.",
        "Use it with `zhupi complexity --model FOLDER`. The terms of its training data apply to it.",
        "",
        f"Its scale is `{model.scale}`. A word is medium from {model.bands.medium:g}, and hard from "
        f"{model.bands.hard:g}.",
        "",
        "| | MAE | R² | Spearman |",
        "|---|---|---|---|",
    ]
    rows_of_table = [f"| {titles[name]} | {' | '.join(as_cells(found))} |" for name, found in scores.items()]
    return "\n".join([*lines, *rows_of_table, ""])
