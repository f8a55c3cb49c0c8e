"""Facts for a corpus, computed once and kept as Parquet. A run that is stopped goes on."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.facts import FactSettings
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.relations import Preset
from zhupi.abduction.sentences import bare
from zhupi.abduction.source import StorySource, shuffling_key
from zhupi.errors import InputError, first_line
from zhupi.formats.arrow import schema_of, to_table
from zhupi.hub import STARTER, locate
from zhupi.journal import Journal, journal_for
from zhupi.mirror import local_copy
from zhupi.parcels import Parcel
from zhupi.places import inside, kind_of
from zhupi.progress import Progress, silent
from zhupi.stage import PoolSettings, Runner, batched
from zhupi.storage import claimed, replacing
from zhupi.training.prepared import fingerprint
from zhupi.versioned import read_versioned, write_json

FORMAT_VERSION = 1
FACTS_REPORT = "_facts.json"
_SHARD_STORIES = 32
_COLUMNS = ["obs1", "obs2", "facts"]


class StoredFactSettings(FactSettings, StorySource):
    output: str
    max_stories: int | None = Field(default=None, ge=1)
    pools: dict[str, PoolSettings] = Field(default_factory=dict)


def store_facts(
    settings: StoredFactSettings,
    runner: Callable[[int, Journal], AbstractContextManager[Runner]],
    progress: Progress = silent,
    output: str | None = None,
) -> dict[str, Any]:
    """Returns the report, with the stories that were left as `computed`: None if the folder was whole.

    `runner` is told about how many are left. `output` is the URI that the settings' folder is a copy of.
    """
    folder, dropped = Path(settings.output), Counter[str]()
    distinct = {story.key: Story(story.obs1, story.obs2) for story in settings.stories(Counter(), dropped)}
    order = sorted(distinct, key=lambda key: shuffling_key("\t".join(key)))[: settings.max_stories]
    shards = list(batched((distinct[key] for key in order), _SHARD_STORIES))
    stages = settings.fact_stages()
    report: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "inputs": _identity(settings),
        "relations": settings.relations or "gap",
        "stories": len(order),
        "rows_dropped": dropped,
    }
    with claimed(folder):
        _begin(folder, report)
        left = {n for n, shard in enumerate(shards) if not _is_whole(folder, n, len(shard))}
        if not left:
            return report | {"computed": None}
        with journal_for(inside(output or settings.output, "facts"), report["inputs"]) as journal:
            for number in sorted(set(range(len(shards))) - left):
                journal.adopt(stages, Parcel(number * _SHARD_STORIES, _stories_in(_shard(folder, number))))
            with (
                runner(len(left) * _SHARD_STORIES, journal) as run,
                closing(run(stages, chain.from_iterable(shards))) as results,
            ):
                for number, shard in enumerate(shards):
                    progress("Finding facts", max(number * _SHARD_STORIES, journal.resumed_rows), len(order))
                    table = to_table(list(islice(results, len(shard))), Story).select(_COLUMNS)
                    if number in left:
                        with replacing(_shard(folder, number)) as scratch:
                            pq.write_table(table, scratch)
    return report | {"computed": len(order) - journal.resumed_rows}


def read_facts(folder: str) -> tuple[Preset, dict[tuple[str, str], list[Fact]]]:
    copy = local_copy(folder)
    if not (copy / FACTS_REPORT).is_file():
        raise InputError(f"{folder}: holds no facts; run the `cogen.facts` step first")
    report = read_versioned(copy / FACTS_REPORT, FORMAT_VERSION)
    try:
        stories = _stories_in(copy)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{folder}: cannot be read ({first_line(error)}); run its step again") from None
    if len(stories) != report["stories"]:
        raise InputError(
            f"{folder}: has {len(stories):,} of its {report['stories']:,} stories; run its step again"
        )
    return report["relations"], {(bare(story.obs1), bare(story.obs2)): story.facts for story in stories}


def _stories_in(path: Path) -> list[Story]:
    rows = pq.read_table(path, columns=_COLUMNS, schema=schema_of(Story)).to_pylist()
    return [Story(row["obs1"], row["obs2"], facts=[Fact(**fact) for fact in row["facts"]]) for row in rows]


def _identity(settings: StoredFactSettings) -> str:
    """A model that is trained again under the same name gives other facts."""
    own = [
        name for name in (settings.comet, settings.selector) if name == STARTER or kind_of(name) == "folder"
    ]
    weights = [str(file) for name in own for file in sorted(locate(name, "comet").glob("*.safetensors"))]
    return fingerprint(
        settings.model_copy(update={"device": "auto", "pools": {}}), [*settings.inputs(), *weights]
    )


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
