"""Decoding one token at a time during a search. A prompt's beams share its keys and values."""

from collections.abc import Sequence
from functools import cached_property
from os.path import commonprefix
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache, DynamicLayer

_PROMPT_TOKENS = 1024
"""The most tokens after a shared prefix that are read at once, as their attention costs the square."""


class Decoder(Protocol):
    """A model with its cache of keys and values, part of the way through a search."""

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        """Append each of `tokens` to the beam that `rows` names, and return the next logits.

        `is_reshaped` is false if every prompt still occupies the same rows of the batch.
        """


@runtime_checkable
class DraftingDecoder(Protocol):
    """A decoder that reads several tokens of a row at once, and can go on from any of them."""

    def extend(self, places: Sequence[int], runs: Sequence[Sequence[int]]) -> Tensor:
        """Append each of `runs` to the token that had this place in the last logits.

        Returns the logits after every new token, run by run.
        """


def positions_of(attention_mask: Tensor) -> Tensor:
    """Return the position ids for a left-padded batch, counted from each row's first real token."""
    return (attention_mask.cumsum(-1) - 1).clamp(min=0)


def start_decoding(
    model: Any, ids: Tensor, mask: Tensor, states: Tensor | None, new_tokens: int
) -> tuple[Decoder, Tensor]:
    """Run `model` once over the prompts, and return a decoder and the logits of the first new token.

    `states` are the encoder's outputs, if the model has an encoder. `new_tokens` sizes the cache.
    """
    if states is not None:
        over_encoder = (_OneOverEncoder if len(ids) == 1 else OverEncoder)(model, states, mask)
        return over_encoder, over_encoder.read(ids)
    causal = _Causal(model, mask)
    logits = causal.read(ids)
    for index, layer in enumerate(causal.cache.layers):
        if type(layer) is DynamicLayer:
            causal.cache.layers[index] = _GrowingInPlace(layer.keys, layer.values, new_tokens)
    return causal, logits


class Prompted:
    """A causal or sequence-to-sequence model, and the way to set it writing after a batch of prompts.

    Args:
        model: The model.
        tokenizer: Its tokenizer.
        examples: Some prompts. What they all begin with is read only once.
        opening: The tokens with which a sequence-to-sequence model must begin its answers.

    Attributes:
        ends: The tokens that end an answer.
    """

    def __init__(
        self, model: Any, tokenizer: Any, examples: Sequence[Sequence[int]], opening: Sequence[int] = ()
    ) -> None:
        self._model = model
        self._tokenizer = tokenizer
        self._shared = commonprefix([list(example) for example in examples])
        self._opening = opening
        ends = model.generation_config.eos_token_id
        self.ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def is_too_much(self, prompts: Sequence[Sequence[int]]) -> bool:
        """Return whether it is quicker to read these `prompts` in two batches."""
        return bool(self._prefix and len(prompts) > 1 and self._prefix.tokens_after(prompts) > _PROMPT_TOKENS)

    def start(
        self, prompts: Sequence[Sequence[int]], new_tokens: int, beams: int = 1
    ) -> tuple[Decoder, Tensor]:
        """Read `prompts`, and return a decoder and the logits of the first of at most `new_tokens`."""
        if self._prefix:
            return self._prefix.start_decoding(prompts, len(prompts) * beams * new_tokens)
        encoded = self.padded(prompts).to(self._model.device)
        states = None
        ids = encoded.input_ids
        mask = encoded.attention_mask
        if self._model.config.is_encoder_decoder:
            states = self._model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
            start = [self._model.generation_config.decoder_start_token_id, *self._opening]
            ids = ids.new_tensor([start] * len(ids))
        return start_decoding(self._model, ids, mask, states, new_tokens)

    def padded(self, prompts: Sequence[Sequence[int]]) -> Any:
        """Return `prompts` as tensors, padded on the side that suits the model."""
        side = "right" if self._model.config.is_encoder_decoder else "left"
        rows = {"input_ids": list(map(list, prompts))}
        return self._tokenizer.pad(rows, padding_side=side, return_tensors="pt", verbose=False)

    @cached_property
    def _prefix(self) -> "SharedPrefix | None":
        if not SharedPrefix.suits(self._model):
            return None
        # It holds at least a token, which a prompt that begins otherwise does not use.
        return SharedPrefix(self._model, self._shared or [0])


