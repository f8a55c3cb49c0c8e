"""The generator: beam search over a causal language model, and its loss."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from torch import Tensor, nn
from transformers.modeling_outputs import CausalLMOutput

from zhupi.abduction.model.beam_search import beam_search
from zhupi.abduction.model.decoders import positions_of
from zhupi.abduction.model.folder import Loaded
from zhupi.abduction.records import Candidate
from zhupi.models.batching import by_length
from zhupi.training.task import IGNORED

MAX_NEW_TOKENS = 32


class Generator:
    """A loaded causal language model, which writes hypotheses by beam search."""

    def __init__(self, loaded: Loaded) -> None:
        self._model, self._tokenizer = loaded
        self.max_prompt_tokens = self._model.config.max_position_embeddings - MAX_NEW_TOKENS

    def fits(self, prompt: str) -> bool:
        """Return whether `prompt` leaves room for a hypothesis in the model's context."""
        return len(self._tokenizer(prompt, verbose=False).input_ids) <= self.max_prompt_tokens

    def __call__(self, prompts: Sequence[str], beams: int) -> list[list[Candidate]]:
        """Return each prompt's `beams` best continuations, the likeliest first."""
        return by_length(prompts, partial(self._search, beams=beams), self._model.device, max(80 // beams, 1))

    def _search(self, prompts: list[str], beams: int) -> list[list[Candidate]]:
        encoded = self._tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
        # Stopping at the first finished beams would lose a likelier, longer sentence.
        found = beam_search(self._model, encoded, beams, MAX_NEW_TOKENS, early_stopping=False)
        decode = partial(self._tokenizer.decode, skip_special_tokens=True)
        return [[Candidate(decode(beam.tokens), beam.score) for beam in own] for own in found]


class HypothesisLoss(nn.Module):
    """The generator's loss (equation 5).

    It saves work by computing logits only at the hypothesis's tokens.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> CausalLMOutput:
        """Return the mean cross-entropy. `labels` holds each position's next token, or `IGNORED`."""
        hidden = self.model.base_model(
            input_ids=input_ids,
            attention_mask=attention_mask,
            position_ids=positions_of(attention_mask),
            use_cache=False,
        ).last_hidden_state
        wanted = labels != IGNORED
        logits = self.model.get_output_embeddings()(hidden[wanted])
        return CausalLMOutput(loss=nn.functional.cross_entropy(logits.float(), labels[wanted]))
