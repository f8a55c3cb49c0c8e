import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tiny import PAIRS
from zhupi.cli import display
from zhupi.cli.exits import exit_code_of
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.records import Text
from zhupi.gec.spec import CORRECT
from zhupi.inference import chunks as parcels
from zhupi.inference.chunks import Parcel, Parcels, Shelf, in_order
from zhupi.inference.journal import journal_for
from zhupi.inference.stage import Rejection, around_rejections
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location

WORK = Path(".out.jsonl.unfinished")


def write_input(rows):
    lines = ["\udcff" if n % 50 == 9 else f"{n} {PAIRS[n % len(PAIRS)][0]}" for n in range(rows)]
    Path("in.txt").write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")


def read(text):
    rows = [json.loads(line) for line in text.splitlines()]
    return [(row["row"], row["corrected"], row["error"], len(row["edits"])) for row in rows]


@pytest.fixture
def command(zhupi, tiny_model):
    write_input(300)
    return "correct", "in.txt", "--model", str(tiny_model), "--encoding", "utf-8", "--output-format", "jsonl"


@pytest.fixture
def stop(zhupi, command):
    """Runs until the fourth shard is to be written."""

    def run(error=KeyboardInterrupt):
        write = Location.write_bytes

        def failing(place, content):
            if len(list(WORK.rglob("*.parquet"))) == 3 and place.name.endswith(".parquet"):
                raise error
            write(place, content)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Location, "write_bytes", failing)
            return zhupi(*command, "-o", "out.jsonl")

    return run


def test_a_killed_run_goes_on_and_leaves_only_its_output(zhupi, refused, command):
    write_input(6000)
    process = subprocess.Popen([sys.executable, "-m", "zhupi", *command, "-o", "out.jsonl", "--quiet"])
    try:
        while len(list(WORK.rglob("*.parquet"))) < 5:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert "another run is working" in refused(*command, "-o", "out.jsonl")
    finally:
        process.kill()
        process.wait()
    next(WORK.rglob("correct.0.*")).write_bytes(b"cut short")

    outcome = zhupi(*command, "-o", "out.jsonl")
    assert outcome.code == 3 and "Going on after" in outcome.err
    assert read(Path("out.jsonl").read_text("utf-8")) == read(zhupi(*command).out)
    assert sorted(path.name for path in Path().iterdir()) == [
        "_out.jsonl.manifest.json",
        "in.txt",
        "out.jsonl",
    ]
    manifest = json.loads(Path("_out.jsonl.manifest.json").read_bytes())
    summary = manifest["summary"]
    assert (summary["rows"], summary["rejected"]) == (6000, 120) and summary["resumed_rows"] > 0
    assert f"{summary['edits']['substitution']:,} substitution" in outcome.err
    assert manifest["stages"][0]["model"].startswith("sha256:") and manifest["versions"]["torch"]


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (OSError(28, "No space left"), 1)])
def test_ctrl_c_or_a_full_disk_loses_no_finished_shard(zhupi, command, stop, monkeypatch, error, code):
    assert stop(error).code == code and not Path("out.jsonl").exists()
    finished = sum(int(shard.name.split(".")[2]) for shard in WORK.rglob("*.parquet"))
    expected, computed, batches = read(zhupi(*command).out), [], parcels.in_batches
    monkeypatch.setattr(parcels, "in_batches", lambda *args: computed.extend(args[2]) or batches(*args))
    zhupi(*command, "-o", "out.jsonl")
    assert read(Path("out.jsonl").read_text("utf-8")) == expected
    assert len(computed) == 294 - finished < 294


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is always full")
def test_a_full_disk_is_named_with_the_remedy(tmp_path, capsys):
    def write():
        with replacing(tmp_path / "out.jsonl") as scratch:
            scratch.symlink_to("/dev/full")
            scratch.write_text("row")

    assert exit_code_of("zhupi", write) == 1 and not any(tmp_path.iterdir())
    remedy = "make room, and run the same command again"
    assert capsys.readouterr().err == f"zhupi: {tmp_path}/out.jsonl: No space left on device; {remedy}\n"


