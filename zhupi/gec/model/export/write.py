"""Exporting a tagger, and checking the export against it."""

from pathlib import Path

import numpy as np
import torch

from zhupi.gec.model.export.graph import Graph
from zhupi.gec.model.export.int8 import SAMPLES, Int8Linear
from zhupi.gec.model.export.network import DETAILS, GRAPH, SPECIAL_IDS, TOKENIZER, OnnxNetwork
from zhupi.gec.model.export.tagger import write_graph
from zhupi.gec.model.folder import LoadedTagger
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.storage.versioned import write_json

_PROBES = [("你", "好"), ("他", "跑", "的", "很", "快", "，", "Ab-12", "“", "𠮷", "。")]
_TOLERANCE = 5e-4
_INT8_TOLERANCE = 0.15
_INT8_MEAN_TOLERANCE = 0.02


def write_export(loaded: LoadedTagger, folder: Path, int8: bool) -> None:
    """Make `folder`, with the graph, the tokenizer and the details that `OnnxNetwork` reads."""
    tagger = loaded.tagger
    tokenizer = loaded.vocabulary.tokenizer
    folder.mkdir()
    write_graph(tagger, folder / GRAPH, Int8Linear(loaded) if int8 else Graph.linear)
    (folder / TOKENIZER).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    details = {"shape": tagger.shape.model_dump(mode="json"), "written": tagger.label_head.written}
    write_json(folder / DETAILS, details | {name: getattr(tokenizer, name) for name in SPECIAL_IDS})


def agrees(network: OnnxNetwork, loaded: LoadedTagger, int8: bool) -> bool:
    """A guard against a variant of the encoder that the graph knows nothing of, or that int8 spoils."""
    probes = [*_PROBES, *SAMPLES[:3]]
    own, other = (each(probes, -2.0) for each in (network, TorchNetwork(loaded, torch.device("cpu"))))
    pairs = [
        (own.errors, other.errors),
        (own.choices.keep, other.choices.keep),
        (own.choices.change_probability[:, 0], other.choices.change_probability[:, 0]),
    ]
    if any(one.shape != two.shape for one, two in pairs):
        return False
    gaps = np.concatenate([np.abs(one - two) for one, two in pairs])
    if int8:
        return bool(gaps.max() <= _INT8_TOLERANCE and gaps.mean() <= _INT8_MEAN_TOLERANCE)
    return bool(gaps.max() <= _TOLERANCE)
