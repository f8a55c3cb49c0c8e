"""The error analysis as one HTML page, which loads nothing."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, get_args

from zhupi.formats.templates import html_templates, script_digest
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.feedback.explanations import explanation
from zhupi.gec.records import Category
from zhupi.gec.scoring.analysis import (
    Attempt,
    Confusion,
    RowAnalysis,
    analyse,
    count_confusions,
    counts_in,
    tally,
    texts_of,
)
from zhupi.gec.scoring.compare import EDIT_TYPES, Mode, keys_of
from zhupi.gec.scoring.m2 import NOOP, Annotation, M2Edit
from zhupi.gec.scoring.report import Scored

MAX_SENTENCE_BYTES = 10_000_000
"""The room for sentences in a page. Its tables count every row, however many there are."""
_CONFUSIONS_OF_A_KIND = 15
_EXAMPLES_OF_A_FILTER = 10


class Files(NamedTuple):
    """The names of the files that were scored."""

    references: str
    predictions: str
    other: str | None


class _Piece(NamedTuple):
    """Unchanged text, and then an edit with its outcome, or nothing."""

    text: str
    original: str = ""
    replacement: str = ""
    outcome: str = ""


def render_page(scored: Scored, summary: Mapping[str, Any], mode: Mode, files: Files) -> str:
    """Return the page for a system's score. `summary` is what `scored.report` gave."""
    rows = analyse(scored, mode)
    common = _commonest(count_confusions(rows))
    numbers = {confusion: n for n, confusion in enumerate(c for kind in common.values() for c, _ in kind)}
    names = {
        "category": {category: explanation(category, "en").name for category in get_args(Category)},
        "type": {kind: name.replace("_", " ").capitalize() for kind, name in EDIT_TYPES.items()},
    }
    environment = html_templates("zhupi.gec.scoring")
    environment.globals.update(
        names=names, numbers=numbers, counts_in=counts_in, marked=partial(_marked, mode)
    )
    parts: Any = environment.get_template("parts.html").module
    script = environment.get_template("report.js").render()
    page = environment.get_template("report.html").render(
        summary=summary,
        files=files,
        counts_sentences=mode is Mode.SENTENCE,
        tables={
            "category": tally(rows, lambda finding: finding.category),
            "type": tally(rows, lambda finding: finding.edit.type),
        },
        total=tally(rows, lambda finding: "all").get("all", Counter()),
        confusions=common,
        rows_with_edits=len(rows),
        sentences=_that_fit(rows, parts.sentence, numbers),
        script=script,
        script_digest=script_digest(script),
    )
    return without_bad_bytes(page)


def _commonest(counts: Counter[Confusion]) -> dict[str, list[tuple[Confusion, int]]]:
    ranked = counts.most_common()
    return {
        kind: [pair for pair in ranked if pair[0].kind == kind][:_CONFUSIONS_OF_A_KIND]
        for kind in ("fp", "fn", "instead")
    }


def _that_fit(
    rows: Sequence[RowAnalysis], render: Callable[[RowAnalysis], str], listed: Mapping[Confusion, int]
) -> list[str]:
    """Render the rows, or a random sample that fills the page's room and has examples for every filter."""
    examples, first, rest = Counter[Hashable](), [], []
    for row in random.Random(0).sample(rows, len(rows)):
        filters: set[Hashable] = {
            (f.outcome, group) for f in row.findings for group in (f.category, f.edit.type)
        }
        filters.update(c for finding in row.findings for c in row.confusions(finding) if c in listed)
        if any(examples[name] < _EXAMPLES_OF_A_FILTER for name in filters):
            examples.update(filters)
            first.append(row)
        else:
            rest.append(row)
    rendered, room = {}, MAX_SENTENCE_BYTES
    for row in first + rest:
        html = render(row)
        if (room := room - len(html.encode(errors="replace"))) < 0:
            break
        rendered[row.number] = html
    return [rendered[number] for number in sorted(rendered)]


def _marked(
    mode: Mode, source: Sequence[str], annotation: Annotation | None, attempt: Attempt
) -> Iterator[_Piece]:
    """Yield `source` with the edits of a prediction or a reference, in its best-matching alignment."""

    def outcome_of(edit: M2Edit) -> str:
        outcomes = [attempt.outcomes[key][0] for key in keys_of(edit, mode) if key in attempt.outcomes]
        return next((outcome for outcome in outcomes if outcome != "tp"), "tp" if outcomes else "")

    alignments = annotation.alignments if annotation else [[]]
    edits = max(alignments, key=lambda edits: sum(outcome_of(edit) == "tp" for edit in edits))
    position = 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
        # An M2 file without T lines may mix the edits of several alignments.
        if edit.type != NOOP.type and not 0 <= edit.start < position:
            before = "".join(source[position : max(edit.start, 0)])
            yield _Piece(before, *texts_of(source, edit), outcome_of(edit))
            position = max(edit.end, 0)
    yield _Piece("".join(source[position:]))
