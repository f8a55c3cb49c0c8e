import pytest

from tests.tiny_cogen import STORIES
from zhupi import Chooser, Explainer
from zhupi.abduction.stored_facts import read_facts
from zhupi.distributed import apply
from zhupi.distributed.pool import Pool, share_pool
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.run import Run


def test_facts_that_are_stored_on_ray_equal_those_in_process(shared_ray, cogen, tmp_path):
    step = cogen.steps["facts"] | {"output": str(tmp_path / "facts")}
    Run(Engine("ray")).steps(cogen.parse({"facts": step}))
    assert list(read_facts(step["output"])[1]) == list(read_facts(cogen.steps["facts"]["output"])[1])


def test_a_users_dataset_goes_through_several_stages(shared_ray, cogen):
    import ray

    chooser = Chooser.load(cogen.chooser, facts=True, selection=False, comet=cogen.comet)
    stories = [STORIES[0], ("Tom slipped.", None, "a", "b"), STORIES[1]]
    items = [dict(zip("abcd", story, strict=True)) | {"id": "007"} for story in stories]
    stories[2] = (*stories[2], "Mary sat down.")
    items = [item | {"hyp3": (*story, None)[4]} for item, story in zip(items, stories, strict=True)]
    dataset = ray.data.from_items(items, override_num_blocks=1)
    # With a number of workers, each stage has a pool of its own.
    rows = apply(chooser, dataset, column=list("abcd"), workers=1).take_all()
    assert [(r["id"], list(r["ranking"]), r["error"]) for r in rows] == [
        ("007", result.ranking, result.error) for result in chooser.choose_batch(stories)
    ]
    assert list(rows[0]) == [
        *"abcd",
        "id",
        "hyp3",
        "choice",
        "probability",
        "ranking",
        "probabilities",
        "error",
    ]


def test_a_prompted_generator_says_the_same_on_ray(shared_ray, cogen):
    import ray

    explainer = Explainer.load(cogen.prompted, rank=False, nli=cogen.nli)
    items = [{"obs1": story[0], "obs2": story[1]} for story in STORIES]
    rows = apply(explainer, ray.data.from_items(items, override_num_blocks=2)).take_all()
    for row, result in zip(rows, explainer.explain_batch(items), strict=True):
        assert [c["text"] for c in row["candidates"]] == [c.text for c in result.candidates]
        scores = [c.score for c in result.candidates]
        assert [c["score"] for c in row["candidates"]] == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("whole", [Pool(1, 0, 0, 1), Pool(2, 0.5, 0, 1), Pool(8, 7, 0, 8)])
def test_every_stage_gets_an_actor_within_the_whole_pools_reservation(whole):
    pools = share_pool(whole, [3, 3, 2, 1])
    assert min(pool.actors for pool in pools) >= 1
    assert sum(pool.actors * pool.cpus for pool in pools) <= whole.actors * whole.cpus
