"""Decoding one token at a time during beam search. A prompt's beams share its keys and values."""

from typing import Any, Protocol

import torch
from torch import Tensor
from transformers.cache_utils import DynamicLayer


class Decoder(Protocol):
    """A model with its cache of keys and values, part of the way through a search."""

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        """Append each of `tokens` to the beam that `rows` names, and return the next logits.

        `is_reshaped` is false if every prompt still occupies the same rows of the batch.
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
        over_encoder = _OverEncoder(model, states, mask)
        return over_encoder, over_encoder.read(ids)
    causal = _Causal(model, mask)
    logits = causal.read(ids)
    for index, layer in enumerate(causal.cache.layers):
        if type(layer) is DynamicLayer:
            causal.cache.layers[index] = _GrowingInPlace(layer.keys, layer.values, new_tokens)
    return causal, logits


class _OverEncoder:
    def __init__(self, model: Any, states: Tensor, mask: Tensor) -> None:
        self._model, self._states, self._mask = model, states, mask
        self._cache: Any = None

    def read(self, ids: Tensor) -> Tensor:
        encoded = {"encoder_outputs": (self._states,), "attention_mask": self._mask}
        output = self._model(decoder_input_ids=ids, cache=self._cache, use_cache=True, **encoded)
        self._cache = output.cache
        return output.logits[:, -1]

    def step(self, rows: Tensor, tokens: Tensor, is_reshaped: bool) -> Tensor:
        self._cache.self_attention_cache.reorder_cache(rows)
        if is_reshaped:
            self._cache.cross_attention_cache.reorder_cache(rows)
            self._states, self._mask = self._states[rows], self._mask[rows]
        return self.read(tokens[:, None])


class _Causal:
    def __init__(self, model: Any, mask: Tensor) -> None:
        self._model, self._mask = model, mask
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


class _GrowingInPlace(DynamicLayer):
    """A preallocated cache layer. transformers' own copies the prompt's keys and values twice a step."""

    def __init__(self, keys: Tensor, values: Tensor, new_tokens: int) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self._prompt = self._length = keys.shape[2]
        self._keep([torch.nn.functional.pad(states, (0, 0, 0, new_tokens)) for states in (keys, values)])

    def update(self, keys: Tensor, values: Tensor, *arguments: Any, **options: Any) -> tuple[Tensor, Tensor]:
        start, self._length = self._length, self._length + keys.shape[2]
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
