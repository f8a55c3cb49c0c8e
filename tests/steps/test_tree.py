"""The format `same` writes the input's tree again, equal but for the edits."""

import gzip
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from zhupi.errors import InputError
from zhupi.gec.spec import CORRECT, CorrectFiles
from zhupi.steps.tree import Change, write_tree

WRONG = "他跑的很快。"
RIGHT = "他跑得很快。"
FILES = {
    "plain.txt": ("\ufeff@\r\n\r春天来了。\n@", "utf-8"),
    "gbk.txt": ("春天来了。\r\n@\r\n" * 20, "gb18030"),
    "wide.txt": ("\ufeff@\r\n", "utf-16-be"),
    "docs/_index.md": (f"# 标题\r\n\r\n@\r\n\r\n```\r\n{WRONG}\r\n```", "utf-8"),
    "docs/deep/film.srt": ("\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n@\r\n\r\n", "utf-16-le"),
    "table.csv": (f'\ufeff作文\r\nid;old;Text ;x\r\n007;{WRONG};"@";\r\n;;;\r\n1;"a\nb";@;{WRONG}', "utf-8"),
    "table.tsv": ('text\tnote\n@\t"so"\n', "utf-8"),
    "rows.jsonl": (
        f'\ufeff{{"a":{{"text":"{WRONG}"}},  "Text" :"@","n":1.50}}\n\n{{\n{{"text":"@"}}',
        "utf-8",
    ),
    "rows.json": (
        f'[\n 3, "{WRONG}",\n {{"b": [], "text": "@"}},{{"text":"春天来了。"}}, {{"text": "@"}}]',
        "utf-8",
    ),
    "one.json": ('{\n  "text": "@"\n}\n', "utf-8"),
    "empty.txt": ("", "utf-8"),
    "run.sh": (f"echo {WRONG}", "utf-8"),
}


def make_tree(folder, sentence):
    for name, (content, encoding) in FILES.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content.replace("@", sentence).encode(encoding))
    Path(folder, "escaped.jsonl").write_text(json.dumps({"text": sentence, "url": "a/b"}).replace("/", "\\/"))
    Path(folder, "packed.txt.gz").write_bytes(gzip.compress(f"{sentence}\r\n".encode()))
    Path(folder, "packed.csv.zst").write_bytes(
        pa.compress(f"text\n{sentence}".encode(), "zstd", asbytes=True)
    )
    Path(folder, "run.sh").chmod(0o755)


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {
        file.relative_to(folder).as_posix(): (pa.input_stream(str(file)).read(), file.stat().st_mode)
        for file in files
    }


@pytest.fixture
def same(zhupi, tiny_model):
    make_tree("in", WRONG)
    return "correct", "--model", tiny_model, "--output-format", "same"


def rewritten(name, *changes, **settings):
    settings = CorrectFiles(inputs=(name,), output="out", output_format="same", **settings)
    write_tree(CORRECT, settings, [Change(name, *change) for change in changes], overwrite=True)
    return Path("out", name)


def test_every_byte_but_the_edits_stays(zhupi, same, computed):
    make_tree("expected", RIGHT)
    assert zhupi(*same, "in", "-o", "out/").code == 3
    assert contents("out") == contents("expected")
    for folder in ("in", "expected"):
        Path(folder, "gbk.txt").unlink()
        Path(folder, "new.txt").write_text("春天来了。", encoding="utf-8")
    computed.clear()
    zhupi(*same, "in", "-o", "out/", "--overwrite")
    assert contents("out") == contents("expected") and computed == ["春天来了。"]


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        ("in/plain.txt", {"plain.txt"}),
        ("in/**/*.srt", {"docs/deep/film.srt"}),
        ("in/docs/deep in/one.json", {"docs/deep/film.srt", "one.json"}),
    ],
)
def test_paths_begin_at_the_folder_that_the_inputs_share(zhupi, same, inputs, names):
    assert zhupi(*same, *inputs.split(), "-o", "out").code == 0
    assert contents("out").keys() == names


def test_no_work_of_a_person_is_replaced(zhupi, refused, same):
    before = contents("in")
    assert "in" in refused(*same, "in", "-o", "in/", "--overwrite")
    assert "not part of a tree" in refused(*same, "in/plain.txt", "-o", "in/docs/", "--overwrite")
    assert "name a folder" in refused(*same, "in")
    assert "needs files" in refused(*same, "--text", WRONG, "-o", "out/")
    zhupi(*same, "in/docs", "-o", "out/")
    assert "pass --overwrite" in refused(*same, "in/docs", "-o", "out/")
    Path("out/_index.md").write_text("我改过了。", encoding="utf-8")
    assert "has been edited" in refused(*same, "in/docs", "-o", "out/", "--overwrite")
    assert contents("in") == before


