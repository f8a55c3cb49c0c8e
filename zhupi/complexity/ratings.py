"""Turning raters' answers, from 1 to 5, into a dataset, as the paper does."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import Field

from zhupi.complexity.dataset import FORMAT_VERSION, REPORT, SAMPLES, number_in, read_table
from zhupi.complexity.questionnaires import QUESTION, Question, question_in, read_key
from zhupi.complexity.records import Passage, Scale, rescale
from zhupi.complexity.target import TEXT_COLUMNS, is_blank
from zhupi.errors import InputError
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row, value_in
from zhupi.formats.write import write_plain_table
from zhupi.progress import counted
from zhupi.settings import EncodingName, FilePattern, FolderName, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json

log = logging.getLogger(__name__)

_WORDS = "words.tsv"
_MIDPOINT = 3


class RatingsSettings(Settings):
    """The settings of `complexity.ratings`."""

    ratings: tuple[FilePattern, ...] = Field(min_length=1)
    """Filled-in questionnaires, or tables with a row for each answer: rater, sentence, word, start or index,
    rating, and gold."""
    output: str
    questionnaires: FolderName | None = None
    """The folder that `complexity.questionnaires` wrote, whose key says what each question was."""
    min_raters: int = Field(default=5, ge=1)
    scale: Scale = "zero-to-one"
    encoding: EncodingName | None = None


class _Answer(NamedTuple):
    rater: str
    passage: Passage
    gold: str
    source: str
    rating: int

    @property
    def fails(self) -> bool:
        return {"easy": self.rating > _MIDPOINT, "hard": self.rating < _MIDPOINT}.get(self.gold, False)


def make_dataset(settings: RatingsSettings) -> dict[str, Any]:
    """Average the reliable raters' answers, write the dataset's folder, and return its report.

    Raises `InputError` if an answer is bad, or no sample has enough raters.
    """
    output = Path(settings.output)
    files = list_files(settings.ratings, settings.output)
    key = read_key(settings.questionnaires) if settings.questionnaires else None
    rows = [row for file in files for row in read_table(file, settings.encoding, (*TEXT_COLUMNS, QUESTION))]
    answers = [_answer(row, key) for row in rows if not is_blank(value_in(row.fields, "rating"))]
    failed = sorted({answer.rater for answer in answers if answer.fails})
    by_sample, dropped = _collect(answers, set(failed))
    kept = {passage: given for passage, given in by_sample.items() if len(given) >= settings.min_raters}
    if not kept:
        raise InputError(
            f"{files[0]}: no sample has a `rating` from {settings.min_raters} reliable raters; "
            "collect more, or lower min_raters"
        )
    report = {
        "format_version": FORMAT_VERSION,
        "scale": settings.scale,
        "answers": len(rows),
        "answers_dropped": dropped + Counter({"left blank": len(rows) - len(answers)}),
        "raters": len({answer.rater for answer in answers}),
        "raters_dropped": failed,
        "raters_without_gold": sorted({a.rater for a in answers} - {a.rater for a in answers if a.gold}),
        "samples": len(kept),
        "samples_with_too_few_raters": len(by_sample) - len(kept),
    }
    samples = [_sample(n, *pair, settings.scale) for n, pair in enumerate(kept.items(), 1)]
    if sources := {answer.passage: answer.source for answer in answers if answer.source}:
        samples = [sample | {"source": sources.get(p, "")} for sample, p in zip(samples, kept, strict=True)]
    if key:
        _warn_of_gaps(report)
    with replacing(output) as scratch:
        scratch.mkdir()
        write_plain_table(samples, str(scratch / SAMPLES))
        write_plain_table(_words(samples), str(scratch / _WORDS))
        write_json(scratch / REPORT, report)
    return report


def _warn_of_gaps(report: Mapping[str, Any]) -> None:
    if again := report["answers_dropped"]["answered again"]:
        log.warning(
            "%s repeated a rater's earlier ones. If several people filled in copies of one questionnaire, "
            "give each their own name in the column `rater`",
            counted(again, "answer"),
        )
    if unchecked := report["raters_without_gold"]:
        log.warning(
            "%s answered no validation question, and could not be checked; the first is %s",
            *(counted(len(unchecked), "rater"), unchecked[0]),
        )


def _answer(row: Row, key: Mapping[str, Question] | None) -> _Answer:
    rater = value_in(row.fields, "rater")
    rating = number_in(row, "rating")
    if is_blank(rater):
        raise InputError(f"{row.place}: has no `rater`; name who gave the rating")
    if rating not in (1, 2, 3, 4, 5):
        raise InputError(f"{row.place}: the rating is {rating:g}; give a whole number from 1 to 5")
    return _Answer(str(rater).strip(), *_question(row, key), int(rating))


def _question(row: Row, key: Mapping[str, Question] | None) -> Question:
    """A questionnaire's row goes by its id, so it does not matter what a spreadsheet did to the sentence."""
    if value_in(row.fields, *TEXT_COLUMNS) is not None or value_in(row.fields, QUESTION) is None:
        return question_in(row)
    if key is None:
        raise InputError(
            f"{row.place}: is from a questionnaire; set `questionnaires` to the folder of its key"
        )
    if (id := str(value_in(row.fields, "id") or "").strip()) not in key:
        raise InputError(
            f"{row.place}: the key has no question with the id {id[:20]!r}; "
            "restore the column `id`, or give the `questionnaires` that this file came from"
        )
    return key[id]


def _collect(
    answers: Sequence[_Answer], failed: set[str]
) -> tuple[dict[Passage, dict[str, int]], Counter[str]]:
    """Return each sample's ratings by rater, and counts of those dropped. A rater's later answer wins."""
    by_sample = defaultdict[Passage, dict[str, int]](dict)
    dropped = Counter[str]()
    for answer in answers:
        if answer.gold:
            dropped["gold question"] += 1
            continue
        given = by_sample[answer.passage]
        if answer.rater in failed:
            dropped["rater failed a gold question"] += 1
        else:
            dropped.update(["answered again"] if answer.rater in given else [])
            given[answer.rater] = answer.rating
    return by_sample, dropped


def _sample(number: int, passage: Passage, given: Mapping[str, int], scale: Scale) -> dict[str, Any]:
    return {
        "id": number,
        "sentence": passage.text,
        "word": passage.text[passage.start : passage.end],
        "index": (passage.start or 0) + 1,
        "complexity": round(rescale(fmean(given.values()) / 5, "fifths", scale), 6),
        "raters": len(given),
        "scale": scale,
    }


def _words(samples: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return each word's score, which is the mean of its samples' scores and not of its single ratings."""
    scores = defaultdict[str, list[float]](list)
    for sample in samples:
        scores[sample["word"]].append(sample["complexity"])
    return [
        {"word": word, "complexity": round(fmean(own), 6), "samples": len(own), "scale": samples[0]["scale"]}
        for word, own in scores.items()
    ]
