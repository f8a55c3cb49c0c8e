"""Doing no harm, whatever a tagger proposes."""

import json

import pytest

from tests.gec.scripted import from_tags, reckless, rewriting
from tests.tiny import ROOT
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.model.tags import tag
from zhupi.gec.settings import Decoding

HARM = [json.loads(line) for line in (ROOT / "tests/cases/correct-2.jsonl").read_bytes().splitlines()]


def correct(text, rules=None, probability=0.7, protect=(), **scope):
    predict = rewriting(rules or {}, probability)
    return correct_texts([text], predict, Decoding(), ProtectedTerms(protect), Scope(**scope))[0]


def once(text, target, probability=0.7):
    """The text after a tagger that heads for `target`, and leaves that alone."""

    def predict(sentences, keep_bias):
        return [from_tags(tag(s, list(target)), [probability] * (len(s) + 1)) for s in sentences]

    return correct_texts([text], predict, Decoding())[0].corrected


def test_the_cases_hold_against_a_tagger_that_makes_their_faults():
    faults = {"的一本书": "的一本书。", "常欢": "喜欢", "中条山": "中朝山", "否认": "承认", "俾": "给"}
    faults |= {"别感。": "别感兴。", "九点晚上": "九点", "好朋": "好的朋", "拿一": "拿着一"}
    for case in HARM:
        assert correct(case["text"], faults).corrected in case["right"]


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("王以经昨天没来。", "以经", "已经"),
        ("我的朋友叫白在山。", "在山", "再山"),
        ("记者欧阳高心报道。", "高心", "高兴"),
        ("他出生在马坊村。", "马坊", "马房"),
        ("我认识克里斯蒂娜。", "克里", "可里"),
        ("昨天小明没来。", "小明", "小名"),
        ("我去找老李。", "老李", "老师"),
        ("她的朋友玛丽来了。", "玛丽", "玛力"),
        ("杨光没来。", "杨光", "阳光"),
        ("他写了《兄第连》。", "兄第", "兄弟"),
        ("他否认这件事。", "否认", "承认"),
        ("我们见面明天下午。", "明天下午", ""),
    ],
)
def test_names_negations_and_times_are_edited_only_by_a_very_sure_tagger(text, wrong, right):
    assert correct(text, {wrong: right}).edits == []
    assert correct(text, {wrong: right}, 0.95).corrected == text.replace(wrong, right)


@pytest.mark.parametrize("text", ["我很高心。", "王小明很高心。", "北京的朋友都很高心。"])
def test_an_error_near_a_name_is_still_mended(text):
    assert correct(text, {"高心": "高兴"}).corrected == text.replace("高心", "高兴")


@pytest.mark.parametrize(("text", "right"), [("他很建康。", "他很健康。"), ("我们很辛福。", "我们很幸福。")])
def test_a_misspelt_word_that_could_be_a_name_is_mended(text, right):
    assert once(text, right) == right


@pytest.mark.parametrize("target", ["我的家乡。", "这是我的家乡", "我的家乡很美"])
def test_a_title_is_not_completed(target):
    assert once("我的家乡", target, 0.99) == "我的家乡"


def test_a_title_is_still_corrected_and_the_last_sentence_of_a_paragraph_is_closed():
    assert correct("我的图书官", {"书官": "书馆"}).corrected == "我的图书馆"
    closing = correct_texts(
        ["他来了。我走了"], rewriting({"我走了": "我走了。", "。。": "。"}), Decoding(rounds=1)
    )
    assert closing[0].corrected == "他来了。我走了。"


@pytest.mark.parametrize(
    "markup", ["<i>{}</i>", '<font color="红色">{}</font>', "{{\\an8}}{}", "[b]{}[/b]", "**{}**", "## {}"]
)
def test_markup_is_neither_read_nor_edited(markup):
    seen, text = [], markup.format("我很高心")
    (result,) = correct_texts([text], rewriting({"高心": "高兴"}, seen=seen), Decoding())
    assert (seen[0], result.corrected) == (["我很高心"], markup.format("我很高兴"))
    ruined = correct_texts([text], reckless, Decoding())[0].corrected
    assert all(part in ruined for part in markup.format("|").split("|"))


def test_an_inline_tag_joins_and_a_block_tag_separates():
    seen = []
    (result,) = correct_texts(
        ["<p>我很高<b>心</b></p><p>再见</p>"], rewriting({"高心": "高兴"}, seen=seen), Decoding()
    )
    assert (seen[0], result.corrected) == (["我很高心", "再见"], "<p>我很高<b>兴</b></p><p>再见</p>")


