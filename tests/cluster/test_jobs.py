import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

from tests.cluster.conftest import wait_for
from tests.tiny import PAIRS, ROOT
from zhupi import Corrector
from zhupi.storage.location import Location
from zhupi.training.run_folder import RunFolder


def copied(folder, uri):
    for file in Path(folder).iterdir():
        Location(f"{uri}/{file.name}").upload(file)
    return uri


def finished(job):
    log = job.communicate(timeout=600)[0]
    return job.returncode, log


def test_a_request_that_can_never_be_met_fails_the_job_at_once(head, workshop):
    step = workshop.step("never", resources={"workers": 3, "device": "cuda"}).model_dump(mode="json")
    code, log = finished(head.submit({"train": {"kind": "gec.train", **step}}))
    assert code != 0 and "3 worker(s) need 1 CPU and 1 GPU each, and this Ray has room for 2" in log, log
    assert [job["driver_exit_code"] for job in head.get("/api/jobs/") if job["submission_id"]] == [2]
    assert requests.get(f"{head.url}/api/jobs/", timeout=60).status_code == 401
    assert not head.workers()


def test_a_job_raises_workers_from_zero_outlives_one_and_lets_them_go(head, bucket, tiny_model):
    lines = [f"{number} {PAIRS[number % len(PAIRS)][0]}" for number in range(12_000)]
    Location(f"{bucket}/in/a.txt").write_bytes("\n".join(lines).encode())
    step = {
        "kind": "gec.correct",
        "model": copied(tiny_model, f"{bucket}/model"),
        "inputs": [f"{bucket}/in/"],
        "output": f"{bucket}/out.txt",
        "pools": {"correct": {"workers": 2, "gpus": 0, "cpus": 1}},
    }
    job = head.submit({"correct": step})

    def is_under_way():
        assert job.poll() is None, finished(job)[1]
        return len(Location(f"{bucket}/.out.txt.unfinished").files()) > 4 and len(head.workers()) == 2

    wait_for(is_under_way)
    node = head.workers()[0]
    for process in [node, *node.children(recursive=True)]:
        with suppress(psutil.Error):
            process.kill()
    assert not Location(step["output"]).kind()
    code, log = finished(job)
    assert code == 0 and "12,000 rows" in log, log

    expected = Corrector.load(tiny_model).correct_batch(lines)
    assert Location(step["output"]).read_bytes().decode().splitlines() == [row.corrected for row in expected]
    assert json.loads(Location(f"{bucket}/_out.txt.manifest.json").read_bytes())["summary"]["rows"] == 12_000
    assert not Location(f"{bucket}/.out.txt.unfinished").files()
    wait_for(lambda: not head.workers())


def test_a_worker_that_cannot_see_the_files_gets_them_from_the_driver(own_head, tiny_model, tmp_path):
    if subprocess.run(["sh", "-c", "unshare --mount true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a mount namespace, in which the worker's node sees other files")
    lines = [f"{number:0200} {PAIRS[number % len(PAIRS)][0]}" for number in range(6000)]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    start = f"{sys.executable} {ROOT}/benchmarks/ray_node.py {own_head.address} 2"
    hidden = f"mount -t tmpfs none {tmp_path} && exec {start}"
    node = psutil.Popen(
        ["unshare", "--mount", "sh", "-c", hidden], env=own_head.environment, stdout=subprocess.PIPE
    )
    try:
        assert any(b"Ray runtime started" in line for line in node.stdout)
        files = {"inputs": [str(tmp_path / "in.txt")], "output": str(tmp_path / "out.txt")}
        step = {"kind": "gec.correct", "model": str(tiny_model), "device": "cpu", **files}
        step["pools"] = {"correct": {"workers": 1, "cpus": 2}}
        code, log = finished(own_head.submit({"correct": step}, 'ZHUPI_NODE_TYPES=[{"CPU":2,"max":1}]'))
    finally:
        for process in [*node.children(recursive=True), node]:
            with suppress(psutil.Error):
                process.kill()
    # No other node has two CPUs.
    assert code == 0, log
    expected = [row.corrected for row in Corrector.load(tiny_model).correct_batch(lines)]
    assert (tmp_path / "out.txt").read_text("utf-8").splitlines() == expected


def test_a_server_wakes_a_gpu_node_and_whoever_cannot_use_its_gpu_gives_the_remedy(
    head, workshop, tiny_model
):
    wait_for(lambda: not head.workers())
    step = workshop.step("without-a-device", resources={"device": "auto"})
    pipeline = {"version": 1, "steps": {"train": {"kind": "gec.train", **step.model_dump(mode="json")}}}
    (path := head.folder / "train.yaml").write_text(json.dumps(pipeline))
    command = [sys.executable, Path(__file__).with_name("on_fake_gpus.py"), head.address, tiny_model, path]
    environment = head.environment | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=600)
    remedy = r"^zhupi: .*the Ray worker on \S+ holds a GPU and cannot use it: .*, or use device cpu$"
    assert (run.stdout.split(), len(re.findall(remedy, run.stderr, re.MULTILINE))) == (["1"] * 3, 3), (
        run.stderr
    )
    assert "Waiting for the cluster to add a node with a GPU" in run.stderr


def test_deepspeed_trains_across_two_nodes_through_object_storage(head, bucket, workshop):
    options = {"log_every": 1, "checkpoint_every": 4}
    plain = RunFolder(workshop.train("plain-for-nodes", {"encoder_dropout": 0}, **options))
    step = workshop.step(
        "unused",
        {"encoder": copied(workshop.encoder, f"{bucket}/encoder"), "encoder_dropout": 0},
        output=f"{bucket}/run",
        data=[{"path": copied(workshop.data, f"{bucket}/data"), "epochs": 3}],
        resources={"workers": 2, "zero_stage": 2, "device": "cpu", "precision": "fp32"},
        **options,
    )
    code, log = finished(head.submit({"train": {"kind": "gec.train", **step.model_dump(mode="json")}}))
    assert code == 0 and "Step 9, dev" in log, log

    (run := RunFolder(step.output)).pull()
    ours, theirs = ([e["train"]["loss"] for e in r.read_metrics() if "train" in e] for r in (run, plain))
    assert run.saved_step() == 9 and ours == pytest.approx(theirs, abs=1e-4)
    corrected = {
        Corrector.load(model).correct(PAIRS[0][0]).corrected for model in (f"{bucket}/run/best", plain.best)
    }
    assert len(corrected) == 1
