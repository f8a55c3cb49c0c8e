"""The training tasks of COMET, the generator and the chooser."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from zhupi.abduction.chooser import choose
from zhupi.abduction.model.comet import MAX_PROMPT_TOKENS, comet_prompt
from zhupi.abduction.model.description import (
    BaseSettings,
    ChooserDescription,
    CometBaseSettings,
    CometDescription,
    GeneratorBaseSettings,
    GeneratorDescription,
)
from zhupi.abduction.model.generator import HypothesisLoss
from zhupi.abduction.model.plausibility import MultipleChoiceLoss, encode_pairs
from zhupi.abduction.model.prompting import Prompter
from zhupi.abduction.prompts import PromptStyle, chooser_pair
from zhupi.abduction.records import Fact, Story
from zhupi.errors import InputError
from zhupi.formats.rows import batched
from zhupi.models import folder as folders
from zhupi.models.description import ModelDescription
from zhupi.models.devices import freeze
from zhupi.models.hub import locate, portable_name
from zhupi.models.lora import add_lora, merge_in_place
from zhupi.models.pretrained import context_of, quietly, set_dropout
from zhupi.models.weights import weight_sums
from zhupi.training.card import model_name, training_card
from zhupi.training.data import Epochs
from zhupi.training.prepared import read_dev, read_report
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import IGNORED, Row

_MAX_TARGET_TOKENS = 64


class _Task:
    """Scores a checkpoint by the likelihood of the rows that preparation held out."""

    metric = "log_likelihood"
    kind: ClassVar[type[ModelDescription]]
    title: ClassVar[str]
    use: ClassVar[str]

    def __init__(self, model: BaseSettings, training: TrainingSettings) -> None:
        self.training, self._model, self.base = training, model, portable_name(model.base)
        self._reports = [read_report(phase.path) for phase in training.data]
        task = self.kind.model_fields["task"].default
        for phase, report in zip(training.data, self._reports, strict=True):
            if report.get("task") != task:
                raise InputError(
                    f"{phase.path}: was not prepared for this model; use a `{task}.prepare` step"
                )
        self._dev = sorted(read_dev(training.data[-1].path), key=lambda row: row["length"])

    def identity(self) -> dict[str, Any]:
        return self._model.model_dump(mode="json")

    def build(self) -> nn.Module:
        model, self._tokenizer = folders.load(self.base, self.kind)
        self._config = model.config
        if self._model.dropout is not None:
            set_dropout(model, self._model.dropout)
        self._base_sums: tuple[float, ...] = ()
        if self.training.lora:
            folders.use_linear_layers(model)
            self._base_sums = weight_sums(model.base_model)
            add_lora(model, "", self.training.lora, folders.heads(model))
        return self._with_loss(model)

    def plan(self, number: int) -> Epochs:
        return Epochs(self.training, number)

    def count_targets(self, rows: Sequence[Row]) -> int:
        return self.targets_in(self.collate(rows))

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        return int((batch["labels"] != IGNORED).sum())

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        raise NotImplementedError

    @torch.inference_mode()
    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Each row's share of its batch's summed loss and targets. Always in fp32, like inference."""
        merge_in_place(model)
        freeze(model, device)
        shares = []
        for rows in batched(self._dev[part], 16):
            batch = {name: tensor.to(device) for name, tensor in self.collate(rows).items()}
            loss, targets = model(**batch).loss.item(), self.targets_in(batch) / len(rows)
            shares += [(loss * targets, targets)] * len(rows)
        return shares

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        losses, targets = zip(*predictions, strict=True)
        return {self.metric: -sum(losses) / sum(targets)}

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        return []

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        card = training_card(self.title, f"`{model_name(self._model.base)}`", self.use, self, step, scores)
        description = self.kind(base_sums=self._base_sums, **self._described())
        with quietly():
            loaded = folders.LoadedModel(model.model, self._tokenizer)
            folders.save(loaded, folder, description, card, self.base, self.training.lora)

    def _with_loss(self, model: Any) -> nn.Module:
        """A module whose `model` is the one given."""
        raise NotImplementedError

    def _described(self) -> dict[str, Any]:
        return {"relations": next(filter(None, (r["relations"] for r in reversed(self._reports))), None)}


class _Seq2SeqLoss(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, **batch: Tensor) -> Any:
        return self.model(**batch, use_cache=False)


