"""The real starter model, over the real encoder, which is downloaded once."""

import json
from itertools import islice
from pathlib import Path

import pytest
from huggingface_hub.utils import enable_progress_bars

from tests.tiny import CASES, ROOT
from zhupi import Corrector
from zhupi.cli import display
from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.records import apply_edits
from zhupi.gec.steps import TaggerTraining, TrainTagger
from zhupi.gec.train.evaluation import changed_share
from zhupi.models import hub

STARTER = ROOT / "zhupi/starters/correct"


@pytest.fixture(scope="module")
def corrector():
    return Corrector.load()


def test_it_is_small_and_names_no_local_path():
    assert sum(file.stat().st_size for file in STARTER.iterdir()) <= 40_000_000
    base = json.loads((STARTER / "adapter_config.json").read_bytes())["base_model_name_or_path"]
    assert base == "google-bert/bert-base-chinese"


def test_it_corrects_in_either_script(corrector):
    assert corrector.correct("我去图书官借了三个书。").corrected == "我去图书馆借了三本书。"
    assert corrector.correct("我去圖書官借了三個書。").corrected == "我去圖書館借了三本書。"


def test_the_awkward_cases_hold_alone_and_in_a_batch(corrector):
    together = corrector.correct_batch([case["text"] for case in CASES], protect=["何在见"])
    for case, beside in zip(CASES, together, strict=True):
        result = corrector.correct(case["text"], protect=["何在见"])
        assert result.corrected == beside.corrected == apply_edits(case["text"], result.edits)
        assert all(part in result.corrected for part in case.get("untouched", ()))
        assert not (result.edits and case.get("expect", "").startswith("no edit"))


def test_it_does_no_harm(corrector):
    cases = [json.loads(line) for line in (ROOT / "tests/cases/correct-2.jsonl").read_bytes().splitlines()]
    results = corrector.correct_batch(case["text"] for case in cases)
    assert [
        r.corrected for r, case in zip(results, cases, strict=True) if r.corrected not in case["right"]
    ] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("秋秋秋天的树叶变黄了。", "秋天的树叶变黄了。"),
        ("春春春天来了，花都开了。", "春天来了，花都开了。"),
        ("承租人应当妥善保官租赁物。", "承租人应当妥善保管租赁物。"),
        ("我们需要要修改这个变量。", "我们需要修改这个变量。"),
        ("他把把关，我们就放心了。", None),
        ("呃我觉得这个方案吧还是有点儿", None),
        ("橙子甜不甜？有坏果包赔吗？", None),
        ("保证人对上述债务承担连带责任，债权人有权就质物优先受偿。", None),
        ("好久不见，你最近过得怎么样？", None),
        ("我已经交了订金。", None),
    ],
)
def test_one_default_mends_slips_and_spares_what_is_meant(corrector, text, expected):
    corrected = corrector.correct(text).corrected
    assert corrected == (expected or text) == corrector.correct(corrected).corrected


def test_int8_passes_its_check_and_no_result_depends_on_the_batch(data):
    rows = [row.source for row in islice(read_corpus(data / "gec/mucgec/MuCGEC_dev.txt", "mucgec"), 20)]
    alone = Corrector.load(precision="int8")
    assert Corrector.load().correct_batch(rows) == [alone.correct(row) for row in rows]


def test_spelling_only_leaves_grammar_alone():
    corrected = Corrector.load(spelling_only=True).correct("我去图书官借了三个书。").corrected
    assert corrected == "我去图书馆借了三个书。"


def test_a_training_run_goes_on_over_the_starter_that_it_began_with(workshop, tmp_path):
    def base():
        settings = {
            "output": str(tmp_path),
            "model": {"encoder": "starter"},
            "batch_size": 2,
            "data": [{"path": workshop.data}],
        }
        step = TrainTagger(
            TaggerTraining(**settings, learning_rate=1e-3, dev={"path": workshop.pairs, "format": "pairs"})
        )
        return step.task.identity()["encoder"], hub.locate(step.task.base, "correct").name

    assert base() == ("starter", "correct")
    (tmp_path / "best").mkdir()
    (tmp_path / "run.json").write_text('{"format_version": 1, "settings": {"encoder": "starter"}}')
    assert base()[1] == "correct-1"


def test_it_scores_as_its_card_says_on_a_sample(zhupi, data, corrector):
    """The margins allow for the sample: the card's figures are over the whole sets."""
    with (data / "gec/mucgec/MuCGEC_dev.txt").open(encoding="utf-8") as file:
        Path("MuCGEC_sample.txt").write_text("".join(islice(file, 0, None, 8)), encoding="utf-8")
    assert zhupi("correct", "MuCGEC_sample.txt", "-o", "out.para").code == 0
    scoring = ["--ref", "MuCGEC_sample.txt", "--hyp", "out.para", "--tables", data / "gec/cherrant"]
    report = json.loads(zhupi("score", "gec", *scoring, "--json").out)
    assert report["f05"] > 0.3 and report["precision"] > 0.48
    clean = [row.source for row in read_corpus(data / "clean-zh/zh_gsdsimp-ud-dev.conllu", "conllu")][::5]
    assert changed_share(clean, [result.corrected for result in corrector.correct_batch(clean)]) < 0.1


@pytest.mark.parametrize(
    ("lines", "summary"),
    [(1, "1 row, 1 edit (1 substitution)"), (2, "2 rows, 2 edits in 2 of them (2 substitution)")],
)
def test_the_summary_counts_rows_and_edits(zhupi, tmp_path, lines, summary):
    (tmp_path / "in.txt").write_text("他跑的很快。\n" * lines, encoding="utf-8")
    assert zhupi("correct", "in.txt").err.splitlines()[-1] == summary


def test_a_quiet_download_draws_no_bar(capsys):
    enable_progress_bars()
    with display.messages(quiet=True):
        assert (hub._download("google-bert/bert-base-chinese") / "config.json").exists()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "name",
    [
        "code.md",
        "front-matter.md",
        "links.md",
        "wikilinks.md",
        "titles.md",
        "across-cues.srt",
        "mixed-newlines.srt",
    ],
)
def test_a_file_comes_back_equal_but_for_its_prose(zhupi, name):
    given = ROOT / "tests/cases/files" / name
    expected = given if name == "titles.md" else given.with_suffix(f".expected{given.suffix}")
    assert zhupi("correct", given, "-o", name).code == 0
    assert Path(name).read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        '可以这样写：\n```python\ndef 问候(名字):\n    print("你好", 名字)\n```\n运行以后就能看到结果。',
        "请打开 报告.终稿.docx 看一下。",
        "文件保存在 D:\\资料\\合同(新).pdf 里。",
        "“提高了”说的是差额，“提高到”说的是结果。",
        "不要把“已经”写成“己经”。",
        "债权人有权就质物优先受偿。",
    ],
)
def test_code_paths_examples_and_terms_stay(corrector, text):
    assert corrector.correct(text, protect=["质物"]).corrected == text
