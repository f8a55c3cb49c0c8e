"""The picker: a model that reads a correct sentence and says where, and how, a real writer would go wrong."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import AutoModel

from zhupi.errors import InputError
from zhupi.formats.rows import batched
from zhupi.gec.data.synthetic import picks
from zhupi.gec.data.synthetic.confusions import Confusions
from zhupi.gec.data.synthetic.sentences import CutSentence
from zhupi.gec.model.packing import BatchLayout, lay_out
from zhupi.gec.model.pretrained import load_vocabulary
from zhupi.gec.model.tagger import TaggerOutput
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.train.recipe.sentences import read_collection_report, sentences_in, tokens_of, wrong_rows
from zhupi.gec.train.recipe.settings import PickerSettings
from zhupi.models.description import ModelDescription
from zhupi.models.devices import freeze
from zhupi.models.hub import fetch, portable_name
from zhupi.models.lora import add_lora, merge_in_place
from zhupi.models.pretrained import loading, refuse_missing, save_pretrained, set_dropout
from zhupi.models.weights import load_tensors, read_tensors, write_tensors
from zhupi.training.card import model_name
from zhupi.training.data import Epochs, RowStore, StoredRows
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import IGNORED

_HEADS = "heads.safetensors"
_HEAD_GAIN = 20
"""Scaling the logits lets the new heads learn this many times as fast as the pretrained encoder."""
_ERROR_PRIOR = 0.02
_DEV_STRIDE = 50
_MOST_DEV_ROWS = 500


class PickerDescription(ModelDescription):
    """A picker's zhupi.json."""

    task: Literal["pick"] = "pick"
    insertions: tuple[str, ...] = ()
    """The strings of the listed classes of insertion."""


class Picker(nn.Module):
    """An encoder with one head for insertions and one for spans. See `picks` for their classes."""

    def __init__(self, folder: Path, insertions: int) -> None:
        """Loads the encoder in `folder`. The heads start out saying that errors are rare."""
        super().__init__()
        with loading(folder, "encoder"):
            self.encoder, report = AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True
            )
        refuse_missing(folder, report, ("pooler.",), "use a complete encoder")
        # The pooler would get no gradient, which data-parallel training refuses.
        self.encoder.pooler = None
        width = self.encoder.config.hidden_size
        sizes = (picks.LISTED + insertions, picks.SPAN_CLASSES)
        self.heads = nn.ModuleList(_new_head(width, size) for size in sizes)

    @classmethod
    def load(cls, folder: Path) -> "Picker":
        """Return the trained picker in `folder`. Raises `ZhupiError` if it is damaged or another model."""
        picker = cls(folder, len(PickerDescription.read(folder).insertions))
        load_tensors(picker.heads, read_tensors(folder / _HEADS), folder / _HEADS)
        return picker.eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> TaggerOutput:
        """Return both heads' cross-entropy, summed, as a mean over the tokens.

        `labels` holds each token's class of insertion and class of span, or `IGNORED`.
        """
        tagged = labels[..., 0] != IGNORED
        heads = zip(self.log_probabilities(input_ids, attention_mask, tagged), labels[tagged].T, strict=True)
        return TaggerOutput(loss=torch.stack([nn.functional.nll_loss(*each) for each in heads]).sum())

    def log_probabilities(self, input_ids: Tensor, attention_mask: Tensor, tagged: Tensor) -> list[Tensor]:
        """Return each head's log probabilities of its classes, with a row for each `tagged` token."""
        hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state[tagged]
        return [(head(hidden).float() * _HEAD_GAIN).log_softmax(-1) for head in self.heads]


@torch.no_grad()
def _new_head(width: int, classes: int) -> nn.Linear:
    head = nn.Linear(width, classes)
    head.weight.zero_()
    # In both heads, the earlier classes are the commoner ones.
    shares = 1 / torch.arange(1, classes)
    head.bias.copy_(torch.cat([torch.ones(1), _ERROR_PRIOR * shares / shares.sum()]).log() / _HEAD_GAIN)
    return head


def lay_out_targets(sentences: Sequence[CutSentence], vocabulary: Vocabulary) -> BatchLayout:
    """Return the batch that holds the correct sides of `sentences`, one to a row."""
    texts = [sentence.target for sentence in sentences]
    tokenizer = vocabulary.tokenizer
    sizes = np.array(list(map(len, texts)))
    ends = (tokenizer.cls_token_id, tokenizer.sep_token_id)
    return lay_out(tokens_of(texts, sentences), sizes, vocabulary, ends, pack=False)


