"""Writing prepared rows, with some held out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.sentences import bare, words
from zhupi.abduction.source import shuffling_key
from zhupi.errors import InputError
from zhupi.formats.arrow import schema_of, to_table
from zhupi.formats.rows import batched
from zhupi.storage.atomic import replacing
from zhupi.storage.temporary import DiskTable
from zhupi.training.prepared import DEV, Preparation, check_output, read_report, write_report

_GROUP_ROWS = 4096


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
    rows: DiskTable[Any],
    group: Callable[[Any], str],
    settings: WithDev,
    report: dict[str, Any],
) -> dict[str, Any]:
    held_out = _held_out(map(group, rows), min(settings.dev_rows, max(len(rows) // 5, 1)))
    if not (dev_rows := held_out.total()) < len(rows):
        dropped = ", ".join(f"{count:,} {why}" for why, count in report["rows_dropped"].items()) or "nothing"
        raise InputError(f"{settings.output}: too few rows are left to train on (dropped: {dropped})")
    record_type, digest = type(next(iter(rows))), hashlib.sha256()
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        for name, is_dev in (("part-00000.parquet", False), (DEV, True)):
            digest.update(name.encode())
            part = (row for row in rows if (bare(group(row)) in held_out) == is_dev)
            with pq.ParquetWriter(scratch / name, schema_of(record_type)) as writer:
                for batch in batched(part, _GROUP_ROWS):
                    writer.write_table(to_table(batch, record_type))
                    digest.update("".join(map(repr, batch)).encode())
        counts = {"rows": len(rows) - dev_rows, "dev_rows": dev_rows, "digest": digest.hexdigest()}
        write_report(scratch, settings, report | counts)
    return read_report(settings.output)


def _held_out(groups: Iterable[str], rows: int) -> Counter[str]:
    """The first groups in shuffled order, with their sizes. No more than `rows` of them can be needed."""

    def first(sizes: Counter[str]) -> list[tuple[str, int]]:
        return sorted(sizes.items(), key=lambda item: shuffling_key("dev" + item[0]))[:rows]

    sizes, chosen = Counter[str](), Counter[str]()
    for name in map(bare, groups):
        sizes[name] += 1
        if len(sizes) > 2 * rows:
            sizes = Counter(dict(first(sizes)))
    for name, size in first(sizes):
        if chosen.total() < rows:
            chosen[name] = size
    return chosen
