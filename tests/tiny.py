"""A tiny encoder, a tiny corpus, and taggers trained on them."""

import json
import string
from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = [json.loads(line) for line in (ROOT / "tests/cases/correct.jsonl").read_bytes().splitlines()]
PAIRS = [
    ("他跑的很快。", "他跑得很快。"),
    ("我买了一个书。", "我买了一本书。"),
    ("她比我很高。", "她比我高。"),
    ("请你把门关。", "请你把门关上。"),
    ("我不知到他的名字。", "我不知道他的名字。"),
    ("妈妈打了电活。", "妈妈打了电话。"),
    ("春天来了。", "春天来了。"),
]


class Workshop:
    def __init__(self, folder):
        from zhupi.gec.data.prepare.run import prepare
        from zhupi.gec.data.prepare.settings import PrepareSettings
        from zhupi.pipeline.engines import Engine
        from zhupi.steps.base import Context

        self.folder, self.encoder, self.pairs = folder, str(folder / "encoder"), str(folder / "pairs.tsv")
        self.data = str(folder / "data")
        Path(self.pairs).write_text(
            "".join(f"{source}\t{target}\n" for source, target in PAIRS), encoding="utf-8"
        )
        _save_encoder(self.encoder)
        corpora = [{"path": self.pairs, "format": "pairs"}]
        prepare(
            PrepareSettings(output=self.data, corpora=corpora, correct_share=0.6), Context(Engine("local"))
        )

    def step(self, name, model=None, **settings):
        from zhupi.gec.steps import TaggerTraining

        defaults = {
            "output": str(self.folder / name),
            "model": {"encoder": self.encoder, **(model or {})},
            "data": [{"path": self.data, "epochs": 3}],
            "dev": {"path": self.pairs, "format": "pairs"},
            "batch_size": 5,
            "learning_rate": 1e-3,
            "resources": {"device": "cpu", "precision": "fp32"},
        }
        return TaggerTraining.parse(defaults | settings, name)

    def train(self, name, model=None, **settings):
        from zhupi.gec.steps import TrainTagger
        from zhupi.pipeline.engines import Engine
        from zhupi.pipeline.run import Run

        Run(Engine()).steps({name: TrainTagger(self.step(name, model, **settings))})
        return self.folder / name


def vocabulary():
    text = "".join(["".join(map("".join, PAIRS)), *(case["text"] for case in CASES), string.ascii_lowercase])
    unused = [f"[unused{number}]" for number in range(99)]
    known = sorted(set(text) - set("𠮷“”…— \u3000\u2028") - set(string.ascii_uppercase))
    return ["[PAD]", *unused, "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known]


def encoder_settings():
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    return {"vocab_size": len(vocabulary()), "initializer_range": 0.1, **sizes}


def _save_encoder(folder):
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    torch.manual_seed(0)
    BertForMaskedLM(BertConfig(**encoder_settings())).save_pretrained(folder)
    BertTokenizer(vocab={piece: index for index, piece in enumerate(vocabulary())}).save_pretrained(folder)
