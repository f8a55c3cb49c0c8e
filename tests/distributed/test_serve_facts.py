"""`zhupi facts` on Ray: over files, over a Dataset and as a route."""

import json
from pathlib import Path

import pytest
import requests

from tests.ports import free_port
from zhupi import FactFinder
from zhupi.distributed import apply
from zhupi.formats.arrow import to_dict
from zhupi.serve.server import serving
from zhupi.serve.settings import ServerSettings

TEXTS = ["Tom slipped.", "", "他跑了。", "Mary baked a cake."]


@pytest.fixture(scope="module")
def expected(cogen):
    results = FactFinder.load(cogen.comet, relations=["xWant"]).find_batch(TEXTS)
    assert results[0].facts and results[2].error
    return [{"row": n, "text": text} | to_dict(results[n]) for n, text in enumerate(TEXTS)]


def test_the_command_says_the_same_on_ray(shared_ray, zhupi, cogen, expected):
    Path("in.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    code, out, _ = zhupi("facts", "in.txt", "--model", cogen.comet, "--relations", "xWant", "--engine", "ray")
    assert (code, list(map(json.loads, out.splitlines()))) == (3, expected)


def test_a_dataset_gets_the_same_facts(shared_ray, cogen, expected):
    import ray

    dataset = ray.data.from_items([{"text": text} for text in TEXTS], override_num_blocks=1)
    rows = apply(FactFinder, dataset, options={"model": cogen.comet, "relations": ["xWant"]}).take_all()
    assert [list(row["facts"]) for row in rows] == [record["facts"] for record in expected]


def test_the_route_says_the_same(shared_ray, cogen, expected):
    from ray import serve

    settings = ServerSettings.for_tasks().from_overrides([f"facts.model={cogen.comet}"], ["facts"], "cpu")
    try:
        with serving(settings, "127.0.0.1", free_port()) as url:

            def ask(relation):
                body = {"inputs": [{"text": text} for text in TEXTS], "options": {"relations": [relation]}}
                return requests.post(f"{url}/v1/facts", json=body, timeout=120)

            results = ask("xWant").json()["results"]
            assert [{key: result[key] for key in expected[0]} for result in results] == expected
            refusal = ask("wants")
            assert refusal.status_code == 422 and "xWant" in refusal.text
            assert "/v1/facts" in requests.get(f"{url}/openapi.json", timeout=60).json()["paths"]
    finally:
        serve.shutdown()
