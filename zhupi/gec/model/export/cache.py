"""Exports are made on a model's first use, and kept for the next. Any of them can be made again."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zhupi import __version__
from zhupi.errors import ModelError, first_line
from zhupi.gec.model.description import locate
from zhupi.gec.model.export.network import OnnxNetwork, import_runtime
from zhupi.models.adapter import base_of, is_adapter
from zhupi.models.hub import is_on_hub
from zhupi.storage.atomic import remove, replacing
from zhupi.storage.cache import cache_folder
from zhupi.storage.checksums import checksums_in, damaged_files, mapped_checksum_of
from zhupi.storage.versioned import read_json, write_json

if TYPE_CHECKING:
    from zhupi.gec.model.folder import LoadedTagger

log = logging.getLogger(__name__)

FORMAT_VERSION = 4
"""Part of an export's name. Raise it with any change to the graph."""
_KEPT = 4
_FAMILIES = ("bert", "roberta", "xlm-roberta")
_OURS = re.compile(r"[0-9a-f]{24}|\.[0-9a-f]{24}\.\d+\.(partial|old)")
_NOT_EXPORTED = ("*.md", "zhupi.json", "tuning*.json", "scorer.json")
_MOST_BYTES_READ = 128 << 20
"""A larger file counts by its path and times, as reading it would take longer than opening the export."""
_CHECKSUMS = "checksums.json"
_WEIGHTS = "tagger.weights"
_DECLINED = "declined"
"""Marks a model whose export failed its check, so that it is not tried at every start."""


def exported(model: Path, int8: bool, load: Callable[[], "LoadedTagger"]) -> OnnxNetwork | None:
    """Returns the export of the model in a folder, from the cache if an intact one is there.

    Args:
        model: The model's folder.
        int8: Whether the weights are quantised.
        load: Loads the model with PyTorch, if it has to be exported.

    Returns:
        None if the model does not export, or if this machine can make or run no export.
    """
    from filelock import FileLock

    if not _is_known_encoder(model):
        return None
    name = _name(model, int8)
    try:
        import_runtime()
        folder = cache_folder() / "exports" / name
        network = _opened(folder)
        if network or (folder / _DECLINED).exists():
            return network
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The workers of one machine wait for the first.
        with FileLock(folder.parent / ".lock"):
            network = _opened(folder)
            if not network and not (folder / _DECLINED).exists():
                if folder.exists():
                    log.warning("%s: this cached export is damaged, and is made anew", folder)
                _export(load(), folder, int8)
                _evict(folder.parent)
        return network or _opened(folder)
    except (OSError, ImportError, RuntimeError) as error:
        place = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        log.warning("the model cannot be exported (%s%s); PyTorch is slower", place, first_line(error))
        return None


def _is_known_encoder(model: Path) -> bool:
    settings = read_json(model / "config.json", ModelError).get("encoder_settings")
    if not isinstance(settings, dict) or settings.get("is_decoder"):
        return False
    return settings.get("model_type") in _FAMILIES and settings.get("hidden_act", "gelu") == "gelu"


def _opened(folder: Path) -> OnnxNetwork | None:
    with suppress(OSError):
        os.utime(folder)
    try:
        recorded = read_json(folder / _CHECKSUMS)
        weights = recorded.pop(_WEIGHTS)
        if damaged_files(folder, recorded):
            return None
        # Damaged weights would open, and make wrong edits. They are large, so they are checked meanwhile.
        with ThreadPoolExecutor(1) as pool:
            found = pool.submit(mapped_checksum_of, folder / _WEIGHTS)
            network = OnnxNetwork(folder)
            return network if found.result() == weights else None
    except Exception as error:  # Neither ONNX Runtime's errors nor the tokenizer's have a narrower base.
        log.debug("%s: cannot be opened (%s)", folder, first_line(error))
        return None


def _export(loaded: "LoadedTagger", folder: Path, int8: bool) -> None:
    from zhupi.gec.model.export.write import agrees, write_export

    with replacing(folder) as scratch:
        is_sound = hasattr(loaded.vocabulary.tokenizer, "backend_tokenizer")
        if is_sound:
            write_export(loaded, scratch, int8)
            write_json(scratch / _CHECKSUMS, checksums_in(scratch))
            trial = _opened(scratch)
            is_sound = trial is not None and agrees(trial, loaded, int8)
            del trial  # Windows moves no folder that has an open file.
        if not is_sound:
            remove(scratch)
            scratch.mkdir()
            (scratch / _DECLINED).touch()


def _evict(exports: Path) -> None:
    ours = [path for path in exports.iterdir() if _OURS.fullmatch(path.name)]
    # The hidden ones are what killed runs left.
    whole = sorted((path for path in ours if path.name[0] != "."), key=lambda path: -path.stat().st_mtime_ns)
    for folder in set(ours) - set(whole[:_KEPT]):
        with suppress(OSError):
            remove(folder)


def _name(model: Path, int8: bool) -> str:
    marks = [FORMAT_VERSION, __version__, int8, *_marks(model)]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:24]


def _marks(model: Path) -> Iterator[object]:
    """Files count by their content, as an image's layer or a job's upload changes their paths and times."""
    for file in sorted(filter(Path.is_file, model.resolve().iterdir())):
        if any(map(file.match, _NOT_EXPORTED)):
            continue
        status = file.stat()
        if status.st_size <= _MOST_BYTES_READ:
            yield file.name, status.st_size, mapped_checksum_of(file)
        else:
            yield str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if is_adapter(model):
        base = base_of(model)
        if is_on_hub(base):
            # The hub's cache names a model's folder by its commit.
            yield base, locate(base).name
        else:
            yield from _marks(locate(base))
