"""Distilling a tagger into a small whole model, which learns the teacher's probabilities."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from zhupi.errors import InputError
from zhupi.gec.model.description import Description, locate
from zhupi.gec.model.folder import LoadedTagger, load_tagger, save_whole
from zhupi.gec.model.heads import TiedLabelHead
from zhupi.gec.model.packing import encode
from zhupi.gec.model.pretrained import assemble
from zhupi.gec.model.tagger import Tagger, TaggerOutput
from zhupi.gec.model.tags import APPEND, OPERATIONS, REPLACE
from zhupi.gec.settings import Decoding
from zhupi.gec.train.evaluation import DevSettings
from zhupi.gec.train.recipe.settings import StudentSettings
from zhupi.gec.train.task import CorrectorTask
from zhupi.training.card import model_name
from zhupi.training.settings import TrainingSettings

_DETECTION_WEIGHT = 0.3
_LEAST_CHANCE = 0.01
"""Characters are compared only where the teacher gives their operation this probability."""
_IMITATED_DEPTHS = (1 / 3, 2 / 3, 1)
_NEIGHBOURS = ((-1, 1, -2, 2), (-1, 1, -3, 3))
"""What the first attention heads start out reading, in even layers and in odd ones."""


class Distillation(nn.Module):
    """A student beside its frozen teacher. The loss is a mean over the tagged tokens."""

    def __init__(self, teacher: Tagger, student: Tagger) -> None:
        super().__init__()
        self.teacher = teacher.requires_grad_(False)
        self.student = student.requires_grad_(True)
        widths = student.encoder.config.hidden_size, teacher.encoder.config.hidden_size
        self.widen = nn.ModuleList(nn.Linear(*widths) for _ in _IMITATED_DEPTHS)

    def train(self, mode: bool = True) -> Self:
        """Put the student in training or evaluation `mode`, and return self. The teacher never trains."""
        super().train(mode)
        self.teacher.eval()
        return self

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        tagged: Tensor,
        imitation: Tensor,
        position_ids: Tensor | None = None,
    ) -> TaggerOutput:
        """Return the loss: how far the student's probabilities are from the teacher's at `tagged` tokens.

        `imitation` is the weight of the distance between their hidden states. Packed rows need
        `position_ids`.
        """

        def read(tagger: Tagger) -> tuple[list[Tensor], Tensor]:
            inputs = input_ids, attention_mask, position_ids
            output, mask = encode(tagger.encoder, *inputs, output_hidden_states=True)
            layers = output.hidden_states
            states = [layers[math.ceil(depth * (len(layers) - 1))][tagged] for depth in _IMITATED_DEPTHS]
            return states, tagger.detection_head(output.last_hidden_state, mask)[tagged]

        (theirs, their_errors), (ours, our_errors) = read(self.teacher), read(self.student)
        loss = self._tag_divergence(theirs[-1], ours[-1], input_ids[tagged])
        loss = loss + _DETECTION_WEIGHT * _divergence(their_errors, our_errors).mean()
        for widen, our_state, their_state in zip(self.widen, ours, theirs, strict=True):
            distance = nn.functional.mse_loss(widen(our_state).float(), their_state.float())
            loss = loss + imitation * distance / len(self.widen)
        return TaggerOutput(loss=loss)

    def _tag_divergence(self, theirs: Tensor, ours: Tensor, input_ids: Tensor) -> Tensor:
        sides: Any = (self.teacher, theirs), (self.student, ours)
        is_tied = isinstance(self.student.label_head, TiedLabelHead)
        wanted, found = (
            (t.label_head.operation if is_tied else t.label_head.projection)(hidden).float().log_softmax(-1)
            for t, hidden in sides
        )
        total = _divergence(wanted, found).sum()
        for operation in (REPLACE, APPEND) if is_tied else ():
            chance = wanted[:, OPERATIONS.index(operation)].exp()
            at = (chance >= _LEAST_CHANCE).nonzero()[:, 0]
            characters = (_characters(t, operation, hidden[at], input_ids[at]) for t, hidden in sides)
            total = total + (chance[at] * _divergence(*characters)).sum()
        return total / len(input_ids)


def _characters(tagger: Any, operation: str, hidden: Tensor, input_ids: Tensor) -> Tensor:
    if operation == REPLACE:
        return tagger.label_head._replacing(hidden, input_ids, tagger.masked_lm)
    return tagger.label_head._appending(hidden, tagger.masked_lm)


def _divergence(wanted: Tensor, found: Tensor) -> Tensor:
    """Kullback-Leibler's, for each row of log probabilities."""
    return (wanted.exp() * (wanted - found)).sum(-1)


