"""Small pieces of Markdown."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table, or an empty string if there are no rows."""
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) if lines[1:] else ""


def prose(text: str) -> str:
    """Return a help text or a docstring with its paragraphs unwrapped, and `<` kept from opening a tag."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n"))
    return re.sub(r"(`[^`]*`)|<", lambda found: found[1] or "&lt;", "\n\n".join(paragraphs))


def listed(items: Sequence[str], conjunction: str = "or") -> str:
    """Return the items as "a, b or c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def link(text: str, heading: str) -> str:
    """Return a link to a heading of the same page."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{text}](#{anchor})"
