import json

import pytest
import torch
from transformers import BertConfig, BertModel

from tests import tiny
from zhupi import Corrector
from zhupi.gec.model.folder import load_tagger

LABELS = ["$KEEP", "$DELETE", "$APPEND_上", "$REPLACE_得", "$REPLACE_##ing", "@@UNKNOWN@@", "@@PADDING@@"]
ENCODER = "text_field_embedder.token_embedder_bert.transformer_model."
HEAD, DETECTOR = "tag_labels_projection_layer._module.", "tag_detect_projection_layer._module."


@pytest.fixture
def released(tmp_path):
    """A small checkpoint of the released one's layout, and its encoder."""
    torch.manual_seed(0)
    encoder = BertModel(BertConfig(**tiny.encoder_settings())).eval()
    tensors = {ENCODER + name: tensor for name, tensor in encoder.state_dict().items()}
    tensors[ENCODER + "embeddings.position_ids"] = torch.arange(512)[None]
    for prefix, classes in ((HEAD, len(LABELS)), (DETECTOR, 4)):
        tensors |= {prefix + "weight": torch.randn(classes, 48) / 7, prefix + "bias": torch.randn(classes)}
    torch.save(tensors, tmp_path / "model.th")
    (tmp_path / "labels.txt").write_text("\n".join(LABELS) + "\n", encoding="utf-8")
    (tmp_path / "vocab.txt").write_text("\n".join(tiny.vocabulary()) + "\n", encoding="utf-8")
    (tmp_path / "config.json").write_text(json.dumps(tiny.encoder_settings() | {"attention_type": "self"}))
    return tensors, encoder


def test_the_converted_model_computes_what_the_original_does(released, zhupi, tmp_path):
    tensors, encoder = released
    assert zhupi("convert", "model.th", "-o", "converted").code == 0
    ids = torch.tensor([[100, *map(tiny.vocabulary().index, "他跑的快")]])
    hidden = encoder(ids).last_hidden_state[0]
    labels, errors = (
        (hidden @ tensors[p + "weight"].T + tensors[p + "bias"]).softmax(-1) for p in (HEAD, DETECTOR)
    )
    tagger, vocabulary = load_tagger(tmp_path / "converted")
    encoded = list(map(torch.tensor, vocabulary.encode([list("他跑的快")], tagger.shape)))
    choices, error_probabilities, _ = tagger.choose(*encoded, keep_bias=-1)
    assert encoded[0].equal(ids)
    torch.testing.assert_close(choices.keep, labels[:, [0, 5, 6]].max(-1).values)
    torch.testing.assert_close(choices.change_probability[:, 0], labels[:, [1, 3]].max(-1).values)
    torch.testing.assert_close(error_probabilities, errors[:, 1])


def test_it_can_be_fine_tuned_with_a_decoupled_head(released, zhupi, workshop, tmp_path):
    zhupi("convert", "model.th", "-o", "converted")
    model = {"encoder": str(tmp_path / "converted"), "system": "focal-decoupled"}
    run = workshop.train(
        "from-released", model, data=[{"path": workshop.data, "epochs": 30}], learning_rate=5e-3
    )
    assert Corrector.load(run / "best").correct("他跑的很快。").corrected == "他跑得很快。"


@pytest.mark.parametrize("name", [HEAD + "weight", ENCODER + "encoder.layer.1.output.dense.bias"])
@pytest.mark.parametrize("replacement", [None, torch.zeros(3, 3)])
def test_a_missing_or_misshapen_tensor_is_named(released, refused, tmp_path, name, replacement):
    torch.save(
        {n: t for n, t in (released[0] | {name: replacement}).items() if t is not None}, tmp_path / "model.th"
    )
    assert name in refused("convert", "model.th", "-o", "converted", code=1)
    assert not (tmp_path / "converted").exists()


def test_a_pickle_of_other_objects_is_not_opened(released, refused, tmp_path):
    torch.save({"path": tmp_path}, tmp_path / "model.th")
    assert "not a state dict" in refused("convert", "model.th", "-o", "converted", code=1)


def test_the_released_labels_vocabulary_and_config_are_understood(data, zhupi, tmp_path):
    folder = data / "gec/released-tagger"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = json.loads((folder / "config.json").read_text()) | sizes
    (tmp_path / "config.json").write_text(json.dumps(config))
    tensors = {ENCODER + name: t for name, t in BertModel(BertConfig(**config)).state_dict().items()}
    for prefix, classes in ((HEAD, 7375), (DETECTOR, 4)):
        tensors |= {prefix + "weight": torch.zeros(classes, 16), prefix + "bias": torch.zeros(classes)}
    tensors[HEAD + "bias"][2] = 20
    torch.save(tensors, tmp_path / "model.th")
    zhupi(
        "convert",
        "model.th",
        "--labels",
        folder / "labels.txt",
        "--vocab",
        folder / "vocab.txt",
        "-o",
        "converted",
    )
    assert zhupi("correct", "--model", "converted", "--rounds", 1, "--text", "马。").out == "上马上。上\n"
