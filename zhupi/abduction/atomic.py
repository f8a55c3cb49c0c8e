"""Reading ATOMIC's tuples: the 2019 and 2020 releases, tables with a header, and COMET's outputs."""

import csv
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from zhupi.abduction.sentences import tidy
from zhupi.errors import InputError
from zhupi.formats.text import read_clean_lines

_HEADERS = (("input_text", "prefix", "target_text"), ("head", "relation", "tail"))


class Query(NamedTuple):
    """A head event and a relation, with the tails that ATOMIC gives for them."""

    head: str
    relation: str
    tails: Sequence[str]
    generations: Sequence[str] = ()
    """Another COMET's answers, the likeliest first."""


def read_atomic(location: str) -> Iterator[Query]:
    """Yield the queries in a file, whose first line shows which layout it has.

    Raises `InputError` if the file is empty or a line is not a tuple.
    """
    lines = ((n, line) for n, line in enumerate(read_clean_lines(location), 1) if line.strip())
    number, first = next(lines, (0, ""))
    if not first:
        raise InputError(f"{location}: is empty")
    names = first.split("\t")
    header = next((header for header in _HEADERS if set(header) <= set(names)), None)
    is_wide = first.startswith("event,")
    for number_of_line, line in lines if header or is_wide else chain([(number, first)], lines):
        try:
            if is_wide:
                yield from _wide(first, line)
            elif first.startswith("{"):
                yield _record(json.loads(line))
            else:
                cells = line.split("\t")
                head, relation, tail = [cells[names.index(name)] for name in header] if header else cells
                yield Query(tidy(head), relation.strip(), [tidy(tail)])
        except (ValueError, LookupError, TypeError, AttributeError, csv.Error):
            raise InputError(
                f"{location}, line {number_of_line}: not an ATOMIC tuple; write head<TAB>relation<TAB>tail"
            ) from None


def _record(record: Any) -> Query:
    tails, generations = record["tails"], record.get("generations", [])
    if not isinstance(tails, list) or not isinstance(generations, list):
        raise TypeError
    return Query(
        tidy(record["head"]), record["relation"].strip(), [*map(tidy, tails)], [*map(tidy, generations)]
    )


def _wide(header: str, line: str) -> Iterator[Query]:
    """Yield the queries in one line of the 2019 CSV, which has a JSON list of tails for each relation."""
    names, cells = csv.reader([header, line])
    for name, cell in zip(names, cells, strict=True):
        if name[1:2].isupper():
            yield Query(tidy(cells[0]), name, [*map(tidy, json.loads(cell))])
