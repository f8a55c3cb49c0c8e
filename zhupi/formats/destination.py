"""Where a result goes: standard output, or a file that appears whole or not at all."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from zhupi.errors import InputError
from zhupi.formats.text import STDIN, is_uri
from zhupi.storage import replacing


def is_standard_output(output: str | None) -> bool:
    return output in (None, STDIN, "/dev/stdout")


def check_destination(output: str | None, overwrite: bool, folder: bool = False) -> None:
    """Refuse now what would otherwise fail, or destroy something, after the work is done."""
    if output is None or is_standard_output(output):
        return
    if is_uri(output):
        raise InputError(f"{output}: output goes to a local or mounted path, not to a URI")
    path = Path(output)
    if _is_device(path):
        return
    if path.exists() and path.is_dir() != folder:
        remedy = "end its name in / for Parquet shards, or name a file" if path.is_dir() else "name a folder"
        raise InputError(f"{output}: is a {'folder' if path.is_dir() else 'file'}; {remedy}")
    if path.exists() and not overwrite and not (folder and not any(path.iterdir())):
        raise InputError(f"{output}: exists; pass --overwrite to replace it")
    parent = next(parent for parent in path.resolve().parents if parent.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{output}: cannot write in {parent}; choose another output")


@contextmanager
def open_destination(output: str | None) -> Iterator[IO[bytes]]:
    if output is None or is_standard_output(output):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        path = Path(output) if _is_device(Path(output)) else stack.enter_context(replacing(Path(output)))
        stream: IO[bytes] = stack.enter_context(path.open("wb"))
        if output.lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))  # type: ignore[arg-type]
        yield stream


def _is_device(path: Path) -> bool:
    """/dev/null or a named pipe is written to, never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
