import pytest

from tests.gec.scripted import rewriting
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import Replacements
from zhupi.gec.settings import Decoding


def correct(text, rules=None, replace=()):
    scope = Scope(replacements=Replacements(replace), textbook_rules=True)
    return correct_texts([text], rewriting(rules or {}, 0.95), Decoding(), scope=scope)[0].corrected


@pytest.mark.parametrize(
    "text",
    [
        "不要把“高兴”写成“高心”。",
        "不要把「高興」寫成「高心」。",
        '"高心"应为"高兴"。',
        "“高心”“高性”和“高兴”容易混淆。",
        "“我很高心，你呢？”这句话有语病。",
        "病句：“我有二个朋友，很高心。”",
        "老师说：“‘高心’是错别字，要改。”",
        "我们不说“我很高心认识你”，而说“我很高兴认识你”。",
        "不能说“我很高心认识你”，要说“我很高兴认识你”。",
        "错误：“我很高心。”",
        "请改正下面的句子：“我很高心。”",
        "“我今天很高心”错在哪里？",
        "学生常写“我今天很高心”，这是不对的。",
        "不要把'高兴'写成'高心'，也别写【高心】。",
        "请用“高兴”，不要用“高心”。",
        "把“高心”替换为“高兴”。",
    ],
)
def test_a_wording_that_the_sentence_is_about_is_left_alone(text):
    assert correct(text, {"高心": "高兴"}) == text
    assert correct(text, replace=(("高心", "高兴"),)) == text


@pytest.mark.parametrize(
    "text",
    [
        "他说：“我很高心认识你。”",
        "他说“我很高心”。",
        "“很高心”，他说。",
        "“我很高心。”他表示很期待。",
        "他很高心，把“已经”写成了“己经”。",
        "“我们今天很高心”，这句话是老师说的。",
        "“我很高心。”表示同意后，他走了。",
        "老师的回答应该是：“我很高心认识你。”",
        "他学会了一个词，笑着说：“我很高心认识你”。",
    ],
)
def test_speech_and_the_rest_of_the_sentence_are_corrected(text):
    assert correct(text, {"高心": "高兴"}) == text.replace("高心", "高兴")


def test_a_label_is_changed_only_by_the_users_own_list():
    assert correct("点击“帐号”按钮。", {"帐号": "账号"}) == "点击“帐号”按钮。"
    assert correct("点击“帐号”按钮。", replace=(("帐号", "账号"),)) == "点击“账号”按钮。"
