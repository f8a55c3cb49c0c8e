"""A tiny corpus of stories, tiny models of every kind that COGEN uses, and a pipeline that trains them."""

import json
import shutil
from pathlib import Path

STORIES = [
    ("Tom slipped.", "Tom laughed.", "Tom landed in soft snow.", "Tom broke his leg."),
    (
        "Mary baked a cake.",
        "The kitchen was full of smoke.",
        "Mary forgot the oven.",
        "The cake was perfect.",
    ),
    ("I went to the beach.", "I came home with red skin.", "I lay in the sun all day.", "It rained all day."),
    ("Sam studied hard.", "Sam was proud.", "Sam passed the exam.", "Sam failed the exam."),
    ("We bought a puppy.", "Our shoes were ruined.", "The puppy chewed them.", "The puppy slept."),
    ("Anna lost her keys.", "Anna got into the house.", "Anna found a spare key.", "Anna gave up."),
]
TAILS = {
    "xReact": ["happy", "tired"],
    "xWant": ["to rest", "to thank PersonY"],
    "isAfter": ["PersonX wakes up"],
}
HEADS = ["PersonX slipped", "PersonX laughed", "PersonX baked a cake", "PersonX was proud", "PersonX sings"]
_SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.stories, self.tuples = str(folder / "train.jsonl"), str(folder / "tuples.tsv")
        rows = [
            {"obs1": a, "obs2": b, "hyp1": (right, wrong)[n % 2], "hyp2": (wrong, right)[n % 2]}
            for n, (a, b, right, wrong) in enumerate(STORIES)
        ]
        Path(self.stories).write_text("".join(json.dumps(row) + "\n" for row in rows))
        (folder / "train-labels.lst").write_text("".join(f"{n % 2 + 1}\n" for n in range(len(rows))))
        tuples = (
            f"{h}\t{relation}\t{tail}\n" for h in HEADS for relation in TAILS for tail in TAILS[relation]
        )
        Path(self.tuples).write_text("".join(tuples))
        _save_bases(folder)
        self.selector, self.nli = str(folder / "selector"), str(folder / "nli")
        self.prompted = str(folder / "chat")
        self.comet, self.generator, self.chooser = (
            str(folder / name / "best") for name in ("comet", "explain", "choose")
        )
        self.steps = self._steps()
        self.run(self.steps)
        self.options = {"comet": self.comet, "selector": self.selector, "nli": self.nli}
        self.flags = ["--model", self.generator, *(t for k, v in self.options.items() for t in (f"--{k}", v))]
        held_out = {row["obs1"] for row in _rows(folder / "explain-data" / "_dev.parquet")}
        self.learnt = [story for story in STORIES if story[0] not in held_out]

    def flags_with(self, option, value):
        """`flags` with another value for one option, as none may be given twice."""
        flags = dict(zip(self.flags[::2], self.flags[1::2], strict=True)) | {option: value}
        return [word for pair in flags.items() for word in pair]

    def training(self, task, base, name, **settings):
        return {
            "kind": f"{task}.train",
            "output": str(self.folder / name),
            "model": {"base": str(self.folder / base), "dropout": 0},
            "data": [{"path": str(self.folder / f"{task}-data"), "epochs": 3}],
            "batch_size": 5,
            "learning_rate": 3e-3,
            "resources": {"device": "cpu", "precision": "fp32"},
        } | settings

    def parse(self, steps):
        from zhupi.pipeline.load import load_pipeline

        path = self.folder / "pipeline.yaml"
        path.write_text(json.dumps({"version": 1, "steps": steps}))
        return load_pipeline(path)

    def run(self, steps):
        from zhupi.pipeline.engines import Engine
        from zhupi.pipeline.run import Run

        Run(Engine()).steps(self.parse(steps))

    def _steps(self):
        stories, folder = {"corpora": [self.stories], "exclude": []}, self.folder

        def prepare(task, **settings):
            return {"kind": f"{task}.prepare", "output": str(folder / f"{task}-data"), **stories, **settings}

        def train(task, base, epochs):
            return self.training(
                task, base, task, data=[{"path": str(folder / f"{task}-data"), "epochs": epochs}]
            )

        models = {"comet": self.comet, "selector": self.selector}
        return {
            "tuples": prepare("comet", corpora=[self.tuples]),
            "comet": train("comet", "t5", 30),
            "facts": {"kind": "cogen.facts", "output": str(folder / "facts"), **stories, **models},
            "examples": prepare("explain", facts=str(folder / "facts")),
            "generator": train("explain", "gpt2", 150),
            "choices": prepare("choose"),
            "chooser": train("choose", "encoder", 60),
        }


