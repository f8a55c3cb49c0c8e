"""Sizing, tracing and repeating a run over a corpus."""

import json
import re
import shutil
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.damage import spoil
from tests.tiny import PAIRS
from zhupi.formats import sections
from zhupi.formats.read import Reader
from zhupi.gec.corrector import CorrectStage
from zhupi.inference import jobs, shards
from zhupi.pipeline.tasks import TASKS
from zhupi.steps.manifest import manifest_place

KEPT = Path(".out.jsonl.zhupi-results")


def write(name, rows):
    lines = [f"{Path(name).stem} {number} {PAIRS[number % len(PAIRS)][0]}" for number in range(rows)]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return lines


def records(name):
    """Without the confidences, whose last digit depends on the batch."""
    if name.endswith("/"):
        found = pq.read_table(name).to_pylist()
    else:
        found = [json.loads(line) for line in Path(name).read_bytes().splitlines()]
    for edit in (edit for record in found for edit in record["edits"]):
        del edit["confidence"]
    return found


def manifest(output):
    return json.loads(Path(manifest_place(output)).read_bytes())


@pytest.fixture
def correct(zhupi, tiny_model, monkeypatch):
    for name, rows in {"b": 40, "d": 3, "sub/e": 5, "sub/f": 30}.items():
        write(f"in/{name}.txt", rows)
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 1000)
    return lambda *arguments: zhupi("correct", "--model", tiny_model, *arguments)


@pytest.mark.parametrize("section_bytes", [100, 1 << 20])
def test_rows_name_their_file_and_their_place_in_it(correct, monkeypatch, section_bytes):
    monkeypatch.setattr(sections, "SECTION_BYTES", section_bytes)
    rows = "".join(f"{number},春天来了。\n" for number in range(50))
    Path("in/c.csv").write_text(f"source_row,text\n{rows}", encoding="utf-8")
    correct("in", "-o", "out.jsonl")
    found = records("out.jsonl")
    assert [record["row"] for record in found] == list(range(128))
    assert Counter(record["source_file"] for record in found)["in/sub/f.txt"] == 30
    for record in found:
        if record["source_file"] == "in/c.csv":
            assert record["input_source_row"] == str(record["source_row"])
        else:
            assert record["text"].startswith(f"{Path(record['source_file']).stem} {record['source_row']} ")


@pytest.mark.parametrize(
    ("inputs", "is_traced"), [("in/d.txt", False), ("in/d.*", True), ("in/d.txt in/b.txt", True)]
)
def test_only_one_named_file_gives_no_origins(correct, inputs, is_traced):
    header = correct(*inputs.split(), "--output-format", "csv").out.splitlines()[0]
    assert header.startswith("row,source_file,source_row,text," if is_traced else "row,text,")


@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
def test_a_repeat_computes_only_what_is_new_and_equals_a_fresh_run(correct, computed, output):
    correct("in", "-o", output)
    new = write("in/a.txt", 4) + write("in/sub/e.txt", 6) + ["春天来了。"]
    Path("in/z.jsonl").write_text('{"text": "春天来了。", "grade": 3}\n{\n', encoding="utf-8")
    Path("in/d.txt").unlink()
    Path("in/b.txt").rename("in/y.txt")
    computed.clear()
    repeated = correct("in", "-o", output, "--overwrite")
    assert computed == new and manifest(output)["summary"]["resumed_rows"] == 70
    fresh = correct("in", "-o", f"fresh-{output}")
    assert records(output) == records(f"fresh-{output}")
    assert (repeated.code, repeated.err.splitlines()[-1]) == (fresh.code, fresh.err.splitlines()[-1])

    computed.clear()
    correct("in", "-o", output, "--overwrite")
    assert computed == [] and manifest(output)["summary"]["resumed_rows"] == 82
    assert records(output) == records(f"fresh-{output}")


