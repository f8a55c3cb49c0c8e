"""A BERT encoder as a graph. Its matrix products see a batch's tokens packed end to end, with no padding."""

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import nn

from zhupi.gec.model.export.graph import Graph

Linear = Callable[[Graph, str, nn.Linear], str]
"""Adds a linear layer to a graph, as `Graph.linear` does."""


class Packing(NamedTuple):
    """The graph's inputs that lead from packed tokens to padded sentences and back."""

    padded: str
    real: str
    mask: str


def add_encoder(
    graph: Graph, encoder: Any, ids: str, positions: str, packing: Packing, linear: Linear
) -> str:
    """Add a BERT-style encoder over packed tokens, and return the name of its last hidden states."""
    node = graph.node
    embeddings = encoder.embeddings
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
