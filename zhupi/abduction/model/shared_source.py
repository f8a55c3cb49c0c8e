"""Beam search over an encoder, in which a prompt's beams share the keys and values of its source.

transformers keeps a copy for each beam, and copies them all again whenever a prompt leaves the batch.
"""

from typing import Any

from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from zhupi.models.decoders import OverEncoder

_SHARED = "shared_source"


def _attend(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any) -> Any:
    """With fewer rows of keys than of queries, each prompt's beams become the positions of one row."""
    beams = len(query) // len(key)
    if beams == 1:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    folded = query[:, :, 0].unflatten(0, (-1, beams)).transpose(1, 2)
    mask = mask if mask is None else mask[::beams]
    output, _ = sdpa_attention_forward(module, folded, key, value, mask, **options | {"is_causal": False})
    return output.flatten(0, 1)[:, None], None


AttentionInterface.register(_SHARED, _attend)
AttentionMaskInterface.register(_SHARED, sdpa_mask)


def share_source(model: Any) -> None:
    """Let `model` decode with `BeamsOverEncoder`, if it is an encoder-decoder with the usual attention."""
    if model.config.is_encoder_decoder and model.config._attn_implementation == "sdpa":
        for part in model.modules():
            if isinstance(part, PreTrainedModel):
                part.config._attn_implementation = _SHARED


def shares_source(model: Any) -> bool:
    """Return whether `share_source` has changed `model`."""
    return model.config._attn_implementation == _SHARED


class BeamsOverEncoder(OverEncoder):
    """A decoder in which every prompt has `beams` adjacent rows, from the second token on."""

    def __init__(self, model: Any, states: Tensor, mask: Tensor, beams: int) -> None:
        super().__init__(model, states, mask)
        self._beams = beams
        self._prompts = len(states)

    def _reshape(self, rows: Tensor) -> None:
        kept = rows[:: self._beams] // (len(self._mask) // self._prompts)
        if len(kept) < self._prompts:
            self._cache.cross_attention_cache.reorder_cache(kept)
        self._prompts = len(kept)
        self._mask = self._mask[rows]
        # The cache holds all that is needed of them but their shape.
        self._states = self._states[:1].expand(len(rows), -1, -1)