def test_another_language_is_left_alone_unless_asked():
    assert correct("佢好高心,多謝你", {"高心": "高兴"}).edits == []
    assert correct("佢好高心,多謝你", {"高心": "高兴"}, any_language=True).corrected == "佢好高興，多謝你"
    quoting = "我们在这里见到了他的很多朋友，我很高心。佢好高心。"
    assert correct(quoting, {"高心": "高兴"}).corrected == quoting.replace("高心", "高兴", 1)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("他在屋裏拿書。", "他在屋裏拿着書。"),
        ("衞兵拿書。", "衞兵拿着書。"),
        ("他在屋裡拿書。", "他在屋裡拿著書。"),
        ("他笑着拿書。", "他笑着拿着書。"),
    ],
)
def test_traditional_text_gets_its_own_region_s_forms(text, right):
    assert correct(text, {"拿书": "拿着书"}).corrected == right


def test_taiwan_s_own_words_stay():
    assert correct("這個軟體很好。", {"软体": "软件"}, 0.99).edits == []


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("這個問題很复雜。", "這個問題很複雜。"),
        ("他的頭发長了，請重复一遍。", "他的頭髮長了，請重複一遍。"),
        ("以后這裡會有什么問題？", "以後這裡會有什麼問題？"),
        ("皇后說這條路有三公里。", None),
        ("住户説温度很高，衞生很差。", None),
    ],
)
def test_a_stray_simplified_character_is_mended(text, right):
    assert correct(text).corrected == (right or text)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("你好!在吗?他说:走吧;好,再见.", "你好！在吗？他说：走吧；好，再见。"),
        ("价格是100,很贵,还有iPhone,真好.", "价格是100，很贵，还有iPhone，真好。"),
        ("他(我的朋友)来了.<br>好的", "他（我的朋友）来了。<br>好的"),
        ("约翰.史密斯在12:30花了1,000.5元买报告.pdf", None),
        ("一.概述", None),
        ("等一下...好了", None),
        ("看这里 https://a.cn/中国,北京?q=1 就好", None),
        ("He said 你好, and left.", None),
    ],
)
def test_half_width_marks(text, right):
    assert correct(text).corrected == (right or text)
    assert correct(text, {"，": "。", ",": "，"}, keep_half_width=True).edits == []


def test_a_protected_term_keeps_its_marks_and_its_script():
    assert correct("這首歌叫你好,再见,很好聽", protect=["你好,再见"]).corrected == "這首歌叫你好,再见，很好聽"


@pytest.mark.parametrize(
    ("text", "target"), [("她对历史很感。", "她对历史很感兴。"), ("他的质量比较优秀。", "他的质量比较优。")]
)
def test_an_edit_that_leaves_half_a_word_is_withdrawn(text, target):
    assert once(text, target) == text


def test_a_finished_word_is_kept():
    assert once("她对历史很感。", "她对历史很感兴趣。") == "她对历史很感兴趣。"


@pytest.mark.parametrize(
    ("hint", "right"), [(0.3, "我们一起去公园。"), (0.1, "我们去公园一起。"), (None, "我们去公园。")]
)
def test_a_deleted_word_moves_to_where_the_tagger_hints_or_stays(hint, right):
    def predict(sentences, keep_bias):
        deleting = rewriting({"园一起": "园"}, 0.7)(sentences, keep_bias)
        return [each._replace(hints=[(2, "一", hint)] if hint else []) for each in deleting]

    (result,) = correct_texts(["我们去公园一起。"], predict, Decoding())
    assert result.corrected == right
    assert [edit.type for edit in result.edits] == {0.3: ["word_order"], 0.1: [], None: ["redundant"]}[hint]


def test_an_edit_between_the_halves_of_a_move_is_kept_apart():
    assert once("我们去图书馆昨天。", "我们昨天去了图书馆。") == "我们昨天去了图书馆。"


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("他 是 最 好 朋 友 。", "他 是 最 好 的 朋 友 。"),
        ("他 是 最好 朋友 。", "他 是 最好 的 朋友 。"),
        ("我 去 图书 借 书 。", "我 去 图书馆 借 书 。"),
        ("我 去 书馆 借 书 。", "我 去 图书馆 借 书 。"),
        ("是 我 的 朋友 。", "他 是 我 的 朋友 。"),
        ("我 很 喜欢 喜欢 你 。", "我 很 喜欢 你 。"),
        ("我 喜 欢 欢 游 泳 。", "我 喜 欢 游 泳 。"),
        ("我 吃饭 也 。", "我 也 吃饭 。"),
        ("他\u3000是\u3000学\u3000。", "他\u3000是\u3000学\u3000生\u3000。"),
    ],
)
def test_segmented_text_keeps_its_spacing(text, right):
    assert once(text, "".join(right.split())) == right


def test_a_space_that_stands_for_a_comma_gets_none():
    assert once("好的 我已经知道了", "好的，我已经知道了") == "好的 我已经知道了"
