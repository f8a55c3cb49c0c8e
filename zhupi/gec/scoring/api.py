"""The scorer and its aligner for texts in memory: `zhupi.score_gec` and `zhupi.extract_edits`."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from threading import get_ident
from typing import Any, cast

from zhupi.errors import InputError
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Correction, Edit, EditType, Example, apply_edits
from zhupi.gec.scoring.annotate import MAX_CHARACTERS, Annotator
from zhupi.gec.scoring.compare import EDIT_TYPES, Mode
from zhupi.gec.scoring.files import annotate_all
from zhupi.gec.scoring.m2 import Sentence
from zhupi.gec.scoring.report import Scored
from zhupi.gec.scoring.resample import RESAMPLES
from zhupi.gec.scoring.score import score, warn_of_cut_offs, warn_of_traditional
from zhupi.gec.scoring.tables import find_tables


def score_gec(
    sources: Iterable[str],
    predictions: Iterable[str],
    references: Iterable[str | Iterable[str]],
    *,
    mode: str = "correction",
    beta: float | None = None,
    punctuation: bool = True,
    bootstrap: bool = False,
    compare: Iterable[str] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    tables: str | Path | None = None,
    max_characters: int = MAX_CHARACTERS,
) -> dict[str, Any]:
    """Scores corrections as ChERRANT does. It imports neither torch nor Ray.

    Args:
        sources: The sentences before correction.
        predictions: The system's output for each source.
        references: For each source, its correction or a list of its corrections.
        mode: What must match: `correction`, `span-detection`, `token-detection` or `sentence`.
        beta: The β of F. By default it is 0.5, or 1 in the mode `sentence`.
        punctuation: If false, punctuation is removed first, as FCGEC does.
        bootstrap: Whether to add the 95% interval of F.
        compare: Another system's output for each source, to test the difference against.
        resamples: How many times the bootstrap resamples the rows. At least 100.
        seed: The seed of the bootstrap.
        tables: A folder with ChERRANT's two tables. By default, they are downloaded once.
        max_characters: The most characters in one text.

    Returns:
        What `zhupi score gec --json` prints, such as `tp`, `fp`, `fn`, `precision`, `recall`, `f`, `by_type`
        and `signature`. `bootstrap` adds `interval`, and `compare` adds both that and `comparison`.

    Raises:
        ZhupiError: The lists differ in length, a row is not text or is too long, or a setting is wrong.
    """
    if mode not in list(Mode):
        raise InputError(f"mode must be one of {', '.join(Mode)}")
    matching = Mode(mode)
    beta = matching.usual_beta if beta is None else beta
    if not 0 < beta < 1e6:
        raise InputError("beta must be a number above 0")
    if resamples < 100 or seed < 0:
        raise InputError("resamples must be at least 100, and seed at least 0")
    texts = [_text(source, f"sources, row {row}") for row, source in enumerate(_rows(sources, "sources"), 1)]
    if not texts:
        raise InputError("sources: is empty; give at least one sentence")
    annotator = _annotator(tables, punctuation, max_characters, get_ident())
    wanted = _annotated(texts, references, "references", annotator, allow_several=True)
    proposed = _annotated(texts, predictions, "predictions", annotator)
    warn_of_traditional(wanted, "sources")
    rival = None
    if compare is not None:
        rival = score(_annotated(texts, compare, "compare", annotator), wanted, annotator, matching, beta)
    scored = Scored(score(proposed, wanted, annotator, matching, beta), wanted, proposed, rival)
    return scored.report(resamples if bootstrap or rival else None, seed)


def extract_edits(
    source: str, target: str, *, tables: str | Path | None = None, max_characters: int = MAX_CHARACTERS
) -> list[Edit]:
    """Finds the edits between two texts, as ChERRANT does. It imports neither torch nor Ray.

    As in the metric, white space is ignored, and the target is converted to simplified script. If several
    alignments are equally cheap, this is the first that `zhupi m2` writes.

    Args:
        source: The sentence before correction.
        target: Its correction. MuCGEC's markers `没有错误` and `无法标注` give no edits.
        tables: A folder with ChERRANT's two tables. By default, they are downloaded once.
        max_characters: The most characters in either text.

    Returns:
        The edits in order, each with a confidence of 1. Their offsets are into `source` as it was given.

    Raises:
        ZhupiError: Either is not text or is too long, or the folder lacks a table.
    """
    annotator = _annotator(tables, True, max_characters, get_ident())
    sentence = annotator.annotate(_text(source, "source"), [_text(target, "target")])
    warn_of_cut_offs([sentence])
    warn_of_traditional([sentence], "source")
    # The aligner counts tokens, and sees no white space.
    token_starts = [0, *accumulate(map(len, sentence.source))]
    offsets = [offset for offset, character in enumerate(source) if not character.isspace()]
    offsets.append(len(source.rstrip()))
    edits = []
    for found in sentence.annotations[0].alignments[0]:
        if found.type not in EDIT_TYPES:
            continue
        start = offsets[token_starts[found.start]]
        end = offsets[token_starts[found.end] - 1] + 1 if found.end > found.start else start
        replacement = str(found.as_record()["replacement"])
        kind = cast(EditType, EDIT_TYPES[found.type])
        edits.append(Edit(start, end, source[start:end], replacement, kind, 1.0))
    return categorized(Correction(apply_edits(source, edits), edits)).edits


@lru_cache(maxsize=8)
def _annotator(tables: str | Path | None, punctuation: bool, max_characters: int, thread: int) -> Annotator:
    """Each thread gets its own, as an annotator reuses its buffers."""
    return Annotator(find_tables(tables), punctuation, max_characters)


def _annotated(
    sources: list[str], targets: Iterable[Any], name: str, annotator: Annotator, allow_several: bool = False
) -> list[Sentence]:
    rows = _rows(targets, name)
    if len(rows) != len(sources):
        raise InputError(
            f"{name}: its length is {len(rows):,}, and that of sources {len(sources):,}; give one for each"
        )
    examples = []
    for number, (source, row) in enumerate(zip(sources, rows, strict=True), 1):
        place = f"{name}, row {number}"
        is_list = allow_several and isinstance(row, Iterable) and not isinstance(row, str)
        texts = tuple(_text(text, place) for text in (_rows(row, place) if is_list else [row]))
        if not texts:
            raise InputError(f"{place}: is empty; for a sentence without errors, give the sentence itself")
        examples.append(Example(source, texts))
    return annotate_all(examples, name, annotator)


def _rows(values: object, place: str) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping):
        raise InputError(f"{place}: must be a list of texts, not {type(values).__name__}")
    return list(values)


def _text(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{place}: must be text, not {type(value).__name__}")
    if value != without_bad_bytes(value):
        raise InputError(f"{place}: has a lone surrogate; read the text in its right encoding")
    return value
