import bz2
import csv
import gzip
import io
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhupi.errors import EncodingError, InputError
from zhupi.formats.delimited import escape_formula, unescape_formula
from zhupi.formats.listing import list_files
from zhupi.formats.read import Reader
from zhupi.formats.text import read_text


@pytest.fixture
def read(tmp_path):
    def read(content, format, **options):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(Reader("text", **options).read(str(tmp_path / "in"), format))

    return read


def texts(rows):
    return [row.fields["text"] for row in rows]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("春天来了。", "utf-8-sig"),
        ("春天来了。", "gb18030"),
        ("春天來了。", "big5"),
        ("春天来了。", "utf-16"),
        ("春天来了。", "utf-16-le"),
        ("春天來了。", "utf-16-be"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_encodings(read, text, encoding, pack):
    assert texts(read(pack(f"{text}\r\n".encode(encoding)), "txt")) == [text]


def test_an_unclear_encoding_names_the_flag(read):
    with pytest.raises(InputError, match="--encoding"):
        read("春\n".encode("utf-16-le"), "txt")
    assert texts(read("春\n".encode("utf-16-le"), "txt", encoding="utf-16-le")) == ["春"]


def test_only_real_line_breaks_end_a_line(read):
    assert texts(read("甲\u2028乙\x85\f\n\n丙", "txt")) == ["甲\u2028乙\x85\f", "", "丙"]


def test_a_csv_from_excel_reads_like_a_clean_one(read):
    clean = read('id,text\n007,"甲，\n乙"\n2,丙\n', "csv")
    excel = read('\ufeff三年级作文;\r\n;\r\nid; Text \r\n007;"甲，\n乙"\r\n;\r\n\r\n2;丙', "csv")
    assert [row.fields for row in excel] == [row.fields for row in clean]
    assert clean[0].fields == {"id": "007", "text": "甲，\n乙"}


@pytest.mark.parametrize("content", ['id, text\n007, "甲,乙"\n', 'id,text,\n   \n007,"甲,乙",\n'])
def test_spaces_and_separators_that_typing_leaves(read, content):
    assert [row.fields for row in read(content, "csv")] == [{"id": "007", "text": "甲,乙"}]


def test_a_stray_quotation_mark_spoils_one_csv_row(read):
    rows = read('id,text\n1,"甲\n2,乙\n3,"丙"\n4,丁,戊\n5,己\n', "csv")
    assert [bool(row.error) for row in rows] == [True, False, False, True, False]
    assert texts(rows) == ['1,"甲', "乙", "丙", "4,丁,戊", "己"]
    assert rows[3].place.endswith("line 5")


def test_quotation_marks_in_plain_tsv_are_text(read):
    cells = ['"你好"', '"没有关上', "中间", '5"', '"好"他说']
    assert texts(read("id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells), "tsv")) == cells


@given(st.lists(st.text(',;\t"\n\r=+-@ 甲1', min_size=1), max_size=5), st.sampled_from(["csv", "tsv"]))
def test_any_cells_come_back_from_a_table_of_results(cells, format):
    buffer = io.StringIO()
    rows = [("row", "text", "error"), *(("1", escape_formula(cell), "") for cell in cells)]
    csv.writer(buffer, delimiter="," if format == "csv" else "\t").writerows(rows)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(buffer.getvalue().encode())
        assert texts(Reader("text").read(f"{folder}/in", format)) == cells


@pytest.mark.parametrize(
    ("cell", "escaped"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), ("-好", "'-好"), ("-1.5", "-1.5"), ("'-5", "'-5"), ("'好", "'好")],
)
def test_formulas_are_escaped_and_numbers_are_not(cell, escaped):
    assert (escape_formula(cell), unescape_formula(escaped)) == (escaped, cell)


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_another_programs_apostrophes_are_read_and_written_as_they_are(read, format):
    cells = ["'-5", "'-5分", "'=1+1", "''@a"]
    assert texts(read("\n".join(["text", *cells]), format)) == cells
    assert list(map(escape_formula, cells)) == cells


def test_a_header_of_many_empty_cells_gives_short_distinct_names(read):
    (row,) = read("text" + "," * 5000 + "\n甲" + ",x" * 5000, "csv")
    assert len(row.fields) == 5001 and max(map(len, row.fields)) < 10


def test_bad_json_lines_are_marked_one_by_one(read):
    deep = [f'{{"text": "甲", "a": {"[" * depth}{"]" * depth}}}' for depth in (63, 64, 100_000)]
    rows = read("\n".join(['{"text": "甲"}', '{"text": ', "", "[1]", *deep]), "jsonl")
    assert [(row.error or "")[:6] for row in rows] == ["", "not va", "not a ", "", "nested", "nested"]


@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_a_json_array(read, format):
    assert texts(read('[\n{"Text": "甲"},\n{"text": "乙"}\n]', format)) == ["甲", "乙"]


@pytest.mark.parametrize(
    ("format", "content"), [("csv", "id,essay\n1,甲\n"), ("jsonl", '{"id": 1, "essay": "甲"}')]
)
def test_an_unknown_column_lists_the_known(read, format, content):
    with pytest.raises(InputError, match=r"'id', 'essay'.*--column"):
        read(content, format)


def test_folders_globs_and_uris(tmp_path):
    for name in (
        "10.txt",
        "2.TXT",
        "sub/1.csv.gz",
        "sub/2.txt.bz2",
        ".hidden.txt",
        "_report.json",
        "photo.png",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    expected = ["2.TXT", "10.txt", "sub/1.csv.gz", "sub/2.txt.bz2"]
    assert list_files([str(tmp_path)]) == [str(tmp_path / name) for name in expected]
    assert list_files([tmp_path.as_uri()]) == [(tmp_path / name).as_uri() for name in expected]
    assert list_files([f"{tmp_path}/**/*.gz"]) == [str(tmp_path / expected[2])]


def test_a_data_row_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="no column 'text'"):
        read("id,kind,content\n1,title,甲\n2,text,乙\n3,text,丙\n", "csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café £5, 3 × 4", "utf-8"),
        ("馬丁·路德", "utf-8"),
        ("a", "ascii"),
        ('<meta charset="windows-1252">', "ascii"),
        ("我們今天坐港鐵去深水埗，再到鰂魚涌看一個朋友。", "big5hkscs"),
        ("馬丁‧路德在三點～五點之間來過我們的學校。", "cp950"),
    ],
)
def test_text_that_is_valid_in_several_encodings(read, text, encoding):
    assert texts(read(text.encode(encoding), "txt")) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("蜿蜒, wānyán, to wind", "gbk"),
        ("俞志鹏", "gbk"),
        ("郑爽", "gbk"),
        ("钱", "gbk"),
        ("联合 为何 联合国", "gbk"),
        ("English first. " * 300 + "我们去图书馆看书。", "gbk"),
        ("鄭穎 羅莉 謝敏", "cp950"),
        ("這本書在法國賣五€，比我們學校附近的書店便宜很多，所以我多買了兩本送給同學。", "cp950"),
        ("小猫在睡觉。", "utf-16-le"),
        ("Jack’s dog ran away.", "cp1252"),
    ],
    ids=lambda value: value[:9],
)
def test_an_unclear_encoding_is_refused_until_it_is_named(read, text, encoding):
    content = f"{text}\r\n".encode(encoding)
    with pytest.raises(EncodingError, match="--encoding"):
        read(content, "txt")
    assert texts(read(content, "txt", encoding=encoding)) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_encoding_named_for_one_file_does_not_garble_one_in_unicode(read, encoding):
    text = "我們明天去圖書館看書，然後一起回家。他說這個問題很難，可是大家都知道怎麼做。"
    assert texts(read(text.encode(encoding), "txt", encoding="gbk")) == [text]


