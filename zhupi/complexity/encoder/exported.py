"""An encoder on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from zhupi.complexity.encoder.network import Details, padded
from zhupi.errors import ModelError
from zhupi.models.batching import TokenBatches
from zhupi.models.export.cache import Check, cached_export, is_known_encoder, marks_of
from zhupi.models.export.session import BATCH_TOKENS, DETAILS, TOKENIZER, open_session, packed
from zhupi.models.hub import fetch
from zhupi.storage.versioned import read_json


class OnnxNetwork:
    """The `Network` that the export in `folder` holds."""

    def __init__(self, folder: Path) -> None:
        self.details = Details(**read_json(folder / DETAILS))
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.batches = TokenBatches(BATCH_TOKENS)
        self._session = open_session(folder)

    def __call__(self, batch: Sequence[Sequence[int]]) -> Iterator[np.ndarray]:
        """See `Network`. A row's states do not depend on the others."""
        for _, inputs in packed(*padded(batch)):
            states = np.stack(self._session.run(None, inputs), 1)
            yield from np.split(states, inputs["mask"].sum(1).cumsum()[:-1])


def exported(name: str, layers: Sequence[int], int8: bool) -> OnnxNetwork | None:
    """Return the export of these `layers` of the encoder `name`, or None if there can be none."""

    def write(folder: Path) -> Check[OnnxNetwork]:
        from zhupi.complexity.encoder.pretrained import load_pretrained
        from zhupi.complexity.encoder.write import write_export

        return write_export(load_pretrained(name, layers), folder, int8)

    model = fetch(name)
    if not is_known_encoder(read_json(model / "config.json", ModelError)):
        return None
    return cached_export(["encoder", list(layers), int8, *marks_of(name, model)], OnnxNetwork, write)
