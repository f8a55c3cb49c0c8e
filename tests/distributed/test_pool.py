import json
import re
from types import SimpleNamespace

import pytest

from zhupi.distributed.capacity import Capacity, worker_nodes
from zhupi.distributed.pool import Pool, cpu_pool, plan_pools
from zhupi.errors import InputError
from zhupi.inference.stage import PoolSettings

HEAD, CPU, GPU = {"CPU": 0}, {"CPU": 8}, {"CPU": 8, "GPU": 1}


def planned(device, most, alive=(HEAD,), is_known=True, names="a", **asked):
    stages = [SimpleNamespace(name=name, device=device, cost=1) for name in names]
    asked = {name: PoolSettings(**wish) for name, wish in asked.items()}
    free = {name: sum(node.get(name, 0) for node in alive) for name in ("CPU", "GPU")}
    return plan_pools(stages, Capacity(alive, most, is_known, free), asked, spare_cpu=False)


@pytest.mark.parametrize(
    ("nodes", "pool"),
    [
        ([{"CPU": 2, "memory": 16e9}], Pool(2, 0.5, 0, 1)),
        ([{"CPU": 1, "memory": 1e9}], Pool(1, 0, 0, 1)),
        ([{"CPU": 16, "memory": 9e9}], Pool(4, 3, 0, 4)),
        ([HEAD, *[{"CPU": 4, "GPU": 1, "memory": 64e9}] * 3], Pool(12, 0.75, 0, 1)),
    ],
)
def test_a_datasets_pool_uses_every_core_and_leaves_one_unreserved(nodes, pool):
    assert cpu_pool(nodes, spare_cpu=True) == pool


def stage_with(folder, gib=0, base=None):
    folder.mkdir()
    with (folder / "model.safetensors").open("wb") as weights:
        weights.truncate(gib << 30)
    if base:
        config = {"base_model_name_or_path": base, "r": 1, "lora_alpha": 1, "target_modules": ["query"]}
        (folder / "adapter_config.json").write_text(json.dumps(config))
    return SimpleNamespace(name=folder.name, device="cpu", cost=1, model=str(folder), starter="")


def on_node(stages, cores, gib):
    node = {"CPU": cores, "memory": gib << 30}
    return [pool for _, pool in plan_pools(stages, Capacity([node], [node], True, node), {}, spare_cpu=False)]


def test_a_large_model_gets_fewer_actors_with_more_threads(tmp_path):
    assert on_node([stage_with(tmp_path / "a", 3)], cores=16, gib=16) == [Pool(4, 4, 0, 4)]


def test_an_adapters_base_counts_even_before_it_is_downloaded(tmp_path):
    base = stage_with(tmp_path / "base", 7).model
    assert on_node([stage_with(tmp_path / "a", base=base)], cores=8, gib=16) == [Pool(2, 4, 0, 4)]
    assert on_node([stage_with(tmp_path / "b", base="no/such-model")], cores=8, gib=8) == [Pool(2, 4, 0, 4)]


