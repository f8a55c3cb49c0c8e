import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests import tiny_complexity
from tests.tiny import PAIRS, ROOT
from zhupi.errors import InputError, ZhupiError
from zhupi.inference.journal import journal_for
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location


@pytest.fixture
def on_a_new_machine(zhupi, monkeypatch, tmp_path):
    def run(*arguments):
        monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path / "cache"))
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        outcome = zhupi(*arguments)
        assert outcome.code == 0, outcome.err
        assert [path.name for path in Path().iterdir() if ":" in path.name] == []
        return outcome.err

    return run


def test_results_go_to_a_bucket_and_are_replaced_only_when_asked(zhupi, refused, any_bucket, tiny_model):
    (any_bucket / "作文/第 1 篇 100%41?#.txt").write_bytes(PAIRS[0][0].encode())
    for output in (any_bucket / "out.jsonl.gz", any_bucket / "shards/"):
        command = "correct", any_bucket / "作文/", "--model", tiny_model, "-o", output
        assert (outcome := zhupi(*command)).code == 0, outcome.err
        assert "--overwrite" in refused(*command)
        assert zhupi(*command, "--overwrite").code == 0
    names = ["out.jsonl.gz", "shards/part-00000.parquet", "作文/第 1 篇 100%41?#.txt"]
    records = ("manifest.json", ".zhupi-results/")
    assert sorted(name for name in any_bucket.files() if not any(word in name for word in records)) == names
    assert pq.read_table(local_copy(any_bucket / "shards"))["corrected"].to_pylist() == [PAIRS[0][1]]
    assert zhupi("correct", any_bucket / "out.jsonl.gz", "--model", tiny_model).out == PAIRS[0][1] + "\n"
    assert "not a shard" in refused(*command[:-1], any_bucket / "", "--overwrite")
    assert "no such model folder" in refused("correct", "--text", "好", "--model", any_bucket / "nothing")


def test_a_corpus_in_a_bucket_is_sampled_repeated_and_written_again(zhupi, any_bucket, tiny_model):
    (any_bucket / "in/b c.txt").write_bytes("他跑的很快。\r\n".encode())
    command = "correct", any_bucket / "in/", "--model", tiny_model, "--overwrite", "--output-format"
    assert zhupi(*command, "jsonl", "-o", any_bucket / "sample/", "--sample", 1).code == 0
    record = json.loads((any_bucket / "sample/part-00000.jsonl").read_bytes())
    assert record["source_file"].endswith("/in/b c.txt")
    zhupi(*command, "same", "-o", any_bucket / "out/")
    (any_bucket / "in/a/d.txt").write_bytes("她比我很高。".encode())
    assert "Reusing the results of 1 row" in zhupi(*command, "same", "-o", any_bucket / "out/").err
    tree = {name: (any_bucket / f"out/{name}").read_bytes().decode() for name in (any_bucket / "out").files()}
    assert tree == {"a/d.txt": "她比我高。", "b c.txt": "他跑得很快。\r\n"}


def test_an_output_that_cannot_go_to_a_bucket_is_refused(refused, bucket, tiny_model):
    command = "correct", "--text", "好", "--model", tiny_model, "-o"
    assert "no-such-bucket" in refused(*command, "s3://no-such-bucket/out.txt", code=1)
    assert "not to a URI" in refused("review", ROOT / "examples/essays", "-o", f"{bucket}/feedback")
    assert "not to a URI" in refused("score", "gec", "--ref", "a", "--hyp", "b", "--plot", f"{bucket}/a.png")


def test_a_file_too_large_for_one_copy_arrives(bucket, s3_server, tmp_path, monkeypatch):
    monkeypatch.setattr("zhupi.storage.location._BLOCKS_IN_FLIGHT", 2)
    (tmp_path / "large").write_bytes(content := os.urandom(25 * s3_server.COPY_LIMIT))
    (location := Location(bucket) / "checkpoint").upload(tmp_path / "large")
    assert list(Location(bucket).files()) == ["checkpoint"] and location.read_bytes() == content
    with pytest.raises(ZhupiError, match="too large to copy"), location.opened() as (filesystem, path):
        filesystem.move(path, f"{path}-renamed")


_INTERRUPTED = """
import sys
from zhupi.storage.location import Location
from zhupi.storage.object_store import uploading

with Location(sys.argv[1]).opened() as opened, uploading(*opened) as stream:
    stream.write(bytes(int(sys.argv[2])))
    stream.flush()
    raise KeyboardInterrupt
"""


