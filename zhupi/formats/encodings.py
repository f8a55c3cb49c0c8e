"""Telling a file's encoding from its first bytes."""

import codecs
import re
import unicodedata
from contextlib import suppress

from zhupi.errors import InputError
from zhupi.formats.packed import OLE_MARK, ZIP_MARK

_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1f]")
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# Each legacy encoding, with the first and last codes of its level-one (everyday) characters.
_LEGACY = {"gb18030": ("gb2312", b"\xb0\xa1", b"\xd7\xf9"), "cp950": ("big5", b"\xa4\x40", b"\xc6\x7e")}


def detect_encoding(sample: bytes, name: str) -> str:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    if sample.startswith((ZIP_MARK, OLE_MARK)):
        raise InputError(
            f"{name}: is an Office file or an archive, not text; save a table as .xlsx or pass "
            "--input-format xlsx, and give a .docx to `zhupi review`"
        )
    if b"\0" in sample:
        return _utf16(
            sample, f"{name}: holds NUL bytes, so it may be binary; if it is text, give its --encoding"
        )
    if _CONTROL.search(sample):
        with suppress(InputError):
            return _utf16(sample, "")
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
    return _utf16(
        sample, f"{name}: not UTF-8, and its encoding is unclear; name it with --encoding, such as big5"
    )


def _utf16(sample: bytes, refusal: str) -> str:
    """Without a mark, only one byte order gives everyday text."""
    for encoding in ("utf-16-le", "utf-16-be"):
        text = sample[:50_000].decode(encoding, "replace")
        plain = sum(" " <= char <= "~" or char in "\t\r\n" or _is_everyday(char) for char in text)
        if len(text) >= 4 and plain >= 0.9 * len(text):
            return encoding
    raise InputError(refusal)


def _is_jumble(text: str) -> bool:
    """A word or two in GB18030 can be valid UTF-8, but then reads as stray signs of unrelated alphabets."""
    alphabets = {unicodedata.name(char, "?").split()[0] for char in set(text) if not char.isascii()}
    return len(alphabets) > 1 and max(text) >= "\u0250"


def _everyday_share(sample: bytes, encoding: str) -> float:
    """Chinese in the wrong encoding decodes too, but to rare characters. Unlike a general detector,
    this tells GB18030 from Big5 in one short sentence."""
    text = codecs.getincrementaldecoder(encoding)("replace").decode(sample)
    wide = [char for char in text if not char.isascii()]
    return sum(map(_is_everyday, wide)) / max(len(wide), 1)


def _is_everyday(char: str) -> bool:
    return char in "，。、；：？！“”「」（）《》…—" or any(
        first <= char.encode(standard, "ignore") <= last for standard, first, last in _LEGACY.values()
    )
