"""The search for decoding settings on a dev set: the paper's inference tweaking."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

from pydantic import Field

from zhupi.chinese.alike import are_alike
from zhupi.errors import InputError, ZhupiError
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.refine import Predict, Prediction
from zhupi.gec.correct.scorer import SCORER
from zhupi.gec.corrector import load_predictor
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.model.tags import differences
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR, Example
from zhupi.gec.settings import Corpus, Decoding, KeepBias, Rounds, Share
from zhupi.gec.train.evaluation import DevSet, DevSettings, changed_share
from zhupi.models.memo import Memo
from zhupi.progress import Progress, silent
from zhupi.settings import DeviceName, FloatPrecision, ModelName, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json

TUNING = "tuning.json"
SPELLING_TUNING = "tuning-spelling.json"
FORMAT_VERSION = 1
_SAMPLED_PAIRS = 10_000


class SpellingGrid(Settings):
    """The thresholds to try instead if nearly all the errors in `pairs` are characters that are alike.

    The model then makes no other kind of edit. Few characters are like the one that was typed, so far lower
    probabilities are worth acting on.
    """

    pairs: Corpus
    min_share: Share = 0.75
    """How many of the errors must be a character that sounds or looks like the right one."""
    keep_bias: tuple[KeepBias, ...] = Field(min_length=1)
    min_error_probability: tuple[Share, ...] = Field(default=(0,), min_length=1)
    min_confidence: tuple[Share, ...] = Field(min_length=1)


class TuneSettings(Settings):
    """The settings of the step `gec.tune`. It tries every combination of the three thresholds."""

    model: ModelName
    output: str
    dev: DevSettings
    device: DeviceName = "auto"
    precision: FloatPrecision = "auto"
    keep_bias: tuple[KeepBias, ...] = Field(default=(0, -0.4, -0.2, 0.2), min_length=1)
    min_error_probability: tuple[Share, ...] = Field(default=(0, 0.3, 0.4, 0.5), min_length=1)
    min_confidence: tuple[Share, ...] = Field(default=(0,), min_length=1)
    min_precision: Share = 0
    clean: Corpus | None = None
    """Correct sentences, of which the chosen settings may change at most `max_clean_changed`."""
    max_clean_changed: Share = 0.1
    rounds: Rounds | None = None
    """The rounds to tune with and to store. Unless given, the model's own."""
    spelling_only: bool = False
    """Tune the thresholds of `--spelling-only`, by F1 over whole sentences, and leave the others."""
    if_spelling: SpellingGrid | None = None
    """Other thresholds, for a field whose errors are nearly all misspellings."""

    @property
    def metric(self) -> str:
        """The key of the score to maximise."""
        return "f1" if self.spelling_only else "f05"


def remembering(predict: Predict, lowest_keep_bias: float) -> Predict:
    """Runs the tagger once for each sentence, as most are the same under every setting."""
    memo = Memo[tuple[str, ...], Prediction](sys.maxsize)

    def remembered(
        sentences: Sequence[tuple[str, ...]], _: float, /, spelling_only: bool = False
    ) -> list[Prediction]:
        mode = {"spelling_only": True} if spelling_only else {}
        return memo.get(sentences, lambda new: predict(new, lowest_keep_bias, **mode))

    return remembered


def tune(settings: TuneSettings, progress: Progress = silent) -> dict[str, Any]:
    """Copies a model to `settings.output`, with the best thresholds as its own and a record of every trial.

    Returns:
        The best trial: its `decoding` and its scores.

    Raises:
        ZhupiError: If the model or a corpus cannot be read, or no trial keeps to the limits.
    """
    folder = locate(settings.model)
    description = read_description(folder)
    decoding = description.thresholds_for(settings.spelling_only).updated("", rounds=settings.rounds)
    if grid := settings.if_spelling:
        is_spelling = spelling_share(islice(grid.pairs.read(), _SAMPLED_PAIRS)) >= grid.min_share
        decoding = decoding.updated("", alike_only=is_spelling)
        if is_spelling:
            settings = settings.updated("", **grid.model_dump(exclude={"pairs", "min_share"}))
    dev = DevSet(settings.dev)
    predict = load_predictor(settings.model, settings.device, settings.precision)
    trials = search(settings, dev, predict, decoding, progress)
    best = choose(trials, settings)
    key, record = ("spelling", SPELLING_TUNING) if settings.spelling_only else ("decoding", TUNING)
    with replacing(Path(settings.output)) as scratch:
        shutil.copytree(folder, scratch, copy_function=shutil.copyfile)
        # A scorer would decide in place of the thresholds that were asked for.
        (scratch / SCORER).unlink(missing_ok=True)
        tuned = {key: decoding.updated("", **best["decoding"]), "scored": None}
        description.model_copy(update=tuned).write(scratch)
        write_json(scratch / record, {"format_version": FORMAT_VERSION, "best": best, "trials": trials})
        with (scratch / "README.md").open("a", encoding="utf-8") as card:
            card.write(f"\nIts {key} settings were chosen on {Path(settings.dev.path).name}: see {record}.\n")
    return best


def spelling_share(examples: Iterable[Example]) -> float:
    """Returns the share of the wrong characters that sound or look like the right one in their place."""
    alike = wrong = 0
    for example in examples:
        source = example.source
        target = next(iter(example.targets), NO_ERROR)
        for a, b, c, d in () if target in (NO_ERROR, CANNOT_ANNOTATE) else differences(source, target):
            wrong += max(b - a, d - c)
            alike += sum(map(are_alike, source[a:b], target[c:d])) if b - a == d - c else 0
    return alike / max(wrong, 1)


def search(
    settings: TuneSettings, dev: DevSet, predict: Predict, decoding: Decoding, progress: Progress = silent
) -> list[dict[str, Any]]:
    """Returns a trial for each combination of thresholds. `decoding` gives the other settings."""
    clean = [example.source for example in settings.clean.read()] if settings.clean else []
    if settings.clean and not clean:
        raise InputError(f"{settings.clean.path}: holds no sentences")
    texts = dev.sources + clean
    predict = remembering(predict, min(settings.keep_bias))
    trials = []
    scope = Scope(spelling_only=settings.spelling_only)
    score = dev.score_sentences if settings.spelling_only else dev.score
    grid = list(product(settings.keep_bias, settings.min_error_probability, settings.min_confidence))
    for done, values in enumerate(grid):
        progress("Tuning", done, len(grid))
        tried = dict(zip(("keep_bias", "min_error_probability", "min_confidence"), values, strict=True))
        results = correct_texts(texts, predict, decoding.updated("", **tried), scope=scope)
        corrected = [result.corrected for result in results]
        trial = {"decoding": tried, **score(corrected[: len(dev.sources)])}
        trials.append(
            trial | {"clean_changed": changed_share(clean, corrected[-len(clean) :])} if clean else trial
        )
    progress("Tuning", len(grid), len(grid))
    return trials


def choose(trials: Sequence[dict[str, Any]], settings: TuneSettings) -> dict[str, Any]:
    """Returns the first of the best trials within the limits. Raises `ZhupiError` if there is none."""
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
    return max(allowed, key=lambda trial: trial[settings.metric])
