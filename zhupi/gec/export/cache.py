"""Exports are made on a model's first use, and kept for the next. Any of them can be made again."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zhupi import __version__
from zhupi.errors import first_line
from zhupi.gec.export.network import OnnxNetwork
from zhupi.gec.model.description import locate
from zhupi.storage import cache_folder, remove, replacing
from zhupi.training.adapter import base_of, is_adapter

if TYPE_CHECKING:
    from zhupi.gec.model.folder import Loaded

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
"""Part of an export's name. Raise it with any change to the graph."""
_KEPT = 4


class _Disagreement(Exception):
    """Keeps an export from being published."""


def exported(model: Path, int8: bool, load: Callable[[], "Loaded"]) -> OnnxNetwork | None:
    """None if the model does not export, or the cache cannot be written."""
    from filelock import FileLock

    exports = cache_folder() / "exports"
    folder = exports / _name(model, int8)
    if network := _opened(folder):
        return network
    try:
        exports.mkdir(parents=True, exist_ok=True)
        # The workers of one machine wait for the first.
        with FileLock(exports / ".lock"):
            return _opened(folder) or _export(load(), folder, int8)
    except OSError as error:
        log.warning("%s: cannot be written (%s); every start will be slow", exports, first_line(error))
        return None


def _opened(folder: Path) -> OnnxNetwork | None:
    if not folder.is_dir():
        return None
    with suppress(OSError):
        os.utime(folder)
    try:
        return OnnxNetwork(folder)
    except Exception as error:  # Neither ONNX Runtime's errors nor the tokenizer's have a narrower base.
        log.debug("%s: cannot be opened (%s)", folder, first_line(error))
        return None


def _export(loaded: "Loaded", folder: Path, int8: bool) -> OnnxNetwork | None:
    from zhupi.gec.export.write import agrees, is_exportable, write_export

    if not is_exportable(loaded):
        return None
    _make_room(folder.parent)
    with suppress(_Disagreement), replacing(folder) as scratch:
        write_export(loaded, scratch, int8)
        if not ((trial := _opened(scratch)) and (int8 or agrees(trial, loaded))):
            raise _Disagreement
        del trial  # Windows moves no folder that has an open file.
    return _opened(folder)


def _make_room(exports: Path) -> None:
    folders = sorted(filter(Path.is_dir, exports.iterdir()), key=lambda path: -path.stat().st_mtime_ns)
    whole = [folder for folder in folders if not folder.name.startswith(".")]
    # The hidden ones are what killed runs left. Windows keeps an export that is in use.
    for folder in set(folders) - set(whole[: _KEPT - 1]):
        with suppress(OSError):
            remove(folder)


def _name(model: Path, int8: bool) -> str:
    """From the files' sizes and times, as reading them would take longer than opening the export."""
    marks = [(str(file), (s := file.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for file in _files(model)]
    return hashlib.sha256(repr([FORMAT_VERSION, __version__, int8, marks]).encode()).hexdigest()[:24]


def _files(model: Path) -> Iterator[Path]:
    yield from sorted(filter(Path.is_file, model.resolve().iterdir()))
    if is_adapter(model):
        yield from _files(locate(base_of(model)))
