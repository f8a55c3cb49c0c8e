import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

from zhupi.abduction.model.description import ChooserDescription, CometDescription, GeneratorDescription
from zhupi.errors import ModelError
from zhupi.models.adapter import LoraSettings
from zhupi.models.folder import load
from zhupi.models.lora import add_lora, merge_adapter, save_adapter
from zhupi.models.weights import trainable


@pytest.mark.parametrize(
    ("task", "base", "kind", "name", "options"),
    [
        ("comet", "t5", CometDescription, "Seq2SeqLM", {}),
        ("explain", "gpt2", GeneratorDescription, "CausalLM", {}),
        ("choose", "nli", ChooserDescription, "SequenceClassification", {}),
        ("choose", "encoder", ChooserDescription, "SequenceClassification", {"num_labels": 1}),
    ],
)
@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_peft_opens_a_cogen_adapter_as_zhupi_does(cogen, task, base, kind, name, options):
    import peft

    step = cogen.training(task, base, f"{base}-for-peft", lora={"rank": 2}, learning_rate=0.02, max_steps=2)
    cogen.run({"train": step})
    folder, ids = Path(step["output"]) / "best", torch.tensor([[5, 9, 300, 1]])
    batch = {"input_ids": ids} | ({"decoder_input_ids": ids} if task == "comet" else {})

    def logits(model):
        return model.eval()(**batch).logits

    ours = logits(load(folder, kind).model)
    automatic = getattr(peft, f"AutoPeftModelFor{name}").from_pretrained(folder, **options)
    assert automatic.peft_config["default"].task_type
    assert all(parameter.requires_grad for parameter in load(folder, kind).model.parameters())
    torch.testing.assert_close(logits(automatic), ours, atol=1e-3, rtol=0)

    # As version 0.1.0 and the starters have it.
    config = json.loads((folder / "adapter_config.json").read_text())
    assert config.pop("fan_in_fan_out") == (base == "gpt2")
    del config["task_type"]
    (folder / "adapter_config.json").write_text(json.dumps(config))
    plain = getattr(transformers, f"AutoModelFor{name}").from_pretrained(cogen.folder / base, **options)
    assert not torch.allclose(logits(plain), ours, atol=1e-2)
    torch.testing.assert_close(logits(peft.PeftModel.from_pretrained(plain, folder)), ours, atol=1e-3, rtol=0)


def test_merging_an_adapter_reads_only_its_shape_and_draws_no_random_number(tmp_path):
    def tiny():
        torch.manual_seed(0)
        config = transformers.BertConfig(
            vocab_size=9, hidden_size=4, num_hidden_layers=1, num_attention_heads=1
        )
        return transformers.BertModel(config)

    trained = tiny()
    add_lora(trained, "encoder", LoraSettings(rank=2), [])
    for parameter in trainable(trained).values():
        torch.nn.init.constant_(parameter, 0.25)
    save_adapter(trained, tmp_path, "nowhere/base", LoraSettings(rank=2), [])
    config = json.loads((tmp_path / "adapter_config.json").read_text())
    config |= {"megatron_config": {"a": 1}, "megatron_core": "code_of_the_model"}
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))

    model = tiny()
    expected = model.encoder.layer[0].output.dense.weight + 2 * 0.25 * 0.25 * 32 / 2
    state = torch.get_rng_state()
    merge_adapter(model, tmp_path, [])
    assert torch.equal(model.encoder.layer[0].output.dense.weight, expected)
    assert torch.equal(torch.get_rng_state(), state)

    for change, named in [
        ({"r": 3}, "has shape"),
        ({"r": "x"}, "cannot load"),
        ({"target_modules": ["a"]}, "no layer"),
    ]:
        (tmp_path / "adapter_config.json").write_text(json.dumps(config | change))
        with pytest.raises(ModelError, match=named):
            merge_adapter(tiny(), tmp_path, [])


_SAVING = """
import sys
from transformers import GPT2Config, GPT2Model
from zhupi.models.pretrained import save_pretrained

save_pretrained(GPT2Model(GPT2Config(n_embd=4, n_layer=1, n_head=1)), sys.argv[1])
"""


def test_saving_a_whole_model_prints_nothing(tmp_path):
    """In a new process, as DeepSpeed warns only when it is first imported."""
    run = subprocess.run([sys.executable, "-c", _SAVING, tmp_path], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("", "") and (tmp_path / "model.safetensors").exists()
