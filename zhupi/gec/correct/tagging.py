"""A tagger's edits to sentences, as its thresholds decide them."""

from collections.abc import Sequence

from zhupi.gec.correct.edits import Group, grouped
from zhupi.gec.correct.guards import completed, is_out_of_bounds, is_risky
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import Draft, Predict, refine
from zhupi.gec.settings import Decoding


def tagged_groups(
    predict: Predict, decoding: Decoding, sentences: Sequence[Sentence], spelling_only: bool
) -> list[list[Group]]:
    """Returns the changes to each sentence's tokens that pass the thresholds and the guards."""
    drafts = [sentence.drafts() for sentence in sentences]
    flat = [draft for own in drafts for draft in own]
    refine(flat, predict, decoding, spelling_only or decoding.alike_only)
    return [
        _accepted(sentence, own, decoding.min_confidence) if any(draft.is_touched for draft in own) else []
        for sentence, own in zip(sentences, drafts, strict=True)
    ]


def _accepted(sentence: Sentence, drafts: list[Draft], min_confidence: float) -> list[Group]:
    plain = sentence.plain
    changes = [change for draft in drafts for change in draft.changes()]
    return [
        group
        for group in completed(grouped(changes, plain), drafts, plain)
        if round(min([change.confidence for change in group]), 4) >= min_confidence
        and not is_out_of_bounds(group, sentence, drafts)
        and not is_risky(group, plain)
    ]
