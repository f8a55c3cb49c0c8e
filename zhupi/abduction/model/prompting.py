"""From a story to the tokens that a generator reads. Training and generating share this code."""

from typing import Any

from zhupi.abduction.prompts import (
    EXAMPLES,
    INSTRUCTION,
    PromptStyle,
    generator_prompt,
    generator_target,
    story_question,
)
from zhupi.abduction.records import Story
from zhupi.abduction.sentences import tidy
from zhupi.models.chat import chat_tokens, conversation


class Prompter:
    """Writes prompts in one `style` for a model with this `tokenizer` and `config`.

    Attributes:
        opening: The marker with which every answer of a sequence-to-sequence model such as BART begins.
    """

    def __init__(self, tokenizer: Any, config: Any, style: PromptStyle) -> None:
        self._tokenizer = tokenizer
        self._style = style
        self._is_seq2seq = config.is_encoder_decoder
        self._is_chat = style != "cogen" and not self._is_seq2seq and bool(tokenizer.chat_template)
        has_marker = self._is_seq2seq and tokenizer.encode("a")[0] == tokenizer.bos_token_id
        self.opening: list[int] = [tokenizer.bos_token_id] if has_marker else []

    def prompt(self, story: Story) -> list[int]:
        """Return the tokens after which the model writes a hypothesis for `story`."""
        if self._style == "cogen":
            return self._tokenizer.encode(generator_prompt(story), verbose=False)
        question = story_question(story)
        if self._is_seq2seq:
            return self._tokenizer.encode(f"{INSTRUCTION}\n\n{question}", verbose=False)
        examples = [(story_question(s), s.hyp1) for s in EXAMPLES] if self._style == "examples" else []
        if self._is_chat:
            return chat_tokens(self._tokenizer, conversation(INSTRUCTION, examples, question))
        answered = (f"{asked}\nIn between: {answer}" for asked, answer in examples)
        text = "\n\n".join([INSTRUCTION, *answered, f"{question}\nIn between:"])
        return self._tokenizer.encode(text, verbose=False)

    def target(self, hypothesis: str) -> list[int]:
        """Return the tokens that the model learns to write after its prompt, without the end token."""
        text = tidy(hypothesis) if self._is_chat or self._is_seq2seq else generator_target(hypothesis)
        return self.opening + self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
