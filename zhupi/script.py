"""Simplified and traditional script. Conversions keep the length, so that offsets carry over."""

from functools import cache, lru_cache

from opencc import OpenCC

# Everyday pronouns in traditional text, which OpenCC leaves alone.
_PRONOUNS = str.maketrans("妳牠祂", "你它他")


@cache
def converter(name: str) -> OpenCC:
    return OpenCC(name)


def is_traditional(text: str) -> bool:
    """By majority, so that one stray character of the other script stays an error to correct."""
    balance = sum(map(_leaning, text))
    # Some, such as 後 and 於, are in both character sets, and everyday only in traditional text.
    return balance > 0 if balance else convert(text, "t2s") != text and not any(map(_leaning, text))


def is_simplified(text: str) -> bool:
    """A short text may be neither."""
    return sum(map(_leaning, text)) < 0


def to_simplified(text: str) -> str:
    return convert(text, "tw2s").translate(_PRONOUNS)


def to_traditional(text: str) -> str:
    return convert(text, "s2tw")


@lru_cache(maxsize=1 << 15)
def _leaning(char: str) -> int:
    """+1 for a character of traditional script alone, -1 for simplified alone, 0 for both or neither."""
    if not "\u3400" <= char <= "\u9fff":
        return 0
    if not char.encode("gb2312", "ignore"):
        return int(to_simplified(char) != char)
    return -int(not char.encode("big5", "ignore") and to_traditional(char) != char)


def convert(text: str, name: str) -> str:
    """`name` is one of OpenCC's configurations."""
    change = converter(name).convert
    whole = change(text)
    if len(whole) == len(text):
        return whole
    return "".join(new if len(new := change(char)) == 1 else char for char in text)
