"""Reading references and predictions: M2, parallel text, FCGEC's JSON, or a prediction a line."""

from collections.abc import Sequence
from pathlib import Path

from zhupi.errors import InputError, RowError
from zhupi.formats.text import read_clean_lines
from zhupi.gec.corpora import parse_parallel
from zhupi.gec.pair_tables import read_pair_table
from zhupi.gec.records import MISSING_PART, Example
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.m2 import Sentence, parse_m2


def read_pairs(path: str | Path, annotator: Annotator, encoding: str | None = None) -> list[Sentence]:
    """Return the sentences in the file at `path`, with their edits. Raises `InputError` for a bad file."""
    if examples := _table(path, encoding):
        return annotate_all(examples, str(path), annotator)
    return _parse(_read(path, encoding), str(path), annotator)


def read_hypotheses(
    path: str | Path, references: Sequence[Sentence], annotator: Annotator, encoding: str | None = None
) -> list[Sentence]:
    """Return the predictions in the file at `path`, with their edits.

    Raises `InputError` unless they are for the sources of `references`, row for row.
    """
    examples = _table(path, encoding, are_predictions=True)
    lines = [] if examples else _read(path, encoding, may_be_blank=True)
    if examples:
        hypotheses = annotate_all(examples, str(path), annotator)
    elif _is_m2(lines) or _is_json(lines) or any("\t" in line for line in lines[:1]):
        hypotheses = _parse(lines, str(path), annotator, are_predictions=True)
    else:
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


def _table(path: str | Path, encoding: str | None, are_predictions: bool = False) -> list[Example]:
    """Return the examples in a table, or an empty list if the file is not a table."""
    examples = read_pair_table(str(path), encoding, are_predictions)
    if not (listed := list(examples or ())) and examples:
        raise InputError(f"{path}: has no rows")
    return listed


def _read(path: str | Path, encoding: str | None, may_be_blank: bool = False) -> list[str]:
    lines = list(read_clean_lines(path, encoding))
    if not any(line.strip() for line in lines) and not may_be_blank:
        raise InputError(f"{path}: the file is empty")
    return lines


def _first(lines: Sequence[str]) -> str:
    return next((line for line in lines if line.strip()), "")


def _is_m2(lines: Sequence[str]) -> bool:
    return _first(lines).startswith("S ") and any(line.startswith("A ") and "|||" in line for line in lines)


def _is_json(lines: Sequence[str]) -> bool:
    return _first(lines).strip() == "{" or _first(lines).lstrip().startswith('{"')


def _parse(
    lines: list[str], name: str, annotator: Annotator, are_predictions: bool = False
) -> list[Sentence]:
    if not _is_m2(lines):
        examples = list(parse_parallel(lines, name, are_predictions))
        return annotate_all(examples, name, annotator)
    sentences = list(parse_m2(lines, name))
    if annotator.punctuation and not any(map(_has_words, sentences)):
        return sentences
    return annotate_all([_as_example(sentence, name) for sentence in sentences], name, annotator)


def _has_words(sentence: Sentence) -> bool:
    return any(len(token) > 1 and token != MISSING_PART for token in sentence.source)


def _as_example(sentence: Sentence, name: str) -> Example:
    """Rebuild the targets of an M2 sentence, whose edits are over words or include unwanted punctuation."""
    targets = [annotation.corrected(sentence.source) for annotation in sentence.annotations.values()]
    if None in targets:
        raise InputError(f"{name}: overlapping edits and no T lines; give parallel text instead")
    return Example(sentence.text, tuple(target or "" for target in targets) or (sentence.text,))


def _check_length(rows: int, expected: int, path: str | Path) -> None:
    if rows != expected:
        raise InputError(
            f"{path}, row {min(rows, expected) + 1}: the file has {rows:,} rows and the reference "
            f"{expected:,}; give one prediction for each reference row"
        )
