"""Rated samples in CompLex-ZH's layout, and the ways to split them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast, get_args

from zhupi.chinese.script import fold
from zhupi.complexity.records import Passage, Scale, Variety
from zhupi.complexity.target import TEXT_COLUMNS, is_blank, to_passage, values_of
from zhupi.errors import InputError, RowError
from zhupi.formats.listing import format_of
from zhupi.formats.read import Reader
from zhupi.formats.rows import MAX_CHARACTERS, Row, value_in
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_versioned

FORMAT_VERSION = 1
# The names of the files in a folder that `complexity.ratings` wrote.
SAMPLES = "samples.tsv"
REPORT = "dataset.json"

Split = Literal["train", "dev", "test"]
_SPLITS: dict[str, Split] = {
    "train": "train",
    **dict.fromkeys(["dev", "val", "valid", "validation"], "dev"),
    "test": "test",
}


@dataclass(frozen=True)
class Sample:
    """One word in its sentence, with its mean rating and the split that it belongs to."""

    passage: Passage
    score: float
    scale: Scale | None
    split: Split | None
    id: str

    @property
    def word(self) -> str:
        """The word that was rated."""
        return self.passage.text[self.passage.start : self.passage.end]


def samples_file(location: str) -> str:
    """Return the table of samples at `location`, which is that file or a dataset's folder.

    Raises `InputError` for a folder that is not a dataset, or that a later release wrote.
    """
    if Location(location).kind() != "folder":
        return location
    copy = local_copy(location)
    read_versioned(copy / REPORT, FORMAT_VERSION)
    return str(copy / SAMPLES)


def read_table(location: str, encoding: str | None, columns: Sequence[str] = TEXT_COLUMNS) -> list[Row]:
    """Return the rows of a table that has one of `columns`, by default `text` or `sentence`.

    Raises `InputError` if it is empty or any row is broken, as the data is for training or scoring.
    """
    reader = Reader(columns[0], encoding, aliases=columns[1:])
    format = format_of(location)
    rows = list(reader.read(location, "tsv" if format in (None, "txt", "para") else format))
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    if not rows:
        raise InputError(f"{location}: has no rows")
    return rows


def passage_of(row: Row, variety: Variety | None = None) -> Passage:
    """Return the sentence and the rated word in `row`. Raises `InputError` if either is missing or bad."""
    try:
        passage = to_passage(MAX_CHARACTERS, variety, *values_of(row.fields))
    except RowError as error:
        raise InputError(f"{row.place}: {error}") from None
    if passage.start is None:
        raise InputError(f"{row.place}: has no `word`; give the word that was rated")
    return passage


def number_in(row: Row, *names: str) -> float:
    """Return the number in the first of the columns `names` that `row` has, or raise `InputError`."""
    return as_number(value_in(row.fields, *names), names[0], row.place)


def as_number(value: Any, name: str, where: str) -> float:
    """Return `value` as a finite number, or raise an `InputError` that names `where` and the column."""
    try:
        # Spreadsheets in much of Europe write a decimal comma.
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        found = "is missing" if value in (None, "") else f"is {str(value)[:20]!r}"
        raise InputError(f"{where}: `{name}` {found}; give a number")
    return number


def scale_of(row: Row) -> Scale | None:
    """Return the scale that `row` names, or None if it names none. Raises `InputError` for an unknown one."""
    if is_blank(written := value_in(row.fields, "scale")):
        return None
    if (scale := str(written).strip().lower()) not in get_args(Scale):
        raise InputError(f"{row.place}: its scale is {scale[:20]!r}; write zero-to-one or fifths")
    return cast(Scale, scale)


def source_of(row: Row) -> str:
    """Return the corpus or genre that `row` names in its column `source`, or an empty string."""
    return "" if is_blank(source := value_in(row.fields, "source")) else str(source).strip()


def sample_in(row: Row, variety: Variety | None = None) -> Sample:
    """Return the sample in one row of a dataset. Raises `InputError` if the row is bad."""
    score = number_in(row, "complexity", "score")
    if not 0 <= score <= 1:
        raise InputError(
            f"{row.place}: a complexity of {score:g} is not from 0 to 1; "
            "turn raw ratings into a dataset with pipelines/complexity_ratings.yaml"
        )
    split = str(value_in(row.fields, "set", "split") or "").strip().lower()
    if split and split not in _SPLITS:
        raise InputError(f"{row.place}: its set is {split!r}; write train, dev or test")
    id = value_in(row.fields, "id")
    id = "" if id is None else str(id).strip()
    return Sample(passage_of(row, variety), score, scale_of(row), _SPLITS.get(split), id)


def read_samples(location: str, variety: Variety | None = None, encoding: str | None = None) -> list[Sample]:
    """Return the samples of the dataset at `location`. Raises `InputError` if any row is bad."""
    samples = [sample_in(row, variety) for row in read_table(samples_file(location), encoding)]
    if 0 < sum(sample.split is None for sample in samples) < len(samples):
        raise InputError(f"{location}: only some rows name their set; fill the column, or remove it")
    return samples


def split_at_random(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """Return `samples` assigned at random to train, dev and test, in the ratio 8:1:1."""
    order = random.Random(seed).sample(range(len(samples)), len(samples))
    tenth = round(len(samples) / 10)
    return [
        replace(sample, split="test" if rank < tenth else "dev" if rank < 2 * tenth else "train")
        for sample, rank in zip(samples, order, strict=True)
    ]


def word_folds(words: Sequence[str], folds: int) -> list[tuple[Any, Any]]:
    """Return each fold's training and held-out indices.

    No word is on both sides, in either script. Raises `InputError` if there are fewer different `words` than
    `folds`.
    """
    from sklearn.model_selection import GroupKFold

    groups = [fold(word) for word in words]
    if len(set(groups)) < folds:
        raise InputError(f"{len(set(groups))} different words are too few for {folds} folds; rate more words")
    return list(GroupKFold(folds).split(groups, groups=groups))
