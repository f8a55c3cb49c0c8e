import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from tests import tiny
from tests.damage import spoil
from zhupi import Corrector
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.model.description import Architecture, Description
from zhupi.gec.model.export.cache import exported
from zhupi.gec.model.export.network import OnnxNetwork
from zhupi.gec.model.folder import LoadedTagger, load_tagger, save_whole
from zhupi.gec.model.predictor import Predictor
from zhupi.gec.model.pretrained import assemble, load_vocabulary
from zhupi.gec.model.runtime import load_network
from zhupi.gec.model.torch_network import TorchNetwork
from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import token_texts

SENTENCES = [
    tuple(token_texts(text)) for text in ("他", "他跑的很快。", "我用abc买了“𠮷”一个书，她比我很高。")
]
SOURCES, TARGETS = zip(*tiny.PAIRS, strict=True)
TIED = {"characters": list("得本上道"), "character_ids": list(map(tiny.vocabulary().index, "得本上道"))}
LINEAR = {"labels": ["KEEP", "DELETE", "REPLACE_得", "APPEND_上", "@@UNKNOWN@@"], "detection_classes": 4}


@pytest.fixture(autouse=True)
def exports(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/exports"


@pytest.fixture
def untrained(workshop, tmp_path):
    def make(family, heads, name="model", **config):
        encoder = AutoModel.from_config(AutoConfig.for_model(family, **tiny.encoder_settings(), **config))
        tagger = assemble(encoder, Architecture(start_id=101, end_id=102, **heads))
        for parameter in tagger.parameters():
            parameter.data += 0.1 * torch.randn_like(parameter)
        save_whole(
            LoadedTagger(tagger, load_vocabulary(workshop.encoder)), tmp_path / name, Description(), ""
        )
        return str(tmp_path / name)

    return make


def on_torch(model):
    return TorchNetwork(load_tagger(Path(model)), torch.device("cpu"))


def folders(exports):
    return {path for path in exports.iterdir() if path.is_dir()}


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("heads", [TIED | {"decoupled": True}, TIED, LINEAR, LINEAR | {"decoupled": True}])
def test_the_export_computes_what_torch_does(untrained, family, heads):
    network = load_network(model := untrained(family, heads), "cpu", "fp32")
    assert isinstance(network, OnnxNetwork)
    plain = on_torch(model)
    for keep_bias in (-1, 0.1, 1):
        own, other = network(SENTENCES, keep_bias), plain(SENTENCES, keep_bias)
        for one, two in zip(comparable(own), comparable(other), strict=True):
            np.testing.assert_allclose(one, two, atol=1e-4)
    assert len(own.choices.contested) == 0


def comparable(tags):
    """Tags that cannot be written have no probability, and so no order."""
    keep, contested, change, change_p, append, append_p = tags.choices
    ranked = change * (change_p > 0), change_p, append * (append_p > 0), append_p
    return keep, contested, *ranked, *tags[1:]


@pytest.mark.parametrize("keep_bias", [-0.9, -0.2, 0, 0.3])
@pytest.mark.parametrize("heads", [TIED, LINEAR])
def test_skipping_tokens_that_are_kept_changes_no_edit(untrained, heads, keep_bias):
    predict, decoding = Predictor(on_torch(untrained("bert", heads))), Decoding(keep_bias=keep_bias, rounds=2)
    skipping = correct_texts(SOURCES, predict, decoding)
    whole = correct_texts(SOURCES, lambda sentences, _: predict(sentences, -2), decoding)
    assert [result.corrected for result in skipping] == [result.corrected for result in whole]


@pytest.mark.parametrize("heads", [TIED, LINEAR])
def test_spelling_only_takes_the_best_character_that_is_alike_on_both_runtimes(untrained, heads):
    model = untrained("bert", heads)
    for network in (load_network(model, "cpu", "auto"), on_torch(model)):
        (prediction,) = Predictor(network)([tuple("他的很")], -2, spelling_only=True)
        (proposal,) = prediction.proposals
        assert (proposal.position, proposal.change, proposal.append_probability) == (2, "得", 0)
        assert proposal.change_probability > 0


def test_other_encoders_run_on_torch_and_refuse_int8(untrained, refused):
    model = untrained("bert", TIED, hidden_act="relu")
    assert isinstance(load_network(model, "cpu", "auto"), TorchNetwork)
    assert "use fp32" in refused("correct", "--text", "他", "--model", model, "--precision", "int8")


@pytest.mark.parametrize("int8", [False, True])
def test_an_export_that_disagrees_with_its_model_is_not_kept(untrained, exports, int8):
    model = Path(untrained("bert", TIED))
    loaded = load_tagger(model)
    loaded.tagger.encoder.embeddings.register_forward_hook(lambda module, given, states: -states)
    assert exported(model, int8, lambda: loaded) is None
    assert not list(exports.glob("*/model.*"))
    assert exported(model, int8, lambda: pytest.fail("tried again")) is None


@pytest.mark.parametrize("precision", ["fp32", "bf16", "int8"])
def test_every_precision_corrects(tiny_model, precision):
    results = Corrector.load(tiny_model, precision=precision).correct_batch(SOURCES)
    assert tuple(result.corrected for result in results) == TARGETS


def test_a_sentence_in_int8_does_not_depend_on_its_batch(untrained):
    network = load_network(untrained("bert", TIED), "cpu", "int8")
    sentences = [*SENTENCES, SENTENCES[2] * 3, SENTENCES[1] * 2]
    alone = np.concatenate([network([sentence], 0).choices.keep for sentence in sentences])
    np.testing.assert_allclose(alone, network(sentences, 0).choices.keep, atol=1e-6)


def test_the_default_is_int8_unless_rounding_spoils_the_model(untrained, monkeypatch):
    def errors(model, precision):
        return load_network(model, "cpu", precision)(SENTENCES, 0).errors.tolist()

    model = untrained("bert", TIED)
    assert errors(model, "auto") == errors(model, "int8") != errors(model, "fp32")
    monkeypatch.setattr("zhupi.gec.model.export.write._INT8_TOLERANCE", 0)
    model = untrained("bert", TIED)
    assert errors(model, "auto") == errors(model, "fp32")


def test_a_cached_export_needs_neither_torch_nor_transformers(tiny_model):
    Corrector.load(tiny_model)
    script = f"""
import os, sys
from zhupi.cli.app import invoke
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
invoke(["correct", "--text", "他跑的很快。", "--device", "cpu", "--model", {str(tiny_model)!r}])
slow = {{"torch", "transformers", "peft", "ray"}}
print(sorted(slow & sys.modules.keys()), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "他跑得很快。\n[] 1\n"


def test_a_model_that_is_trained_again_is_exported_again(untrained):
    before = load_network(untrained("bert", TIED), "cpu", "fp32")(SENTENCES, 0)[1]
    after = load_network(model := untrained("bert", TIED), "cpu", "fp32")(SENTENCES, 0)[1]
    assert not np.allclose(before, after, atol=1e-3)
    np.testing.assert_allclose(after, on_torch(model)(SENTENCES, 0)[1], atol=1e-4)


@pytest.mark.parametrize(
    "name", ["model.onnx", "model.weights", "tokenizer.json", "export.json", "checksums.json"]
)
@pytest.mark.parametrize("damage", ["cut short", "zeros", "one bit"])
def test_a_damaged_export_is_made_again(untrained, exports, name, damage, caplog):
    model = untrained("bert", TIED, max_position_embeddings=2048)
    expected = load_network(model, "cpu", "auto")(SENTENCES, 0)[1]
    (file,) = exports.glob(f"*/{name}")
    whole = file.read_bytes()
    spoil(file, damage)
    network = load_network(model, "cpu", "auto")
    assert file.read_bytes() == whole and "damaged" in caplog.text
    assert isinstance(network, OnnxNetwork)
    np.testing.assert_allclose(network(SENTENCES, 0)[1], expected)


def test_a_model_that_is_copied_as_into_an_image_finds_its_export(tiny_model, exports, tmp_path):
    Corrector.load(tiny_model)
    made = folders(exports)
    copy = shutil.copytree(tiny_model, tmp_path / "uploaded", copy_function=shutil.copyfile)
    (copy / "README.md").write_text("Another card.")
    Corrector.load(copy)
    assert len(made) == 1 and folders(exports) == made


def test_the_cache_keeps_the_six_exports_last_used_and_what_is_not_its_own(tiny_model, exports, tmp_path):
    (exports / f".{'0' * 24}.7.partial").mkdir(parents=True)
    Corrector.load(tiny_model)
    (often_used,) = folders(exports)
    (exports / "mine").mkdir()
    for number in range(7):
        other = shutil.copytree(tiny_model, tmp_path / str(number))
        (other / "number.txt").write_text(str(number))
        Corrector.load(other)
        assert often_used in folders(exports)
        Corrector.load(tiny_model)
    assert len(folders(exports)) == 7 and (exports / "mine").exists()


def test_without_a_cache_it_warns_and_still_corrects(tiny_model, exports, zhupi):
    exports.parent.touch()
    outcome = zhupi("correct", "--text", "他跑的很快。", "--model", tiny_model)
    assert outcome.out == "他跑得很快。\n"
    assert "cannot be exported" in outcome.err
