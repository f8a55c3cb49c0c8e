"""A model behind an OpenAI-compatible server, as a rewriter."""

from collections.abc import Sequence

from zhupi.gec.rewrite.prompts import Prompt
from zhupi.models.chat import Answer
from zhupi.models.endpoint import THINKING_TOKENS, Client, Endpoint

_TOKENS_A_CHARACTER = 3


class ServedModel:
    """Sends each sentence to the endpoint in a request of its own."""

    def __init__(self, endpoint: Endpoint, prompt: Prompt) -> None:
        self._client = Client(endpoint)
        self._prompt = prompt

    def __call__(self, sentences: Sequence[str]) -> list[Answer]:
        """Returns the model's answer for each sentence. Raises `ModelError` if the server stays down."""
        requests = [
            {
                "messages": self._prompt.messages(sentence),
                "max_tokens": THINKING_TOKENS + _TOKENS_A_CHARACTER * len(sentence),
            }
            for sentence in sentences
        ]
        return self._client(requests)

    def can_read(self, char: str) -> bool:
        """Such models spell any character from its bytes."""
        return True
