import os
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest
from huggingface_hub import constants
from hypothesis import settings

from tests import tiny, tiny_cogen, tiny_complexity
from tests.hub_mirror import mirror  # noqa: F401
from zhupi.abduction.explainer import DEFAULT_GENERATOR, DEFAULT_NLI
from zhupi.models import hub

# Tiny models gain nothing from threads, and on a busy machine their waiting costs minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


SLOW = (
    # Clusters, and Rays of a test's own.
    "cluster/",
    "jobs/",
    "distributed/test_chain.py",
    "distributed/test_cluster.py",
    "distributed/test_data.py",
    "distributed/test_finetune.py",
    "distributed/test_guide.py",
    "distributed/test_serve",
    "gpu/test_inference.py",
    "gpu/test_recipe.py",
    "gpu/test_train.py",
    # Whole servers, with a browser and other clients.
    "serve/page/",
    "serve/test_api.py",
    "serve/test_clients.py",
    "serve/test_documents.py",
    "serve/test_editors.py",
    "serve/test_stand_in.py",
    "serve/test_starting.py",
    "serve/test_strain.py",
    # The real starters.
    "abduction/test_starters.py",
    "complexity/test_starter.py",
    "gec/test_starter.py",
    "test_manual.py::test_the_examples_print",
    "test_manual.py::test_the_readme_shows",
)
"""What `make test` leaves to `make test-all`, beside the tests that are marked `slow` themselves."""
GROUPS = {"distributed": "ray", "gpu": "ray", "cluster": "nodes", "serve": "server"}
"""The tests that share a Ray or a server stay on one of the two workers."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        item.add_marker(pytest.mark.xdist_group(GROUPS.get(name.partition("/")[0], "rest")))
        if name.startswith(SLOW):
            item.add_marker(pytest.mark.slow)


class CommandResult(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZHUPI_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("ZHUPI_TABLES_URL", "")
        patch.delenv("RAY_ADDRESS", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_large_downloads():
    download = hub._download

    def guarded(name):
        is_mirrored = constants.ENDPOINT.startswith("http://127.0.0.1")
        if name in (DEFAULT_GENERATOR, DEFAULT_NLI) and not is_mirrored:
            pytest.fail(f"{name} is too large for a test to download")
        return download(name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub, "_download", guarded)
        yield


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ZHUPI_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public corpora: set ZHUPI_DATA to their folder (docs/training.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return tiny.Workshop(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_model(workshop):
    """A real model that has learnt `tiny.PAIRS` by heart."""
    return (
        workshop.train("by-heart", data=[{"path": workshop.data, "epochs": 80}], learning_rate=5e-3) / "best"
    )


@pytest.fixture(scope="session")
def recipe(workshop):
    """A finished run of the starter's pipeline on tiny corpora."""
    from tests.tiny_recipe import Recipe

    with chdir(tiny.ROOT):
        return Recipe(workshop)


@pytest.fixture(scope="session")
def cogen(tmp_path_factory):
    """Real models that have learnt `tiny_cogen.STORIES` by heart."""
    return tiny_cogen.Workshop(tmp_path_factory.mktemp("cogen"))


@pytest.fixture(scope="session")
def rated(tmp_path_factory, workshop):
    """A finished run of the complexity pipeline, with a real model in `model`."""
    return tiny_complexity.train(tmp_path_factory.mktemp("complexity"), workshop.encoder)


@pytest.fixture
def zhupi(capsysbinary, tmp_path, monkeypatch):
    """The command, run in this process from an empty folder."""
    from zhupi.cli.app import invoke

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsysbinary.readouterr()
        code = invoke(list(map(str, arguments)))
        return CommandResult(
            code, *(stream.decode(errors="surrogateescape") for stream in capsysbinary.readouterr())
        )

    return run


@pytest.fixture
def refused(zhupi):
    """Runs a command that must fail with one line, and returns the line."""

    def run(*arguments, code=2):
        outcome = zhupi(*arguments)
        lines = [
            line for line in outcome.err.splitlines() if line.startswith("zhupi: ") and "warning" not in line
        ]
        assert (outcome.code, outcome.out, len(lines)) == (code, "", 1), outcome
        assert "Traceback" not in outcome.err
        return lines[0]

    return run
