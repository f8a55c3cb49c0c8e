"""The CPU time and the peak memory of `zhupi report` and `zhupi apply` on many rows.

The rows are a corpus's sentences over and over, in 100 source files, each with up to three random edits.

python benchmarks/auditing.py $ZHUPI_DATA/gec/mucgec/MuCGEC_dev.txt runs/auditing
"""

import csv
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from timing import parser_for, sources_of

from zhupi.gec.records import Edit, apply_edits

_FILES = 100
_COLUMNS = ["row", "source_file", "source_row", "text", "corrected", "edits", "skipped", "error"]


def made_results(sentences: Sequence[str], rows: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    characters = "".join(sentences)
    for row in range(rows):
        text = sentences[row % len(sentences)]
        edits = [
            Edit(at, at + 1, text[at], chance.choice(characters), "substitution", round(chance.random(), 4))
            for at in sorted(chance.sample(range(len(text)), chance.randrange(4)))
        ]
        number, source_row = divmod(row, rows // _FILES + 1)
        values = [
            row,
            f"corpus/{number}.txt",
            source_row,
            text,
            apply_edits(text, edits),
            list(map(vars, edits)),
        ]
        yield dict(zip_longest(_COLUMNS, values))


def write(records: Iterator[dict[str, Any]], folder: Path) -> None:
    with (
        (folder / "results.jsonl").open("w", encoding="utf-8") as lines,
        (folder / "results.csv").open("w", encoding="utf-8", newline="") as table,
    ):
        writer = csv.DictWriter(table, _COLUMNS)
        writer.writeheader()
        for record in records:
            print(json.dumps(record, ensure_ascii=False), file=lines)
            writer.writerow(record | {"edits": json.dumps(record["edits"], ensure_ascii=False)})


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
    write(made_results(sources_of(arguments.corpus), arguments.rows), folder)
    measure(folder, "apply", "results.jsonl", "--min-confidence", "0.05", "-o", "results.parquet")
    for name in ("results.jsonl", "results.parquet", "results.csv"):
        measure(folder, "report", name, "-o", "report.html")


if __name__ == "__main__":
    main()
