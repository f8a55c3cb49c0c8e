"""A DOCX's comments: writing notes as comments, and reading what comments say."""

import re
from itertools import count
from typing import Any, NamedTuple

from lxml import etree

from zhupi.chinese.script import is_traditional
from zhupi.teaching.docx.tracking import AUTHOR
from zhupi.teaching.docx.word_file import WordFile
from zhupi.teaching.docx.word_text import WordText

_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_SIGN_SPACE = re.compile("(?<=[✗✓]) ")
"""A sign stays on the line of its sentence."""


class Comment(NamedTuple):
    """A comment's author, its text with a line for each paragraph, and its date as the file spells it."""

    author: str
    text: str
    date: str = ""


def read_comments(file: WordFile, max_characters: int) -> dict[str, Comment]:
    """Returns the comments by their identifiers. Raises `InputError` if their part is damaged."""
    found = {}
    for root in map(file.read, file.related(file.main, "comments")):
        w = f"{{{etree.QName(root).namespace}}}"
        for comment in root.iter(f"{w}comment"):
            text = WordText([comment], max_characters).text.strip()
            author = comment.get(f"{w}author", "")
            found[comment.get(f"{w}id")] = Comment(author, text, comment.get(f"{w}date", ""))
    return found


def comments_root(file: WordFile) -> Any:
    """Returns the element that holds the comments, to add to. Its part is made if the document has none."""
    if found := file.related(file.main, "comments"):
        return file.edit(found[0])
    namespace = etree.QName(file.parts[file.main]).namespace
    root = etree.Element(f"{{{namespace}}}comments", nsmap={"w": namespace})
    names = (f"word/comments{number or ''}.xml" for number in count())
    file.add(names, root, _CONTENT_TYPE, file.main, "comments")
    return root


def add_comment(root: Any, id: str, said: Comment, is_chinese: bool, has_heading: bool) -> None:
    """Adds a comment to `root`, with a paragraph for each line. A heading, which is the first, is bold.

    If `is_chinese`, its quotation marks and signs are set in the Chinese font.
    """
    w = f"{{{etree.QName(root).namespace}}}"

    def add(parent: Any, tag: str, **attributes: str) -> Any:
        return etree.SubElement(parent, w + tag, {w + name: value for name, value in attributes.items()})

    region = "zh-TW" if is_traditional(said.text) else "zh-CN"
    initials = "朱" if said.author == AUTHOR else said.author[:1]
    comment = add(root, "comment", id=id, author=said.author, date=said.date, initials=initials)
    for number, line in enumerate(said.text.split("\n")):
        paragraph = add(comment, "p")
        # A comment without a style would take the body's size and spacing.
        add(add(paragraph, "pPr"), "spacing", after="0", line="240", lineRule="auto")
        if not number:
            add(add(paragraph, "r"), "annotationRef")
        look = add(run := add(paragraph, "r"), "rPr")
        if is_chinese:
            add(look, "rFonts", hint="eastAsia")
        if has_heading and not number:
            add(look, "b")
        add(look, "noProof")
        add(look, "sz", val="20")
        add(look, "lang", eastAsia=region)
        etree.SubElement(run, f"{w}t", {_SPACE: "preserve"}).text = _SIGN_SPACE.sub("\xa0", line)
