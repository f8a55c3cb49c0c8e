"""An encoder on PyTorch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModel

from zhupi.complexity.encoder.network import Details, padded
from zhupi.errors import InputError, ModelError
from zhupi.models.devices import batches_for, freeze, memory_errors, pick_device
from zhupi.models.hub import fetch
from zhupi.models.pretrained import load_tokenizer, loading, max_tokens, refuse_missing
from zhupi.models.weights import weight_sums

_MAX_WINDOW = 512
_WITHOUT_FINAL_NORM = {"bert", "electra", "roberta", "xlm-roberta"}
"""In these families a layer's output is the same when the layers above it are left out."""


class Pretrained(NamedTuple):
    """transformers' model and tokenizer."""

    model: Any
    tokenizer: Any
    details: Details


def load_pretrained(name: str, layers: Sequence[int]) -> Pretrained:
    """Load as much of the encoder `name` as the `layers` need. Raises as `Encoder` does."""
    folder = fetch(name)
    with loading(folder, "encoder"):
        config = AutoConfig.from_pretrained(folder)
    if config.is_encoder_decoder:
        raise ModelError(f"{name}: has a decoder too; give an encoder, such as a BERT")
    depth = config.num_hidden_layers
    if absent := [layer for layer in layers if not -depth - 1 <= layer <= depth]:
        raise InputError(f"{name}: has no layer {absent[0]}; choose from 0 to {depth}")
    layers = [layer % (depth + 1) for layer in layers]
    if config.model_type in _WITHOUT_FINAL_NORM:
        config.num_hidden_layers = max(*layers, 1)
    with loading(folder, "encoder"):
        model, report = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True
        )
    refuse_missing(folder, report, ("pooler.",), "use a complete encoder")
    tokenizer = load_tokenizer(folder)
    if not tokenizer.is_fast:
        raise ModelError(f"{name}: its tokenizer gives no offsets; use an encoder with a tokenizer.json")
    window = min(max_tokens(tokenizer, config), _MAX_WINDOW)
    sums = weight_sums(model.get_input_embeddings())
    return Pretrained(model, tokenizer, Details(layers, config.hidden_size, window, sums))


class TorchNetwork:
    """The `Network` of any encoder, on any device."""

    def __init__(self, loaded: Pretrained, device: str) -> None:
        self._model, self._device = loaded.model, pick_device(device)
        self._padding = loaded.tokenizer.pad_token_id or 0
        freeze(self._model, self._device)
        self.details = loaded.details
        self.tokenizer = loaded.tokenizer.backend_tokenizer
        self.batches = batches_for(self._device, self.details.width)

    @torch.inference_mode()
    @memory_errors()
    def __call__(self, batch: Sequence[Sequence[int]]) -> np.ndarray:
        """See `Network`."""
        ids, mask = (torch.as_tensor(part, device=self._device) for part in padded(batch, self._padding))
        states = self._model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True)
        return torch.stack([states.hidden_states[layer] for layer in self.details.layers], 2).cpu().numpy()
