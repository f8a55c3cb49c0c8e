"""The generator: a language model that writes hypotheses, and its loss."""

from collections.abc import Sequence
from functools import cached_property, partial
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import CausalLMOutput

from zhupi.abduction.model.beam_search import Beam, beam_search
from zhupi.abduction.model.branching import branch_and_continue
from zhupi.abduction.model.decoders import Decoder, SharedPrefix, positions_of, start_decoding
from zhupi.abduction.model.folder import LoadedModel
from zhupi.abduction.model.prompting import Prompter, context_of
from zhupi.abduction.prompts import EXAMPLES, PromptStyle
from zhupi.abduction.records import Candidate, Story
from zhupi.abduction.sentences import has_ended
from zhupi.models.batching import by_length
from zhupi.training.task import IGNORED

MAX_NEW_TOKENS = 32
_ROWS = 80
"""The most continuations that a CPU writes at once."""
_PROMPT_TOKENS = 1024
"""The most tokens after a shared prefix that are read at once, as their attention costs the square."""

Prompt = tuple[int, ...]


class Generator:
    """A loaded causal or sequence-to-sequence model, which is prompted in the given `style`."""

    def __init__(self, loaded: LoadedModel, style: PromptStyle = "cogen") -> None:
        self._model, self._tokenizer = loaded
        self._style = style
        self._prompter = Prompter(self._tokenizer, self._model.config, style)
        self._max_prompt_tokens = context_of(self._model.config) - MAX_NEW_TOKENS
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def fits(self, story: Story) -> bool:
        """Return whether the prompt for `story` leaves room for a hypothesis in the model's context."""
        return len(self._prompter.prompt(story)) <= self._max_prompt_tokens

    @torch.inference_mode()
    def __call__(self, stories: Sequence[Story], count: int) -> list[list[Candidate]]:
        """Return `count` continuations of each story's prompt, the likeliest first."""
        prompts = [tuple(self._prompter.prompt(story)) for story in stories]
        search = partial(self._search_beams if self._style == "cogen" else self._branch, count=count)
        found = by_length(prompts, search, self._model.device, max(_ROWS // count, 1))
        return [[Candidate(self._decode(beam.tokens), beam.score) for beam in own] for own in found]

    def _search_beams(self, prompts: list[Prompt], count: int) -> list[list[Beam]]:
        # Stopping at the first finished beams would lose a likelier, longer sentence.
        return beam_search(self._model, self._padded(prompts), count, MAX_NEW_TOKENS, early_stopping=False)

    def _branch(self, prompts: list[Prompt], count: int) -> list[list[Beam]]:
        if self._prefix and len(prompts) > 1 and self._prefix.tokens_after(prompts) > _PROMPT_TOKENS:
            middle = len(prompts) // 2
            return self._branch(prompts[:middle], count) + self._branch(prompts[middle:], count)
        return branch_and_continue(*self._start(prompts, count), count, MAX_NEW_TOKENS, self._is_done)

    def _start(self, prompts: list[Prompt], count: int) -> tuple[Decoder, Tensor]:
        if self._prefix:
            return self._prefix.start_decoding(prompts, len(prompts) * count * MAX_NEW_TOKENS)
        encoded = self._padded(prompts).to(self._model.device)
        states = None
        ids = encoded.input_ids
        mask = encoded.attention_mask
        if self._model.config.is_encoder_decoder:
            states = self._model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
            start = [self._model.generation_config.decoder_start_token_id, *self._prompter.opening]
            ids = ids.new_tensor([start] * len(ids))
        return start_decoding(self._model, ids, mask, states, MAX_NEW_TOKENS)

    @cached_property
    def _prefix(self) -> SharedPrefix | None:
        if not SharedPrefix.suits(self._model):
            return None
        return SharedPrefix(self._model, commonprefix([self._prompter.prompt(story) for story in EXAMPLES]))

    def _padded(self, prompts: list[Prompt]) -> Any:
        side = "right" if self._model.config.is_encoder_decoder else "left"
        rows = {"input_ids": list(map(list, prompts))}
        return self._tokenizer.pad(rows, padding_side=side, return_tensors="pt", verbose=False)

    def _is_done(self, tokens: Sequence[int]) -> bool:
        return tokens[-1] in self._ends or has_ended(self._decode(tokens))

    def _decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)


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
