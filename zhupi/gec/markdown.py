"""Hiding Markdown's markup from the models, character for character."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from zhupi.formats.flowed import PARAGRAPH_END, Flowed
from zhupi.gec.wrapping import runs_on

_FRONT_MATTER = re.compile(r"---\n(?:#.*\n)*[\w-]+:.*\n(?:.*\n)*?(?:---|\.\.\.)$", re.MULTILINE)
_QUOTES = re.compile("^(?: {0,3}> ?)+", re.MULTILINE)
# Repeats are bounded, or a text full of unclosed brackets would take minutes.
_LABEL = r"\[(?:[^\[\]\\]|\\.|\[[^\[\]]*+\]){0,300}+\]"
_TARGET = r"""\((?:"[^"\n]{0,300}+"|[^()]|\((?:[^()]|\([^()]*+\)){0,300}+\)){0,2000}+\)"""
_INLINE = re.compile(
    rf"""
    (?P<mark> \\[!-/:-@\[-`{{-~] | ^(?:[ \t]*+(?:>|(?:[-+*]|\#{{1,6}}|\d{{1,9}}[.)]|\[[ xX]\])(?=\s)))++
      | [*_~|]++ | </?[A-Za-z][A-Za-z0-9-]*+(?:\s[^<>]*+)?/?> | <!--.{{0,2000}}?--> | &\#?\w{{1,32}}; )
    | (?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)
    | !?{_LABEL}(?:{_TARGET}|\[[^\[\]]*+\])
    | <[A-Za-z][A-Za-z0-9+.-]*+:[^\s<>]*+> | (?:https?://|www\.)[^\s，。、；！？]++
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_CODE_TAG = re.compile(r"<(code|kbd|a)\b[^<>]*+>.{0,2000}?</\1>", re.DOTALL | re.IGNORECASE)
_HARD_BREAK = re.compile(r"\||^[>\s]*\*\*[^*]+\*\*\s*$|(?:  |\\|<br ?/?>)$")
"""A table's row, a heading in bold, or a break that is shown."""
_SHORTCUT = re.compile(r"\[([^\[\]]++)\]")


class Masked(NamedTuple):
    """A Markdown text as the models read it."""

    prose: Flowed
    """As long as the text. A line break that no sentence runs over is `PARAGRAPH_END`."""
    editable: bytes
    """1 for each character that is the prose's own."""
    hides_indented_chinese: bool
    """Chinese writers indent paragraphs, and four spaces make them code."""


def mask(text: str) -> Masked:
    """Returns the text with a Latin word in the place of code and links, and spaces for other markup."""
    prose = [PARAGRAPH_END if char == "\n" else " " for char in text]
    editable, found_in_blocks = bytearray(len(text)), dict[str, Any]()
    # The parser takes quadratic time over quotations, and without their marks the lines are the same.
    parser = MarkdownIt("commonmark").disable(["inline", "blockquote"])
    blocks = parser.parse(_QUOTES.sub("", text), found_in_blocks)
    defined = found_in_blocks.get("references", ())
    for start, end in _paragraphs(text, blocks):
        prose[start:end], editable[start:end] = text[start:end], b"\1" * (end - start)
        shortcuts = (s for s in _SHORTCUT.finditer(text, start, end) if normalizeReference(s[1]) in defined)
        for found in chain(
            _INLINE.finditer(text, start, end), _CODE_TAG.finditer(text, start, end), shortcuts
        ):
            filler, span = " " if found.lastgroup == "mark" else "x", slice(*found.span())
            prose[span], editable[span] = filler * len(found[0]), bytes(len(found[0]))
        for offset in _hard_breaks(text[start:end], "".join(prose[start:end])):
            prose[start + offset] = PARAGRAPH_END
    is_hidden = any(block.type == "code_block" and "。" in block.content for block in blocks)
    return Masked(Flowed("".join(prose)), bytes(editable), is_hidden)


def _hard_breaks(paragraph: str, prose: str) -> Iterator[int]:
    """People put a title or a verse on a line of its own, though Markdown would run it into the next."""
    ends = [-1, *(found.start() for found in re.finditer("\n", prose)), len(prose)]
    lines = [slice(start + 1, end) for start, end in pairwise(ends)]
    flags = runs_on([prose[line].lstrip(" ") for line in lines], is_flowed=True)
    for line, flag in zip(lines[:-1], flags, strict=False):
        if not flag or _HARD_BREAK.search(paragraph[line]):
            yield line.stop


def _paragraphs(text: str, blocks: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """The lines of running text. The parser has no offsets within a line, so patterns do the rest."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    body = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    for first, last in (block.map for block in blocks if block.type == "inline"):
        if starts[first] >= body:
            yield starts[first], starts[last] - 1
