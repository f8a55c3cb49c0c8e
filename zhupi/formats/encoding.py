"""Which encoding a file is in, by one call to chardet."""

import re

from zhupi.errors import EncodingError, InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_READ = (*_UNICODE, "gb18030", "big5hkscs")
_CONFIDENT = 0.15
_WORDS_BYTES = 64
_LINE_BYTES = 256
_STRAY = re.compile(rb"[\x00-\x08]|(?<![\w ])[\xc2-\xdf][\x80-\xbf](?![\w ])")
"""In UTF-8, a control character, or a letter or sign of two bytes that touches no word."""


def encoding_of(start: bytes, name: str, named: str | None) -> str:
    """Returns the encoding to read a file in.

    Args:
        start: The file's first bytes.
        name: Its name, for messages.
        named: The value of `--encoding`. It stands for all of a command's files, so it does not
            apply to one that is clearly Unicode.

    Raises:
        InputError: If none is named and the file is no text, or `EncodingError` if chardet is not confident.
    """
    import chardet

    # cp1252 is offered so that Western text is not taken for Chinese. It is never read unasked,
    # since English with a few hanzi passes for it.
    found = chardet.detect(
        start, include_encodings=(*_READ, "ascii", "cp1252"), no_match_encoding="utf-8", compat_names=False
    )
    encoding = found["encoding"]
    if encoding == "cp1252" and start.isascii():
        encoding = "ascii"
    is_doubtful = _is_too_short(start, encoding)
    is_sure = not is_doubtful and found["confidence"] >= _CONFIDENT
    if encoding and is_sure and encoding in (_UNICODE if named else _READ):
        return _kind_of_big5(start) if encoding == "big5hkscs" else encoding
    if named:
        return named
    # Bytes that fit no encoding count as UTF-8 too, so that a bad one spoils only its own row.
    if encoding in ("ascii", "utf-8") and not is_doubtful:
        return "utf-8"
    if encoding is None:
        raise InputError(
            f"{name}: looks binary; save it as text, or name its --encoding. "
            "A workbook of rows must end in .xlsx, and only `zhupi review` reads a .docx",
            code="encoding",
        )
    raise EncodingError(
        f"{name}: its encoding is unclear; save it as UTF-8, or name it with --encoding: "
        "gb18030 for GBK, cp950 for Big5, cp1252 for Western text, or utf-16-le"
    )


def _is_too_short(start: bytes, encoding: str | None) -> bool:
    """chardet can be sure of a few words, and wrong: in GBK, 联合 is likely Big5 and 郑英 is valid UTF-8."""
    if encoding == "utf-8" and len(start) < _LINE_BYTES:
        has_hanzi = any(0xE4 <= byte <= 0xE9 for byte in start)
        return not has_hanzi and bool(_STRAY.search(start))
    if encoding in ("gb18030", "big5hkscs") and len(start) < _WORDS_BYTES:
        return not re.search("[。，！？]", start.decode(encoding, "replace"))
    return False


def _kind_of_big5(start: bytes) -> str:
    """chardet has one name for both kinds. Hong Kong's has more hanzi, but other signs for ～ and ‧."""
    return "big5hkscs" if "\ufffd" in start.decode("cp950", "replace")[:-1] else "cp950"
