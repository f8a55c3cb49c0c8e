"""Converting MuCGEC's released seq2edit checkpoint into a zhupi model."""

import warnings
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, BertConfig, BertTokenizer
from transformers.initialization import no_init_weights

from zhupi.errors import InputError, ModelError, first_line
from zhupi.formats.text import read_clean_lines
from zhupi.gec.model.description import Architecture, Description
from zhupi.gec.model.folder import LoadedTagger, save_whole
from zhupi.gec.model.pretrained import assemble
from zhupi.gec.model.tags import KEEP
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.settings import Decoding
from zhupi.models.pretrained import loading
from zhupi.models.weights import load_tensors
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import read_json

_ENCODER = "text_field_embedder.token_embedder_bert.transformer_model."
_LABEL_HEAD = "tag_labels_projection_layer._module."
_DETECTION_HEAD = "tag_detect_projection_layer._module."
_START_ID = 100
"""The released model reads its start token as [UNK], and gets no [CLS] or [SEP]."""


def convert_seq2edit(checkpoint: Path, labels: Path, vocab: Path, config: Path, output: Path) -> None:
    """Write a zhupi model that gives the checkpoint's results.

    Args:
        checkpoint: The state dict, a .th file.
        labels: The checkpoint's labels.txt.
        vocab: The encoder's vocab.txt.
        config: The encoder's config.json.
        output: The model folder to write.

    Raises:
        ZhupiError: A file is missing or damaged, or the files do not belong together.
    """
    tags = [line.removeprefix("$") for line in read_clean_lines(labels) if line]
    if KEEP not in tags:
        raise InputError(f"{labels}: has no $KEEP; give the checkpoint's labels.txt")
    pieces = list(read_clean_lines(vocab))
    settings = read_json(config)
    shape = Architecture(labels=tuple(tags), detection_classes=4, start_id=_START_ID, end_id=None)
    with loading(config, "configuration"), no_init_weights():
        tagger = assemble(AutoModel.from_config(BertConfig(**settings)), shape)
    if not _START_ID < len(pieces) <= tagger.encoder.config.vocab_size or "[PAD]" not in pieces:
        raise InputError(f"{vocab}: its {len(pieces):,} entries do not fit {config}; give its vocab.txt")
    tensors = _read_state_dict(checkpoint)
    load_tensors(tagger.encoder, tensors, checkpoint, _ENCODER)
    load_tensors(tagger.label_head.projection, tensors, checkpoint, _LABEL_HEAD)  # type: ignore[arg-type]
    load_tensors(tagger.detection_head.projection, tensors, checkpoint, _DETECTION_HEAD)
    vocabulary = Vocabulary(BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}))
    card = (
        f"# A converted correction model\n\nConverted by `zhupi convert` from {checkpoint.name}, "
        "a checkpoint in the layout of MuCGEC's seq2edit model. Its makers' terms apply to it.\n"
    )
    with replacing(output) as scratch:
        save_whole(
            LoadedTagger(tagger, vocabulary),
            scratch,
            Description(decoding=Decoding(defer_neighbours=False)),
            card,
        )


def _read_state_dict(path: Path) -> dict[str, Tensor]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; check the path")
    try:
        with warnings.catch_warnings(action="ignore"):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # A broken pickle raises nearly anything.
        raise ModelError(f"{path}: not a state dict of plain tensors ({first_line(error)[:80]})") from None
    if not isinstance(content, dict):
        raise ModelError(f"{path}: holds a {type(content).__name__}, not a state dict")
    return content