@pytest.mark.parametrize("change", ["setting", "weights", "deleted output", "release"])
def test_nothing_is_reused_that_a_fresh_run_might_not_give(
    zhupi, correct, computed, tiny_model, monkeypatch, change
):
    model = shutil.copytree(tiny_model, Path("model"))
    command = ["in", "-o", "out.jsonl", "--overwrite", "--model", model]
    zhupi("correct", *command)
    if change == "weights":
        (model / "config.json").write_text((model / "config.json").read_text() + "\n")
    elif change == "deleted output":
        Path("out.jsonl").unlink()
    elif change == "release":
        monkeypatch.setattr("zhupi.steps.manifest.__version__", "9")
    zhupi("correct", *command, *(["--rounds", 1] if change == "setting" else []))
    assert len(computed) == 2 * 78 and len(list(KEPT.iterdir())) == 1


def test_a_removed_files_text_is_not_kept_and_damage_is_redone(correct, computed):
    correct("in", "-o", "out.jsonl")
    Path("in/b.txt").unlink()
    correct("in", "-o", "out.jsonl", "--overwrite")
    expected = records("out.jsonl")
    kept = b"".join(pa.input_stream(str(file)).read() for file in KEPT.rglob("*.zst"))
    assert b'"f 1 ' in kept and b'"b 1 ' not in kept
    spoil(min(KEPT.rglob("*.zst")))
    spoil(max(KEPT.rglob("*.json")))
    computed.clear()
    correct("in", "-o", "out.jsonl", "--overwrite")
    assert 0 < len(computed) < 38 and records("out.jsonl") == expected


def test_a_row_that_the_model_failed_on_is_tried_again(correct, monkeypatch):
    load = CorrectStage.load
    with monkeypatch.context() as patch:
        patch.setattr(
            CorrectStage,
            "load",
            lambda stage: lambda rows: [replace(r, error="busy") for r in load(stage)(rows)],
        )
        assert correct("in", "-o", "out.jsonl").code == 3
    assert correct("in", "-o", "out.jsonl", "--overwrite").code == 0


@pytest.mark.parametrize("change", ["moved", "added"])
def test_a_stopped_runs_work_outlives_a_change_of_its_files(correct, computed, monkeypatch, change):
    def save_a_few(*arguments):
        if len(computed) > 50:
            raise KeyboardInterrupt
        return shards.save_part(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "save_part", save_a_few)
        assert correct("in", "-o", "out.jsonl").code == 130
    Path("in").rename("moved")
    if change == "added":
        write("moved/a.txt", 2)
    computed.clear()
    correct("moved", "-o", "out.jsonl", *(["--overwrite"] if change == "added" else []))
    assert not any(text.startswith("b ") for text in computed)
    correct("moved", "-o", "fresh.jsonl")
    assert records("out.jsonl") == records("fresh.jsonl")


def test_a_glob_does_not_read_the_manifest_of_its_earlier_result(correct):
    for _ in range(2):
        assert "35 rows" in correct("in/sub/*", "-o", "in/sub/out.txt", "--overwrite").err


def test_a_sample_is_drawn_from_the_whole_input_by_its_seed(correct, computed):
    correct("in", "-o", "whole.jsonl")
    whole = records("whole.jsonl")
    characters = sum(len(record["text"]) for record in whole)
    computed.clear()
    outcome = correct("in", "--sample", 26, "-o", "one.jsonl")
    drawn = records("one.jsonl")
    assert len(drawn) == len(computed) == 26 and drawn == [whole[record["row"]] for record in drawn]
    assert len({record["source_file"] for record in drawn}) > 2
    assert f"The whole input: 78 rows, {characters:,} characters" in outcome.err
    edits = 3 * sum(len(record["edits"]) for record in drawn)
    assert f"Expected: 78 rows, {edits} edits" in outcome.err
    assert sum(manifest("one.jsonl")["estimate"]["edits"].values()) == edits
    correct("in", "--sample", 26, "-o", "again/")
    correct("in", "--sample", 26, "--seed", 1, "-o", "other.jsonl")
    assert records("again/") == drawn != records("other.jsonl")
    assert len(correct("in", "--sample", 1000).out.splitlines()) == 78


