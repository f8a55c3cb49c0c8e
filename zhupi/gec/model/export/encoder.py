"""A BERT encoder as a graph. Its matrix products see a batch's tokens packed end to end, with no padding."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from zhupi.gec.model.export.graph import Graph


class Packing(NamedTuple):
    """The graph's inputs that lead from packed tokens to padded sentences and back."""

    padded: str
    real: str
    mask: str


def add_encoder(graph: Graph, encoder: Any, ids: str, positions: str, packing: Packing, int8: bool) -> str:
    """Add a BERT-style encoder over packed tokens, and return the name of its last hidden states."""
    node = graph.node
    embeddings = encoder.embeddings
    linear = _int8_linear if int8 else Graph.linear
    # RoBERTa's positions begin after its padding's.
    first = getattr(embeddings, "padding_idx", -1) + 1
    placed = embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0]
    hidden = node(
        "Add", node("Gather", embeddings.word_embeddings.weight, ids), node("Gather", placed, positions)
    )
    hidden = graph.norm(hidden, embeddings.LayerNorm)

    def closed(rows: str, residual: str, output: Any) -> str:
        # The fused SkipLayerNormalization is slower on a CPU than its parts.
        return graph.norm(node("Add", linear(graph, rows, output.dense), residual), output.LayerNorm)

    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        maps = attention.query, attention.key, attention.value
        heads = (node("Gather", linear(graph, hidden, each), packing.padded) for each in maps)
        attended = node(
            "MultiHeadAttention", *heads, "", packing.mask, num_heads=attention.num_attention_heads
        )
        hidden = closed(node("GatherND", attended, packing.real), hidden, layer.attention.output)
        hidden = closed(node("Gelu", linear(graph, hidden, layer.intermediate.dense)), hidden, layer.output)
    return hidden


def _int8_linear(graph: Graph, rows: str, layer: nn.Linear) -> str:
    """Each token has its own scale, so that its neighbours in the batch do not affect it."""
    node = graph.node
    # With seven bits, sums cannot overflow on processors that lack VNNI.
    weight_scales = (layer.weight.abs().amax(1) / 63).clamp(min=1e-12)
    weights = (layer.weight.T / weight_scales).round().to(torch.int8)
    scales = node("Add", node("ReduceMax", node("Abs", rows), [1]), 1e-12)
    whole = node("QuantizeLinear", node("Div", rows, scales), 1 / 127, np.uint8(128))
    product = node("MatMulIntegerToFloat", whole, weights, 1 / 127, weight_scales, np.uint8(128))
    return node("Add", node("Mul", product, scales), layer.bias)
