import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer, XLMRobertaConfig, XLMRobertaModel

from zhupi.complexity.encoder.exported import OnnxNetwork, exported
from zhupi.complexity.encoder.vectors import Encoder
from zhupi.complexity.text import WordContext
from zhupi.errors import InputError


def reference(folder, sentence, layer):
    """Each piece's vector and its span, by transformers alone."""
    encoded = AutoTokenizer.from_pretrained(folder)(sentence, return_offsets_mapping=True)
    with torch.no_grad():
        states = AutoModel.from_pretrained(folder)(
            torch.tensor([encoded.input_ids]), output_hidden_states=True
        )
    return states.hidden_states[layer][0].numpy(), encoded.offset_mapping


def test_a_vector_is_the_mean_of_the_words_pieces_whatever_its_neighbours(workshop):
    places = [WordContext("我不知道他的名字。" * 5, 2, 4), WordContext("妈妈打了电话。", 4, 6)]
    vectors = Encoder(workshop.encoder, [1], "cpu")(places)
    states, _ = reference(workshop.encoder, places[1].sentence, 1)
    assert vectors[1, 0] == pytest.approx(states[5:7].mean(0), abs=1e-5)


def test_a_sentence_is_read_once_for_all_its_words(workshop):
    encoder, rows = Encoder(workshop.encoder, [-1], "cpu"), []
    encoder._network._model.embeddings.register_forward_hook(
        lambda module, given, made: rows.append(len(made))
    )
    encoder(
        [
            WordContext(sentence, start, start + 1)
            for sentence in ("春天来了", "她比我高")
            for start in range(4)
        ]
    )
    assert rows == [2]


def test_a_word_beyond_the_window_is_read_with_context_on_both_sides(workshop):
    encoder = Encoder(workshop.encoder, [0, -1], "cpu")
    for position in (0, 507, 509, 1500, 1998):
        sentence = "他" * position + "电话" + "他" * (1998 - position)
        word, plain = encoder([WordContext(text, position, position + 2) for text in (sentence, "他" * 2000)])
        assert np.abs(word - plain).max() > 0.1
    around = ["他" * 500 + "电话" + "他" * 40 + last + "他" * 500 for last in "她我"]
    first, second = encoder([WordContext(sentence, 500, 502) for sentence in around])[:, 1]
    assert (first != second).any()


@pytest.mark.parametrize("exports", [(), ("int8",)])
def test_a_layer_that_the_encoder_lacks_is_named(workshop, exports):
    with pytest.raises(InputError, match="no layer 8; choose from 0 to 2"):
        Encoder(workshop.encoder, [8], "cpu", exports)


@pytest.mark.parametrize("layers", [[0], [1], [0, -1]])
@pytest.mark.parametrize(("export", "tolerance"), [("fp32", 1e-4), ("int8", 0.1)])
def test_an_export_gives_the_vectors_of_torch_in_any_batch(workshop, layers, export, tolerance):
    sentences = ["妈妈打了电话。", "我[SEP]不知道abc的名字。" * 3, "他" * 700 + "电话"]
    words = [WordContext(text, start, start + 2) for text in sentences for start in (0, len(text) - 2)]
    encoder = Encoder(workshop.encoder, layers, "cpu", [export])
    assert isinstance(encoder._network, OnnxNetwork)
    together = encoder(words)
    np.testing.assert_allclose(together, Encoder(workshop.encoder, layers, "cpu")(words), atol=tolerance)
    np.testing.assert_allclose(together, np.concatenate([encoder([word]) for word in words]), atol=1e-6)


def test_an_encoder_that_int8_spoils_runs_in_fp32(workshop, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path))
    monkeypatch.setattr("zhupi.complexity.encoder.write._INT8_TOLERANCE", 0)
    assert exported(workshop.encoder, [1], int8=True) is None
    rounded, plain = (Encoder(workshop.encoder, [1], "cpu", own) for own in (["int8", "fp32"], ["fp32"]))
    word = [WordContext("妈妈打了电话。", 4, 6)]
    assert (rounded(word) == plain(word)).all()


def test_rating_with_a_cached_export_needs_neither_torch_nor_transformers():
    script = """
import sys, zhupi
print(zhupi.ComplexityRater.load(device="cpu").rate("他很踌躇。").hardest[0])
print(sorted({"torch", "transformers"} & sys.modules.keys()))
"""
    printed = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert printed[1] == "踌躇\n[]\n"


def test_cinos_kind_of_tokenizer(tmp_path):
    """Like CINO, the folder has only a SentencePiece model, whose pieces span several characters."""
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, **sizes)
    XLMRobertaModel(config).save_pretrained(tmp_path)
    shutil.copy(hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"), tmp_path)
    sentence, encoder = "😀 今天我们去图书馆看书。", Encoder(str(tmp_path), [-1], "cpu")
    states, spans = reference(tmp_path, sentence, -1)
    whole, part, far = encoder(
        [WordContext(sentence, 7, 10), WordContext(sentence, 7, 9), WordContext(sentence * 200, 2400, 2402)]
    )
    assert whole[0] == pytest.approx(states[spans.index((7, 10))], abs=1e-5)
    assert (part == whole).all() and far.any()
