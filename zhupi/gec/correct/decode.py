"""Whole texts through a model: the user's lists, rules, the model's changes, and edits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from zhupi.chinese.languages import OtherLanguage, has_signs, other_language
from zhupi.gec.correct.edits import Group, as_edit, placed, trim
from zhupi.gec.correct.protect import ProtectedTerms, Replacements
from zhupi.gec.correct.reading import MaskedText, Reading, Sentence
from zhupi.gec.correct.refine import Change, Predict
from zhupi.gec.correct.rules import in_traditional, stray_simplified
from zhupi.gec.correct.tagging import tagged_groups
from zhupi.gec.correct.textbook.mending import combined, settled_offsets, textbook_edits
from zhupi.gec.correct.unwrapping import correct_unwrapped
from zhupi.gec.records import Correction, Edit, apply_edits
from zhupi.gec.settings import Decoding, Switches


@dataclass(frozen=True)
class Declined:
    """Stands for a sentence's changes, if the model's answer was no correction. Its row stays as it is."""

    reason: str


Mend = Callable[[Sequence[Sentence], bool], Sequence[Sequence[Group] | Declined]]
"""A model: for each sentence, the groups of changes to make to its tokens, in order. If the second argument
is true, it only replaces characters by ones that sound or look alike."""


class Scope(Switches, arbitrary_types_allowed=True):
    """The switches, with the user's replacements ready to be looked up."""

    replacements: Replacements | None = None


class _Row(NamedTuple):
    reading: Reading
    ruled: list[Change]
    """The changes that no model is asked about."""
    sentences: list[Sentence]
    skipped: OtherLanguage | None


def correct_texts(
    texts: Sequence[str],
    predict: Predict,
    decoding: Decoding,
    protected: ProtectedTerms | None = None,
    scope: Scope | None = None,
) -> list[Correction]:
    """Corrects texts with a tagger and its thresholds. See `correct_with`."""
    return correct_with(texts, partial(tagged_groups, predict, decoding), protected, scope)


def correct_with(
    texts: Sequence[str], mend: Mend, protected: ProtectedTerms | None = None, scope: Scope | None = None
) -> list[Correction]:
    """Corrects texts, each independently of the others.

    Args:
        texts: The rows to correct.
        mend: The model.
        protected: Terms that no edit may touch, not even one of the user's replacements.
        scope: What to correct. By default, every kind of error in Mandarin.

    Returns:
        A correction for each text, in order.
    """
    protected = protected or ProtectedTerms(())
    scope = scope or Scope()

    def by_line(rows: Sequence[MaskedText]) -> list[Correction]:
        readings = [Reading(text, protected, masked) for text, masked in rows]
        if scope.textbook_rules and not scope.spelling_only:
            return _corrected_after_rules(readings, mend, protected, scope)
        return _corrected(readings, mend, scope)

    return correct_unwrapped(texts, by_line)


def _corrected_after_rules(
    readings: Sequence[Reading], mend: Mend, protected: ProtectedTerms, scope: Scope
) -> list[Correction]:
    firsts = [_by_textbook(reading, scope) for reading in readings]
    mended = []
    for reading, edits in zip(readings, firsts, strict=True):
        mended.append(
            Reading(apply_edits(reading.text, edits), protected, apply_edits(reading.masked, edits))
        )
        mended[-1].settled |= settled_offsets(edits)
    results = []
    for reading, first, second in zip(readings, firsts, _corrected(mended, mend, scope), strict=True):
        edits = [] if second.error else combined(first, second.edits)
        results.append(
            Correction(apply_edits(reading.text, edits), edits, second.error, skipped=second.skipped)
        )
    return results


def _by_textbook(reading: Reading, scope: Scope) -> list[Edit]:
    if not scope.any_language and other_language(reading.masked):
        return []
    if scope.replacements:
        # This settles their places, which the rules then avoid.
        list(_replaced(reading, scope.replacements))
    return textbook_edits(reading, scope.any_language)


def _corrected(readings: Sequence[Reading], mend: Mend, scope: Scope) -> list[Correction]:
    rows = [_read(reading, scope) for reading in readings]
    groups = iter(mend([sentence for row in rows for sentence in row.sentences], scope.spelling_only))
    return [_correction(row, [next(groups) for _ in row.sentences]) for row in rows]


def _read(reading: Reading, scope: Scope) -> _Row:
    ruled = list(_replaced(reading, scope.replacements)) if scope.replacements else []
    sentences = reading.sentences()
    skipped = None
    if not scope.any_language and has_signs(reading.masked):
        sentences, skipped = _in_mandarin(reading, sentences)
    by_rule = [] if scope.keep_half_width or scope.spelling_only else reading.marks
    if reading.is_traditional:
        by_rule = [*by_rule, *stray_simplified(reading.masked, reading.folded)]
    if by_rule:
        ruled += [
            change
            for change in by_rule
            if _avoids(change, reading.protected) and _avoids(change, reading.settled)
        ]
    return _Row(reading, ruled, sentences, skipped)


def _in_mandarin(reading: Reading, sentences: list[Sentence]) -> tuple[list[Sentence], OtherLanguage | None]:
    """The sentences to correct, and the language of the first that is not. Those are settled as they are."""
    of_row = other_language(reading.masked)
    kept = []
    skipped = None
    for sentence in sentences:
        if language := of_row or other_language(reading.masked[sentence.start : sentence.end]):
            reading.settled.update(range(sentence.start, sentence.end))
            skipped = skipped or language
        else:
            kept.append(sentence)
    return kept, skipped


def _replaced(reading: Reading, replacements: Replacements) -> Iterator[Change]:
    text = reading.text
    for start, end, right, is_folded in replacements.find(reading.masked, reading.folded):
        change = Change(start, end, right, 1.0)
        # The mask over a URL begins after its scheme.
        is_masked = reading.masked[start:end] != text[start:end] or text.startswith("://", end)
        if not is_masked and _avoids(change, reading.protected):
            if is_folded and reading.is_traditional:
                change = change._replace(replacement=in_traditional(change, reading.folded, text))
            reading.settled.update(range(start, end))
            yield trim(change, text)


def _avoids(change: Change, offsets: set[int]) -> bool:
    return offsets.isdisjoint(range(change.start, change.end))


def _correction(row: _Row, groups: Sequence[Sequence[Group] | Declined]) -> Correction:
    text = row.reading.text
    tagged: list[Change] = []
    for sentence, own in zip(row.sentences, groups, strict=True):
        if isinstance(own, Declined):
            return Correction(text, [], own.reason, skipped=row.skipped)
        if own:
            tagged += placed(own, sentence)
    if not (tagged or row.ruled):
        return Correction(text, [], skipped=row.skipped)
    # Where the tagger rewrites a stray simplified character, its edit replaces the rule's.
    rewritten = {offset for change in tagged for offset in range(change.start, change.end)}
    edits = []
    reach = 0
    for change in sorted(tagged + [c for c in row.ruled if _avoids(c, rewritten)], key=lambda c: c[:2]):
        # Two deleted words of a segmented text can both claim the space between them.
        edit = as_edit(change if change.start >= reach else change._replace(start=reach), text)
        if edit.original != edit.replacement:
            edits.append(edit)
            reach = edit.end
    return Correction(apply_edits(text, edits), edits, skipped=row.skipped)
