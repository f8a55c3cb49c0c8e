"""The search for decoding settings on a dev set: the paper's inference tweaking."""

import shutil
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from zhupi.errors import InputError, ZhupiError
from zhupi.gec.corrector import load_predictor
from zhupi.gec.decode import correct_texts
from zhupi.gec.evaluation import DevSet, DevSettings, changed_share
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.records import Correction, apply_edits
from zhupi.gec.refine import Predict, Prediction
from zhupi.gec.settings import Corpus, Decoding, KeepBias, Share
from zhupi.models.memo import Memo
from zhupi.progress import Progress, silent
from zhupi.settings import FloatPrecision, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json

TUNING = "tuning.json"
FORMAT_VERSION = 1


class TuneSettings(Settings):
    model: str
    output: str
    dev: DevSettings
    device: str = "auto"
    precision: FloatPrecision = "auto"
    keep_bias: tuple[KeepBias, ...] = Field(default=(0, -0.4, -0.2, 0.2), min_length=1)
    min_error_probability: tuple[Share, ...] = Field(default=(0, 0.3, 0.4, 0.5), min_length=1)
    min_confidence: tuple[Share, ...] = Field(default=(0,), min_length=1)
    min_precision: Share = 0
    clean: Corpus | None = None
    """Correct sentences, of which the chosen settings may change at most `max_clean_changed`."""
    max_clean_changed: Share = 0.1


def remembering(predict: Predict, lowest_keep_bias: float) -> Predict:
    """Every setting starts from the same sentences, and most go on to the same ones."""
    memo = Memo[tuple[str, ...], Prediction](sys.maxsize)
    return lambda sentences, _: memo.get(sentences, lambda new: predict(new, lowest_keep_bias))


def tune(settings: TuneSettings, progress: Progress = silent) -> dict[str, Any]:
    """Copy the model with the best settings as its own, and return the trial that chose them."""
    folder = locate(settings.model)
    description = read_description(folder)
    decoding = description.decoding
    dev = DevSet(settings.dev)
    predict = load_predictor(settings.model, settings.device, settings.precision)
    trials = search(settings, dev, predict, decoding, progress)
    best = choose(trials, settings)
    with replacing(Path(settings.output)) as scratch:
        shutil.copytree(folder, scratch, copy_function=shutil.copyfile)
        description.updated("", decoding=decoding.updated("", **best["decoding"])).write(scratch)
        write_json(scratch / TUNING, {"format_version": FORMAT_VERSION, "best": best, "trials": trials})
        with (scratch / "README.md").open("a", encoding="utf-8") as card:
            card.write(
                f"\nIts decoding settings were chosen on {Path(settings.dev.path).name}: see {TUNING}.\n"
            )
    return best


def search(
    settings: TuneSettings, dev: DevSet, predict: Predict, decoding: Decoding, progress: Progress = silent
) -> list[dict[str, Any]]:
    clean = [example.source for example in settings.clean.read()] if settings.clean else []
    if settings.clean and not clean:
        raise InputError(f"{settings.clean.path}: holds no sentences")
    texts, predict, trials = dev.sources + clean, remembering(predict, min(settings.keep_bias)), []
    grid = list(product(settings.keep_bias, settings.min_error_probability))
    for done, (keep_bias, error_probability) in enumerate(grid):
        progress("Tuning", done, len(grid))
        tried = {"keep_bias": keep_bias, "min_error_probability": error_probability}
        results = correct_texts(texts, predict, decoding.updated("", **tried, min_confidence=0))
        for confidence in settings.min_confidence:
            corrected = [_surer_than(confidence, *pair) for pair in zip(texts, results, strict=True)]
            trial = {
                "decoding": tried | {"min_confidence": confidence},
                **dev.score(corrected[: len(dev.sources)]),
            }
            trials.append(
                trial | {"clean_changed": changed_share(clean, corrected[-len(clean) :])} if clean else trial
            )
    progress("Tuning", len(grid), len(grid))
    return trials


def choose(trials: Sequence[dict[str, Any]], settings: TuneSettings) -> dict[str, Any]:
    """The best F0.5 within the limits; on a tie, the first."""
    allowed = [
        trial
        for trial in trials
        if trial["precision"] >= settings.min_precision
        and trial.get("clean_changed", 0) <= settings.max_clean_changed
    ]
    if not allowed:
        best = max(trials, key=lambda trial: trial["precision"])
        raise ZhupiError(
            f"no setting meets min_precision and max_clean_changed (the most precise: {best}); widen the grid"
        )
    return max(allowed, key=lambda trial: trial["f05"])


def _surer_than(confidence: float, text: str, result: Correction) -> str:
    return apply_edits(text, [edit for edit in result.edits if edit.confidence >= confidence])
