import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests

from tests.cluster.conftest import wait_for
from tests.tiny import PAIRS
from zhupi import ComplexityRater, Corrector
from zhupi.distributed import apply
from zhupi.errors import InputError
from zhupi.formats import sections
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.data.prepare.run import prepare
from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.records import Text
from zhupi.gec.spec import CORRECT
from zhupi.inference import shuffle
from zhupi.inference.jobs import results_of
from zhupi.inference.journal import journal_for
from zhupi.inference.stage import PoolSettings
from zhupi.pipeline.engines import Engine
from zhupi.steps.base import Context
from zhupi.training.prepared import read_prepared


def test_a_users_dataset_keeps_its_columns(shared_ray, tiny_model):
    import ray

    texts = ["春天来了。", None, "他跑的很快。"]
    dataset = ray.data.from_items(
        [{"id": "007", "essay": t, "error": "mine"} for t in texts], override_num_blocks=2
    )
    dataset = dataset.map_batches(lambda table: table, batch_format="pyarrow")
    rows = apply(Corrector.load(tiny_model), dataset, column="essay").take_all()
    assert [row["corrected"] for row in rows] == ["春天来了。", "", "他跑得很快。"]
    assert [row["error"] for row in rows] == [None, "the text is missing", None]
    assert (rows[2]["id"], rows[2]["input_error"], rows[2]["edits"][0]["start"]) == ("007", "mine", 2)


def test_a_class_is_applied_with_its_options_and_no_weights_on_the_driver(
    shared_ray, tiny_model, monkeypatch
):
    import ray

    monkeypatch.setattr(CorrectStage, "load_model", None)
    dataset = ray.data.from_items([{"text": source} for source, _ in PAIRS], override_num_blocks=2)
    options = {"model": tiny_model, "protect": ["跑的"]}
    corrected = apply(Corrector, dataset, options=options, workers=1, gpus=0, batch_size=2)
    expected = [PAIRS[0][0], *(target for _, target in PAIRS[1:])]
    assert [row["corrected"] for row in corrected.take_all()] == expected
    for wrong in ({"workers": 999}, {"gpus": 0.5}, {"batch_size": 0}, {"options": {"modle": "x"}}):
        with pytest.raises(InputError):
            apply(Corrector, dataset, **{"options": options} | wrong)


def test_a_sample_and_a_repeat_run_on_ray(shared_ray, zhupi, tiny_model):
    Path("in").mkdir()
    Path("in/b.txt").write_text("他跑的很快。\n" * 60, encoding="utf-8")
    command = "correct", "in", "--model", tiny_model, "--engine", "ray", "-o", "out/", "--overwrite"
    err = zhupi(*command, "--sample", 20).err
    assert "Expected: 60 rows, 60 edits" in err and "of correct to start and load" in err
    zhupi(*command)
    Path("in/a.txt").write_text("春天来了。\n", encoding="utf-8")
    zhupi(*command, "--output-format", "jsonl.zst")
    manifest = json.loads(Path("out/_manifest.json").read_bytes())
    assert (manifest["summary"]["resumed_rows"], manifest["actors"]) == (60, {"correct": 1})
    assert zhupi("correct", "out", "--model", tiny_model).out == "春天来了。\n" + "他跑得很快。\n" * 60


def test_a_driver_that_ends_at_once_has_exported_its_counts(shared_ray, tiny_model, tmp_path):
    import ray

    def counts():
        address = f"http://127.0.0.1:{ray.nodes()[0]['MetricsExportPort']}/metrics"
        token = {"Authorization": f"Bearer {os.environ['RAY_AUTH_TOKEN']}"}
        page = requests.get(address, headers=token, timeout=30).text
        return re.findall(r'^ray_zhupi_batch_(\w+)_total\{.*stage="correct".*\} (\S+)', page, re.MULTILINE)

    (tmp_path / "in.txt").write_text("他跑的很快。\n" * 71 + ("长" * 9 + "\n") * 13, encoding="utf-8")
    command = ["correct", tmp_path / "in.txt", "--model", tiny_model, "--max-characters", "8"]
    address = ray.get_runtime_context().gcs_address
    done = subprocess.run(
        [sys.executable, "-m", "zhupi", *command, "--address", address], capture_output=True
    )
    assert done.returncode == 3, done.stderr
    wait_for(
        lambda: {("done_rows", "84.0"), ("edits", "71.0"), ("rejected_rows", "13.0")} <= set(counts()), 60
    )


