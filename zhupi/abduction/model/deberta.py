"""DeBERTa attends to all 512 relative positions, however short the text. This keeps to those that occur."""

from copy import copy
from typing import Any

from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class _NearAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query: Tensor, key: Tensor, positions: Tensor, embeddings: Tensor, scale: int
    ) -> Any:
        # A copy shares the weights, and leaves other threads their own span.
        narrowed, middle = copy(self), self.pos_ebd_size
        narrowed.pos_ebd_size = span = min(int(positions.abs().max()) + 1, middle)
        near = embeddings[middle - span : middle + span]
        return DisentangledSelfAttention.disentangled_attention_bias(
            narrowed, query, key, positions, near, scale
        )


def skip_absent_positions(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is DisentangledSelfAttention:
            module.__class__ = _NearAttention
