import pytest

from zhupi.distributed.capacity import NODE_TYPES
from zhupi.distributed.failures import worker_failure
from zhupi.errors import ZhupiError


@pytest.fixture
def awaiting_a_gpu(shared_ray, monkeypatch):
    """A cluster that may add a node with 64 GPUs, and never does."""
    from ray.data import DataContext

    monkeypatch.setenv(NODE_TYPES, "[{CPU: 8, GPU: 64, max: 1}]")
    monkeypatch.setattr(DataContext.get_current(), "execution_no_progress_timeout_s", 1)


def test_correcting_and_training_say_that_no_gpu_node_came(awaiting_a_gpu, refused, tiny_model, workshop):
    import ray

    if ray.cluster_resources().get("GPU"):
        pytest.skip("this machine has a GPU")
    message = "no node with a GPU has come; check the cloud's quota"
    assert message in refused("correct", "--text", "好", "--model", tiny_model, "--engine", "ray", code=1)
    with pytest.raises(ZhupiError, match=message):
        workshop.train("no-gpu-comes", resources={"zero_stage": 2})


def test_running_out_of_gpu_memory_gets_the_remedy():
    error = RuntimeError("Traceback:\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB")
    assert "`gpus: 1`" in str(worker_failure(error))
