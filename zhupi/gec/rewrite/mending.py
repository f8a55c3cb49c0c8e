"""The seam: any model that rewrites sentences, as the `Mend` that `correct_with` takes."""

from collections.abc import Sequence
from itertools import islice
from typing import Protocol

from zhupi.chinese.text import has_hanzi
from zhupi.gec.correct.decode import Declined
from zhupi.gec.correct.edits import Group, is_segmented
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import Change, Predict
from zhupi.gec.rewrite.aligning import accepted, aligned, alike_only
from zhupi.gec.rewrite.answers import sentence_in
from zhupi.gec.tokens import PAUSES
from zhupi.models.chat import Answer
from zhupi.models.memo import Memo
from zhupi.progress import tally

_WINDOW = 126
"""The most tokens that a model gets at once. Most published correctors were trained on 128."""
_SUSPECT_TO = 0.8
"""The screen passes a sentence on if the starter would keep some token with at most this probability."""
_REMEMBERED = 10_000


class Rewriter(Protocol):
    """A model that writes sentences again."""

    def __call__(self, sentences: Sequence[str], /) -> list[Answer]:
        """Returns the model's answer for each sentence."""

    def can_read(self, char: str, /) -> bool:
        """Whether the model can tell the character from others."""


class Mender:
    """Turns a rewriter's answers into changes, and remembers the latest answers.

    Args:
        rewriter: The model.
        in_place: Whether it only ever replaces characters, each on its own, as a masked model does.
        screen: The starter, if the model is to get only the sentences that it suspects.
    """

    def __init__(self, rewriter: Rewriter, in_place: bool = False, screen: Predict | None = None) -> None:
        self._rewriter = rewriter
        self._in_place = in_place
        self._screen = screen
        self._memo = Memo[str, Answer](_REMEMBERED)

    def __call__(
        self, sentences: Sequence[Sentence], spelling_only: bool, min_confidence: float = 0.0
    ) -> list[Sequence[Group] | Declined]:
        """Returns each sentence's changes, or why the model gave no correction of it."""
        windows = list(map(_windows, sentences))
        if self._screen:
            passed = suspected(self._screen, sentences)
            tally(screened=sum(map(bool, windows)), suspected=sum(passed))
            windows = [own if is_suspect else [] for own, is_suspect in zip(windows, passed, strict=True)]
        texts = [
            _text(sentence, window)
            for sentence, own in zip(sentences, windows, strict=True)
            for window in own
        ]
        answers = iter(self._memo.get(texts, self._answers))
        return [
            self._groups(sentence, own, list(islice(answers, len(own))), spelling_only, min_confidence)
            for sentence, own in zip(sentences, windows, strict=True)
        ]

    def _answers(self, texts: list[str]) -> list[Answer]:
        answers = self._rewriter(texts)
        return answers if self._in_place else list(map(sentence_in, answers, texts))

    def _groups(
        self,
        sentence: Sentence,
        windows: Sequence[range],
        answers: Sequence[Answer],
        spelling_only: bool,
        min_confidence: float,
    ) -> Sequence[Group] | Declined:
        changes: list[Change] = []
        for window, answer in zip(windows, answers, strict=True):
            if answer.fault:
                return Declined(f"{answer.fault}, at the sentence from offset {sentence.start:,}")
            changes += aligned(sentence, window, answer, self._in_place)
        # A model would end each window as though it were the sentence.
        cuts = {edge for window in windows for edge in (window.start, window.stop)} - {
            0,
            len(sentence.tokens),
        }
        changes = [change for change in changes if change.start not in cuts and change.end not in cuts]
        if spelling_only:
            changes = list(alike_only(changes, sentence.plain))
        if self._in_place:
            changes = [change for change in changes if change.confidence >= min_confidence]
        return accepted(changes, sentence, min_confidence, self._rewriter.can_read) if changes else []


def suspected(starter: Predict, sentences: Sequence[Sentence]) -> list[bool]:
    """Returns whether the starter doubts some token of each sentence."""
    drafts = [sentence.drafts() for sentence in sentences]
    # At this bias, the starter reports every token that it would keep with under 0.9.
    predictions = iter(starter([draft.state for own in drafts for draft in own], -0.9))
    found = [list(islice(predictions, len(own))) for own in drafts]
    return [any(proposal.keep <= _SUSPECT_TO for each in own for proposal in each.proposals) for own in found]


def _windows(sentence: Sentence) -> list[range]:
    """Cuts a long sentence, at pauses where it can. A window without hanzi is left out."""
    plain = sentence.plain
    windows = []
    start = 0
    while start < len(plain):
        end = min(start + _WINDOW, len(plain))
        if end < len(plain):
            end = next((at for at in range(end, start + _WINDOW // 2, -1) if plain[at - 1] in PAUSES), end)
        if has_hanzi(plain[start:end]):
            windows.append(range(start, end))
        start = end
    return windows


def _text(sentence: Sentence, window: range) -> str:
    """The window as a model reads it: in simplified script, and without markup or a segmenter's spaces."""
    keeps_spaces = not is_segmented(sentence)
    text = sentence.tokens[window.start]
    for index in window[1:]:
        token = sentence.tokens[index]
        is_spaced = sentence.row.text[sentence.starts[index] - 1].isspace()
        text += f" {token}" if is_spaced and (keeps_spaces or (text[-1] + token).isascii()) else token
    return text
