"""The training task of the tagger: its model, batches, dev score and saved folder."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from zhupi.errors import InputError
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.model.description import Architecture, Description, locate, read_architecture
from zhupi.gec.model.folder import HEADS, LoadedTagger, save_adapter, save_whole, start_from
from zhupi.gec.model.labels import LabelCounts
from zhupi.gec.model.packing import PACKABLE, BatchLayout, Coded, lay_out
from zhupi.gec.model.predictor import Predictor
from zhupi.gec.model.pretrained import load_vocabulary
from zhupi.gec.model.tags import KEEP
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.gec.train.evaluation import DevSet, DevSettings
from zhupi.gec.train.recipe.mix import Mix, MixedRows
from zhupi.models.description import DESCRIPTION
from zhupi.models.hub import portable_name
from zhupi.models.lora import add_lora, merge_in_place
from zhupi.models.pretrained import set_dropout
from zhupi.models.weights import weight_sums
from zhupi.settings import Settings
from zhupi.training.card import Data, model_name, prepared_data, training_card
from zhupi.training.data import Epochs, Rows, RowStore, StoredRows
from zhupi.training.prepared import read_report
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import IGNORED

_SAMPLED_SENTENCES = 20_000
"""A new tagger's labels and priors come from about this many sentences of each mix."""


def _data_of(phase: Any) -> Data:
    """A mix draws only on some of its collection's sets."""
    if not phase.mix:
        return prepared_data(phase)
    sets = read_report(phase.path)["sets"]
    names = dict.fromkeys(name for part in phase.mix if part.weight for name in part.sets)
    corpora = [corpus for name in names for corpus in sets[name]["corpora"]]
    return Data(corpora, f"{sum(sets[name]['rows'] for name in names):,}")


class CorrectorTask:
    """What training a tagger and distilling one share: the sentences, and the score on the dev set.

    It takes the model's settings, the name of the model to start from, the run's settings, the dev set and
    the decoding settings. Raises `InputError` if the dev set cannot be read.
    """

    metric = "f05"
    language: ClassVar[str] = "zh"
    _vocabulary: Vocabulary

    def __init__(
        self, model: Settings, base: str, training: TrainingSettings, dev: DevSettings, decoding: Decoding
    ) -> None:
        self.training = training
        self._settings = model
        self._decoding = decoding
        self._dev = DevSet(dev)
        self._scores_punctuation = dev.punctuation
        self.base = portable_name(base)

    def identity(self) -> dict[str, Any]:
        """Return the settings and the dev set's digest, which must not change when a run resumes."""
        decoding = self._decoding.model_dump(mode="json")
        dev = {"dev": self._dev.digest, "dev.punctuation": self._scores_punctuation}
        return self._settings.model_dump(mode="json") | {"decoding": decoding} | dev

    def plan(self, number: int) -> Mix | Epochs:
        """Return the steps of phase `number`. Raises `InputError` if its data is missing or does not fit."""
        phase: Any = self.training.data[number]
        if phase.mix:
            return Mix(self.training, number)
        if read_report(phase.path).get("task"):
            raise InputError(f"{phase.path}: is not from `gec.prepare`; a collection needs a `mix`")
        return Epochs(self.training, number)

    def count_targets(self, rows: Rows) -> int:
        """Return the number of tags in `rows`. Every token but the end token has one."""
        return int(rows.lengths.sum()) - len(rows)

    def _lay_out(self, rows: StoredRows | MixedRows, shape: Architecture) -> tuple[BatchLayout, Coded]:
        """The encoder's input, and the tags."""
        if isinstance(rows, MixedRows):
            tokens, sizes, tags = rows.tagged()
        else:
            columns = rows.columns()
            tokens = Coded.of(columns["tokens"])
            sizes = rows.lengths - 2
            tags = Coded.of(columns["tags"])
        pack = self._can_pack and isinstance(rows, MixedRows) if self._pack is None else self._pack
        return lay_out(tokens, sizes, self._vocabulary, (shape.start_id, shape.end_id), pack), tags

    def _choose_packing(self, asked: bool | None, encoder: Any) -> None:
        self._pack = asked
        self._can_pack = encoder.config.model_type in PACKABLE
        if asked and not self._can_pack:
            raise InputError(f"{self.base}: its encoder cannot read packed rows; leave out `pack`")

    def _card(self, model: str, step: int, scores: Mapping[str, float], method: str = "") -> str:
        return training_card(
            "correction model", model, "correct --model", self, step, scores, method, _data_of
        )

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[str]:
        """Return the corrected sentences for `part` of the dev set. `model` cannot be trained afterwards."""
        merge_in_place(model)
        predictor = Predictor(TorchNetwork(LoadedTagger(model, self._vocabulary), device, bf16))
        return [
            result.corrected for result in correct_texts(self._dev.sources[part], predictor, self._decoding)
        ]

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        """Return the dev set's scores for `predictions`, which has one for each of its sentences."""
        return self._dev.score(predictions)

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        """Return a warning if `scores` show that the model edited nothing, and otherwise an empty list."""
        if scores["edit_rate"] > 0:
            return []
        return ["the model only keeps: it edited no dev sentence. Train longer, or lower decoding.keep_bias."]


