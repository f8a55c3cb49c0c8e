"""gzip, bzip2, zstd and ZIP, unpacked within a limit, so that a small file cannot fill the memory."""

import bz2
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import partial
from pathlib import PurePath
from typing import IO, Any

from zhupi.errors import InputError, first_line

ZIP_MARK = b"PK\x03\x04"
GZIP_MARK = b"\x1f\x8b"
OLE_MARK = b"\xd0\xcf\x11\xe0"
"""OLE holds Office's old formats, and its new ones when they have a password."""
_BZIP2_MARK = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_ZSTD_MARK = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
"""The second is a frame to be skipped, with which pzstd begins a file."""
COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".zst": "zstd", ".zstd": "zstd"}
"""By the extension that shows each."""
LIMIT_SETTING = "ZHUPI_MAX_UNPACKED_MIB"
_MIB = 1 << 20
_PIECE = 1 << 16
_FULL_MEMBERS = 10


def unpacked_limit() -> int:
    """Returns the limit in bytes, which every reader takes from the environment.

    Raises:
        InputError: If the variable is no whole number of MiB.
    """
    mebibytes = os.environ.get(LIMIT_SETTING, "").strip() or "100"
    if not mebibytes.isdecimal() or not 0 < int(mebibytes) < 1 << 30:
        raise InputError(f"{LIMIT_SETTING} is {mebibytes!r}; set it to a whole number of MiB")
    return int(mebibytes) * _MIB


def _too_large(what: str, limit: int) -> InputError:
    message = f"{what} unpacks to over the limit of {limit // _MIB:,} MiB; raise {LIMIT_SETTING}"
    return InputError(message, code="too_long")


class Joined(io.BufferedIOBase):
    """A stream of pieces. It counts the bytes that were read."""

    name = ""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = io.BytesIO()
        self.count = 0

    def readable(self) -> bool:
        """Returns True."""
        return True

    def read(self, size: int | None = -1) -> bytes:
        """Returns so many bytes, or fewer at the end. Without a size, it returns all that are left."""
        wanted = -1 if size is None else size
        taken = bytearray(self._piece.read(wanted))
        while len(taken) != wanted and (piece := next(self._pieces, None)) is not None:
            self._piece = io.BytesIO(piece)
            taken += self._piece.read(max(wanted - len(taken), -1))
        self.count += len(taken)
        return bytes(taken)

    read1 = read


def compression_of(start: bytes) -> str | None:
    """`gzip`, `bzip2` or `zstd`, if these first bytes of a file show one of them."""
    if start.startswith(GZIP_MARK):
        return "gzip"
    if _BZIP2_MARK.match(start):
        return "bzip2"
    if _ZSTD_MARK.match(start):
        return "zstd"
    return None


def compression_named(name: str) -> str | None:
    """The compression that a name's extension shows, if any."""
    return COMPRESSIONS.get(PurePath(name).suffix.lower())


def compressing(stream: IO[bytes], compression: str | None) -> AbstractContextManager[Any]:
    """A stream that packs what it is given into `stream`. Closing it may close that too."""
    if compression == "gzip":
        return gzip.GzipFile("", "wb", 6, stream, mtime=0)
    if compression == "bzip2":
        return bz2.BZ2File(stream, "wb")
    if compression == "zstd":
        import pyarrow as pa

        return pa.CompressedOutputStream(stream, "zstd")
    return nullcontext(stream)


def compress(content: bytes, compression: str | None) -> bytes:
    """Returns the content packed, or without a compression, as it is."""
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with compressing(sink, compression) as stream:
        stream.write(content)
    return sink.getvalue().to_pybytes()


def _unpacking(packed: Joined, compression: str) -> AbstractContextManager[Any]:
    if compression == "zstd":
        import pyarrow as pa

        return pa.CompressedInputStream(pa.PythonFile(packed, "r"), "zstd")
    return gzip.open(packed) if compression == "gzip" else bz2.open(packed)


def decompress(packed: Joined, compression: str, name: str) -> Iterator[bytes]:
    """Yields the unpacked bytes of a gzip, bzip2 or zstd stream.

    Raises:
        InputError: If one MiB unpacks to more than the limit. The whole may be of any size.
    """
    limit = unpacked_limit()
    with _unpacking(packed, compression) as file:
        while True:
            until = packed.count + _MIB
            pieces = []
            while packed.count < until and (piece := file.read(_PIECE)):
                pieces.append(piece)
                if len(pieces) * _PIECE > limit:
                    raise _too_large(f"{name}: one MiB of this {compression} file", limit)
            if not pieces:
                return
            yield from pieces


def open_zip(stream: IO[bytes], name: str, kind: str) -> zipfile.ZipFile:
    """Opens a ZIP archive. `name` and `kind`, such as `.docx`, are for messages.

    Raises:
        InputError: If it is damaged or encrypted, or a member is over the limit.
    """
    stream = stream if stream.seekable() else io.BytesIO(stream.read())
    if stream.read(len(OLE_MARK)) == OLE_MARK:
        raise InputError(
            f"{name}: is encrypted, or in an old Office format; save it as {kind}, with no password",
            code="encrypted",
        )
    try:
        archive = zipfile.ZipFile(stream)
        _check_members(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InputError(f"{name}: not readable as {kind} ({first_line(error)}); save it again") from None
    return archive


def _check_members(archive: zipfile.ZipFile, name: str) -> None:
    limit = unpacked_limit()
    members = archive.infolist()
    for member in members:
        if member.flag_bits & 1:
            raise InputError(f"{name}: is encrypted; save it with no password", code="encrypted")
        if member.file_size > limit:
            raise _too_large(f"{name}: its part {member.filename}", limit)
        # zipfile unpacks the other methods without a bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError("its compression is not Deflate")
    if sum(member.file_size for member in members) > _FULL_MEMBERS * limit:
        raise _too_large(f"{name}: the whole archive", _FULL_MEMBERS * limit)
    # Read whole, a member that understates its size is unpacked in full. So try for one byte more.
    for member in members:
        probe = copy(member)
        probe.file_size += 1
        with archive.open(probe) as file:
            if sum(map(len, iter(partial(file.read, _PIECE), b""))) != member.file_size:
                raise zipfile.BadZipFile(f"{member.filename} is not of its stated size")
