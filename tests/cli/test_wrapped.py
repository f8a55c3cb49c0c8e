"""Hard-wrapped files and lists of terms through the commands."""

import json
from pathlib import Path

import pytest

WRAPPED = "他跑的很\n快。"
MARKDOWN = [
    "# 我们学校的图书",
    "馆里很安静。",
    "",
    "> 他跑的很\n> 快。",
    "",
    "- 他跑的很\n  快。",
    "- 朋",
    "- 友。",
    "```",
    "你好，朋",
    "友来了。",
    "```",
    WRAPPED,
]


@pytest.fixture
def correct(zhupi, tiny_model):
    return lambda *arguments: zhupi("correct", "--model", tiny_model, "--quiet", *arguments)


def save(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def records(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_a_plain_files_lines_stay_rows_unless_they_are_joined(correct):
    outcome = correct(save("a.txt", WRAPPED), "--output-format", "jsonl")
    assert [row["text"] for row in records(outcome)] == WRAPPED.split("\n") and "--join-lines" in outcome.err
    assert correct("a.txt", "--join-lines") == (0, "他跑得很\n快。\n", "")


def test_a_row_is_read_across_its_breaks(correct):
    assert correct("--text", WRAPPED).out == "他跑得很\n快。\n"
    (row,) = records(correct(save("a.csv", f'text\n"{WRAPPED}"\n'), "--output-format", "jsonl"))
    assert row["corrected"] == "他跑得很\n快。"


def test_markdown_runs_on_within_its_blocks(correct):
    outcome = correct(save("a.MD", "\r\n".join(MARKDOWN)), "--output-format", "jsonl")
    assert [row["text"] for row in records(outcome)] == MARKDOWN and not outcome.err
    assert correct(save("b.md", f"{WRAPPED}\n\n> 朋\n")).out.startswith("他跑得很\n快。\n\n> ")


@pytest.mark.parametrize(
    "flags", [["--input-format", "txt", "--output-format", "jsonl"], ["--output-format", "para"]]
)
def test_markdown_can_still_be_read_line_by_line(correct, flags):
    assert len(correct(save("a.md", WRAPPED), *flags).out.splitlines()) == 2


@pytest.mark.parametrize(
    ("terms", "result"), [("小明、跑的", "的"), ('"跑的",1', "的"), ("跑的，跳的", "得")]
)
def test_a_list_of_terms_in_the_named_encoding(correct, terms, result):
    flags = ["--protect", save("terms.csv", terms, "gbk"), "--encoding", "gbk"]
    assert correct("--text", "他跑的很快。", *flags).out == f"他跑{result}很快。\n"
