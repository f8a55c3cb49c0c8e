"""The tagger's heads. Label heads take hidden states of shape [tokens, width]."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from zhupi.gec.model.choices import APPENDS, CHANGES, Choices
from zhupi.gec.model.loss import picked
from zhupi.gec.model.tags import APPEND, DELETE, OPERATIONS, REPLACE, split_tag
from zhupi.gec.tokens import is_writable
from zhupi.training.task import IGNORED

_KEEP, _DELETE, _REPLACE, _APPEND = range(len(OPERATIONS))
MASKED = -1e4


def _contested(edits: Tensor, keep: Tensor, keep_bias: float) -> Tensor:
    return (edits.amax(-1) > keep + keep_bias).nonzero()[:, 0]


def _ranked(keep: Tensor, contested: Tensor, changes: Tensor, appends: Tensor) -> Choices[Tensor]:
    change = changes.topk(min(CHANGES, changes.shape[1]))
    append = appends.topk(min(APPENDS, appends.shape[1]))
    return Choices(keep, contested, change.indices, change.values, append.indices, append.values)


class LinearLabelHead(nn.Module):
    """The paper's label head (equation 1), with one class for each of `labels`."""

    def __init__(self, width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.projection = nn.Linear(width, len(labels))
        self._ids = {label: index for index, label in enumerate(labels)}
        parts = [split_tag(label) for label in labels]
        self.written = [token for _, token in parts]
        changes = [kind == DELETE or (kind == REPLACE and is_writable(token)) for kind, token in parts]
        appends = [kind == APPEND and is_writable(token) for kind, token in parts]
        # A converted checkpoint's UNKNOWN and PADDING labels mean keep.
        keeps = [kind not in (DELETE, REPLACE, APPEND) for kind, _ in parts]
        self.allowed = keeps, changes, appends

    def encode(self, tag: str) -> tuple[int, int]:
        """Return the two label numbers of `tag`: its class, or `IGNORED` if it has none, and `IGNORED`."""
        return self._ids.get(tag, IGNORED), IGNORED

    def forward(self, hidden: Tensor, input_ids: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return each token's log probability of its tag in `labels`, and of every class."""
        log_probabilities = self.projection(hidden).float().log_softmax(-1)
        return picked(log_probabilities, labels[:, 0]), log_probabilities

    def choose(self, hidden: Tensor, input_ids: Tensor, keep_bias: float) -> Choices[Tensor]:
        """Return the best changes and insertions wherever one beats KEEP's probability plus `keep_bias`."""
        probabilities = self.projection(hidden).float().softmax(-1)
        keeps, changes, appends = torch.tensor(self.allowed, device=hidden.device)
        keep = (probabilities * keeps).amax(-1)
        contested = _contested(probabilities * (changes | appends), keep, keep_bias)
        rivals = probabilities[contested]
        return _ranked(keep, contested, rivals * changes, rivals * appends)


class Transform(nn.Sequential):
    """The layers that a masked-LM head applies to a hidden state before it scores the vocabulary."""

    def __init__(self, width: int, embedding_width: int, epsilon: float) -> None:
        super().__init__(nn.Linear(width, embedding_width), nn.GELU(), nn.LayerNorm(embedding_width, epsilon))


class MaskedLanguageHead(nn.Module):
    """The pretrained head, cut down to the characters that the tagger may write. It stays frozen."""

    def __init__(self, transform: Transform, embedding_width: int, characters: int) -> None:
        super().__init__()
        self.transform = transform
        self.embeddings = nn.Linear(embedding_width, characters, bias=False)
        self.requires_grad_(False)


class TiedLabelHead(nn.Module):
    """A label head that gives P(operation) times P(character), with characters scored by the masked-LM head.

    A rare correction needs no examples of its own, so little data is enough. `characters` are those that it
    may write, and `ids` are their ids in the encoder's vocabulary.
    """

    def __init__(
        self, width: int, embedding_width: int, epsilon: float, characters: Sequence[str], ids: Sequence[int]
    ) -> None:
        super().__init__()
        self.operation = nn.Linear(width, len(OPERATIONS))
        self.append_transform = Transform(width, embedding_width, epsilon)
        self.replace_bias = nn.Parameter(torch.zeros(len(characters)))
        self.append_bias = nn.Parameter(torch.zeros(len(characters)))
        self.written = [*characters, ""]
        self._input_ids = list(ids)
        self._ids = {character: index for index, character in enumerate(characters)}

    def encode(self, tag: str) -> tuple[int, int]:
        """Return the two label numbers of `tag`: its operation, and its character or `IGNORED`."""
        operation, token = split_tag(tag)
        return OPERATIONS.index(operation), self._ids.get(token, IGNORED)

    def forward(
        self, hidden: Tensor, input_ids: Tensor, labels: Tensor, masked_lm: MaskedLanguageHead
    ) -> tuple[Tensor, Tensor]:
        """Return each token's log probability of its tag in `labels`, and of every operation."""
        operations, characters = labels.unbind(-1)
        log_operations = self.operation(hidden).float().log_softmax(-1)
        replaces = (operations == _REPLACE).nonzero()[:, 0]
        appends = (operations == _APPEND).nonzero()[:, 0]
        replacing = self._replacing(hidden[replaces], input_ids[replaces], masked_lm)
        log_p = picked(log_operations, operations)
        log_p = log_p.index_add(0, replaces, picked(replacing, characters[replaces]))
        log_p = log_p.index_add(
            0, appends, picked(self._appending(hidden[appends], masked_lm), characters[appends])
        )
        return log_p, log_operations

    def choose(
        self, hidden: Tensor, input_ids: Tensor, keep_bias: float, masked_lm: MaskedLanguageHead
    ) -> Choices[Tensor]:
        """Return the best changes and insertions wherever an operation beats KEEP by over `keep_bias`."""
        operations = self.operation(hidden).float().softmax(-1)
        keep = operations[:, _KEEP]
        edits = operations[:, _DELETE:]
        contested = _contested(edits, keep, keep_bias)
        delete, replace, append = edits[contested].unbind(-1)
        replacing = self._replacing(hidden[contested], input_ids[contested], masked_lm).exp()
        changes = torch.cat([replace[:, None] * replacing, delete[:, None]], -1)
        appends = append[:, None] * self._appending(hidden[contested], masked_lm).exp()
        return _ranked(keep, contested, changes, appends)

    def _replacing(self, hidden: Tensor, input_ids: Tensor, masked_lm: MaskedLanguageHead) -> Tensor:
        logits = masked_lm.embeddings(masked_lm.transform(hidden)).float() + self.replace_bias
        current = input_ids[:, None] == torch.tensor(self._input_ids, device=hidden.device)
        return logits.masked_fill(current, MASKED).log_softmax(-1)

    def _appending(self, hidden: Tensor, masked_lm: MaskedLanguageHead) -> Tensor:
        return (masked_lm.embeddings(self.append_transform(hidden)).float() + self.append_bias).log_softmax(
            -1
        )


class DetectionHead(nn.Module):
    """The head that says whether each token is in error, which is class 1.

    If `decoupled`, it reads the states through equations 2 to 5. `scaled` divides their attention scores by
    the square root of the width.
    """

    def __init__(self, width: int, classes: int, decoupled: bool, scaled: bool) -> None:
        super().__init__()
        self.scale = 1 / math.sqrt(width) if scaled else 1.0
        self.matching = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width)) if decoupled else None
        self.projection = nn.Linear(width, classes)

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        """Return each token's log probability of each class, from states of shape [rows, tokens, width].

        `mask` marks the real tokens, or for packed rows the pairs of tokens that share a sentence.
        """
        if self.matching is not None:
            keys, queries = (mask, mask) if mask.ndim == 3 else (mask[:, None, :], mask[:, :, None])
            scores = hidden @ hidden.mT * self.scale
            attention = scores.masked_fill(~keys, torch.finfo(scores.dtype).min).softmax(-1)
            # Equation 3 transposes the attention, so padded rows would leak into real tokens.
            attended = (attention * queries).mT @ hidden
            hidden = self.matching(torch.cat([hidden, attended.to(hidden.dtype)], -1))
        return self.projection(hidden).float().log_softmax(-1)
