import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.tiny import PAIRS
from zhupi import Corrector, ZhupiError
from zhupi.gec.model.description import read_description
from zhupi.gec.model.folder import load_tagger, read_architecture, start_from


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def rewrite(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")


def test_position_ids_are_optional(copy):
    rewrite(copy, lambda tensors: tensors | {"encoder.embeddings.position_ids": torch.arange(512)[None]})
    assert Corrector.load(copy).correct(PAIRS[0][0]).corrected == PAIRS[0][1]


def test_a_missing_label_head_is_named(copy, refused):
    rewrite(
        copy, lambda tensors: {name: t for name, t in tensors.items() if "label_head.operation" not in name}
    )
    assert "label_head.operation.weight" in refused("correct", "--model", copy, "--text", "好", code=1)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "zhupi.json", "tokenizer.json"])
@pytest.mark.parametrize("damage", ["cut", "removed"])
def test_a_broken_file_gets_one_line(copy, refused, name, damage):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if damage == "cut":
        (copy / name).write_bytes(content[: len(content) // 2])
    assert str(copy) in refused("correct", "--model", copy, "--text", "好", code=1)


def test_a_later_format_is_refused(copy, refused):
    (copy / "zhupi.json").write_text(json.dumps({"format_version": 99}))
    assert "upgrade zhupi" in refused("correct", "--model", copy, "--text", "好", code=1)


@pytest.mark.parametrize("system", ["gector", "focal", "focal-decoupled"])
def test_each_of_the_papers_systems_learns(workshop, system):
    options = {"data": [{"path": workshop.data, "epochs": 40}], "learning_rate": 5e-3}
    folder = workshop.train(system, {"system": system}, **options) / "best"
    shape = read_architecture(folder)
    assert (shape.gamma, shape.decoupled) == (0 if system == "gector" else 2, system == "focal-decoupled")
    results = Corrector.load(folder).correct_batch(source for source, _ in PAIRS)
    assert [result.corrected for result in results] == [target for _, target in PAIRS]


def test_an_adapter_is_small_and_peft_loads_it_as_we_do(workshop):
    from peft import PeftModel

    folder = workshop.train("adapter", lora={"rank": 4, "top_layers": 1}, learning_rate=1e-2) / "best"
    assert sorted(file.suffix for file in folder.glob("[!.]*")) == [
        ".json",
        ".json",
        ".json",
        ".md",
        ".safetensors",
    ]
    assert read_description(folder).format_version == 1
    ours = load_tagger(folder).tagger.state_dict()
    base = start_from(workshop.encoder, read_architecture(folder)).tagger
    untrained = base.encoder.encoder.layer[1].output.dense.weight.clone()
    theirs = PeftModel.from_pretrained(base, folder).merge_and_unload().state_dict()
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)
    assert not torch.equal(ours["encoder.encoder.layer.1.output.dense.weight"], untrained)


def test_training_goes_on_from_a_zhupi_model(workshop, tiny_model):
    options = {"lora": {"rank": 2}, "max_steps": 1, "learning_rate": 1e-6}
    folder = workshop.train("continued", {"encoder": str(tiny_model)}, **options) / "best"
    assert Corrector.load(folder).correct(PAIRS[0][0]).corrected == PAIRS[0][1]


def test_an_adapter_carries_an_adapter_base_and_notices_a_changed_one(workshop, copy, tmp_path):
    options = {"lora": {"rank": 2}, "max_steps": 2}
    first = workshop.train("first", {"encoder": str(copy)}, **options) / "best"
    second = workshop.train("second", {"encoder": str(first)}, **options) / "best"
    shutil.rmtree(first)
    moved = shutil.move(second, tmp_path / "moved")
    assert Corrector.load(moved).correct(PAIRS[0][0]).corrected == PAIRS[0][1]
    rewrite(copy, lambda tensors: {name: tensor + 0.001 for name, tensor in tensors.items()})
    with pytest.raises(ZhupiError, match="not the one it was trained over"):
        Corrector.load(moved)
