"""A model's own code is never run. Each model here has code that would only leave a file behind."""

import io
import json
import shutil
from pathlib import Path

import pytest
import torch

from zhupi.errors import ModelError

OWN_CLASSES = {
    "AutoConfig": "own.Config",
    **dict.fromkeys(("AutoModel", "AutoModelForCausalLM", "AutoModelForMaskedLM"), "own.Model"),
}


class TouchesWhenUnpickled:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def update(path, **values):
    path.write_text(json.dumps((json.loads(path.read_bytes()) if path.exists() else {}) | values))


@pytest.fixture
def with_code(tmp_path, monkeypatch):
    """Copies a model and adds the code. The user would answer yes to any question."""
    monkeypatch.setattr("sys.stdin", answers := io.StringIO("y\n" * 9))
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))

    def copy(model, **config):
        folder = Path(shutil.copytree(model, tmp_path / "model"))
        (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
        update(folder / "config.json", **config)
        return folder

    yield copy
    assert not (tmp_path / "ran").exists() and answers.tell() == 0


def test_explain_refuses_a_generator_that_needs_its_code(refused, with_code, cogen):
    folder = with_code(cogen.prompted, model_type="own", auto_map=OWN_CLASSES)
    story = ["--obs1", "Tom slipped.", "--obs2", "Tom laughed."]
    said = refused("explain", *story, "--no-facts", "--no-filter", "--no-rank", "--model", folder, code=1)
    assert "code of its own, which zhupi never runs" in said


def load_with(name, folder):
    from zhupi.abduction.model.cross_encoder import Similarity
    from zhupi.abduction.scoring.metrics import _load_bertscore
    from zhupi.complexity.encoder.vectors import Encoder
    from zhupi.gec.model.description import Architecture
    from zhupi.gec.model.pretrained import tagger_over
    from zhupi.gec.train.recipe.picker import Picker

    loaders = {
        "bertscore": lambda: _load_bertscore(str(folder), 1),
        "encoder": lambda: Encoder(str(folder), [-1], "cpu"),
        "picker": lambda: Picker(folder, 0),
        "selector": lambda: Similarity(str(folder), "cpu"),
        "tagger": lambda: tagger_over(folder, Architecture(start_id=2, end_id=3)),
    }
    return loaders[name]()


@pytest.mark.parametrize("loader", ["bertscore", "encoder", "picker", "selector", "tagger"])
def test_no_loader_runs_it(with_code, workshop, loader):
    folder = with_code(workshop.encoder, model_type="own", auto_map=OWN_CLASSES)
    with pytest.raises(ModelError, match="never runs"):
        load_with(loader, folder)


def test_a_built_in_kind_of_model_loads_without_its_code(with_code, workshop):
    folder = with_code(workshop.encoder, auto_map=OWN_CLASSES)
    update(folder / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", None]})
    assert load_with("encoder", folder).width


def test_a_tokenizers_code_is_not_run(with_code, workshop):
    from zhupi.models.pretrained import load_tokenizer

    folder = with_code(workshop.encoder, model_type="own")
    own = {"tokenizer_class": "Tokenizer", "auto_map": {"AutoTokenizer": ["own.Tokenizer", None]}}
    update(folder / "tokenizer_config.json", **own)
    with pytest.raises(ModelError, match="never runs"):
        load_tokenizer(folder)


def test_a_kernel_that_the_config_names_is_not_fetched(with_code, workshop, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="never runs"):
        load_with("encoder", with_code(workshop.encoder, attn_implementation="nobody/attention"))


def test_a_cross_encoders_own_module_is_not_imported(with_code, cogen):
    folder = with_code(cogen.options["selector"])
    (folder / "modules.json").write_text(
        json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Model"}])
    )
    update(folder / "config_sentence_transformers.json", model_type="CrossEncoder")
    with pytest.raises(ModelError, match="never runs"):
        load_with("selector", folder)


@pytest.mark.parametrize("loader", ["bertscore", "encoder", "selector"])
def test_pickled_weights_are_read_as_tensors_alone(with_code, cogen, tmp_path, loader):
    folder = with_code(cogen.options["selector"])
    (folder / "model.safetensors").unlink()
    torch.save({"weight": TouchesWhenUnpickled(tmp_path / "ran")}, folder / "pytorch_model.bin")
    module = {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.base.modules.Transformer"}
    (folder / "modules.json").write_text(json.dumps([module]))
    update(folder / "config_sentence_transformers.json", model_type="CrossEncoder")
    update(folder / "sentence_bert_config.json", model_kwargs={"weights_only": False})
    with pytest.raises(ModelError, match="Weights only load failed"):
        load_with(loader, folder)
