"""Hiding all but the prose of a text from the models, character for character.

The Markdown parser finds the blocks. It has no offsets within a line, so `hide_markup` does the rest.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from zhupi.formats.flowed import PARAGRAPH_END, Flowed, Markdown
from zhupi.formats.rows import LINE_END
from zhupi.gec.prose.markup import blank, hide_markup, is_punctuated
from zhupi.gec.prose.wrapping import runs_on
from zhupi.gec.tokens import MASK

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"""\ufeff?\s*+(?:
        ---[ \t]*+\r?\n (?:[ \t]*+(?:\#.*+)?\r?\n)*+ [^\n:，。]++: .*+\n (?:.*+\n)*? (?:---|\.\.\.)
      | \+\+\+[ \t]*+\r?\n (?:.*+\n)*? \+\+\+
      | title:.*+\n (?:[ \t]*+(?:[\w-]++:|-[ ]).*+\n)*+ ---
    ) [ \t\r]*+$""",
    re.VERBOSE | re.MULTILINE,
)
_BLOCK_SIGN = re.compile(r"```|~~~|\]:|^(?: {4}|\t).*[A-Za-z=({]", re.MULTILINE)
_CODE_SIGN = re.compile("[A-Za-z=({]")
_TARGET_SIGN = re.compile("[/#]|[.][a-z]")
_INLINE_MARKS = re.compile(r"\\[!-/:-@\[-`{-~]|[*~]++|&#?\w{1,32};|(?<= )#++(?![^\s])")
_HARD_BREAK = re.compile(r"^[>\s]*(?:\*\*[^*]+\*\*\s*$|:::|!!!)|(?:  |\\)$")
"""A heading in bold, the title of a box, or a break that is shown."""
_SHORTCUT = re.compile(r"\[((?:\\.|[^\[\]])++)\]")
_ANCHOR = re.compile(r"""(?:\]\(|\]:\s*+|href=["'])[^\s#()"']*+#([^\s)"']++)|\[\[#([^\[\]|]++)""")
_CONTAINER = re.compile(r"^( *)(?:!!! |\?\?\?[ +]|=== |\[\^..)", re.MULTILINE)
"""A box or a footnote, whose indented body is prose like that of a list's item."""
_RAW_HTML = re.compile("<(?:[!?]|pre|script|style|textarea)", re.IGNORECASE)
_LAZY_LINES = 8


class Masked(NamedTuple):
    """A Markdown text as the models read it."""

    prose: Flowed
    """As long as the text. A line break that no sentence runs over is `PARAGRAPH_END`."""
    editable: bytes
    """1 for each character that is the prose's own."""
    hides_indented_chinese: bool
    """Chinese writers indent paragraphs, and four spaces make them code."""


def mask_row(text: str) -> str:
    """Returns any row as `hide_markup` does, and without its front matter and its blocks of code too.

    A row need not be Markdown, so an indented block counts as code only if it looks like code.
    """
    if isinstance(text, Markdown):
        return text.prose
    if "\n" not in text:
        return hide_markup(text)
    prose = _without_front_matter(text)
    if not _BLOCK_SIGN.search(prose):
        return hide_markup(prose)
    found: dict[str, Any] = {}
    hidden = [block.map for block in _blocks(prose, found, has_html=False) if block.map and _is_code(block)]
    # A chat's log has lines such as `[小明]: 你好`, which define no link.
    links = {label: link for label, link in found["references"].items() if _TARGET_SIGN.search(link["href"])}
    hidden += [link["map"] for link in links.values()]
    starts, characters = _line_starts(text), list(prose)
    for first, last in hidden:
        characters[starts[first] : starts[last]] = PARAGRAPH_END * (starts[last] - starts[first])
    return _without_labels(hide_markup("".join(characters)), text, links)


def mask(text: str) -> Masked:
    """Returns the prose of a Markdown document whose lines end in line feeds."""
    found: dict[str, Any] = {}
    blocks = _blocks(_without_front_matter(text), found, has_html=True)
    passages = list(_passages(text, blocks))
    characters = [PARAGRAPH_END] * len(text)
    for start, end, _ in passages:
        characters[start:end] = text[start:end]
    prose = _without_labels(hide_markup("".join(characters)), text, found["references"])
    characters = list(_INLINE_MARKS.sub(blank, prose))
    for start, end, is_table_row in passages:
        if is_table_row:
            characters[start:end] = "".join(characters[start:end]).replace("|", PARAGRAPH_END)
        for offset in _hard_breaks(text[start:end], "".join(characters[start:end])):
            characters[start + offset] = PARAGRAPH_END
    editable = bytes(one == other != MASK for one, other in zip(characters, text, strict=True))
    is_hidden = any(
        block.type == "code_block" and "。" in block.content and not _is_code(block) for block in blocks
    )
    return Masked(Flowed("".join(characters)), editable, is_hidden)


def _blocks(text: str, found: dict[str, Any], has_html: bool) -> list["Token"]:
    """The links that the text defines go into `found`, under `references`."""
    found["references"] = {}
    return _parser(has_html).parse(_CONTAINER.sub(r"\1-   ", text), found)


@cache
def _parser(has_html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": has_html, "maxNesting": 50}).enable("table").disable("inline")
    parser.block.ruler.at(
        "blockquote", _blockquote, {"alt": ["paragraph", "reference", "blockquote", "list"]}
    )
    parser.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def _html_block(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """People put a fence right under `<details>`, where CommonMark would want a blank line between."""
    from markdown_it.rules_block import html_block

    is_html = html_block(state, start, end, True)
    if silent or not is_html or _RAW_HTML.match(state.src, _text_start(state, start)):
        return html_block(state, start, end, silent)
    line = start
    while (
        line < end and not state.isEmpty(line) and not state.src.startswith("```", _text_start(state, line))
    ):
        line += 1
    return html_block(state, start, line, False)


def _blockquote(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """The parser's own rule looks ahead to the next blank line for each quotation, which is quadratic."""
    from markdown_it.rules_block import blockquote

    is_quotation = blockquote(state, start, end, True)
    if silent or not is_quotation:
        return is_quotation
    line, lazy_lines = start, 0
    while line < end and lazy_lines < _LAZY_LINES and not state.isEmpty(line):
        lazy_lines += not state.src.startswith(">", _text_start(state, line))
        line += 1
    return blockquote(state, start, line, False)


def _text_start(state: "StateBlock", line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _line_starts(text: str) -> list[int]:
    """Where each line starts, and then the text's end."""
    return [0, *(found.end() for found in LINE_END.finditer(text)), len(text)]


def _without_front_matter(text: str) -> str:
    front = _FRONT_MATTER.match(text)
    return re.sub("[^\r\n]", " ", front[0]) + text[front.end() :] if front else text


def _is_code(block: "Token") -> bool:
    """Chat draws lines with tildes, so their fence must be closed."""
    if block.type == "fence" and block.map:
        lines_outside = block.map[1] - block.map[0] - len(block.content.splitlines())
        return block.markup.startswith("`") or lines_outside == 2
    lines = block.content.splitlines() if block.type == "code_block" else []
    return any(_CODE_SIGN.search(line) and not is_punctuated(line) for line in lines)


def _passages(text: str, blocks: Sequence["Token"]) -> Iterator[tuple[int, int, bool]]:
    """The start and the end of each block that can hold prose, and whether it is a table's row.

    A heading that the document links to is none, as an edit would break the link.
    """
    starts = _line_starts(text + "\n")
    anchors = {_slug(unquote(link or wiki_link)) for link, wiki_link in _ANCHOR.findall(text)}
    for block, following in pairwise([*blocks, None]):
        if not (block and block.map and block.type.startswith(("paragraph", "heading", "tr_", "html"))):
            continue
        if block.type == "heading_open" and following and _slug(following.content) in anchors:
            continue
        yield starts[block.map[0]], min(starts[block.map[1]] - 1, len(text)), block.type == "tr_open"


def _slug(heading: str) -> str:
    """The anchors of equal headings differ by a number at the end."""
    return "".join(filter(str.isalpha, heading.casefold()))


def _without_labels(prose: str, text: str, defined: dict[str, Any]) -> str:
    """The words of a link such as `[label]` must stay equal to those of its definition."""
    from markdown_it.common.utils import normalizeReference

    def hidden(link: re.Match[str]) -> str:
        is_defined = normalizeReference(text[link.start(1) : link.end(1)]) in defined
        return MASK * len(link[0]) if is_defined else link[0]

    return _SHORTCUT.sub(hidden, prose) if defined else prose


def _hard_breaks(paragraph: str, prose: str) -> Iterator[int]:
    """People put a title or a verse on a line of its own, though Markdown would run it into the next."""
    ends = [-1, *(found.start() for found in re.finditer("\n", prose)), len(prose)]
    lines = [slice(start + 1, end) for start, end in pairwise(ends)]
    flags = runs_on([prose[line].lstrip(" ") for line in lines], is_flowed=True)
    for line, flag in zip(lines[:-1], flags, strict=False):
        if not flag or _HARD_BREAK.search(paragraph[line]):
            yield line.stop
