"""The inputs of features.py, and the same work from Python. No default was chosen on these texts.

python benchmarks/workloads.py FEATURE INPUT   prints the seconds of that work, with its models loaded
"""

import json
import os
import random
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from timing import sources_of, timed

import zhupi
from zhupi.gec.records import Edit, apply_edits

DATA = Path(os.environ.get("ZHUPI_DATA", "data"))
NACGEC = DATA / "gec/nacgec/nacgec.test.ref.para"
_SENTENCES_AN_ESSAY = 10
_CLASSES = {
    "correct": ("Corrector", "correct_batch"),
    "complexity": ("ComplexityRater", "rate_batch"),
    "explain": ("Explainer", "explain_batch"),
    "choose": ("Chooser", "choose_batch"),
    "facts": ("FactFinder", "find_batch"),
}


class Feature(NamedTuple):
    """`make` writes the input with these row numbers into a folder. `command` has it as `{}`."""

    sizes: tuple[int, int]
    make: Callable[[Path, slice], Path]
    command: str
    floor: str = "the same work in process"


def _written(file: Path, lines: Iterable[str]) -> Path:
    with file.open("w", encoding="utf-8") as opened:
        opened.writelines(f"{line}\n" for line in lines)
    return file


def _records(folder: Path, records: Sequence[dict[str, str]]) -> Path:
    return _written(folder / "in.jsonl", list(map(json.dumps, records)))


def _sentences(folder: Path, rows: slice) -> Path:
    return _records(folder, [{"text": text} for text in sources_of(NACGEC)[rows]])


def _stories(fields: dict[str, str], folder: Path, rows: slice) -> Path:
    stories = map(json.loads, (DATA / "art/anli/dev.jsonl").read_bytes().splitlines()[rows])
    return _records(folder, [{name: story[key] for name, key in fields.items()} for story in stories])


def _essays(folder: Path, rows: slice) -> Path:
    (essays := folder / "essays").mkdir()
    sentences = sources_of(DATA / "gec/mucgec/MuCGEC_test.txt")[rows]
    for start in range(0, len(sentences), _SENTENCES_AN_ESSAY):
        _written(essays / f"{start}.txt", sentences[start : start + _SENTENCES_AN_ESSAY])
    return essays


def _reviewed(folder: Path, rows: slice) -> Path:
    timed(sys.executable, "-m", "zhupi", "review", _essays(folder, rows), "-o", folder / "reviewed")
    return folder / "reviewed/essays"


def _references(folder: Path, rows: slice) -> Path:
    return _written(folder / "in.para", NACGEC.read_text("utf-8").splitlines()[rows])


def _results(folder: Path, rows: slice) -> Path:
    """A corpus's sentences over and over, in files of 10,000 rows, each with up to three random edits."""
    sentences, chance = sources_of(NACGEC), random.Random(0)
    characters = "".join(sentences)

    def result(row: int) -> str:
        text = sentences[row % len(sentences)]
        edits = [
            Edit(at, at + 1, text[at], chance.choice(characters), "substitution", round(chance.random(), 4))
            for at in sorted(chance.sample(range(len(text)), chance.randrange(4)))
        ]
        place = {"row": row, "source_file": f"{row // 10_000}.txt", "source_row": row % 10_000}
        made = {"corrected": apply_edits(text, edits), "edits": list(map(vars, edits))}
        return json.dumps({**place, "text": text, **made, "skipped": None, "error": None}, ensure_ascii=False)

    return _written(folder / "done.jsonl", map(result, range(rows.stop)[rows]))


def _pairs(folder: Path, rows: slice) -> Path:
    return _written(folder / "in.tsv", (DATA / "gec/mcscset/valid.txt").read_text("utf-8").splitlines()[rows])


def _same(*names: str) -> dict[str, str]:
    return dict(zip(names, names, strict=True))


FEATURES = {
    "correct": Feature((5, 1000), _sentences, "correct {} -o out.jsonl"),
    "complexity": Feature((5, 1000), _sentences, "complexity {} -o out.jsonl"),
    "explain": Feature((1, 50), partial(_stories, _same("obs1", "obs2")), "explain {} -o out.jsonl"),
    "choose": Feature(
        (1, 100), partial(_stories, _same("obs1", "obs2", "hyp1", "hyp2")), "choose {} -o out.jsonl"
    ),
    "facts": Feature((1, 100), partial(_stories, {"text": "obs1"}), "facts {} -o out.jsonl"),
    "review": Feature((10, 300), _essays, "review {} -o out", "correcting its text in process"),
    "gloss": Feature((10, 100), _essays, "gloss {} --level 4 -o out.html", "rating its words in process"),
    "handback": Feature((10, 300), _reviewed, "handback {} -o out", "opening its files with python-docx"),
    "score": Feature((5, 5000), _references, "score gec --ref {} --hyp {}"),
    "report": Feature((5, 1_000_000), _results, "report {} -o out.html", "parsing its JSON"),
    "apply": Feature(
        (5, 1_000_000), _results, "apply {} --min-confidence 0.05 -o out.jsonl", "parsing its JSON"
    ),
    "finetune": Feature((50, 500), _pairs, "finetune {} -o out", "correcting its pairs once in process"),
}


def records_in(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def floor_of(feature: str, path: Path) -> Callable[[], Any]:
    """Load what the work needs, and return it."""
    if feature in ("report", "apply"):
        return lambda: deque(map(json.loads, path.open("rb")), 0)
    if feature == "handback":
        from docx import Document

        return lambda: [Document(str(file)) for file in path.glob("*.docx")]
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    cells = [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
    if feature == "score":
        sources, references = [row[1] for row in cells], [row[2:] for row in cells]
        return partial(zhupi.score_gec, sources, [own[0] for own in references], references)
    inputs = [row[0] for row in cells]
    if feature in _CLASSES:
        inputs = [record.get("text", record) for record in records_in(path)]
    name, method = _CLASSES.get(feature) or _CLASSES["complexity" if feature == "gloss" else "correct"]
    return partial(getattr(getattr(zhupi, name).load(), method), inputs)


if __name__ == "__main__":
    work = floor_of(sys.argv[1], Path(sys.argv[2]))
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
