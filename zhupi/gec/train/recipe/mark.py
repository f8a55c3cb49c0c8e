"""Marking a collection: a picker reads each sentence once, and notes where errors are likely in it."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch

from zhupi.formats.text import add_to_digest
from zhupi.gec.data.synthetic import picks
from zhupi.gec.data.synthetic.confusions import Confusions
from zhupi.gec.data.synthetic.sentences import CutSentence
from zhupi.gec.model.pretrained import load_vocabulary
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.train.recipe.collect import write_sentences
from zhupi.gec.train.recipe.picker import Picker, PickerDescription, lay_out_targets
from zhupi.gec.train.recipe.sentences import read_collection_report, sentences_in
from zhupi.gec.train.recipe.settings import MarkSettings
from zhupi.inference.stage import Runner
from zhupi.models.devices import batches_for, freeze, memory_errors, pick_device, wants_bf16
from zhupi.models.hub import fetch, portable_name
from zhupi.progress import Progress, silent
from zhupi.storage.atomic import replacing
from zhupi.training.prepared import TABLES, read_prepared, read_report, write_report

_PICKS_FOR_A_SENTENCE = 32
"""Each time that a sentence is trained on, its errors are drawn from these."""
_FLATTENING = 0.8
"""A position's weight is its probability to this power, so that less usual ones get errors too."""


@dataclass(frozen=True)
class MarkStage:
    """The stage that gives each sentence the errors that the model `picker` finds likely in it."""

    name: ClassVar[str] = "mark"
    input_type: ClassVar[type] = CutSentence
    output_type: ClassVar[type] = CutSentence
    batch_size: ClassVar[int] = 4000
    cost: ClassVar[int] = 1

    picker: str
    device: str = "auto"

    def load(self) -> Callable[[Sequence[CutSentence]], list[CutSentence]]:
        """Load the picker, and return a function that marks a batch of sentences.

        Raises `ZhupiError` if the picker or the device cannot be used.
        """
        folder = fetch(self.picker)
        device = pick_device(self.device)
        picker = Picker.load(folder)
        bf16 = device.type == "cuda" and wants_bf16("auto", device)
        freeze(picker, device, bf16)
        batches = batches_for(device, picker.encoder.config.hidden_size)
        pick = partial(_pick, picker, load_vocabulary(folder), device)

        def work(sentences: Sequence[CutSentence]) -> list[CutSentence]:
            shortest_first = sorted(sentences, key=len)
            with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                found = dict(zip(map(id, shortest_first), batches.map(pick, shortest_first), strict=True))
            return [replace(sentence, picks=found[id(sentence)]) for sentence in sentences]

        return work


def mark(settings: MarkSettings, run: Runner, progress: Progress = silent) -> dict[str, Any]:
    """Write a copy of the collection in which each sentence has its likely errors, and return its report.

    `run` applies the stage to the sentences. Raises `ZhupiError` if the collection or the picker cannot be
    read.
    """
    output = Path(settings.output)
    report = read_collection_report(settings.collection)
    insertions = list(PickerDescription.read(fetch(settings.picker)).insertions)
    sentences = (s for rows in read_prepared(settings.collection).to_batches() for s in sentences_in(rows))

    def counted(marked: Iterator[CutSentence]) -> Iterator[CutSentence]:
        for done, sentence in enumerate(marked, 1):
            progress("Marking", done, report["rows"])
            yield sentence

    stage = MarkStage(portable_name(settings.picker), settings.device)
    with replacing(output) as scratch:
        with closing(run([stage], sentences)) as marked:
            digest = write_sentences(counted(marked), scratch)
        replace(Confusions.read(settings.collection), listed=insertions).write(scratch)
        add_to_digest(digest, scratch / TABLES)
        digest.update(report["digest"].encode())
        write_report(scratch, settings, {**report, "picker": settings.picker, "digest": digest.hexdigest()})
    return read_report(output)


def _pick(
    picker: Picker, vocabulary: Vocabulary, device: torch.device, sentences: Sequence[CutSentence]
) -> list[bytes]:
    """Draws a position and a head by the chance of an error there, and then one of that head's classes."""
    layout = lay_out_targets(sentences, vocabulary)
    # Seeded by the sentence, so that neither its batch nor its worker matters.
    generators = (np.random.default_rng(zlib.crc32(sentence.target.encode())) for sentence in sentences)
    draws = torch.tensor(np.array([g.random((_PICKS_FOR_A_SENTENCE, 2)) for g in generators])).float()
    with memory_errors():
        draws = draws.to(device)
        tagged = layout.spread(np.ones(len(layout.indices)), 0).bool().to(device)
        inputs = {name: tensor.to(device) for name, tensor in layout.inputs.items()}
        errors = [head[:, 1:].exp() for head in picker.log_probabilities(**inputs, tagged=tagged)]
        sizes = tagged.sum(1)
        is_token = torch.arange(int(sizes.max()), device=device) < sizes[:, None]
        weights = torch.zeros(*is_token.shape, len(errors), device=device)
        weights[is_token] = torch.stack([head.sum(-1) for head in errors], -1) ** _FLATTENING
        weights[:, 0, picks.SPAN] = 0
        chosen = _draw(weights.flatten(1), draws[..., 0])
        positions = (chosen // len(errors)).minimum(sizes[:, None] - 1)
        heads = chosen % len(errors)
        tokens = (sizes.cumsum(0) - sizes)[:, None] + positions
        labels = torch.zeros_like(heads)
        for number, head in enumerate(errors):
            here = heads == number
            labels[here] = _draw(head[tokens[here]], draws[here][:, 1:])[:, 0] + 1
    columns = [column.cpu().numpy() for column in (heads, positions, labels)]
    return [row.tobytes() for row in np.rec.fromarrays(columns, formats=["u1", "u1", "<u2"])]


def _draw(weights: torch.Tensor, uniform: torch.Tensor) -> torch.Tensor:
    """For each row of weights, the index that each of its uniform numbers falls on."""
    totals = weights.cumsum(-1)
    return torch.searchsorted(totals, uniform * totals[:, -1:], right=True).clamp(max=weights.shape[1] - 1)
