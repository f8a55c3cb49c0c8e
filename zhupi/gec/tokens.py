"""Text as the tagger sees it: a token for each hanzi or mark, and one locked token for anything else."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_BMP_HANZI = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
# The rest are locked: nobody types one by accident, and most are in names.
_HANZI = _BMP_HANZI + "\U00020000-\U000323af"
_EDITABLE_MARKS = "，。、；：？！"
# Paired and decorative marks are locked: an edit to one half of a pair is nearly always wrong.
_OTHER_MARKS = "\u3001-\u3003\u3008-\u3011\u3014-\u301f“”‘’…—·（）～"
_MODIFIERS = "\u0300-\u036f\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TOKEN = re.compile(
    rf"""
    (?P<free>
        [{_BMP_HANZI}](?![{_MODIFIERS}])
      | (?!(?<=\d)[：，]\d)[{_EDITABLE_MARKS}]
      | (?<=[{_HANZI}])[,.;:?!](?![!-~])
    )
    | [{_HANZI}][{_MODIFIERS}]*
    | [{_EDITABLE_MARKS}{_OTHER_MARKS}]
    | (?P<other>[^\s{_HANZI}{_EDITABLE_MARKS}{_OTHER_MARKS}]+)
    """,
    re.VERBOSE,
)
_URL_START = re.compile(r"://|www\.")
# Hanzi belong to a URL, unless they follow a letter and run on into a sentence's punctuation.
_URL_REST = re.compile(rf"(?:(?<![A-Za-z])[{_HANZI}]+[!-~]*|[{_HANZI}]++(?:(?![,;?!])[!-~]+|(?=\s|$)))*")
_IS_HANZI = re.compile(f"[{_HANZI}]")
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_ENDS = frozenset("。！？!?.")
_CLOSERS = _ENDS | frozenset("”’」』）》】…\"')")
PAUSES = frozenset("，；：,;")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    locked: bool


def tokenize(text: str) -> list[Token]:
    """White space gets no token."""
    tokens, position = [], 0
    while match := _TOKEN.search(text, position):
        position = match.end()
        if match.lastgroup == "other" and _URL_START.search(match[0]):
            rest = _URL_REST.match(text, position)
            position = rest.end() if rest else position
        tokens.append(
            Token(text[match.start() : position], match.start(), position, match.lastgroup != "free")
        )
    return tokens


def token_texts(text: str) -> list[str]:
    if _URL_START.search(text):
        return [token.text for token in tokenize(text)]
    return [match[0] for match in _TOKEN.finditer(text)]


def is_hanzi(token: str) -> bool:
    return _IS_HANZI.fullmatch(token) is not None


def is_writable(token: str) -> bool:
    """Whether an edit may bring this token into a text."""
    return is_hanzi(token) or (len(token) == 1 and token in _EDITABLE_MARKS)


def split_sentences(text: str, tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Cut after final marks, with the closing marks that follow them, and at line breaks."""
    sentences, start, ending = [], 0, False
    for index, token in enumerate(tokens):
        new_line = index > 0 and _LINE_BREAK.search(text, tokens[index - 1].end, token.start)
        if new_line or (ending and token.text not in _CLOSERS):
            sentences.append(tokens[start:index])
            start, ending = index, False
        ending = ending or (token.text in _ENDS and not token.locked)
    return [*sentences, tokens[start:]] if tokens else []
