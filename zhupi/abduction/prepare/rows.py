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
from zhupi.training.prepared import DEV, Preparation, read_report, write_report

_GROUP_ROWS = 4096


class WithDev(Preparation):
    """The settings of a preparation that holds out some rows as a dev set."""

    dev_rows: int = Field(default=500, ge=1)
    """How many rows to hold out for choosing checkpoints, up to a fifth of all. The rows of one story or one
    head stay together."""


def new_report(task: str) -> dict[str, Any]:
    """Return an empty report for `task`."""
    return {"read": Counter(), "rows_dropped": Counter(), "task": task}


def length_of(*texts: str) -> int:
    """Return the length of `texts` in words, not in tokens, as prepared data serves any tokenizer."""
    return sum(len(words(text)) + 1 for text in texts)


def write_rows(
    rows: DiskTable[Any],
    group: Callable[[Any], str],
    settings: WithDev,
    report: dict[str, Any],
    sift: Callable[[list[Any]], list[Any]] = list,
) -> dict[str, Any]:
    """Write `rows` as a training file and a dev file, and return `report` with their counts.

    Rows for which `group` gives the same text go into the same file. `sift` says which of the held-out rows
    the dev file gets. Raises `InputError` if no row is left to train on.
    """
    held_out = _held_out(map(group, rows), min(settings.dev_rows, max(len(rows) // 5, 1)))
    if held_out.total() == len(rows):
        dropped = ", ".join(f"{count:,} {why}" for why, count in report["rows_dropped"].items()) or "nothing"
        raise InputError(f"{settings.output}: too few rows are left to train on (dropped: {dropped})")
    record_type, digest = type(next(iter(rows))), hashlib.sha256()
    training = (row for row in rows if bare(group(row)) not in held_out)
    dev = sift([row for row in rows if bare(group(row)) in held_out])
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        for name, part in (("part-00000.parquet", training), (DEV, dev)):
            digest.update(name.encode())
            with pq.ParquetWriter(scratch / name, schema_of(record_type)) as writer:
                for batch in batched(part, _GROUP_ROWS):
                    writer.write_table(to_table(batch, record_type))
                    digest.update("".join(map(repr, batch)).encode())
        counts = {"rows": len(rows) - held_out.total(), "dev_rows": len(dev), "digest": digest.hexdigest()}
        write_report(scratch, settings, report | counts)
    return read_report(settings.output)


def _held_out(groups: Iterable[str], rows: int) -> Counter[str]:
    """Return the first groups in shuffled order that together have `rows` rows, with their sizes."""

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
