"""A BERT encoder as a graph. Its matrix products see a batch's tokens packed end to end, with no padding."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from zhupi.models.export.graph import Graph

Linear = Callable[[Graph, str, nn.Linear], str]
"""Adds a linear layer to a graph, as `Graph.linear` does."""


class Packing(NamedTuple):
    """The graph's inputs: packed tokens, and what leads from them to padded sentences and back."""

    ids: str
    positions: str
    padded: str
    real: str
    mask: str


def add_inputs(graph: Graph) -> Packing:
    """Declare the inputs that `session.packed` fills."""
    return Packing(
        graph.input("ids", np.int64, "tokens"),
        graph.input("positions", np.int64, "tokens"),
        graph.input("padded", np.int64, "sentences", "length"),
        graph.input("real", np.int64, "tokens", "two"),
        graph.input("mask", np.int32, "sentences", "length"),
    )


def add_encoder(graph: Graph, encoder: Any, packing: Packing, linear: Linear) -> list[str]:
    """Add a BERT-style encoder, and return the names of its hidden states, from the embeddings up."""
    node = graph.node
    embeddings = encoder.embeddings
    # RoBERTa's positions begin after its padding's.
    first = getattr(embeddings, "padding_idx", -1) + 1
    placed = embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0]
    words = node("Gather", embeddings.word_embeddings.weight, packing.ids)
    hidden = graph.norm(node("Add", words, node("Gather", placed, packing.positions)), embeddings.LayerNorm)
    states = [hidden]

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
        states.append(hidden)
    return states
