"""Markdown files through `zhupi correct`, which writes them back equal but for the edits."""

from pathlib import Path

import pytest

DOCUMENT = "# 题目\r\n\n> 他跑%\r\n> 很快。  \r```\n他跑的很快,帐号\n```\n\n他跑%很快。"
"""The characters that are to change are written %."""


@pytest.fixture
def correct(zhupi, tiny_model):
    return lambda *arguments: zhupi("correct", "--model", tiny_model, "--quiet", *arguments)


@pytest.mark.parametrize("ending", ["", "\n", "\r\n\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "gbk")]
)
def test_the_file_keeps_its_encoding_and_its_line_ends(correct, mark, encoding, ending):
    content = mark + DOCUMENT + ending
    Path("a.md").write_bytes(content.replace("%", "的").encode(encoding))
    Path("list.tsv").write_text("帐号\t账号\n", encoding="utf-8")
    assert correct("a.md", "-o", "b.md", "--replace", "list.tsv", "--encoding", "gbk") == (0, "", "")
    assert Path("b.md").read_bytes() == content.replace("%", "得").encode(encoding)


def test_code_is_left_alone_in_a_format_of_single_lines(correct):
    Path("a.md").write_text("```\n他跑的很快。\n```\n", encoding="utf-8")
    assert "得" not in correct("a.md", "--output-format", "para").out


def test_a_bad_byte_spoils_only_its_line(correct):
    content = ("他跑%很快。\n" * 20).encode() + b"\n\xff\n"
    Path("a.md").write_bytes(content.replace(b"%", "的".encode()))
    outcome = correct("a.md", "-o", "b.md", "--encoding", "utf-8")
    assert outcome.code == 3 and "line 22" in outcome.err
    assert Path("b.md").read_bytes() == content.replace(b"%", "得".encode())


def test_an_empty_file_stays_empty(correct):
    Path("a.md").touch()
    assert correct("a.md", "-o", "b.md").code == 0 and Path("b.md").read_bytes() == b""


def test_an_indented_paragraph_is_left_and_named(correct):
    Path("a.md").write_text("    他跑的很快。\n", encoding="utf-8")
    outcome = correct("a.md")
    assert outcome.out == "    他跑的很快。\n" and "four spaces" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["a.md", "b.md"], "one input"),
        (["a.md", "--input-format", "txt"], "only from a file in that format"),
        (["b.md", "--encoding", "big5", "--replace", "list.tsv"], "cannot hold the correction '😀'"),
    ],
)
def test_what_cannot_be_written_back_is_refused(refused, tiny_model, arguments, named):
    Path("a.md").write_text("你好。\n", encoding="utf-8")
    Path("b.md").write_text("你好。\n", encoding="big5" if "big5" in arguments else "utf-8")
    Path("list.tsv").write_text("你好\t😀\n", encoding="utf-8")
    assert named in refused("correct", "--model", tiny_model, *arguments, "-o", "out.md")
    assert not Path("out.md").exists()
