import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

RIGHT, WRONG = "他跑得很快。", "他跑地很快。"
FILES = ["half.txt", "most.txt", "few.txt"]
ONE = ["score", "gec", "--ref", "ref.txt", "--hyp", "half.txt"]
ALL = [*ONE, "--hyp", "most.txt", "--hyp", "few.txt"]


@pytest.fixture(autouse=True)
def files(zhupi):
    Path("ref.txt").write_text(f"1\t他跑的很快。\t{RIGHT}\n" * 100, "utf-8")
    for name, right in zip(FILES, (50, 90, 45), strict=True):
        Path(name).write_text(f"{RIGHT}\n" * right + f"{WRONG}\n" * (100 - right), "utf-8")


def named(*names):
    return [f"--name={name}" for name in names]


@pytest.mark.parametrize("settings", [[], ["--mode", "sentence", "--seed", "3", "--resamples", "200"]])
def test_each_row_is_what_that_system_gets_alone_against_the_first(zhupi, settings):
    table = json.loads(zhupi(*ALL, "--format", "json", *settings).out)
    assert [system.pop("name") for system in table["systems"]] == FILES
    for file, system in zip(FILES, table["systems"], strict=True):
        alone = json.loads(zhupi(*ONE[:-1], file, "--compare", "half.txt", "--json", *settings).out)
        del alone["comparison"]["other"]
        assert system == (alone | {"comparison": None} if file == "half.txt" else alone)
        assert table["signature"] == alone["signature"]
    assert table["systems"][1]["comparison"]["difference"] == pytest.approx(0.4)


def test_the_text_table_lines_up_and_passes_no_escape_codes(zhupi):
    *rows, _, signature = zhupi(*ALL, *named("a\nb", "我们的系统", "\x1b[2J")).out.splitlines()
    assert rows[1].split()[:8] == ["a", "b", "50", "50", "50", "0.5000", "0.5000", "0.5000"]
    assert "+0.4000" in rows[2] and rows[2].endswith("<0.001")
    assert rows[3].startswith("\ufffd[2J") and "-0.0500" in rows[3]
    assert cell_len(rows[0]) == cell_len(rows[2]) == cell_len(rows[3])
    assert signature.endswith("resamples:1000|seed:0")


def test_names_stay_text_in_markdown_and_json(zhupi):
    names = [r"a|b\|c\\", "<b>*x*</b> _y_ `z` ~~w~~", '![a](b) &amp; "007"']
    page = zhupi(*ALL, *named(*names), "--format", "markdown").out
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(page)
    cells = [token.children for token in tokens if token.type == "inline"][:-1]
    assert {part.type for cell in cells for part in cell} == {"text"}
    texts = ["".join(part.content for part in cell) for cell in cells]
    assert texts[::11] == ["System", *names]
    assert texts[6::11] == ["F0.5", "50.00", "90.00", "45.00"]
    systems = json.loads(zhupi(*ALL, *named(*names), "--json").out)["systems"]
    assert [system["name"] for system in systems] == names


def test_names_stay_text_in_latex(zhupi):
    lines = zhupi(*ALL, *named("[a]_1 & 5%", "*\\bf{x}\n$#", "~^<|>--"), "--format", "latex").out.splitlines()
    assert lines[0].startswith("% metric:") and lines[1] == r"\begin{tabular}{lrrrrrrrrrr}"
    assert r"95\% interval" in lines[3]
    rows = [line.split(" & ") for line in lines[5:8]]
    assert [row[0] for row in rows] == [
        r"{[}a{]}\_1 \& 5\%",
        r"{*}\textbackslash{}bf\{x\} \$\#",
        r"\textasciitilde{}\textasciicircum{}\textless{}\textbar{}\textgreater{}-{}-",
    ]
    assert [row[8] for row in rows] == ["", "+40.00", "$-$5.00"]
    assert {len(row) for row in rows} == {11}


def test_one_system_makes_a_table_without_differences(zhupi):
    header, _, row, *_ = zhupi(*ONE, "--format", "markdown").out.splitlines()
    assert header.endswith("| F0.5 | 95% interval |") and row.startswith("| half.txt | 50 |")
    assert zhupi(*ONE, "--format", "json").out == zhupi(*ONE, "--json").out


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--name", "a"], "3 --hyp and 1 --name"),
        (["--compare", "few.txt"], "as the first --hyp"),
        (["--report", "a.html"], "takes no --report"),
        (["--json", "--format", "latex"], "two formats"),
        (["--hyp", "short.txt"], "short.txt, row 2"),
    ],
)
def test_what_makes_no_table_is_refused(refused, more, message):
    Path("short.txt").write_text(RIGHT, "utf-8")
    assert message in refused(*ALL, *more)
