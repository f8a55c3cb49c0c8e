"""Where a result goes: standard output, or a file that appears whole or not at all."""

import gzip
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from zhupi import places
from zhupi.errors import InputError
from zhupi.formats.text import STDIN
from zhupi.storage import replacing

INCOMPLETE = "_incomplete"
SHARD_NAME = re.compile(r"part-\d+\.parquet")


def is_standard_output(output: str | None) -> bool:
    return output in (None, STDIN, "/dev/stdout")


def is_stored(output: str | None) -> bool:
    """False for a stream or a device, beside which nothing can be kept."""
    return output is not None and not is_standard_output(output) and not _is_device(Path(output))


def refuse_uri(output: str) -> None:
    if places.is_uri(output):
        raise InputError(f"{output}: this output goes to a local or mounted path, not to a URI")


def check_destination(output: str | None, overwrite: bool, folder: bool = False) -> None:
    """Refuse now what would otherwise fail, or destroy something, after the work is done."""
    if output is None or not is_stored(output):
        return
    kind = places.kind_of(output)
    if kind and (kind == "folder") != folder:
        remedy = (
            "end its name in / for Parquet shards, or name a file" if kind == "folder" else "name a folder"
        )
        raise InputError(f"{output}: is a {kind}; {remedy}")
    if kind and not overwrite and not (folder and _is_unused(output)):
        raise InputError(f"{output}: exists; pass --overwrite to replace it")
    if not places.is_uri(output):
        parent = next(parent for parent in Path(output).resolve().parents if parent.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"{output}: cannot write in {parent}; choose another output")


@contextmanager
def replacing_place(output: str) -> Iterator[Path]:
    """Like `replacing`, also for a URI. There, a folder of shards is marked while it changes."""
    if not places.is_uri(output):
        with replacing(Path(output)) as scratch:
            yield scratch
        return
    with tempfile.TemporaryDirectory() as temporary:
        yield (scratch := Path(temporary) / "output")
        if scratch.is_file():
            places.upload(scratch, output)
            return
        places.write_bytes(places.inside(output, INCOMPLETE), b"")
        for file in sorted(scratch.iterdir()):
            places.upload(file, places.inside(output, file.name))
        for name in places.files_in(output):
            if SHARD_NAME.fullmatch(name) and not (scratch / name).exists():
                places.delete(places.inside(output, name))
        places.delete(places.inside(output, INCOMPLETE))


@contextmanager
def open_destination(output: str | None) -> Iterator[IO[bytes]]:
    if output is None or is_standard_output(output):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        path = Path(output) if _is_device(Path(output)) else stack.enter_context(replacing_place(output))
        stream: IO[bytes] = stack.enter_context(path.open("wb"))
        if places.without_query(output).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))  # type: ignore[arg-type]
        yield stream


def _is_unused(folder: str) -> bool:
    names = places.files_in(folder)
    return not names or INCOMPLETE in names


def _is_device(path: Path) -> bool:
    """/dev/null or a named pipe is written to, never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
