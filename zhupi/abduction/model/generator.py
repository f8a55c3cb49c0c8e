"""The generator: a language model that writes hypotheses."""

from collections.abc import Sequence
from functools import partial

import torch

from zhupi.abduction.model.beam_search import Beam, beam_search
from zhupi.abduction.model.branching import branch_and_continue
from zhupi.abduction.model.prompting import Prompter
from zhupi.abduction.prompts import EXAMPLES, PromptStyle
from zhupi.abduction.records import Candidate, Story
from zhupi.abduction.sentences import has_ended
from zhupi.models.batching import by_length
from zhupi.models.decoders import Prompted
from zhupi.models.folder import LoadedModel
from zhupi.models.pretrained import context_of

MAX_NEW_TOKENS = 32
_ROWS = 80
"""The most continuations that a CPU writes at once."""

Prompt = tuple[int, ...]


class Generator:
    """A loaded causal or sequence-to-sequence model, which is prompted in the given `style`."""

    def __init__(self, loaded: LoadedModel, style: PromptStyle = "cogen") -> None:
        self._model, self._tokenizer = loaded
        self._style = style
        self._prompter = Prompter(self._tokenizer, self._model.config, style)
        self._max_prompt_tokens = context_of(self._model.config) - MAX_NEW_TOKENS
        examples = [self._prompter.prompt(story) for story in EXAMPLES]
        self._prompted = Prompted(self._model, self._tokenizer, examples, self._prompter.opening)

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
        padded = self._prompted.padded(prompts)
        return beam_search(self._model, padded, count, MAX_NEW_TOKENS, early_stopping=False)

    def _branch(self, prompts: list[Prompt], count: int) -> list[list[Beam]]:
        if self._prompted.is_too_much(prompts):
            middle = len(prompts) // 2
            return self._branch(prompts[:middle], count) + self._branch(prompts[middle:], count)
        decoder, logits = self._prompted.start(prompts, MAX_NEW_TOKENS, count)
        return branch_and_continue(decoder, logits, count, MAX_NEW_TOKENS, self._is_done)

    def _is_done(self, tokens: Sequence[int]) -> bool:
        return tokens[-1] in self._prompted.ends or has_ended(self._decode(tokens))

    def _decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)
