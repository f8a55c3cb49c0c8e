"""A new tagger over a pretrained encoder."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoModel, AutoModelForMaskedLM

from zhupi.errors import ModelError
from zhupi.gec.model.description import Architecture
from zhupi.gec.model.heads import TiedLabelHead
from zhupi.gec.model.tagger import Tagger, TaggerConfig
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.models.pretrained import load_tokenizer, loading, refuse_missing


def load_vocabulary(folder: Path) -> Vocabulary:
    """Return the vocabulary of the tokenizer in `folder`. Raises `ModelError` if it cannot be loaded."""
    return Vocabulary(load_tokenizer(folder))


def assemble(encoder: Any, shape: Architecture) -> Tagger:
    """Return a tagger that has `encoder`, and untrained heads of this `shape`."""
    settings = encoder.config.to_diff_dict()
    for key in ("architectures", "_name_or_path", "transformers_version", "dtype"):
        settings.pop(key, None)
    return Tagger(TaggerConfig(settings, shape.model_dump(mode="json")), encoder)


def tagger_over(folder: Path, shape: Architecture) -> Tagger:
    """Return a new tagger of this `shape` over the pretrained encoder in `folder`.

    Raises `ModelError` if the encoder cannot be loaded, or lacks the masked-LM head that a tied head needs.
    """
    with loading(folder, "encoder"):
        loader = AutoModelForMaskedLM if shape.characters else AutoModel
        model, report = loader.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
    tied = "the tied label head needs an encoder with its masked-LM head"
    refuse_missing(folder, report, ("pooler.",), tied if shape.characters else "use a complete encoder")
    tagger = assemble(model.base_model, shape)
    if shape.characters:
        _copy_masked_lm_head(model, tagger, folder)
    return tagger


@torch.no_grad()
def _copy_masked_lm_head(model: Any, tagger: Tagger, folder: Path) -> None:
    """Families name the head's parts differently, so they are found by type."""
    assert tagger.masked_lm is not None and isinstance(tagger.label_head, TiedLabelHead)
    output = model.get_output_embeddings()
    outside = [
        part for child in model.children() if child is not model.base_model for part in child.modules()
    ]
    dense = [part for part in outside if isinstance(part, nn.Linear) and part is not output]
    norms = [part for part in outside if isinstance(part, nn.LayerNorm)]
    if len(dense) != 1 or len(norms) != 1:
        raise ModelError(f"{folder}: its masked-LM head is not BERT's kind; use `label_head: linear`")
    for transform in (tagger.masked_lm.transform, tagger.label_head.append_transform):
        transform[0].load_state_dict(dense[0].state_dict())
        transform[2].load_state_dict(norms[0].state_dict())
    ids = list(tagger.shape.character_ids)
    tagger.masked_lm.embeddings.weight.copy_(output.weight[ids])
    if output.bias is not None:
        tagger.label_head.replace_bias.copy_(output.bias[ids])
