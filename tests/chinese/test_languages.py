import pytest

from zhupi.chinese.languages import other_language


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("Cantonese", ["我俾本書你。", "佢哋喺度食緊飯", "你听日得唔得闲？", "我係香港人"]),
        ("Japanese", ["今日は天気がいいですね。", "経済産業省は新しい政策を発表した。", "経済産業省"]),
        (None, ["俾斯麥是首相。", "數學不好也沒關係呀。", "然而家庭很重要。", "唔，我想想。", "我の日记"]),
        (
            None,
            [
                "广东人把“没有”说成“冇”，这是我在广州学到的第一个词。",
                "他的名字在日语里写作たなか，是很常见的姓。",
            ],
        ),
    ],
)
def test_languages_are_told_apart(language, texts):
    assert [other_language(text) for text in texts] == [language] * len(texts)
