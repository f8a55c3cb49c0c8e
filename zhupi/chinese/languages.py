"""Telling Cantonese and Japanese from Mandarin.

`other_language` looks for their own characters and words, and loads nothing. `variety_of` weighs every word
by two corpora. It finds a little more Cantonese, but takes seconds to load them.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from zhupi.chinese import cantonese, mandarin
from zhupi.chinese.script import HANZI_RUN
from zhupi.chinese.text import HANZI

OtherLanguage = Literal["Cantonese", "Japanese"]
Variety = Literal["mandarin", "cantonese"]

_KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
_HIRAGANA = re.compile("[\u3041-\u306d\u306f-\u3096]")
"""All but の, which Chinese borrows as an ornament."""
_JAPANESE_FORMS = "経済発実対戦関図売読駅円気広県歳様楽検権験続総転伝鉄沢単処労営応拡険銭帰働込児薬価産"
_JAPANESE = re.compile(f"[{_KANA}{_JAPANESE_FORMS}]")
_CANTONESE_SIGNS = """
    嘅 咗 喺 哋 佢 冇 啲 嚟 噉 嗰 嘢 嘥 攞 諗 谂 揾 搵 瞓 啱 㗎 喎 冚 嚿 啩 攰 嗮 噃 唔 咁 乜 睇 俾 畀
    咩 喇 吖 啫 我係 你係 就係 都係 真係 淨係 即係 梗係 仲係 定係 但係 係咪 係呀 係啊 係一 係個 係好
    系咪 净系 梗系 真系好 點解 點呀 點會 點樣 點算 邊度 邊個 呢個 呢度 呢个 仲有 仲未 仲要 琴日 尋日
    聽日 而家 依家 屋企 返工啦 鍾意 得閒 細佬 細路 傾偈 幾多 幾時返 未呀 有排 咖嘛 做晒 食飯 多謝晒
""".split()  # noqa: SIM905
_MANDARIN_LOOKALIKES = """
    唔， 唔。 唔！ 唔… 唔唔 關係 关系 聯係
    咿唔 支唔 乜斜 凝睇 流睇 俾斯 俾路 俾格 俾使 俾能 俾便 俾得 咩咩 咩地 咩的
    喇叭 喇嘛 喇喇 吖啶 吖嗪 啫喱 點解決 點解釋 點解除 點解說 一點 這點 重點 觀點 特點 地點 時點 優點
    缺點 點會議 一邊 這邊 那邊 旁邊 身邊 兩邊 管仲 杜仲 尋日本 聽日本 聽日語 聽日文 然而 反而 因而 從而
    从而 進而 进而 而家庭 而家長 而家长 而家人 而家里 而家裡 而家裏 而家中 而家乡 而家鄉 而家族 而家属
    而家屬 而家电 而家電 而家务 而家務 而家具 而家住 而家在 而家的 依家庭 依家族 房屋 細路徑 細路線
    幾多愁 詳細 素食 美食 伙食 鍾意識
""".split()  # noqa: SIM905
"""Words that hold a sign, or its beginning, and are none. A match of one hides the sign."""
_CANTONESE = re.compile("|".join(sorted(_CANTONESE_SIGNS + _MANDARIN_LOOKALIKES, key=len, reverse=True)))
_WRITTEN = re.compile(f"[{HANZI}{_KANA}]")
_MANDARIN = re.compile("[的是了們们這这那沒没他她很在]")
# The least share of signs among the characters. Mandarin that quotes a word or two stays under it.
_JAPANESE_FROM = 0.15
_CANTONESE_FROM = 0.04

_REGISTER = 1.0
"""The gap in Zipf frequency that register alone explains: HKCanCor is speech, wordfreq mostly writing."""
_UNSEEN = 3.6
"""The Zipf frequency of a word that HKCanCor would have shown half a time."""
_COMMON = 5.0
_OWN_CHARACTER = 1.5
_LEAST_EVIDENCE = 0.5


def has_signs(text: str) -> bool:
    """Return whether some part of `text` could be Cantonese or Japanese."""
    return bool(_JAPANESE.search(text) or _CANTONESE.search(text))


def other_language(text: str) -> OtherLanguage | None:
    """Return the language of a `text` that is Cantonese or Japanese, and None for any other text."""
    if is_japanese(text):
        return "Japanese"
    signs = sum(word in _CANTONESE_SIGNS for word in _CANTONESE.findall(text))
    if _is_dense(signs, text, _CANTONESE_FROM) and signs >= len(_MANDARIN.findall(text)):
        return "Cantonese"
    return None


def is_japanese(text: str) -> bool:
    """Return whether `text` is Japanese."""
    signs = _JAPANESE.findall(text)
    if not _is_dense(len(signs), text, _JAPANESE_FROM):
        return False
    # Katakana alone is more often a name in a Chinese sentence, and one kanji a slip of the keyboard.
    hiragana = len(_HIRAGANA.findall(text))
    own = hiragana + sum(sign in _JAPANESE_FORMS for sign in signs)
    return own > len(_MANDARIN.findall(text)) and (len(signs) > 1 or hiragana > 0)


def _is_dense(signs: int, text: str, share: float) -> bool:
    return signs > 0 and signs >= share * len(_WRITTEN.findall(text))


def variety_of(folded: str) -> Variety:
    """Return the variety of text from `fold`, by the words that are far commoner in one than in the other.

    Text that shows no sign of either, as much short or formal text does, counts as Mandarin.
    """
    evidence = 0.0
    for run in HANZI_RUN.findall(folded):
        # jieba keeps Mandarin words such as 关系 whole, and leaves Cantonese ones as single characters.
        words = mandarin.segment(run, guess_words=False)
        pairs = [first + second for first, second in pairwise(words) if len(first + second) == 2]
        by_pairs = sum(max(_leaning(pair), 0) for pair in pairs if cantonese.corpus_frequency(pair))
        evidence += sum(map(_leaning, words)) + by_pairs
    return "cantonese" if evidence >= _LEAST_EVIDENCE else "mandarin"


@lru_cache(maxsize=1 << 16)
def _leaning(word: str) -> float:
    spoken = cantonese.corpus_frequency(word)
    written = mandarin.listed_frequency(word)
    for_cantonese = spoken - max(written, _UNSEEN) - _REGISTER
    for_mandarin = written - max(spoken, _UNSEEN) - _REGISTER
    return max(for_cantonese, 0) - max(for_mandarin, 0) + _OWN_CHARACTER * any(map(_is_cantonese_own, word))


def _is_cantonese_own(char: str) -> bool:
    """Return whether `char` is peculiar to Cantonese, as 嘅 and 哋 are.

    These count extra, because wordfreq's sources hold some Cantonese and so understate their evidence.
    """
    return not char.encode("gb2312", "ignore") and cantonese.character_frequency(char) >= _COMMON