class OverEncoder:
    """A sequence-to-sequence model's decoder, over its encoder's `states`."""

    def __init__(self, model: Any, states: Tensor, mask: Tensor) -> None:
        self._model = model
        self._states = states
        self._mask = mask
        self._cache: Any = None

    def read(self, ids: Tensor) -> Tensor:
        """Append `ids` to the rows, and return the next logits."""
        return self._logits(ids)[:, -1]

    def _logits(self, ids: Tensor) -> Tensor:
        encoded = {"encoder_outputs": (self._states,), "attention_mask": self._mask}
        output = self._model(decoder_input_ids=ids, cache=self._cache, use_cache=True, **encoded)
        self._cache = output.cache
        return output.logits

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        """See `Decoder.step`."""
        self._cache.self_attention_cache.reorder_cache(rows)
        if is_reshaped:
            self._reshape(rows)
        return self.read(tokens[:, None])

    def _reshape(self, rows: Tensor) -> None:
        self._cache.cross_attention_cache.reorder_cache(rows)
        self._states = self._states[rows]
        self._mask = self._mask[rows]


class _OneOverEncoder(OverEncoder):
    """Rows share the cache's length, so only a single one can take back tokens."""

    _last_read = 1

    def extend(self, places: Sequence[int], runs: Sequence[Sequence[int]]) -> Tensor:
        rejected = self._last_read - 1 - places[0]
        if rejected:
            self._cache.self_attention_cache.crop(-rejected)
        self._last_read = len(runs[0])
        return self._logits(torch.tensor(runs, device=self._states.device))[0]


class _Causal:
    def __init__(self, model: Any, mask: Tensor) -> None:
        self._model = model
        self._mask = mask
        self.cache: Any = None

    def read(self, ids: Tensor) -> Tensor:
        placed = {"attention_mask": self._mask, "position_ids": positions_of(self._mask)[:, -ids.shape[1] :]}
        output = self._model(input_ids=ids, cache=self.cache, use_cache=True, logits_to_keep=1, **placed)
        self.cache = output.cache
        return output.logits[:, -1]

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        for layer in self.cache.layers:
            if isinstance(layer, _GrowingInPlace) and not is_reshaped:
                layer.reorder_written(rows)
            else:
                layer.reorder_cache(rows)
        self._mask = torch.nn.functional.pad(self._mask[rows], (0, 1), value=1)
        return self.read(tokens[:, None])


class SharedPrefix:
    """The keys and values of the tokens with which all prompts begin, such as an instruction and examples.

    A batch is decoded as one sequence, in which a mask lets each token see only what leads up to it. So the
    prefix is computed once and stored once, however many rows continue it.
    """

    def __init__(self, model: Any, ids: Sequence[int]) -> None:
        self._model = model
        self._ids = list(ids)
        inputs = torch.tensor([self._ids], device=model.device)
        self._layers = model(input_ids=inputs, use_cache=True, logits_to_keep=1).cache.layers

    @staticmethod
    def suits(model: Any) -> bool:
        """Return whether `model` is causal, takes any mask, and always attends to all earlier tokens."""
        if model.config.is_encoder_decoder or not model.is_backend_compatible():
            return False
        return all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)

    def tokens_after(self, prompts: Sequence[Sequence[int]]) -> int:
        """Return how many tokens `prompts` have in all, apart from the prefix."""
        return sum(len(prompt) - len(self._ids) for prompt in prompts)

    def start_decoding(self, prompts: Sequence[Sequence[int]], new_tokens: int) -> tuple[Decoder, Tensor]:
        """Read the rest of each prompt, and return a decoder and the logits of the first new tokens.

        `new_tokens` is about the most that all the rows together will add.
        """
        shared = len(commonprefix([self._ids, *(list(prompt[:-1]) for prompt in prompts)]))
        rests = [prompt[shared:] for prompt in prompts]
        cache = DynamicCache()
        room = sum(map(len, rests)) + new_tokens
        cache.layers = [
            _GrowingInPlace(layer.keys[:, :, :shared], layer.values[:, :, :shared], room)
            for layer in self._layers
        ]
        tree = _Tree(self._model, cache)
        return tree, tree.read(shared, rests)


