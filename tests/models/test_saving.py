import subprocess
import sys

import pytest
import torch

from zhupi.abduction.model.description import ChooserDescription, CometDescription, GeneratorDescription
from zhupi.abduction.model.folder import load


@pytest.mark.parametrize(
    ("task", "base", "kind"),
    [
        ("comet", "t5", CometDescription),
        ("explain", "gpt2", GeneratorDescription),
        ("choose", "nli", ChooserDescription),
    ],
)
@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_peft_opens_a_cogen_adapter_as_zhupi_does(cogen, task, base, kind):
    import peft

    step = cogen.training(task, base, f"{base}-for-peft", lora={"rank": 2}, learning_rate=0.02, max_steps=2)
    cogen.run({"train": step})
    folder, ids = f"{step['output']}/best", torch.tensor([[5, 9, 300, 1]])
    batch = {"input_ids": ids} | ({"decoder_input_ids": ids} if task == "comet" else {})
    task_type = peft.PeftConfig.from_pretrained(folder).task_type
    classes = {"SEQ_2_SEQ_LM": "Seq2SeqLM", "CAUSAL_LM": "CausalLM", "SEQ_CLS": "SequenceClassification"}
    models = (
        getattr(peft, f"AutoPeftModelFor{classes[task_type]}").from_pretrained(folder),
        load(folder, kind).model,
        load(cogen.folder / base, kind).model,
    )
    theirs, ours, before = (model.eval()(**batch).logits for model in models)
    torch.testing.assert_close(theirs, ours, atol=1e-3, rtol=0)
    assert not torch.allclose(ours, before, atol=1e-2)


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
