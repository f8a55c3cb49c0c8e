import csv
import json

import pytest
from openpyxl import Workbook

from tests.tiny import ROOT
from zhupi.errors import InputError
from zhupi.gec.data.corpora import is_line_based, parse_lines
from zhupi.gec.data.pair_files import PairFile
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.files import read_pairs
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.settings import Corpus

CASES = ROOT / "tests/cases/files"
PAIRS = [
    ("他跑的很快,对吗?", "他跑得很快,对吗?"),
    ('她说"我买了一个书"。', '她说"我买了一本书"。'),
    ("春天来了。", "春天来了。"),
]
SWAPPED = [pair[::-1] for pair in PAIRS]


def lines(rows, delimiter="\t", quoted=False):
    cells = (['"' + c.replace('"', '""') + '"' if quoted else c for c in row] for row in rows)
    return "".join(delimiter.join(row) + "\r\n" for row in cells)


def records(source, target):
    return [{source: wrong, target: right} for wrong, right in PAIRS]


def read(folder, name, content, encoded_as="utf-8", **options):
    path = folder / name
    if isinstance(content, str):
        path.write_bytes(content.encode(encoded_as))
    else:
        book = Workbook()
        for row in content:
            book.active.append(row)
        book.save(path)
    return [(e.source, *e.targets) for e in PairFile(path=str(path), **options).read()]


LAYOUTS = {
    "plain.tsv": lines(PAIRS),
    "no-extension": lines(PAIRS) + "\n\t\n",
    "quoted.tsv": lines(PAIRS, quoted=True),
    "header.txt": lines([("Source", "Target"), *PAIRS]),
    "plain.csv": lines(PAIRS, ",", quoted=True),
    "semicolons.csv": lines(PAIRS, ";"),
    "title.csv": "病句\n" + lines([("修改后", "原句"), *SWAPPED], ",", quoted=True),
    "origin.csv": lines([("source", "text", "corrected"), *(("作文", *p) for p in PAIRS)], ",", quoted=True),
    "notes.tsv": lines(("王小明", *pair, "注意用词的问题") for pair in PAIRS),
    "plain.xlsx": [(number, *pair) for number, pair in enumerate(PAIRS)],
    "header.xlsx": [("病句",), (), ("序号", "correct", "wrong"), *((1, *pair) for pair in SWAPPED)],
    "names.jsonl": "\n".join(map(json.dumps, records("src", "tgt"))),
    "lines.txt": "\n".join(map(json.dumps, records("source", "target"))),
    "array.json": json.dumps(records("original_text", "correct_text"), indent=1),
    "mucgec.txt": lines((str(number), *pair) for number, pair in enumerate(PAIRS)),
    "nlpcc.txt": lines([("1", "1", *PAIRS[0]), ("2", "1", *PAIRS[1]), ("3", "0", PAIRS[2][0])]),
    "cged.xml": "".join(f"<DOC><TEXT>{s}</TEXT><CORRECTION>{t}</CORRECTION></DOC>\n" for s, t in PAIRS),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_pairs(tmp_path, name):
    assert read(tmp_path, name, LAYOUTS[name]) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_the_encoding_is_detected(tmp_path, encoding):
    assert read(tmp_path, "pairs.csv", LAYOUTS["plain.csv"], encoding) == PAIRS


def test_further_references_are_kept(tmp_path):
    rows = [("1", *PAIRS[0], "他跑得真快,对吗?"), ("2", *PAIRS[1]), ("3", "春天来了。", "没有错误")]
    assert read(tmp_path, "dev.txt", lines(rows)) == [row[1:] for row in rows]


def test_m2_fcgec_and_two_aligned_files(tmp_path):
    pair, edit = ("他跑的很快", "他跑得很快"), "A 2 3|||S|||得|||REQUIRED|||-NONE-|||0"
    assert read(tmp_path, "gold.m2", f"S 他 跑 的 很 快\n{edit}\n") == [pair]
    operation = json.dumps([{"Modify": [{"pos": 2, "tag": "MOD_1", "label": "得"}]}])
    fcgec = {"a1": {"sentence": pair[0], "error_flag": 1, "error_type": "IWC", "operation": operation}}
    assert read(tmp_path, "train.json", json.dumps(fcgec, indent=2)) == [pair]
    (tmp_path / "train.tgt").write_text(pair[1], encoding="utf-8")
    assert read(tmp_path, "train.src", pair[0], targets=str(tmp_path / "train.tgt")) == [pair]


@pytest.mark.parametrize("column", [None, ("2", "3")])
def test_a_numbered_row_is_no_header(tmp_path, column):
    pairs = [("壶复周伟癌", "胸腔周围癌"), *PAIRS]
    table = lines([(str(number), *pair) for number, pair in enumerate(pairs, 1)])
    assert read(tmp_path, "pairs.para", table, column=column) == pairs


@pytest.mark.parametrize("header", [("老师改的", "学生写的"), ("批改后句子", "批改前句子"), ("gold", "raw")])
def test_unknown_column_names_are_not_guessed(tmp_path, header):
    table = lines([header, *SWAPPED])
    with pytest.raises(InputError, match=f"cannot tell which of the columns '{header[0]}' .*--column"):
        read(tmp_path, "pairs.tsv", table)
    assert read(tmp_path, "pairs.tsv", table, column=header[::-1]) == PAIRS
    assert read(tmp_path, "pairs.tsv", table, column=("2", "1")) == PAIRS
    with pytest.raises(InputError, match="does not go with --input-format"):
        read(tmp_path, "pairs.tsv", table, column=("2", "1"), format="pairs")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("one.txt", "他跑的很快。\n春天来了。\n", "found no column of Chinese sentences"),
        ("other.csv", "source,notes\n他跑的很快。,好\n", "has no column of corrections"),
        ("commas.csv", lines([PAIRS[2], PAIRS[2], PAIRS[0]], ","), "line 3: 4 cells, where most rows have 2"),
        ("broken.jsonl", LAYOUTS["lines.txt"] + "\n{", "line 4: not valid JSON"),
        ("comment.jsonl", "# pairs\n" + LAYOUTS["lines.txt"], "line 1: not valid JSON"),
        ("blank.csv", "原句,正确\n,否\n", "'正确' is unlike the sentences under '原句'"),
        ("number.jsonl", '{"source": 7, "target": "七"}', "line 1: the sentence and its correction must be"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def by_scorer(path):
    return [(each.text, *each.targets()) for each in read_pairs(path, Annotator(find_tables(None)))]


def by_pipeline(path):
    return [(each.source, *each.targets) for each in Corpus(path=str(path), format="pairs").read()]


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "cged.xml"])
def test_a_pipeline_and_the_scorer_read_what_finetune_reads(tmp_path, name):
    read(tmp_path, name, LAYOUTS[name])
    assert by_pipeline(tmp_path / name) == by_scorer(tmp_path / name) == PAIRS


