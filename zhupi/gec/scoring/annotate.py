"""Extracting the edits that turn a source into each of its targets."""

import re
import unicodedata
from collections.abc import Sequence

from zhupi.chinese.script import converter
from zhupi.errors import RowError
from zhupi.gec.records import CANNOT_ANNOTATE, MISSING_PART, NO_ERROR
from zhupi.gec.scoring.align import Aligner, Run
from zhupi.gec.scoring.costs import load_index
from zhupi.gec.scoring.m2 import NOOP, NOT_ANNOTATED, NOTHING, Annotation, M2Edit, Sentence
from zhupi.gec.scoring.merge import merge
from zhupi.gec.scoring.tables import Tables

MAX_CHARACTERS = 2000
_TOKEN = re.compile(re.escape(MISSING_PART) + "|.", re.DOTALL)


class Annotator:
    """Extracts edits as ChERRANT does, with the substitution costs that `tables` give.

    Without `punctuation`, marks are removed first. A text over `max_characters` is refused.
    """

    def __init__(
        self, tables: Tables, punctuation: bool = True, max_characters: int = MAX_CHARACTERS
    ) -> None:
        self.tables, self.punctuation = tables, punctuation
        self._max_characters = max_characters
        self._aligner = Aligner(load_index(tables))

    def annotate(self, source: str, targets: Sequence[str]) -> Sentence:
        """Return `source` with the edits for each of `targets`. Raises `RowError` if a text is too long."""
        sentence = Sentence(self.tokenize(source))
        for annotator, text in enumerate(targets):
            # The metric simplifies targets, and not sources.
            target = self.tokenize(converter("t2s").convert("".join(text.split())))
            if target in (sentence.source, NO_ERROR):
                sentence.annotations[annotator] = Annotation(None, [[NOOP]])
            elif target == CANNOT_ANNOTATE:
                sentence.annotations[annotator] = Annotation(None, [[NOT_ANNOTATED]])
            else:
                alignments, cut_off = self._aligner.align(sentence.source, target)
                distinct = dict.fromkeys(merge(runs, sentence.source, target) for runs in alignments)
                edits = [[_edit(run, target) for run in runs] for runs in distinct]
                sentence.annotations[annotator] = Annotation(target, edits)
                sentence.cut_off |= cut_off
        return sentence

    def tokenize(self, text: str) -> Sequence[str]:
        """Return the characters of `text`, without white space. Raises `RowError` if there are too many."""
        text = "".join(text.split())
        if len(text) > self._max_characters:
            raise RowError(
                f"{len(text):,} characters, over the scorer's limit of {self._max_characters:,} a side; "
                "split the row or raise --max-characters"
            )
        tokens: Sequence[str] = _TOKEN.findall(text) if MISSING_PART in text else text
        if self.punctuation:
            return tokens
        kept = [t for t in tokens if len(t) > 1 or not unicodedata.category(t).startswith("P")]
        return kept if MISSING_PART in kept else "".join(kept)


def _edit(run: Run, target: Sequence[str]) -> M2Edit:
    replacement = NOTHING if run.kind == "R" else " ".join(target[run.target_start : run.target_end])
    return M2Edit(run.start, run.end, run.kind, replacement)