def test_a_broken_checkpoint_gets_one_line_on_ray_too(shared_ray, refused, tiny_model):
    (shutil.copytree(tiny_model, Path("model")) / "model.safetensors").write_text("broken")
    line = refused("correct", "--model", "model", "--engine", "ray", "--text", "好", code=1)
    assert "model.safetensors: not a readable checkpoint" in line


def test_preparing_on_ray_equals_preparing_in_process(shared_ray, tmp_path, monkeypatch):
    rows = (f"{n % 50}号{source}\t{n % 50}号{target}\n" for n in range(60) for source, target in PAIRS)
    (tmp_path / "pairs.tsv").write_text("".join(rows), encoding="utf-8")
    corpora = [{"path": str(tmp_path / "pairs.tsv"), "format": "pairs"}]
    settings = PrepareSettings(output=str(tmp_path / "out"), corpora=corpora, synthetic={"copies": 1})
    whole, table = prepare(settings, Context(Engine("local"))), read_prepared(settings.output)
    monkeypatch.setattr(sections, "SECTION_BYTES", 4000)
    monkeypatch.setattr(shuffle, "PARTITION_ROWS", 150)
    sharded = prepare(settings, Context(Engine("ray")))
    assert len(sharded.pop("checksums")) > len(whole.pop("checksums"))
    assert sharded == whole and read_prepared(settings.output) == table
    assert whole["rows"] > 350 and whole["sentences_dropped"]["duplicate"] == 70


def test_workers_read_and_write_a_folder_of_mixed_files(shared_ray, zhupi, tiny_model, monkeypatch):
    texts = [f"{n} {PAIRS[n % len(PAIRS)][0]}" for n in range(400)]
    Path("in").mkdir()
    Path("in/1.txt").write_text("\n".join(texts), encoding="gb18030")
    Path("in/2.jsonl").write_text(
        "".join(f'{{"id": {n}, "text": "{t}"}}\n' for n, t in enumerate(texts)) + "{", "utf-8"
    )
    Path("in/3.csv.gz").write_bytes(gzip.compress("\n".join(["text", *texts]).encode()))
    pq.write_table(pa.table({"text": texts, "grade": [1.5] * 400}), "in/4.parquet", row_group_size=50)
    zhupi("correct", "in", "--model", tiny_model, "-o", "whole/", "--engine", "local")
    monkeypatch.setattr(sections, "SECTION_BYTES", 1500)
    monkeypatch.setattr(CORRECT, "ray_from_characters", 1000)
    monkeypatch.setattr(type(CORRECT), "shard_characters", 1000)
    outcome = zhupi("correct", "in", "--model", tiny_model, "-o", "sharded/")
    assert outcome.code == 3 and "2.jsonl, line 401: not valid JSON" in outcome.err
    ours, theirs = (pq.read_table(name).drop_columns("edits") for name in ("sharded", "whole"))
    assert ours == theirs and ours["row"].to_pylist() == list(range(1601))
    assert len(list(Path("sharded").glob("part-*"))) > 10


def test_a_bad_file_is_refused_by_the_workers_before_a_model_loads(
    shared_ray, refused, tiny_model, monkeypatch
):
    (shutil.copytree(tiny_model, Path("model")) / "model.safetensors").write_text("broken")
    Path("in.jsonl").write_text('{"text": "春天来了。"}\n' * 500 + '{"text": "春\\n天"}\n', encoding="utf-8")
    monkeypatch.setattr(sections, "SECTION_BYTES", 4000)
    monkeypatch.setattr(CORRECT, "ray_from_characters", 10)
    assert "in.jsonl, line 501: holds a line break" in refused(
        "correct", "in.jsonl", "--model", "model", "-o", "o.txt"
    )
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "model"]


@dataclass(frozen=True)
class Doubling:
    """Its first row is the slowest, and one actor dies on another."""

    name, input_type, output_type, batch_size, cost, device = "doubling", Text, Text, 4, 1, "cpu"
    marker: str

    def load(self):
        def work(rows):
            time.sleep(2 * (Text("0") in rows))
            if Text("200") in rows and not Path(self.marker).exists():
                Path(self.marker).touch()
                os._exit(1)
            return [Text(f"{row.text * 2} {os.getpid()}") for row in rows]

        return work


