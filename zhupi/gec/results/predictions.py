"""Files of predictions for the same sources, from any system, read side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from zhupi.errors import InputError
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row
from zhupi.formats.text import STDIN, can_reread
from zhupi.gec.correct.edits import as_edit, placed
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading, Sentence
from zhupi.gec.data.pair_columns import Wanted
from zhupi.gec.data.pair_files import OpenPairs
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR, Correction, Edit, apply_edits
from zhupi.gec.results.read import NO_SUCH_COLUMN, Result, has_results, read_rows
from zhupi.gec.results.voting import Vote
from zhupi.gec.rewrite.aligning import accepted, aligned
from zhupi.gec.scoring.annotate import MAX_CHARACTERS
from zhupi.models.chat import Answer
from zhupi.progress import Progress, silent
from zhupi.storage.location import Location


class _Prediction(NamedTuple):
    source: str | None
    """None in a file that has only a prediction on each line."""
    text: str
    result: Result | None = None
    """With its edits and their confidences, if zhupi wrote it."""
    id: str = ""


def combine(
    files: Sequence[str], vote: Vote, encoding: str | None = None, progress: Progress = silent
) -> Iterator[Result]:
    """Yields each row's result by the vote. It has the other columns of the first file that zhupi wrote.

    Raises:
        InputError: If a file cannot be read, or the files' rows are not for the same sources.
    """
    for number, found in enumerate(zip_longest(*(_read(file, encoding) for file in files))):
        if None in found:
            if all(each is None or (each.source is None and not each.text.strip()) for each in found):
                continue
            raise InputError(
                f"{files[found.index(None)]}: ends after row {number:,}, before the other files; "
                "give predictions for the same rows"
            )
        progress("Voting", number, None)
        own = [prediction.result for prediction in found if prediction.result]
        source = _source(found, files, number)
        places = [f"{file}, row {number + 1}" for file in files]
        proposals = [
            _edits(prediction, source, place) for prediction, place in zip(found, places, strict=True)
        ]
        edits = vote.choose(source, proposals)
        correction = Correction(apply_edits(source, edits), edits)
        if own and not edits:
            correction = replace(own[0].correction, corrected=source, edits=[])
        ids = [{"id": each.id} for each in found if each.id] or [{}]
        fields = own[0].row.fields if own else {"text": source}
        row = Row({"row": number, **ids[0], **fields}, places[0], types=own[0].row.types if own else None)
        yield Result(row, source, categorized(correction))


def _source(found: Sequence[_Prediction], files: Sequence[str], number: int) -> str:
    """Sources may differ in white space, which M2 and many systems drop."""
    given = [(each, file) for each, file in zip(found, files, strict=True) if each.source is not None]
    if not given:
        raise InputError(
            "no file has the sources; give one as id<TAB>source<TAB>prediction, or as JSON Lines"
        )
    first, first_file = max(given, key=lambda pair: (bool(pair[0].result), len(pair[0].source or "")))
    source = first.source or ""
    for each, file in given:
        if "".join((each.source or "").split()) != "".join(source.split()):
            raise InputError(
                f"{file}, row {number + 1}: its source {each.source!r:.40} is not {source!r:.40}, as in "
                f"{first_file}; give all files the same rows in the same order"
            )
    return source


def _edits(prediction: _Prediction, source: str, place: str) -> list[Edit]:
    if prediction.result and prediction.source == source:
        return prediction.result.correction.edits
    if prediction.text.strip() in ("", source, NO_ERROR, CANNOT_ANNOTATE):
        return []
    if max(len(source), len(prediction.text)) > MAX_CHARACTERS:
        raise InputError(
            f"{place}: is over the limit of {MAX_CHARACTERS:,} characters for aligning; split the row"
        )
    return _aligned(source, prediction.text)


def _read(name: str, encoding: str | None) -> Iterator[_Prediction]:
    for file in list_files([name]):
        if not _has_edits(file, encoding):
            yield from _read_pairs(OpenPairs(file, encoding))
            continue
        for result in map(Result.of, read_rows(file, encoding)):
            yield _Prediction(result.text, result.correction.corrected, result)


def _has_edits(file: str, encoding: str | None) -> bool:
    if not can_reread(file) and (file == STDIN or Location(file).exists()):
        raise InputError(f"{file}: is a pipe; give a file, whose name shows its format")
    if not has_results(file):
        return False
    try:
        return next(read_rows(file, encoding), None) is not None
    except InputError as error:
        if error.code != NO_SUCH_COLUMN:
            raise
        return False


def _read_pairs(file: OpenPairs) -> Iterator[_Prediction]:
    if file.format == "text":
        yield from (_Prediction(None, line) for line in file.lines)
        return
    lines = filter(str.strip, file.lines)
    for number, example in enumerate(file.examples(Wanted(are_predictions=True)), 1):
        if not example.targets:
            raise InputError(
                f"{file.path}, row {number}: has no prediction; write id<TAB>source<TAB>prediction"
            )
        cells = next(lines, "").split("\t")
        yield _Prediction(
            example.source, example.targets[0], id=cells[0] if cells[1:2] == [example.source] else ""
        )


def _aligned(source: str, prediction: str) -> list[Edit]:
    """The edits that another system made, under the protections that zhupi's own have passed."""
    reading = Reading(source, ProtectedTerms(()))
    whole = Sentence(reading, 0, len(source))
    if not whole.tokens:
        return []
    answer = Answer(prediction, [1.0] * (len(prediction) + 1))
    changes = list(placed(accepted(list(aligned(whole, range(len(whole.tokens)), answer)), whole), whole))
    # The aligner passes over the width of marks.
    spared = reading.protected | reading.settled
    for mark in reading.marks:
        if (
            source[mark.start] not in prediction
            and mark.replacement in prediction
            and mark.start not in spared
        ):
            changes.append(mark)
    return [as_edit(change, source) for change in sorted(changes)]
