"""Finding a tagger's export."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from zhupi.errors import ModelError
from zhupi.gec.model.description import locate
from zhupi.gec.model.export.network import OnnxNetwork
from zhupi.models.adapter import base_of, is_adapter
from zhupi.models.export.cache import Check, cached_export, is_known_encoder, marks_of
from zhupi.storage.versioned import read_json

if TYPE_CHECKING:
    from zhupi.gec.model.folder import LoadedTagger


def exported(model: Path, int8: bool, load: Callable[[], "LoadedTagger"]) -> OnnxNetwork | None:
    """Returns the export of the tagger in a folder, or None if there can be none.

    `load` loads the model with PyTorch, if it has to be exported.
    """

    def write(folder: Path) -> Check[OnnxNetwork] | None:
        from zhupi.gec.model.export.write import write_export

        return write_export(load(), folder, int8)

    if not is_known_encoder(read_json(model / "config.json", ModelError).get("encoder_settings")):
        return None
    return cached_export(["tagger", int8, *_marks(str(model), model)], OnnxNetwork, write)


def _marks(model: str, folder: Path) -> Iterator[object]:
    yield from marks_of(model, folder)
    if is_adapter(folder):
        yield from _marks(base := base_of(folder), locate(base))
