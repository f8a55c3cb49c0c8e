"""The comments and the tracked changes that a DOCX had before its review. None of them is the teacher's."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from zhupi.teaching.docx.comments import Comment, read_comments
from zhupi.teaching.docx.word_file import WordFile
from zhupi.teaching.docx.word_text import WordText, local_name

_OPPOSITES = {"ins": "del", "del": "ins", "moveTo": "moveFrom", "moveFrom": "moveTo", "delText": "t"}


def comments_in(file: WordFile, max_characters: int) -> list[tuple[str, str]]:
    """Returns the author and the text of each comment. Raises `InputError` if their part is damaged."""
    return [(comment.author, comment.text) for comment in read_comments(file, max_characters).values()]


def text_before_changes(file: WordFile, max_characters: int) -> str | None:
    """Returns the text with every tracked change rejected, or None if the file has none."""
    tags = [f"{{*}}{name}" for name in _OPPOSITES]
    if not any(list(part.iter(tags)) for part in file.parts.values()):
        return None
    parts = [deepcopy(part) for part in file.parts.values()]
    for part in parts:
        for element in list(part.iter(tags)):
            name = local_name(element)
            element.tag = element.tag.removesuffix(name) + _OPPOSITES[name]
    return WordText(parts, max_characters).text


def added_since(comments: Mapping[str, Comment], earlier: Sequence[tuple[str, str]]) -> dict[str, Comment]:
    """Returns the comments that are not among the `earlier` ones, and the answers typed into those that are.

    Word numbers comments anew when it saves, and can be set to replace the authors' names.
    """
    added = dict(comments)
    for author, text in earlier:
        same_text = [id for id, comment in added.items() if comment.text.split() == text.split()]
        same_author = [id for id, comment in added.items() if comment.author == author]
        continued = [id for id in same_author if text and added[id].text.startswith(text)]
        if same_text:
            del added[min(same_text, key=lambda id: added[id].author != author)]
        elif continued:
            answer = added[continued[0]].text.removeprefix(text)
            added[continued[0]] = Comment("", answer.strip())
    return added