class _Tree:
    def __init__(self, model: Any, cache: DynamicCache) -> None:
        self._model = model
        self._cache = cache
        self._device = model.device

    def read(self, shared: int, rests: Sequence[Sequence[int]]) -> Tensor:
        tokens, own = self._joined(rests)
        visible = torch.nn.functional.pad(own, (shared, 0), value=True)
        lasts = torch.tensor([len(rest) for rest in rests], device=self._device).cumsum(0) - 1
        return self._forward(tokens, visible, lasts)

    def extend(self, places: Sequence[int], runs: Sequence[Sequence[int]]) -> Tensor:
        tokens, own = self._joined(runs)
        earlier = self._visible[[place for place, run in zip(places, runs, strict=True) for _ in run]]
        everyone = torch.arange(len(tokens), device=self._device)
        return self._forward(tokens, torch.cat([earlier, own], 1), everyone)

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        itself = torch.eye(len(rows), dtype=torch.bool, device=self._device)
        everyone = torch.arange(len(rows), device=self._device)
        return self._forward(tokens, torch.cat([self._visible[rows], itself], 1), everyone)

    def _joined(self, runs: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The runs end to end, and which of their tokens each one sees."""
        tokens = torch.tensor([token for run in runs for token in run], device=self._device)
        own = torch.block_diag(*(torch.ones(len(run), len(run)).tril() for run in runs))
        return tokens, own.bool().to(self._device)

    def _forward(self, tokens: Tensor, visible: Tensor, lasts: Tensor) -> Tensor:
        self._visible = visible[lasts]
        dtype = self._model.dtype
        mask = torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)
        return self._model(
            input_ids=tokens[None],
            attention_mask=mask[None, None],
            position_ids=visible.sum(1)[None] - 1,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=lasts,
        ).logits[0]


class _GrowingInPlace(DynamicLayer):
    """A preallocated cache layer. transformers' own copies the prompt's keys and values twice a step."""

    keys: Tensor
    values: Tensor
    _stores: list[Tensor]

    def __init__(self, keys: Tensor, values: Tensor, new_tokens: int) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self._prompt = self._length = keys.shape[2]
        self._keep([_with_room(states, new_tokens) for states in (keys, values)])

    def update(self, keys: Tensor, values: Tensor, *arguments: Any, **options: Any) -> tuple[Tensor, Tensor]:
        start = self._length
        self._length += keys.shape[2]
        if self._length > self._stores[0].shape[2]:
            self._stores = [_with_room(store, self._length) for store in self._stores]
        for store, states in zip(self._stores, (keys, values), strict=True):
            store[:, :, start : self._length] = states
        self._keep(self._stores)
        return self.keys, self.values

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self._keep([store.index_select(0, beam_idx) for store in self._stores])

    def reorder_written(self, rows: Tensor) -> None:
        for store in self._stores:
            written = store[:, :, self._prompt : self._length]
            written.copy_(written[rows])

    def _keep(self, stores: list[Tensor]) -> None:
        self._stores = stores
        self.keys, self.values = (store[:, :, : self._length] for store in stores)


def _with_room(states: Tensor, tokens: int) -> Tensor:
    """Return a copy of `states` with room for more `tokens`, which takes no memory until it is written."""
    rows, heads, length, width = states.shape
    store = states.new_empty(rows, heads, length + tokens, width)
    store[:, :, :length] = states
    return store