class PickerTask:
    """Trains a picker on a collection's real pairs, and scores it by the likelihood of some held out."""

    metric = "log_likelihood"

    def __init__(self, model: PickerSettings, training: TrainingSettings) -> None:
        self.training = training
        self._model = model
        self.base = portable_name(model.encoder)

    def identity(self) -> dict[str, Any]:
        """Return the model's settings, which must not change when a run resumes."""
        return self._model.model_dump(mode="json")

    def plan(self, number: int) -> Epochs:
        """Return the steps of phase `number`, without the held-out pairs.

        Raises `InputError` if its sets are missing, or have too few pairs with an error.
        """
        store, rows = self._pairs(number)
        dev_store, dev_rows = self._held_out()
        rows = np.setdiff1d(rows, dev_rows) if store is dev_store else rows
        if not len(rows) or not len(dev_rows):
            path = self.training.data[number].path
            raise InputError(f"{path}: these sets have too few pairs with an error for a picker; name others")
        return Epochs(self.training, number, rows)

    def build(self) -> nn.Module:
        """Return a new picker. Raises `ZhupiError` if the encoder is missing or unsuitable."""
        folder = fetch(self.base)
        self._vocabulary = load_vocabulary(folder)
        picker = Picker(folder, len(self._listed))
        if self._vocabulary.tokenizer.cls_token_id is None:
            raise InputError(f"{self._model.encoder}: has no [CLS] token; use a BERT-style encoder")
        set_dropout(picker, self._model.encoder_dropout)
        if self.training.lora:
            add_lora(picker, "encoder", self.training.lora, ["heads"])
        return picker

    def count_targets(self, rows: StoredRows) -> int:
        """Return the number of labelled tokens in `rows`, which is all but the end tokens."""
        return int(rows.lengths.sum()) - len(rows)

    def collate(self, rows: StoredRows) -> dict[str, Tensor]:
        """Return the arguments of `Picker.forward`: the correct sides, labelled with the real errors."""
        sentences = sentences_in(rows.columns())
        labels = np.zeros((self.count_targets(rows), 2), np.int64)
        offset = 0
        for sentence in sentences:
            for head, position, label in picks.real_picks(sentence, self._listed):
                labels[offset + position, head] = label
            offset += len(sentence.target) + 1
        layout = lay_out_targets(sentences, self._vocabulary)
        return layout.inputs | {"labels": layout.spread(labels, IGNORED)}

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        """Return the number of labelled tokens in `batch`."""
        return int((batch["labels"][..., 0] != IGNORED).sum())

    @torch.inference_mode()
    def predict(self, model: nn.Module, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Return, for each held-out pair in `part`, its share of its batch's summed loss and targets."""
        merge_in_place(model)
        freeze(model, device)
        (store, dev_rows), shares = self._held_out(), []
        for indices in batched(dev_rows[part], 32):
            batch = self.collate(StoredRows(store, np.array(indices), self.training.data[-1]))
            loss = model(**{name: tensor.to(device) for name, tensor in batch.items()}).loss.item()
            targets = self.targets_in(batch) / len(indices)
            shares += [(loss * targets, targets)] * len(indices)
        return shares

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        """Return the mean log likelihood of a token, from the results of `predict`."""
        return {self.metric: -float(np.divide(*np.sum(predictions, 0)))}

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        """Return an empty list, as a picker's score calls for no warning."""
        return []

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        """Write the whole picker into `folder`, with its tokenizer and a short card."""
        merge_in_place(model)
        save_pretrained(model.encoder, folder)
        self._vocabulary.tokenizer.save_pretrained(folder)
        write_tensors(model.heads.state_dict(), folder / _HEADS)
        PickerDescription(insertions=tuple(self._listed)).write(folder)
        (folder / "README.md").write_text(
            "# A zhupi picker\n\n"
            f"It says where writers go wrong, and was trained over `{model_name(self._model.encoder)}`. "
            "Give it to a `gec.mark` step. The terms of its training data apply to it.\n",
            encoding="utf-8",
        )

    @cached_property
    def _listed(self) -> dict[str, int]:
        commonest = Confusions.read(self.training.data[-1].path).inserted[0][: picks.MAX_LISTED]
        return {text: label for label, text in enumerate(commonest, picks.LISTED)}

    def _pairs(self, number: int) -> tuple[RowStore, NDArray[np.int64]]:
        phase: Any = self.training.data[number]
        sets = read_collection_report(phase.path, phase.sets)["sets"]
        store = RowStore.open(phase.path)
        return store, np.concatenate([wrong_rows(store, sets[name]) for name in phase.sets])

    def _held_out(self) -> tuple[RowStore, NDArray[np.int64]]:
        store, rows = self._pairs(-1)
        return store, rows[:: max(_DEV_STRIDE, len(rows) // _MOST_DEV_ROWS)]
