"""What the stored files expect around them. The script that wrote them and the tests both set it up."""

import json
import shutil
from pathlib import Path

STORED = Path(__file__).parent / "v0_1_0"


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
