"""Training a pretrained transformers model, with LoRA or whole: what all such tasks share."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import CausalLMOutput

from zhupi.models import folder as folders
from zhupi.models.decoders import positions_of
from zhupi.models.description import ModelDescription
from zhupi.models.hub import portable_name
from zhupi.models.layers import use_linear_layers
from zhupi.models.lora import add_lora
from zhupi.models.pretrained import context_of, quietly, set_dropout
from zhupi.models.weights import weight_sums
from zhupi.training.card import model_name, training_card
from zhupi.training.data import Epochs
from zhupi.training.settings import BaseSettings, TrainingSettings
from zhupi.training.task import IGNORED, Row


class PretrainedTask:
    """Builds and saves the model. A subclass makes the batches, and scores a checkpoint."""

    kind: ClassVar[type[ModelDescription]]
    title: ClassVar[str]
    """What its card calls the model."""
    use: ClassVar[str]
    """The command and the flag that take the model."""
    language: ClassVar[str] = "en"

    def __init__(self, model: BaseSettings, training: TrainingSettings) -> None:
        self.training = training
        self.base = portable_name(model.base)
        self._model = model

    def identity(self) -> dict[str, Any]:
        """Return the model's settings."""
        return self._model.model_dump(mode="json")

    def build(self) -> nn.Module:
        """Return the base with any adapter, inside a module that computes its loss."""
        model, self._tokenizer = folders.load(self.base, self.kind)
        self._config = model.config
        if self._model.dropout is not None:
            set_dropout(model, self._model.dropout)
        self._base_sums: tuple[float, ...] = ()
        if self.training.lora:
            use_linear_layers(model)
            self._base_sums = weight_sums(model.base_model)
            add_lora(model, "", self.training.lora, folders.heads(model))
        return self._with_loss(model)

    def plan(self, number: int) -> Epochs:
        """Return the steps of the phase with this number."""
        return Epochs(self.training, number)

    def count_targets(self, rows: Sequence[Row]) -> int:
        """Return the number of labels in `rows`."""
        return self.targets_in(self.collate(rows))

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        """Return the number of labels in `batch`."""
        return int((batch["labels"] != IGNORED).sum())

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return `rows` as a batch."""
        raise NotImplementedError

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        """Return what the user should be told about these scores."""
        return []

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        """Write the model into a new folder, with its description and its card."""
        card = training_card(self.title, f"`{model_name(self._model.base)}`", self.use, self, step, scores)
        description = self.kind(base_sums=self._base_sums, **self._described(scores))
        with quietly():
            loaded = folders.LoadedModel(model.model, self._tokenizer)
            folders.save(loaded, folder, description, card, self.base, self.training.lora)

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
        """The task's own fields of zhupi.json, for a checkpoint with these scores."""
        raise NotImplementedError

    def _with_loss(self, model: Any) -> nn.Module:
        """A module whose `model` is the one given."""
        return Seq2SeqLoss(model) if model.config.is_encoder_decoder else CausalLoss(model)

    def _batch_of(self, examples: Iterable[tuple[list[int], list[int]]]) -> dict[str, Tensor]:
        """A generator's batch, from the tokens of prompts and of their answers, which are the labels."""
        is_seq2seq = self._config.is_encoder_decoder
        context = context_of(self._config)
        inputs = []
        labels = []
        for prompt, target in examples:
            target = target[: context - 1]
            prompt = prompt[len(target) - context :]
            inputs.append(torch.tensor(prompt if is_seq2seq else prompt + target[:-1]))
            labels.append(torch.tensor(target if is_seq2seq else [IGNORED] * (len(prompt) - 1) + target))

        def padded(tensors: list[Tensor], value: int) -> Tensor:
            side = "right" if is_seq2seq else "left"
            return pad_sequence(tensors, batch_first=True, padding_value=value, padding_side=side)

        return {
            "input_ids": padded(inputs, self._tokenizer.pad_token_id),
            "attention_mask": padded([torch.ones_like(ids) for ids in inputs], 0),
            "labels": padded(labels, IGNORED),
        }


class Seq2SeqLoss(nn.Module):
    """A sequence-to-sequence model's own loss."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, **batch: Tensor) -> Any:
        """Return the model's output, with the mean cross-entropy of `labels`."""
        return self.model(**batch, use_cache=False)


class CausalLoss(nn.Module):
    """A causal model's loss, which is COGEN's equation 5. It computes no logits for the prompts."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> CausalLMOutput:
        """Return the mean cross-entropy. `labels` holds each position's next token, or `IGNORED`."""
        # Rows are padded on the left, so all the answers end together.
        longest = int((labels != IGNORED).sum(1).max())
        logits = self.model(
            input_ids=input_ids,
            attention_mask=attention_mask,
            position_ids=positions_of(attention_mask),
            logits_to_keep=longest,
            use_cache=False,
        ).logits[:, -longest:]
        labels = labels[:, -longest:]
        wanted = labels != IGNORED
        return CausalLMOutput(loss=nn.functional.cross_entropy(logits[wanted].float(), labels[wanted]))
