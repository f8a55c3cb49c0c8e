"""What a new tagger may write, and its first guess at how often: both come from the training data."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow.compute as pc
import torch

from zhupi.errors import InputError
from zhupi.gec.model.heads import TiedLabelHead
from zhupi.gec.model.tagger import Tagger
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.settings import TaggerSettings
from zhupi.gec.tags import APPEND, DELETE, KEEP, OPERATIONS, split_tag
from zhupi.gec.tokens import is_writable
from zhupi.training.prepared import read_prepared


class LabelCounts:
    def __init__(self, folders: Iterable[str]) -> None:
        self._tags: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        for table in map(read_prepared, folders):
            for counter, column in ((self._tags, "tags"), (self._tokens, "tokens")):
                for entry in pc.list_flatten(table[column]).value_counts().to_pylist():
                    counter[entry["values"]] += entry["counts"]

    def label_space(self, settings: TaggerSettings, vocabulary: Vocabulary) -> dict[str, Any]:
        if not settings.is_tied:
            edits = [tag for tag, _ in self._tags.most_common() if is_writable(split_tag(tag)[1])]
            return {"labels": [KEEP, DELETE, *edits][: settings.max_labels]}
        counts = self._tokens.copy()
        for tag, count in self._tags.items():
            counts[split_tag(tag)[1]] += count
        known = [c for c, _ in counts.most_common() if is_writable(c) and vocabulary.id_of(c) is not None]
        if len(known) < 2:
            raise InputError(
                f"{settings.encoder}: its vocabulary lacks the data's characters; use a Chinese encoder"
            )
        characters = known[: settings.max_characters]
        return {"characters": characters, "character_ids": [vocabulary.id_of(c) for c in characters]}

    @torch.no_grad()
    def set_priors(self, tagger: Tagger) -> None:
        head = tagger.label_head
        if not isinstance(head, TiedLabelHead):
            head.projection.bias.copy_(_log_shares(self._tags[label] for label in tagger.shape.labels))
            return
        by_operation = (
            sum(n for tag, n in self._tags.items() if tag.startswith(kind)) for kind in OPERATIONS
        )
        head.operation.bias.copy_(_log_shares(by_operation))
        head.append_bias.copy_(_log_shares(self._tags[f"{APPEND}_{c}"] for c in tagger.shape.characters))


def _log_shares(counts: Iterable[int]) -> torch.Tensor:
    smoothed = torch.tensor(list(counts)) + 0.5
    return (smoothed / smoothed.sum()).log()
