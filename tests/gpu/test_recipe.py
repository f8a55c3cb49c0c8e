"""The recipe's models on Ray Train and in bf16, against plain PyTorch in fp32."""

import pytest

from tests.training.test_loop import losses
from zhupi.gec.data.synthetic.picks import PICK
from zhupi.gec.steps import STEPS
from zhupi.gec.train.recipe.mark import MarkStage
from zhupi.gec.train.recipe.sentences import sentences_in
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.run import Run
from zhupi.training.prepared import read_prepared


def test_workers_with_loaders_make_the_same_errors_as_one_process(shared_ray, device, on_ray, recipe):
    data = [recipe.phase(tokens=200), recipe.phase(tokens=200, gamma=1, learning_rate=3e-4)]
    options = {"data": data, "log_every": 1, "model": {"encoder_dropout": 0}, "batch_size": 9}
    plain = recipe.workshop.train("mix-plain", resources={"device": device, "precision": "fp32"}, **options)
    zero = recipe.workshop.train("mix-zero", resources=on_ray | {"loaders": 1}, **options)
    assert len(losses(zero)) >= 4 and losses(zero) == pytest.approx(losses(plain), abs=5e-4)


@pytest.mark.parametrize("kind", ["gec.train", "gec.picker", "gec.distil"])
def test_bf16_follows_fp32(device, recipe, tmp_path, kind):
    encoder = {"encoder": recipe.workshop.encoder, "encoder_dropout": 0}
    mixed = {"data": [recipe.phase(tokens=200)], "dev": {"path": recipe.workshop.pairs, "format": "pairs"}}
    student = {"teacher": str(recipe.run / "model"), "width": 16, "layers": 1, "heads": 2}
    own = {
        "gec.train": {"model": encoder, "lora": {"rank": 2}, **mixed},
        "gec.picker": {
            "model": encoder,
            "data": [{"path": recipe.marked, "sets": ["learners"], "epochs": 3}],
        },
        "gec.distil": {"model": student, **mixed},
    }[kind] | {"batch_size": 5, "learning_rate": 1e-4, "log_every": 1}
    for precision in ("fp32", "bf16"):
        place = {"output": str(tmp_path / precision), "resources": {"device": device, "precision": precision}}
        Run(Engine()).steps({precision: STEPS[kind].parse(own | place, precision)})
    assert losses(tmp_path / "bf16") == pytest.approx(losses(tmp_path / "fp32"), rel=0.05)


@pytest.mark.gpu_only
def test_marking_gives_mostly_the_same_picks_as_on_the_cpu(device, recipe):
    """A GPU computes in bf16, so a draw near a boundary may fall on its other side."""
    sentences = sentences_in(read_prepared(recipe.marked).to_batches()[0])
    ours, theirs = (
        [pick for sentence in marked for pick in PICK.iter_unpack(sentence.picks)]
        for marked in (MarkStage(str(recipe.run / "picker/best"), device).load()(sentences), sentences)
    )
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) > 0.8 * len(theirs) > 0