def test_a_tree_inside_its_input_is_not_read_again(zhupi, same):
    for _ in range(2):
        zhupi(*same, "in/docs", "-o", "in/docs/out/", "--overwrite")
        assert contents("in/docs/out").keys() == {"_index.md", "deep/film.srt"}


def test_a_file_that_cannot_be_written_again_is_refused_before_the_model_runs(refused, same, computed):
    Path("in/old.para").write_text(f"1\t{WRONG}\t{RIGHT}\n", encoding="utf-8")
    assert "old.para" in refused(*same, "in", "-o", "out/") and not computed


@pytest.mark.parametrize(
    ("name", "before", "change", "after"),
    [
        ("a.csv", "text,n\n好吗,1\n", ("好吗", '好,"吗'), 'text,n\n"好,""吗",1\n'),
        (
            "a.csv",
            'text\n"""好""吗,\r\n呢"\n',
            ('"好"吗,\r\n呢', '"好"嘛，\r\n呢'),
            'text\n"""好""嘛，\r\n呢"\n',
        ),
        ("a.tsv", 'text\tn\n"好"吗\t1\n', ('"好"吗', '"好",嘛'), 'text\tn\n"好",嘛\t1\n'),
        (
            "a.jsonl",
            '{"text":"\\ud83d\\ude00\\/好\\n"}',
            ("😀/好\n", '😀/"坏\n'),
            '{"text":"\\ud83d\\ude00\\/\\"坏\\n"}',
        ),
        (
            "a.txt",
            "因为下雨，\r\n我没去。\r\n",
            ("因为下雨，\n我没去。", "因下雨，\n我没有去。"),
            "因下雨，\r\n我没有去。\r\n",
        ),
    ],
)
def test_a_text_is_spelt_as_its_file_needs(zhupi, name, before, change, after):
    Path(name).write_bytes(before.encode())
    assert rewritten(name, (0, *change), join_lines=True).read_bytes() == after.encode()


def test_a_changed_source_or_a_narrow_encoding_is_named(zhupi):
    Path("a.txt").write_bytes("好嗎\n".encode("cp950"))
    for change, message in [
        ((0, "好呢", "好"), "has changed"),
        ((1, "好嗎", "好"), "has lost rows"),
        ((0, "好嗎", "好吗"), "cannot hold"),
    ]:
        with pytest.raises(InputError, match=message):
            rewritten("a.txt", change, encoding="cp950")
    assert not Path("out").exists()


def test_parquet_keeps_its_schema_and_its_row_groups(zhupi):
    def table(texts):
        columns = {"n": pa.array([1, 2, 3], pa.int8()), "Text": pa.array(texts).dictionary_encode()}
        return pa.table(columns, metadata={"by": "me"})

    pq.write_table(table([WRONG, None, WRONG]), "a.parquet", row_group_size=2, compression="zstd")
    file = pq.ParquetFile(rewritten("a.parquet", (2, WRONG, RIGHT)))
    assert file.read().to_pylist() == table([WRONG, None, RIGHT]).to_pylist() and file.num_row_groups == 2
    assert file.schema_arrow.equals(pq.read_schema("a.parquet"), check_metadata=True)


def test_a_workbook_changes_only_in_its_edited_cells(zhupi):
    workbook = openpyxl.Workbook()
    workbook.active.append(["notes"])
    sheet = workbook.create_sheet("作文")
    bold = CellRichText("他跑", TextBlock(InlineFont(b=True), "的很"), "快。")
    for row in (["old", None, "text"], [WRONG, 1.5, WRONG], [], ["=1+1", None, None], [None, None, bold]):
        sheet.append(row)
    workbook.save("a.xlsx")
    written = rewritten("a.xlsx", (0, WRONG, RIGHT), (2, WRONG, "他跑得非常快。"))
    sheet = openpyxl.load_workbook(written, rich_text=True)["作文"]
    assert [cell.value for cell in sheet[2]] == [WRONG, 1.5, RIGHT] and sheet["A4"].value == "=1+1"
    assert list(map(str, sheet["C5"].value)) == ["他跑", "得非常", "快。"] and sheet["C5"].value[1].font.b
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile(written) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet2.xml"
        ]
