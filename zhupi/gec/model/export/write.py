"""Exporting a tagger, and checking the export against it."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from zhupi.gec.model.export.network import SPECIAL_IDS, OnnxNetwork
from zhupi.gec.model.export.tagger import write_graph
from zhupi.gec.model.folder import LoadedTagger
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.gec.tokens import token_texts
from zhupi.models.export.cache import Check
from zhupi.models.export.graph import Graph
from zhupi.models.export.int8 import SAMPLES, Int8Linear
from zhupi.models.export.session import DETAILS, TOKENIZER
from zhupi.storage.versioned import write_json

_SAMPLES = [tuple(token_texts(text)) for text in SAMPLES]
_PROBES = [("你", "好"), ("他", "跑", "的", "很", "快", "，", "Ab-12", "“", "𠮷", "。")]
_TOLERANCE = 5e-4
_INT8_TOLERANCE = 0.15
_INT8_MEAN_TOLERANCE = 0.02


def write_export(loaded: LoadedTagger, folder: Path, int8: bool) -> Check[OnnxNetwork] | None:
    """Write the graph, the tokenizer and the details that `OnnxNetwork` reads, and return their check."""
    tagger = loaded.tagger
    tokenizer = loaded.vocabulary.tokenizer
    if not hasattr(tokenizer, "backend_tokenizer"):
        return None
    ids, mask, _ = map(torch.as_tensor, loaded.vocabulary.encode(_SAMPLES, tagger.shape))
    write_graph(tagger, folder, Int8Linear(tagger.encoder, ids, mask) if int8 else Graph.linear)
    (folder / TOKENIZER).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    details = {"shape": tagger.shape.model_dump(mode="json"), "written": tagger.label_head.written}
    write_json(folder / DETAILS, details | {name: getattr(tokenizer, name) for name in SPECIAL_IDS})
    return partial(_agrees, loaded, int8)


def _agrees(loaded: LoadedTagger, int8: bool, network: OnnxNetwork) -> bool:
    """A guard against a variant of the encoder that the graph knows nothing of, or that int8 spoils."""
    probes = [*_PROBES, *_SAMPLES[:3]]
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
