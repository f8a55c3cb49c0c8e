"""The CPU time and the peak memory of `zhupi report` and `zhupi apply` on many rows.

The rows are a corpus's sentences over and over, in 100 source files, each with up to three random edits.

python benchmarks/auditing.py $ZHUPI_DATA/gec/mucgec/MuCGEC_dev.txt runs/auditing
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from timing import parser_for, sources_of

from zhupi.gec.records import Edit, apply_edits

_FILES = 100


def write_results(sentences: Sequence[str], rows: int, file: Path) -> None:
    chance = random.Random(0)
    characters = "".join(sentences)
    with file.open("w", encoding="utf-8") as stream:
        for row in range(rows):
            text = sentences[row % len(sentences)]
            edits = [
                Edit(
                    at, at + 1, text[at], chance.choice(characters), "substitution", round(chance.random(), 4)
                )
                for at in sorted(chance.sample(range(len(text)), chance.randrange(4)))
            ]
            number, source_row = divmod(row, rows // _FILES + 1)
            record = {
                "row": row,
                "source_file": f"corpus/{number}.txt",
                "source_row": source_row,
                "text": text,
            }
            result = {"corrected": apply_edits(text, edits), "edits": list(map(vars, edits))}
            print(
                json.dumps(record | result | {"skipped": None, "error": None}, ensure_ascii=False),
                file=stream,
            )


def measure(folder: Path, *arguments: str) -> None:
    process = subprocess.Popen([sys.executable, "-m", "zhupi", *arguments, "--overwrite"], cwd=folder)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit("the command failed")
    seconds = used.ru_utime + used.ru_stime
    print(f"zhupi {' '.join(arguments)}: {seconds:.1f} CPU seconds, {used.ru_maxrss >> 10} MiB", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_results(sources_of(arguments.corpus), arguments.rows, folder / "results.jsonl")
    for name in ("results.parquet", "results.csv"):
        measure(folder, "apply", "results.jsonl", "--min-confidence", "0.05", "-o", name)
    for name in ("results.jsonl", "results.parquet", "results.csv"):
        measure(folder, "report", name, "-o", "report.html")


if __name__ == "__main__":
    main()
