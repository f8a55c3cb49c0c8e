"""Sentences across the cues of a subtitle file."""

import pickle

import pytest

from tests.gec.scripted import rewriting
from zhupi.formats.flowed import Cue
from zhupi.formats.rows import Row
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.prose.cues import with_surroundings
from zhupi.gec.settings import Decoding


def cues(texts, gap=0):
    times = [(index * (2 + gap), index * (2 + gap) + 2) for index in range(len(texts))]
    rows = [
        Row({"start_time": f"00:00:{start}", "end_time": f"00:00:{end}", "text": Cue(text)}, "")
        for text, (start, end) in zip(texts, times, strict=True)
    ]
    # Rows travel to workers as pickles.
    return [row.fields["text"] for row in pickle.loads(pickle.dumps(with_surroundings(rows, "text")))]


def correct(texts, rules, gap=0, seen=None):
    predict = rewriting(rules, 0.95, seen)
    return [correct_texts([cue], predict, Decoding())[0].corrected for cue in cues(texts, gap)]


@pytest.mark.parametrize(
    ("texts", "gap", "sentences"),
    [
        (["好。桥很古老，", "<i>已经</i>", "六百年了。好。"], 0, {"好。", "桥很古老，已经六百年了。"}),
        (["他跑得\nHe runs", "很快。\nfast."], 0, {"他跑得很快。"}),
        (["他跑得", "He runs", "很快。"], -1, {"他跑得很快。"}),
        (["他跑得", "很快。"], 5, {"他跑得", "很快。"}),
        (["他跑得", "很快。"], -2, {"他跑得", "很快。"}),
        (["你来了", "- 我来了。"], 0, {"你来了", "我来了。"}),
        (["<v 甲>你来了", "<v 乙>我来了。"], 0, {"你来了", "我来了。"}),
        (["你来了", "我很高兴", "坐吧"], 0, {"你来了", "我很高兴", "坐吧"}),
    ],
)
def test_a_sentence_is_read_whole_and_no_further(texts, gap, sentences):
    seen = []
    assert correct(texts, {}, gap, seen) == texts
    assert {sentence for batch in seen for sentence in batch} == sentences


@pytest.mark.parametrize(
    ("texts", "rules", "corrected"),
    [
        (["他跑的\nHe runs", "很快。"], {"的很快": "得很快"}, ["他跑得\nHe runs", "很快。"]),
        (["我买了，", "Two\n三个书。"], {"了，三个": "了，三本"}, ["我买了，", "Two\n三本书。"]),
        (["好。", "昨天我们", "我们去了。"], {"们我们去": "们去"}, ["好。", "昨天我们", "去了。"]),
        (["好。", "你来了", "我很高兴。"], {"了我": "了，我"}, None),
        (["我真的，", "很喜欢你。"], {"的，很": "的很"}, None),
        (["输入print(学生.姓名,", "学生.成绩)就行。"], {}, None),
        (["你好，北京", "北京很美。"], {"北京北京": "北京"}, None),
    ],
)
def test_each_cue_gets_its_own_edits(texts, rules, corrected):
    result = correct(texts, rules)
    assert "".join(result) == "".join(corrected or texts) and all(result)


def test_without_punctuation_an_edit_must_fit_both_readings():
    def adds_a_subject_to_a_fragment(sentences, keep_bias):
        return [
            rewriting({"是很": "是这很"} if each[0] == "是" else {}, 0.95)([each], 0)[0] for each in sentences
        ]

    (_, second) = cues(["觉得紧张", "是很正常的"])
    assert not correct_texts([second], adds_a_subject_to_a_fragment, Decoding(rounds=1))[0].edits
    assert correct_texts([Cue(second)], adds_a_subject_to_a_fragment, Decoding(rounds=1))[0].edits
