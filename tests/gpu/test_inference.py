"""The models on the device, in process, on Ray Data and on Serve, against the CPU in process."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
import yaml

from tests.ports import free_port
from tests.tiny import CASES, PAIRS, ROOT
from tests.tiny_cogen import STORIES
from zhupi import Chooser, ComplexityRater, Corrector
from zhupi.distributed.gpus import claim_gpu


@pytest.mark.parametrize(
    ("precision", "tolerance"), [pytest.param("fp32", 1e-3, marks=pytest.mark.gpu_only), ("bf16", 0.05)]
)
def test_correcting_gives_the_cpus_edits(device, tiny_model, precision, tolerance):
    sources, targets = map(list, zip(*PAIRS, strict=True))
    ours = Corrector.load(tiny_model, device=device, precision=precision).correct_batch(sources)
    theirs = Corrector.load(tiny_model, device="cpu", precision="fp32").correct_batch(sources)
    assert [result.corrected for result in ours] == targets
    confidences = [[edit.confidence for result in rows for edit in result.edits] for rows in (ours, theirs)]
    assert confidences[0] == pytest.approx(confidences[1], abs=tolerance)


@pytest.mark.gpu_only
def test_rating_and_choosing_give_the_cpus_scores(device, rated, cogen):
    def scores(where):
        words = ComplexityRater.load(rated / "model", device=where).rate("朋友很踌躇").words
        choices = Chooser.load(cogen.chooser, device=where).choose_batch(STORIES)
        return [word.score for word in words] + [choice.probability for choice in choices]

    assert len(ours := scores(device)) == 9 and ours == pytest.approx(scores("cpu"), abs=1e-3)


def test_ray_gives_the_same_rows_in_the_same_order(shared_ray, device, zhupi, tiny_model):
    lines = ["" if n % 7 == 0 else f"{n // 3} {PAIRS[n % len(PAIRS) - 1][0]}" for n in range(1000)]
    lines[1] = "他跑的很快。妈妈打了电活，" * 1000
    lines[2] = "好" * 20_001
    Path("in.txt").write_text("\n".join([*lines, *(case["text"] for case in CASES)]), encoding="utf-8")
    results = {}
    for engine, where in (("local", "cpu"), ("ray", device)):
        options = ["--engine", engine, "--output-format", "jsonl", "--max-characters", 20_000]
        options += ["--device", where, "--precision", "fp32"]
        outcome = zhupi("correct", "in.txt", "--model", tiny_model, *options)
        assert outcome.code == 3
        results[engine] = [json.loads(line) for line in outcome.out.splitlines()]
    confidences = [
        [edit.pop("confidence") for row in rows for edit in row["edits"]] for rows in results.values()
    ]
    assert results["ray"] == results["local"]
    assert [row["text"] for row in results["ray"][:1000]] == lines
    assert confidences[0] and confidences[0] == pytest.approx(confidences[1], abs=1e-3)


def test_the_four_stages_on_ray_equal_those_in_process_on_the_cpu(shared_ray, device, zhupi, cogen):
    results = {}
    for engine, where in (("local", "cpu"), ("ray", device)):
        options = ["--engine", engine, "--device", where, "--output-format", "jsonl"]
        outcome = zhupi("explain", cogen.stories, *cogen.flags, *options)
        results[engine] = [json.loads(line) for line in outcome.out.splitlines()]
    scores = [
        [c.pop(key) for row in rows for c in row["candidates"] for key in ("score", "contradiction")]
        for rows in results.values()
    ]
    assert results["ray"] == results["local"] and len(results["ray"]) == len(STORIES)
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_a_worker_that_holds_no_gpu_sees_none_and_takes_cuda_to_mean_the_cpu(shared_ray):
    import ray

    def look():
        claim_gpu(hide_others=True)
        from zhupi.models.devices import pick_device

        return os.environ["CUDA_VISIBLE_DEVICES"], pick_device("auto").type, pick_device("cuda").type

    assert ray.get(ray.remote(max_calls=1)(look).remote()) == ("", "cpu", "cpu")


def test_serve_run_starts_the_local_config(shared_ray, device, tiny_model, tmp_path):
    import ray
    from ray import serve

    config, port = yaml.safe_load((ROOT / "serve/local.yaml").read_bytes()), free_port()
    config["http_options"]["port"], url = port, f"http://127.0.0.1:{port}"
    (application,) = config["applications"]
    application["args"] |= {"tasks": ["correct"], "correct": {"model": str(tiny_model), "device": device}}
    if device == "cuda":
        application["deployments"] = [{"name": "correct", "ray_actor_options": {"num_gpus": 0.5}}]
    (tmp_path / "local.yaml").write_text(yaml.safe_dump(config))
    command = [Path(sys.executable).with_name("serve"), "run", "local.yaml", "--non-blocking", "--address"]
    subprocess.run([*command, ray.get_runtime_context().gcs_address], cwd=tmp_path, check=True)
    try:
        deadline = time.monotonic() + 200
        while requests.get(url + "/readyz").status_code != 200:
            assert time.monotonic() < deadline, serve.status()
            time.sleep(0.3)
        reply = requests.post(
            url + "/v1/correct", json={"inputs": [{"text": "他跑的很快。"}]}, headers={"Origin": url}
        )
        assert reply.json()["results"][0]["corrected"] == "他跑得很快。"
        assert reply.json()["model"]["name"] == "best" and "access-control-allow-origin" not in reply.headers
        assert "without the task" in requests.post(url + "/v1/explain").json()["detail"]
    finally:
        serve.shutdown()
