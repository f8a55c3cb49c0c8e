"""`zhupi report`: counting what a run of `correct` changed, and drawing examples of it.

The results are read once. Each edit's wording stays in memory, and the rows wait in a temporary file until it
is known which of them are examples.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from zhupi.gec.records import Edit
from zhupi.gec.results.read import COUNTED, edits_in
from zhupi.progress import Progress, silent
from zhupi.storage.temporary import temporary_folder

FORMAT_VERSION = 1
COMMONEST = 300
CONTEXTS = 5
SAMPLE = 200
LISTED_ROWS = 50
"""How many skipped rows are shown, and how many rejected ones."""
_REACH = 16
_BANDS = 10
_ROW_COUNTS = ("rows", "characters", "changed_rows", "edits", "skipped_rows", "rejected_rows")
_EDITS = pa.schema(
    [
        ("original", pa.string()),
        ("replacement", pa.string()),
        ("category", pa.string()),
        ("confidence", pa.float64()),
    ]
)


class Piece(NamedTuple):
    """Unchanged text, and then an edit or nothing."""

    text: str
    original: str = ""
    replacement: str = ""
    is_subject: bool = False
    """Whether this is the edit that the context is shown for."""


@dataclass(frozen=True)
class Example:
    """An edit among the text around it."""

    place: dict[str, Any]
    edit: Edit
    pieces: list[Piece]

    def figures(self) -> dict[str, Any]:
        """Returns the example fit for JSON, with the text before and after all the edits in view."""
        before = "".join(piece.text + piece.original for piece in self.pieces)
        after = "".join(piece.text + piece.replacement for piece in self.pieces)
        return self.place | vars(self.edit) | {"before": before, "after": after}


def audit(tables: Iterable[pa.Table], seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """Returns the figures of the results in `read_tables`, with `Example`s that `seed` draws."""
    files: dict[str | None, Counter[str]] = defaultdict(Counter)
    left_alone = {"skipped": _LeftAlone("skipped"), "rejected": _LeftAlone("error")}
    found = [_EDITS.empty_table()]
    rows = 0
    with temporary_folder() as folder:
        with pa.ipc.new_stream(str(folder / "changed"), COUNTED) as changed:
            for table in tables:
                _count_by_file(table, files)
                for kind in left_alone.values():
                    kind.add(table)
                found.append(_edits_of(table))
                changed.write_table(table.filter(pc.greater(pc.list_value_length(table["edits"]), 0)))
                rows += len(table)
                progress("Reading", rows, None)
        edits = pa.concat_tables(found)
        wordings = _Wordings(edits)
        random = np.random.default_rng(seed)
        contexts = [_draw(random, numbers, CONTEXTS) for numbers in wordings.commonest]
        sample = random.choice(len(edits), min(len(edits), SAMPLE), replace=False).tolist()
        examples = dict(_examples(folder / "changed", {*sample, *(n for own in contexts for n in own)}))
    return {
        "format_version": FORMAT_VERSION,
        **{name: sum(counts[name] for counts in files.values()) for name in _ROW_COUNTS},
        "distinct_edits": len(wordings.counts),
        "by_category": _by_category(edits),
        "by_confidence": _by_confidence(edits["confidence"].to_numpy()),
        "by_file": [{"source_file": name, **counts} for name, counts in files.items() if name is not None],
        "commonest": [
            _wording(edits.take(numbers)) | {"contexts": [examples[number] for number in own]}
            for numbers, own in zip(wordings.commonest, contexts, strict=True)
        ],
        "sample": [{"count": wordings.count_of(number), "context": examples[number]} for number in sample],
        **{name: kind.figures() for name, kind in left_alone.items()},
    }


class _Wordings:
    """The edits, grouped by what they remove and write."""

    def __init__(self, edits: pa.Table) -> None:
        joined = pc.binary_join_element_wise(edits["original"], edits["replacement"], "\t")
        self._ids = pc.dictionary_encode(joined.combine_chunks()).indices.to_numpy()
        self.counts = np.bincount(self._ids)
        ranked = np.argsort(-self.counts, kind="stable")[:COMMONEST]
        self.commonest = [np.flatnonzero(self._ids == wording) for wording in ranked]
        """For each of the commonest wordings, the numbers of its edits."""

    def count_of(self, edit: int) -> int:
        return int(self.counts[self._ids[edit]])


class _LeftAlone:
    """The rows in which a column gives a reason."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._reasons = Counter[str]()
        self._rows: list[dict[str, Any]] = []

    def add(self, table: pa.Table) -> None:
        table = table.filter(pc.is_valid(table[self._column]))
        # Messages that differ only in a number or a parser's remark are one reason.
        reasons = pc.replace_substring_regex(table[self._column], r"has [\d,]+ characters, ", "is ")
        self._reasons.update(
            pc.replace_substring_regex(reasons, r" \(.*|, at the sentence .*", "").to_pylist()
        )
        for row in table.slice(0, LISTED_ROWS - len(self._rows)).to_pylist():
            self._rows.append(
                _place(row) | {"reason": row[self._column], "text": _shortened(row["corrected"])}
            )

    def figures(self) -> dict[str, Any]:
        return {"by_reason": dict(self._reasons.most_common(LISTED_ROWS)), "first_rows": self._rows}