class TaggerTask(CorrectorTask):
    """Trains a tagger over a pretrained encoder or over an earlier tagger, whole or with LoRA."""

    def __init__(
        self, model: TaggerSettings, training: TrainingSettings, dev: DevSettings, decoding: Decoding
    ) -> None:
        super().__init__(model, model.encoder, training, dev, decoding)
        self._model = model

    def build(self) -> nn.Module:
        """Return the tagger to train. Raises `ZhupiError` if its base is missing or unsuitable."""
        tagger, self._vocabulary = start_from(self.base, self._shape)
        self._choose_packing(self._model.pack, tagger.encoder)
        if not self._continues:
            self._counts.set_priors(tagger)
        if self._model.encoder_dropout is not None:
            set_dropout(tagger.encoder, self._model.encoder_dropout)
        self._base_sums = weight_sums(tagger.encoder) if self.training.lora else ()
        if self.training.lora:
            add_lora(tagger, "encoder", self.training.lora, HEADS)
        self._encode_tag = lru_cache(maxsize=1 << 16)(tagger.label_head.encode)
        return tagger

    def collate(self, rows: Any) -> dict[str, Tensor]:
        """Return the arguments of `Tagger.forward` for `rows`, which are prepared or come from a mix."""
        layout, tags = self._lay_out(rows, self._shape)
        labels = np.array([self._encode_tag(tag) for tag in tags.values])[tags.codes]
        errors = np.array([tag != KEEP for tag in tags.values])[tags.codes]
        batch = {"labels": layout.spread(labels, IGNORED), "errors": layout.spread(errors, IGNORED)}
        if rows.phase.gamma is not None:
            batch["gamma"] = torch.tensor(rows.phase.gamma)
        return layout.inputs | batch

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        """Return the number of tagged tokens in `batch`."""
        return int(np.count_nonzero(batch["errors"].numpy() != IGNORED))

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        """Write `model` into `folder`, whole or as an adapter, with a card that gives `step` and `scores`."""
        description = Description(decoding=self._decoding, base_sums=self._base_sums)
        system = f"The system `{self._model.system}` over `{model_name(self._model.encoder)}`"
        card = self._card(system, step, scores)
        if self.training.lora:
            save_adapter(model, folder, description, card, self.base, self.training.lora)
        else:
            save_whole(LoadedTagger(model, self._vocabulary), folder, description, card)

    @cached_property
    def _continues(self) -> bool:
        return (locate(self.base) / DESCRIPTION).exists()

    @cached_property
    def _counts(self) -> LabelCounts:
        counts = LabelCounts()
        for number, phase in enumerate(self.training.data):
            if isinstance(steps := self.plan(number), Mix):
                sampled = range(min(math.ceil(_SAMPLED_SENTENCES / len(steps[0])), len(steps)))
                counts.add_sample((steps[step].tagged() for step in sampled), steps.confusions.characters)
            else:
                counts.add_prepared(RowStore.open(phase.path).table)
        return counts

    @cached_property
    def _shape(self) -> Architecture:
        model = self._model
        folder = locate(self.base)
        baseline = model.system == "gector"
        decoupled = model.system in ("focal-decoupled", "tied")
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
