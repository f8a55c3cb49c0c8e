"""From bytes to lines: locations, gzip and encodings."""

import codecs
import gzip
import io
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from zhupi.errors import InputError, first_line

STDIN = "-"
_SAMPLE_BYTES = 1 << 20
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# Each legacy encoding, with the first and last codes of its level-one (everyday) characters.
_LEGACY = {"gb18030": ("gb2312", b"\xb0\xa1", b"\xd7\xf9"), "cp950": ("big5", b"\xa4\x40", b"\xc6\x7e")}


def is_uri(location: str | Path) -> bool:
    return "://" in str(location)


def can_reread(location: str | Path) -> bool:
    """False for a pipe, which a first look would use up."""
    return is_uri(location) or (
        str(location) != STDIN and (Path(location).is_file() or Path(location).is_dir())
    )


@contextmanager
def open_bytes(location: str | Path) -> Iterator[IO[bytes]]:
    """A path, a URI or standard input, with failures to read it turned into one-line errors."""
    with ExitStack() as stack:
        try:
            if str(location) == STDIN:
                yield sys.stdin.buffer
            elif is_uri(location):
                filesystem, path = open_filesystem(str(location))
                yield stack.enter_context(filesystem.open_input_file(path))
            else:
                yield stack.enter_context(Path(location).open("rb"))
        except FileNotFoundError:
            raise InputError(f"{location}: no such file; check the path") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{location}: cannot be read ({first_line(error)})") from None


def open_filesystem(uri: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    try:
        return FileSystem.from_uri(uri)
    except (OSError, ValueError) as error:
        raise InputError(f"{uri}: not a URI that PyArrow can open ({first_line(error)})") from None


def read_lines(location: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Lines with their endings. Only LF, CRLF and CR end a line; a bad byte becomes a lone surrogate."""
    with open_bytes(location) as stream:
        yield from decode_lines(stream, str(location), encoding)


def read_clean_lines(location: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Lines without their endings, for files in which one bad byte spoils the whole."""
    for number, line in enumerate(read_lines(location, encoding), 1):
        if not is_encodable(line):
            raise InputError(f"{location}, line {number}: invalid bytes; save the file as UTF-8")
        yield line.rstrip("\r\n")


def decode_lines(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    sample = stream.read(_SAMPLE_BYTES)
    if sample.startswith(b"\x1f\x8b"):
        with gzip.open(_Rewound(sample, stream)) as unpacked:
            yield from decode_lines(unpacked, name, encoding)  # type: ignore[arg-type]
        return
    encoding = encoding or _detect(sample, name)
    try:
        lines = io.TextIOWrapper(_Rewound(sample, stream), encoding, errors="surrogateescape", newline="")
        if first := lines.readline().removeprefix("\ufeff"):
            yield first
        yield from lines
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; give --encoding one such as gb18030") from None
    except UnicodeError:
        raise InputError(f"{name}: not valid {encoding}; name its encoding with --encoding") from None


def is_encodable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


class _Rewound(io.BufferedIOBase):
    """A stream with its sample put back, since a pipe cannot seek."""

    name = ""

    def __init__(self, sample: bytes, rest: IO[bytes]) -> None:
        self._sample, self._rest = io.BytesIO(sample), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        size = -1 if size is None else size
        head = self._sample.read(size)
        return head + self._rest.read(size - len(head) if size >= 0 else -1)

    read1 = read


def _detect(sample: bytes, name: str) -> str:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    if b"\0" in sample:
        raise InputError(
            f"{name}: holds NUL bytes, so it is binary or UTF-16 without a byte-order mark; "
            "save it as UTF-8 text or name its encoding with --encoding"
        )
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    broken, wide = as_utf8.count("\ufffd"), sum(char >= "\u0800" for char in as_utf8[:50_000])
    # A few bad bytes among much valid Chinese spoil their own rows, not the file.
    is_utf8 = broken == sample.count("\ufffd".encode()) or as_utf8[:50_000].count("\ufffd") * 4 < wide
    if is_utf8 and (wide or not _is_jumble(as_utf8[:50_000])):
        return "utf-8"
    shares = sorted((_everyday_share(sample[:50_000], encoding), encoding) for encoding in _LEGACY)
    if shares[1][0] >= 0.7 and shares[1][0] - shares[0][0] >= 0.15:
        return shares[1][1]
    if is_utf8:
        return "utf-8"
    raise InputError(f"{name}: not UTF-8, and its encoding is unclear; name it with --encoding, such as big5")


def _is_jumble(text: str) -> bool:
    """A word or two in GB18030 can be valid UTF-8, but then reads as stray signs of unrelated alphabets."""
    alphabets = {unicodedata.name(char, "?").split()[0] for char in set(text) if not char.isascii()}
    return len(alphabets) > 1 and max(text) >= "\u0250"


def _everyday_share(sample: bytes, encoding: str) -> float:
    """Chinese in the wrong encoding decodes too, but to rare characters. Unlike a general detector,
    this tells GB18030 from Big5 in one short sentence."""
    text = codecs.getincrementaldecoder(encoding)("replace").decode(sample)
    wide = [char for char in text if not char.isascii()]

    def is_everyday(char: str) -> bool:
        return char in "，。、；：？！“”「」（）《》…—" or any(
            first <= char.encode(standard, "ignore") <= last for standard, first, last in _LEGACY.values()
        )

    return sum(map(is_everyday, wide)) / max(len(wide), 1)
