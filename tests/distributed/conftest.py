import pytest

from zhupi.distributed import connect


@pytest.fixture(scope="package")
def shared_ray(tiny_model):
    with connect():
        yield
