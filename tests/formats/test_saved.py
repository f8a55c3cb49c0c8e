"""One content, in every way that people save it, and the limits on packed files."""

import bz2
import csv
import gzip
import io
import json
import tempfile
import tracemalloc
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from zhupi.errors import InputError
from zhupi.formats.read import Reader
from zhupi.formats.text import read_lines

CASES = Path(__file__).parents[1] / "cases/files"


def save_workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def save_delimited(path, rows, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    Path(path).write_bytes(buffer.getvalue().encode(encoding))


def fields(path, format):
    return [row.fields for row in Reader("text").read(str(path), format)]


@given(
    texts=st.lists(
        st.text('天,;"\n 7', max_size=6).map("今天很好{}，所以他和朋友一起去山上玩。".format),
        min_size=1,
        max_size=4,
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "big5", "xlsx"]),
    delimiter=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from([[], [["作文"], []]]),
    name=st.sampled_from(["text", " Text ", "TEXT"]),
)
def test_a_table_reads_alike_however_it_was_saved(texts, encoding, delimiter, newline, title, name):
    rows = [*title, ["id", name], *(row for text in texts for row in (["007", text], ["", ""]))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in")
        if encoding == "xlsx":
            save_workbook(path, one=rows)
        else:
            save_delimited(path, rows, encoding, delimiter=delimiter, lineterminator=newline)
        found = fields(path, "xlsx" if encoding == "xlsx" else "csv")
    assert found == [{"id": "007", "text": text} for text in texts]


def test_a_workbooks_cells_and_sheets(tmp_path, caplog):
    path, day = tmp_path / "in.xlsx", datetime(2026, 3, 1)
    one = [
        ["id", "text", "day"],
        [7, "甲_x000D_", day],
        [0.1 + 0.2, True, None, "aside"],
        [1, "=A1"],
        ["#N/A", "丁"],
    ]
    book = save_workbook(path, notes=[["read me"]], one=one, two=[["Text"], ["乙"]], old=[["text"], ["丙"]])
    book["one"]["A2"].number_format, book["old"].sheet_state = "000", "hidden"
    book.save(path)
    first, second, unsaved, failed, last = Reader("text").read(str(path), "xlsx")
    assert first.fields == {"id": "007", "text": "甲\r", "day": "2026-03-01"}
    assert second.fields == {"id": "0.3", "text": "TRUE", "day": "", "column 4": "aside"}
    assert "formula" in unsaved.error and unsaved.place.endswith("sheet one, row 4")
    assert failed.fields == {"id": "#N/A", "text": "丁", "day": ""}
    assert last.fields == {"text": "乙"} and "sheet notes" in caplog.text and "sheet old" in caplog.text


def test_a_workbook_whose_styles_are_odd_and_whose_table_is_not_at_a1(tmp_path):
    assert fields(CASES / "emptyfill.xlsx", "xlsx")[0] == {"id": "1", "text": "他跑的很快。"}
    book = save_workbook(tmp_path / "in", one=[[], [None, None, "text", "id"], [None, None, "甲", 7]])
    book["one"]["D3"].number_format = "000"
    book.save(tmp_path / "in")
    (row,) = Reader("text").read(str(tmp_path / "in"), "xlsx")
    assert row.fields == {"text": "甲", "id": "007"} and row.place.endswith("row 3")


def test_cells_far_outside_the_table_are_read_in_their_places(tmp_path):
    assert fields(CASES / "stray-cell.xlsx", "xlsx") == [{"id": "1", "text": "他跑的很快。"}]
    book = save_workbook(tmp_path / "in", one=[["id", None, "text"], [7, None, "甲"]])
    book["one"].cell(2, 16_384, "aside")
    book["one"].cell(500_000, 1, "#N/A")
    book["one"].cell(500_000, 3, "乙")
    book.save(tmp_path / "in")
    first, last = Reader("text").read(str(tmp_path / "in"), "xlsx")
    assert first.fields == {"id": "7", "text": "甲", "column 16384": "aside"}
    assert last.fields == {"id": "#N/A", "text": "乙"} and last.place.endswith("row 500000")


def test_scattered_values_are_read_from_xlsx_and_named_in_ods(tmp_path):
    book = save_workbook(tmp_path / "in", one=[["text"]])
    for number in range(2, 4001):
        book["one"].cell(number, number, " ")
    book["one"]["A4000"] = "甲"
    book.save(tmp_path / "in")
    assert fields(tmp_path / "in", "xlsx") == [{"text": "甲", "column 4000": " "}]
    with pytest.raises(InputError, match=r"sheet Sheet: .* the cell XFD5000"):
        fields(CASES / "stray-cell.ods", "xlsx")


def rewrite_parts(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in content for content in parts.values())
        parts = {name: content.replace(old, new) for name, content in parts.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


STRICT = [
    ("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
    ("schemas.openxmlformats.org/officeDocument/2006/rel", "purl.oclc.org/ooxml/officeDocument/rel"),
]


@pytest.mark.parametrize(
    "replacements",
    [
        STRICT,
        [("<workbookView ", '<workbookView WindowWidth="1" ')],
        [("<pageMargins ", '<pageMargins gutter="x" ')],
        [('ref="A1:B2"', 'ref="A1"')],
        [(' r="A2"', ""), (' r="B2"', ""), (' r="2"', "")],
        [("<t>ab</t>", '<r><rPr><family val="34"/></rPr><t>a</t></r><r><t>b</t></r><rPh><t>c</t></rPh>')],
        [("<t>ab</t>", "<t>_x0061_b</t>")],
        [('numFmtId="14"', 'numFmtId="31"')],
    ],
)
def test_a_workbook_reads_alike_whichever_program_wrote_it(tmp_path, replacements):
    book = save_workbook(tmp_path / "in", one=[["text", "day"], ["ab", datetime(2026, 3, 1)]])
    book["one"]["B2"].number_format = "mm-dd-yy"
    book.save(tmp_path / "in")
    rewrite_parts(tmp_path / "in", *replacements)
    assert fields(tmp_path / "in", "xlsx") == [{"text": "ab", "day": "2026-03-01"}]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (46082.5, "yyyy-mm-dd h:mm", "2026-03-01 12:00:00"),
        (0.75, "h:mm", "18:00:00"),
        (1.5, "[h]:mm:ss", "1 day, 12:00:00"),
        (13800138000, "yyyy-mm-dd", "13800138000"),
        (0.5, "0%", "0.5"),
        (-7, "000", "-7"),
        ("_x005F_x000D_", "@", "_x000D_"),
        ("_xD83D__xDE00_", "@", "😀"),
    ],
)
def test_a_cell_becomes_text(tmp_path, value, number_format, text):
    book = save_workbook(tmp_path / "in", one=[["text"], [value]])
    book["one"]["A2"].number_format = number_format
    book.save(tmp_path / "in")
    assert fields(tmp_path / "in", "xlsx") == [{"text": text}]


@pytest.mark.parametrize(
    "damage", [("</sheetData>", ""), ("<v>7</v>", "<v>x</v>"), ("sheet1.xml", "lost.xml"), (' Id="', ' No="')]
)
def test_a_damaged_workbook_is_refused(tmp_path, damage):
    save_workbook(tmp_path / "in", one=[["text"], [7]])
    rewrite_parts(tmp_path / "in", damage)
    with pytest.raises(InputError, match="not readable as a workbook"):
        fields(tmp_path / "in", "xlsx")


@pytest.mark.parametrize(("format", "named"), [("xlsx", "'essay'.*--column"), ("csv", "end in .xlsx")])
def test_a_workbook_that_cannot_be_used_says_why(tmp_path, format, named):
    save_workbook(tmp_path / "in", one=[["essay"], ["甲"]])
    with pytest.raises(InputError, match=named):
        fields(tmp_path / "in", format)


@pytest.mark.parametrize("name", ["in.XLSX", "in.csv", "in.json"])
def test_every_command_takes_a_table(zhupi, tiny_model, rated, cogen, name):
    record = {"Text ": "他跑的很快。", "Target": "他跑得很快。"}
    record |= dict(zip(("obs1", "obs2", "hyp1", "hyp2"), cogen.learnt[0], strict=False))
    Path("clean.jsonl").write_text(json.dumps({key.strip().lower(): value for key, value in record.items()}))
    rows = [["title"], list(record), list(record.values())]
    save_workbook("in.XLSX", one=rows)
    save_delimited("in.csv", rows, "gb18030", delimiter=";")
    Path("in.json").write_text(json.dumps([record], indent=1))
    for command in (["correct", "--model", tiny_model], ["explain", *cogen.flags], ["m2"]):
        assert zhupi(*command, name).out == zhupi(*command, "clean.jsonl").out != ""
    assert json.loads(zhupi("complexity", "--model", rated / "model", name).out)["words"][0]["word"] == "他"
    assert zhupi("correct", "--model", tiny_model, name, "-o", "out.csv").code == 0
    score = json.loads(zhupi("score", "gec", "--ref", name, "--hyp", "out.csv", "--json").out)
    assert (score["tp"], score["fp"], score["fn"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("pack", "filler", "named"),
    [
        (gzip.compress, b"\n", "gzip file unpacks to over the limit of 2 MiB"),
        (lambda data: bz2.compress(data[: 4 << 20], 1), b"\n", "bzip2 file unpacks"),
        (bytes, b"a", "line 1: is over the limit of 2,097,152 characters"),
    ],
)
def test_a_bomb_is_refused_before_its_first_line_and_its_memory(tmp_path, monkeypatch, pack, filler, named):
    monkeypatch.setenv("ZHUPI_MAX_UNPACKED_MIB", "2")
    (tmp_path / "in").write_bytes(pack(filler * (50 << 20)))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"{named}.*ZHUPI_MAX_UNPACKED_MIB"):
            next(read_lines(tmp_path / "in"))
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


def test_an_ordinary_gzip_file_may_be_larger_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUPI_MAX_UNPACKED_MIB", "2")
    lines = [f"{number:099}\n" for number in range(50_000)]
    (tmp_path / "in").write_bytes(gzip.compress("".join(lines).encode(), compresslevel=0))
    assert list(read_lines(tmp_path / "in")) == lines


def test_a_title_as_wide_as_the_header_is_named(tmp_path):
    save_delimited(tmp_path / "in", [["班级", "二班"], ["id", "text"], ["1", "甲"]])
    with pytest.raises(InputError, match="if row 2 is the header"):
        fields(tmp_path / "in", "csv")


@pytest.mark.parametrize("name", ["both.csv", "both.jsonl"])
def test_predictions_and_references_in_one_file_keep_apart(zhupi, name):
    record = {"source": "我很高心", "target": "我很高兴", "Target 2": "我很开心", "prediction": "我很开心了"}
    save_delimited("both.csv", [record, record.values()])
    Path("both.jsonl").write_text(json.dumps(record))
    score = json.loads(zhupi("score", "gec", "--ref", name, "--hyp", name, "--json").out)
    assert (score["tp"], score["fp"], score["fn"]) == (1, 1, 0)


def test_a_table_of_pairs_needs_a_target(refused):
    save_delimited("in.csv", [["source", "answer"], ["甲", "乙"]])
    assert "`target`" in refused("m2", "in.csv")
