"""`Tagger.choose` as a graph."""

from pathlib import Path
from typing import Any

import numpy as np

from zhupi.gec.model.choices import Allowed, Choices
from zhupi.gec.model.export.encoder import Packing, add_encoder
from zhupi.gec.model.export.graph import Graph
from zhupi.gec.model.heads import MASKED, LinearLabelHead
from zhupi.gec.model.tagger import Tagger


def write_graph(tagger: Tagger, path: Path, int8: bool) -> None:
    """Write the tagger's ONNX graph to `path`, and its weights beside it, quantised if `int8`."""
    with path.with_suffix(".weights").open("wb") as weights:
        graph = Graph(weights)
        ids, positions = (graph.input(name, np.int64, "tokens") for name in ("ids", "positions"))
        packing = Packing(
            graph.input("padded", np.int64, "sentences", "length"),
            graph.input("real", np.int64, "tokens", "two"),
            graph.input("mask", np.int32, "sentences", "length"),
        )
        tagged = graph.input("tagged", np.int64, "tags")
        keep_bias = graph.input("keep_bias", np.float32)
        allowed = Allowed(
            graph.input("allowed", np.float32, "kinds", "written"),
            graph.input("allowed_rows", np.int64, "tags"),
        )
        hidden = add_encoder(graph, tagger.encoder, ids, positions, packing, int8)
        states = graph.node("Gather", hidden, tagged)
        if isinstance(tagger.label_head, LinearLabelHead):
            choices = _linear_head(graph, tagger.label_head, states, keep_bias, allowed)
        else:
            choices = _tied_head(graph, tagger, states, graph.node("Gather", ids, tagged), keep_bias, allowed)
        errors = graph.node("Gather", _detection(graph, tagger.detection_head, hidden, packing), tagged)
        graph.save(path, [*choices, errors])


def _linear_head(
    graph: Graph, head: LinearLabelHead, states: str, keep_bias: str, allowed: Allowed[str]
) -> Choices[str]:
    node = graph.node
    probabilities = node("Softmax", graph.linear(states, head.projection))
    keeps, changes, appends = (np.array(kind, np.float32) for kind in head.allowed)
    keep = _most(graph, node("Gather", probabilities, np.flatnonzero(keeps), axis=1))
    contested = _contested(graph, node("Mul", probabilities, changes + appends), keep, keep_bias)
    rivals = node("Gather", probabilities, contested)
    change = _best_allowed(graph, node("Mul", rivals, changes), contested, allowed)
    return Choices(keep, contested, *change, *_best(graph, node("Mul", rivals, appends)))


def _tied_head(
    graph: Graph, tagger: Any, states: str, ids: str, keep_bias: str, allowed: Allowed[str]
) -> Choices[str]:
    node = graph.node
    head = tagger.label_head
    masked_lm = tagger.masked_lm
    operations = node("Softmax", graph.linear(states, head.operation))
    keep = node("Gather", operations, 0, axis=1)
    contested = _contested(graph, node("Gather", operations, [1, 2, 3], axis=1), keep, keep_bias)
    operations, states, ids = (node("Gather", rows, contested) for rows in (operations, states, ids))
    delete, replace, append = (node("Gather", operations, column, axis=1) for column in ([1], [2], 3))

    def characters(transform: Any, bias: Any) -> str:
        transformed = graph.norm(node("Gelu", graph.linear(states, transform[0])), transform[2])
        return node("Add", graph.linear(transformed, masked_lm.embeddings), bias)

    current = node("Equal", node("Unsqueeze", ids, [1]), tagger.shape.character_ids)
    replacing = node("Where", current, MASKED, characters(masked_lm.transform, head.replace_bias))
    changes = node("Concat", node("Mul", node("Softmax", replacing), replace), delete, axis=1)
    appended, appended_share = _best(
        graph, node("Softmax", characters(head.append_transform, head.append_bias))
    )
    change = _best_allowed(graph, changes, contested, allowed)
    return Choices(keep, contested, *change, appended, node("Mul", append, appended_share))


def _detection(graph: Graph, head: Any, hidden: str, packing: Packing) -> str:
    node = graph.node
    if head.matching is not None:
        states = node("Gather", hidden, packing.padded)
        mask = node("Equal", packing.mask, np.int32(1))
        scores = node("Mul", node("MatMul", states, node("Transpose", states, perm=[0, 2, 1])), head.scale)
        attention = node(
            "Softmax", node("Where", node("Unsqueeze", mask, [1]), scores, np.finfo(np.float32).min)
        )
        attention = node("Where", node("Unsqueeze", mask, [2]), attention, 0.0)
        attended = node("MatMul", node("Transpose", attention, perm=[0, 2, 1]), states)
        both = node("Concat", hidden, node("GatherND", attended, packing.real), axis=1)
        hidden = graph.norm(graph.linear(both, head.matching[0]), head.matching[1])
    return node("Gather", node("Softmax", graph.linear(hidden, head.projection)), 1, axis=1)


def _contested(graph: Graph, edits: str, keep: str, keep_bias: str) -> str:
    beats_keep = graph.node("Greater", _most(graph, edits), graph.node("Add", keep, keep_bias))
    return graph.node("Squeeze", graph.node("NonZero", beats_keep), [0])


def _most(graph: Graph, rows: str) -> str:
    return graph.node("ReduceMax", rows, [1], keepdims=0)


def _best_allowed(graph: Graph, changes: str, contested: str, allowed: Allowed[str]) -> tuple[str, str]:
    mask = graph.node("Gather", allowed.table, graph.node("Gather", allowed.rows, contested))
    return _best(graph, graph.node("Mul", changes, mask))


def _best(graph: Graph, rows: str) -> tuple[str, str]:
    return graph.node("ArgMax", rows, axis=1, keepdims=0), _most(graph, rows)
