"""Whole texts through a tagger: script, locks, sentences, rounds, edits."""

from collections.abc import Sequence

from zhupi.gec.edits import make_edits
from zhupi.gec.protect import ProtectedTerms
from zhupi.gec.records import Correction, apply_edits
from zhupi.gec.refine import Predict, make_drafts, refine
from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import split_sentences, tokenize
from zhupi.script import is_traditional, to_simplified


class _Row:
    def __init__(self, text: str, protected: ProtectedTerms) -> None:
        self.text, self.traditional = text, is_traditional(text)
        self.folded = to_simplified(text) if self.traditional else text
        self.tokens = protected.lock(tokenize(self.folded), text, self.folded)
        sentences = split_sentences(self.folded, self.tokens)
        self.drafts = [draft for sentence in sentences for draft in make_drafts(sentence)]

    def correction(self, min_confidence: float) -> Correction:
        changes = (change for draft in self.drafts for change in draft.changes())
        edits = make_edits(self.text, self.folded, self.tokens, changes, self.traditional)
        edits = [edit for edit in edits if edit.confidence >= min_confidence]
        return Correction(apply_edits(self.text, edits), edits)


def correct_texts(
    texts: Sequence[str], predict: Predict, decoding: Decoding, protected: ProtectedTerms | None = None
) -> list[Correction]:
    protected = protected or ProtectedTerms(())
    rows = [_Row(text, protected) for text in texts]
    refine([draft for row in rows for draft in row.drafts], predict, decoding)
    return [row.correction(decoding.min_confidence) for row in rows]
