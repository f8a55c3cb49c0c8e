"""Where a result goes: standard output, or a file that appears whole or not at all."""

import gzip
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from zhupi.errors import InputError
from zhupi.formats.text import STDIN
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location
from zhupi.storage.temporary import temporary_folder

INCOMPLETE = "_incomplete"
SHARD_NAME = re.compile(r"part-\d+\.parquet")


def is_standard_output(output: str | None) -> bool:
    """Whether `output` is absent, or one of the names of standard output."""
    return output in (None, STDIN, "/dev/stdout")


def is_stored(output: str | None) -> bool:
    """False for a stream or a device, beside which nothing can be kept."""
    return output is not None and not is_standard_output(output) and not _is_device(Path(output))


def refuse_uri(output: str) -> None:
    """Raise `InputError` if `output` is a URI, for a command that writes only to a disk."""
    if Location(output).is_uri:
        raise InputError(f"{output}: this output goes to a local or mounted path, not to a URI")


def check_destination(output: str | None, overwrite: bool, folder: bool = False) -> None:
    """Refuse now what would otherwise fail, or destroy something, after the work is done."""
    if output is None or not is_stored(output):
        return
    kind = Location(output).kind()
    if kind and (kind == "folder") != folder:
        remedy = (
            "end its name in / for Parquet shards, or name a file" if kind == "folder" else "name a folder"
        )
        raise InputError(f"{output}: is a {kind}; {remedy}")
    if kind and not overwrite and not (folder and _is_unused(output)):
        raise InputError(f"{output}: exists; pass --overwrite to replace it")
    check_writable(output)


def check_writable(output: str) -> None:
    """Raise `InputError` if the folder that would hold a local `output` cannot be made or written in."""
    if not Location(output).is_uri:
        parent = next(filter(Path.exists, Path(output).resolve().parents), Path(output))
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"{output}: cannot write in {parent}; choose another output")


def replace_shards(output: str, parts: Sequence[Location], empty: bytes) -> None:
    """Make a folder of Parquet shards from files on the same disk or in the same store.

    They are linked or copied where they lie. Without any, the one shard has the content `empty`. In a store,
    which cannot swap folders, the folder is marked as incomplete meanwhile.
    """
    folder, digits = Location(output), max(len(str(len(parts))), 5)
    names = [f"part-{number:0{digits}}.parquet" for number in range(max(len(parts), 1))]
    if not folder.is_uri:
        with replacing(Path(output)) as scratch:
            scratch.mkdir()
            for part, name in zip(parts, names, strict=False):
                _link_or_copy(Path(str(part)), scratch / name)
            if not parts:
                (scratch / names[0]).write_bytes(empty)
        return
    (folder / INCOMPLETE).write_bytes(b"")
    if not parts:
        (folder / names[0]).write_bytes(empty)
    with folder.opened() as (filesystem, path), ThreadPoolExecutor(16) as pool:
        sources = [part.filesystem()[1] for part in parts]
        list(pool.map(filesystem.copy_file, sources, (f"{path}/{name}" for name in names)))
    for name in folder.files().keys() - set(names):
        if SHARD_NAME.fullmatch(name):
            (folder / name).delete()
    (folder / INCOMPLETE).delete()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


@contextmanager
def _replacing_file(output: str) -> Iterator[Path]:
    if not Location(output).is_uri:
        with replacing(Path(output)) as scratch:
            yield scratch
        return
    with temporary_folder() as temporary:
        with replacing(temporary / "output", is_lasting=False) as scratch:
            yield scratch
        Location(output).upload(temporary / "output")


@contextmanager
def open_destination(output: str | None) -> Iterator[IO[bytes]]:
    """Yield a stream to `output`. A file appears when the block ends well, gzipped if its name says so."""
    if output is None or is_standard_output(output):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        path = Path(output) if _is_device(Path(output)) else stack.enter_context(_replacing_file(output))
        stream: IO[bytes] = stack.enter_context(path.open("wb"))
        if Location(output).without_query.lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))  # type: ignore[arg-type]
        yield stream


def _is_unused(folder: str) -> bool:
    names = Location(folder).files()
    return not names or INCOMPLETE in names


def _is_device(path: Path) -> bool:
    """/dev/null or a named pipe is written to, never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
