import codecs
import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhupi.errors import InputError
from zhupi.formats import sections
from zhupi.formats.read import Reader
from zhupi.gec.records import Text
from zhupi.gec.spec import CORRECT, CorrectFiles
from zhupi.inference.jobs import LocalExecutor, ShardWorker, resume, run_job
from zhupi.inference.journal import journal_for
from zhupi.inference.scan import Input, InputFile, Source, Split, read_split, store_rows
from zhupi.inference.shards import MAX_SHARD_BYTES, Job, Numbering
from zhupi.inference.stage import Rejection
from zhupi.steps.files import FileRows


def scanned(journal, path, **options):
    source, file = FileRows(CORRECT, CorrectFiles(**options), None), InputFile.find(str(path))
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


def test_shards_are_bounded_in_text_and_bytes_and_small_files_share_one():
    narrow = Split(rows=90_000, characters=1_800_000)
    wide = Split(rows=100, characters=100, size=10 * MAX_SHARD_BYTES)
    small = [Split(rows=7, characters=6993)] * 7
    shards = Numbering([wide, *small, narrow]).plan([], 21_000)
    assert [shard.rows for shard in shards] == [10] * 10 + [21, 21, 7] + [1000] * 90
    assert all(one.start + one.rows == other.start for one, other in pairwise(shards))


def test_a_files_shards_keep_their_digests_when_another_file_changes(tmp_path):
    def digests(first_text):
        (tmp_path / "a.txt").write_text(first_text, encoding="utf-8")
        with journal_for(None) as journal:
            splits = [split for name in "ab" for split in scanned(journal, tmp_path / f"{name}.txt").splits]
        return [shard.digest for shard in Numbering(splits).plan([], 60)]

    (tmp_path / "b.txt").write_text("春天来了。\n" * 30, encoding="utf-8")
    before = digests("你好。\n")
    after = digests("他跑的很快。\n你好。\n")
    assert len(set(before)) == 4 and before[0] != after[0] and before[1:] == after[1:]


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


@dataclass
class Shuffled:
    """Works like Ray Data: a worker for each stage, and shards in any order."""

    journal: object
    random: Random
    count: int

    def workers(self, job):
        return self.count

    def run(self, job, shards, advance):
        first, second = (ShardWorker(job, self.journal, index, index + 1) for index in (0, 1))
        return (second(first(shard)) for shard in self.random.sample(shards, len(shards)))


def test_a_small_input_gives_every_worker_a_shard():
    job = Job(Source(), [Marking(name, lambda *row: None) for name in "ab"], "same", as_json, 20_000)
    with journal_for(None) as journal:
        splits = store_rows(journal, [Text("好")] * 20)
        assert len(list(run_job(Shuffled(journal, Random(0), 32), journal, job, splits))) == 20


def test_a_pipe_gets_each_batch_before_the_next_is_begun():
    seen = []
    job = Job(Source(), [Marking("a", lambda *row: seen.append(row))], "same", as_json, 20_000)
    with journal_for(None) as journal:
        parts = run_job(LocalExecutor(journal), journal, job, store_rows(journal, [Text("好")] * 9))
        assert [len(seen) for _ in parts] == [3, 6, 9]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.booleans(), max_size=50), st.integers(), st.lists(st.integers(0, 40), max_size=3))
def test_any_stops_orders_and_workers_give_the_results_of_an_unbroken_run(
    tmp_path_factory, rejected, seed, stops
):
    random = Random(seed)
    output = str(tmp_path_factory.mktemp("run") / "out")
    texts = [Text(f"{number:02}") for number in range(len(rejected))]
    seen = []

    def see(*row):
        if len(seen) >= stop_at:
            raise KeyboardInterrupt
        seen.append(row)

    def admit(row):
        return Rejection(row) if rejected[int(row.text)] else row

    shard_rows = 5
    job = Job(Source(), [Marking("a", see), Marking("b", see)], "same", as_json, 3 * shard_rows, admit)
    for further in [*stops, 1000]:
        stop_at = len(seen) + further
        with suppress(KeyboardInterrupt), journal_for(output) as journal:
            splits = store_rows(journal, texts)
            executor = Shuffled(journal, random, random.randint(1, 6))
            parts = run_job(executor, journal, job, splits, resume(journal, job, splits, overwrite=False))
            results = [text for part in parts for text in json.loads(journal.read(part.name))]
            break
    assert results == [row.text + ("" if bad else "ab") for row, bad in zip(texts, rejected, strict=True)]
    # Each stop loses at most the shard in hand, in both stages.
    assert len(seen) - 2 * rejected.count(False) <= 2 * shard_rows * len(stops)
