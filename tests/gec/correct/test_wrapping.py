import re
import textwrap
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gec.scripted import reckless, rewriting
from zhupi.formats import sections
from zhupi.formats.flowed import Cue, Flowed
from zhupi.formats.read import Reader
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.unwrapping import Unwrapped
from zhupi.gec.prose.plain_text import read_plain_text
from zhupi.gec.prose.wrapping import runs_on
from zhupi.gec.records import apply_edits
from zhupi.gec.settings import Decoding

WRAPPED = "我从小就喜欢画画，因\n为画画能让我忘记所有的烦\n恼，也让我交到了很多朋\n友。"
PROSE = "上个星期天我和爸爸妈妈一起去郊外爬山，山上的空气非常新鲜，我们在山顶吃了午饭才慢慢走回家。"


def correct(text, predict, protect=()):
    return correct_texts([text], predict, Decoding(defer_neighbours=False), ProtectedTerms(protect))[0]


@pytest.mark.parametrize(
    "text",
    [
        "我从小就喜欢画画，因+为画画能让我忘记所有的烦+恼，也让我交到了很多朋+友。",
        "我從小就喜歡畫畫，因+為畫畫能讓我忘記所有的煩+惱。",
        "我很高+兴认识你。",
        "我的爱好|我从小就喜欢画画，因+为画画很有意思。",
        "我最喜欢的一本书|我喜欢看书。",
        "再见，我的童年|那是一个夏天。",
        "难忘的一天|王小明|\u3000\u3000那天早上，我们全家+人一起去爬山。",
        "要买的东西：|1. 苹果和香蕉，还有一些新鲜的蔬菜|2. 牛奶和面包，还有两盒新鲜的鸡蛋|这些都在楼下买。",
        "• 每天早上起床以后先去操场跑+步半个小时。",
        "一、研究背景|近年来学汉语的人越来越多。",
        "# 我们学校的图书|馆里很安静。",
        "床前明月光|疑是地上霜|举头望明月|低头思故乡|这是李白的诗。",
        "今天天气很好我们去公园|明天下雨我们就在家看书|好不好",
        "小明：你今天怎么来得这么晚|小红：路上堵车了，真对不起。",
        "他说完就走了。|我也走了。||后来下雨了。",
    ],
)
def test_which_lines_run_on(text):
    assert runs_on(re.split(r"[+|]", text)) == [mark == "+" for mark in re.findall(r"[+|]", text + "|")]


@pytest.mark.parametrize("width", range(8, 42, 3))
@pytest.mark.parametrize("ending", ["\n", " \r\n"])
def test_the_tagger_reads_a_wrapped_sentence_whole(width, ending):
    seen, text = [], ending.join(["爬山", *textwrap.wrap(PROSE, width)])
    assert correct(text, rewriting({}, seen=seen)).corrected == text
    assert seen == [["爬山", PROSE]]


@pytest.mark.parametrize(
    ("rules", "edits"),
    [
        ({"很多朋友": "很多好朋友"}, [(34, 34, "好")]),
        ({"烦恼": "忧愁"}, [(22, 23, "忧"), (24, 25, "愁")]),
        ({"烦恼": "烦心恼"}, [(23, 23, "心")]),
        ({"烦恼": ""}, [(22, 23, ""), (24, 25, "")]),
    ],
)
def test_edits_keep_to_their_lines(rules, edits):
    found = correct(WRAPPED, rewriting(rules, 0.95)).edits
    assert [(edit.start, edit.end, edit.replacement) for edit in found] == edits


def test_words_go_back_to_their_places_unless_a_break_cuts_them():
    read = Unwrapped(WRAPPED)
    spans = {
        word: re.search(word, read.text).span() for word in ("我从", "因", "为画", "忘记", "烦恼", "友。")
    }
    placed = {word: read.place(*span) for word, span in spans.items()}
    assert placed.pop("烦恼") is None
    assert all(WRAPPED[start:end] == word for word, (start, end) in placed.items())


def test_a_term_is_protected_across_a_break():
    assert not correct(WRAPPED, rewriting({"烦恼": "忧愁"}, 0.95), ["烦恼"]).edits


