"""Pairs in the tiny model's characters, with an error that it has never seen."""

from itertools import product
from pathlib import Path

from tests import tiny

_PEOPLE = ["我", "你", "他", "她", "妈妈"]
WRONG = [
    (f"{who}{knows}{whose}的门字。", f"{who}{knows}{whose}的名字。")
    for who, knows, whose in product(_PEOPLE, ["知道", "不知道"], _PEOPLE)
]
CORRECT = [(f"{who}买了一本书。",) * 2 for who in _PEOPLE]
QUICK = ["--epochs=12", "--set=steps.train.learning_rate=1e-2", "--set=steps.train.resources.precision=fp32"]


def write(path, pairs):
    Path(path).write_text("".join("\t".join(pair) + "\n" for pair in pairs), encoding="utf-8")
    return str(path)


def save_base(folder, kind):
    """An untrained generator with BERT's tokenizer, as Chinese ones have: `bart`, `gpt2` or `chat`."""
    import torch
    import transformers as hf

    torch.manual_seed(0)
    tokenizer = hf.BertTokenizer(vocab={piece: index for index, piece in enumerate(tiny.vocabulary())})
    markers = {"pad_token_id": 0, "bos_token_id": 101, "eos_token_id": 102}
    if kind == "bart":
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
        halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
        ends = {"decoder_start_token_id": 102, "forced_eos_token_id": 102}
        config = hf.BartConfig(
            vocab_size=len(tokenizer), d_model=48, init_std=0.1, **halves, **markers, **ends
        )
        model = hf.BartForConditionalGeneration(config)
    elif kind == "gpt2":
        sizes = {"n_embd": 48, "n_layer": 2, "n_head": 2, "initializer_range": 0.2}
        model = hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=len(tokenizer), **sizes, **markers))
    else:
        model = hf.LlamaForCausalLM(hf.LlamaConfig(**tiny.encoder_settings(), **markers))
        tokenizer.chat_template = "{% for m in messages %}[CLS]{{ m.content }}[SEP]{% endfor %}[CLS]"
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


QUICK_BASE = [
    "--epochs=25",
    "--set=vars.learning_rate=1e-2",
    "--set=steps.train.model.dropout=0",
    "--set=steps.train.model.prompt='{text}'",
    "--set=steps.train.resources.precision=fp32",
    "--set=steps.train.log_every=100",
]
