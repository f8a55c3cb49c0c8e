import pytest

from tests.gec.scripted import rewriting
from zhupi.errors import ZhupiError
from zhupi.gec.settings import Decoding
from zhupi.gec.train.evaluation import DevSet
from zhupi.gec.train.tuning import TuneSettings, choose, search


def test_the_search_predicts_each_sentence_once_and_keeps_to_its_limits(tmp_path):
    (tmp_path / "dev.tsv").write_text("我很高心。\t我很高兴。\n", encoding="utf-8")
    (tmp_path / "clean.txt").write_text("提高心率。\n天气很好。\n", encoding="utf-8")
    settings = TuneSettings(
        model="unused",
        output="unused",
        dev={"path": str(tmp_path / "dev.tsv"), "format": "pairs"},
        clean={"path": str(tmp_path / "clean.txt"), "format": "text"},
        keep_bias=[0, -0.2, -0.4],
        min_error_probability=[0, 0.9],
        max_clean_changed=0.5,
    )
    seen = []
    trials = search(settings, DevSet(settings.dev), rewriting({"高心": "高兴"}, 0.45, seen), Decoding())
    assert seen == [["我很高心。", "提高心率。", "天气很好。"], ["我很高兴。", "提高兴率。"]]
    assert [trial["f05"] for trial in trials] == [0, 0, 1, 0, 1, 0]
    assert choose(trials, settings)["decoding"]["keep_bias"] == -0.2
    strict = settings.updated("", max_clean_changed=0.1)
    assert choose(trials, strict)["f05"] == 0
    with pytest.raises(ZhupiError, match="widen the grid"):
        choose(trials[2:3], strict)
