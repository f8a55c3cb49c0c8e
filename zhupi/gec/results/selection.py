"""`zhupi apply`: results again, with only some of their edits."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import get_args

from zhupi.errors import InputError
from zhupi.formats.text import read_clean_lines
from zhupi.gec.records import Category, Edit, apply_edits
from zhupi.gec.results.moves import in_units
from zhupi.gec.results.read import Result
from zhupi.progress import Progress, counted, silent
from zhupi.settings import suggest

log = logging.getLogger(__name__)

Wording = tuple[str, str]
"""What an edit removes and what it writes, without the spaces of a segmented text."""
_ROWS_A_REPORT = 4096
_HEADER = ("original", "replacement")


def read_rejected(files: Iterable[str], encoding: str | None = None) -> dict[Wording, str]:
    """Returns the edits that the files list, each with its place. Raises `InputError` for a bad line."""
    rejected = {}
    for file in files:
        for number, line in enumerate(read_clean_lines(file, encoding), 1):
            cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
            if not any(cells) or tuple(cell.lower() for cell in cells[:2]) == _HEADER:
                continue
            if len(cells) < 2:
                raise InputError(
                    f"{file}, line {number}: has no tab; write original<TAB>replacement, "
                    "with one side empty for an insertion or a deletion"
                )
            rejected[cells[0], cells[1]] = f"{file}, line {number}"
    return rejected


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell that holds a comma or a quotation mark."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


@dataclass
class Selection:
    """Which edits to keep. It counts what it has seen, and why it dropped each edit.

    Raises:
        InputError: If a category is unknown.
    """

    min_confidence: float = 0
    categories: Collection[str] = ()
    """If any is given, the others are dropped."""
    rejected: dict[Wording, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known = get_args(Category)
        for category in self.categories:
            if category not in known:
                raise InputError(f"{category!r} is not a category; {suggest(category, known)}")
        self._rows = 0
        self._kept = 0
        self._dropped = Counter[str]()
        self._unmatched = dict(self.rejected)

    def applied_to(self, results: Iterable[Result], progress: Progress = silent) -> Iterator[Result]:
        """Yields the results with only the edits that are kept."""
        for result in results:
            self._rows += 1
            if self._rows % _ROWS_A_REPORT == 0:
                progress("Applying", self._rows, None)
            edits = self._keep(result.correction.edits)
            self._kept += len(edits)
            if len(edits) == len(result.correction.edits):
                yield result
            else:
                corrected = apply_edits(result.text, edits)
                yield result._replace(correction=replace(result.correction, corrected=corrected, edits=edits))

    def warn_of_unmatched(self) -> None:
        """Warns of the rejected edits that no row had, as they may be mistyped."""
        for (original, replacement), place in list(self._unmatched.items())[:1]:
            log.warning(
                "%s of the list matched no edit, such as %r to %r (%s); write an edit as the report shows it",
                *(counted(len(self._unmatched), "line"), original, replacement, place),
            )

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self._dropped.most_common())
        kept = f"{counted(self._rows, 'row')}, {counted(self._kept, 'edit')} kept"
        return f"{kept}, {self._dropped.total():,} taken back" + (reasons and f" ({reasons})")

    def _keep(self, edits: list[Edit]) -> list[Edit]:
        reasons = {id(edit): reason for edit in edits if (reason := self._reason_to_drop(edit))}
        if not reasons:
            return edits
        for unit in in_units(edits):
            if any(id(edit) in reasons for edit in unit):
                for edit in unit:
                    reasons.setdefault(id(edit), "with the rest of a move")
        self._dropped.update(reasons.values())
        return [edit for edit in edits if id(edit) not in reasons]

    def _reason_to_drop(self, edit: Edit) -> str | None:
        wording = edit.original.strip(), edit.replacement.strip()
        if wording in self.rejected:
            self._unmatched.pop(wording, None)
            return "rejected"
        if edit.confidence < self.min_confidence:
            return "under the confidence"
        if self.categories and edit.category not in self.categories:
            return "of other categories"
        return None
