"""The recipe's three models on Ray Train, against plain PyTorch on the same device."""

import pytest

from tests.training.test_loop import losses
from zhupi.gec.steps import STEPS
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.run import Run


def test_workers_with_loaders_make_the_same_errors_as_one_process(shared_ray, device, on_ray, recipe):
    data = [recipe.phase(tokens=200), recipe.phase(tokens=200, gamma=1, learning_rate=3e-4)]
    options = {"data": data, "log_every": 1, "model": {"encoder_dropout": 0}, "batch_size": 9}
    plain = recipe.workshop.train("mix-plain", resources={"device": device, "precision": "fp32"}, **options)
    zero = recipe.workshop.train("mix-zero", resources=on_ray | {"loaders": 1}, **options)
    assert len(losses(zero)) >= 4 and losses(zero) == pytest.approx(losses(plain), abs=5e-4)


@pytest.mark.parametrize("kind", ["gec.picker", "gec.distil"])
def test_a_picker_and_a_student_train_as_in_one_process(shared_ray, device, on_ray, recipe, tmp_path, kind):
    own = {
        "gec.picker": {
            "model": {"encoder": recipe.workshop.encoder, "encoder_dropout": 0},
            "data": [{"path": recipe.marked, "sets": ["learners"], "epochs": 3}],
        },
        "gec.distil": {
            "model": {"teacher": str(recipe.run / "model"), "width": 16, "layers": 1, "heads": 2},
            "data": [recipe.phase(tokens=200)],
            "dev": {"path": recipe.workshop.pairs, "format": "pairs"},
        },
    }[kind] | {"batch_size": 5, "learning_rate": 1e-4, "log_every": 1}
    for name, resources in {"plain": {"device": device, "precision": "fp32"}, "zero": on_ray}.items():
        step = STEPS[kind].parse(own | {"output": str(tmp_path / name), "resources": resources}, name)
        Run(Engine()).steps({name: step})
    assert losses(tmp_path / "zero") == pytest.approx(losses(tmp_path / "plain"), abs=5e-4)
