"""Writes v0_1_0/. It must be run under zhupi 0.1.0 (commit 2bdd5ac), whose internals it uses:

    git worktree add ../zhupi-0.1.0 2bdd5ac
    PYTHONPATH=../zhupi-0.1.0 python tests/compatibility/make_v0_1_0.py

Run it only to add a fixture. When a test of these files fails, mend the package and leave the files alone.
"""

import json
import os
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import yaml
from surroundings import STORED, publish, write_large_corpus

import zhupi
from tests import tiny, tiny_cogen, tiny_complexity

RELEASE = Path(zhupi.__file__).resolve().parent.parent
CPU = {"device": "cpu", "precision": "fp32"}
PAIRS = {"path": "inputs/pairs.tsv", "format": "pairs"}
STORIES = {"corpora": ["inputs/stories.jsonl"], "exclude": []}
FACTS = {"comet": "models/comet", "selector": "tiny/selector", "facts_per_relation": 2}
EXPLAINER = {"model": "models/generator", "nli": "tiny/nli", **FACTS}
LORA = {"lora": {"rank": 2}}


def training(task, base, output, epochs=3, **settings):
    model = {"model": {"base": base, "dropout": 0}}
    if task == "gec":
        model = {"model": {"encoder": base} | settings.pop("model", {}), "dev": PAIRS}
    data = [{"path": f"finished/{task}-data", "epochs": epochs}]
    common = {"batch_size": 5, "learning_rate": 5e-3, "resources": CPU}
    return step(f"{task}.train", output, data=data, **model, **common | settings)


def step(kind, output, **settings):
    return {"kind": kind, "output": output, **settings}


def finished(kind, name, **settings):
    return step(kind, f"finished/{name}", **settings)