@pytest.mark.parametrize(("gib", "actors"), [(5, 1), (13, 1), (14, 2), (21, 2), (28, 4), (99, 8)])
def test_a_chain_uses_every_core_and_no_more_memory_than_there_is(tmp_path, gib, actors):
    stages = [stage_with(tmp_path / "generate", 3), stage_with(tmp_path / "rank", 2)]
    assert on_node(stages, cores=8, gib=gib) == [Pool(actors, 8 // actors, 0, 8 // actors, stages=2)]


def test_a_stage_that_calls_an_endpoint_shares_no_actor():
    stages = [SimpleNamespace(name=name, device="cpu", cost=1) for name in "abcd"]
    stages[1].max_workers = 1
    pools = on_node(stages, cores=8, gib=32)
    assert [(pool.stages, pool.actors) for pool in pools] == [(1, 2), (1, 1), (2, 4)]


def test_a_pool_starts_with_the_nodes_that_are_up_and_may_grow_to_the_largest_cluster():
    most = [HEAD, CPU, CPU, GPU, GPU]
    assert planned("auto", most) == [(1, Pool(6, 0, 0.33, 1))]
    assert planned("cpu", most, alive=[HEAD, CPU]) == [(8, Pool(16, 1, 0, 1))]
    assert planned("cuda", [HEAD], is_known=False) == [(1, Pool(1, 0, 1, 1))]
    asked = {"a": {"workers": 4, "gpus": 0.5}, "b": {"workers": 3, "gpus": 0, "cpus": 4}}
    assert planned("auto", most, names="ab", **asked) == [(4, Pool(4, 0, 0.5, 1)), (3, Pool(3, 4, 0, 4))]


@pytest.mark.parametrize(
    ("node", "actors", "share"),
    [
        (GPU, 3, 0.33),
        ({"CPU": 8, "GPU": 4}, 8, 0.5),
        ({"CPU": 1, "GPU": 1}, 1, 1),
        (GPU | {"memory": 5e9}, 2, 0.5),
        (GPU | {"gpu_gib": 8}, 1, 1),
    ],
)
def test_one_stage_has_several_actors_to_a_gpu_if_cores_and_memory_allow(node, actors, share):
    assert planned("auto", [node], alive=[node]) == [(actors, Pool(actors, 0, share, 1))]


def test_a_chains_actors_hold_all_its_models_and_so_fewer_share_a_gpu():
    assert planned("auto", [GPU], alive=[GPU], names="ab") == [(2, Pool(2, 0, 0.5, 1, stages=2))]
    assert planned("auto", [GPU], alive=[GPU], names="abcd") == [(1, Pool(1, 0, 1, 1, stages=4))]


def test_a_pool_that_the_user_sized_gets_no_further_actors():
    assert planned("auto", [GPU, GPU], a={"workers": 2}) == [(2, Pool(2, 0, 1, 1))]


def test_a_share_alone_decides_how_many_actors_fit():
    stages = [SimpleNamespace(name="a", device="auto", cost=1)]
    wish = SimpleNamespace(workers=None, cpus=None, gpus=0.25)
    pools = plan_pools(stages, Capacity([GPU], [GPU, GPU], True, GPU), {"a": wish}, spare_cpu=False)
    assert pools == [(4, Pool(8, 0, 0.25, 1))]


def test_a_stages_own_limit_holds_unless_the_user_gives_a_number():
    stages = [SimpleNamespace(name="a", device="cpu", cost=1, max_workers=1)]
    capacity = Capacity([CPU], [CPU], True, CPU)
    assert plan_pools(stages, capacity, {}, spare_cpu=False) == [(1, Pool(1, 1, 0, 1))]
    asked = {"a": PoolSettings(workers=3)}
    assert plan_pools(stages, capacity, asked, spare_cpu=False) == [(3, Pool(3, 1, 0, 1))]


def test_stages_on_either_side_of_one_without_a_model_all_fit_on_the_gpus():
    devices_and_costs = [("auto", 3), ("auto", 3), ("cpu", 20), ("auto", 1)]
    stages = [SimpleNamespace(name="", device=device, cost=cost) for device, cost in devices_and_costs]
    pools = plan_pools(stages, Capacity([GPU], [GPU], True, GPU), {}, spare_cpu=False)
    assert [(pool.stages, pool.gpus) for _, pool in pools] == [(2, 0.51), (1, 0), (1, 0.49)]


@pytest.mark.parametrize(
    ("device", "most", "asked", "named"),
    [
        ("cuda", [CPU], {}, "need 1 GPU each, and this Ray has room for 0"),
        ("auto", [HEAD], {}, "add nodes with CPUs"),
        ("cuda:1", [GPU], {}, "assigns GPUs itself"),
        ("auto", [GPU], {"a": {"workers": 3, "gpus": 0.5}}, "pools.a: 3 worker(s)"),
        ("cpu", [CPU, CPU], {"a": {"workers": 1, "cpus": 12}}, "need 12 CPU each"),
        ("auto", [GPU], {"a": {"workers": 1, "gpus": 1}}, "need 1.49 GPUs together"),
        ("auto", [GPU], {"c": {"workers": 1}}, "no such stage as 'c'"),
    ],
)
def test_what_can_never_be_met_is_refused(device, most, asked, named):
    with pytest.raises(InputError, match=re.escape(named)):
        planned(device, most, names="ab", **asked)


@pytest.mark.parametrize(
    ("nodes", "cores", "busy"), [(2, 4, 0), (4, 2, 0), (3, 1, 0), (1, 2, 1), (1, 16, 10)]
)
def test_every_first_actor_of_a_chain_finds_a_node(nodes, cores, busy):
    alive, free = [{"CPU": cores}] * nodes, [cores - busy] + [cores] * (nodes - 1)
    # A limit of its own gives each stage a pool to itself.
    stages = [SimpleNamespace(name="", device="auto", cost=cost, max_workers=99) for cost in [3, 3, 2, 1]]
    pools = plan_pools(stages, Capacity(alive, alive, True, {"CPU": sum(free)}), {}, spare_cpu=False)
    (cpus,) = {pool.cpus for _, pool in pools}
    assert sum(first for first, _ in pools) <= sum(int(room / cpus) for room in free)


def test_the_whole_clusters_limit_counts_and_unstated_resources_are_unknown():
    groups = {"head": {}, "cpu": {"resources": CPU}, "gpu": {"resources": GPU, "max_workers": 1}}
    config = {"max_workers": 3, "head_node_type": "head", "available_node_types": groups}
    assert worker_nodes(config) == [GPU, CPU, CPU]
    groups["other"] = {"resources": {}}
    assert worker_nodes(config) is None
