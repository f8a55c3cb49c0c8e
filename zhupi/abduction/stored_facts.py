"""Facts for a corpus, computed once and kept as Parquet. A run that is stopped goes on."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.facts import FactSettings
from zhupi.abduction.prompts import Preset
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.source import StorySource, count_stories, shuffling_key, without_excluded
from zhupi.errors import InputError, first_line
from zhupi.formats.arrow import schema_of, to_table
from zhupi.formats.listing import list_files
from zhupi.formats.parquet import from_bytes, to_bytes
from zhupi.formats.rows import batched
from zhupi.inference.jobs import Executor, refuse_other_work, resume, run_job
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.scan import InputFile, Source, Split, find_files, store_rows
from zhupi.inference.shards import Job, Numbering, save_part, work_folder
from zhupi.inference.shuffle import HASH, count_partitions, shuffle
from zhupi.inference.stage import PoolSettings
from zhupi.migrations.journals import take_over_step
from zhupi.models.hub import STARTER, locate
from zhupi.steps.base import Context
from zhupi.storage.atomic import replacing
from zhupi.storage.cache import local_copy
from zhupi.storage.checksums import checksums_in, damaged_files
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import SHARD_NAME, Changes, Kind
from zhupi.storage.versioned import read_versioned, write_json

FORMAT_VERSION = 1
FACTS_REPORT = "_facts.json"
FACTS = Kind(
    "facts",
    "from a run of cogen.facts",
    changes=Changes.DAMAGE,
    files=rf"{SHARD_NAME}|{FACTS_REPORT}",
    progress=r"part-.*\.parquet",
)
_SHARDS = "part-*.parquet"
_SHARD_STORIES = 32
_RAY_FROM_STORIES = 500
_BYTES_A_STORY = 200
_SHARD_CHARACTERS = 4000
_KEYED = pa.schema({HASH: pa.uint64(), "key": pa.binary(), "obs1": pa.string(), "obs2": pa.string()})
_COLUMNS = ["obs1", "obs2", "facts"]


class StoredFactSettings(FactSettings, StorySource):
    """The settings of `cogen.facts`."""

    output: str
    max_stories: int | None = Field(default=None, ge=1)
    pools: dict[str, PoolSettings] = Field(default_factory=dict)

    def fingerprint(self) -> str:
        """Return a digest of the settings, the stories and local weights, which may be trained again."""
        own = [n for n in (self.comet, self.selector) if n == STARTER or Location(n).kind() == "folder"]
        weights = [str(file) for name in own for file in sorted(locate(name, "comet").glob("*.safetensors"))]
        settings = self.model_dump_json(exclude={"output", "device", "pools"}, exclude_defaults=True)
        return fingerprint(settings, [*self.inputs(), *weights], separator=b"")


def store_facts(settings: StoredFactSettings, context: Context, output: str | None = None) -> dict[str, Any]:
    """Find the facts of each distinct story, and write them. A stopped run goes on.

    Args:
        settings: The stories and the models. Its output is on this machine.
        context: The engine, and where progress goes.
        output: The URI that the output is a copy of, if it is one.

    Returns:
        The folder's report.

    Raises:
        InputError: A corpus cannot be read, or the folder holds another run's unfinished work.
    """
    folder = Path(settings.output)
    stages = settings.fact_stages()
    identity = settings.fingerprint()
    report: dict[str, Any] = {"format_version": FORMAT_VERSION, "relations": settings.relations or "gap"}
    most = min(settings.max_stories or _RAY_FROM_STORIES, _RAY_FROM_STORIES)
    is_large = sum(1 for _ in islice(settings.stories({}), most)) == _RAY_FROM_STORIES
    with (
        journal_for(str(Location(output or settings.output) / "facts")) as journal,
        context.engine.executor(journal, is_large, settings.pools, settings.device) as executor,
    ):
        refuse_other_work(journal, identity, context.overwrite)
        splits = _distinct_stories(settings, executor, report)
        write_json(folder / FACTS_REPORT, report)
        job = Job(Source(), stages, identity, _encode, _SHARD_CHARACTERS)
        take_over_step(journal, job, splits)
        if work_folder(identity) not in journal.work_folders():
            _adopt_written(folder, journal, job, Numbering(splits))
        resumed = resume(journal, job, splits, context.overwrite)
        parts = list(run_job(executor, journal, job, splits, resumed, "Finding facts", context.progress))
        _write_shards((from_bytes(journal.read(part.name)) for part in parts), folder)
        write_json(folder / FACTS_REPORT, report | {"checksums": checksums_in(folder, _SHARDS)})
    return report


def _distinct_stories(
    settings: StoredFactSettings, executor: Executor, report: dict[str, Any]
) -> list[Split]:
    """In the order of their hashes, which looks random and does not change when other stories come or go."""
    files = find_files(list_files(settings.corpora))
    removed = Counter[Any]()
    partitions = count_partitions(sum(file.size for file in files) // _BYTES_A_STORY)
    counts, stored = shuffle(executor, files, partial(_load, settings.excluded_marks()), _store, partitions)
    for file, (kept, dropped) in zip(files, counts, strict=True):
        removed += dropped
        count_stories(report, file.name, kept + dropped.total(), removed)
    splits = []
    left = settings.max_stories or sys.maxsize
    for split in chain.from_iterable(stored):
        if rows := min(split.rows, left):
            splits.append(replace(split, rows=rows, characters=split.characters * rows // split.rows))
            left -= rows
    report["stories"] = sum(split.rows for split in splits)
    return splits


def _load(marks: set[str], journal: Journal, file: InputFile) -> tuple[pa.Table, tuple[int, Counter[Any]]]:
    return journal.call(file.is_visible, _read_stories, marks, file)


def _read_stories(
    journal: Journal, marks: set[str], file: InputFile
) -> tuple[pa.Table, tuple[int, Counter[Any]]]:
    removed = Counter[Any]()
    tables = [_KEYED.empty_table()]
    for stories in batched(without_excluded(file.path, marks, removed), 4096):
        keys = [shuffling_key(*story.key) for story in stories]
        hashes = [int.from_bytes(key[:8]) for key in keys]
        tables.append(pa.table([hashes, keys, [s.obs1 for s in stories], [s.obs2 for s in stories]], _KEYED))
    table = pa.concat_tables(tables)
    return table, (len(table), removed)


def _store(journal: Journal, table: pa.Table) -> list[Split]:
    """Of stories that differ only in punctuation or case, the last is kept."""
    distinct = {row["key"]: Story(row["obs1"], row["obs2"]) for row in table.to_pylist()}
    return store_rows(journal, (distinct[key] for key in sorted(distinct)))


def _encode(start: int, rows: Sequence[Story], stories: Sequence[Story]) -> tuple[bytes, dict[str, Any]]:
    return to_bytes(to_table(stories, Story).select(_COLUMNS)), {}


def _adopt_written(folder: Path, journal: Journal, job: Job, numbering: Numbering) -> None:
    """Shards that are in the folder already need not be computed, even if their journal is gone."""
    for file in folder.glob(_SHARDS):
        start = int(file.stem.removeprefix("part-")) * _SHARD_STORIES
        with suppress(OSError, pa.ArrowException):
            stories = _stories_in(file)
            if start + len(stories) <= numbering.rows:
                shard = numbering.shard(start, start + len(stories))
                save_part(journal, job, shard, *_encode(start, stories, stories))


def _write_shards(tables: Iterable[pa.Table], folder: Path) -> None:
    stories = (row for table in tables for row in table.to_pylist())
    schema = pa.schema(map(schema_of(Story).field, _COLUMNS))
    for number, rows in enumerate(batched(stories, _SHARD_STORIES)):
        with replacing(folder / f"part-{number:05}.parquet") as scratch:
            pq.write_table(pa.Table.from_pylist(rows, schema), scratch, write_page_checksum=True)


def read_facts(folder: str) -> tuple[Preset, Iterator[Story]]:
    """Return the preset of relations that the facts in `folder` were made with, and their stories.

    Raises `InputError` if there are no facts, or while iterating if they are damaged or incomplete.
    """
    copy = local_copy(folder)
    if not (copy / FACTS_REPORT).is_file():
        raise InputError(f"{folder}: holds no facts; run the `cogen.facts` step first")
    report = read_versioned(copy / FACTS_REPORT, FORMAT_VERSION, remedy="run its step again")
    # What zhupi 0.1 stored has no checksums.
    if damaged := damaged_files(copy, report.get("checksums", {})):
        raise InputError(f"{folder}: its file {damaged[0]} is damaged or missing; run its step again")
    return report["relations"], _all_stories(copy, folder, report["stories"])


def _all_stories(folder: Path, name: str, expected: int) -> Iterator[Story]:
    found = 0
    for shard in sorted(folder.glob(_SHARDS)):
        try:
            stories = _stories_in(shard)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{name}: cannot be read ({first_line(error)}); run its step again") from None
        found += len(stories)
        yield from stories
    if found != expected:
        raise InputError(f"{name}: has {found:,} of its {expected:,} stories; run its step again")


def _stories_in(path: Path) -> list[Story]:
    rows = pq.read_table(
        path, columns=_COLUMNS, schema=schema_of(Story), page_checksum_verification=True
    ).to_pylist()
    return [Story(row["obs1"], row["obs2"], facts=[Fact(**fact) for fact in row["facts"]]) for row in rows]