@given(st.lists(st.integers(1, len(PROSE) - 2), unique=True, max_size=6), st.integers(0, 30))
def test_any_tagger_makes_the_edits_of_the_text_on_one_line(cuts, start):
    rest = PROSE[start:]
    text = "\n".join(rest[i:j] for i, j in pairwise([0, *sorted(c for c in cuts if c < len(rest)), None]))
    # After this opening, the first line is no title.
    text = f"好。{text}"
    result = correct(Flowed(text), reckless)
    assert result.corrected.replace("\n", "") == correct(f"好。{rest}", reckless).corrected
    assert result.corrected == apply_edits(text, result.edits)
    assert all(one.end <= other.start for one, other in pairwise(result.edits))
    for edit in result.edits:
        assert text[edit.start : edit.end] == edit.original and "\n" not in edit.original + edit.replacement


@pytest.mark.parametrize(
    ("cue", "read"),
    [
        ("<v 小明>这是我们家的\n<c.黄>老照片</c>", ["这是我们家的老照片"]),
        (r"{\fn黑体}这是{译注}我们家的\N老照片", ["这是我们家的老照片"]),
        ("<ruby>老<rt>旧</rt></ruby><00:01.500>照片", ["老照片"]),
        ("- 你来了\n- 我来了", ["你来了", "我来了"]),
        (r"老照片\NOld photos", ["老照片"]),
    ],
)
def test_a_cue_is_read_without_its_tags(cue, read):
    seen, tags = [], re.compile(r"<rt>.|<.*?>|\{.*?\}|\n|\\N")
    correct(Cue(cue), rewriting({}, seen=seen))
    assert seen == [read]
    assert tags.findall(correct(Cue(cue), reckless).corrected) == tags.findall(cue)


@pytest.mark.parametrize("kind", [str, Flowed])
@pytest.mark.parametrize("title", ["我最喜欢的城市，是", "如何在短时间内快速了解一座有三千年历史的古都"])
def test_a_line_that_may_be_a_title_takes_no_word_from_the_next(kind, title):
    text = kind(f"{title}北京\n北京是首都，我很高心。")
    result = correct(text, rewriting({"北京北京": "北京", "高心": "高兴"}, 0.95))
    assert result.corrected == text.replace("高心", "高兴")


@pytest.mark.parametrize("mark", "，：；")
def test_a_line_that_leads_on_keeps_its_mark(mark):
    assert not correct(f"可以这样写{mark}", rewriting({mark: "。"}, 0.95)).edits


def test_a_lines_last_word_does_not_become_a_full_stop():
    assert not correct("展开计算得", rewriting({"得": "。"}, 0.95)).edits


def test_a_line_in_both_scripts_is_not_converted():
    assert not correct("参考资料：涼拌豆腐，小當家愛料理", rewriting({})).edits


def test_an_endless_sentence_is_read_in_parts_and_not_edited_at_their_ends():
    text = "好" * 2500
    assert [len(each.tokens) for each in Reading(text, ProtectedTerms(())).sentences()] == [1001, 1001, 498]
    assert not any(edit.start <= 1001 <= edit.end for edit in correct(text, reckless).edits)


def test_a_cues_line_break_gets_no_comma():
    assert not correct(Cue("你来了\n我很高兴"), rewriting({"了我": "了，我"})).edits


def test_a_plain_file_that_looks_wrapped_names_the_option(tmp_path, caplog):
    def texts(content, join_lines):
        (tmp_path / "in").write_text(content, encoding="utf-8")
        return [
            row.fields["text"] for row in read_plain_text(Reader("text"), str(tmp_path / "in"), join_lines)
        ]

    assert texts(f"画画\n{WRAPPED}\n\n好。\n", True) == ["画画", WRAPPED, "", "好。"]
    assert texts("题目\n他来了，\n我走了。\n你好\n再见", False) and not caplog.text
    assert texts(WRAPPED, False) == WRAPPED.split("\n") and "--join-lines" in caplog.text


@pytest.mark.parametrize("size", [16, 50, 131, 400])
def test_sections_join_the_same_lines_as_the_whole(tmp_path, monkeypatch, size):
    monkeypatch.setattr(sections, "SECTION_BYTES", size)
    path, reader = tmp_path / "in", Reader("text")
    parts = [f"题目\n{WRAPPED}\n\n" + textwrap.fill(PROSE * 2, width) for width in (9, 11, 14)]
    path.write_text("\n".join(parts), encoding="utf-8")
    whole, found, line = list(read_plain_text(reader, str(path), True)), [], 1
    for section in reader.sections(str(path), "txt", path.stat().st_size):
        reader.section = replace(section, first_line=line)
        found += read_plain_text(reader, str(path), True)
        line += len(list(sections.read_section(str(path), section)))
    assert found == whole
