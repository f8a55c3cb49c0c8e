"""The training task of a causal or sequence-to-sequence corrector."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from zhupi.errors import InputError
from zhupi.gec.correct.decode import correct_with
from zhupi.gec.rewrite.description import RewriterDescription
from zhupi.gec.rewrite.generator import Generator, Prompter
from zhupi.gec.rewrite.mending import Mender
from zhupi.gec.rewrite.prompts import Prompt
from zhupi.gec.train.evaluation import DevSet, DevSettings
from zhupi.models.devices import freeze
from zhupi.models.folder import LoadedModel
from zhupi.models.lora import merge_in_place
from zhupi.training.language_model import PretrainedTask
from zhupi.training.prepared import read_report
from zhupi.training.settings import BaseSettings, TrainingSettings
from zhupi.training.task import Row


class RewriterTask(PretrainedTask):
    """Trains a generator to write a sentence's correction, and scores a checkpoint by its F0.5.

    Raises:
        InputError: If the dev set cannot be read, or the data was prepared for another model.
    """

    metric = "f05"
    kind = RewriterDescription
    title = "corrector that rewrites sentences"
    use = "correct --model"
    language = "zh"

    def __init__(
        self, model: BaseSettings, training: TrainingSettings, dev: DevSettings, prompt: Prompt
    ) -> None:
        super().__init__(model, training)
        for phase in training.data:
            if read_report(phase.path).get("task") != "rewrite":
                raise InputError(
                    f"{phase.path}: was not prepared for this model; use `gec.prepare` with `rows: text`"
                )
        self._dev = DevSet(dev)
        # The pairs take the place of examples, and have no thoughts to learn from.
        self._prompt = replace(prompt, examples=(), thinks=False)

    def identity(self) -> dict[str, Any]:
        """Return the settings and the dev set's digest, which must not change when a run resumes."""
        return super().identity() | {"dev": self._dev.digest}

    def collate(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        """Return `rows` as a batch whose labels cover the correction and the end token."""
        prompter = Prompter(self._tokenizer, self._config, self._prompt)
        return self._batch_of(
            (prompter.prompt(row["source"]), prompter.target(row["target"])) for row in rows
        )

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Return the corrections of a part of the dev set, as `zhupi correct` would make them."""
        merge_in_place(model)
        freeze(model, device)
        mender = Mender(Generator(LoadedModel(model.model, self._tokenizer), self._prompt))
        return [result.corrected for result in correct_with(self._dev.sources[part], mender)]

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        """Return ChERRANT's scores of the corrections of the whole dev set."""
        return self._dev.score(predictions)

    def _described(self, scores: Mapping[str, float]) -> dict[str, Any]:
        return {"prompt": self._prompt}