@pytest.mark.parametrize("name", ["output", "ticks", "citation"])
def test_only_the_correction_is_read_of_a_table_with_further_columns(name):
    path = CASES / f"pairs-with-{name}.csv"
    _, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    found = [(each.source, *each.targets) for each in PairFile(path=str(path)).read()]
    assert found == by_pipeline(path) == [tuple(row[:2]) for row in rows]


@pytest.mark.parametrize(
    "header", [("text", "corrected", "reference"), ("source", "gold", "output"), ("原句", "修改后", "改正")]
)
def test_two_columns_that_could_be_the_correction_are_named(tmp_path, header):
    table = lines([header, *((wrong, right, wrong + "啊") for wrong, right in PAIRS)])
    message = f"'{header[1]}' and '{header[2]}' could each .*--column"
    with pytest.raises(InputError, match=message):
        read(tmp_path, "pairs.tsv", table)
    for other in (by_pipeline, by_scorer):
        with pytest.raises(InputError, match=message):
            other(tmp_path / "pairs.tsv")
    assert read(tmp_path, "pairs.tsv", table, column=header[:2]) == PAIRS
    corpus = Corpus(path=str(tmp_path / "pairs.tsv"), format="pairs", column=header[:2])
    assert [(each.source, *each.targets) for each in corpus.read()] == PAIRS


@pytest.mark.parametrize("header", [[], [("原句", "正确")], [("source", "target")]])
def test_ticks_alone_are_no_corrections(tmp_path, header):
    with pytest.raises(InputError, match="no column of"):
        read(tmp_path, "pairs.tsv", lines([*header, *((wrong, "否") for wrong, _ in PAIRS)]))


def test_a_correction_beside_zhupis_own_result_is_read_instead_of_it(tmp_path):
    rows = [{"text": wrong, "修改后": right, "corrected": wrong, "edits": []} for wrong, right in PAIRS]
    assert read(tmp_path, "out.jsonl", "\n".join(map(json.dumps, rows))) == PAIRS


@pytest.mark.parametrize(
    ("name", "is_plain"),
    [
        ("plain.tsv", True),
        ("quoted.tsv", True),
        ("names.jsonl", True),
        ("header.txt", False),
        ("notes.tsv", False),
    ],
)
def test_only_a_file_whose_lines_stand_alone_is_read_in_parts(tmp_path, name, is_plain):
    read(tmp_path, name, LAYOUTS[name])
    assert is_line_based(str(tmp_path / name), "pairs", None) == is_plain
    if is_plain:
        rest = parse_lines(LAYOUTS[name].splitlines()[1:], name, "pairs", first_line=2)
        assert [(each.source, *each.targets) for each in rest] == PAIRS[1:]
