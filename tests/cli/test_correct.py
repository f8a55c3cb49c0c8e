import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

WRONG, RIGHT, FINE = "他跑的很快。", "他跑得很快。", "春天来了。"


@pytest.fixture
def correct(zhupi, tiny_model):
    return lambda *arguments: zhupi("correct", "--model", tiny_model, *arguments)


@pytest.fixture
def refuse(refused, tiny_model):
    return lambda *arguments, **options: refused("correct", "--model", tiny_model, *arguments, **options)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_one_text_gives_the_record_of_the_interface(correct):
    assert correct("--text", f"{WRONG}\n{FINE}") == (0, f"{RIGHT}\n{FINE}\n", "")
    (record,) = records(correct("--text", WRONG, "--output-format", "jsonl").out)
    assert 0.5 < record["edits"][0].pop("confidence") <= 1
    edit = {"start": 2, "end": 3, "original": "的", "replacement": "得", "type": "substitution"}
    edit |= {"category": "de", "rule": None}
    assert record == {
        "row": 0,
        "text": WRONG,
        "corrected": RIGHT,
        "edits": [edit],
        "skipped": None,
        "error": None,
    }


def test_a_pipe_is_corrected_line_for_line(correct, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{WRONG}\r\n\r\n{FINE}".encode("gb18030")))
    )
    assert correct("-", "--quiet") == (0, f"{RIGHT}\n\n{FINE}\n", "")


def test_a_terminal_shows_the_edits(correct, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = correct("--text", f"{WRONG}\x1b]0;title\x07").out
    assert "\x1b[1;31m得" in out and "的 → 得  (substitution" in out and "\x1b]" not in out


def test_marked_shows_the_edits_in_a_pipe(correct, refuse):
    code, out, _ = correct(write("in.txt", f"{WRONG}\n\n{FINE}\n"), "--marked")
    marked, listed, *rest = out.splitlines()
    assert (code, marked, rest) == (0, "他跑[的→得]很快。", ["", FINE])
    assert listed.startswith("     2  的 → 得  (substitution")
    assert "--marked" in refuse("in.txt", "--marked", "-o", "out.txt")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv", "out.parquet", "out/", "out.jsonl.gz"])
def test_every_table_format_keeps_other_columns_and_reads_back(correct, name):
    rows = [
        {"id": "007", "text": f"{WRONG}\n{FINE}", "error": '=SUM(1)\t"a"'},
        {"id": "-8", "text": FINE, "error": "x"},
    ]
    assert correct(write("in.jsonl", "\n".join(map(json.dumps, rows))), "-o", name).code == 0
    again = records(correct(name, "--output-format", "jsonl").out)
    assert [(r["id"], r["text"], r["input_error"]) for r in again] == [tuple(row.values()) for row in rows]
    assert [r["input_corrected"] for r in again] == [f"{RIGHT}\n{FINE}", FINE]


def test_csv_opens_safely_in_a_spreadsheet(correct):
    correct(write("in.txt", "=1+1\n-5\n"), "-o", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["text"], row["corrected"]) for row in csv.DictReader(file)] == [
            ("'=1+1",) * 2,
            ("-5",) * 2,
        ]


def test_parquet_types_survive_and_a_shard_without_edits_has_the_schema(correct):
    columns = {"n": pa.array([1], pa.int8()), "day": [datetime.date(2026, 1, 2)], "fee": [Decimal("1.50")]}
    table = pa.table({"text": [FINE], "nothing": pa.array([None], pa.float32()), **columns})
    pq.write_table(table, "in.parquet")
    correct("in.parquet", "-o", "out/")
    written = pq.read_table("out")
    assert written.select(table.column_names) == table
    assert written.schema.field("edits").type.value_type.field("start").type == pa.int64()
    assert records(correct("in.parquet", "--output-format", "jsonl").out)[0]["day"] == "2026-01-02"


def test_json_values_of_mixed_kinds_become_text_in_parquet(correct):
    correct(
        write("in.jsonl", '{"text": "", "id": 1, "a": {}}\n{"text": "", "id": "x", "b": [1]}\n'),
        "-o",
        "out.parquet",
    )
    assert pq.read_table("out.parquet", columns=["id", "a", "b"]).to_pydict() == {
        "id": ["1", "x"],
        "a": ["{}", None],
        "b": [None, [1]],
    }


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet", "out.txt", "out.para"])
def test_bad_rows_are_marked_and_the_others_done(correct, name):
    lines = [json.dumps({"text": WRONG}), '{"text": "没有结', '{"text": 5}', "{}", '{"text": "\\ud800"}']
    outcome = correct(write("in.jsonl", "\n".join(lines)), "-o", name)
    assert outcome.code == 3 and "in.jsonl, line 2" in outcome.err and "4 rejected" in outcome.err
    if name == "out.jsonl":
        assert [bool(r["error"]) for r in records(Path(name).read_text("utf-8"))] == [False, *[True] * 4]
    if name == "out.txt":
        assert Path(name).read_text("utf-8").splitlines()[:3] == [RIGHT, lines[1], "5"]


def test_a_line_with_a_bad_byte_is_written_as_it_was(correct):
    Path("in.txt").write_bytes(f"{WRONG}\n好".encode() + b"\xff\n")
    assert correct("in.txt", "-o", "out.txt").code == 3
    assert Path("out.txt").read_bytes() == f"{RIGHT}\n好".encode() + b"\xff\n"


