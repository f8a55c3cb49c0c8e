"""Scoring any system's predictions against ratings."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from zhupi import __version__
from zhupi.complexity.dataset import Sample, Split, as_number, read_samples, scale_of
from zhupi.complexity.metrics import measure
from zhupi.complexity.records import Scale, rescale
from zhupi.complexity.target import TEXT_COLUMNS
from zhupi.errors import InputError
from zhupi.formats.listing import format_of
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, value_in
from zhupi.settings import EncodingName, PathName, Settings

log = logging.getLogger(__name__)

_PREDICTION_COLUMNS = ("words", "prediction", "score", "complexity")
_RESAMPLES = 1000


class RatingScoring(Settings):
    """The files of ratings and of predictions to compare, and which split of them."""

    ref: PathName
    hyp: PathName
    split: Split | None = None
    ref_scale: Scale | None = None
    """The ratings' scale, if their file has no column `scale`."""
    encoding: EncodingName | None = None


def score_ratings(settings: RatingScoring) -> dict[str, Any]:
    """Return MAE, R² and Spearman's ρ, with bootstrap intervals and a signature.

    `hyp` must have a row for each row of `ref`, or of its chosen split. Raises `InputError` if the rows do
    not match or one has no prediction.
    """
    samples = read_samples(settings.ref, encoding=settings.encoding)
    rows = _read(settings)
    samples = [replace(sample, scale=sample.scale or settings.ref_scale) for sample in samples]
    chosen = [sample for sample in samples if settings.split in (None, sample.split)]
    if not chosen:
        raise InputError(f"{settings.ref}: has no row whose `set` is {settings.split}; leave out --split")
    if len(rows) not in (len(samples), len(chosen)):
        hint = "; choose a part with --split" if samples[0].split and not settings.split else ""
        raise InputError(
            f"{settings.hyp}: has {len(rows):,} predictions for {len(chosen):,} rows of {settings.ref}{hint}"
        )
    pairs = zip(samples if len(rows) == len(samples) else chosen, rows, strict=True)
    predictions = [
        _prediction(row, sample) for sample, row in pairs if settings.split in (None, sample.split)
    ]
    ratings = [sample.score for sample in chosen]
    if ratings == predictions:
        log.warning(
            "every prediction equals its rating; if %s has both, call its own column `prediction`",
            settings.hyp,
        )
    # CompLex-ZH's own file says nothing of its scale, and needs no warning beside the starter model's.
    if not chosen[0].scale and (own := scale_of(rows[0])) and (own == "fifths") == (min(ratings) < 0.199):
        log.warning("the predictions' scale is %s, and the ratings' seems another; give --ref-scale", own)
    signature = f"metric:mae,r2,spearman|split:{settings.split or 'all'}|rows:{len(chosen)}"
    return {
        **measure(ratings, predictions),
        "intervals": _intervals(np.array(ratings), np.array(predictions)),
        "rows": len(chosen),
        "signature": f"{signature}|interval:bootstrap-95|zhupi:{__version__}",
    }


def _read(settings: RatingScoring) -> list[Row]:
    format = format_of(settings.hyp)
    if format in (None, "txt", "para"):
        rows = Reader("score", settings.encoding).read(settings.hyp, "txt")
        return [row for row in rows if row.fields["score"].strip()]
    reader = Reader(_PREDICTION_COLUMNS[0], settings.encoding, aliases=_PREDICTION_COLUMNS[1:])
    return list(reader.read(settings.hyp, format))


def _prediction(row: Row, sample: Sample) -> float:
    if error := row.error or value_in(row.fields, "error"):
        raise InputError(f"{row.place}: has no prediction ({error}); mend that row and rate it again")
    text = value_in(row.fields, *TEXT_COLUMNS)
    word = value_in(row.fields, "word")
    if text not in (None, sample.passage.text) or str(word or sample.word).strip() != sample.word:
        raise InputError(f"{row.place}: is not the rated row, whose word is {sample.word}; keep the order")
    words = value_in(row.fields, "words")
    value = value_in(row.fields, *_PREDICTION_COLUMNS[1:]) if words is None else _among(words, sample, row)
    score = as_number(value, "score", row.place)
    scale = scale_of(row)
    return rescale(score, scale, sample.scale) if scale and sample.scale else score


def _among(words: Any, sample: Sample, row: Row) -> Any:
    span = sample.passage.start, sample.passage.end
    try:
        listed: Sequence[Any] = json.loads(words) if isinstance(words, str) else words
        return next(word["score"] for word in listed if (word["start"], word["end"]) == span)
    except (StopIteration, ValueError, LookupError, TypeError):
        raise InputError(
            f"{row.place}: `words` has no score for {sample.word} at start {span[0]}; rate the given word"
        ) from None


def _intervals(ratings: np.ndarray, predictions: np.ndarray) -> dict[str, dict[str, float] | None]:
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(ratings), size=len(ratings)) for _ in range(_RESAMPLES))
    resampled = [measure(ratings[rows], predictions[rows]) for rows in draws]

    def interval(name: str) -> dict[str, float] | None:
        values = [value for metrics in resampled if (value := metrics[name]) is not None]
        ends = np.quantile(values, [0.025, 0.975]).tolist() if values else ()
        return dict(zip(("low", "high"), ends, strict=False)) or None

    return {name: interval(name) for name in resampled[0]}
