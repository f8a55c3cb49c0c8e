"""A row as the tagger reads it: in simplified script, without markup, and cut into sentences."""

import re
from functools import cached_property
from typing import NamedTuple

from zhupi.chinese.script import is_traditional, to_simplified
from zhupi.chinese.text import HANZI, sentence_spans
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.refine import Change, Draft, make_drafts
from zhupi.gec.correct.rules import half_width_marks
from zhupi.gec.prose.markdown import mask_row
from zhupi.gec.prose.mentions import mentions
from zhupi.gec.tokens import MARKS, is_free, token_texts

_LONGEST_SENTENCE = 1000
"""In characters. The guards weigh each edit against its whole sentence."""
_CUT = re.compile(f"[{HANZI}{MARKS}](?=\\s*+[{HANZI}])")


class MaskedText(NamedTuple):
    """A row, and the same row with all but its prose masked."""

    text: str
    masked: str


class Reading:
    """One row. All its spellings have the same length, so an offset in one holds in the others.

    Attributes:
        text: The row as it was given.
        masked: The row with white space for its markup, and a mask over its URLs, code and paths.
        folded: The masked row in simplified script.
        marks: The changes that make its half-width marks full-width.
        view: The folded row with those changes, which is what the tagger reads.
        protected: The offsets that no edit may touch: protected terms, and words that the row discusses.
        settled: The offsets that only the user's replacements may edit, or that those have dealt with.
    """

    def __init__(self, text: str, protected: ProtectedTerms, masked: str | None = None) -> None:
        self.text = text
        self.masked = mask_row(text) if masked is None else masked
        self.is_traditional = is_traditional(self.masked)
        self.view = self.folded = to_simplified(self.masked) if self.is_traditional else self.masked
        self.marks = half_width_marks(self.folded)
        self.protected = protected.covered(text, self.folded)
        self.settled: set[int] = set()
        for start, end, is_discussed in mentions(self.folded):
            (self.protected if is_discussed else self.settled).update(range(start, end))
        if self.marks:
            view = list(self.folded)
            for mark in self.marks:
                view[mark.start : mark.end] = mark.replacement
            self.view = "".join(view)

    def sentences(self) -> list["Sentence"]:
        """Cuts the row into sentences. An endless one is cut too, and nothing is edited at such a cut."""
        sentences = []
        for start, end in sentence_spans(self.view):
            while end - start > _LONGEST_SENTENCE and (
                cut := _CUT.search(self.view, start + _LONGEST_SENTENCE, end)
            ):
                sentences.append(Sentence(self, start, cut.end()))
                start = cut.end()
                self.settled.update((start - 1, start))
            sentences.append(Sentence(self, start, end))
        return sentences


class Sentence:
    """A sentence of a row. Unless its tokens are its characters, they are placed only once one is edited."""

    def __init__(self, row: Reading, start: int, end: int) -> None:
        self.row = row
        self.start = start
        self.end = end
        text = row.view[start:end]
        self.tokens = tuple(token_texts(text))
        if len(self.tokens) == len(text):
            self.plain = text
            self.starts = range(start, end)

    @cached_property
    def plain(self) -> str:
        """The sentence with one character for each token, which for a longer token is its first."""
        return "".join([token[0] for token in self.tokens])

    @cached_property
    def starts(self) -> range | list[int]:
        """Each token's offset in the row."""
        starts = []
        position = self.start
        for token in self.tokens:
            starts.append(position := self.row.view.index(token, position))
            position += len(token)
        return starts

    def drafts(self) -> list[Draft]:
        """Returns new drafts of the sentence: one, unless it is very long."""
        return make_drafts(self.tokens, self.is_locked)

    def is_locked(self, index: int) -> bool:
        """Whether the tagger must leave a token alone. Half-width marks are left to their rule."""
        row = self.row
        offset = self.starts[index]
        if row.text[offset].isascii() or not is_free(row.view, offset):
            return True
        return offset in row.protected or offset in row.settled

    def place(self, change: Change) -> tuple[int, int]:
        """Returns the offsets in the row of a change to tokens. An insertion follows the token before it."""
        end = self.starts[change.end - 1] + len(self.tokens[change.end - 1]) if change.end else self.starts[0]
        return self.starts[change.start] if change.start < change.end else end, end
