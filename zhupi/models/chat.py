"""Conversations with a language model, and its answers, whether it runs here or behind a server."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Message = dict[str, str]
CUT_OFF = "the model's answer was cut off"
_END_OF_THOUGHT = "</think>"


class Answer(NamedTuple):
    """What a model wrote."""

    text: str
    probabilities: Sequence[float] = ()
    """For each character, and then for the end, that of the least likely token that wrote it, if known."""
    fault: str | None = None
    """Why the text is not to be used."""

    def part(self, start: int, end: int) -> "Answer":
        """Return the answer from the character `start` up to `end`."""
        return Answer(self.text[start:end], self.probabilities[start : end + 1], self.fault)

    def without_thoughts(self) -> "Answer":
        """Return what follows the model's thinking aloud. The opening tag may have been in the prompt."""
        spoken = self.text.rpartition(_END_OF_THOUGHT)[2]
        if "<think>" in spoken:
            return Answer("", fault=self.fault or CUT_OFF)
        return self.part(len(self.text) - len(spoken), len(self.text))


def conversation(instruction: str, examples: Sequence[tuple[str, str]], question: str) -> list[Message]:
    """Return the messages of a chat: any `instruction`, the examples with their answers, and `question`."""
    messages = [{"role": "system", "content": instruction}] if instruction else []
    for asked, answered in examples:
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
    return [*messages, {"role": "user", "content": question}]


def chat_tokens(tokenizer: Any, messages: Sequence[Message], thinks: bool = False) -> list[int]:
    """Return the tokens after which the model answers. Unless it `thinks`, it is asked to do so at once."""
    from jinja2 import TemplateError

    *earlier, last = messages
    question = last["content"]
    # The template's markers must be read as such, so one that a user's text quotes is broken up.
    for marker in tokenizer.get_added_vocab():
        question = question.replace(marker, f"{marker[0]} {marker[1:]}") if marker.strip() else question
    messages = [*earlier, last | {"content": question}]
    options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": thinks}
    try:
        text = tokenizer.apply_chat_template(messages, **options)
    except TemplateError:
        if messages[0]["role"] != "system":
            raise
        # Some models, such as Gemma, have no system role.
        system, first, *rest = messages
        first = first | {"content": f"{system['content']}\n\n{first['content']}"}
        text = tokenizer.apply_chat_template([first, *rest], **options)
    return tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False, verbose=False)