def _count_by_file(table: pa.Table, files: dict[str | None, Counter[str]]) -> None:
    edits = pc.list_value_length(table["edits"])
    columns = {
        "rows": np.ones(len(table), np.int64),
        "characters": pc.utf8_length(table["corrected"]),
        "changed_rows": pc.greater(edits, 0),
        "edits": edits,
        "skipped_rows": pc.is_valid(table["skipped"]),
        "rejected_rows": pc.is_valid(table["error"]),
    }
    grouped = pa.table({"file": table["source_file"], **columns}).group_by("file", use_threads=False)
    for sums in grouped.aggregate([(name, "sum") for name in columns]).to_pylist():
        files[sums["file"]].update({name: sums[f"{name}_sum"] for name in columns})


def _edits_of(table: pa.Table) -> pa.Table:
    edits = table["edits"].combine_chunks().flatten()
    columns = [
        pc.utf8_trim_whitespace(edits.field("original")),
        pc.utf8_trim_whitespace(edits.field("replacement")),
        pc.fill_null(edits.field("category"), "other"),
        edits.field("confidence"),
    ]
    return pa.Table.from_arrays(columns, schema=_EDITS)


def _by_category(edits: pa.Table) -> list[dict[str, Any]]:
    grouped = edits.group_by("category", use_threads=False)
    table = grouped.aggregate([([], "count_all"), ("confidence", "mean")])
    return [
        {
            "category": row["category"],
            "count": row["count_all"],
            "confidence": round(row["confidence_mean"], 4),
        }
        for row in table.sort_by([("count_all", "descending")]).to_pylist()
    ]


def _by_confidence(confidences: NDArray[np.float64]) -> list[dict[str, Any]]:
    """A band includes its lower end, as `--min-confidence` does. Certain edits have a band of their own."""
    ends = np.arange(_BANDS + 1) / _BANDS
    counts = np.bincount(ends[1:].searchsorted(confidences, "right"), minlength=len(ends)).tolist()
    return [{"from": end, "count": count} for end, count in zip(ends.tolist(), counts, strict=True)]


def _wording(edits: pa.Table) -> dict[str, Any]:
    categories = pc.value_counts(edits["category"]).to_pylist()
    return {
        "original": edits["original"][0].as_py(),
        "replacement": edits["replacement"][0].as_py(),
        "count": len(edits),
        "category": max(categories, key=lambda category: category["counts"])["values"],
        "confidence": round(pc.mean(edits["confidence"]).as_py(), 4),
    }


def _draw(random: np.random.Generator, numbers: NDArray[np.intp], count: int) -> list[int]:
    return random.choice(numbers, min(len(numbers), count), replace=False).tolist()


def _examples(file: Path, numbers: set[int]) -> Iterator[tuple[int, Example]]:
    """Yields the edits with these numbers, which count through all the rows."""
    wanted = np.array(sorted(numbers), np.int64)
    first = 0
    with pa.OSFile(str(file)) as stream:
        for batch in pa.ipc.open_stream(stream):
            starts = first + np.cumsum([0, *pc.list_value_length(batch["edits"]).to_numpy()])
            position = row = None
            for number in wanted[(wanted >= first) & (wanted < starts[-1])].tolist():
                found = int(starts.searchsorted(number, "right")) - 1
                if found != position:
                    position = found
                    (row,) = batch.slice(found, 1).to_pylist()
                    edits = edits_in(row["edits"])
                assert row
                own = number - int(starts[found])
                yield number, Example(_place(row), edits[own], _context(row["corrected"], edits, own))
            first = int(starts[-1])


def _context(corrected: str, edits: Sequence[Edit], subject: int) -> list[Piece]:
    """The edit with the text around it, and the other edits that lie there."""
    starts = []
    shift = 0
    for edit in edits:
        starts.append(edit.start + shift)
        shift += len(edit.replacement) - len(edit.original)
    position = max(starts[subject] - _REACH, 0)
    end = starts[subject] + len(edits[subject].replacement) + _REACH
    pieces = [Piece("…")] if position else []
    for number, (edit, start) in enumerate(zip(edits, starts, strict=True)):
        if position <= start <= end:
            pieces.append(
                Piece(corrected[position:start], edit.original, edit.replacement, number == subject)
            )
            position = start + len(edit.replacement)
    end = max(end, position)
    return [*pieces, Piece(corrected[position:end] + ("…" if end < len(corrected) else ""))]


def _place(row: dict[str, Any]) -> dict[str, Any]:
    return {name: row[name] for name in ("row", "source_file", "source_row")}


def _shortened(text: str) -> str:
    return text if len(text) <= 3 * _REACH else text[: 3 * _REACH] + "…"
