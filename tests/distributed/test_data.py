import json
import os
import re
import shutil
import sys
import time
from dataclasses import dataclass, replace
from operator import length_hint
from pathlib import Path

import psutil
import pytest

from tests.tiny import PAIRS
from zhupi import ComplexityRater, Corrector
from zhupi.distributed import apply
from zhupi.distributed.data import runner
from zhupi.errors import InputError
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.prepare.run import prepare
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.records import Text
from zhupi.inference.stage import PoolSettings, run_in_process
from zhupi.pipeline.engines import Engine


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


def test_a_broken_checkpoint_gets_one_line_on_ray_too(shared_ray, refused, tiny_model):
    (shutil.copytree(tiny_model, Path("model")) / "model.safetensors").write_text("broken")
    line = refused("correct", "--model", "model", "--engine", "ray", "--text", "好", code=1)
    assert "model.safetensors: not a readable checkpoint" in line


def test_preparing_on_ray_equals_preparing_in_process(shared_ray, tmp_path):
    rows = (f"{n}号{source}\t{n}号{target}\n" for n in range(60) for source, target in PAIRS)
    (tmp_path / "pairs.tsv").write_text("".join(rows), encoding="utf-8")
    corpora = [{"path": str(tmp_path / "pairs.tsv"), "format": "pairs"}]
    settings = PrepareSettings(output=str(tmp_path / "out"), corpora=corpora, synthetic={"copies": 1})
    with Engine("ray").runner(is_large=False) as run_on_ray:
        report = prepare(settings, run_on_ray)
    assert report["rows"] > 420
    assert report == prepare(settings, run_in_process)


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


def test_input_streams_over_every_actor_and_a_killed_one_loses_no_row(shared_ray, tmp_path, monkeypatch):
    import ray

    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    # So that the tickets run out, and a second execution takes over.
    monkeypatch.setattr(runner, "_TICKETS", 100)
    monkeypatch.setattr(runner, "_TICKETS_AN_ACTOR", 0)
    numbers, results, ahead = iter(range(4000)), [], []
    with Engine("ray").runner(is_large=True) as run:
        for result in run([Doubling(str(tmp_path / "died"))], (Text(str(number)) for number in numbers)):
            results.append(result.text.split())
            ahead.append(4000 - length_hint(numbers) - len(results))
    assert [text for text, _ in results] == [str(number) * 2 for number in range(4000)]
    assert (tmp_path / "died").exists() and len({actor for _, actor in results}) > 2
    assert max(ahead) < 3000


def test_the_desk_ends_with_the_run_and_is_not_killed(shared_ray, tmp_path):
    import ray

    def desks():
        return [actor for actor in ray._private.state.actors().values() if actor["ActorClassName"] == "Desk"]

    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    with Engine("ray").runner(is_large=True) as run:
        list(run([Doubling(str(tmp_path / "died"))], [Text("好")]))
    while any(desk["State"] != "DEAD" for desk in desks()):
        time.sleep(0.1)
    assert {"ray.kill" in str(desk["DeathCause"]) for desk in desks()} == {False}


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


def test_a_later_stage_keeps_its_models_loaded_between_parcels(shared_ray, tmp_path):
    import ray

    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    pools = {"pausing": PoolSettings(workers=1, cpus=0.5), "counting": PoolSettings(workers=2, cpus=0.5)}
    with Engine("ray").runner(is_large=True, pools=pools) as run:
        results = list(run([Pausing(tmp_path), Counting(tmp_path)], [Text("好")] * 16))
    assert results == [Text("2 2")] * 16


def test_a_folder_that_the_workers_cannot_see_is_refused_with_the_remedy(shared_ray, tiny_model):
    stage = replace(CorrectStage.describe(CorrectorSettings(model=str(tiny_model))), model="/drivers/own")
    with Engine("ray").runner(is_large=False) as run, pytest.raises(InputError) as raised:
        list(run([stage], [Text("好")]))
    assert re.match("/drivers/own: the Ray worker on .* cannot see .* object storage", str(raised.value))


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
