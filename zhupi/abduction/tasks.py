"""The training tasks of COMET, the generator and the chooser."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from zhupi.abduction.model.comet import MAX_PROMPT_TOKENS, comet_prompt
from zhupi.abduction.model.description import (
    ChooserBaseSettings,
    ChooserDescription,
    CometBaseSettings,
    CometDescription,
    GeneratorBaseSettings,
    GeneratorDescription,
)
from zhupi.abduction.model.plausibility import MultipleChoiceLoss, encode_pairs, fit_temperature, margins
from zhupi.abduction.model.prompting import Prompter
from zhupi.abduction.prompts import PromptStyle, chooser_pair
from zhupi.abduction.records import Fact, Story
from zhupi.errors import InputError
from zhupi.formats.rows import batched
from zhupi.models import folder as folders
from zhupi.models.devices import freeze
from zhupi.models.hub import locate
from zhupi.models.lora import merge_in_place
from zhupi.training.language_model import PretrainedTask
from zhupi.training.prepared import read_dev, read_report
from zhupi.training.settings import BaseSettings, TrainingSettings
from zhupi.training.task import IGNORED, Row

_MAX_TARGET_TOKENS = 64


class _Task(PretrainedTask):
    """Scores a checkpoint by the likelihood of the rows that preparation held out."""

    metric = "log_likelihood"

    def __init__(self, model: BaseSettings, training: TrainingSettings) -> None:
        super().__init__(model, training)
        self._reports = [read_report(phase.path) for phase in training.data]
        task = self.kind.model_fields["task"].default
        for phase, report in zip(training.data, self._reports, strict=True):
            if report.get("task") != task:
                raise InputError(
                    f"{phase.path}: was not prepared for this model; use a `{task}.prepare` step"
                )
        self._dev = sorted(read_dev(training.data[-1].path), key=lambda row: row["length"])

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

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
        return {"relations": next(filter(None, (r["relations"] for r in reversed(self._reports))), None)}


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

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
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
        prompter = Prompter(self._tokenizer, self._config, self._style)
        end = self._tokenizer.eos_token_id
        return self._batch_of(
            (prompter.prompt(_story(row)), [*prompter.target(row["hyp1"])[:_MAX_TARGET_TOKENS], end])
            for row in rows
        )

    @cached_property
    def _style(self) -> PromptStyle:
        is_instructed = GeneratorDescription.of(locate(self.base, "explain")).prompt == "instruction"
        return self._model.prompt or ("instruction" if is_instructed else "cogen")

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
        return super()._described(scores) | {"prompt": self._style}


class ChooserTask(_Task):
    """Trains the chooser to score the right hypothesis higher, and scores a checkpoint by its accuracy."""

    metric = "accuracy"
    kind, title, use = ChooserDescription, "chooser of explanations", "choose --model"
    _model: ChooserBaseSettings

    def identity(self) -> dict[str, Any]:
        """Return the model's settings. Runs of earlier releases were stored without `pointwise_weight`."""
        left_out = None if self._model.pointwise_weight else {"pointwise_weight"}
        return self._model.model_dump(mode="json", exclude=left_out)

    def count_targets(self, rows: Sequence[Row]) -> int:
        """Return the number of choices in `rows`, which is one for each."""
        return len(rows)

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return a batch with two adjacent rows for each story, and the right one's index as its label."""
        pairs = [chooser_pair(_story(row), row[name]) for row in rows for name in ("hyp1", "hyp2")]
        labels = torch.tensor([row["label"] - 1 for row in rows])
        return encode_pairs(self._tokenizer, self._config, pairs) | {"labels": labels}

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Return the right hypothesis's margin for each story in `part` of the dev set."""
        merge_in_place(model)
        freeze(model, device)
        loaded = folders.LoadedModel(model.model, self._tokenizer)
        rows = self._dev[part]
        return margins(loaded, list(map(_story, rows)), [row["label"] for row in rows])

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        """Return the accuracy of the dev set's margins, and the temperature that calibrates them."""
        right = sum(margin > 0 for margin in predictions)
        return {self.metric: right / len(predictions), "temperature": fit_temperature(predictions)}

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
        return super()._described(scores) | {"temperature": scores["temperature"]}

    def _with_loss(self, model: Any) -> nn.Module:
        return MultipleChoiceLoss(model, self._model.pointwise_weight)


def _story(row: Row) -> Story:
    return Story(row["obs1"], row["obs2"], row["hyp1"], row["hyp2"], [Fact(**fact) for fact in row["facts"]])
