import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhupi.chinese import mandarin
from zhupi.chinese.languages import variety_of
from zhupi.chinese.script import HANZI_RUN, fold, to_traditional
from zhupi.complexity.records import Passage
from zhupi.complexity.text import count_strokes
from zhupi.complexity.words import find_words


def words(text, **options):
    return find_words(Passage(text, **options))[1]


@pytest.mark.parametrize(
    ("traditional", "simplified", "variety", "expected", "readings"),
    [
        ("圖書館裡很安靜", "图书馆里很安静", "mandarin", "圖書館 裡 很 安靜", "tú shū guǎn/lǐ/hěn/ān jìng"),
        (
            "佢哋喺度食緊飯",
            "佢哋喺度食紧饭",
            "cantonese",
            "佢哋 喺度 食 緊 飯",
            "keoi5 dei6/hai2 dou6/sik6/gan2/faan6",
        ),
        ("他很著急", "他很着急", "mandarin", "他 很 著急", "tā/hěn/zháo jí"),
        ("佢唔係學生", "佢唔系学生", "cantonese", "佢 唔係 學生", "keoi5/m4 hai6/hok6 saang1"),
    ],
)
def test_either_script_gives_the_same_words(traditional, simplified, variety, expected, readings):
    (first, ones), (second, others) = find_words(Passage(traditional)), find_words(Passage(simplified))
    assert (first, second) == (variety, variety)
    assert [word.text for word in ones] == expected.split()
    assert "/".join(word.entry.reading for word in ones) == readings
    assert [(w.context, w.entry.reading, w.features.frequency) for w in ones] == [
        (w.context, w.entry.reading, w.features.frequency) for w in others
    ]


@settings(max_examples=150)
@given(
    st.text("我们圖書館佢嘅嗰𠮶𠮷〇\uf900着著。！？，“”a1 \n\r\u2028😀\ufe0f", max_size=30),
    st.sampled_from([None, "mandarin", "cantonese"]),
)
def test_every_hanzi_is_in_one_word_whose_span_indexes_the_input(text, variety):
    found = words(text, variety=variety)
    assert all(text[word.start : word.end] == word.text for word in found)
    assert [i for w in found for i in range(w.start, w.end)] == [
        i for i, char in enumerate(text) if HANZI_RUN.match(char)
    ]


def test_a_word_has_its_own_sentence_as_context():
    text = "今天下雨。“我去銀行！”他說。"
    (word,) = words(text, start=8, end=10)
    assert (word.context, word.entry.reading) == (("“我去银行！”", 3, 5), "yín háng")
    assert word in words(text)
    assert words(text, start=3, end=7)[0].context.sentence == "今天下雨。“我去银行！”"


def test_strokes_are_those_of_the_written_form():
    (word,) = words("圖書館")
    assert (word.features.strokes, word.features.simplified_strokes) == (40, 23)
    assert [count_strokes(char) for char in "一龘𪚥a😀"] == [1, 48, 64, 0, 0]


def test_a_plain_phrase_counts_as_listed_and_a_rare_compound_does_not():
    phrase, rare = (words(text, start=0, end=len(text))[0].features for text in ("不客气", "钼铅矿"))
    assert phrase.listed_frequency == phrase.frequency > 3
    assert rare.listed_frequency == 0 < rare.frequency


@pytest.mark.parametrize("word", ["佢哋", "唔", "喺", "嚟", "畀"])
def test_everyday_cantonese_is_frequent_in_cantonese(word):
    (found,) = words(word, start=0, end=len(word), variety="cantonese")
    assert found.features.frequency > 5.5 > mandarin.frequency(word)


def test_an_unknown_character_has_no_reading():
    assert [
        words("\U000323af", variety=variety)[0].entry.reading for variety in ("mandarin", "cantonese")
    ] == [None] * 2


def test_features_equal_the_authors(data):
    with (data / "complexity/mandarin_vocab_info.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 1017
    for row in rows:
        ours = words(row["word"], start=0, end=len(row["word"]), variety="mandarin")[0].features
        theirs = [float(row[name]) for name in ("log freq", "strokes", "word length")]
        assert [ours.frequency, ours.strokes, ours.length] == theirs, row


def test_varieties_are_told_apart(data):
    def share(path, change=str):
        lines = (data / path).read_text(encoding="utf-8").splitlines()
        texts = [change(line[9:]) for line in lines if line.startswith("# text = ")]
        return sum(variety_of(fold(text)) == "cantonese" for text in texts) / len(texts)

    assert share("complexity/yue_hk-ud-test.conllu") > 0.85
    assert max(share("clean-zh/zh_gsdsimp-ud-dev.conllu", change) for change in (str, to_traditional)) < 0.01


@pytest.mark.parametrize(
    ("text", "expected", "names"),
    [
        ("后来安迪来到了小镇，这使安迪很高兴。", "后来 安迪 来到 了 小镇 这 使 安迪 很 高兴", "安迪 安迪"),
        ("树叶飘进锅里，他不慌不忙地倒上一些", "树叶 飘 进 锅 里 他 不慌不忙 地 倒 上 一些", ""),
        ("他倔强地不肯离开", "他 倔强 地 不肯 离开", ""),
        ("我的同学俞志鹏和邬晓彤都来了。", "我 的 同学 俞志鹏 和 邬晓彤 都 来 了", "俞志鹏 邬晓彤"),
    ],
)
def test_names_and_particles_are_not_glued_to_their_neighbours(text, expected, names):
    found = words(text)
    assert [word.text for word in found] == expected.split()
    assert [word.text for word in found if word.entry.is_name] == names.split()


def test_radicals_from_a_pdf_count_as_the_characters_that_they_look_like():
    pasted, typed = words("这个⽅法⾮常简单，⻢上⽤⼾就会。"), words("这个方法非常简单，马上用户就会。")
    assert [word[1:] for word in pasted] == [word[1:] for word in typed]
    assert pasted[1].text == "⽅法"


def test_a_word_has_its_level_and_the_meaning_of_its_reading():
    entries = {word.text: word.entry for word in words("這條路很長，沒想到他那麼勇敢。")}
    assert entries["勇敢"] == ("yǒng gǎn", 4, "brave; courageous", False)
    (grown,) = words("孩子长了不少", start=2, end=3)
    assert grown.entry.reading == "zhǎng" and "to grow" in grown.entry.meaning
    assert {word.entry.hsk for word in words("佢哋喺度食緊飯")} == {None}