@torch.no_grad()
def new_student(teacher: Tagger, settings: StudentSettings, padding_id: int) -> Tagger:
    """Return a small BERT with the teacher's tags, and with the principal components of its embeddings.

    Raises `InputError` if `settings` make it too wide for the teacher.
    """
    words = teacher.encoder.get_input_embeddings().weight
    head_width = settings.width // settings.heads
    kept = settings.width - head_width
    if kept > words.shape[1]:
        raise InputError(f"{settings.teacher}: is narrower than the student; lower `width`")
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=settings.width,
        intermediate_size=4 * settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        pad_token_id=padding_id,
    )
    student: Any = assemble(BertModel(config), teacher.shape.model_copy(update={"dropout": 0.0}))
    ids = list(teacher.shape.character_ids) or list(range(len(words)))
    centred = words - words[ids].mean(0)
    axes = torch.linalg.eigh(centred[ids].T @ centred[ids]).eigenvectors[:, -kept:]
    # A random rotation spreads the variance evenly over the dimensions.
    embedded = centred @ axes @ torch.linalg.qr(torch.randn(kept, kept)).Q
    embedded = nn.functional.pad(embedded, (0, head_width))
    student.encoder.embeddings.word_embeddings.weight.copy_(embedded)
    _read_neighbours(student.encoder, head_width, float(embedded[ids, :kept].std()))
    theirs = teacher.label_head.state_dict()
    for name, parameter in student.label_head.named_parameters():
        if name in ("projection.bias", "operation.bias", "replace_bias", "append_bias"):
            parameter.copy_(theirs[name])
    if student.masked_lm is not None:
        student.masked_lm.embeddings.weight.copy_(embedded[ids])
    return student


def _read_neighbours(encoder: Any, head_width: int, word_deviation: float) -> None:
    """Start some heads of each layer on a neighbouring token. From a random start, learning that stalls.

    The last dimensions hold the position as waves. A head's key is those waves, and its query is the same
    waves shifted by the neighbour's offset, so that the two match best at that neighbour.
    """
    embeddings = encoder.embeddings
    frequencies = torch.logspace(0.4, -1.7, head_width // 2)
    angles = torch.arange(len(embeddings.position_embeddings.weight))[:, None] * frequencies
    waves = torch.cat([angles.cos(), angles.sin()], 1) * math.sqrt(2) * word_deviation
    embeddings.position_embeddings.weight.zero_()[:, -head_width:] = waves
    embeddings.token_type_embeddings.weight.zero_()
    # With this gain, the neighbour's attention logit is about 15 whatever the head's width.
    gain = math.sqrt(15 / math.sqrt(head_width))
    for number, layer in enumerate(encoder.encoder.layer):
        attention = layer.attention.self
        for head, offset in enumerate(_NEIGHBOURS[number % 2][: attention.num_attention_heads]):
            cos = (frequencies * offset).cos().diag()
            sin = (frequencies * offset).sin().diag()
            shift = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            rows = slice(head * head_width, (head + 1) * head_width)
            for linear, matrix in ((attention.query, shift), (attention.key, torch.eye(head_width))):
                linear.weight[rows] *= 0.3
                linear.weight[rows, -head_width:] = gain * matrix


class StudentTask(CorrectorTask):
    """Trains a student on any data that a tagger trains on. The data's own tags are not used."""

    def __init__(
        self, model: StudentSettings, training: TrainingSettings, dev: DevSettings, decoding: Decoding
    ) -> None:
        super().__init__(model, model.teacher, training, dev, decoding)
        self._model = model

    def build(self) -> nn.Module:
        """Return a new student beside its teacher. Raises `ZhupiError` if the teacher cannot be used."""
        teacher, self._vocabulary = load_tagger(locate(self.base))
        self._shape = teacher.shape
        self._choose_packing(self._model.pack, teacher.encoder)
        padding_id = self._vocabulary.tokenizer.pad_token_id
        return Distillation(teacher, new_student(teacher, self._model, padding_id))

    def collate(self, rows: Any) -> dict[str, Tensor]:
        """Return the arguments of `Distillation.forward` for `rows`."""
        layout, _ = self._lay_out(rows, self._shape)
        tagged = layout.spread(np.ones(len(layout.indices)), 0).bool()
        return layout.inputs | {"tagged": tagged, "imitation": torch.tensor(rows.phase.imitation)}

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        """Return the number of tokens in `batch` at which student and teacher are compared."""
        return int(batch["tagged"].sum())

    def predict(self, model: Any, part: slice, device: torch.device, bf16: bool) -> list[str]:
        """Return the student's corrected sentences for `part` of the dev set."""
        return super().predict(model.student, part, device, bf16)

    def save(self, model: Any, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        """Write the student alone into `folder`, with a card that gives `step` and `scores`."""
        student = f"A tagger with {self._model.layers} layers of width {self._model.width}"
        method = f"distillation from `{model_name(self._model.teacher)}`"
        card = self._card(student, step, scores, method)
        save_whole(
            LoadedTagger(model.student, self._vocabulary), folder, Description(decoding=self._decoding), card
        )