def test_benchmarks_keep_their_ids(correct):
    correct(write("test.txt", f"7\t{WRONG}\n9\t{FINE}\t没有错误\n"), "-o", "out.para")
    assert Path("out.para").read_text("utf-8") == f"7\t{WRONG}\t{RIGHT}\n9\t{FINE}\t{FINE}\n"
    assert "--input-format mucgec" in correct("test.txt").err
    write("FCGEC_test.json", json.dumps({"a1": {"sentence": WRONG}}, indent=4))
    assert correct("FCGEC_test.json", "--output-format", "para").out == f"a1\t{WRONG}\t{RIGHT}\n"


def test_several_inputs_are_numbered_as_one(correct):
    Path("b.csv.gz").write_bytes(gzip.compress(f"text\n{WRONG}\n".encode()))
    out = correct(
        write("a.txt", f"{FINE}\n"), Path("b.csv.gz").resolve().as_uri(), "--output-format", "jsonl"
    ).out
    assert [(r["row"], r["corrected"]) for r in records(out)] == [(0, FINE), (1, RIGHT)]


@pytest.mark.parametrize("name", ["out.txt", "out.csv", "out.parquet", "out/"])
def test_an_empty_input_gives_an_empty_output(correct, name):
    assert correct(write("in.txt", ""), "-o", name).code == 0
    assert correct(name).out == ""


@pytest.mark.parametrize(
    "option",
    [("--protect", "terms.txt"), ("--keep-bias", 1), ("--min-confidence", 1), ("--min-error-probability", 1)],
)
def test_options_that_hold_an_edit_back(correct, option):
    write("terms.txt", "\ufeff跑的很\r\n\r\n")
    assert correct("--text", WRONG, *option).out == f"{WRONG}\n"


def test_an_output_is_replaced_only_on_request_and_only_by_a_whole_one(correct, refuse):
    write("out.txt", "mine")
    assert "--overwrite" in refuse("--text", WRONG, "-o", "out.txt")
    assert ".jsonl" in refuse(write("in.csv", 'text\n"甲\n乙"\n'), "-o", "out.txt", "--overwrite")
    assert Path("out.txt").read_text() == "mine"
    assert "not a shard" in refuse("in.csv", "-o", "./", "--overwrite")
    assert correct("--text", WRONG, "-o", "out.txt", "--overwrite").code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.txt"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.txt"], "absent.txt: no such file"),
        (["*.nothing"], "no file matches"),
        (["in.csv", "--column", "essay"], "no column 'essay'"),
        (["in.csv", "-o", "out.doc"], "shows no format"),
        (["in.csv", "-o", "in.csv/out.txt"], "cannot write"),
        (["in.csv", "--input-format", "parquet"], "not readable as Parquet"),
        (["in.csv", "--input-format", "jsnl"], "did you mean 'jsonl'"),
        (["in.csv", "--encoding", "klingon"], "not an encoding"),
        (["in.csv", "--text", "好"], "not both"),
        (["in.csv", "--rounds", "9"], "--rounds"),
        (["in.csv", "--keep-bias", "nan"], "keep"),
        (["in.csv", "--device", "abacus"], "'abacus' is not available"),
        (["in.csv", "--model", "./another"], "--model takes one value"),
        (["in.csv", "--engine", "local", "--address", "auto"], "no cluster"),
        (["in.csv", "--colour"], "--colour"),
    ],
)
def test_a_users_mistake_gets_one_line(refuse, arguments, named):
    write("in.csv", f"text\n{WRONG}\n")
    assert named in refuse(*arguments)


def test_a_missing_model_gets_one_line(refused):
    assert "no such model folder" in refused("correct", "--text", WRONG, "--model", "./absent")


def test_a_model_that_cannot_be_fetched_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [
        sys.executable,
        "-m",
        "zhupi",
        "correct",
        "--model",
        "nobody/nothing",
        "--text",
        "好",
        "--quiet",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "nobody/nothing" in done.stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], ["correct", "--help"], ["score", "gec", "--ref", "a", "--hyp", "a"]]
)
def test_help_and_the_scorer_import_neither_torch_nor_ray(arguments, tmp_path):
    (tmp_path / "a").write_text(f"1\t{WRONG}\t{RIGHT}\n", encoding="utf-8")
    program = "import sys, zhupi.cli.app as app; code = app.invoke(sys.argv[1:])\n"
    heavy = {"torch", "ray", *(["numpy", "pyarrow"] if "--help" in arguments else [])}
    program += f"print(code, {heavy} & set(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.stdout.splitlines()[-1] == "0 set()"


def test_a_second_run_does_not_read_its_own_output_or_loosen_its_permissions(correct):
    write("in.txt", WRONG), write("notes.md", "")
    assert "such as notes.md" in correct(".", "-o", "out.txt").err
    Path("out.txt").chmod(0o600)
    correct(".", "-o", "out.txt", "--overwrite")
    assert (Path("out.txt").read_text("utf-8"), Path("out.txt").stat().st_mode & 0o777) == (
        f"{RIGHT}\n",
        0o600,
    )


def test_columns_in_folder_names_and_ids_in_capitals_are_kept(correct):
    pq.write_to_dataset(pa.table({"ID": ["A7"], "text": [WRONG], "班": ["甲"]}), "in", partition_cols=["班"])
    assert records(correct("in", "--output-format", "jsonl").out)[0]["班"] == "甲"
    assert correct("in", "--output-format", "para").out == f"A7\t{WRONG}\t{RIGHT}\n"
