"""An exported tagger at work. It needs neither torch nor transformers, whose import takes seconds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from zhupi.gec.model.choices import Choices, Tags
from zhupi.gec.model.description import Architecture
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.models.batching import TokenBatches
from zhupi.models.export.session import BATCH_TOKENS, DETAILS, TOKENIZER, open_session, packed
from zhupi.storage.versioned import read_json

SPECIAL_IDS = ("all_special_ids", "unk_token_id", "pad_token_id")


class OnnxNetwork:
    """The `Network` that the export in `folder` holds."""

    def __init__(self, folder: Path) -> None:
        details = read_json(folder / DETAILS)
        self._shape = Architecture.model_validate(details["shape"])
        self.written = details["written"]
        self.vocabulary = Vocabulary(_Tokenizer(folder / TOKENIZER, details))
        self.batches = TokenBatches(BATCH_TOKENS)
        self._session = open_session(folder)

    def __call__(self, sentences: Sequence[tuple[str, ...]], keep_bias: float) -> Tags[NDArray]:
        """See `Network`. A sentence's tags do not depend on the others."""
        ids, mask, tagged = self.vocabulary.encode(sentences, self._shape)
        parts = []
        tags_before = 0
        for rows, inputs in packed(ids, mask):
            inputs["tagged"] = np.flatnonzero(tagged[rows][mask[rows].nonzero()])
            inputs["keep_bias"] = np.array(keep_bias, np.float32)
            keep, contested, *rest = self._session.run(None, inputs)
            parts.append((keep, contested + tags_before, *rest))
            tags_before += len(keep)
        *choices, errors, gists = map(np.concatenate, zip(*parts, strict=True))
        return Tags(Choices(*choices), errors, gists)


class _Tokenizer:
    """As much of a transformers tokenizer as `Vocabulary` uses."""

    def __init__(self, path: Path, details: dict[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.get_vocab = self._tokenizer.get_vocab
        self.all_special_ids, self.unk_token_id, self.pad_token_id = (details[name] for name in SPECIAL_IDS)

    def encode(self, text: str, add_special_tokens: bool) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids
