"""Checksums that show damage to what zhupi stored. They are quick, and no defence against forgery."""

import zlib
from pathlib import Path

_BLOCK_BYTES = 1 << 18


def checksum_of(file: Path) -> str:
    """Returns the CRC-32 of a file's content, in hexadecimal."""
    crc, block = 0, memoryview(bytearray(_BLOCK_BYTES))
    with file.open("rb", buffering=0) as stream:
        while size := stream.readinto(block):
            crc = zlib.crc32(block[:size], crc)
    return f"{crc:08x}"
