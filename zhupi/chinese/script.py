"""Simplified and traditional script. Conversions keep the length, so that offsets carry over."""

import re
import unicodedata
from functools import cache, lru_cache

from opencc import OpenCC

from zhupi.chinese.text import WORD_CHARACTERS

# Taiwan's everyday pronouns and some of Hong Kong's forms, which OpenCC's `tw2s` leaves alone.
_UNCONVERTED = str.maketrans("妳牠祂衞敍藴醖鈎鋭閲枱", "你它他卫叙蕴酝钩锐阅台")
_HONG_KONG_FORMS = frozenset("裏着衞説綫啓麪羣峯牀敍藴醖鈎鋭閲枱温户卧兑悦脱税葱")
_TAIWAN_FORMS = frozenset("裡汙")
"""Taiwan's other forms are common in Hong Kong too, so they say nothing of the region."""
_RARE_BUT_TRADITIONAL = frozenset("凄熏棱涂厘蝎膻跖")
_BIG5_RARE_FROM = b"\xc6\x80"
# NFKC maps the Kangxi radicals, and only two of the supplement's. PDFs yield these others too.
_RADICALS = str.maketrans(
    "⺎⺏⺐⺒⺓⺛⺝⺞⺠⺫⺬⻁⻂⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻱⻲",
    "兀尣尢巳幺旡月歺民目示虎衤西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙龜亀",
)
_LOOKALIKES = re.compile("[\u2e9f\u2ef3\u2f00-\u2fd5\uf900-\ufaff\U0002f800-\U0002fa1f]")
HANZI_RUN = re.compile(f"[{WORD_CHARACTERS}\u2e9f\u2ef3\u2f00-\u2fd5{''.join(map(chr, _RADICALS))}]{{1,500}}")
"""A run of Chinese characters. It is bounded, as jieba takes quadratic time if they form no words."""
_RARE_HANZI = re.compile("[\u3400-\u4dbf\U00020000-\U000323af]")


@cache
def converter(name: str) -> OpenCC:
    """Return OpenCC's converter for the configuration `name`, such as `t2s`. Each is loaded once."""
    return OpenCC(name)


def is_traditional(text: str) -> bool:
    """Return whether `text` is in traditional script.

    The majority decides, so that one stray character of the other script stays an error to correct.
    """
    balance = sum(map(_leaning, text))
    # Some, such as 後 and 於, are in both character sets, and everyday only in traditional text.
    return balance > 0 if balance else not any(map(_leaning, text)) and convert(text, "t2s") != text


def is_simplified(text: str) -> bool:
    """Return whether `text` is in simplified script. A short text may be in neither script."""
    return sum(map(_leaning, text)) < 0


def to_simplified(text: str) -> str:
    """Return `text` in simplified script, from the traditional forms of either Taiwan or Hong Kong."""
    return convert(text, "tw2s").translate(_UNCONVERTED)


def normalized(text: str) -> str:
    """Return `text` with ordinary characters for the radicals and other look-alikes that PDFs yield."""
    ordinary = _LOOKALIKES.sub(
        lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(_RADICALS)
    )
    # The radical ⼾ is filed under the traditional form.
    if "⼾" in text and not is_traditional(ordinary.replace("戶", "")):
        return ordinary.replace("戶", "户")
    return ordinary


def fold(text: str) -> str:
    """Return `text` in simplified script. It is converted character for character, so offsets stay valid."""
    text = normalized(text)
    # Both scripts have 著, but only traditional text has it for 着.
    needs_converting = is_traditional(text) or ("著" in text and not is_simplified(text))
    simplified = convert(to_simplified(text) if needs_converting else text, "hk2s")
    # OpenCC simplifies some Cantonese characters, such as 嗰, into ones that nobody writes.
    return _RARE_HANZI.sub(lambda match: convert(match[0], "s2t"), simplified)


def to_traditional(text: str) -> str:
    """Return `text` in traditional script, with Taiwan's forms."""
    return convert(text, "s2tw")


def to_traditional_like(text: str, sample: str) -> str:
    """Return `text` in the traditional forms that `sample` uses, which are Taiwan's or Hong Kong's."""
    taiwan = to_traditional(text)
    hong_kong = convert(text, "s2hk")
    if taiwan == hong_kong:
        return taiwan
    used = _characters_of(sample)
    is_hong_kong = len(used & _HONG_KONG_FORMS) > len(used & _TAIWAN_FORMS)
    usual, other = (hong_kong, taiwan) if is_hong_kong else (taiwan, hong_kong)
    return "".join(b if b in used and a not in used else a for a, b in zip(usual, other, strict=True))


@lru_cache(maxsize=1)
def _characters_of(sample: str) -> frozenset[str]:
    """Each edit of a row asks. Hong Kong writes 著 too, as in 著名, so it is no evidence against 着."""
    return frozenset(sample) - {"著"}


@lru_cache(maxsize=1 << 15)
def is_only_simplified(char: str) -> bool:
    """Return whether `char` is out of place in the everyday traditional text of Taiwan and of Hong Kong."""
    if char in _HONG_KONG_FORMS or char in _RARE_BUT_TRADITIONAL or not char.encode("gb2312", "ignore"):
        return False
    is_everyday = b"" < char.encode("big5", "ignore") < _BIG5_RARE_FROM
    return not is_everyday and char not in (to_traditional(char), convert(char, "s2hk"))


@cache
def _leaning(char: str) -> int:
    """+1 for a character of traditional script alone, -1 for simplified alone, 0 for both or neither."""
    if not "\u3400" <= char <= "\u9fff":
        return 0
    if not char.encode("gb2312", "ignore"):
        return int(to_simplified(char) != char)
    if char in _HONG_KONG_FORMS:
        return 0
    return -int(not char.encode("big5", "ignore") and to_traditional(char) != char)


def convert(text: str, name: str) -> str:
    """Return `text` converted by OpenCC's configuration `name`, at the same length."""
    change = converter(name).convert
    whole = change(text)
    if len(whole) == len(text):
        return whole
    return "".join(new if len(new := change(char)) == 1 else char for char in text)
