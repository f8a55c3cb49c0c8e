"""Greedy decoding of answers that mostly copy a known text.

A step of a large model costs about the same for a few tokens as for one, as it waits for the weights. So each
step also reads a draft: what follows in the known text. The model's own choices decide how much of the draft
stands, and the answer is the one that plain greedy decoding gives.

This is prompt lookup. transformers' own takes one row, and reads the instruction again for every prompt.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from zhupi.models.decoders import Decoder, DraftingDecoder
from zhupi.progress import stop_if_abandoned

_LONGEST_MATCH = 4


@dataclass
class Writing:
    """An answer, as it is being written.

    Attributes:
        source: The tokens that it is expected to copy.
        limit: The most tokens that it may have.
        tokens: Those written so far, with the end token once it has come.
        probabilities: The model's probability for each.
    """

    source: Sequence[int]
    limit: int
    tokens: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)

    def draft(self, size: int) -> Sequence[int]:
        """Return up to `size` tokens that follow where the source best matches the end of the answer."""
        ends = [index + 1 for index, token in enumerate(self.source) if token == self.tokens[-1]]
        if not ends:
            return []
        start = max(ends, key=lambda end: (self._matched(end), -abs(end - len(self.tokens))))
        return self.source[start : start + min(size, self.limit - len(self.tokens) - 1)]

    def _matched(self, end: int) -> int:
        most = min(_LONGEST_MATCH, end, len(self.tokens))
        return next((n for n in range(most) if self.source[end - 1 - n] != self.tokens[-1 - n]), most)


def write_greedily(
    decoder: Decoder, logits: Tensor, writings: Sequence[Writing], ends: Collection[int], step_tokens: int
) -> None:
    """Write each answer until its end token or its limit.

    Args:
        decoder: The model, which has read the prompts.
        logits: Those of each prompt's first new token.
        writings: An empty answer for each prompt.
        ends: The tokens that end an answer.
        step_tokens: How many tokens a step reads cheaply. Drafts fill what the rows leave of it.
    """
    drafts: list[Sequence[int]] = [[] for _ in writings]
    while True:
        stop_if_abandoned()
        best = logits.float().softmax(-1).max(-1)
        choices = list(zip(best.indices.tolist(), best.values.tolist(), strict=True))
        going = []
        places = []
        first = 0
        for writing, draft in zip(writings, drafts, strict=True):
            for place, guess in enumerate([*draft, None], first):
                token, probability = choices[place]
                writing.tokens.append(token)
                writing.probabilities.append(probability)
                if token != guess or token in ends:
                    break
            if token not in ends and len(writing.tokens) < writing.limit:
                going.append(writing)
                places.append(place)
            first += len(draft) + 1
        if not going:
            return
        if isinstance(decoder, DraftingDecoder):
            drafts = [writing.draft(max(step_tokens // len(going) - 1, 0)) for writing in going]
            runs = [[writing.tokens[-1], *draft] for writing, draft in zip(going, drafts, strict=True)]
            logits = decoder.extend(places, runs)
        else:
            drafts = [[] for _ in going]
            rows, tokens = torch.tensor([places, [w.tokens[-1] for w in going]], device=logits.device)
            logits = decoder.step(rows, tokens, len(going) < len(writings))
        writings = going
