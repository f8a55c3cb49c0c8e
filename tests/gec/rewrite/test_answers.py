"""From whatever a model writes to edits, or to the reason for none."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhupi.gec.correct.decode import Scope, correct_with
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.refine import Prediction, Proposal
from zhupi.gec.records import apply_edits
from zhupi.gec.rewrite.mending import Mender
from zhupi.models.chat import Answer

WRONG = "他跑的很快，我们都追不上。"
RIGHT = "他跑得很快，我们都追不上。"


class Scripted:
    def __init__(self, answer):
        self.answer = answer if callable(answer) else lambda sentence: answer
        self.asked = []

    def __call__(self, sentences):
        self.asked += sentences
        answers = map(self.answer, sentences)
        return [Answer(answer) if isinstance(answer, str) else answer for answer in answers]

    def can_read(self, char):
        return char != "琊"


def corrected(text, answer, protect=(), **switches):
    return correct_with([text], Mender(Scripted(answer)), ProtectedTerms(protect), Scope(**switches))[0]


@pytest.mark.parametrize(
    "answer",
    [
        f"<think>\n“的”应为“得”。\n</think>\n\n{RIGHT}",
        f"错误类型：错别字</think>{RIGHT}",
        f"纠正后的句子：{RIGHT}",
        f"**修改后：**\n\n{RIGHT}\n\n解释：“的”应为“得”。",
        f"Here is the corrected sentence: {RIGHT}",
        f"“{RIGHT}”",
        f"```text\n{RIGHT}\n```",
        " ".join(RIGHT),
        "他跑得很快,我们都追不上。",
        "他跑得很快，我們都追不上。",
    ],
)
def test_the_sentence_is_found_in_its_wrapping(answer):
    result = corrected(WRONG, answer)
    assert (result.corrected, len(result.edits), result.error) == (RIGHT, 1, None)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("", "empty"),
        ("<think>想好了</think>\n", "empty"),
        ("<think>他跑得很快，我们都追不上。", "cut off"),
        (Answer(RIGHT, fault="the model's answer was cut off"), "cut off"),
        ("他跑得很快，我们都", "leaves out"),
        ("他跑得很快。", "leaves out"),
        ("抱歉，我不能处理这个请求。", "refusal"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("没有错误", "remark"),
        ("无误", "remark"),
        (f"“{WRONG}”这句话是正确的。", "remark"),
        (f"好的，{RIGHT}", "remark"),
        (f"{RIGHT}希望对你有帮助！", "remark"),
        (f"{RIGHT}（把“的”改为“得”）", "remark"),
        (f"原句：{WRONG}\n修改：{RIGHT}", "remark"),
        (f"我认为应该这样写：{RIGHT}", "remark"),
        ("那你们可以骑自行车去追他。", "remark"),
        (RIGHT * 2, "remark"),
    ],
)
def test_what_is_no_correction_leaves_the_row_and_says_why(answer, reason):
    row = f"我很高心,你好。{WRONG}"
    result = corrected(
        row, lambda text: answer if text[0] == "他" else "我很高兴，你好。", textbook_rules=True
    )
    assert (result.corrected, result.edits) == (row, [])
    assert reason in result.error


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("你的答案是正却的。", "你的答案是正确的。"),
        ("抱欠，我来晚了。", "抱歉，我来晚了。"),
        ("对不起，我无法来参加你得婚礼。", "对不起，我无法来参加你的婚礼。"),
        ("正确得答案：三本书。", "正确的答案：三本书。"),
        ("“他跑的很快。”", "“他跑得很快。”"),
        ("你号", "你好"),
        ("我去了北京，那里很大。", "我去了北京。那里很大。"),
    ],
)
def test_a_sentence_may_sound_like_a_remark(text, answer):
    assert corrected(text, answer).corrected == answer


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("我用iPhone 15拍的很好。", "我用 iphone 15 拍得很好。", "我用iPhone 15拍得很好。"),
        ("我有3个书，都很好看。", "我有三本书，都很好看。", "我有3个书，都很好看。"),
        ("他說：「我跑的很快。」", '他说:"我跑得很快。"', "他說：「我跑得很快。」"),
        ("這個問題很間單。", "这个问题很简单。", "這個問題很簡單。"),
        ("他 跑 的 很 快 。", "他跑得很快。", "他 跑 得 很 快 。"),
        ("他**跑**了，写的很好。", "他跑了，写得很好。", "他**跑**了，写得很好。"),
        ("我看的很慢，还在看琊山。", "我看得很慢，还在看高山。", "我看得很慢，还在看琊山。"),
        ("我很喜欢看书和跑步。", "我很喜欢看书和\ufffd步。", "我很喜欢看书和跑步。"),
        ("我不想去学校上课。", "我想去学校上课。", "我不想去学校上课。"),
    ],
)
def test_edits_pass_the_protections_and_keep_the_script(text, answer, expected):
    result = corrected(text, answer)
    assert (result.corrected, result.error) == (expected, None)


def test_code_and_addresses_are_neither_sent_nor_edited():
    model = Scripted(lambda text: text.replace("的", "得").replace("_", ""))
    (result,) = correct_with(["他在`我的密码`里写的很快。\n\nplain English"], Mender(model))
    assert result.corrected == "他在`我的密码`里写得很快。\n\nplain English"
    assert len(model.asked) == 1 and "密码" not in model.asked[0]


def test_a_move_is_made_whole_or_not_at_all():
    middle = "，因为那里的东西又多又便宜，而且离我们住的地方一点儿也不远，"
    text = f"我们常常去买菜{middle}在市场很方便。"
    answer = f"我们常常在市场去买菜{middle}很方便。"
    assert corrected(text, answer).corrected == answer
    assert corrected(text, answer, protect=["市场"]).corrected == text


def test_a_long_sentence_is_sent_in_windows_and_not_ended_at_their_cuts():
    model = Scripted(lambda text: text.replace("的", "得")[:-1] + "。")
    text = "他跑的很快，" * 50 + "真好。"
    assert correct_with([text], Mender(model))[0].corrected == text.replace("的", "得")
    assert max(map(len, model.asked)) <= 126


def test_confidence_is_that_of_what_was_written_or_of_what_follows_a_deletion():
    answer = Answer("她比我高，跑得快。", [1, 1, 1, 0.7, 1, 1, 0.6, 1, 1, 1])
    edits = corrected("她比我很高，跑的快。", answer).edits
    assert [(edit.type, edit.confidence) for edit in edits] == [("redundant", 0.7), ("substitution", 0.6)]
    assert corrected(WRONG, RIGHT).edits[0].confidence == 0.5


def test_spelling_only_keeps_the_replacements_that_are_alike():
    result = corrected("我很高心，买了一个书。", "我也很高兴，买了一本书。", spelling_only=True)
    assert result.corrected == "我很高兴，买了一个书。"


def test_the_screen_passes_on_only_what_the_starter_suspects():
    def starter(sentences, keep_bias):
        keeps = (0.8 if "的" in tokens else 0.85 for tokens in sentences)
        return [Prediction(0, [Proposal(1, keep, "", 0.1, "", 0)], ()) for keep in keeps]

    model = Scripted(RIGHT)
    assert correct_with([f"春天来了。{WRONG}"], Mender(model, screen=starter))[0].corrected.endswith(RIGHT)
    assert model.asked == [WRONG]


_PIECES = st.lists(
    st.sampled_from([*"我他的得很跑書书，。, “”", "ab", "12", "北京", "e\u0301", "葛\ufe00", "…"])
)


@settings(max_examples=150, deadline=None)
@given(_PIECES, _PIECES, st.integers(0, 9), st.integers(0, 3))
def test_no_answer_breaks_the_rules_for_edits(pieces, written, at, size):
    text = "我们" + "".join(pieces)
    result = corrected(text, lambda s: s[:at] + "".join(written[:3]) + s[at + size :], ["北京"])
    assert apply_edits(text, result.edits) == result.corrected
    for edit in result.edits:
        assert text[edit.start : edit.end] == edit.original
        assert set(edit.original + edit.replacement).isdisjoint("ab12e“”…葛") and "北京" not in edit.original
