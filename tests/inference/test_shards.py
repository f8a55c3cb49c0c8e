import codecs
import json
import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhupi.errors import InputError
from zhupi.formats import sections
from zhupi.formats.read import Reader
from zhupi.gec.records import Text
from zhupi.gec.spec import CORRECT, CorrectFiles
from zhupi.inference import worker
from zhupi.inference.journal import journal_for
from zhupi.inference.scan import Input, InputFile, Source, Split, read_split, store_rows
from zhupi.inference.shards import MAX_SHARD_BYTES, Job, JobRun, Sizing, plan_shards
from zhupi.inference.stage import Rejection
from zhupi.inference.worker import LocalExecutor, ShardWorker
from zhupi.steps.files import FileRows


def scanned(journal, path, **settings):
    source, file = FileRows(CORRECT, CorrectFiles(**settings), None), InputFile.find(str(path))
    rows = Input(source, journal)
    rows.add(file, *source.plan(file))
    rows.scan(LocalExecutor(journal))
    return rows


@given(
    st.lists(
        st.sampled_from(["春天", "功", "\n", "\n", "\r\n", "\r", "\ufeff", '{"text": "好"}', "好" * 30])
    ),
    st.sampled_from(["utf-8", "gb18030", "utf-16"]),
    st.sampled_from(["txt", "jsonl"]),
    st.integers(3, 40),
)
def test_sections_give_the_rows_and_line_numbers_of_the_whole(
    tmp_path_factory, pieces, encoding, format, size
):
    path = tmp_path_factory.mktemp("in") / f"in.{format}"
    path.write_bytes("".join(["\n", *pieces]).encode(encoding))
    with journal_for(None) as journal, pytest.MonkeyPatch.context() as patch:
        whole = scanned(journal, path, encoding=encoding)
        patch.setattr(sections, "SECTION_BYTES", size)
        cut = scanned(journal, path, encoding=encoding)
        rows = [row for split in cut.splits for row in read_split(journal, cut.source, split)]
    assert rows == list(Reader("text", encoding).read(str(path), format)) and cut.digest == whole.digest


def test_a_large_file_is_cut_and_stays_where_it_is(tmp_path):
    (tmp_path / "in.txt").write_bytes(codecs.BOM_UTF8 + ("好" * 99 + "\r\n").encode() * 6000)
    with journal_for(None) as journal:
        rows = scanned(journal, tmp_path / "in.txt")
        assert (len(rows.splits), rows.rows, rows.characters) == (4, 6000, 6000 * 99)
        assert journal.names() == ["journal.json"]
        with (tmp_path / "in.txt").open("a") as file:
            file.write("1\n")
        with pytest.raises(InputError, match="has changed during the run"):
            read_split(journal, rows.source, rows.splits[0])


def test_a_readers_warning_is_given_once(zhupi, tiny_model):
    Path("in.txt").write_text("1\t春天来了。\n", encoding="utf-8")
    assert zhupi("correct", "in.txt", "--model", tiny_model).err.count("read as plain text") == 1


def test_shards_are_bounded_in_text_and_bytes_and_shrink_towards_the_end():
    narrow, wide = (
        Split(rows=90_000, characters=1_800_000),
        Split(rows=100, characters=100, size=10 * MAX_SHARD_BYTES),
    )
    shards = plan_shards([wide, narrow], [range(90_100)], [], Sizing(8, 21_000))
    assert [shard.rows for shard in shards[:12]] == [10] * 10 + [1000] * 2 and shards[-2].rows < 70
    assert all(one.start + one.rows == other.start for one, other in pairwise(shards))


@dataclass(frozen=True)
class Marking:
    """Appends its name to each text, and tells `seen`."""

    input_type, output_type, batch_size, cost, device = Text, Text, 3, 1, "cpu"
    name: str
    seen: object

    def load(self):
        return lambda rows: [self.seen(self.name, row.text) or Text(row.text + self.name) for row in rows]


def as_json(start, rows, results):
    return json.dumps([result.text for result in results]).encode(), {}


@pytest.mark.parametrize("seconds_a_row", [60, 4, 1e-4])
def test_a_kill_loses_about_half_a_minute_however_slow_the_model(tmp_path, monkeypatch, seconds_a_row):
    rows, saved_at, stage = [], [0], Marking("a", lambda *row: rows.append(row))
    monkeypatch.setattr(Marking, "batch_size", 256)
    monkeypatch.setattr(worker, "time", type("Clock", (), {"monotonic": lambda: len(rows) * seconds_a_row}))
    monkeypatch.setattr(worker.Checkpoints, "save_chunk", lambda *_: saved_at.append(len(rows)))
    with journal_for(str(tmp_path / "out")) as journal:
        job = Job(Source(), [stage], "a", as_json, 1)
        list(JobRun(job, store_rows(journal, [Text("好")] * 500), journal).parts(LocalExecutor(journal)))
    at_stake = max(later - earlier for earlier, later in pairwise([*saved_at, 500]))
    assert at_stake == 1 or at_stake * seconds_a_row <= 25
    assert len(saved_at) == 1 or seconds_a_row > 1


@dataclass
class Shuffled:
    """Works like Ray Data: a worker for each stage, shards in any order, and any sizes."""

    journal: object
    random: Random

    def sizing(self, job):
        return Sizing(self.random.randint(1, 3), math.inf, self.random.randint(1, 20))

    def run(self, job, shards, advance):
        first, second = (ShardWorker(job, self.journal, index, index + 1) for index in (0, 1))
        return (second(first(shard)) for shard in self.random.sample(shards, len(shards)))


@given(st.lists(st.booleans(), max_size=50), st.integers(), st.lists(st.integers(0, 40), max_size=3))
def test_any_order_sizes_and_stops_give_each_row_once(tmp_path_factory, rejected, seed, stops):
    random, output, seen = Random(seed), str(tmp_path_factory.mktemp("run") / "out"), []

    def see(*row):
        if len(seen) >= stop_at:
            raise KeyboardInterrupt
        seen.append(row)

    def admit(row):
        return Rejection(row) if rejected[int(row.text)] else row

    job = Job(Source(), [Marking("a", see), Marking("b", see)], "same", as_json, 1, admit)
    for further in [*stops, 1000]:
        stop_at = len(seen) + further
        try:
            with journal_for(output) as journal:
                splits = store_rows(journal, [Text(str(n)) for n in range(len(rejected))])
                parts = JobRun(job, splits, journal).parts(Shuffled(journal, random))
                results = [text for part in parts for text in json.loads(journal.read(part.name))]
            break
        except KeyboardInterrupt:
            pass
    assert results == [str(n) + ("" if bad else "ab") for n, bad in enumerate(rejected)]
    # Each stop loses at most the batch in hand.
    assert len(seen) - 2 * rejected.count(False) <= 2 * len(stops)
