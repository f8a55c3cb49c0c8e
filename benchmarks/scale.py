"""How time and memory grow from 100,000 rows to a million, and what Ray costs a real model.

python benchmarks/scale.py prepare correct actors
python benchmarks/scale.py datatrove            # needs: pip install datatrove orjson zstandard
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
from itertools import accumulate, cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from sleeping import SLEEP, SleepFiles, Timed
from timing import parser_for
from wordfreq import top_n_list

from zhupi.abduction.art import read_stories
from zhupi.distributed import connect
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.records import Text
from zhupi.gec.tokens import is_hanzi
from zhupi.inference.stage import in_batches
from zhupi.pipeline.engines import Engine
from zhupi.steps.base import Context
from zhupi.steps.predict import predict

_EXCLUDED_ROWS, _FILES, _ACTORS = 5000, 4, 32
_DRIVER = """
import re, sys, time
from zhupi.cli.app import invoke
invoke(sys.argv[1:])
# getrusage would give the peak of the process that started this one.
print(time.process_time(), int(re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1]) << 10)
"""
_MISSPELT = str.maketrans("的是在了有", "旳昰茬叻宥")
"""Errors that a tiny model can learn, so that it edits and runs further rounds."""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    driver_seconds: float
    driver_bytes: int
    temporary_bytes: int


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
    """The whole command `zhupi run`."""
    (folder / "pipeline.yaml").write_text(json.dumps({"version": 1, "steps": {"step": step}}))
    command = [
        sys.executable,
        "-c",
        _DRIVER,
        "run",
        str(folder / "pipeline.yaml"),
        "--engine",
        engine,
        "--quiet",
    ]
    return cost_of(command, step["output"])


def cost_of(command: Sequence[str], output: str) -> Cost:
    """Every 2 s, its processes' proportional set sizes and temporary files are summed."""
    started, peak, space = time.monotonic(), 0, 0
    # A short path, or Ray's own folder would go elsewhere.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        variables = os.environ | {"ZHUPI_TABLES_URL": "", "TMPDIR": temporary}
        process = psutil.Popen(command, env=variables, stdout=subprocess.PIPE)
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                members = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in members))
                space = max(space, temporary_bytes(Path(temporary), process.pid))
            with suppress(psutil.TimeoutExpired):
                process.wait(2)
    if not Path(output).exists():
        raise subprocess.CalledProcessError(1, command)
    cpu_seconds, driver_bytes = process.stdout.read().split()[-2:]
    return Cost(time.monotonic() - started, peak, float(cpu_seconds), int(driver_bytes), space)


def temporary_bytes(folder: Path, driver: int) -> int:
    """The files in the folder, with Ray's logs, and those there that the driver holds open without a name."""
    held = (link for link in Path(f"/proc/{driver}/fd").iterdir() if link.readlink().is_relative_to(folder))
    nameless = [link for link in held if str(link.readlink()).endswith("(deleted)")]
    return sum(file.stat().st_size for file in [*folder.rglob("*"), *nameless] if file.is_file())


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


