"""References and predictions with their edits: from any file of pairs, or a prediction a line."""

from collections.abc import Sequence
from pathlib import Path

from zhupi.errors import InputError, RowError
from zhupi.gec.data.pair_columns import Wanted
from zhupi.gec.data.pair_files import OpenPairs
from zhupi.gec.records import MISSING_PART, Example
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.m2 import Sentence, parse_m2


def read_pairs(
    path: str | Path, annotator: Annotator, encoding: str | None = None, column: tuple[str, str] | None = None
) -> list[Sentence]:
    """Return the sentences in the file at `path`, with their edits. Raises `InputError` for a bad file."""
    if sentences := _annotated(OpenPairs(str(path), encoding), Wanted(column), annotator):
        return sentences
    raise InputError(f"{path}: the file is empty, or has no rows")


def read_hypotheses(
    path: str | Path, references: Sequence[Sentence], annotator: Annotator, encoding: str | None = None
) -> list[Sentence]:
    """Return the predictions in the file at `path`, with their edits.

    Raises `InputError` unless they are for the sources of `references`, row for row.
    """
    file = OpenPairs(str(path), encoding)
    if file.format != "text":
        hypotheses = _annotated(file, Wanted(are_predictions=True), annotator)
    else:
        lines = file.lines
        while len(lines) > len(references) and not lines[-1].strip():
            lines.pop()
        _check_length(len(lines), len(references), path)
        examples = [Example(ref.text, (line,)) for ref, line in zip(references, lines, strict=True)]
        hypotheses = annotate_all(examples, str(path), annotator)
    for row, (hypothesis, reference) in enumerate(zip(hypotheses, references, strict=False), 1):
        if hypothesis.text != reference.text:
            raise InputError(
                f"{path}, row {row}: its source {hypothesis.text[:40]!r} is not the reference's "
                f"{reference.text[:40]!r}; give both files the same rows in the same order"
            )
    _check_length(len(hypotheses), len(references), path)
    return hypotheses


def annotate_all(examples: Sequence[Example], name: str, annotator: Annotator) -> list[Sentence]:
    """Return `examples` with their edits. Raises `InputError` for a bad row, naming the file `name`."""
    sentences = []
    for row, example in enumerate(examples, 1):
        try:
            if not example.targets:
                raise RowError("has a source and no target; rows are id<TAB>source<TAB>target...")
            sentences.append(annotator.annotate(example.source, example.targets))
        except RowError as error:
            raise InputError(f"{name}, row {row}: {error}") from None
    return sentences


def _annotated(file: OpenPairs, wanted: Wanted, annotator: Annotator) -> list[Sentence]:
    """M2 keeps its own edits, unless they are over words or include unwanted punctuation."""
    if file.format == "m2":
        sentences = list(parse_m2(file.lines, file.path))
        if annotator.punctuation and not any(map(_has_words, sentences)):
            return sentences
        if any(None in sentence.targets() for sentence in sentences):
            raise InputError(f"{file.path}: overlapping edits and no T lines; give parallel text instead")
    return annotate_all(list(file.examples(wanted)), file.path, annotator)


def _has_words(sentence: Sentence) -> bool:
    return any(len(token) > 1 and token != MISSING_PART for token in sentence.source)


def _check_length(rows: int, expected: int, path: str | Path) -> None:
    if rows != expected:
        raise InputError(
            f"{path}, row {min(rows, expected) + 1}: the file has {rows:,} rows and the reference "
            f"{expected:,}; give one prediction for each reference row"
        )