class CometTask(_Task):
    """Trains COMET to write an ATOMIC tuple's tail from its head and relation."""

    kind, title, use = CometDescription, "COMET", "explain --comet"
    _model: CometBaseSettings

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return a batch with the prompts of `rows` as the input, and their tails as the labels."""
        prompts = [comet_prompt(self._model.prompt, row["head"], row["relation"]) for row in rows]
        options = {"padding": True, "truncation": True, "return_tensors": "pt", "split_special_tokens": False}
        asked = self._tokenizer(prompts, max_length=MAX_PROMPT_TOKENS, **options)
        tails = self._tokenizer(
            text_target=[row["tail"] for row in rows], max_length=_MAX_TARGET_TOKENS, **options
        )
        labels = tails.input_ids.masked_fill(tails.attention_mask == 0, IGNORED)
        return {"input_ids": asked.input_ids, "attention_mask": asked.attention_mask, "labels": labels}

    def _with_loss(self, model: Any) -> nn.Module:
        return _Seq2SeqLoss(model)

    def _described(self) -> dict[str, Any]:
        return {"prompt": self._model.prompt}


class GeneratorTask(_Task):
    """Trains the generator to write a story's hypothesis from its observations and facts."""

    kind, title, use = GeneratorDescription, "generator of explanations", "explain --model"
    _model: GeneratorBaseSettings

    def identity(self) -> dict[str, Any]:
        """Return the model's settings. Runs of version 0.1 were stored without `prompt`."""
        return self._model.model_dump(mode="json", exclude=None if self._model.prompt else {"prompt"})

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return `rows` as a batch whose labels cover the hypothesis and the end token."""
        tokenizer, is_seq2seq, inputs, labels = self._tokenizer, self._config.is_encoder_decoder, [], []
        prompter, context = Prompter(tokenizer, self._config, self._style), context_of(self._config)
        for row in rows:
            target = [*prompter.target(row["hyp1"])[:_MAX_TARGET_TOKENS], tokenizer.eos_token_id]
            prompt = prompter.prompt(_story(row))[len(target) - context :]
            inputs.append(torch.tensor(prompt if is_seq2seq else prompt + target[:-1]))
            labels.append(torch.tensor(target if is_seq2seq else [IGNORED] * (len(prompt) - 1) + target))

        def padded(tensors: list[Tensor], value: int) -> Tensor:
            side = "right" if is_seq2seq else "left"
            return pad_sequence(tensors, batch_first=True, padding_value=value, padding_side=side)

        return {
            "input_ids": padded(inputs, tokenizer.pad_token_id),
            "attention_mask": padded([torch.ones_like(ids) for ids in inputs], 0),
            "labels": padded(labels, IGNORED),
        }

    @cached_property
    def _style(self) -> PromptStyle:
        is_instructed = GeneratorDescription.of(locate(self.base, "explain")).prompt == "instruction"
        return self._model.prompt or ("instruction" if is_instructed else "cogen")

    def _with_loss(self, model: Any) -> nn.Module:
        return _Seq2SeqLoss(model) if model.config.is_encoder_decoder else HypothesisLoss(model)

    def _described(self) -> dict[str, Any]:
        return super()._described() | {"prompt": self._style}


class ChooserTask(_Task):
    """Trains the chooser to score the right hypothesis higher, and scores a checkpoint by its accuracy."""

    metric = "accuracy"
    kind, title, use = ChooserDescription, "chooser of explanations", "choose --model"

    def count_targets(self, rows: Sequence[Row]) -> int:
        """Return the number of choices in `rows`, which is one for each."""
        return len(rows)

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return a batch with two adjacent rows for each story, and the right one's index as its label."""
        pairs = [chooser_pair(_story(row), row[name]) for row in rows for name in ("hyp1", "hyp2")]
        labels = torch.tensor([row["label"] - 1 for row in rows])
        return encode_pairs(self._tokenizer, self._config, pairs) | {"labels": labels}

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Return the model's choice, 1 or 2, for each story in `part` of the dev set."""
        merge_in_place(model)
        freeze(model, device)
        loaded = folders.LoadedModel(model.model, self._tokenizer)
        return [result.choice for result in choose(loaded, [_story(row) for row in self._dev[part]])]

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        """Return the accuracy of `predictions`, which has a choice for each story of the dev set."""
        right = sum(choice == row["label"] for choice, row in zip(predictions, self._dev, strict=True))
        return {self.metric: right / len(predictions)}

    def _with_loss(self, model: Any) -> nn.Module:
        return MultipleChoiceLoss(model)


def _story(row: Row) -> Story:
    return Story(row["obs1"], row["obs2"], row["hyp1"], row["hyp2"], [Fact(**fact) for fact in row["facts"]])