@pytest.mark.parametrize("sent", [3, 12 << 20])
def test_an_interrupted_upload_leaves_the_earlier_file_even_when_python_exits(any_bucket, sent):
    (location := any_bucket / "checkpoint").write_bytes(b"earlier")
    run = subprocess.run([sys.executable, "-c", _INTERRUPTED, str(location), str(sent)], capture_output=True)
    assert run.stderr.splitlines()[-1] == b"KeyboardInterrupt"
    assert list(any_bucket.files()) == ["checkpoint"] and location.read_bytes() == b"earlier"


def test_a_small_file_takes_one_request_and_no_new_client(bucket, s3_server):
    first, second = (Location(bucket) / name for name in ("a", "b/c"))
    assert first.filesystem()[0] is second.filesystem()[0]
    s3_server.requests.clear()
    second.write_bytes(b"1")
    assert s3_server.requests == ["PUT"]


def test_shards_that_a_kill_left_incomplete_are_replaced(zhupi, refused, bucket, tiny_model):
    command = "correct", "--text", "好", "--model", tiny_model, "-o"
    assert "whole bucket" in refused(*command, f"{bucket}/")
    for name in ("_incomplete", "part-00000.parquet", "part-00001.parquet"):
        Location(f"{bucket}/shards/{name}").write_bytes(b"")
    assert zhupi(*command, f"{bucket}/shards/").code == 0
    assert list(Location(bucket).files()) == ["shards/part-00000.parquet"]


def test_a_copy_follows_its_folder(any_bucket):
    folder = any_bucket / "folder"
    for name in ("a", "b", ".hidden/c"):
        (folder / name).write_bytes(b"1")
    assert sorted(file.name for file in local_copy(folder).iterdir()) == ["a", "b"]
    (folder / "a").write_bytes(b"2")
    (folder / "b").delete()
    assert {file.name: file.read_bytes() for file in local_copy(folder / "").iterdir()} == {"a": b"2"}
    folder.delete()
    assert not folder.exists() and not any_bucket.files()


def test_the_later_of_two_runs_keeps_the_output(bucket):
    with pytest.raises(InputError, match="later run"), journal_for(f"{bucket}/out.txt") as earlier:
        with journal_for(f"{bucket}/out.txt") as later:
            later.check_owner()
        earlier.check_owner()


def test_the_correction_pipelines_keep_everything_in_a_bucket(on_a_new_machine, bucket, workshop):
    Path("examples").symlink_to(ROOT / "examples")
    chosen = {
        "prepare": [f"vars.run={bucket}"],
        "train": [f"vars.run={bucket}", f"vars.encoder={workshop.encoder}"],
        "correct": [f"vars.model={bucket}/train/best", f"vars.output={bucket}/essays.jsonl"],
    }
    for name, settings in chosen.items():
        command = "run", ROOT / f"pipelines/gec_{name}.yaml", *(f"--set={setting}" for setting in settings)
        assert "up to date" not in on_a_new_machine(*command)
        assert "up to date" in on_a_new_machine(*command)
    assert json.loads(Location(f"{bucket}/essays.jsonl").read_bytes().splitlines()[0])["text"] == "我的周末"


def test_the_raters_pipeline_keeps_everything_in_a_bucket(on_a_new_machine, bucket, workshop):
    Location(f"{bucket}/ratings.tsv").write_bytes(tiny_complexity.ratings().encode())
    settings = [f"--set={setting}" for setting in tiny_complexity.overrides(bucket, workshop.encoder)]
    command = "run", ROOT / "pipelines/complexity_starter.yaml", *settings
    assert "up to date" not in on_a_new_machine(*command)
    again = on_a_new_machine(*command)
    assert again.count("up to date") == again.count("Step ") > 1


def test_facts_and_the_generator_are_kept_in_a_bucket(on_a_new_machine, any_bucket, cogen):
    stories = {"corpora": [cogen.stories], "exclude": []}
    steps = {
        "facts": {"kind": "cogen.facts", **stories, "comet": cogen.comet, "selector": cogen.selector},
        "data": {"kind": "explain.prepare", **stories, "facts": str(any_bucket / "facts")},
        "train": cogen.training("explain", "gpt2", "unused", data=[{"path": str(any_bucket / "data")}]),
    }
    steps = {name: step | {"output": str(any_bucket / name)} for name, step in steps.items()}
    Path("p.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
    assert "up to date" not in on_a_new_machine("run", "p.yaml")
    assert on_a_new_machine("run", "p.yaml").count("up to date") == 3


@pytest.mark.timeout(60)
def test_a_gcs_store_that_does_not_answer_is_given_up(monkeypatch):
    monkeypatch.setattr("zhupi.storage.object_store._GCS_RETRY_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = f"endpoint_override=127.0.0.1:{closed.getsockname()[1]}&scheme=http"
        with pytest.raises(ZhupiError, match="check the bucket"):
            Location(f"gs://anonymous@bucket/a.txt?{options}").read_bytes()