def test_the_estimate_leaves_out_loading_and_the_first_batch(correct, monkeypatch):
    clock = [0.0]
    load = CorrectStage.load

    def slow(stage):
        work = load(stage)
        clock[0] += 100
        first = [50]

        def timed(rows):
            clock[0] += (first.pop() if first else 0) + sum(len(row.text) + 1 for row in rows)
            return work(rows)

        return timed

    monkeypatch.setattr(CorrectStage, "load", slow)
    monkeypatch.setattr(time, "time", lambda: clock[0])
    correct("in", "-o", "whole.jsonl")
    whole = manifest("whole.jsonl")
    assert (whole["devices"], whole["actors"]) == (["cpu"], {"correct": 1})
    assert whole["seconds"] == {"starting": 100, "scanning": 0, "computing": 50 + whole["characters"] + 78}
    err = correct("in", "--sample", 20, "-o", "sample.jsonl").err
    estimated = manifest("sample.jsonl")["estimate"]["computing_seconds"]
    assert estimated == pytest.approx(whole["characters"] + 78, rel=0.05)
    assert re.search(r"Estimated time: \d+ min on \d+ cores?, plus [\d.]+ min of start-up", err)


def test_a_sample_loses_no_input_and_no_finished_work(correct, computed):
    assert "would be lost" in correct("in/b.txt", "--sample", 2, "-o", "in/b.txt", "--overwrite").err
    assert "needs every row" in correct("in", "--sample", 2, "-o", "t/", "--output-format", "same").err
    for options in ([], ["--sample", 2], []):
        correct("in", "-o", "out.jsonl", "--overwrite", *options)
    assert len(computed) == 80


@pytest.mark.parametrize("format", ["jsonl", "jsonl.gz", "jsonl.zst"])
def test_shards_of_json_lines_hold_the_rows_in_order_and_can_be_read_again(correct, format):
    correct("in", "-o", "out/")
    expected = [(record["row"], record["corrected"]) for record in records("out/")]
    assert correct("in", "-o", "out/", "--output-format", format, "--overwrite").code == 0
    files = sorted(Path("out").glob("part-*"))
    assert len(files) > 1 and all(file.name.endswith(format) for file in files)
    lines = [line for file in files for line in pa.input_stream(str(file)).read().splitlines()]
    assert [(record["row"], record["corrected"]) for record in map(json.loads, lines)] == expected
    assert "78 rows" in correct("out").err


@pytest.mark.parametrize("format", ["txt", "jsonl", "csv"])
def test_zstd_is_written_and_read(correct, format):
    correct("in", "-o", f"plain.{format}")
    correct("in", "-o", f"packed.{format}.zst")
    assert pa.input_stream(f"packed.{format}.zst").read(99) == Path(f"plain.{format}").read_bytes()[:99]
    assert correct(f"packed.{format}.zst").out == correct(f"plain.{format}").out != ""


def test_zstd_frames_follow_one_another_and_a_cut_or_a_bomb_is_refused(refused, tiny_model, monkeypatch):
    frame = pa.compress("春天来了。\n".encode() * 50, "zstd", asbytes=True)
    Path("in.txt.zst").write_bytes(b"\x50\x2a\x4d\x18\x01\0\0\0\0" + frame * 2)
    assert len(list(Reader("text").read("in.txt.zst", "txt"))) == 100
    Path("in.txt.zst").write_bytes(frame[:-3])
    assert "cannot be read" in refused("correct", "in.txt.zst", "--model", tiny_model)
    Path("in.txt.zst").write_bytes(pa.compress(b"\n" * (3 << 20), "zstd", asbytes=True))
    monkeypatch.setenv("ZHUPI_MAX_UNPACKED_MIB", "1")
    assert "over the limit" in refused("correct", "in.txt.zst", "--model", tiny_model)


@pytest.mark.parametrize("spec", TASKS, ids=lambda spec: spec.name)
def test_every_model_command_takes_a_sample(zhupi, spec):
    assert {"--sample", "--seed"} <= set(zhupi(spec.name, "--help").out.split())
