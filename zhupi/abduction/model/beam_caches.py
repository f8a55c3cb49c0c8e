"""A prompt's beams share its keys and values. At each step, transformers' own caches copy them all."""

from typing import Any

from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache
from transformers.cache_utils import DynamicLayer

OWN_CACHE = {"use_cache": True, "cache_implementation": None}
"""For `generate`. A checkpoint's own settings would spoil the cache that it is given."""


class TailCache(EncoderDecoderCache):
    """For a model whose encoder reads the prompt."""

    def __init__(self) -> None:
        super().__init__(DynamicCache(), DynamicCache())

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


def spread_over_beams(cache: Any, beams: int, new_tokens: int) -> None:
    """For a decoder that has read each prompt once."""
    for index, layer in enumerate(cache.layers):
        if type(layer) is DynamicLayer:
            cache.layers[index] = _GrowingInPlace(layer.keys, layer.values, beams, new_tokens)
        else:
            layer.batch_repeat_interleave(beams)


class _GrowingInPlace(DynamicLayer):
    def __init__(self, keys: Tensor, values: Tensor, beams: int, new_tokens: int) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self._prompt = self._length = keys.shape[2]
        self._stores = [_with_room(states, beams, new_tokens) for states in (keys, values)]
        self._show()

    def update(self, keys: Tensor, values: Tensor, *arguments: Any, **options: Any) -> tuple[Tensor, Tensor]:
        start, self._length = self._length, self._length + keys.shape[2]
        for store, states in zip(self._stores, (keys, values), strict=True):
            store[:, :, start : self._length] = states
        self._show()
        return self.keys, self.values

    def reorder_cache(self, beam_idx: Tensor) -> None:
        for store in self._stores:
            written = store[:, :, self._prompt : self._length]
            written.copy_(written[beam_idx])

    def _show(self) -> None:
        self.keys, self.values = (store[:, :, : self._length] for store in self._stores)


def _with_room(states: Tensor, beams: int, new_tokens: int) -> Tensor:
    prompts, heads, length, width = states.shape
    store = states.new_empty(prompts, beams, heads, length + new_tokens, width)
    store[:, :, :, :length] = states[:, None]
    return store.flatten(0, 1)
