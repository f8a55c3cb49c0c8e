"""The selector and the entailment filter, which are sentence-transformers' cross-encoders."""

from collections.abc import Sequence

import torch
from sentence_transformers import CrossEncoder
from transformers import AutoConfig

from zhupi.abduction.model.plausibility import verdict
from zhupi.errors import ModelError
from zhupi.models.batching import by_length
from zhupi.models.devices import freeze, pick_device
from zhupi.models.hub import fetch
from zhupi.models.layers import skip_absent_positions
from zhupi.models.pretrained import find_label, load_tokenizer, loading

Pairs = Sequence[tuple[str, str]]


class _CrossEncoder:
    def __init__(self, name: str, device: str) -> None:
        self._device = pick_device(device)
        folder = fetch(name)
        with loading(folder, "cross-encoder"):
            self._config = AutoConfig.from_pretrained(folder)
        # Given a plain encoder, CrossEncoder would add a random head and say little.
        if not any(kind.endswith("ForSequenceClassification") for kind in self._config.architectures or ()):
            raise ModelError(
                f"{name}: not a cross-encoder, as it has no trained classifier; give one that has"
            )
        self._check(name)
        load_tokenizer(folder)
        with loading(folder, "cross-encoder"):
            self._model = CrossEncoder(
                str(folder),
                device=str(self._device),
                local_files_only=True,
                # The folder's own settings could otherwise ask for its pickled weights to be run.
                model_kwargs={"dtype": torch.float32, "weights_only": True},
                processor_kwargs={"split_special_tokens": True},
                activation_fn=torch.nn.Identity(),
            )
        skip_absent_positions(self._model)
        freeze(self._model, self._device)

    def _check(self, name: str) -> None:
        raise NotImplementedError

    def _logits(self, pairs: Pairs) -> list[torch.Tensor]:
        def predict(batch: list[tuple[str, str]]) -> list[torch.Tensor]:
            options = {"batch_size": len(batch), "show_progress_bar": False, "convert_to_tensor": True}
            return list(self._model.predict(batch, **options).cpu())

        return by_length(pairs, predict, self._device, 48)


class Similarity(_CrossEncoder):
    """A cross-encoder that scores how similar two texts are. Raises `ModelError` for any other model."""

    def _check(self, name: str) -> None:
        if self._config.num_labels != 1:
            raise ModelError(
                f"{name}: gives {self._config.num_labels} scores; the selector needs one similarity"
            )

    def __call__(self, pairs: Pairs) -> list[float]:
        return [logit.item() for logit in self._logits(pairs)]


class Entailment(_CrossEncoder):
    """An NLI cross-encoder that finds contradictions. Raises `ModelError` for any other model."""

    def _check(self, name: str) -> None:
        if find_label(self._config, "contradict") is None:
            labels = ", ".join(self._config.id2label.values())
            raise ModelError(
                f"{name}: none of its labels ({labels}) is `contradiction`; "
                "give an NLI model, or name its labels under id2label in its config.json"
            )

    def __call__(self, pairs: Pairs) -> list[tuple[bool, float]]:
        """Return, for each (premise, hypothesis), whether contradiction is likeliest, and its probability."""
        return [verdict(self._config, logits) for logits in self._logits(pairs)]