def test_rows_go_to_every_actor_and_a_killed_one_loses_none(shared_ray, tmp_path):
    with Engine("ray").runner(is_large=True) as run:
        results = [
            row.text.split()
            for row in run([Doubling(str(tmp_path / "died"))], (Text(str(n)) for n in range(4000)))
        ]
    assert [text for text, _ in results] == [str(number) * 2 for number in range(4000)]
    assert (tmp_path / "died").exists() and len({actor for _, actor in results}) > 1


def test_the_relay_ends_with_the_run_and_is_not_killed(shared_ray):
    import ray

    def relays():
        return [actor for actor in ray._private.state.actors().values() if "Relay" in actor["ActorClassName"]]

    with Engine("ray").runner(is_large=True):
        wait_for(lambda: any(relay["State"] == "ALIVE" for relay in relays()))
    wait_for(lambda: all(relay["State"] == "DEAD" for relay in relays()))
    assert {"ray.kill" in str(relay["DeathCause"]) for relay in relays()} == {False}


@dataclass(frozen=True)
class Pausing:
    """Waits for two actors of the next stage, and then leaves them idle most of the time."""

    name, input_type, output_type, batch_size, cost, device = "pausing", Text, Text, 1, 1, "cpu"
    loaded: Path

    def load(self):
        def work(rows):
            while len(list(self.loaded.iterdir())) < 2:
                time.sleep(0.1)
            time.sleep(0.3)
            return list(rows)

        return work


class Counting(Pausing):
    """Gives how many of its actors have loaded, and how many of those are alive."""

    name = "counting"

    def load(self):
        (self.loaded / str(os.getpid())).touch()

        def work(rows):
            actors = [int(file.name) for file in self.loaded.iterdir()]
            return [Text(f"{len(actors)} {sum(map(psutil.pid_exists, actors))}")] * len(rows)

        return work


def test_a_later_stage_keeps_its_models_loaded_between_shards(shared_ray, tmp_path):
    pools = {"pausing": PoolSettings(workers=1, cpus=0.5), "counting": PoolSettings(workers=2, cpus=0.5)}
    with journal_for(None) as journal, Engine("ray").executor(journal, True, pools) as executor:
        results = list(
            results_of(executor, journal, [Pausing(tmp_path), Counting(tmp_path)], [Text("好" * 9000)] * 16)
        )
    assert results == [Text("2 2")] * 16


def test_a_folder_that_the_workers_cannot_see_is_refused_with_the_remedy(
    shared_ray, tiny_model, tmp_path, monkeypatch
):
    # The workers have another working folder.
    monkeypatch.chdir(tmp_path)
    Path("own").symlink_to(tiny_model)
    stage = replace(CorrectStage.describe(CorrectorSettings(model=str(tiny_model))), model="./own")
    with Engine("ray").runner(is_large=False) as run, pytest.raises(InputError) as raised:
        list(run([stage], [Text("好")]))
    assert re.match("./own: the Ray worker on .* cannot see .* object storage", str(raised.value))


def test_words_are_rated_alike_on_every_engine(shared_ray, zhupi, rated):
    import ray

    rows = [{"sentence": "朋友很踌躇", "word": word} for word in ("老师", None, "踌躇")]
    rows += [{"sentence": text, "word": None} for text in ("佢哋喺度食緊飯", "", None)]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    outcomes = [
        zhupi("complexity", "in.jsonl", "--model", rated / "model", "--engine", e) for e in ("local", "ray")
    ]
    results = [[json.loads(line) for line in outcome.out.splitlines()] for outcome in outcomes]
    dataset = ray.data.from_items(rows, override_num_blocks=1)
    results.append(apply(ComplexityRater.load(rated / "model"), dataset).take_all())
    scores = [[word.pop("score") for row in found for word in row["words"]] for found in results]
    local, *others = ([(row["words"], row["variety"], row["error"]) for row in found] for found in results)
    assert others == [local, local] and [len(words) for words, _, _ in local] == [0, 3, 1, 5, 0, 0]
    assert scores[1:] == [pytest.approx(scores[0], abs=1e-3)] * 2


def test_the_notice_of_a_dead_worker_stays_out_of_the_results(shared_ray, capsys):
    import ray

    with pytest.raises(ray.exceptions.WorkerCrashedError):
        ray.get(ray.remote(lambda: os._exit(1)).options(max_retries=0).remote())
    out, err, deadline = "", "", time.monotonic() + 30
    while "(raylet)" not in out + err and time.monotonic() < deadline:
        time.sleep(0.1)
        seen = capsys.readouterr()
        out, err = out + seen.out, err + seen.err
    assert not out and "(raylet)" in err
