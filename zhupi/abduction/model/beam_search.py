"""Beam search that follows transformers' rules and gives its results, with less computation.

`generate` reads a prompt again for every beam, and keeps a whole batch running until its last prompt is done.
This search reads a prompt once, and drops it from the batch when it is done.
"""

from functools import partial
from itertools import chain, compress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from zhupi.abduction.model.shared_source import BeamsOverEncoder, shares_source
from zhupi.models.decoders import Decoder, start_decoding
from zhupi.models.pretrained import quietly


class Beam(NamedTuple):
    """A finished sequence of new tokens, and its log probability after the length penalty."""

    score: float
    tokens: list[int]


@torch.inference_mode()
def beam_search(
    model: Any, encoded: Any, beams: int, new_tokens: int, early_stopping: bool
) -> list[list[Beam]]:
    """Search for the likeliest continuations of a batch of prompts.

    The search runs inside `generate`, so that the model's own generation constraints apply.

    Args:
        model: A causal or an encoder-decoder language model.
        encoded: The tokenizer's output for the prompts.
        beams: The width of the search.
        new_tokens: The most tokens to generate.
        early_stopping: Whether a prompt is done as soon as it has `beams` finished beams.

    Returns:
        Each prompt's finished beams, the likeliest first.
    """
    mask = encoded.attention_mask.to(model.device)
    with quietly():
        return model.generate(
            input_ids=encoded.input_ids.to(model.device),
            attention_mask=mask,
            custom_generate=partial(_search, mask),
            num_beams=beams,
            num_return_sequences=1,
            max_new_tokens=new_tokens,
            early_stopping=early_stopping,
            do_sample=False,
            cache_implementation=None,
            # These two assume that a row keeps its index in the batch, and here it does not.
            encoder_no_repeat_ngram_size=0,
            encoder_repetition_penalty=1.0,
        )


def _search(
    mask: Tensor, model: Any, input_ids: Tensor, logits_processor: Any, generation_config: Any, **inputs: Any
) -> list[list[Beam]]:
    # `generate` has run the encoder, and repeated everything for every beam.
    beams = generation_config.num_beams
    start = input_ids.shape[1]
    states = inputs["encoder_outputs"].last_hidden_state[::beams] if model.config.is_encoder_decoder else None
    sequences = input_ids[::beams]
    new_tokens = generation_config.max_length - start
    decoder: Decoder
    if states is not None and shares_source(model):
        decoder = BeamsOverEncoder(model, states, mask, beams)
        logits = decoder.read(sequences)
    else:
        decoder, logits = start_decoding(model, sequences, mask, states, new_tokens)
    active = prompts = [_Prompt(generation_config, new_tokens) for _ in sequences]
    totals = torch.zeros(len(prompts), device=logits.device)
    while True:
        scores = logits_processor(sequences, logits.float().log_softmax(-1))
        candidates = _best_continuations(scores, totals, len(active), prompts[0].candidates)
        written = sequences[:, start:].tolist()
        running = [prompt.advance(own, written) for prompt, own in zip(active, candidates, strict=True)]
        if not any(running):
            return [prompt.finished for prompt in prompts]
        columns = zip(*chain.from_iterable(running), strict=True)
        totals, rows, tokens = (torch.tensor(column, device=logits.device) for column in columns)
        logits = decoder.step(rows, tokens, is_reshaped=not (written[0] and all(running)))
        sequences = torch.cat([sequences[rows], tokens[:, None]], 1)
        active = list(compress(active, running))


class _Continuation(NamedTuple):
    total: float
    row: int
    token: int


class _Prompt:
    def __init__(self, settings: Any, new_tokens: int) -> None:
        self._settings = settings
        self._new_tokens = new_tokens
        ends = settings.eos_token_id
        self._ends = [] if ends is None else [ends] if isinstance(ends, int) else ends
        # Enough candidates to refill every beam, even if each beam's best tokens are end tokens.
        self.candidates = max(2, 1 + len(self._ends)) * settings.num_beams
        self.finished: list[Beam] = []

    def advance(self, candidates: list[_Continuation], written: list[list[int]]) -> list[_Continuation]:
        """Record the candidates that end here, and return those that go on: none, once it is done."""
        beams = self._settings.num_beams
        length = len(written[0]) + 1
        scale = length**self._settings.length_penalty
        is_last = length == self._new_tokens
        ending = (c for c in candidates[:beams] if is_last or c.token in self._ends)
        ended = [Beam(c.total / scale, [*written[c.row], c.token]) for c in ending]
        self.finished = sorted(self.finished + ended, key=lambda beam: -beam.score)[:beams]
        running = [] if is_last else [c for c in candidates if c.token not in self._ends][:beams]
        if not running or len(self.finished) < beams:
            return running
        may_improve = running[0].total / scale > self.finished[-1].score
        return running if may_improve and not self._settings.early_stopping else []


def _best_continuations(
    scores: Tensor, totals: Tensor, prompts: int, count: int
) -> list[list[_Continuation]]:
    best = scores.topk(count := min(count, scores.shape[1]))
    merged = (best.values + totals[:, None]).view(prompts, -1).topk(count)
    firsts = torch.arange(0, best.values.numel(), best.values.numel() // prompts, device=scores.device)
    indices = merged.indices + firsts[:, None]
    columns = merged.values, indices // count, best.indices.flatten()[indices]
    return [
        list(map(_Continuation, *own)) for own in zip(*(column.tolist() for column in columns), strict=True)
    ]
