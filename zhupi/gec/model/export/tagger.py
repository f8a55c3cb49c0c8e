"""`Tagger.choose` as a graph."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from zhupi.gec.model.choices import APPENDS, CHANGES, Choices
from zhupi.gec.model.heads import MASKED, LinearLabelHead
from zhupi.gec.model.tagger import Tagger
from zhupi.models.export.bert import Linear, Packing, add_encoder, add_inputs
from zhupi.models.export.graph import Graph
from zhupi.models.export.session import GRAPH, WEIGHTS


def write_graph(tagger: Tagger, folder: Path, linear: Linear) -> None:
    """Write the tagger's ONNX graph and its weights into `folder`."""
    with (folder / WEIGHTS).open("wb") as weights:
        graph = Graph(weights)
        packing = add_inputs(graph)
        tagged = graph.input("tagged", np.int64, "tags")
        keep_bias = graph.input("keep_bias", np.float32)
        hidden = add_encoder(graph, tagger.encoder, packing, linear)[-1]
        states = graph.node("Gather", hidden, tagged)
        if isinstance(tagger.label_head, LinearLabelHead):
            choices = _linear_head(graph, tagger.label_head, states, keep_bias)
        else:
            choices = _tied_head(graph, tagger, states, graph.node("Gather", packing.ids, tagged), keep_bias)
        errors = graph.node("Gather", _detection(graph, tagger.detection_head, hidden, packing), tagged)
        graph.save(folder / GRAPH, [*choices, errors, _gists(graph, hidden, packing)])


def _linear_head(graph: Graph, head: LinearLabelHead, states: str, keep_bias: str) -> Choices[str]:
    node = graph.node
    probabilities = node("Softmax", graph.linear(states, head.projection))
    keeps, changes, appends = (np.array(kind, np.float32) for kind in head.allowed)
    keep = _most(graph, node("Gather", probabilities, np.flatnonzero(keeps), axis=1))
    contested = _contested(graph, node("Mul", probabilities, changes + appends), keep, keep_bias)
    rivals = node("Gather", probabilities, contested)
    columns = len(changes), len(appends)
    return _ranked(
        graph, keep, contested, node("Mul", rivals, changes), node("Mul", rivals, appends), columns
    )


def _tied_head(graph: Graph, tagger: Any, states: str, ids: str, keep_bias: str) -> Choices[str]:
    node = graph.node
    head = tagger.label_head
    masked_lm = tagger.masked_lm
    operations = node("Softmax", graph.linear(states, head.operation))
    keep = node("Gather", operations, 0, axis=1)
    contested = _contested(graph, node("Gather", operations, [1, 2, 3], axis=1), keep, keep_bias)
    operations, states, ids = (node("Gather", rows, contested) for rows in (operations, states, ids))
    delete, replace, append = (node("Gather", operations, column, axis=1) for column in ([1], [2], [3]))

    def characters(transform: Any, bias: Any) -> str:
        transformed = graph.norm(node("Gelu", graph.linear(states, transform[0])), transform[2])
        return node("Add", graph.linear(transformed, masked_lm.embeddings), bias)

    current = node("Equal", node("Unsqueeze", ids, [1]), tagger.shape.character_ids)
    replacing = node("Where", current, MASKED, characters(masked_lm.transform, head.replace_bias))
    changes = node("Concat", node("Mul", node("Softmax", replacing), replace), delete, axis=1)
    appends = node("Mul", node("Softmax", characters(head.append_transform, head.append_bias)), append)
    return _ranked(graph, keep, contested, changes, appends, (len(head.written), len(head.written) - 1))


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


def _ranked(
    graph: Graph, keep: str, contested: str, changes: str, appends: str, columns: tuple[int, int]
) -> Choices[str]:
    change_probability, change = graph.top(changes, min(CHANGES, columns[0]))
    append_probability, append = graph.top(appends, min(APPENDS, columns[1]))
    return Choices(keep, contested, change, change_probability, append, append_probability)


def _gists(graph: Graph, hidden: str, packing: Packing) -> str:
    node = graph.node
    mask = node("Unsqueeze", node("Cast", packing.mask, to=TensorProto.FLOAT), [2])
    sums = node("ReduceSum", node("Mul", node("Gather", hidden, packing.padded), mask), [1], keepdims=0)
    return node("Div", sums, node("ReduceSum", mask, [1], keepdims=0))
