"""What is written in a format is read back the same, and a file written back keeps all but its edits."""

import itertools
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from zhupi.formats.delimited import unescape_formula
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, result_record
from zhupi.formats.write import Layout, Writer
from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.prose.plain_text import read_markdown
from zhupi.storage.location import Location

SCHEMA = pa.schema({"row": pa.int64(), "text": pa.string(), "corrected": pa.string(), "error": pa.string()})
LAYOUT = Layout(["text"], "corrected", SCHEMA, keeps_frames=True)
PIECES = [*"他跑的。a07 ,;\"'=+-@\\{}[]<>&#*`é😀\u3000\x85\u2028\ufeff", "NaN", "null", "\\N", "-->"]
quick = settings(max_examples=40)


def texts(*more, min_size=0):
    return st.lists(st.sampled_from([*PIECES, *more]), min_size=min_size, max_size=6).map("".join)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def write(path, format, rows, results):
    """Writes one part for each row, as shards are joined."""
    writer = Writer(str(path), format)
    parts = []
    for number, (row, result) in enumerate(zip(rows, results, strict=True)):
        record = result_record(number, row.fields, {"corrected": result, "error": None})
        part = path.with_name(f"part-{number}")
        part.write_bytes(writer.encode([record], LAYOUT, [row]))
        parts.append(Location(str(part)))
    writer.join(parts, LAYOUT)
    return str(path)


def write_pairs(path, format, pairs):
    rows = [Row({"text": source}, "here") for source, _ in pairs]
    return write(path, format, rows, [result for _, result in pairs])


ANY_TEXT = texts("\n", "\r", "\t", "\x0c", "\x1a")


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "parquet"])
@quick
@given(pairs=st.lists(st.tuples(ANY_TEXT, ANY_TEXT), max_size=4), packing=st.sampled_from(["", ".gz"]))
@example(pairs=[("'好", "''@a"), ("=1", "'-5")], packing="")
def test_a_table_of_results_comes_back(format, pairs, packing):
    if format in ("csv", "tsv"):
        # A cell that another program has escaped is written as it is, and so passes for one of ours.
        assume(all(unescape_formula(cell) == cell for pair in pairs for cell in pair))
    with scratch() as folder:
        name = "out.parquet" if format == "parquet" else f"out.{format}{packing}"
        rows = list(Reader("text", "utf-8").read(write_pairs(folder / name, format, pairs), format))
    assert [(row.fields["text"], row.fields["corrected"]) for row in rows] == pairs
    assert [int(row.fields["row"]) for row in rows] == list(range(len(pairs)))
    assert not any(row.error or row.fields["error"] for row in rows)


@quick
@given(st.lists(texts("\t", "\x0c", "\x1a"), max_size=4))
def test_lines_come_back(lines):
    lines = ["他跑的很快。", *lines]
    with scratch() as folder:
        path = write_pairs(folder / "out.txt", "txt", [("", line) for line in lines])
        assert [row.fields["text"] for row in Reader("text").read(path, "txt")] == lines


SENTENCES = texts().map("他{}。".format)


@quick
@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=4))
def test_predictions_come_back_from_para(pairs):
    with scratch() as folder:
        examples = list(read_corpus(write_pairs(folder / "out.para", "para", pairs), "mucgec"))
    assert [(each.source, *each.targets) for each in examples] == pairs
    assert [each.id for each in examples] == [str(number + 1) for number in range(len(pairs))]


def subtitles(format, cues):
    """A file in which each of `cues`, a list of lines, is shown for a second."""
    blocks = []
    for second, lines in enumerate(cues):
        if format == "ass":
            text = "\\N".join(lines)
            blocks.append(f"Dialogue: 0,0:00:0{second}.00,0:00:0{second}.90,Default,,0,0,0,,{text}\n")
        else:
            point = "," if format == "srt" else "."
            times = f"00:00:0{second}{point}000 --> 00:00:0{second}{point}900"
            blocks.append("\n".join([str(second + 1), times, *lines, "\n"]))
    heading = {"srt": "", "vtt": "WEBVTT\n\n", "ass": "[Script Info]\nTitle: 的\n\n[Events]\n"}[format]
    return heading + "".join(blocks)


def with_line_ends(content, ends):
    following = itertools.cycle(ends)
    return re.sub("\n", lambda _: next(following), content)


LINE_ENDS = st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r\n"]])
CUE_LINES = texts("<i>", "</i>", "{\\an8}", "\t", min_size=1).filter(
    lambda line: line.strip() and "-->" not in line
)


@pytest.mark.parametrize("format", ["srt", "vtt", "ass"])
@quick
@given(
    cues=st.lists(st.lists(CUE_LINES, min_size=1, max_size=2), min_size=1, max_size=3),
    ends=LINE_ENDS,
    mark=st.sampled_from(["", "\ufeff"]),
)
@example(cues=[["他", "2026"]], ends=["\n"], mark="")
def test_subtitles_are_written_back_with_only_their_words_changed(format, cues, ends, mark):
    cues = [["他跑的很快。"], *cues]
    edited = [[line.replace("的", "得得") for line in lines] for lines in cues]
    with scratch() as folder:
        (folder / "in").write_bytes((mark + with_line_ends(subtitles(format, cues), ends)).encode())
        rows = list(Reader("text").read(str(folder / "in"), format))
        write(folder / "out", format, rows, [row.fields["text"].replace("的", "得得") for row in rows])
        written = (folder / "out").read_bytes().decode()
    line_break = "\\N" if format == "ass" else "\n"
    assert [row.fields["text"] for row in rows] == [line_break.join(lines).strip() for lines in cues]
    assert written == mark + with_line_ends(subtitles(format, edited), ends)


@quick
@given(
    lines=st.lists(texts("```", "    ", "> ", "- ", "# ", "---", "|", "\t", "<div>", "[a]: b"), max_size=6),
    ends=LINE_ENDS,
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
)
def test_markdown_is_written_back_with_only_its_edits(lines, ends, encoding):
    content = with_line_ends("\n".join(["他跑的很快。", *lines]), ends)
    with scratch() as folder:
        (folder / "in").write_bytes(content.encode(encoding))
        rows = list(read_markdown(str(folder / "in"), "text", "gb18030" if encoding == "gb18030" else None))
        write(folder / "out", "md", rows, [row.fields["text"].replace("的", "得得") for row in rows])
        assert (folder / "out").read_bytes() == content.replace("的", "得得").encode(encoding)
