import json

import pytest

from zhupi.errors import InputError
from zhupi.gec.data.corpora import read_corpus


@pytest.fixture
def read(tmp_path):
    def read(content, format, **options):
        (tmp_path / "corpus").write_text(content, encoding="utf-8")
        return [(e.source, *e.targets) for e in read_corpus(tmp_path / "corpus", format, **options)]

    return read


@pytest.mark.parametrize(
    ("format", "content", "rows"),
    [
        ("mucgec", "1\t甲\t乙\t丙\n2\t丁\n", [("甲", "乙", "丙"), ("丁",)]),
        ("nlpcc", "1\t2\t甲\t乙\t丙\n2\t0\t丁\n", [("甲", "乙", "丙"), ("丁", "丁")]),
        ("mcscset", "甲\t乙\r\n", [("甲", "乙")]),
        ("pairs", "\ufeff甲\t乙\n\n丙\t丁", [("甲", "乙"), ("丙", "丁")]),
        ("jsonl", '{"source": "甲", "target": ["乙", "丙"]}\n', [("甲", "乙", "丙")]),
        (
            "cged",
            '<DOC>\n<TEXT id="1">\n甲&amp;\n</TEXT>\n<CORRECTION>\n乙\n</CORRECTION>\n',
            [("甲&", "乙")],
        ),
    ],
)
def test_published_formats(read, format, content, rows):
    assert read(content, format) == rows


@pytest.mark.parametrize(
    ("operation", "targets"),
    [
        ({"Switch": [0, 2, 1, 3]}, ["甲丙乙丁"]),
        ({"Delete": [3]}, ["甲乙丙"]),
        ({"Insert": [{"pos": -1, "tag": "INS_1", "label": "子"}]}, ["子甲乙丙丁"]),
        (
            {"Insert": [{"pos": 1, "tag": "INS_职业", "label": ["职 业", "丑"]}]},
            ["甲乙职业丙丁", "甲乙丑丙丁"],
        ),
        ({"Modify": [{"pos": 1, "tag": "MOD_2+DEL_1", "label": "子"}]}, ["甲子丁"]),
        ({"Modify": [{"pos": 1, "tag": "INS_2", "label": "子丑"}]}, ["甲乙子丑丙丁"]),
        ({"Switch": [2, 3, 0, 1], "Delete": [0]}, ["丁甲乙"]),
    ],
)
def test_fcgec_operations(read, operation, targets):
    entry = {"sentence": "甲乙丙丁", "error_flag": 1, "operation": json.dumps([operation])}
    assert read(json.dumps({"a1": entry}), "fcgec") == [("甲乙丙丁", *targets)]


def test_aligned_files_must_be_of_one_length(read, tmp_path):
    (tmp_path / "right").write_text("乙\n", encoding="utf-8")
    assert read("甲\n", "sighan", targets=tmp_path / "right") == [("甲", "乙")]
    with pytest.raises(InputError, match="line 2"):
        read("甲\n丙\n", "sighan", targets=tmp_path / "right")


@pytest.mark.parametrize("format", ["mucgec", "nlpcc", "pairs", "jsonl", "fcgec", "cged", "squad"])
def test_a_file_of_another_format_is_refused(read, format):
    with pytest.raises(InputError, match="corpus"):
        read("只是一句话。\n", format)


@pytest.mark.parametrize(
    ("path", "format", "rows"),
    [
        ("gec/mucgec/MuCGEC_dev.txt", "mucgec", 1137),
        ("gec/mcscset/valid.txt", "mcscset", 19652),
        ("gec/cged/CGED16_TrainingData.zip", "cged", 10072 + 10693),
        ("clean-zh/zh_gsdsimp-ud-dev.conllu", "conllu", 500),
    ],
)
def test_real_corpora_are_read_whole(data, path, format, rows):
    assert sum(1 for _ in read_corpus(data / path, format)) == rows
