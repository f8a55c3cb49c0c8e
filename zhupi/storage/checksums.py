"""Checksums that show damage to what zhupi stored. They are quick, and no defence against forgery."""

import mmap
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

_BLOCK_BYTES = 1 << 18


def checksum(blocks: Iterable[bytes | memoryview]) -> str:
    """Returns the CRC-32 of the blocks together, in hexadecimal."""
    crc = 0
    for block in blocks:
        crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def checksum_of(file: Path) -> str:
    """Returns the checksum of a file's content. Raises `OSError` if it cannot be read."""
    buffer = memoryview(bytearray(_BLOCK_BYTES))
    with file.open("rb", buffering=0) as stream:
        return checksum(buffer[:size] for size in iter(lambda: stream.readinto(buffer), 0))


def mapped_checksum_of(file: Path) -> str:
    """Returns the checksum of a local file, in one call that lets other threads run."""
    if not file.stat().st_size:
        return checksum([])
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return checksum([memoryview(content)])


def checksums_in(folder: Path, pattern: str = "*") -> dict[str, str]:
    """Returns the checksum of each of a folder's files that matches `pattern`, by its name."""
    return {file.name: checksum_of(file) for file in sorted(folder.glob(pattern)) if file.is_file()}


def damaged_files(folder: Path, recorded: Mapping[str, str]) -> list[str]:
    """Returns the names of the files that are gone, or differ from what `checksums_in` recorded."""

    def is_intact(name: str) -> bool:
        try:
            return checksum_of(folder / name) == recorded[name]
        except (OSError, ValueError):
            return False

    return [name for name in recorded if not is_intact(name)]
