"""Running a tagger over sentences, in batches of like length."""

from collections.abc import Iterator, Sequence

import torch

from zhupi.gec.model.folder import Loaded
from zhupi.gec.refine import Prediction
from zhupi.hardware import cast_frozen_to_bf16, token_budget_batches, use_fastest_cpu_kernels


class Predictor:
    """Takes the tagger over: it is no longer fit for training or saving."""

    def __init__(self, loaded: Loaded, device: torch.device, bf16: bool = False) -> None:
        self._tagger = loaded.tagger.to(device).eval().requires_grad_(False)
        self._vocabulary, self._device, self._bf16 = loaded.vocabulary, device, bf16
        if bf16:
            cast_frozen_to_bf16(self._tagger)
        elif device.type == "cpu":
            use_fastest_cpu_kernels(self._tagger)

    def __call__(self, sentences: Sequence[tuple[str, ...]]) -> list[Prediction]:
        predictions: dict[tuple[str, ...], Prediction] = {}
        for batch in token_budget_batches(sorted(dict.fromkeys(sentences), key=len), self._device):
            predictions.update(zip(batch, self._predict(batch), strict=True))
        return [predictions[sentence] for sentence in sentences]

    def _predict(self, batch: Sequence[tuple[str, ...]]) -> Iterator[Prediction]:
        encoded = self._vocabulary.encode(batch, self._tagger.shape)
        with torch.inference_mode(), torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
            choices, errors = self._tagger.choose(*(tensor.to(self._device) for tensor in encoded))
        columns = [tensor.tolist() for tensor in (*choices, errors)]
        written, start = self._tagger.label_head.written, 0
        for sentence in batch:
            end = start + len(sentence) + 1
            keep, change, change_p, append, append_p, error = (column[start:end] for column in columns)
            for position, token in enumerate(sentence, 1):
                # The model cannot judge a character that it cannot read.
                if self._vocabulary.is_unknown(token):
                    change_p[position] = 0.0
            changed, appended = [written[i] for i in change], [written[i] for i in append]
            yield Prediction(max(error), keep, changed, change_p, appended, append_p)
            start = end
