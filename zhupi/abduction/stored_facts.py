"""Facts for a corpus, computed once and kept as Parquet. A run that is stopped goes on."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from itertools import islice, starmap
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.facts import FactSettings
from zhupi.abduction.prompts import Preset
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.source import StorySource, shuffling_key
from zhupi.errors import InputError, first_line
from zhupi.formats.arrow import schema_of, to_table
from zhupi.inference.chunks import Parcel
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.stage import PoolSettings, Runner
from zhupi.models.hub import STARTER, locate
from zhupi.progress import Progress, silent
from zhupi.steps.provenance import fingerprint
from zhupi.storage.atomic import claimed, replacing
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskTable
from zhupi.storage.versioned import read_versioned, write_json

FORMAT_VERSION = 1
FACTS_REPORT = "_facts.json"
_SHARD_STORIES = 32
_COLUMNS = ["obs1", "obs2", "facts"]


class StoredFactSettings(FactSettings, StorySource):
    output: str
    max_stories: int | None = Field(default=None, ge=1)
    pools: dict[str, PoolSettings] = Field(default_factory=dict)

    def fingerprint(self) -> str:
        """A digest of the settings, the stories and the weights, as a model may be trained again."""
        own = [n for n in (self.comet, self.selector) if n == STARTER or Location(n).kind() == "folder"]
        weights = [str(file) for name in own for file in sorted(locate(name, "comet").glob("*.safetensors"))]
        settings = self.model_dump_json(exclude={"output", "device", "pools"}, exclude_defaults=True)
        return fingerprint(settings, [*self.inputs(), *weights], separator=b"")


def store_facts(
    settings: StoredFactSettings,
    runner: Callable[[int, Journal], AbstractContextManager[Runner]],
    progress: Progress = silent,
    output: str | None = None,
) -> dict[str, Any]:
    """Returns the report, with the stories that were left as `computed`: None if the folder was whole.

    `runner` is told about how many are left. `output` is the URI that the settings' folder is a copy of.
    """
    folder, stages = Path(settings.output), settings.fact_stages()
    report: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "inputs": settings.fingerprint(),
        "relations": settings.relations or "gap",
    }
    with DiskTable[tuple[str, str]]() as distinct, ExitStack() as stack:
        for story in settings.stories(report):
            distinct.put(shuffling_key(*story.key), (story.obs1, story.obs2))
        report["stories"] = total = min(len(distinct), settings.max_stories or len(distinct))
        sizes = [min(_SHARD_STORIES, total - start) for start in range(0, total, _SHARD_STORIES)]
        stack.enter_context(claimed(folder))
        _begin(folder, report)
        left = {number for number, size in enumerate(sizes) if not _is_whole(folder, number, size)}
        if not left:
            return report | {"computed": None}
        place = str(Location(output or settings.output) / "facts")
        journal = stack.enter_context(journal_for(place, report["inputs"]))
        for number in sorted(set(range(len(sizes))) - left):
            journal.adopt(stages, Parcel(number * _SHARD_STORIES, _stories_in(_shard(folder, number))))
        run = stack.enter_context(runner(len(left) * _SHARD_STORIES, journal))
        results = stack.enter_context(closing(run(stages, starmap(Story, islice(distinct.by_key(), total)))))
        for number, size in enumerate(sizes):
            progress("Finding facts", max(number * _SHARD_STORIES, journal.resumed_rows), total)
            table = to_table(list(islice(results, size)), Story).select(_COLUMNS)
            if number in left:
                with replacing(_shard(folder, number)) as scratch:
                    pq.write_table(table, scratch)
    return report | {"computed": total - journal.resumed_rows}


def recorded_fingerprint(folder: str) -> str | None:
    """What stored facts were made from. None if they are absent, or lack some of their stories."""
    try:
        for _ in read_facts(folder)[1]:
            pass
    except InputError:
        return None
    return read_versioned(local_copy(folder) / FACTS_REPORT, FORMAT_VERSION).get("inputs")


def read_facts(folder: str) -> tuple[Preset, Iterator[Story]]:
    copy = local_copy(folder)
    if not (copy / FACTS_REPORT).is_file():
        raise InputError(f"{folder}: holds no facts; run the `cogen.facts` step first")
    report = read_versioned(copy / FACTS_REPORT, FORMAT_VERSION)
    return report["relations"], _all_stories(copy, folder, report["stories"])


def _all_stories(folder: Path, name: str, expected: int) -> Iterator[Story]:
    found = 0
    for shard in sorted(folder.glob("part-*.parquet")):
        try:
            stories = _stories_in(shard)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{name}: cannot be read ({first_line(error)}); run its step again") from None
        found += len(stories)
        yield from stories
    if found != expected:
        raise InputError(f"{name}: has {found:,} of its {expected:,} stories; run its step again")


def _stories_in(path: Path) -> list[Story]:
    rows = pq.read_table(path, columns=_COLUMNS, schema=schema_of(Story)).to_pylist()
    return [Story(row["obs1"], row["obs2"], facts=[Fact(**fact) for fact in row["facts"]]) for row in rows]


def _begin(folder: Path, report: dict[str, Any]) -> None:
    path = folder / FACTS_REPORT
    if path.exists() and any(folder.glob("part-*.parquet")):
        if read_versioned(path, FORMAT_VERSION).get("inputs") != report["inputs"]:
            raise InputError(
                f"{folder}: holds facts from other stories, models or settings; choose another output"
            )
    elif any(not file.name.startswith(".") and file != path for file in folder.iterdir()):
        raise InputError(f"{folder}: holds something other than facts; choose another output")
    write_json(path, report)


def _shard(folder: Path, number: int) -> Path:
    return folder / f"part-{number:05}.parquet"


def _is_whole(folder: Path, number: int, stories: int) -> bool:
    try:
        return len(_stories_in(_shard(folder, number))) == stories
    except (OSError, pa.ArrowException):
        return False
