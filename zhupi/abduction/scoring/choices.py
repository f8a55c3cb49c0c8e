"""αNLI accuracy, with an interval."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from pydantic import Field

from zhupi import __version__
from zhupi.abduction.art import LabelledStory, as_label, read_labels, read_stories
from zhupi.abduction.scoring.files import key_of, read_predictions
from zhupi.abduction.story_files import sniff
from zhupi.errors import InputError
from zhupi.formats.rows import Row
from zhupi.settings import EncodingName, PathName, Settings


class ChoiceScoring(Settings):
    """The files of labels and of choices to compare, and how many rows of them."""

    ref: PathName
    hyp: PathName
    first: int | None = Field(default=None, ge=1)
    encoding: EncodingName | None = None


def score_choices(settings: ChoiceScoring) -> dict[str, Any]:
    """Return the accuracy, with its interval, counts and signature.

    A rejected row counts as wrong. Raises `InputError` if a label is missing, or the two files' rows do not
    match.
    """
    rows = read_predictions(settings.hyp, "choice", settings.encoding)
    is_list = sniff(settings.ref, settings.encoding) == "txt"
    stories = [] if is_list else read_stories(settings.ref, settings.encoding)
    labels: Sequence[int | None]
    labels = read_labels(settings.ref, settings.encoding) if is_list else [story.label for story in stories]
    if unlabelled := [number for number, label in enumerate(labels, 1) if label is None]:
        raise InputError(f"{settings.ref}: row {unlabelled[0]} has no label; give the file of labels")
    if len(rows) > len(labels):
        rows = [row for row in rows if row.fields.get("choice") is None or str(row.fields["choice"]).strip()]
    rows, labels = rows[: settings.first], labels[: settings.first]
    if len(rows) != len(labels):
        raise InputError(
            f"{settings.hyp}: has {len(rows):,} choices for the {len(labels):,} rows of {settings.ref}"
        )
    _check_order(rows, stories, settings.ref)
    choices = list(map(_choice, rows))
    right = sum(choice == label for choice, label in zip(choices, labels, strict=True))
    low, high = wilson_interval(right, len(labels))
    return {
        "accuracy": right / len(labels),
        "interval": {"low": low, "high": high},
        "correct": right,
        "rows": len(labels),
        "rejected": choices.count(None),
        "signature": f"metric:accuracy|interval:wilson-95|rows:{len(labels)}|zhupi:{__version__}",
    }


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return the ends of Wilson's 95% interval for the share of `successes` in `trials`."""
    z = NormalDist().inv_cdf(0.975)
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def _choice(row: Row) -> int | None:
    """Return the row's choice, or None if it was rejected. A text file then holds its input, with tabs."""
    value = row.fields.get("choice")
    return None if row.fields.get("error") or "\t" in str(value) else as_label(value, row.place)


def _check_order(rows: Sequence[Row], stories: Sequence[LabelledStory], ref: str) -> None:
    for number, (row, story) in enumerate(zip(rows, stories, strict=False), 1):
        if key_of(row) not in (None, story.key):
            raise InputError(
                f"{row.place}: is not the story in row {number} of {ref}; keep the rows in order"
            )
