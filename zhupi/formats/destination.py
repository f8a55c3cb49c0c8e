"""Where a result goes: standard output, or a file that appears whole or not at all."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from zhupi.errors import InputError
from zhupi.formats.packed import compressing, compression_named
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location
from zhupi.storage.outputs import INCOMPLETE, RESULT_SHARD
from zhupi.storage.paths import is_device, is_standard_output
from zhupi.storage.temporary import temporary_folder


def refuse_uri(output: str) -> None:
    """Raise `InputError` if `output` is a URI, for a command that writes only to a disk."""
    if Location(output).is_uri:
        raise InputError(f"{output}: this output goes to a local or mounted path, not to a URI")


def replace_shards(output: str, parts: Sequence[Location], empty: bytes, extension: str) -> None:
    """Make a folder of shards from files on a disk, or in the same store.

    They are linked or copied where they lie. Without any, the one shard has the content `empty`. In a store,
    which cannot swap folders, the folder is marked as incomplete meanwhile.
    """
    folder = Location(output)
    digits = max(len(str(len(parts))), 5)
    names = [f"part-{number:0{digits}}.{extension}" for number in range(max(len(parts), 1))]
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
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(_copy_to_store, parts, (folder / name for name in names)))
    for name in folder.files().keys() - set(names):
        if re.fullmatch(RESULT_SHARD, name):
            (folder / name).delete()
    (folder / INCOMPLETE).delete()


def _copy_to_store(source: Location, target: Location) -> None:
    if not source.is_uri:
        target.upload(Path(str(source)))
        return
    with target.opened() as (filesystem, path):
        filesystem.copy_file(source.filesystem()[1], path)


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
    """Yield a stream to `output`. A file appears when the block ends well, packed if its name says so."""
    if output is None or is_standard_output(output):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        path = Path(output) if is_device(Path(output)) else stack.enter_context(_replacing_file(output))
        stream: IO[bytes] = stack.enter_context(path.open("wb"))
        yield stack.enter_context(compressing(stream, compression_named(Location(output).without_query)))
