"""COMET's training data: ATOMIC's tuples, without the heads that are scored on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from zhupi.abduction.atomic import read_atomic
from zhupi.abduction.prepare.rows import WithDev, length_of, new_report, write_rows
from zhupi.abduction.prompts import RELATIONS
from zhupi.abduction.sentences import bare
from zhupi.abduction.source import shuffling_key
from zhupi.formats.listing import list_files
from zhupi.settings import FilePattern
from zhupi.storage.temporary import DiskTable


class TupleSettings(WithDev):
    """The settings of `comet.prepare`."""

    corpora: tuple[FilePattern, ...] = Field(min_length=1)
    exclude: tuple[FilePattern, ...]
    """Files of tuples whose heads are not trained on."""
    relations: tuple[str, ...] = Field(default=tuple(RELATIONS), min_length=1)
    max_per_relation: int | None = Field(default=None, ge=1)

    def inputs(self) -> list[str]:
        """Return the files of the corpora and of the excluded tuples."""
        return list_files([*self.corpora, *self.exclude])


@dataclass(frozen=True)
class TupleRow:
    """One training example for COMET, with its length in words."""

    head: str
    relation: str
    tail: str
    length: int


def prepare_tuples(settings: TupleSettings) -> dict[str, Any]:
    """Write the training data without duplicates, and return its report.

    Raises `InputError` if a corpus is bad or too few rows are left.
    """
    report = new_report("comet")
    with DiskTable[TupleRow]() as distinct, DiskTable[TupleRow]() as kept:
        for key, row in _tuples(settings, report):
            if not distinct.add(key, row):
                report["rows_dropped"]["duplicate"] += 1
        taken = Counter[str]()
        for number, row in enumerate(distinct.by_key()):
            taken[row.relation] += 1
            if settings.max_per_relation and taken[row.relation] > settings.max_per_relation:
                report["rows_dropped"]["over max_per_relation"] += 1
            else:
                kept.add(number.to_bytes(8), row)
        return write_rows(kept, lambda row: row.head, settings, report)


def _tuples(settings: TupleSettings, report: dict[str, Any]) -> Iterator[tuple[bytes, TupleRow]]:
    excluded = {bare(query.head) for file in list_files(settings.exclude) for query in read_atomic(file)}
    for file in list_files(settings.corpora):
        for head, relation, tail in (
            (q.head, q.relation, tail) for q in read_atomic(file) for tail in q.tails
        ):
            report["read"][file] += 1
            key = bare(head), relation, bare(tail)
            reasons = {
                "other relation": relation not in settings.relations,
                "held-out head": key[0] in excluded,
                "no tail": key[2] in ("", "none"),
            }
            if reason := next((reason for reason, applies in reasons.items() if applies), None):
                report["rows_dropped"][reason] += 1
            else:
                row = TupleRow(head, relation, tail.rstrip(". "), length_of(head, tail) + 2)
                yield shuffling_key(*key), row
