import json
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest

from tests.cluster.conftest import wait_for
from tests.damage import spoil
from tests.tiny import PAIRS
from zhupi.cli import display
from zhupi.cli.exits import exit_code_of
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.spec import CORRECT
from zhupi.inference import jobs, shards
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location
from zhupi.storage.temporary import disk_of

WORK = Path(".out.jsonl.unfinished")


def write_input(rows):
    lines = ["\udcff" if n % 50 == 9 else f"{n} {PAIRS[n % len(PAIRS)][0]}" for n in range(rows)]
    Path("in.txt").write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")


def read(text):
    rows = [json.loads(line) for line in text.splitlines()]
    return [(row["row"], row["corrected"], row["error"], len(row["edits"])) for row in rows]


def without_confidences(name):
    """They may differ in their last digit between batches."""
    text = Path(name).read_text("latin-1")
    if name.endswith(".parquet"):
        text = str(pq.read_table(name).to_pylist())
    return re.sub(r"\d\.\d+", "", text)


@pytest.fixture
def command(zhupi, tiny_model):
    write_input(300)
    return "correct", "in.txt", "--model", str(tiny_model), "--encoding", "utf-8", "--output-format", "jsonl"


@pytest.fixture
def stop(zhupi, command):
    """Runs until it has finished two shards, and is about to store the third."""

    def run(error=KeyboardInterrupt):
        write = Location.write_bytes

        def failing(place, content):
            if len(list(WORK.rglob("correct.*.json"))) == 2:
                raise error
            write(place, content)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Location, "write_bytes", failing)
            patch.setattr(shards, "MAX_SHARD_BYTES", 5000)
            return zhupi(*command, "-o", "out.jsonl")

    return run


def test_a_killed_run_goes_on_and_leaves_only_its_output(zhupi, refused, command):
    write_input(6000)
    small_shards = "import zhupi.inference.shards as s; s.MAX_SHARD_BYTES = 2000; import zhupi.__main__"
    process = subprocess.Popen([sys.executable, "-c", small_shards, *command, "-o", "out.jsonl", "--quiet"])
    try:
        while len(list(WORK.rglob("*.part"))) < 5:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert "another run is working" in refused(*command, "-o", "out.jsonl")
    finally:
        process.kill()
        process.wait()
    next(WORK.rglob("correct.0.*.part")).write_bytes(b"cut short")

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
    assert manifest["rows_by_version"] == {manifest["versions"]["zhupi"]: [[0, 5999]]}


@pytest.mark.parametrize("format", ["txt", "csv", "parquet"])
def test_stops_at_any_write_give_the_output_of_an_unbroken_run(zhupi, command, monkeypatch, format):
    write_input(60)
    random = Random(format)
    write = Location.write_bytes
    command = (*command[:-2], "-o")
    zhupi(*command, f"unbroken.{format}")

    def failing(place, content):
        if random.random() < 0.25:
            raise KeyboardInterrupt
        write(place, content)

    monkeypatch.setattr(Location, "write_bytes", failing)
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 800)
    stops = 0
    while not Path(f"out.{format}").exists():
        stops += zhupi(*command, f"out.{format}").code == 130
        assert stops < 100
    assert stops > 1 and without_confidences(f"out.{format}") == without_confidences(f"unbroken.{format}")


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (OSError(28, "No space left"), 1)])
def test_ctrl_c_or_a_full_disk_loses_no_finished_shard(zhupi, command, stop, monkeypatch, error, code):
    assert stop(error).code == code and not Path("out.jsonl").exists()
    finished = max(sum(map(int, file.name.split(".")[1:3])) for file in WORK.rglob("correct.*"))
    assert 0 < finished < 300
    expected, computed, over = read(zhupi(*command).out), [], CorrectStage.over
    monkeypatch.setattr(
        CorrectStage, "over", lambda *own: lambda rows: computed.extend(rows) or over(*own)(rows)
    )
    zhupi(*command, "-o", "out.jsonl")
    assert read(Path("out.jsonl").read_text("utf-8")) == expected
    assert [int(row.text.split()[0]) for row in computed] == [n for n in range(finished, 300) if n % 50 != 9]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is always full")
