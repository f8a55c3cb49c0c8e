"""Telling Cantonese and Japanese from Mandarin, by their own characters and words."""

import re
from collections.abc import Mapping
from typing import Any

from zhupi.gec.records import OtherLanguage
from zhupi.gec.tokens import HANZI
from zhupi.progress import counted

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
_JAPANESE_FROM, _CANTONESE_FROM = 0.15, 0.04
"""The least share of signs among the characters. Mandarin that quotes a word or two stays under it."""


def has_signs(text: str) -> bool:
    """Returns whether some part of a text could be Cantonese or Japanese."""
    return bool(_JAPANESE.search(text) or _CANTONESE.search(text))


def other_language(text: str) -> OtherLanguage | None:
    """Returns the language of a text that is Cantonese or Japanese, and None for any other text."""
    if signs := _JAPANESE.findall(text):
        own = len(_HIRAGANA.findall(text)) + sum(sign in _JAPANESE_FORMS for sign in signs)
        is_dense = len(signs) >= _JAPANESE_FROM * len(_WRITTEN.findall(text))
        # Katakana alone is more often a name in a Chinese sentence, and one kanji a slip of the keyboard.
        if is_dense and own > len(_MANDARIN.findall(text)) and (len(signs) > 1 or _HIRAGANA.search(text)):
            return "Japanese"
    if (found := _CANTONESE.findall(text)) and (count := sum(word in _CANTONESE_SIGNS for word in found)):
        is_dense = count >= _CANTONESE_FROM * len(_WRITTEN.findall(text))
        if is_dense and count >= len(_MANDARIN.findall(text)):
            return "Cantonese"
    return None


def skipped_warning(skipped: Mapping[Any, int], option: str, unit: str = "row") -> str:
    """Returns the warning that counts the rows of each language, and names the option that corrects them."""
    rows = " and ".join(
        f"the {language} in {counted(count, unit)}" for language, count in sorted(skipped.items())
    )
    return f"left {rows} uncorrected, as the model knows only Mandarin; {option} corrects such text anyway"
