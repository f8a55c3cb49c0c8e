"""A search whose candidates differ: it takes the likeliest first tokens, and continues each greedily.

Beam search spends its beams on small variations of one sentence. Another first word mostly leads to another
subject, and so to another explanation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from zhupi.abduction.model.beam_search import Beam
from zhupi.models.decoders import Decoder


@dataclass
class _Branch:
    row: int
    tokens: list[int] = field(default_factory=list)
    total: float = 0.0


def branch_and_continue(
    decoder: Decoder, logits: Tensor, branches: int, new_tokens: int, is_done: Callable[[Sequence[int]], bool]
) -> list[list[Beam]]:
    """Write several continuations of each prompt.

    Args:
        decoder: The model, which has read the prompts.
        logits: Those of each prompt's first new token.
        branches: How many continuations a prompt gets.
        new_tokens: The most tokens in a continuation.
        is_done: Says whether these tokens are a whole continuation.

    Returns:
        Each prompt's continuations, in the order of their mean log probability for a token, highest first.
    """
    prompts = [[_Branch(row) for _ in range(branches)] for row in range(len(logits))]
    running = [branch for own in prompts for branch in own]
    best = logits.float().log_softmax(-1).topk(branches)
    is_reshaped = True
    while True:
        chosen = zip(running, best.values.flatten().tolist(), best.indices.flatten().tolist(), strict=True)
        for branch, score, token in chosen:
            branch.tokens.append(token)
            branch.total += score
        going = [b for b in running if len(b.tokens) < new_tokens and not is_done(b.tokens)]
        if not going:
            break
        rows, tokens = torch.tensor([(b.row, b.tokens[-1]) for b in going], device=logits.device).T
        logits = decoder.step(rows, tokens, is_reshaped or len(going) < len(running))
        best = logits.float().log_softmax(-1).topk(1)
        is_reshaped = False
        running = going
        for row, branch in enumerate(running):
            branch.row = row
    return [sorted((Beam(b.total / len(b.tokens), b.tokens) for b in own), reverse=True) for own in prompts]
