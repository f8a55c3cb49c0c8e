"""From bytes to lines: from a path, a URI or a pipe."""

import hashlib
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from zhupi.errors import EncodingError, InputError, first_line
from zhupi.formats.encoding import encoding_of
from zhupi.formats.packed import LIMIT_SETTING, Joined, compression_of, decompress, unpacked_limit
from zhupi.storage.location import Location

STDIN = "-"
_SAMPLE_BYTES = 1 << 20
_UNICODE = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
"""The mark of UTF-32-LE begins like that of UTF-16-LE, so it comes first."""
INVALID_BYTES = "invalid bytes; save the file as UTF-8, or name its --encoding"


def add_to_digest(digest: "hashlib._Hash", location: str | Path) -> None:
    """Adds a file's bytes to a digest. Raises `InputError` if it cannot be read."""
    with open_bytes(location) as stream:
        while block := stream.read(1 << 20):
            digest.update(block)


def can_reread(location: str | Path) -> bool:
    """Returns whether an input can be read twice. A pipe cannot, as a first look would use it up."""
    return Location(location).is_uri or (
        str(location) != STDIN and (Path(location).is_file() or Path(location).is_dir())
    )


@contextmanager
def open_bytes(location: str | Path) -> Iterator[IO[bytes]]:
    """A path, a URI or standard input, with failures to read it turned into one-line errors."""
    with ExitStack() as stack:
        try:
            if str(location) == STDIN:
                yield sys.stdin.buffer
            elif Location(location).is_uri:
                filesystem, path = Location(location).filesystem()
                yield stack.enter_context(filesystem.open_input_file(path))
            else:
                yield stack.enter_context(Path(location).open("rb"))
        except FileNotFoundError:
            raise InputError(f"{location}: no such file; check the path") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{location}: cannot be read ({first_line(error)})") from None


def read_lines(location: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Yields a file's lines with their endings. Only LF, CRLF and CR end a line.

    Args:
        location: A path, a URI or `-`. The file may be packed with gzip, bzip2 or zstd.
        encoding: The one to use if the bytes leave a doubt. A bad byte becomes a lone surrogate.

    Raises:
        InputError: If the file cannot be read, is no text, or is over a limit.
    """
    with open_bytes(location) as stream:
        yield from decode_lines(stream, str(location), encoding)


def read_clean_lines(location: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Lines without their endings, for files in which one bad byte spoils the whole."""
    return checked_lines(read_lines(location, encoding), str(location))


def checked_lines(lines: Iterable[str], name: str, first_line: int = 1) -> Iterator[str]:
    """The lines without their endings. Raises `EncodingError` at the first with a bad byte."""
    for number, line in enumerate(lines, first_line):
        if not is_encodable(line):
            raise EncodingError(f"{name}, line {number}: {INVALID_BYTES}")
        yield line.rstrip("\r\n")


def encoding_of_plain_file(location: str, encoding: str | None) -> str | None:
    """The encoding that `read_lines` would use, or None if the file is packed."""
    check_encoding(encoding)
    with open_bytes(location) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    return None if compression_of(sample) else encoding_of(sample, location, encoding)


def read_text(location: str, encoding: str | None = None, keep_mark: bool = False) -> tuple[str, str]:
    """Returns a file's whole text as `read_lines` reads it, and its encoding. Raises `InputError`.

    With `keep_mark`, the text begins with U+FEFF if the file begins with a byte order mark, and
    encoding the text gives the file's bytes again.
    """
    check_encoding(encoding)
    with open_bytes(location) as stream:
        sample, plain = _unpacked(stream, location)
        encoding = encoding_of(sample, location, encoding)
        marked = [each for each in _UNICODE if keep_mark and sample.startswith("\ufeff".encode(each))]
        text = "".join(decode_section(plain, location, encoding))
        return ("\ufeff" + text, marked[0]) if marked else (text, encoding)


def decode_lines(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Yields the lines of an open file, as `read_lines` does. `name` is for messages."""
    check_encoding(encoding)
    sample, plain = _unpacked(stream, name)
    yield from decode_section(plain, name, encoding_of(sample, name, encoding))


def decode_section(
    stream: io.BytesIO | Joined, name: str, encoding: str, first_line: int = 1, has_mark: bool = True
) -> Iterator[str]:
    """The lines of plain bytes in a known encoding. With `has_mark`, a byte order mark may come first."""
    limit = unpacked_limit()
    try:
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
        for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), first_line):
            if len(line) > limit:
                raise InputError(
                    f"{name}, line {number}: is over the limit of {limit:,} characters for one line; "
                    f"split it, or raise {LIMIT_SETTING}",
                    code="too_long",
                )
            if has_mark and number == 1:
                line = line.removeprefix("\ufeff")
            if line:
                yield line
    except UnicodeError:
        raise EncodingError(f"{name}: not valid {encoding}; name its encoding with --encoding") from None


def check_encoding(encoding: str | None) -> None:
    """Raises `InputError` unless this is None or the name of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; give --encoding one such as gb18030") from None


def _unpacked(stream: IO[bytes], name: str) -> tuple[bytes, Joined]:
    """A file's first bytes and all of them, after any compression is undone."""
    sample, whole = _sampled(stream)
    compression = compression_of(sample)
    if compression:
        return _sampled(Joined(decompress(whole, compression, name)))
    return sample, whole


def _sampled(stream: IO[bytes] | Joined) -> tuple[bytes, Joined]:
    """The first bytes, and the stream with those put back, since a pipe cannot seek."""
    sample = stream.read(_SAMPLE_BYTES)
    return sample, Joined(chain([sample], iter(partial(stream.read, _SAMPLE_BYTES), b"")))


def is_encodable(text: str) -> bool:
    """Returns whether a text is free of the lone surrogates that stand for invalid bytes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
