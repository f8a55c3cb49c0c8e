"""Words' contextual vectors: the mean of a word's pieces in some layers of a pretrained encoder."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from zhupi.complexity.encoder.exported import exported
from zhupi.complexity.encoder.network import Network
from zhupi.complexity.text import WordContext
from zhupi.models.gpus import means_cpu

Export = Literal["int8", "fp32"]


class _Window(NamedTuple):
    ids: tuple[int, ...]
    first: int
    """Where the text's own pieces begin, after the special tokens."""
    starts: list[int]
    ends: list[int]


class Encoder:
    """A pretrained encoder that gives words their vectors in context."""

    def __init__(self, name: str, layers: Sequence[int], device: str, exports: Sequence[Export] = ()) -> None:
        """Load the encoder `name` on `device`. On a CPU, the `exports` are tried in order before PyTorch.

        Of the `layers`, 0 is the embeddings and -1 is the last. Raises `ZhupiError` if the model cannot be
        loaded, is not an encoder or lacks one of the layers.
        """
        self._network = _load_network(name, layers, device, exports)
        self.layers, self.width, window, self.sums = self._network.details
        self._tokenizer = self._network.tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(window, stride=window // 4)
        self._tokenizer.encode_special_tokens = True

    def __call__(self, words: Sequence[WordContext]) -> np.ndarray:
        """Return the vectors, of shape (words, layers, width). A sentence is read once for all its words."""
        windows = {sentence: self._windows(sentence) for sentence in {word.sentence for word in words}}
        wanted: defaultdict[tuple[int, ...], list[tuple[int, int, int]]] = defaultdict(list)
        for index, word in enumerate(words):
            window = _most_central(windows[word.sentence], word)
            first = bisect_right(window.ends, word.start)
            last = bisect_left(window.starts, word.end)
            wanted[window.ids].append((index, window.first + first, window.first + last))
        vectors = np.zeros((len(words), len(self.layers), self.width), np.float32)
        ordered = sorted(wanted, key=lambda ids: (len(ids), ids))
        for ids, states in zip(ordered, self._network.batches.map(self._network, ordered), strict=True):
            for index, first, last in wanted[ids]:
                if first < last:
                    vectors[index] = states[first:last].mean(0)
        return vectors

    def _windows(self, sentence: str) -> list[_Window]:
        """Tokenize `sentence` into one window or, if it is too long, several that overlap by a quarter."""
        first = self._tokenizer.encode(sentence)
        return [_window(encoding) for encoding in (first, *first.overflowing)]


def _load_network(name: str, layers: Sequence[int], device: str, exports: Sequence[Export]) -> Network:
    for export in exports if means_cpu(device) else ():
        if network := exported(name, layers, export == "int8"):
            return network
    from zhupi.complexity.encoder.pretrained import TorchNetwork, load_pretrained

    return TorchNetwork(load_pretrained(name, layers), device)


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
