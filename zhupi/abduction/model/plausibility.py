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


def _scores(config: Any, logits: Tensor) -> Tensor:
    """Return one score for each pair. For a model with an NLI head it is entailment minus contradiction."""
    if logits.shape[-1] == 1:
        return logits[..., 0]
    return logits[..., find_label(config, "entail")] - logits[..., find_label(config, "contradict")]


def encode_pairs(tokenizer: Any, config: Any, pairs: Sequence[tuple[str, str]]) -> dict[str, Tensor]:
    """Return the model's input tensors for `pairs` of texts, padded, and cut to the length that it reads."""
    firsts, seconds = map(list, zip(*pairs, strict=True))
    limit = max_tokens(tokenizer, config)
    return dict(
        tokenizer(firsts, seconds, padding=True, truncation=True, max_length=limit, return_tensors="pt")
    )


def logits_of(loaded: LoadedModel, pairs: Sequence[tuple[str, str]]) -> list[Tensor]:
    """Return a classifier's logits for each of `pairs`."""
    model = loaded.model

    @torch.inference_mode()
    def classify(batch: list[tuple[str, str]]) -> list[Tensor]:
        encoded = encode_pairs(loaded.tokenizer, model.config, batch)
        output = model(**{name: tensor.to(model.device) for name, tensor in encoded.items()})
        return list(output.logits.float().cpu())

    return by_length(pairs, classify, model.device, 32)


def plausibilities(loaded: LoadedModel, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return the chooser's score for each of `pairs`, which `chooser_pair` makes. Higher is likelier."""
    return [_scores(loaded.model.config, logits).item() for logits in logits_of(loaded, pairs)]


def contradictions(loaded: LoadedModel, pairs: Sequence[tuple[str, str]]) -> list[tuple[bool, float]]:
    """Return an NLI model's `verdict` on each (premise, hypothesis)."""
    return [verdict(loaded.model.config, logits) for logits in logits_of(loaded, pairs)]


def verdict(config: Any, logits: Tensor) -> tuple[bool, float]:
    """Return whether contradiction is the likeliest label, and its probability."""
    label = find_label(config, "contradict")
    return logits.argmax().item() == label, logits.softmax(-1)[label].item()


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
    """The chooser's loss: cross-entropy over the scores of a story's two hypotheses.

    With a `pointwise_weight`, the right one is also pushed above zero, and the wrong one below.
    """

    def __init__(self, model: Any, pointwise_weight: float) -> None:
        super().__init__()
        self.model = model
        self._pointwise_weight = pointwise_weight

    def forward(self, labels: Tensor, **encoded: Tensor) -> MultipleChoiceModelOutput:
        """Return the mean loss. A story's hypotheses are adjacent rows of `encoded`; `labels` are 0 or 1."""
        scores = _scores(self.model.config, self.model(**encoded).logits.float()).view(-1, 2)
        are_right = nn.functional.one_hot(labels, 2).float()
        pointwise = nn.functional.binary_cross_entropy_with_logits(scores, are_right)
        loss = nn.functional.cross_entropy(scores, labels) + self._pointwise_weight * pointwise
        return MultipleChoiceModelOutput(loss=loss)
