"""Exports are made on a model's first use, and kept for the next. Any of them can be made again."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from zhupi import __version__
from zhupi.errors import first_line
from zhupi.models.export.session import WEIGHTS, import_runtime
from zhupi.models.hub import is_on_hub
from zhupi.storage.atomic import remove, replacing
from zhupi.storage.cache import cache_folder
from zhupi.storage.checksums import checksums_in, damaged_files, mapped_checksum_of
from zhupi.storage.versioned import read_json, write_json

log = logging.getLogger(__name__)

Network = TypeVar("Network")
Check = Callable[[Network], bool]
"""Whether a new export computes what its model does."""

FORMAT_VERSION = 5
"""Part of an export's name. Raise it with any change to a graph."""
_KEPT = 6
_FAMILIES = ("bert", "roberta", "xlm-roberta")
_OURS = re.compile(r"[0-9a-f]{24}|\.[0-9a-f]{24}\.\d+\.(partial|old)")
_NOT_EXPORTED = ("*.md", "zhupi.json", "tuning*.json", "scorer.json")
_MOST_BYTES_READ = 128 << 20
"""A larger file counts by its path and times, as reading it would take longer than opening the export."""
_CHECKSUMS = "checksums.json"
_DECLINED = "declined"
"""Marks a model whose export failed its check, so that it is not tried at every start."""


def cached_export(
    marks: Iterable[object], open: Callable[[Path], Network], write: Callable[[Path], Check[Network] | None]
) -> Network | None:
    """Returns a model's export, from the cache if an intact one is there.

    Args:
        marks: What tells this export from any other.
        open: Opens the export in a folder.
        write: Writes it into an empty folder and returns its check, or None if the model does not export.

    Returns:
        None if the model does not export, or if this machine can make or run no export.
    """
    from filelock import FileLock

    name = hashlib.sha256(repr([FORMAT_VERSION, __version__, *marks]).encode()).hexdigest()[:24]
    try:
        import_runtime()
        folder = cache_folder() / "exports" / name
        network = _opened(folder, open)
        if network or (folder / _DECLINED).exists():
            return network
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The workers of one machine wait for the first.
        with FileLock(folder.parent / ".lock"):
            network = _opened(folder, open)
            if not network and not (folder / _DECLINED).exists():
                if folder.exists():
                    log.warning("%s: this cached export is damaged, and is made anew", folder)
                _export(folder, open, write)
                _evict(folder.parent)
        return network or _opened(folder, open)
    except (OSError, ImportError, RuntimeError) as error:
        place = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        log.warning("the model cannot be exported (%s%s); PyTorch is slower", place, first_line(error))
        return None


def is_known_encoder(config: Any) -> bool:
    """Returns whether there is a graph for the encoder with this configuration, as its JSON has it."""
    if not isinstance(config, dict) or config.get("is_decoder"):
        return False
    return config.get("model_type") in _FAMILIES and config.get("hidden_act", "gelu") == "gelu"


def marks_of(model: str, folder: Path) -> Iterator[object]:
    """Yields what identifies the `model` in `folder`.

    Files count by their content, as an image's layer or a job's upload changes their paths and times.
    """
    if is_on_hub(model):
        # The hub's cache names a model's folder by its commit.
        yield model, folder.name
        return
    for file in sorted(filter(Path.is_file, folder.resolve().iterdir())):
        if any(map(file.match, _NOT_EXPORTED)):
            continue
        status = file.stat()
        if status.st_size <= _MOST_BYTES_READ:
            yield file.name, status.st_size, mapped_checksum_of(file)
        else:
            yield str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _opened(folder: Path, open: Callable[[Path], Network]) -> Network | None:
    with suppress(OSError):
        os.utime(folder)
    try:
        recorded = read_json(folder / _CHECKSUMS)
        weights = recorded.pop(WEIGHTS)
        if damaged_files(folder, recorded):
            return None
        # Damaged weights would open, and give wrong results. They are large, so they are checked meanwhile.
        with ThreadPoolExecutor(1) as pool:
            found = pool.submit(mapped_checksum_of, folder / WEIGHTS)
            network = open(folder)
            return network if found.result() == weights else None
    except Exception as error:  # Neither ONNX Runtime's errors nor the tokenizer's have a narrower base.
        log.debug("%s: cannot be opened (%s)", folder, first_line(error))
        return None


def _export(
    folder: Path, open: Callable[[Path], Network], write: Callable[[Path], Check[Network] | None]
) -> None:
    with replacing(folder) as scratch:
        scratch.mkdir()
        check = write(scratch)
        write_json(scratch / _CHECKSUMS, checksums_in(scratch))
        trial = _opened(scratch, open)
        is_sound = check is not None and trial is not None and check(trial)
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