def relabelled(model, folder, labels, order=(0, 1, 2)):
    """The same NLI model with its outputs in another order, or under other names."""
    from transformers import AutoModelForSequenceClassification

    shutil.copytree(model, folder)
    copy = AutoModelForSequenceClassification.from_pretrained(model)
    for parameter in copy.classifier.parameters():
        parameter.data = parameter.data[list(order)]
    copy.config.id2label = dict(enumerate(labels))
    copy.config.label2id = {label: index for index, label in enumerate(labels)}
    copy.save_pretrained(folder)
    return str(folder)


def _rows(path):
    import pyarrow.parquet as pq

    return pq.ParquetFile(path).read().to_pylist()


def _tokenizer(ends_text, begins_text=False):
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import PreTrainedTokenizerFast

    texts = [
        *(text for story in STORIES for text in story),
        *HEADS,
        *(t for ts in TAILS.values() for t in ts),
    ]
    pieces = ByteLevelBPETokenizer()
    texts = [*texts, *(" " + text for text in texts)]
    pieces.train_from_iterator(
        texts, 600, min_frequency=1, special_tokens=["<pad>", "</s>"], show_progress=False
    )
    if ends_text:
        pieces.post_processor = processors.TemplateProcessing(
            "$A </s>", "$A </s> $B </s>", special_tokens=[("</s>", 1)]
        )
    padding = {"pad_token": "<pad>"} if ends_text else {}
    if begins_text:
        pieces.add_special_tokens(["<s>"])
        markers = [("<s>", pieces.token_to_id("<s>")), ("</s>", 1)]
        pieces.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=markers)
        padding["bos_token"] = "<s>"
    return PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="</s>", **padding)


def _save_bases(folder):
    import torch
    import transformers as hf

    torch.manual_seed(0)
    size = {"vocab_size": 600}
    bert = size | _SIZES | {"initializer_range": 0.3}
    t5 = hf.T5Config(
        **size, d_model=32, d_kv=16, d_ff=64, num_layers=2, num_heads=2, decoder_start_token_id=0
    )
    gpt2 = hf.GPT2Config(
        **size,
        n_embd=48,
        n_layer=2,
        n_head=2,
        n_positions=512,
        initializer_range=0.1,
        bos_token_id=1,
        eos_token_id=1,
    )
    labels = dict(enumerate(["contradiction", "entailment", "neutral"]))
    models = {
        "t5": hf.T5ForConditionalGeneration(t5),
        "gpt2": hf.GPT2LMHeadModel(gpt2),
        "encoder": hf.RobertaForMaskedLM(hf.RobertaConfig(**bert, pad_token_id=0)),
        "selector": hf.BertForSequenceClassification(hf.BertConfig(**bert, num_labels=1)),
        "nli": hf.BertForSequenceClassification(hf.BertConfig(**bert, id2label=labels)),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)
        _tokenizer(ends_text=name != "gpt2").save_pretrained(folder / name)
    _save_instructed(folder)


def _save_instructed(folder):
    """Generators that zhupi did not train: a chat model in bf16, one with a sliding window, and a BART."""
    import torch
    import transformers as hf

    tokenizer = _tokenizer(ends_text=False)
    sizes = _SIZES | {"vocab_size": len(tokenizer), "eos_token_id": 1, "initializer_range": 0.2}
    causal = sizes | {"num_key_value_heads": 1, "tie_word_embeddings": True}
    hf.MistralForCausalLM(hf.MistralConfig(**causal, sliding_window=64)).save_pretrained(folder / "windowed")
    tokenizer.save_pretrained(folder / "windowed")
    hf.LlamaForCausalLM(hf.LlamaConfig(**causal)).to(torch.bfloat16).save_pretrained(folder / "chat")
    tokenizer.chat_template = (
        "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}"
        "{% if add_generation_prompt %}assistant:{% endif %}"
    )
    tokenizer.save_pretrained(folder / "chat")
    t5 = hf.T5ForConditionalGeneration.from_pretrained(folder / "t5")
    t5.to(torch.bfloat16).save_pretrained(folder / "t5-bf16")
    _tokenizer(ends_text=True).save_pretrained(folder / "t5-bf16")
    tokenizer = _tokenizer(ends_text=True, begins_text=True)
    halves = {
        f"{half}_{name}": size
        for half in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    }
    markers = {"pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 1, "forced_eos_token_id": 1}
    bart = hf.BartConfig(vocab_size=len(tokenizer), d_model=32, init_std=0.3, **halves, **markers)
    hf.BartForConditionalGeneration(bart).save_pretrained(folder / "bart")
    tokenizer.save_pretrained(folder / "bart")
