"""The tagger on PyTorch: for GPUs, for training, and for encoders that do not export."""

from collections.abc import Sequence

import torch
from numpy.typing import NDArray

from zhupi.gec.model.choices import Choices, Tags
from zhupi.gec.model.folder import LoadedTagger
from zhupi.models.devices import batches_for, freeze, memory_errors


class TorchNetwork:
    """A `Network` on PyTorch. It freezes the tagger on `device`, so that it cannot be trained or saved."""

    def __init__(self, loaded: LoadedTagger, device: torch.device, bf16: bool = False) -> None:
        self._tagger = loaded.tagger
        self.vocabulary = loaded.vocabulary
        self._device = device
        self._bf16 = bf16
        freeze(self._tagger, device, bf16)
        self.written = self._tagger.label_head.written
        self.batches = batches_for(device, self._tagger.encoder.config.hidden_size)

    def __call__(self, sentences: Sequence[tuple[str, ...]], keep_bias: float) -> Tags[NDArray]:
        """See `Network`. Raises `MemoryError` if the batch is too large for the device."""
        encoded = self.vocabulary.encode(sentences, self._tagger.shape)
        autocast = torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16)
        with torch.inference_mode(), autocast, memory_errors():
            ids, mask, tagged = (torch.as_tensor(array, device=self._device) for array in encoded)
            choices, errors, gists = self._tagger.choose(ids, mask, tagged, keep_bias)
        arrays = Choices(*(tensor.cpu().numpy() for tensor in choices))
        return Tags(arrays, errors.cpu().numpy(), gists.cpu().numpy())
