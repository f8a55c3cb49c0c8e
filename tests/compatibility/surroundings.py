"""What the stored files expect around them. The scripts that wrote them and the tests set it up."""

import json
import os
import shutil
from pathlib import Path
from unittest.mock import patch

STORED = Path(__file__).parent / "v0_1_0"
STORED_0_2 = Path(__file__).parent / "v0_2_0"
HERE = "/proc/self/cwd"
"""An absolute path that means the working folder on any Linux."""


def borrow_from_0_1(folder):
    """Copies the tiny models and their inputs, which are kept only once, into `folder`."""
    for name in ("models", "inputs"):
        shutil.copytree(STORED / name, folder / name)


def leaving_here_unresolved():
    """`zhupi finetune` stores absolute paths, and a committed file can hold only those under `HERE`."""
    resolve = os.path.realpath

    def unless_here(path, **options):
        return str(path) if str(path).startswith(HERE) else resolve(path, **options)

    return patch.object(os.path, "realpath", unless_here)


def publish(model, cache):
    """Puts a model folder into a Hugging Face cache as `tiny/NAME`.

    zhupi records a base that is a folder by its absolute path, which a committed file cannot hold.
    """
    repository, revision = cache / f"models--tiny--{model.name}", "0" * 40
    shutil.copytree(model, repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(revision)


def write_large_corpus():
    """Only a preparation of 5 MiB or more keeps a journal. An unread field makes this one large but quick."""
    pairs = [line.split("\t") for line in Path("inputs/pairs.tsv").read_text("utf-8").splitlines()]
    rows = (
        {"source": f"{day}号{source}", "target": f"{day}号{target}", "unread": "." * 200_000}
        for day in range(1, 5)
        for source, target in pairs
    )
    Path("large.jsonl").write_bytes("".join(json.dumps(row) + "\n" for row in rows).encode())
