"""The tags that a new tagger may write, and their prior probabilities. Both come from the training data."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from zhupi.errors import InputError
from zhupi.gec.model.heads import TiedLabelHead
from zhupi.gec.model.packing import TaggedSentences
from zhupi.gec.model.tagger import Tagger
from zhupi.gec.model.tags import APPEND, DELETE, KEEP, OPERATIONS, split_tag
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.settings import TaggerSettings
from zhupi.gec.tokens import is_writable


class LabelCounts:
    """How often each tag and each token occurs in a run's data."""

    def __init__(self) -> None:
        self._tags: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()

    def add_prepared(self, table: pa.Table) -> None:
        """Count the tags and the tokens in a `table` of prepared rows."""
        for counter, column in ((self._tags, "tags"), (self._tokens, "tokens")):
            for entry in pc.list_flatten(table[column]).value_counts().to_pylist():
                counter[entry["values"]] += entry["counts"]

    def add_sample(self, sample: Iterable[TaggedSentences], characters: Mapping[str, int]) -> None:
        """Count the tags in a `sample` of a mix, and add the counts of its collection's `characters`."""
        self._tokens.update(characters)
        for tags, codes in (sentences.tags for sentences in sample):
            self._tags.update(dict(zip(tags, np.bincount(codes).tolist(), strict=True)))

    def label_space(self, settings: TaggerSettings, vocabulary: Vocabulary) -> dict[str, Any]:
        """Return the `Architecture` fields that list the commonest tags, or a tied head's characters.

        Raises `InputError` if `vocabulary` has too few of the data's characters for a tied head.
        """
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
        """Set the biases of the tagger's label head to the log frequencies that were counted."""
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
