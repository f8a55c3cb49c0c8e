"""A reading passage as headings and paragraphs, from plain text or Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt

from zhupi.chinese.script import normalized
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.prose.wrapping import runs_on, wrap_width

Kind = Literal["title", "heading", "paragraph", "item"]

_TITLE = re.compile(r"[^。：:]{0,29}[^。，；：:,.”」]")
_HEADING = re.compile(r"[^。，；：！？:,.!?…”」]{1,16}")
_LONGEST_VERSE = 30
_LIST_MARK = re.compile(r"[-*•·]\s|\d{1,3}[.、)）](?!\d)")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)$", re.DOTALL | re.MULTILINE)
_HTML = re.compile(
    r"<!--.*?-->|<(r[tp])>.*?</\1>|</?(?:a|b|br|center|div|em|font|i|img|p|ruby|span|strong|u)\b[^<>]*>", re.S
)
_UNPAIRED_EMPHASIS = re.compile(r"\*\*(?=\S)(.{1,300}?)\*\*")
"""CommonMark sees no emphasis in **注意：**这里, because of the punctuation."""


class Block(NamedTuple):
    """A heading, a paragraph or a line of a list, without markup."""

    kind: Kind
    text: str


class Passage(NamedTuple):
    """A text to read. `name` stands for it in messages, and is its title if it has none of its own."""

    name: str
    blocks: Sequence[Block]

    @property
    def text(self) -> str:
        """The blocks, one a line."""
        return "\n".join(block.text for block in self.blocks)


def from_text(text: str, name: str = "") -> Passage:
    """Return the passage in a plain `text`, whose lines are paragraphs. A short first line is its title.

    The lines of a sentence that runs over a line break are joined.
    """
    lines = cleaned(text).splitlines()
    flags = runs_on(lines, wrap_width(lines))
    paragraphs = []
    pending = ""
    for line, continues in zip(lines, flags, strict=True):
        pending = _joined(pending, line.strip())
        if not continues:
            paragraphs.append(pending)
            pending = ""
    kept = list(filter(None, [*paragraphs, pending]))
    return _titled(name, [Block(_kind(line, following), line) for line, following in pairwise([*kept, ""])])


def from_markdown(text: str, name: str = "") -> Passage:
    """Return the passage in a Markdown `text`. A link keeps its words, and pictures and code are left out."""
    # Chinese writers indent paragraphs, and four spaces would make them code.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
    source = _HTML.sub("", _FRONT_MATTER.sub("", "\n".join(cleaned(text).splitlines())))
    return _titled(name, [block for block in _blocks(parser.parse(source)) if block.text])


def _kind(line: str, following: str) -> Kind:
    if _LIST_MARK.match(line):
        return "item"
    # The lines of a poem are short and bare too, but so is the next one.
    return "heading" if _HEADING.fullmatch(line) and len(following) > _LONGEST_VERSE else "paragraph"


def _blocks(tokens: Sequence[Any]) -> Iterator[Block]:
    kind: Kind = "paragraph"
    mark = ""
    cells = list[str]()
    for token in tokens:
        if token.type == "heading_open":
            kind = "heading"
        elif token.type == "list_item_open":
            kind = "item"
            mark = f"{token.info}. " if token.info else "• "
        elif token.type == "tr_open":
            kind = "item"
        elif token.type == "inline":
            cells.append(_inline_text(token.children))
        elif token.type in ("heading_close", "paragraph_close", "tr_close"):
            yield from (Block(kind, line) for line in (mark + "　".join(cells)).split("\n"))
            kind = "paragraph"
            mark = ""
            cells = []


def _inline_text(children: Sequence[Any]) -> str:
    lines = [""]
    for child in children:
        if child.type in ("text", "code_inline"):
            lines[-1] += child.content
        elif child.type in ("softbreak", "hardbreak"):
            lines += [""] if child.type == "softbreak" else ["", ""]
    # A poem or a dialogue has a line break after each line, and those breaks are kept.
    text = ""
    for line, continues in zip(lines, runs_on(lines, is_flowed=True), strict=True):
        text = _joined(text, line.strip()) + ("" if continues else "\n")
    return _UNPAIRED_EMPHASIS.sub(r"\1", text.strip())


def cleaned(text: str) -> str:
    """Return `text` without the characters that no page or document can hold."""
    return normalized(_UNPRINTABLE.sub("", without_bad_bytes(text)))


def _joined(first: str, second: str) -> str:
    needs_space = (
        first[-1:].isascii() and first[-1:].strip() and second[:1].isascii() and second[:1].isalnum()
    )
    return f"{first} {second}" if needs_space else first + second


def _titled(name: str, blocks: list[Block]) -> Passage:
    if blocks[1:] and (
        blocks[0].kind == "heading" or (blocks[0].kind != "item" and _TITLE.fullmatch(blocks[0].text))
    ):
        blocks[0] = Block("title", blocks[0].text)
    return Passage(" ".join(cleaned(name).splitlines()), blocks)
