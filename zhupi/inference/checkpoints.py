"""The finished work in a journal: each finished shard's output, and the results of a shard under way."""

import json
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.errors import DamagedFile
from zhupi.formats.arrow import from_dict, to_table
from zhupi.formats.parquet import from_bytes, to_bytes
from zhupi.inference.journal import Journal, checked_name
from zhupi.inference.stage import Stage

log = logging.getLogger(__name__)

_NAME = re.compile(r"(\w+)/(?:\d+/)?([\w-]+)\.(\d+)\.(\d+)(?:\.crc-\w+)?\.(parquet|json)")
"""Version 1 has no checksum in a name. Its Parquet pages have their own."""
_ROW = "_row"
"""The column with each result's row number. Version 1 lacks it, as its rows follow without a gap."""


class Part(NamedTuple):
    """The output of one finished shard."""

    start: int
    rows: int
    name: str
    """Its file in the journal."""
    notes: dict[str, Any]
    """What the job said about these rows, such as counts."""


class Chunk(NamedTuple):
    """One stage's results for some of the `rows` rows from `start` on."""

    start: int
    rows: int
    name: str
    stage: str


def check_files(journal: Journal, names: Sequence[str]) -> None:
    """Read these files of the journal, on any worker. Raises `DamagedFile` for one that has changed."""
    for name in names:
        journal.read(name)


@dataclass(frozen=True)
class Checkpoints:
    """One job's finished work. `identity` is a digest of all that decides its output."""

    journal: Journal
    identity: str

    @property
    def folder(self) -> str:
        """The subfolder of the journal that holds the work."""
        return self.identity[:32]

    def save_part(self, stage: str, start: int, rows: int, content: bytes, notes: dict[str, Any]) -> Part:
        """Store a shard's output, and then the marker that says that it is whole."""
        stem = f"{self.folder}/{stage}.{start}.{rows}"
        name = checked_name(stem, "part", content)
        marker = json.dumps({"part": name, "notes": notes}).encode()
        self.journal.write({name: content, checked_name(stem, "json", marker): marker})
        return Part(start, rows, name, notes)

    def save_chunk(self, stage: Stage[Any, Any], shard_start: int, results: Mapping[int, Any]) -> None:
        """Store a stage's results, by row number, for the shard that begins at `shard_start`."""
        table = to_table(list(results.values()), stage.output_type)
        content = to_bytes(table.append_column(_ROW, pa.array(list(results), pa.int64())))
        stem = f"{self.folder}/{shard_start}/{stage.name}.{min(results)}.{max(results) - min(results) + 1}"
        self.journal.write({checked_name(stem, "parquet", content): content})

    def read_chunk(self, chunk: Chunk, output_type: type) -> dict[int, Any]:
        """A chunk's results by row number. A damaged one has none, so that its rows are done again."""
        try:
            rows = from_bytes(self.journal.read(chunk.name)).to_pylist()
            results = {
                row.pop(_ROW, n): from_dict(row, output_type) for n, row in enumerate(rows, chunk.start)
            }
        except (OSError, ValueError, pa.ArrowException, DamagedFile):
            return {}
        # Version 1's checksums leave out the footer, which says how many rows there are.
        return results if chunk.start + chunk.rows - 1 in results else {}

    def chunks_of_shard(self, start: int) -> list[Chunk]:
        """What a worker stored of this shard before it died."""
        return self._among(self.journal.names(f"{self.folder}/{start}"), "parquet")

    def chunks(self) -> list[Chunk]:
        """Every stored chunk."""
        return self._among(self.journal.names(self.folder), "parquet")

    def parts(self, stage: str) -> list[Part]:
        """The whole parts that end in this stage, in order and without overlaps."""
        parts, end = [], 0
        for marker in sorted(self._among(self.journal.names(self.folder), "json")):
            if marker.stage == stage and marker.start >= end and (part := self._if_whole(marker)):
                parts.append(part)
                end = part.start + part.rows
        return parts

    def _if_whole(self, marker: Chunk) -> Part | None:
        try:
            found = json.loads(self.journal.read(marker.name))
            if self.journal.location(found["part"]).exists():
                self.journal.read(found["part"])
                return Part(marker.start, marker.rows, found["part"], found["notes"])
        except (OSError, ValueError, KeyError, DamagedFile):
            pass
        log.warning(
            "%s: the stored rows from %d on are damaged, and are redone", self.journal.output, marker.start
        )
        # A later run would warn again, as the new shards may be cut elsewhere.
        self.journal.delete(marker.name)
        return None

    @staticmethod
    def _among(names: Iterable[str], suffix: str) -> list[Chunk]:
        found = filter(None, map(_NAME.fullmatch, names))
        return [Chunk(int(name[3]), int(name[4]), name[0], name[2]) for name in found if name[5] == suffix]
