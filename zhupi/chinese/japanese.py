"""Telling Japanese from Chinese, by its kana and its own forms of characters."""

import re

from zhupi.chinese.segment import HANZI

_KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
_HIRAGANA = re.compile("[\u3041-\u306d\u306f-\u3096]")
"""All but の, which Chinese borrows as an ornament."""
_JAPANESE_FORMS = "経済発実対戦関図売読駅円気広県歳様楽検権験続総転伝鉄沢単処労営応拡険銭帰働込児薬価産"
_JAPANESE = re.compile(f"[{_KANA}{_JAPANESE_FORMS}]")
_WRITTEN = re.compile(f"[{HANZI}{_KANA}]")
_MANDARIN = re.compile("[的是了們们這这那沒没他她很在]")
_JAPANESE_FROM = 0.15
"""The least share of signs among the characters. Chinese that quotes a word or two stays under it."""


def is_japanese(text: str) -> bool:
    """Return whether `text` is Japanese."""
    if not (signs := _JAPANESE.findall(text)) or len(signs) < _JAPANESE_FROM * len(_WRITTEN.findall(text)):
        return False
    own = len(_HIRAGANA.findall(text)) + sum(sign in _JAPANESE_FORMS for sign in signs)
    # Katakana alone is more often a name in a Chinese sentence, and one kanji a slip of the keyboard.
    return own > len(_MANDARIN.findall(text)) and (len(signs) > 1 or _HIRAGANA.search(text) is not None)