WHOLE_MODELS = {
    "tagger": training("gec", "tiny/encoder", "scratch/tagger", 200),
    "linear-tagger": training("gec", "tiny/encoder", "scratch/linear", 200, model={"system": "gector"}),
    "comet": training("comet", "scratch/t5", "scratch/comet", 100),
    "generator": training("explain", "scratch/gpt2", "scratch/generator", 400),
    "chooser": training("choose", "scratch/roberta", "scratch/chooser", 40),
}
FINISHED = [
    finished("gec.prepare", "gec-data", corpora=[PAIRS], correct_share=0.6),
    training("gec", "tiny/tagger", "finished/adapter", **LORA),
    training("gec", "finished/adapter/best", "finished/second-adapter", **LORA, seed=1),
    finished("gec.tune", "tuned", model="finished/adapter/best", dev=PAIRS, keep_bias=[0.1]),
    finished("gec.correct", "corrected.para", model="models/tagger", inputs=["inputs/texts.txt"], rounds=2),
    finished("gec.correct", "corrected/", model="finished/tuned", inputs=["inputs/texts.txt"]),
    finished("gec.score", "gec.json", ref="inputs/references.para", hyp="finished/corrected.para"),
    finished("gec.submit", "submission.zip", leaderboard="mucgec", predictions="finished/corrected.para"),
    finished("comet.prepare", "comet-data", corpora=["inputs/tuples.tsv"], exclude=[]),
    training("comet", "tiny/comet", "finished/comet", **LORA),
    finished("comet.score", "comet.json", comet="finished/comet/best", ref="inputs/tails.jsonl"),
    finished("cogen.facts", "facts", **STORIES, **FACTS),
    finished("explain.prepare", "explain-data", **STORIES, facts="finished/facts"),
    training("explain", "tiny/generator", "finished/generator", **LORA, learning_rate=1e-3),
    finished("explain.predict", "explained.jsonl", inputs=STORIES["corpora"], first=2, **EXPLAINER),
    finished(
        "explain.score",
        "explain.json",
        ref="inputs/stories.jsonl",
        hyp="finished/explained.jsonl",
        first=2,
        metrics=["bleu"],
    ),
    finished("choose.prepare", "choose-data", **STORIES),
    training("choose", "tiny/chooser", "finished/chooser", **LORA),
    finished("choose.predict", "chosen.jsonl", inputs=STORIES["corpora"], model="finished/chooser/best"),
    finished("choose.score", "choose.json", ref="inputs/stories.jsonl", hyp="finished/chosen.jsonl"),
    finished("complexity.sample", "to-rate.csv", corpora=["inputs/texts.txt"], words_per_band=2),
    finished("complexity.ratings", "ratings", ratings=["inputs/answers.jsonl"], min_raters=1),
    finished(
        "complexity.features",
        "features",
        datasets=[{"path": "inputs/ratings.tsv", "variety": "mandarin", "scale": "fifths"}],
        encoder="tiny/encoder",
    ),
    finished("complexity.train", "rater", features="finished/features"),
    finished("complexity.predict", "rated.csv", model="finished/rater", inputs=["inputs/ratings.tsv"]),
    finished(
        "complexity.score",
        "rater.json",
        ref="inputs/ratings.tsv",
        hyp="finished/rated.csv",
        ref_scale="fifths",
    ),
]
OFTEN = {"checkpoint_every": 4, "log_every": 1, "max_steps": 10, "epochs": 10, "learning_rate": 1e-3}
STOPPED = [
    training("gec", "tiny/encoder", "stopped/tagger", **OFTEN),
    training("gec", "tiny/tagger", "stopped/adapter", **OFTEN, **LORA),
    training("comet", "tiny/comet", "stopped/comet", **OFTEN, **LORA),
    training("explain", "tiny/generator", "stopped/generator", **OFTEN, **LORA),
    training("choose", "tiny/chooser", "stopped/chooser", **OFTEN, **LORA),
    step("gec.prepare", "stopped/gec-data", corpora=[{"path": "large.jsonl", "format": "jsonl"}]),
    step("cogen.facts", "stopped/facts", corpora=["inputs/many-stories.jsonl"], exclude=[], **FACTS),
]
COMMANDS = {
    "corrected.jsonl": "correct inputs/rough.txt --model models/tagger --max-characters 20",
    "corrected/": "correct inputs/rough.txt --model finished/second-adapter/best --max-characters 20 "
    "--rounds 2 --protect inputs/terms.txt",
    "rated.jsonl": "complexity inputs/rough.txt --model finished/rater --max-characters 20",
    "explained.jsonl": "explain inputs/stories.jsonl --model models/generator --comet models/comet "
    "--selector tiny/selector --nli tiny/nli",
    "chosen.jsonl": "choose inputs/stories.jsonl --model models/chooser",
}


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    texts = (line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
    Path(name).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")


def write_inputs():
    sources = [source for source, _ in tiny.PAIRS]
    write("inputs/pairs.tsv", map("\t".join, tiny.PAIRS))
    write("inputs/references.para", (f"{n}\t{a}\t{b}" for n, (a, b) in enumerate(tiny.PAIRS, 1)))
    write("inputs/texts.txt", sources)
    write("inputs/terms.txt", ["电活"])
    write("inputs/rough.txt", [sources[0], "", "很长" * 20, *sources[1:]] * 4)
    write("inputs/essays/first.txt", ["".join(sources[:3]), "", "".join(sources[3:])])
    stories = [
        {"obs1": a, "obs2": b, "hyp1": both[n % 2], "hyp2": both[1 - n % 2], "label": n % 2 + 1}
        for n, (a, b, *both) in enumerate(tiny_cogen.STORIES)
    ]
    write("inputs/stories.jsonl", stories)
    endings = [story["obs2"] for story in stories] + [story["hyp1"] for story in stories[:2]]
    write("inputs/many-stories.jsonl", (story | {"obs2": end} for story in stories for end in endings))
    queries = [(head, *entry) for head in tiny_cogen.HEADS for entry in tiny_cogen.TAILS.items()]
    write("inputs/tuples.tsv", (f"{h}\t{r}\t{tail}" for h, r, tails in queries for tail in tails))
    answered = ({"head": h, "relation": r, "tails": t, "generations": t[:1]} for h, r, t in queries[:3])
    write("inputs/tails.jsonl", answered)
    header, *ratings = tiny_complexity.ratings().splitlines()
    write("inputs/ratings.tsv", [header, *ratings[::3]])
    cells = (line.split("\t") for line in ratings[::12])
    answers = (
        {"rater": "a", "sentence": c[1], "word": c[2], "rating": round(5 * float(c[4]))} for c in cells
    )
    write("inputs/answers.jsonl", answers)
    write_large_corpus()


def write_bases():
    """Like those of tests/tiny*.py, but smaller still."""
    import torch
    import transformers as hf

    torch.manual_seed(0)
    pieces = [*tiny.vocabulary()[:104], *sorted(set("".join(map("".join, tiny.PAIRS))))]
    small = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    encoder = hf.BertConfig(
        **small, vocab_size=len(pieces), max_position_embeddings=384, initializer_range=0.1
    )
    hf.BertForMaskedLM(encoder).save_pretrained("models/encoder")
    hf.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained("models/encoder")
    size = {"vocab_size": len(tiny_cogen._tokenizer(False))}
    bert = size | small | {"initializer_range": 0.3}
    labels = dict(enumerate(["contradiction", "entailment", "neutral"]))
    t5 = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    gpt2 = {"n_embd": 24, "n_layer": 1, "n_head": 2, "n_positions": 512, "bos_token_id": 1, "eos_token_id": 1}
    models = {
        "scratch/t5": hf.T5ForConditionalGeneration(hf.T5Config(**size, **t5)),
        "scratch/gpt2": hf.GPT2LMHeadModel(hf.GPT2Config(**size, **gpt2, initializer_range=0.1)),
        "scratch/roberta": hf.RobertaForMaskedLM(hf.RobertaConfig(**bert, pad_token_id=0)),
        "models/selector": hf.BertForSequenceClassification(hf.BertConfig(**bert, num_labels=1)),
        "models/nli": hf.BertForSequenceClassification(hf.BertConfig(**bert, id2label=labels)),
    }
    for folder, model in models.items():
        model.save_pretrained(folder)
        tiny_cogen._tokenizer(ends_text="gpt2" not in folder).save_pretrained(folder)


def run(*arguments, codes=(0,)):
    from zhupi.cli.app import invoke

    assert invoke([*arguments, "--engine", "local"]) in codes, arguments


def write_pipeline(path, steps):
    named = {settings["output"].partition("/")[2]: settings for settings in steps}
    Path(path).write_text(
        yaml.safe_dump(json.loads(json.dumps({"version": 1, "steps": named})), sort_keys=False)
    )
    return named


def run_finished(cache):
    def train(name):
        (only,) = write_pipeline("scratch/whole.yaml", [WHOLE_MODELS[name]])
        run("run", "scratch/whole.yaml")
        publish(shutil.copytree(f"scratch/{only}/best", Path("models", name)), cache)

    for model in Path("models").iterdir():
        publish(model, cache)
    write_pipeline("finished.yaml", FINISHED)
    run("run", "finished.yaml", "--only=gec-data", "--only=comet-data", "--only=choose-data")
    for name in ("tagger", "linear-tagger", "comet", "chooser"):
        train(name)
    run("run", "finished.yaml", "--only=facts", "--only=explain-data")
    train("generator")
    run("run", "finished.yaml")
    run("review", "inputs/essays", "-o", "review", "--model", "models/tagger", "--rater", "finished/rater")


def record_models():
    texts, stories = [source for source, _ in tiny.PAIRS], tiny_cogen.STORIES
    taggers = [
        "models/tagger",
        "models/linear-tagger",
        "finished/adapter/best",
        "finished/second-adapter/best",
    ]
    adapters = EXPLAINER | {"model": "finished/generator/best", "comet": "finished/comet/best"}
    uses = [
        *(("Corrector", {"model": m}, "correct", [[t] for t in texts]) for m in [*taggers, "finished/tuned"]),
        ("ComplexityRater", {"model": "finished/rater"}, "rate", [["朋友来了。"], ["他很踌躇。"]]),
        *(("Explainer", o, "explain", [s[:2] for s in stories[:2]]) for o in (EXPLAINER, adapters)),
        *(("Chooser", {"model": m}, "choose", stories) for m in ("models/chooser", "finished/chooser/best")),
    ]
    recorded = {}
    for name, options, method, calls in uses:
        apply = getattr(getattr(zhupi, name).load(**options, device="cpu"), method)
        results = [{"arguments": arguments, "result": asdict(apply(*arguments))} for arguments in calls]
        recorded[options["model"]] = {"class": name, "options": options, "method": method, "calls": results}
    return recorded


def stop(owner, name, is_time, *arguments):
    """Runs a command, and presses Ctrl-C before the first call of `owner.name` for which it is time."""
    from zhupi import parcels

    function, cutter = getattr(owner, name), parcels.Parcels

    def stopping(*given):
        if is_time(*given):
            raise KeyboardInterrupt
        return function(*given)

    # Few rows a shard, as under a slow model.
    with (
        patch.object(owner, name, stopping),
        patch.object(parcels, "Parcels", lambda rows, _: cutter(rows, 1)),
    ):
        run(*arguments, codes=[130])


def run_stopped():
    """Each run goes to its end in unbroken/, and half of the way in stopped/."""
    from zhupi.journal import Journal

    from zhupi.training.loop import Trainer

    def stop_at(row, last, *arguments):
        stop(Journal, "save", lambda _, stage, kind, done: done.start >= row and last in stage, *arguments)

    steps = write_pipeline("stopped.yaml", STOPPED)
    run("run", "stopped.yaml")
    for output, command in COMMANDS.items():
        run(*command.split(), "-o", f"stopped/{output}", codes=[0, 3])
    Path("stopped").rename("unbroken")
    Path("stopped").mkdir()
    for name, settings in steps.items():
        arguments = "run", "stopped.yaml", "--only", name
        if settings["kind"].endswith(".train"):
            stop(Trainer, "_learn", lambda _, number, *rest: number == 7, *arguments)
            for path in set(Path("unbroken", name).iterdir()) - {Path("unbroken", name, "metrics.jsonl")}:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        else:
            stop_at(*((35, "") if name == "facts" else (10, "tag")), *arguments)
    for output, command in COMMANDS.items():
        stop_at(10 if "rough" in command else 3, "", *command.split(), "-o", f"stopped/{output}")


def main():
    assert zhupi.__version__ == "0.1.0" and not STORED.is_relative_to(RELEASE), __doc__
    with tempfile.TemporaryDirectory() as temporary:
        cache, folder = Path(temporary, "hub"), Path(temporary, "work")
        os.environ.update(HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1")
        os.environ.update(ZHUPI_CACHE=f"{temporary}/cache", ZHUPI_TABLES_URL="")
        folder.mkdir()
        os.chdir(folder)
        write_inputs()
        write_bases()
        run_finished(cache)
        run_stopped()
        recorded = {"models": record_models(), "commands": COMMANDS}
        write("recorded.json", [json.dumps(recorded, ensure_ascii=False, indent=1)])
        shutil.rmtree(STORED, ignore_errors=True)
        # TensorBoard's files are named after the machine.
        shutil.copytree(".", STORED, ignore=shutil.ignore_patterns("scratch", "large.jsonl", "tensorboard"))
        for file in filter(Path.is_file, STORED.rglob("*")):
            assert not any(str(path).encode() in file.read_bytes() for path in (temporary, RELEASE)), file


if __name__ == "__main__":
    main()
