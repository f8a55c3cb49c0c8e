import pytest

from zhupi.gec.train.comparison import mcnemar
from zhupi.pipeline.finetune.report import summary, warnings

SPELLING = {"f05": 0.7, "comparison": {"difference": -0.1, "p_value": 0.01}}


def scores(f05=0.6, p_value=0.0009, false_alarms=4, **counts):
    return {
        "pairs": 100,
        "pairs_with_errors": 60,
        "correct_sentences": 80,
        "tuned_on": 0,
        "alike_only": False,
        "like_training": 0,
        "before": {"precision": 0.5, "recall": 0.2, "f05": 0.4, "false_alarms": 8},
        "after": {"precision": 0.7, "recall": 0.1, "f05": f05, "false_alarms": false_alarms},
        "comparison": {"difference": f05 - 0.4, "interval": {"low": -0.01, "high": 0.3}, "p_value": p_value},
        "false_alarms_p_value": 0.02,
    } | counts


def test_the_table_says_what_it_rests_on():
    assert summary(scores()).splitlines()[:5] == [
        "              Before   After  Change",
        "Precision       50.0    70.0   +20.0",
        "Recall          20.0    10.0   -10.0",
        "F0.5            40.0    60.0   +20.0  95% interval -1.0 to +30.0, p < 0.001",
        "False alarms    10.0     5.0    -5.0  p = 0.020",
    ]
    assert "optimistic" not in summary(scores()) and not warnings(scores())
    assert "tuned on these same pairs, so After is optimistic" in summary(scores(tuned_on=100))
    assert "tuned on 3 of these pairs" in summary(scores(tuned_on=3))


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"f05": 0.4}, "the new model is not better (F0.5 40.0 before, 40.0 after)"),
        ({"f05": 0.1}, "the new model is not better"),
        ({"p_value": 0.2}, "the gain is not significant"),
        ({"before_spelling_only": SPELLING}, "the new model is not significantly better than the one it"),
        ({"false_alarms": 20}, "the new model changes more correct sentences (20 against 8 of 80)"),
    ],
)
def test_a_doubtful_model_gets_a_warning(changes, warning):
    (given,) = warnings(scores(**changes))
    assert given.startswith(warning)


def test_false_alarms_are_compared_sentence_by_sentence():
    assert mcnemar([True] * 9, [True] * 3 + [False] * 6) == pytest.approx(2 / 2**6)
    assert mcnemar([True, False], [True, False]) == 1
