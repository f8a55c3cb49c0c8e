"""A model behind a server that speaks OpenAI's protocol: its settings, and the client."""

import json
import math
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from zhupi.errors import InputError, ModelError, first_line
from zhupi.models.chat import CUT_OFF, Answer, Message
from zhupi.progress import stop_if_abandoned, tally
from zhupi.settings import Named, Settings

KEY = "ZHUPI_ENDPOINT_KEY"
RETRIES = 7
"""The client waits half a second and then twice as long each time, up to 8: about half a minute in all."""
THINKING_TOKENS = 1024
"""What a model may write before its answer."""
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MAY_BE_ABOUT_THE_TEXT = (400, 413, 422, 500)
_GREETING = [{"role": "user", "content": "Hello."}]

Request = dict[str, Any]
"""`messages`, `max_tokens` and any other fields of a chat completion."""


@dataclass(frozen=True)
class Endpoint:
    """Where a model is served, and under which name. It never holds the key."""

    url: str
    model: str
    concurrency: int
    options: str
    """JSON, so that a stage which holds this can be hashed."""


class EndpointSettings(Settings):
    """With `endpoint`, the setting `model` of a subclass is a name on that server."""

    endpoint: str | None = None
    """The address of an OpenAI-compatible server, which ends in /v1."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """The most requests that wait for the endpoint at once."""
    endpoint_options: dict[str, JsonValue] = Field(default_factory=dict)
    """Fields to add to each request to the endpoint. A null leaves that field out."""

    @field_validator("endpoint")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if "@" in url or parts.query or parts.fragment:
            raise ValueError(f"give an address with no password or query, and put the key in {KEY}")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give an address such as http://localhost:8000/v1")
        return url.rstrip("/")

    @field_validator("endpoint_options", mode="before")
    @classmethod
    def _from_json(cls, options: Any) -> Any:
        try:
            return json.loads(options) if isinstance(options, str) else options
        except ValueError:
            raise ValueError('give a JSON object, such as {"logprobs": null}') from None

    def served(self, model: str) -> Endpoint | None:
        """Return where `model` is served, or None if it is to run here."""
        if not self.endpoint:
            return None
        return Endpoint(self.endpoint, model, self.concurrency, json.dumps(self.endpoint_options))

    def models(self) -> dict[str, str]:
        """Return the models that run here, by key."""
        return {key: name for key, name in super().models().items() if not (self.endpoint and key == "model")}

    def named(self, prefix: str = "") -> Iterator[Named]:
        """Yield each text that names something on this machine or on the hub."""
        return (
            each for each in super().named(prefix) if not (self.endpoint and each.place == f"{prefix}model")
        )


class Client:
    """Asks an endpoint. Threads may share it, and together keep to its concurrency."""

    def __init__(self, endpoint: Endpoint) -> None:
        import openai

        self._endpoint = endpoint
        self._options = json.loads(endpoint.options)
        self._slots = threading.BoundedSemaphore(endpoint.concurrency)
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY}: has characters that no key has; copy the key again")
        # Text goes to the named address alone: not where that redirects, and from loopback to no proxy.
        is_local = urlsplit(endpoint.url).hostname in _LOOPBACK
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            # Left to itself, the client would send this server the user's account with OpenAI.
            api_key=self._key or "none",
            default_headers={
                "Authorization": f"Bearer {self._key or 'none'}",
                "OpenAI-Organization": openai.omit,  # type: ignore[dict-item]
                "OpenAI-Project": openai.omit,  # type: ignore[dict-item]
            },
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    def __call__(self, requests: Sequence[Request]) -> list[Answer]:
        """Return the answer to each request, and tally the tokens.

        Raises `ModelError` if the server stays down, or refuses whatever it is asked.
        """
        answers = []
        # Unlike an executor's, these threads do not hold up the program's exit after Ctrl-C.
        with ThreadPool(max(min(self._endpoint.concurrency, len(requests)), 1)) as pool:
            for answer, usage in pool.imap(self._answer, requests):
                stop_if_abandoned()
                if usage:
                    tally(
                        prompt_tokens=usage.prompt_tokens or 0, completion_tokens=usage.completion_tokens or 0
                    )
                answers.append(answer)
        return answers

    def _answer(self, request: Request) -> tuple[Answer, Any]:
        import openai

        with self._slots:
            try:
                return self._ask(self._client, request)
            except openai.APIError as error:
                if getattr(error, "status_code", None) not in _MAY_BE_ABOUT_THE_TEXT:
                    raise self._failure(error) from None
                fault = f"the server refused this text ({self._reason(error)})"
            # One text that a server cannot take must not stop every attempt at the run.
            try:
                usage = self._ask(
                    self._client.with_options(max_retries=0), request | {"messages": _GREETING}
                )[1]
            except openai.APIError as error:
                raise self._failure(error) from None
            return Answer("", fault=fault), usage

    def _ask(self, client: Any, request: Request) -> tuple[Answer, Any]:
        fields = {"temperature": 0, "logprobs": True} | request | self._options
        messages: list[Message] = fields.pop("messages")
        body = {name: value for name, value in fields.items() if value is not None}
        try:
            completion = client.chat.completions.create(
                model=self._endpoint.model, messages=messages, extra_body=body
            )
            return _read(completion.choices[0]), completion.usage
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ModelError(
                f"{self._endpoint.url}: did not answer with a chat completion; check the address, which "
                "usually ends in /v1"
            ) from None

    def _failure(self, error: Exception) -> ModelError:
        status = getattr(error, "status_code", None)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = f"set {KEY} to its key, on every machine that does the work"
        elif status == HTTPStatus.TOO_MANY_REQUESTS:
            remedy = "lower --concurrency or wait, and run the same command again"
        elif status is None or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            remedy = "once it answers, run the same command again"
        else:
            remedy = "check --model, --endpoint-options, and the address, which usually ends in /v1"
        return ModelError(f"{self._endpoint.url}: the server failed ({self._reason(error)}); {remedy}")

    def _reason(self, error: Any) -> str:
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reason = f"{error.status_code}: {said}" if said else first_line(error)
        # A server may quote the key that it refuses.
        return " ".join((reason.replace(self._key, "[key]") if self._key else reason).split())[:200]


def _read(choice: Any) -> Answer:
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        return Answer("", fault="the model refused to answer")
    text = choice.message.content or ""
    probabilities = _probabilities(text, choice.logprobs.content or ()) if choice.logprobs else ()
    return Answer(text, probabilities, CUT_OFF if choice.finish_reason == "length" else None)


def _probabilities(text: str, tokens: Sequence[Any]) -> Sequence[float]:
    """A token can be a part of a character, and the tokens may include thoughts that `text` lacks."""
    pieces = [bytes(token.bytes) if token.bytes else token.token.encode() for token in tokens]
    of_byte = [math.exp(token.logprob) for token, piece in zip(tokens, pieces, strict=True) for _ in piece]
    at = b"".join(pieces).rfind(text.encode())
    if at < 0:
        return ()
    probabilities = []
    for size in (len(char.encode()) for char in text):
        probabilities.append(min(of_byte[at : at + size]))
        at += size
    return [*probabilities, of_byte[at] if at < len(of_byte) else 1.0]


def tokens_used(tallied: dict[str, int]) -> list[str]:
    """Return the part of a run's summary that counts an endpoint's tokens, if it used any."""
    if "prompt_tokens" not in tallied:
        return []
    return [f"{tallied['prompt_tokens']:,} tokens in", f"{tallied.get('completion_tokens', 0):,} tokens out"]
