"""How time and memory grow from 100,000 rows to a million, and what Ray costs a real model.

python benchmarks/scale.py prepare correct
python benchmarks/scale.py facts --art train.jsonl
python benchmarks/scale.py starter --sentences MuCGEC_dev.txt
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import psutil
from timing import parser_for
from wordfreq import top_n_list

from zhupi.gec.corpora import read_corpus
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.records import Text
from zhupi.gec.tokens import is_hanzi
from zhupi.inference.stage import Stages, in_batches
from zhupi.pipeline.engines import Engine

_EXCLUDED_ROWS = 5000
_MISSPELT = str.maketrans("的是在了有", "旳昰茬叻宥")
"""Errors that a tiny model can learn, so that it edits and runs further rounds."""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def pairs(rows: int, seed: int) -> Iterator[tuple[str, str]]:
    """Sentences of about 20 characters from common words. Half have lost or doubled a character."""
    random = Random(seed)
    words = [word for word in top_n_list("zh", 5000) if all(map(is_hanzi, word))]
    weights = list(accumulate(1 / (rank + 20) for rank in range(len(words))))
    for row in range(rows):
        target = "".join(random.choices(words, cum_weights=weights, k=random.randint(6, 18))) + "。"
        at = random.randrange(len(target) - 1)
        source = target[:at] + target[at] * (1 if row % 2 else random.choice([0, 2])) + target[at + 1 :]
        yield source if row % 2 else source.translate(_MISSPELT), target


def write_pairs(path: Path, rows: int, seed: int = 0) -> dict[str, str]:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{source}\t{target}\n" for source, target in pairs(rows, seed))
    return {"path": str(path), "format": "pairs"}


def run(folder: Path, step: dict[str, Any], engine: str = "ray") -> Cost:
    """The whole command. Memory is the sum of its processes' proportional set sizes, sampled every 2 s."""
    (folder / "pipeline.yaml").write_text(json.dumps({"version": 1, "steps": {"step": step}}))
    command = [sys.executable, "-m", "zhupi", "run", str(folder / "pipeline.yaml"), "--engine", engine]
    started, peak = time.monotonic(), 0
    process = psutil.Popen([*command, "--quiet"], env=os.environ | {"ZHUPI_TABLES_URL": ""})
    while process.poll() is None:
        total = 0
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak = max(peak, total)
        with suppress(psutil.TimeoutExpired):
            process.wait(2)
    if not Path(step["output"]).exists():
        raise subprocess.CalledProcessError(1, command)
    return Cost(time.monotonic() - started, peak)


def preparing(folder: Path, rows: int) -> dict[str, Any]:
    corpora, exclude = (
        write_pairs(folder / "pairs.tsv", rows),
        write_pairs(folder / "dev.tsv", _EXCLUDED_ROWS, 1),
    )
    return {
        "kind": "gec.prepare",
        "output": f"{folder}/data-{rows}",
        "corpora": [corpora],
        "exclude": [exclude],
    }


def correcting(folder: Path, rows: int) -> dict[str, Any]:
    with (folder / "text.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{source}\n" for source, _ in pairs(rows, 0))
    step = {"kind": "gec.correct", "model": tiny_model(folder), "inputs": [f"{folder}/text.txt"]}
    return step | {"output": f"{folder}/corrected-{rows}.jsonl"}


def tiny_model(folder: Path) -> str:
    """One layer of width 32, trained for a few seconds."""
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    characters = sorted({character for pair in pairs(2000, 1) for character in "".join(pair)})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    if not (folder / "encoder").exists():
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
        BertForMaskedLM(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder / "encoder")
        BertTokenizer(vocab={p: i for i, p in enumerate(vocabulary)}).save_pretrained(folder / "encoder")
        corpus = write_pairs(folder / "few.tsv", 2000, 1)
        run(folder, {"kind": "gec.prepare", "output": f"{folder}/few", "corpora": [corpus]}, "local")
        training = {
            "kind": "gec.train",
            "output": f"{folder}/tiny",
            "model": {"encoder": f"{folder}/encoder", "system": "focal-decoupled"},
            "data": [{"path": f"{folder}/few", "epochs": 4}],
            "dev": corpus,
        }
        run(folder, training | {"batch_size": 32, "learning_rate": 3e-3}, "local")
    return f"{folder}/tiny/best"


def finding_facts(folder: Path, art: str, stories: int) -> dict[str, Any]:
    """With an untrained T5 of one layer, and no selection."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    pieces = ByteLevelBPETokenizer()
    pieces.train([art], 1000, special_tokens=["<pad>", "</s>"], show_progress=False)
    special = {"pad_token": "<pad>", "eos_token": "</s>"}
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder / "t5")
    sizes = {"vocab_size": 1000, "d_model": 16, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 1}
    T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0)).save_pretrained(folder / "t5")
    step = {"kind": "cogen.facts", "output": f"{folder}/facts-{stories}", "corpora": [art], "exclude": []}
    model = {"comet": f"{folder}/t5", "selection": False, "facts_per_relation": 2}
    return step | model | {"max_stories": stories}


def growth(name: str, make: Callable[[int], dict[str, Any]], folder: Path, rows: int) -> None:
    costs = []
    for size in (rows // 10, rows):
        costs.append(cost := run(folder, make(size)))
        print(f"{name}, {size:,} rows: {cost.seconds:.0f} s, {cost.peak_bytes / 2**30:.2f} GiB", flush=True)
    seconds, memory = (large / small for small, large in zip(*costs, strict=True))
    print(
        f"{name}, ten times the rows: {seconds:.1f} times the time, {memory:.2f} times the memory", flush=True
    )


def rate_on_ray(stages: Stages, texts: Sequence[Text]) -> float:
    """Rows a second from the first result on, which leaves out start-up."""
    with Engine("ray").runner(is_large=True) as runner:
        results = runner(stages, [Text("你好。"), *texts])
        next(results)
        started = time.monotonic()
        for done, _ in enumerate(results, 1):
            rate = done / (time.monotonic() - started)
    return rate


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="+", choices=["prepare", "correct", "facts", "starter"])
    parser.add_argument("--rows", type=int, default=1_000_000, help="The larger corpus.")
    parser.add_argument("--sentences", help="MuCGEC's dev file, for `starter`.")
    parser.add_argument("--art", help="ART's training file, for `facts`.")
    parser.add_argument("--stories", type=int, default=3000, help="The larger number of its stories.")
    options = parser.parse_args()
    if "facts" in options.parts and not options.art:
        parser.error("facts needs --art")
    if "starter" in options.parts and not options.sentences:
        parser.error("starter needs --sentences")
    with tempfile.TemporaryDirectory() as name:
        for part, make in (("prepare", preparing), ("correct", correcting)):
            if part in options.parts:
                growth(part, partial(make, Path(name)), Path(name), options.rows)
        if "facts" in options.parts:
            growth("facts", partial(finding_facts, Path(name), options.art), Path(name), options.stories)
    if "starter" in options.parts:
        texts = [Text(example.source) for example in read_corpus(options.sentences, "mucgec")]
        stage = CorrectStage.describe(CorrectorSettings())
        work = stage.load()
        started = time.monotonic()
        for _ in in_batches(work, stage.batch_size, texts):
            pass
        local, ray = len(texts) / (time.monotonic() - started), rate_on_ray([stage], texts)
        print(f"starter: {local:.2f} rows/s in process, {ray:.2f} on Ray: {ray / local:.0%}")


if __name__ == "__main__":
    main()
