"""No command replaces a file whose rows it has not read."""

import shutil
from pathlib import Path

import pytest

from zhupi.gec.corrector import CorrectStage

TEXTS = {"d/a.txt": "他跑的很快。\n", "d/b.txt": "春天来了。\n", "terms.txt": "春天\t夏天\n"}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def correct(zhupi, tiny_model):
    Path("d").mkdir()
    for name, text in TEXTS.items():
        Path(name).write_text(text, encoding="utf-8")
    Path("link.txt").symlink_to("d/a.txt")
    Path("linked").symlink_to("d")
    Path("links").mkdir()
    Path("links/c.txt").symlink_to("../d/a.txt")
    return "correct", "--model", tiny_model, "--overwrite"


@pytest.mark.parametrize(
    "arguments",
    [
        "d -o d/a.txt",
        "d/*.txt -o d/a.txt",
        "**/?.txt -o ./d/../d/a.txt",
        "d -o link.txt",
        "linked -o d/a.txt",
        "links -o d/a.txt",
        "d/b.txt --protect terms.txt -o terms.txt",
        "--text 你好 --replace terms.txt -o terms.txt",
    ],
)
def test_an_input_that_would_be_lost_is_refused(refused, correct, arguments):
    before = contents()
    assert "input" in refused(*correct, *arguments.split())
    assert contents() == before


def test_a_file_uri_is_the_same_place_as_its_path(refused, correct):
    assert "among the inputs" in refused(*correct, "d", "-o", Path("d/a.txt").absolute().as_uri())


def test_a_models_file_is_no_output(refused, correct, tiny_model):
    shutil.copytree(tiny_model, "model")
    arguments = "--model", "model", "--output-format", "txt", "-o", "model/config.json"
    assert "is also the input" in refused("correct", "d", *arguments, "--overwrite")


@pytest.mark.parametrize("given", ["d", "d/*"])
def test_its_own_earlier_result_is_replaced_and_not_read_until_it_is_edited(zhupi, refused, correct, given):
    for _ in range(2):
        assert zhupi(*correct, given, "-o", "d/out.txt").code == 0
        assert Path("d/out.txt").read_text("utf-8") == "他跑得很快。\n春天来了。\n"
    Path("d/out.txt").write_text("我的笔记\n", encoding="utf-8")
    assert "among the inputs" in refused(*correct, given, "-o", "d/out.txt")


def test_a_file_that_is_read_may_be_corrected_in_place(zhupi, correct):
    assert zhupi(*correct, "d/a.txt", "-o", "link.txt").code == 0
    assert Path("d/a.txt").read_text("utf-8") == "他跑得很快。\n"


def test_shards_are_replaced_only_if_all_were_read(zhupi, refused, correct):
    zhupi(*correct, "d", "-o", "all/shards/")
    first, second = "all/shards/part-00000.parquet", "all/shards/part-00001.parquet"
    shutil.copy(first, second)
    before = contents()
    for given in (first, "all/shards/*0.parquet", "all"):
        assert "input" in refused(*correct, given, "-o", "all/shards/")
    assert contents() == before
    assert "4 rows" in zhupi(*correct, first, second, "-o", "all/shards/").err
    assert "4 rows" in zhupi(*correct, "all/shards", "-o", "all/shards/").err


@pytest.mark.parametrize(
    "command",
    [
        "m2 a.csv -o a.csv",
        "score gec --ref a.csv --hyp b.csv --per-sentence b.csv",
        "score gec --ref a.csv --hyp a.csv --compare b.csv --per-sentence b.csv",
        "compare export --ref a.csv --hyp b.csv -o b.csv",
        "choose a.csv --first 1 -o a.csv",
        "convert model/weights.th -o model",
    ],
)
def test_other_commands_keep_their_inputs(refused, command):
    Path("model").mkdir()
    for name in ("a.csv", "b.csv", "model/weights.th", "model/zhupi.json"):
        Path(name).write_text("source,target\n好,好\n", encoding="utf-8")
    assert "would be lost" in refused(*command.split(), "--overwrite")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-o d/a.txt --overwrite", "has changed during the run"), ("-o new.txt", "exists; pass --overwrite")],
)
def test_a_file_that_is_saved_during_the_run_stays(refused, correct, monkeypatch, arguments, message):
    output, load = Path(arguments.split()[1]), CorrectStage.load

    def load_while_somebody_saves(stage):
        output.write_text("刚写的一句话，还没有人读过。\n", encoding="utf-8")
        return load(stage)

    monkeypatch.setattr(CorrectStage, "load", load_while_somebody_saves)
    assert message in refused(*correct[:-1], "d/a.txt", *arguments.split())
    assert output.read_text("utf-8").startswith("刚写的")
