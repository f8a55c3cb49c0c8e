import shutil

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

from tests.damage import spoil
from zhupi.errors import InputError, ZhupiError
from zhupi.gec.train.task import TaggerTask
from zhupi.training.data import Batches
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.run_folder import RunFolder


def losses(run):
    return [entry["train"]["loss"] for entry in RunFolder(run).read_metrics() if "train" in entry]


@pytest.mark.parametrize("lora", [None, {"rank": 2, "dropout": 0.1}])
def test_a_run_resumed_in_mid_epoch_equals_an_unbroken_one(workshop, lora):
    options, name = {"lora": lora, "checkpoint_every": 4, "log_every": 1}, f"resumed-{bool(lora)}"
    unbroken = workshop.train(f"un{name}", **options)
    step = workshop.step(name, **options)
    task = TaggerTask(step.model, step.training(), step.dev, step.decoding)

    def interrupt(entry):
        if entry["step"] == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), RunFolder(step.output).claimed_for(task):
        Trainer(task, PlainEngine).run(interrupt)
    assert RunFolder(step.output).saved_step() == 4
    resumed = workshop.train(name, **options)
    assert losses(resumed) == losses(unbroken)
    checkpoints = (load_file(run / "checkpoint.safetensors") for run in (resumed, unbroken))
    torch.testing.assert_close(*checkpoints, rtol=0, atol=0)


def test_micro_batches_change_nothing(workshop):
    model, resources = {"encoder_dropout": 0}, {"device": "cpu", "precision": "fp32"}
    runs = [
        workshop.train(f"passes-{n}", model, log_every=1, resources=resources | {"micro_batches": n})
        for n in (1, 3)
    ]
    assert losses(runs[0]) == pytest.approx(losses(runs[1]), abs=1e-4)


def test_bf16_follows_fp32(workshop):
    runs = [
        workshop.train(
            p, {"encoder_dropout": 0}, lora={"rank": 2}, resources={"device": "cpu", "precision": p}
        )
        for p in ("fp32", "bf16")
    ]
    assert losses(runs[0]) == pytest.approx(losses(runs[1]), rel=0.05)


def test_every_epoch_holds_every_row_once_within_the_token_budget(workshop):
    settings = workshop.step("unused", batch_size=None, batch_tokens=24).training()
    batches = list(Batches(settings))
    assert all(len(batch) * max(row["length"] for row in batch) <= 24 for batch in batches)
    rows = [str(row) for batch in batches for row in batch]
    assert {rows.count(row) for row in rows} == {3}


def test_the_best_checkpoint_is_kept_and_logged_for_tensorboard(workshop, monkeypatch):
    scores = iter([0.2, 0.5, 0.3])
    monkeypatch.setattr(TaggerTask, "score", lambda *_: {"f05": next(scores), "edit_rate": 1})
    run = workshop.train("best-of-three", evaluate_every=3, max_steps=9)
    assert "Step 6 was chosen" in (run / "best/README.md").read_text(encoding="utf-8")
    board = EventAccumulator(str(run / "tensorboard")).Reload()
    assert board.Scalars("best/f05")[-1].value == 0.5
    (started,) = board.PluginTagToContent("hparams").values()
    settings = parse_session_start_info_plugin_data(started).hparams
    assert settings["max_steps"].number_value == 9 and settings["decoding.rounds"].number_value > 0
    logged = board.Scalars("dev/f05")
    assert [(event.step, round(event.value, 3)) for event in logged] == [(3, 0.2), (6, 0.5), (9, 0.3)]


def test_a_model_that_only_keeps_is_warned_of(workshop, caplog):
    caplog.set_level("INFO", "zhupi")
    workshop.train("only-keeps", max_steps=1, decoding={"keep_bias": 1})
    assert "f05 0.0000" in caplog.text and "edit_rate 0.0000" in caplog.text and "only keeps" in caplog.text


@pytest.mark.parametrize("key", ["learning_rate", "decoding.alike_only", "dev.punctuation"])
def test_a_finished_run_is_neither_up_to_date_nor_resumed_with_other_settings(workshop, key):
    changes = {
        "learning_rate": {"learning_rate": 0.5},
        "decoding.alike_only": {"decoding": {"alike_only": True}},
        "dev.punctuation": {"dev": {"path": workshop.pairs, "format": "pairs", "punctuation": False}},
    }
    workshop.train("settled", max_steps=1)
    with pytest.raises(InputError, match=f"another `{key}`"):
        workshop.train("settled", max_steps=1, **changes[key])


def test_a_run_is_not_up_to_date_once_its_base_has_other_weights(workshop, tmp_path):
    base = shutil.copytree(workshop.encoder, tmp_path / "base")
    workshop.train("rebased", {"encoder": str(base)}, max_steps=1)
    spoil(base / "model.safetensors", "one bit")
    with pytest.raises(InputError, match="another `base_weights`"):
        workshop.train("rebased", {"encoder": str(base)}, max_steps=1)


def test_training_does_not_go_on_over_an_edited_model(workshop):
    run = workshop.train("annotated", max_steps=1)
    (run / "best/README.md").write_text("mine")
    workshop.train("annotated", max_steps=1)
    (run / "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="md has been edited"):
        workshop.train("annotated", max_steps=1)


def test_a_run_that_diverges_stops(workshop):
    with pytest.raises(ZhupiError, match="lower learning_rate"):
        workshop.train("diverged", learning_rate=1e30)


def test_a_phase_with_its_own_rate_begins_a_new_schedule(workshop):
    phase = {"path": workshop.data, "batch_tokens": 1000}
    data = [
        phase | {"epochs": 2},
        phase | {"epochs": 3},
        phase | {"epochs": 5, "learning_rate": 3, "decay_share": 0.4},
    ]
    batches = Batches(workshop.step("unused", data=data, learning_rate=6, warmup_share=0.4).training())
    assert list(map(batches.learning_rate, range(len(batches)))) == [3, 6, 6, 4, 2, 1.5, 3, 3, 3, 1.5]


def test_a_run_is_not_resumed_with_another_setting_of_a_phase(workshop):
    workshop.train("settled-phase", max_steps=1)
    with pytest.raises(InputError, match="another `data`"):
        workshop.train("settled-phase", max_steps=1, data=[{"path": workshop.data, "epochs": 3, "gamma": 1}])
