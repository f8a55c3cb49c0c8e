"""The generator: beam search over a causal language model, and its loss."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import CausalLMOutput

from zhupi.abduction.model.batching import by_length
from zhupi.abduction.model.beam_caches import OWN_CACHE, spread_over_beams
from zhupi.abduction.model.folder import Loaded
from zhupi.abduction.records import Candidate
from zhupi.training.pretrained import quietly
from zhupi.training.task import IGNORED

MAX_NEW_TOKENS = 32


def positions_of(attention_mask: Tensor) -> Tensor:
    """Padding is on the left, and must not shift the text."""
    return (attention_mask.cumsum(-1) - 1).clamp(min=0)


class Generator:
    def __init__(self, loaded: Loaded) -> None:
        self._model, self._tokenizer = loaded
        self.max_prompt_tokens = self._model.config.max_position_embeddings - MAX_NEW_TOKENS

    def fits(self, prompt: str) -> bool:
        return len(self._tokenizer(prompt, verbose=False).input_ids) <= self.max_prompt_tokens

    def __call__(self, prompts: Sequence[str], beams: int) -> list[list[Candidate]]:
        """Each prompt's continuations, the likeliest first."""
        return by_length(prompts, partial(self._search, beams=beams), self._model.device, max(40 // beams, 1))

    @torch.inference_mode()
    def _search(self, prompts: list[str], beams: int) -> list[list[Candidate]]:
        encoded = self._tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
        ids, mask = encoded.input_ids.to(self._model.device), encoded.attention_mask.to(self._model.device)
        # Left to itself, `generate` would read the prompt once for every beam.
        cache = self._model.base_model(
            input_ids=ids[:, :-1],
            attention_mask=mask[:, :-1],
            position_ids=positions_of(mask)[:, :-1],
            use_cache=True,
        ).past_key_values
        spread_over_beams(cache, beams, MAX_NEW_TOKENS)
        with quietly():
            found = self._model.generate(
                input_ids=ids,
                attention_mask=mask,
                cache=cache,
                **OWN_CACHE,
                num_beams=beams,
                num_return_sequences=beams,
                max_new_tokens=MAX_NEW_TOKENS,
                do_sample=False,
                # Stopping at the first finished beams would lose a likelier, longer sentence.
                early_stopping=False,
                pad_token_id=self._tokenizer.pad_token_id,
                eos_token_id=self._tokenizer.eos_token_id,
                return_dict_in_generate=True,
                output_scores=True,
            )
        texts = self._tokenizer.batch_decode(found.sequences[:, ids.shape[1] :], skip_special_tokens=True)
        candidates = list(map(Candidate, texts, found.sequences_scores.tolist()))
        return [candidates[start : start + beams] for start in range(0, len(candidates), beams)]


class HypothesisLoss(nn.Module):
    """Equation 5. Scoring the vocabulary at the hypothesis's tokens alone saves much of the work."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> CausalLMOutput:
        """`labels` has each position's next token."""
        hidden = self.model.base_model(
            input_ids=input_ids,
            attention_mask=attention_mask,
            position_ids=positions_of(attention_mask),
            use_cache=False,
        ).last_hidden_state
        wanted = labels != IGNORED
        logits = self.model.get_output_embeddings()(hidden[wanted])
        return CausalLMOutput(loss=nn.functional.cross_entropy(logits.float(), labels[wanted]))
