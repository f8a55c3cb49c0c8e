"""Exporting an encoder, and checking the export against it."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from zhupi.complexity.encoder.exported import OnnxNetwork
from zhupi.complexity.encoder.network import padded
from zhupi.complexity.encoder.pretrained import Pretrained, TorchNetwork
from zhupi.models.export.bert import Linear, add_encoder, add_inputs
from zhupi.models.export.cache import Check
from zhupi.models.export.graph import Graph
from zhupi.models.export.int8 import SAMPLES, Int8Linear
from zhupi.models.export.session import DETAILS, GRAPH, TOKENIZER, WEIGHTS
from zhupi.storage.versioned import write_json

_TOLERANCE = 1e-3
_INT8_TOLERANCE = 0.1
"""These are the mean error of the states, as a share of their mean size."""


def write_export(loaded: Pretrained, folder: Path, int8: bool) -> Check[OnnxNetwork]:
    """Write the graph, the tokenizer and the details that `OnnxNetwork` reads, and return their check."""
    (folder / TOKENIZER).write_text(loaded.tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    write_json(folder / DETAILS, loaded.details._asdict())
    samples = loaded.tokenizer(list(SAMPLES), truncation=True, max_length=loaded.details.window).input_ids
    linear: Linear = Graph.linear
    if int8:
        ids, mask = map(torch.as_tensor, padded(samples, loaded.tokenizer.pad_token_id or 0))
        linear = Int8Linear(loaded.model, ids, mask)
    with (folder / WEIGHTS).open("wb") as weights:
        graph = Graph(weights)
        states = add_encoder(graph, loaded.model, add_inputs(graph), linear)
        graph.save(folder / GRAPH, [states[layer] for layer in loaded.details.layers])
    return partial(_agrees, loaded, samples, _INT8_TOLERANCE if int8 else _TOLERANCE)


def _agrees(loaded: Pretrained, samples: list[list[int]], tolerance: float, network: OnnxNetwork) -> bool:
    """A guard against a variant of the encoder that the graph knows nothing of, or that int8 spoils."""
    right = TorchNetwork(loaded, "cpu")(samples)[padded(samples)[1]]
    error = np.abs(np.concatenate(list(network(samples))) - right).mean()
    return bool(error <= tolerance * np.abs(right).mean())
