"""Beam search with transformers' rules and results, for less work.

Its own reads a prompt once for every beam, and goes on with a whole batch until the last prompt is done.
"""

from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from zhupi.abduction.model.decoders import start_decoding
from zhupi.training.pretrained import quietly


class Beam(NamedTuple):
    score: float
    tokens: list[int]


@torch.inference_mode()
def beam_search(
    model: Any, encoded: Any, beams: int, new_tokens: int, early_stopping: bool
) -> list[list[Beam]]:
    """Each prompt's finished beams, the likeliest first. `generate` supplies the model's own constraints."""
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
            # These two tie a constraint to a row's place in the batch, which changes here.
            encoder_no_repeat_ngram_size=0,
            encoder_repetition_penalty=1.0,
        )


def _search(
    mask: Tensor, model: Any, input_ids: Tensor, logits_processor: Any, generation_config: Any, **inputs: Any
) -> list[list[Beam]]:
    settings, beams = generation_config, generation_config.num_beams
    ends = set(
        torch.tensor(settings.eos_token_id if settings.eos_token_id is not None else []).flatten().tolist()
    )
    sequences, start = input_ids[::beams], input_ids.shape[1]
    # `generate` has run the encoder, and repeated everything for every beam.
    states = inputs["encoder_outputs"].last_hidden_state[::beams] if model.config.is_encoder_decoder else None
    decoder, logits = start_decoding(model, sequences, mask, states, settings.max_length - start)
    finished: list[list[Beam]] = [[] for _ in sequences]
    active, totals = list(range(len(sequences))), logits.new_zeros(len(sequences), dtype=torch.float32)
    for length in range(1, settings.max_length - start + 1):
        scores = logits_processor(sequences, logits.float().log_softmax(-1))
        candidates = _best_continuations(scores, totals, len(active), max(2, 1 + len(ends)) * beams)
        scale, is_last = length**settings.length_penalty, start + length == settings.max_length
        written, going_on, chosen = sequences[:, start:].tolist(), [], []
        for place, (prompt, own) in enumerate(zip(active, candidates, strict=True)):
            ended = [
                Beam(c.total / scale, [*written[c.row], c.token])
                for c in own[:beams]
                if is_last or c.token in ends
            ]
            done = finished[prompt] = sorted(finished[prompt] + ended, key=lambda beam: -beam.score)[:beams]
            running = [c for c in own if c.token not in ends][:beams]
            is_settled = len(done) == beams and (
                settings.early_stopping or running[0].total / scale <= done[-1].score
            )
            if not (is_last or is_settled):
                going_on.append(place)
                chosen += running
        if not going_on:
            break
        totals, rows, tokens = (
            torch.tensor(column, device=logits.device) for column in zip(*chosen, strict=True)
        )
        sequences = torch.cat([sequences[rows], tokens[:, None]], 1)
        logits = decoder.step(rows, tokens, is_reshaped=length == 1 or len(going_on) < len(active))
        active = [active[place] for place in going_on]
    return finished


class _Continuation(NamedTuple):
    total: float
    row: int
    token: int


def _best_continuations(
    scores: Tensor, totals: Tensor, prompts: int, count: int
) -> list[list[_Continuation]]:
    best = scores.topk(count := min(count, scores.shape[1]))
    merged = (best.values + totals[:, None]).view(prompts, -1).topk(count)
    places = merged.indices + torch.arange(prompts, device=scores.device)[:, None] * (
        best.values.numel() // prompts
    )
    columns = merged.values, places // count, best.indices.flatten()[places]
    return [
        list(map(_Continuation, *own)) for own in zip(*(column.tolist() for column in columns), strict=True)
    ]