@pytest.mark.parametrize(
    ("encoding", "mark"), [("utf-8", ""), ("utf-8-sig", "\ufeff"), ("utf-16", "\ufeff"), ("gbk", "")]
)
def test_a_whole_text_keeps_its_line_ends_and_on_request_its_mark(tmp_path, encoding, mark):
    text = "春天来了。\r\n我们去公园。\n"
    (tmp_path / "in").write_bytes(text.encode(encoding))
    assert read_text(str(tmp_path / "in"))[0] == text
    whole, found = read_text(str(tmp_path / "in"), keep_mark=True)
    assert (whole, whole.encode(found)) == (mark + text, text.encode(encoding))


def test_a_damaged_parquet_page_is_refused(read):
    pq.write_table(pa.table({"text": ["甲乙丙"]}), file := io.BytesIO(), write_page_checksum=True)
    with pytest.raises(InputError, match=r"not readable as Parquet.*CRC"):
        read(file.getvalue().replace("乙".encode(), "丁".encode(), 1), "parquet")


@pytest.mark.parametrize("is_repeated", [True, False])
def test_parquet_with_large_cells_is_read_in_bounded_memory(tmp_path, is_repeated):
    cells = [f"{0 if is_repeated else number:0100000}" for number in range(600)]
    options = {"use_dictionary": is_repeated, "write_batch_size": 8}
    pq.write_table(pa.table({"text": ["好"] * len(cells), "page": cells}), tmp_path / "in", **options)
    before, rows = pa.total_allocated_bytes(), Reader("text").read(str(tmp_path / "in"), "parquet")
    for cell, row in zip(cells, rows, strict=True):
        assert row.fields["page"] == cell and pa.total_allocated_bytes() - before < 30 << 20


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("length", range(8, 12))
def test_utf16_whose_bytes_look_like_english(read, encoding, length):
    # Both bytes of 天 can pass for ASCII, and one byte of 高 for half a surrogate pair.
    lines = [f"们{'天' * length}们很高兴，还有{number}个人。" for number in range(20)]
    assert texts(read("\n".join(lines).encode(encoding), "txt")) == lines


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5"])
def test_a_bad_byte_far_into_a_file_spoils_its_own_line(read, encoding):
    line = "今天天色很好，所以他和朋友一起去山上玩。"
    good = f"{line}\n".encode(encoding)
    assert texts(read(good * 6000 + b"\xff\n" + good, "txt")) == [*[line] * 6000, "\udcff", line]
