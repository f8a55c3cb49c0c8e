"""The chooser's model: a score for each hypothesis on its own, and a softmax over the two."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import MultipleChoiceModelOutput

from zhupi.abduction.prompts import chooser_pair
from zhupi.abduction.records import Story
from zhupi.models.batching import by_length
from zhupi.models.folder import LoadedModel
from zhupi.models.pretrained import find_label, max_tokens


def _scores(model: Any, encoded: dict[str, Tensor]) -> Tensor:
    """Return one score for each pair. For a model with an NLI head it is entailment minus contradiction."""
    logits = model(**encoded).logits.float()
    if logits.shape[1] == 1:
        return logits[:, 0]
    return logits[:, find_label(model.config, "entail")] - logits[:, find_label(model.config, "contradict")]


def encode_pairs(tokenizer: Any, config: Any, pairs: Sequence[tuple[str, str]]) -> dict[str, Tensor]:
    """Return the model's input tensors for `pairs` of texts, padded, and cut to the length that it reads."""
    firsts, seconds = map(list, zip(*pairs, strict=True))
    limit = max_tokens(tokenizer, config)
    return dict(
        tokenizer(firsts, seconds, padding=True, truncation=True, max_length=limit, return_tensors="pt")
    )


def plausibilities(loaded: LoadedModel, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return the chooser's score for each of `pairs`, which `chooser_pair` makes. Higher is likelier."""
    device = loaded.model.device

    @torch.inference_mode()
    def score(batch: list[tuple[str, str]]) -> list[float]:
        encoded = encode_pairs(loaded.tokenizer, loaded.model.config, batch)
        return _scores(loaded.model, {name: tensor.to(device) for name, tensor in encoded.items()}).tolist()

    return by_length(pairs, score, device, 32)


def margins(loaded: LoadedModel, stories: Sequence[Story], labels: Sequence[int]) -> list[float]:
    """Return by how much each story's right hypothesis, the first or the second, outscores the other."""
    scores = plausibilities(loaded, [chooser_pair(s, text) for s in stories for text in (s.hyp1, s.hyp2)])
    pairs = zip(scores[::2], scores[1::2], labels, strict=True)
    return [first - second if label == 1 else second - first for first, second, label in pairs]


def fit_temperature(leads: Sequence[float]) -> float:
    """Return what to divide scores by, so that their softmax is the chance of being right.

    `leads` are the margins of held-out rows. Platt's soft target keeps a few easy rows from making it tiny.
    """
    temperatures = torch.logspace(-1, 2, 601)
    logits = torch.tensor(leads) / temperatures[:, None]
    targets = torch.full_like(logits, (len(leads) + 1) / (len(leads) + 2))
    losses = nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return round(temperatures[losses.sum(1).argmin()].item(), 3)


class MultipleChoiceLoss(nn.Module):
    """The chooser's loss: cross-entropy over the scores of a story's two hypotheses."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, labels: Tensor, **encoded: Tensor) -> MultipleChoiceModelOutput:
        """Return the mean loss. A story's hypotheses are adjacent rows of `encoded`; `labels` are 0 or 1."""
        scores = _scores(self.model, encoded).view(-1, 2)
        return MultipleChoiceModelOutput(loss=nn.functional.cross_entropy(scores, labels))
