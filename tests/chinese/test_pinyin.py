import pytest

from zhupi.chinese import cedict, pinyin
from zhupi.chinese.segment import segment

READINGS = """
绵[长] cháng, [重]写 chóng, [长]三角 cháng, [还]车 huán, 贵[得]很 de, 他倔强[地]不肯离开 de, 我[得]走了 děi,
他[得]了冠军 dé, 她[长]得很高 zhǎng, 这条路很[长] cháng, 我们[都]会唱 dōu, 我睡不[着] zháo, 他闭[着]眼 zhe,
我吃不[了] liǎo, 春天到[了] le, 三[只]猫 zhī, 我[只]想睡觉 zhǐ, 爷爷[种]了一棵树 zhòng, 这[种]人 zhǒng,
第三[行] háng, 这样也[行] xíng, 我[为]你高兴 wèi, 以学生[为]中心 wéi, 她[教]我们汉语 jiāo, 请了两天[假] jià,
这块[地]很大 dì, 把书[还]给他 huán, 他[还]没来 hái, [曾]老师来了 zēng, 他[曾]来过 céng, 我去[过]北京 guo,
这个很便[宜] yi, 衣服晒[干]了 gān, 你在[干]什么 gàn, 他[背]着书包 bēi, 你[数]一数 shǔ, 明天你有[空]吗 kòng,
我赢得[了]比赛 le, 你干得[了]吗 liǎo, 没[过]几天 guò, 传说[中]的龙 zhōng, 他打[中]了 zhòng,
渐渐[地]，天黑了 de, 她穿[着]红裙子 zhe, 他的穿[着]很朴素 zhuó, 喜欢美[的]事物 de, 雨[落]了下来 luò,
下面[的]话 de, 长[长]的鼻子 cháng, 猫爬到马[背]上 bèi, 我可以[为]你做饭 wèi, 他把水[倒]在地上 dào
"""


@pytest.mark.parametrize("case", [case.strip() for case in READINGS.split(",")])
def test_a_character_is_read_by_its_context(case):
    marked, expected = case.split()
    assert pinyin.read(marked.replace("[", "").replace("]", ""))[marked.index("[")] == expected


def test_only_known_chinese_characters_have_syllables():
    assert pinyin.read("a好\U000323af，") == [None, "hǎo", None, None]
    assert pinyin.spelt(pinyin.read("一点儿")) == "yī diǎnr"


def test_each_rule_gives_each_character_a_syllable_that_it_can_have():
    from pypinyin import pinyin as all_readings

    for word, rules in pinyin._rules().items():
        for rule in rules:
            for char, syllable in zip(word, rule.reading.replace("/", "+").split("+"), strict=True):
                known = [*all_readings(char, heteronym=True)[0], *cedict.readings(char)]
                assert syllable in known or syllable.isascii(), (word, rule.reading)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("王老师和小明去了敦煌", "王 小明 敦煌"),
        ("我叫高雪梅，他是欧阳俊杰", "高雪梅 欧阳俊杰"),
        ("玛丽和杰克逊在中国学汉语", "玛丽 杰克逊"),
        ("星期四山上下了大雪，他张冠李戴，说了广东话", ""),
        ("桌上有一张红纸，他马上就明白了", ""),
    ],
)
def test_names_are_found(text, names):
    assert [word.text for word in segment(text) if word.is_name] == names.split()
