"""The four model classes in programs that pickle, fork, or hold their rows in tables."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from tests.tiny_cogen import STORIES
from zhupi import Chooser, ComplexityRater, Corrector, Explainer
from zhupi.errors import InputError, ModelError
from zhupi.inference import loaded

TEXT = "他跑的很快。"


@pytest.fixture(params=["correct", "rate", "explain", "choose"])
def use(request, tiny_model, rated, cogen):
    """A class's loader, its method's name and a row for it."""
    story = {"comet": cogen.comet, "selector": cogen.selector}
    kind, model, options, row = {
        "correct": (Corrector, tiny_model, {"protect": {"春天", "妈妈"}, "replace": {"快": "慢"}}, TEXT),
        "rate": (ComplexityRater, rated / "model", {"variety": "mandarin"}, TEXT),
        "explain": (Explainer, cogen.generator, story | {"nli": cogen.nli, "beams": 2}, STORIES[0][:2]),
        "choose": (Chooser, cogen.chooser, {}, STORIES[0][:4]),
    }[request.param]
    return lambda **more: kind.load(model, **options, **more), f"{request.param}_batch", row


def test_a_pickle_holds_the_settings_and_gives_the_same_results(use):
    load, method, row = use
    pickled = pickle.dumps(model := load())
    assert len(pickled) < 1000 and pickled == pickle.dumps(load()) != pickle.dumps(load(max_characters=900))
    loaded._ALIVE.clear()
    copy = pickle.loads(pickled)
    assert copy is not model and copy is pickle.loads(pickled) and pickle.dumps(copy) == pickled
    assert getattr(copy, method)([row]) == getattr(model, method)([row])


def test_a_table_is_refused_and_its_column_is_taken(use):
    load, method, row = use
    apply = getattr(load(), method)
    for wrong in (pd.DataFrame({"text": [row]}), pa.table({"text": [row]}), {"text": [row]}, TEXT, None):
        with pytest.raises(InputError, match="column"):
            apply(wrong)
    assert apply(pd.Series([row], index=["columns"])) == apply([row])
    if isinstance(row, str):
        assert apply(pa.table({"text": [row]})["text"]) == apply([row])


def test_a_pickle_follows_the_weights_and_not_the_working_folder(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, "model")
    pickled, unpickled_yet = pickle.dumps(Corrector.load("model")), Corrector.load("model")
    monkeypatch.chdir(tiny_model)
    loaded._ALIVE.clear()
    assert pickle.loads(pickled).correct(TEXT).corrected == "他跑得很快。"

    (tmp_path / "model/README.md").write_text("trained again")
    assert pickle.dumps(Corrector.load(tmp_path / "model")) != pickled
    loaded._ALIVE.clear()
    for stale in (lambda: pickle.loads(pickled), lambda: pickle.dumps(unpickled_yet)):
        with pytest.raises(ModelError, match="have changed"):
            stale()


_PROGRAM = """
import gc, multiprocessing, os, pickle, sys
from zhupi import Corrector

if __name__ == "__main__":
    corrector = Corrector.load(sys.argv[1], protect={"春天", "妈妈", "名字"}, replace={"书": "笔"})
    corrector.correct("你好。")
    print(pickle.dumps(corrector).hex(), flush=True)
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.map(corrector.correct, ["他跑的很快。"])[0].corrected, flush=True)
    if not (child := os.fork()):
        del corrector
        gc.collect()
        sys.exit(7)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_pools_and_forked_children_work_beside_a_models_threads(tiny_model, tmp_path):
    corrector = Corrector.load(tiny_model, protect={"名字", "妈妈", "春天"}, replace={"书": "笔"})
    Path(program := tmp_path / "program.py").write_text(_PROGRAM, encoding="utf-8")
    variables = os.environ | {"OMP_NUM_THREADS": "3", "PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, program, tiny_model], env=variables, timeout=120)
    assert printed.decode().split() == [pickle.dumps(corrector).hex(), "他跑得很快。", "他跑得很快。", "7"]
