"""Writing prepared rows, with some held out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.sentences import bare, words
from zhupi.abduction.source import shuffling_key
from zhupi.errors import InputError
from zhupi.formats.arrow import to_table
from zhupi.storage import replacing
from zhupi.training.prepared import DEV, Preparation, check_output, read_report, write_report


class WithDev(Preparation):
    dev_rows: int = Field(default=500, ge=1)
    """Held out to choose checkpoints on, by whole stories or heads. At most a fifth of the rows."""


def new_report(task: str, settings: WithDev) -> dict[str, Any]:
    """Also refuses an output that is taken, before any work is done."""
    check_output(Path(settings.output))
    return {"read": Counter(), "rows_dropped": Counter(), "task": task}


def length_of(*texts: str) -> int:
    """In words, as the data serves any tokenizer."""
    return sum(len(words(text)) + 1 for text in texts)


def write_rows(
    rows: Sequence[Any],
    group: Callable[[Any], str],
    settings: WithDev,
    report: dict[str, Any],
) -> dict[str, Any]:
    held_out = _held_out(map(group, rows), min(settings.dev_rows, max(len(rows) // 5, 1)))
    train, dev = ([row for row in rows if (bare(group(row)) in held_out) == side] for side in (False, True))
    if not train:
        dropped = ", ".join(f"{count:,} {why}" for why, count in report["rows_dropped"].items()) or "nothing"
        raise InputError(f"{settings.output}: too few rows are left to train on (dropped: {dropped})")
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        for name, part in (("part-00000.parquet", train), (DEV, dev)):
            pq.write_table(to_table(part, type(part[0])), scratch / name)
        digest = hashlib.sha256(repr([train, dev]).encode()).hexdigest()
        write_report(scratch, settings, report | {"rows": len(train), "dev_rows": len(dev), "digest": digest})
    return read_report(settings.output)


def _held_out(groups: Iterable[str], rows: int) -> set[str]:
    sizes, chosen = Counter(map(bare, groups)), set()
    for name in sorted(sizes, key=lambda name: shuffling_key("dev" + name)):
        if rows > 0:
            chosen.add(name)
            rows -= sizes[name]
    return chosen
