"""Training the tagger: its side of the training seam."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from zhupi.errors import InputError
from zhupi.gec.decode import correct_texts
from zhupi.gec.evaluation import DevSet, DevSettings
from zhupi.gec.model.description import Architecture, Description, locate, read_architecture
from zhupi.gec.model.folder import HEADS, Loaded, save_adapter, save_whole, start_from
from zhupi.gec.model.labels import LabelCounts
from zhupi.gec.model.predictor import Predictor
from zhupi.gec.model.pretrained import load_vocabulary
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.gec.tags import KEEP
from zhupi.models.description import DESCRIPTION
from zhupi.models.hub import portable_name
from zhupi.models.lora import add_lora, merge_in_place
from zhupi.models.pretrained import set_dropout
from zhupi.models.weights import weight_sums
from zhupi.training.card import training_card
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import IGNORED, Row


class TaggerTask:
    metric = "f05"

    def __init__(
        self, model: TaggerSettings, training: TrainingSettings, dev: DevSettings, decoding: Decoding
    ) -> None:
        self.training, self._model, self._decoding = training, model, decoding
        self._dev = DevSet(dev)
        self.base = portable_name(model.encoder)

    def identity(self) -> dict[str, Any]:
        decoding = self._decoding.model_dump(mode="json")
        return self._model.model_dump(mode="json") | {"decoding": decoding, "dev": self._dev.digest}

    def build(self) -> nn.Module:
        tagger, self._vocabulary = start_from(self.base, self._shape)
        if not self._continues:
            self._counts.set_priors(tagger)
        if self._model.encoder_dropout is not None:
            set_dropout(tagger.encoder, self._model.encoder_dropout)
        self._base_sums = weight_sums(tagger.encoder) if self.training.lora else ()
        if self.training.lora:
            add_lora(tagger, "encoder", self.training.lora, HEADS)
        self._encode_tag = tagger.label_head.encode
        return tagger

    def count_targets(self, rows: Sequence[Row]) -> int:
        return sum(len(row["tags"]) for row in rows)

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        encoded = self._vocabulary.encode([row["tokens"] for row in rows], self._shape)
        input_ids, attention_mask, tagged = map(torch.from_numpy, encoded)
        tags = [tag for row in rows for tag in row["tags"]]
        labels, errors = torch.full((*tagged.shape, 2), IGNORED), torch.full(tagged.shape, IGNORED)
        labels[tagged] = torch.tensor([self._encode_tag(tag) for tag in tags])
        errors[tagged] = torch.tensor([int(tag != KEEP) for tag in tags])
        return {"input_ids": input_ids, "attention_mask": attention_mask, "labels": labels, "errors": errors}

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[str]:
        merge_in_place(model)
        predictor = Predictor(TorchNetwork(Loaded(model, self._vocabulary), device, bf16))
        return [
            result.corrected for result in correct_texts(self._dev.sources[part], predictor, self._decoding)
        ]

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        return self._dev.score(predictions)

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        if scores["edit_rate"] > 0:
            return []
        return ["the model only keeps: it edited no dev sentence. Train longer, or lower decoding.keep_bias."]

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        description = Description(decoding=self._decoding, base_sums=self._base_sums)
        system = f"The system `{self._model.system}` over `{self._model.encoder}`"
        card = training_card("correction model", system, "correct --model", self.training, step, scores)
        if self.training.lora:
            save_adapter(model, folder, description, card, self.base, self.training.lora)
        else:
            save_whole(Loaded(model, self._vocabulary), folder, description, card)

    @cached_property
    def _continues(self) -> bool:
        return (locate(self.base) / DESCRIPTION).exists()

    @cached_property
    def _counts(self) -> LabelCounts:
        return LabelCounts(phase.path for phase in self.training.data)

    @cached_property
    def _shape(self) -> Architecture:
        model, folder = self._model, locate(self.base)
        baseline, decoupled = model.system == "gector", model.system in ("focal-decoupled", "tied")
        if self._continues:
            earlier = read_architecture(folder)
            if bool(earlier.characters) != model.is_tied:
                kept = "tied" if earlier.characters else "linear"
                raise InputError(
                    f"{model.encoder}: its label head is {kept}; set `label_head: {kept}` to go on from it"
                )
            inherited = earlier.model_dump(
                exclude=set() if earlier.decoupled == decoupled else {"detection_classes"}
            )
        else:
            vocabulary = load_vocabulary(folder)
            ends = {
                "start_id": vocabulary.tokenizer.cls_token_id,
                "end_id": vocabulary.tokenizer.sep_token_id,
            }
            if ends["start_id"] is None:
                raise InputError(f"{model.encoder}: has no [CLS] token; use a BERT-style encoder")
            inherited = self._counts.label_space(model, vocabulary) | ends
        chosen = {
            "decoupled": decoupled,
            "scale_attention": model.scale_attention,
            "gamma": 0.0 if baseline else model.gamma,
            "label_smoothing": model.label_smoothing if baseline else 0.0,
            "detection_weight": model.detection_weight,
            "dropout": model.head_dropout,
        }
        return Architecture.model_validate(inherited | chosen)
