"""Hiding Markdown's markup from the models, character for character."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n)*?(?:---|\.\.\.)$", re.MULTILINE | re.ASCII)
_LABEL = r"\[(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+\]"
_INLINE = re.compile(
    rf"""
    (?P<mark> \\[!-/:-@\[-`{{-~] | ^(?:[ \t]*+(?:>|(?:[-+*]|\#{{1,6}}|\d{{1,9}}[.)]|\[[ xX]\])(?=\s)))++
      | [*_~|]++ | </?[A-Za-z][^<>]*+> | <!--.*?--> | &\#?\w{{1,32}}; )
    | (?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)
    | !?{_LABEL}(?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])?
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_CODE_TAG = re.compile(r"<(code|kbd|a)\b[^<>]*+>.{0,2000}?</\1>", re.DOTALL)


def mask(text: str) -> tuple[str, bytes]:
    """The prose, and which characters are its own.

    Code and links in a sentence become a Latin word, which keeps their place. Other markup becomes spaces.
    """
    prose = [char if char == "\n" else " " for char in text]
    editable = bytearray(len(text))
    for start, end in _paragraphs(text):
        prose[start:end], editable[start:end] = text[start:end], b"\1" * (end - start)
        for pattern in (_INLINE, _CODE_TAG):
            for found in pattern.finditer(text, start, end):
                filler, span = " " if found.lastgroup == "mark" else "x", slice(*found.span())
                prose[span], editable[span] = filler * len(found[0]), bytes(len(found[0]))
    return "".join(prose), bytes(editable)


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """The lines of running text. The parser has no offsets within a line, so patterns do the rest."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    body = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    blocks: Any = MarkdownIt("commonmark").disable("inline").parse(text)
    for first, last in (block.map for block in blocks if block.type == "inline"):
        if starts[first] >= body:
            yield starts[first], starts[last] - 1
