"""Exporting a tagger, and checking the export against it."""

from pathlib import Path

import numpy as np
import torch

from zhupi.gec.model.export.network import DETAILS, GRAPH, SPECIAL_IDS, TOKENIZER, OnnxNetwork
from zhupi.gec.model.export.tagger import write_graph
from zhupi.gec.model.folder import LoadedTagger
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.storage.versioned import write_json

_PROBES = [("你", "好"), ("他", "跑", "的", "很", "快", "，", "Ab-12", "“", "𠮷", "。")]
_TOLERANCE = 5e-4


def write_export(loaded: LoadedTagger, folder: Path, int8: bool) -> None:
    """Make `folder`, with the graph, the tokenizer and the details that `OnnxNetwork` reads."""
    tagger = loaded.tagger
    tokenizer = loaded.vocabulary.tokenizer
    folder.mkdir()
    write_graph(tagger, folder / GRAPH, int8)
    (folder / TOKENIZER).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    details = {"shape": tagger.shape.model_dump(mode="json"), "written": tagger.label_head.written}
    write_json(folder / DETAILS, details | {name: getattr(tokenizer, name) for name in SPECIAL_IDS})


def agrees(network: OnnxNetwork, loaded: LoadedTagger) -> bool:
    """A guard against a variant of the encoder that the graph knows nothing of."""
    (own, own_errors), (other, other_errors) = (
        each(_PROBES, -2.0) for each in (network, TorchNetwork(loaded, torch.device("cpu")))
    )
    pairs = [
        (own_errors, other_errors),
        (own.keep, other.keep),
        (own.change_probability, other.change_probability),
    ]
    return all(one.shape == two.shape and np.allclose(one, two, atol=_TOLERANCE) for one, two in pairs)