def test_a_full_disk_is_named_with_the_remedy(tmp_path, capsys):
    def write():
        with replacing(tmp_path / "out.jsonl") as scratch:
            scratch.symlink_to("/dev/full")
            scratch.write_text("row")

    assert exit_code_of("zhupi", write) == 1 and not any(tmp_path.iterdir())
    remedy = f"make room on the disk mounted at {disk_of(str(tmp_path))}, and run the same command again"
    assert capsys.readouterr().err == f"zhupi: {tmp_path}/out.jsonl: No space left on device; {remedy}\n"


@pytest.mark.parametrize("change", ["input", "model", "setting", "terms"])
def test_other_shards_are_noticed_and_never_used(zhupi, command, stop, tiny_model, change):
    stop()
    config = shutil.copytree(tiny_model, Path("model")) / "config.json"
    config.write_text(config.read_text() + "\n")
    Path("terms.txt").write_text("跑的", encoding="utf-8")
    if change == "input":
        write_input(299)
    options = {"setting": ["--rounds", 1], "terms": ["--protect", "terms.txt"]}
    if change == "model":
        command = ["model" if part == str(tiny_model) else part for part in command]
    other = [*command, *options.get(change, []), "-o", "out.jsonl"]
    stored = sorted(WORK.rglob("*.crc-*"))
    assert zhupi(*other).code == 2 and sorted(WORK.rglob("*.crc-*")) == stored != []
    err = zhupi(*other, "--overwrite").err
    assert "starting anew" in err and "Going on" not in err and not WORK.exists()


def test_a_moved_input_and_a_moved_model_with_another_card_still_resume(zhupi, command, stop, tiny_model):
    stop()
    (shutil.copytree(tiny_model, Path("model")) / "README.md").write_text("A better card")
    Path("in.txt").rename("moved.txt")
    assert (
        "Going on" in zhupi("correct", "moved.txt", *command[4:], "--model", "model", "-o", "out.jsonl").err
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


def test_progress_gives_the_rate_and_the_time_left_without_the_start(monkeypatch, capsys):
    clock = iter([0, 100, 130, 160])
    monkeypatch.setattr(display, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0.01)

    def wait_to_see(line):
        wait_for(lambda: line in capsys.readouterr().err)

    with display.messages(), display.progress() as progress:
        progress("Correcting", 500, 4100, "waiting for the first results")
        wait_to_see("Correcting 500/4,100, waiting for the first results (unchanged for 0:00:00")
        for done in (500, 1100, 1700):
            progress("Correcting", done, 4100)
        wait_to_see("Correcting 1,700/4,100, 20/s, 0:02:00 left")


@pytest.mark.parametrize(
    ("pattern", "kind", "at"),
    [
        ("*.part", "one bit", 0.5),
        ("correct.*.json", "one bit", 0.7),
        ("journal.json", "emptied", 0),
    ],
)
def test_damaged_work_is_redone_and_the_rest_is_kept(zhupi, command, stop, pattern, kind, at):
    unbroken = zhupi(*command)
    stop()
    spoil(min(WORK.rglob(pattern)), kind, at)
    resumed = zhupi(*command, "-o", "out.jsonl")
    assert "damaged" in resumed.err and "Going on after" in resumed.err
    assert read(Path("out.jsonl").read_text("utf-8")) == read(unbroken.out)
    assert resumed.err.splitlines()[-1] == unbroken.err.splitlines()[-1]


@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
def test_a_shard_that_is_damaged_during_the_run_never_reaches_the_output(zhupi, command, monkeypatch, output):
    command, save = (*command[:-2], "-o", output), shards.save_part

    def save_and_spoil(journal, *arguments):
        part = save(journal, *arguments)
        spoil(Path(journal.folder, part.name))
        return part

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "save_part", save_and_spoil)
        outcome = zhupi(*command)
    assert outcome.code == 1 and "run the same command again" in outcome.err and not Path(output).exists()
    assert "300 rows" in zhupi(*command).err
