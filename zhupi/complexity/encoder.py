"""Words' contextual vectors: the mean of a word's pieces in some layers of a pretrained encoder."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModel

from zhupi.complexity.text import WordContext
from zhupi.errors import InputError, ModelError
from zhupi.models.devices import batches_for, freeze, memory_errors, pick_device
from zhupi.models.hub import fetch
from zhupi.models.pretrained import load_tokenizer, loading, max_tokens, refuse_missing
from zhupi.models.weights import weight_sums

_MAX_WINDOW = 512
_WITHOUT_FINAL_NORM = {"bert", "electra", "roberta", "xlm-roberta"}
"""In these families a layer's output is the same when the layers above it are left out."""


class _Window(NamedTuple):
    ids: tuple[int, ...]
    first: int
    """Where the text's own pieces begin, after the special tokens."""
    starts: list[int]
    ends: list[int]


class Encoder:
    """A pretrained encoder that gives words their vectors in context."""

    def __init__(self, name: str, layers: Sequence[int], device: str) -> None:
        """Load the encoder `name` on `device`.

        Of the `layers`, 0 is the embeddings and -1 is the last. Raises `ZhupiError` if the model cannot be
        loaded, is not an encoder or lacks one of the layers.
        """
        self._device = pick_device(device)
        folder = fetch(name)
        with loading(folder, "encoder"):
            config = AutoConfig.from_pretrained(folder)
        if config.is_encoder_decoder:
            raise ModelError(f"{name}: has a decoder too; give an encoder, such as a BERT")
        depth = config.num_hidden_layers
        if absent := [layer for layer in layers if not -depth - 1 <= layer <= depth]:
            raise InputError(f"{name}: has no layer {absent[0]}; choose from 0 to {depth}")
        self.layers = [layer % (depth + 1) for layer in layers]
        if config.model_type in _WITHOUT_FINAL_NORM:
            config.num_hidden_layers = max(*self.layers, 1)
        with loading(folder, "encoder"):
            self._model, report = AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, output_loading_info=True
            )
        refuse_missing(folder, report, ("pooler.",), "use a complete encoder")
        self._tokenizer = load_tokenizer(folder)
        if not self._tokenizer.is_fast:
            raise ModelError(f"{name}: its tokenizer gives no offsets; use an encoder with a tokenizer.json")
        # A call sets the tokenizer's truncation, which two threads may not do at once.
        self._tokenizing = threading.Lock()
        self._window = min(max_tokens(self._tokenizer, config), _MAX_WINDOW)
        self.width: int = config.hidden_size
        self.sums = weight_sums(self._model.get_input_embeddings())
        freeze(self._model, self._device)
        self._batches = batches_for(self._device, self.width)

    def __call__(self, words: Sequence[WordContext]) -> np.ndarray:
        """Return the vectors, of shape (words, layers, width). A sentence is read once for all its words."""
        with self._tokenizing:
            windows = {sentence: self._windows(sentence) for sentence in {word.sentence for word in words}}
        wanted: defaultdict[tuple[int, ...], list[tuple[int, int, int]]] = defaultdict(list)
        for index, word in enumerate(words):
            window = _most_central(windows[word.sentence], word)
            first = bisect_right(window.ends, word.start)
            last = bisect_left(window.starts, word.end)
            wanted[window.ids].append((index, window.first + first, window.first + last))
        vectors = np.zeros((len(words), len(self.layers), self.width), np.float32)
        ordered = sorted(wanted, key=lambda ids: (len(ids), ids))
        for ids, states in zip(ordered, self._batches.map(self._states, ordered), strict=True):
            for index, first, last in wanted[ids]:
                if first < last:
                    vectors[index] = states[first:last].mean(0)
        return vectors

    def _windows(self, sentence: str) -> list[_Window]:
        """Tokenize `sentence` into one window or, if it is too long, several that overlap by a quarter."""
        encoded = self._tokenizer(
            [sentence],
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            split_special_tokens=True,
        )
        return [_window(encoding) for encoding in encoded.encodings]

    @torch.inference_mode()
    @memory_errors()
    def _states(self, batch: Sequence[tuple[int, ...]]) -> np.ndarray:
        longest = max(map(len, batch))
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.tensor([[*row, *[padding] * (longest - len(row))] for row in batch], device=self._device)
        mask = torch.arange(longest) < torch.tensor([len(row) for row in batch])[:, None]
        states = self._model(
            input_ids=ids, attention_mask=mask.long().to(self._device), output_hidden_states=True
        ).hidden_states
        return torch.stack([states[layer] for layer in self.layers], 2).cpu().numpy()


def _window(encoding: Any) -> _Window:
    own = [index for index, is_special in enumerate(encoding.special_tokens_mask) if not is_special]
    offsets = encoding.offsets
    starts, ends = ([offsets[index][side] for index in own] for side in (0, 1))
    return _Window(tuple(encoding.ids), own[0] if own else 0, starts, ends)


def _most_central(windows: Sequence[_Window], word: WordContext) -> _Window:
    if len(windows) == 1:
        return windows[0]
    after = bisect_right(windows, word.start, key=lambda window: window.starts[0])
    return max(
        windows[max(after - 2, 0) : max(after, 1)],
        key=lambda window: min(word.start - window.starts[0], window.ends[-1] - word.end),
    )