@pytest.mark.parametrize("change", ["input", "model", "setting", "terms"])
def test_other_shards_are_noticed_and_never_used(zhupi, command, stop, tiny_model, change):
    stop()
    (shutil.copytree(tiny_model, Path("model")) / "README.md").write_text("trained again")
    Path("terms.txt").write_text("跑的", encoding="utf-8")
    if change == "input":
        write_input(299)
    options = {"model": ["--model", "model"], "setting": ["--rounds", 1], "terms": ["--protect", "terms.txt"]}
    err = zhupi(*command, *options.get(change, []), "-o", "out.jsonl").err
    assert "starting anew" in err and "Going on" not in err and not WORK.exists()


def test_a_moved_model_and_input_still_resume(zhupi, command, stop, tiny_model):
    stop()
    shutil.copytree(tiny_model, "model")
    Path("in.txt").rename("moved.txt")
    assert (
        "Going on" in zhupi("correct", "moved.txt", *command[2:], "--model", "model", "-o", "out.jsonl").err
    )


def test_another_outputs_partial_file_is_left_alone(zhupi, command):
    Path(".out.jsonl.2.77.partial").touch()
    zhupi(*command, "-o", "out.jsonl")
    assert Path(".out.jsonl.2.77.partial").exists()


def test_a_small_run_removes_an_earlier_manifest(zhupi, command, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(CORRECT, "ray_from_characters", 1)
        zhupi(*command, "-o", "out.jsonl", "--engine", "local")
    assert Path("_out.jsonl.manifest.json").exists()
    zhupi(*command, "-o", "out.jsonl", "--overwrite")
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", "out.jsonl"]


@pytest.mark.parametrize(("seconds_a_row", "rows"), [(60, 1), (4, 5), (1e-4, 2048)])
def test_a_parcel_takes_about_twenty_seconds_however_slow_the_model(seconds_a_row, rows):
    source, sizes = Parcels(enumerate([Text("春天来了。")] * 10_000), 256), []
    for _ in range(8):
        sizes.append(len((parcel := source.cut()).rows))
        source.took(parcel.start, sizes[-1] * seconds_a_row)
    assert sizes[0] == 1 and sizes[-1] == max(sizes) == rows


class Echo(CorrectStage):
    output_type, batch_size = Text, 1


@given(st.lists(st.booleans(), max_size=80), st.integers(), st.lists(st.integers(0, 9), max_size=3))
def test_any_order_and_any_stops_give_each_row_once(tmp_path_factory, rejected, seed, stops):
    random, output = Random(seed), str(tmp_path_factory.mktemp("run") / "out")
    items = [Rejection(Text(str(n))) if bad else Text(str(n)) for n, bad in enumerate(rejected)]
    stages, finished = [Echo("", "", None, (), 0)], []

    def run(shelf, stop_after):
        def work(stages, source):
            out = []
            for _ in range(stop_after):
                while len(out) < 3 and source.peek(1):
                    out.append(source.cut(2))
                if not out:
                    return
                parcel = out.pop(random.randrange(len(out)))
                source.took(parcel.start, 1)
                finished.extend(parcel.rows)
                yield Parcel(*parcel)
            raise KeyboardInterrupt

        return list(around_rejections(items, lambda sound: in_order(work, shelf, stages, sound)))

    for stop_after in [*stops, 1000]:
        try:
            with journal_for(output, "a") as journal:
                results = run(journal.shelf(stages), stop_after)
            break
        except KeyboardInterrupt:
            pass
    assert len(finished) == rejected.count(False)
    assert results == run(Shelf(), 1000) == [Text(str(n)) for n in range(len(items))]


def test_progress_gives_the_rate_and_the_time_left_without_the_start(monkeypatch, capsys):
    clock = iter([0, 0, 100, 130, 160])
    monkeypatch.setattr(display, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with display.messages(), display.progress() as progress:
        for done in (500, 500, 1100, 1700):
            progress("Correcting", done, 4100)
    assert capsys.readouterr().err.splitlines()[-1] == "Correcting 1,700/4,100, 20/s, 0:02:00 left"
