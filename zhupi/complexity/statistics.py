"""A dataset's statistics by source, as in Table 3 of the paper."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from statistics import fmean, stdev
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from zhupi.complexity.dataset import Sample, number_in, read_table, sample_in, samples_file, source_of
from zhupi.complexity.target import is_blank
from zhupi.errors import InputError
from zhupi.formats.rows import Row, value_in
from zhupi.formats.write import choose_table_format
from zhupi.settings import EncodingName, PathName, Settings

_OTHER = "Other"


class StatisticsSettings(Settings):
    """The settings of `complexity.statistics`."""

    path: PathName
    """A dataset: a folder that `complexity.ratings` wrote, or a table like CompLex-ZH's."""
    output: str
    """A CSV or TSV file."""
    sources: dict[str, tuple[str, ...]] | None = None
    """A row's name, with the sources that it joins, in which `*` stands for anything. The rest are `Other`.
    By default, each source has its own row."""
    encoding: EncodingName | None = None

    @model_validator(mode="after")
    def _is_table(self) -> Self:
        choose_table_format(self.output)
        return self


class _Rated(NamedTuple):
    sample: Sample
    raters: float | None


def describe_dataset(settings: StatisticsSettings) -> list[dict[str, Any]]:
    """Return the figures of each source, if the dataset names any, and last those of `All`.

    Raises `InputError` if a row is bad, or the rows are on different scales.
    """
    rows = read_table(samples_file(settings.path), settings.encoding)
    rated = [_Rated(sample_in(row), _raters(row)) for row in rows]
    if len({sample.scale for sample, _ in rated}) > 1:
        raise InputError(f"{settings.path}: its rows are on different scales; give each scale its own file")
    groups = defaultdict[str, list[_Rated]](list)
    for row, entry in zip(rows, rated, strict=True):
        groups[_group_of(source_of(row), settings)].append(entry)
    names = sorted(groups, key=lambda name: (name == _OTHER, -len(groups[name]), name))
    by_source = [] if names == [_OTHER] else [_figures(name, groups[name]) for name in names]
    return [*by_source, _figures("All", rated)]


def _raters(row: Row) -> float | None:
    return None if is_blank(value_in(row.fields, "raters")) else number_in(row, "raters")


def _group_of(source: str, settings: StatisticsSettings) -> str:
    for name, patterns in (settings.sources or {}).items():
        if any(fnmatchcase(source, pattern) for pattern in patterns):
            return name
    return source if source and not settings.sources else _OTHER


def _figures(source: str, rated: Sequence[_Rated]) -> dict[str, Any]:
    """The mean and the standard deviation are over words, each of which has the mean of its samples."""
    by_word = defaultdict[str, list[float]](list)
    for sample, _ in rated:
        by_word[sample.word].append(sample.score)
    scores = [fmean(own) for own in by_word.values()]
    counts = [raters for _, raters in rated if raters is not None]
    is_counted = len(counts) == len(rated)
    return {
        "source": source,
        "samples": len(rated),
        "words": len(scores),
        "samples_per_word": round(len(rated) / len(scores), 2),
        "ratings_per_sample": round(sum(counts) / len(rated), 2) if is_counted else None,
        "ratings_per_word": round(sum(counts) / len(scores), 2) if is_counted else None,
        "complexity": round(fmean(scores), 3),
        "standard_deviation": round(stdev(scores), 3) if len(scores) > 1 else None,
    }