def write_texts(folder: Path, rows: int) -> str:
    """A folder of text files, with the sources of `pairs`."""
    (texts := folder / f"texts-{rows}").mkdir(exist_ok=True)
    for number in range(_FILES):
        with (texts / f"{number}.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"{source}\n" for source, _ in pairs(rows // _FILES, number))
    return str(texts)


def correcting(folder: Path, rows: int) -> dict[str, Any]:
    step = {"kind": "gec.correct", "model": tiny_model(folder), "inputs": [write_texts(folder, rows)]}
    return step | {"output": f"{folder}/corrected-{rows}/"}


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
    """As `zhupi facts`, with an untrained T5 of one layer, one relation, and the stories in a cycle."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    pieces = ByteLevelBPETokenizer()
    pieces.train([art], 1000, special_tokens=["<pad>", "</s>"], show_progress=False)
    special = {"pad_token": "<pad>", "eos_token": "</s>"}
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder / "t5")
    sizes = {"vocab_size": 1000, "d_model": 16, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 1}
    T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0)).save_pretrained(folder / "t5")
    lines = cycle(f"{story.obs1} {story.obs2}\n" for story in read_stories(art))
    (told := folder / f"stories-{stories}.txt").write_text("".join(islice(lines, stories)), encoding="utf-8")
    step = {"kind": "facts.predict", "output": f"{folder}/facts-{stories}/", "inputs": [str(told)]}
    return step | {"model": f"{folder}/t5", "relations": ["xWant"], "facts_per_relation": 2}


def growth(name: str, make: Callable[[int], dict[str, Any]], folder: Path, rows: int) -> None:
    costs = []
    for size in (rows // 10, rows):
        costs.append(cost := run(folder, make(size)))
        print(
            f"{name}, {size:,} rows: {cost.seconds:.0f} s, {cost.peak_bytes / 2**30:.2f} GiB; the driver: "
            f"{cost.driver_seconds:.1f} CPU s, {cost.driver_bytes / 2**20:.0f} MiB; "
            f"temporary files: {cost.temporary_bytes / 2**20:.1f} MiB",
            flush=True,
        )
    further = (costs[1].driver_seconds - costs[0].driver_seconds) / (rows - rows // 10)
    print(f"{name}: the driver takes {1e6 * further:.1f} µs of CPU for each further row", flush=True)


def beside_datatrove(folder: Path, rows: int) -> None:
    """The same files and the same trivial stage, in one process and then on every core."""
    (documents := folder / "documents").mkdir()
    for number in range(_FILES):
        texts = (source for source, _ in pairs(rows // _FILES, number))
        with pa.output_stream(documents / f"{number}.jsonl.zst") as file:
            for row, text in enumerate(texts):
                file.write(
                    json.dumps({"id": f"{number}-{row}", "text": text}, ensure_ascii=False).encode() + b"\n"
                )
    for workers in sorted({1, min(len(os.sched_getaffinity(0)), _FILES)}):
        for side in ("zhupi", "datatrove"):
            output = folder / f"{side}-{workers}"
            arguments = [Path(__file__).with_name("trivial.py"), side, workers, documents, output]
            cost = cost_of([sys.executable, *map(str, arguments)], str(output))
            assert (
                sum(pa.input_stream(file).read().count(b'"length"') for file in output.glob("*.zst")) == rows
            )
            print(
                f"{side} on {workers}: {cost.seconds:.0f} s, {cost.peak_bytes / 2**30:.2f} GiB; "
                f"the first process: {cost.driver_seconds:.1f} CPU s, {cost.driver_bytes / 2**20:.0f} MiB",
                flush=True,
            )


def sleeping_rate(folder: Path, rows: int, actors: int) -> float:
    """Rows a second, from when the last actor has loaded until the output is written."""
    output, pools = f"{folder}/slept-{actors}/", {"sleep": {"workers": actors, "cpus": 1 / _ACTORS}}
    settings = SleepFiles.parse({"inputs": [write_texts(folder, rows)], "output": output, "pools": pools}, "")
    with connect():
        predict(SLEEP, settings, Context(Engine("ray")))
        ended = time.time()
    table = pq.read_table(output)
    loaded, begun = table["loaded"].to_numpy(), table["begun"].to_numpy()
    assert len(set(loaded)) == actors and len(table) == rows
    return int((begun >= loaded.max()).sum()) / (ended - loaded.max())


def many_actors(folder: Path, rows: int) -> None:
    one, many = sleeping_rate(folder, rows // 100, 1), sleeping_rate(folder, rows, _ACTORS)
    print(f"actors: {one:.0f} rows/s on one, {many:.0f} on {_ACTORS}: {many / one / _ACTORS:.1%}", flush=True)


def rate_on_ray(stage: CorrectStage, texts: Sequence[Text]) -> float:
    """Rows a second, from when the first actor has loaded its model."""
    with Engine("ray").runner(is_large=True) as runner:
        loaded = min(row.loaded for row in runner([Timed(stage)], texts))
        return len(texts) / (time.time() - loaded)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "parts", nargs="+", choices=["prepare", "correct", "datatrove", "actors", "facts", "starter"]
    )
    parser.add_argument("--rows", type=int, default=1_000_000, help="The larger corpus.")
    parser.add_argument("--sentences", help="MuCGEC's dev file, for `starter`.")
    parser.add_argument("--art", help="ART's training file, for `facts`.")
    parser.add_argument("--stories", type=int, default=100_000, help="The larger number of its stories.")
    options = parser.parse_args()
    if "facts" in options.parts and not options.art:
        parser.error("facts needs --art")
    if "starter" in options.parts and not options.sentences:
        parser.error("starter needs --sentences")
    with tempfile.TemporaryDirectory() as name:
        for part, make in (("prepare", preparing), ("correct", correcting)):
            if part in options.parts:
                growth(part, partial(make, Path(name)), Path(name), options.rows)
        if "datatrove" in options.parts:
            beside_datatrove(Path(name), options.rows)
        if "actors" in options.parts:
            many_actors(Path(name), options.rows)
        if "facts" in options.parts:
            growth("facts", partial(finding_facts, Path(name), options.art), Path(name), options.stories)
    if "starter" in options.parts:
        texts = [Text(example.source) for example in read_corpus(options.sentences, "mucgec")]
        stage = CorrectStage.describe(CorrectorSettings())
        work = stage.load()
        started = time.monotonic()
        for _ in in_batches(work, stage.batch_size, texts):
            pass
        local, ray = len(texts) / (time.monotonic() - started), rate_on_ray(stage, texts)
        print(f"starter: {local:.2f} rows/s in process, {ray:.2f} on Ray: {ray / local:.0%}")


if __name__ == "__main__":
    main()
