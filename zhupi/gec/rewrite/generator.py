"""A causal or sequence-to-sequence model that corrects in this process."""

from collections.abc import Sequence
from os.path import commonprefix
from threading import Lock
from typing import Any

import torch

from zhupi.gec.rewrite.prompts import Prompt
from zhupi.models.batching import by_length
from zhupi.models.chat import CUT_OFF, Answer, chat_tokens
from zhupi.models.decoders import Prompted
from zhupi.models.endpoint import THINKING_TOKENS
from zhupi.models.folder import LoadedModel
from zhupi.models.greedy import Writing, write_greedily
from zhupi.models.pretrained import context_of

_CPU_SENTENCES = 12
_CPU_STEP_TOKENS = 9
_GPU_STEP_TOKENS = 128
_SPARE_TOKENS = 16
_UNKNOWN = "\ufffd"
_CUE = "\n改正："
"""Stands between the question and the answer for a causal model that has no chat template."""


class Prompter:
    """From a sentence to the tokens that a model reads, and from its correction to those that it writes.

    Training and correcting share this.
    """

    def __init__(self, tokenizer: Any, config: Any, prompt: Prompt) -> None:
        self._tokenizer = tokenizer
        self._prompt = prompt
        self._is_seq2seq = config.is_encoder_decoder
        self.is_plain = not (self._is_seq2seq or tokenizer.chat_template)
        # A Chinese BART or GPT-2 has BERT's tokenizer, which ends a text with [SEP].
        self.end: int = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id

    def prompt(self, sentence: str) -> list[int]:
        """Returns the tokens after which the model writes the sentence's correction."""
        prompt = self._prompt
        if self._is_seq2seq:
            return self._tokenizer.encode(prompt.question(sentence), verbose=False)
        if not self.is_plain:
            return chat_tokens(self._tokenizer, prompt.messages(sentence), prompt.thinks)
        examples = [prompt.question(wrong) + _CUE + right for wrong, right in prompt.examples]
        text = "\n\n".join(filter(None, [prompt.system, *examples, prompt.question(sentence) + _CUE]))
        return self._without_end(self._tokenizer.encode(text, verbose=False))

    def target(self, correction: str) -> list[int]:
        """Returns the tokens of an answer, with its end token."""
        tokens = self._tokenizer.encode(correction, add_special_tokens=self._is_seq2seq, verbose=False)
        return [*self._without_end(tokens), self.end]

    def _without_end(self, tokens: list[int]) -> list[int]:
        return tokens[:-1] if tokens[-1:] == [self.end] else tokens


class Generator:
    """Writes each sentence again, greedily, with the sentence as the draft of its answer.

    Attributes:
        step_tokens: How many tokens a step may read. With 0, nothing is drafted.
    """

    def __init__(self, loaded: LoadedModel, prompt: Prompt) -> None:
        self._model, self._tokenizer = loaded
        self._prompter = Prompter(self._tokenizer, self._model.config, prompt)
        # Encoding changes the tokenizer's settings, so threads take turns.
        self._encoding = Lock()
        self._spare_tokens = _SPARE_TOKENS + THINKING_TOKENS * prompt.thinks
        forced = self._model.generation_config.forced_bos_token_id
        examples = [self._prompter.prompt(sentence) for sentence in "我你。"]
        self._prompted = Prompted(self._model, self._tokenizer, examples, [] if forced is None else [forced])
        self._ends = {*self._prompted.ends, self._prompter.end}
        if self._prompter.is_plain:
            # Such a model goes on to another example.
            for line_break in ("\n", "\n\n"):
                tokens = self._tokenizer.encode(line_break, add_special_tokens=False)
                self._ends.update(token for token in tokens if "\n" in self._decode([token]))
        on_cpu = self._model.device.type == "cpu"
        self.step_tokens = _CPU_STEP_TOKENS if on_cpu else _GPU_STEP_TOKENS

    @torch.inference_mode()
    def __call__(self, sentences: Sequence[str]) -> list[Answer]:
        """Returns the model's answer for each sentence."""
        return by_length(sentences, self._answers, self._model.device, _CPU_SENTENCES)

    def can_read(self, char: str) -> bool:
        """Whether the model's vocabulary can spell the character."""
        with self._encoding:
            return self._tokenizer.unk_token_id not in self._tokenizer.encode(char, add_special_tokens=False)

    def _answers(self, sentences: list[str]) -> list[Answer]:
        config = self._model.config
        prompts = []
        writings = []
        for sentence in sentences:
            with self._encoding:
                prompt = self._prompter.prompt(sentence)
                source = self._prompter.target(sentence)
            room = context_of(config) - (2 if config.is_encoder_decoder else len(prompt))
            fits = len(prompt) <= context_of(config) and len(source) <= room
            limit = min(3 * len(source) // 2 + self._spare_tokens, room)
            writings.append(Writing(source[:-1], limit if fits else 0))
            if fits:
                prompts.append(prompt)
        if prompts:
            self._write(prompts, [writing for writing in writings if writing.limit])
        return list(map(self._answer, writings))

    def _write(self, prompts: list[list[int]], writings: list[Writing]) -> None:
        if self._prompted.is_too_much(prompts):
            middle = len(prompts) // 2
            self._write(prompts[:middle], writings[:middle])
            self._write(prompts[middle:], writings[middle:])
            return
        decoder, logits = self._prompted.start(prompts, max(writing.limit for writing in writings))
        write_greedily(decoder, logits, writings, self._ends, self.step_tokens)

    def _answer(self, writing: Writing) -> Answer:
        if not writing.limit:
            return Answer("", fault="the sentence and its prompt are longer than the model can read")
        *tokens, last = writing.tokens
        if last not in self._ends:
            return Answer("", fault=CUT_OFF)
        text = self._decode(tokens)
        probabilities = [1.0] * len(text) + writing.probabilities[-1:]
        start = 0
        for count, probability in enumerate(writing.probabilities[:-1], 1):
            so_far = self._decode(tokens[:count])
            end = len(commonprefix([so_far, text]))
            # A token can end inside a character.
            for index in range(start, min(end + (end < len(so_far)), len(text))):
                probabilities[index] = min(probabilities[index], probability)
            start = end
        return Answer(text, probabilities)

    def _decode(self, tokens: Sequence[int]) -> str:
        """The unknown token leaves a sign, as its absence would read as a deletion."""
        tokenizer = self._tokenizer
        unwritten = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        written = [token for token in tokens if token not in unwritten]
        text = tokenizer.decode(written, clean_up_tokenization_spaces=False)
        return text.replace(tokenizer.unk_token, _UNKNOWN) if tokenizer.unk_token else text
