"""Sentences with their edits, and the M2 file format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from zhupi.errors import InputError
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR

NOTHING = "-NONE-"


class M2Edit(NamedTuple):
    """One edit, which replaces the source's tokens from `start` up to `end`."""

    start: int
    end: int
    type: str
    replacement: str
    """Tokens joined by spaces."""

    def as_record(self) -> dict[str, int | str]:
        """Return the edit as a dict for JSON, with its replacement as plain text."""
        return self._asdict() | {"replacement": self.replacement.replace(NOTHING, "").replace(" ", "")}


NOOP = M2Edit(-1, -1, "noop", NOTHING)
NOT_ANNOTATED = M2Edit(-1, -1, "NA", NOTHING)


@dataclass
class Annotation:
    """One target, with the edits of each of its cheapest alignments."""

    target: Sequence[str] | None
    alignments: list[list[M2Edit]]

    @property
    def edits(self) -> list[M2Edit]:
        """The edits of all the alignments. One that several of them share is repeated."""
        return [edit for alignment in self.alignments for edit in alignment]

    def corrected(self, source: Sequence[str]) -> str | None:
        """Return the target, rebuilt from `source` and the edits if need be, or None if the edits overlap."""
        if self.target is not None:
            return "".join(self.target)
        if NOT_ANNOTATED in self.edits:
            return CANNOT_ANNOTATE
        pieces: list[str] = []
        position = 0
        for edit in sorted(set(self.edits) - {NOOP}):
            if edit.start < position:
                return None
            pieces += [*source[position : edit.start], *edit.replacement.replace(NOTHING, "").split()]
            position = edit.end
        return "".join([*pieces, *source[position:]])


@dataclass
class Sentence:
    """A source's tokens with each annotator's edits, and whether the search for alignments was cut off."""

    source: Sequence[str]
    annotations: dict[int, Annotation] = field(default_factory=dict)
    cut_off: bool = False

    @property
    def text(self) -> str:
        """The source as one string."""
        return "".join(self.source)

    @property
    def is_skipped(self) -> bool:
        """Whether its only annotation says that it cannot be annotated, so that it is not scored."""
        kinds = [{edit.type for edit in annotation.edits} for annotation in self.annotations.values()]
        return kinds == [{NOT_ANNOTATED.type}]

    def targets(self) -> list[str | None]:
        """Return each annotator's target, or None where its edits overlap. With no annotator, the source."""
        return [annotation.corrected(self.source) for annotation in self.annotations.values()] or [self.text]


def format_m2(sentence: Sentence) -> str:
    """Return the M2 block for `sentence`, with the blank line that ends it."""
    lines = ["S " + " ".join(sentence.source)]
    for annotator, annotation in sentence.annotations.items():
        for number, edits in enumerate(annotation.alignments):
            if edits in ([NOOP], [NOT_ANNOTATED]):
                lines.append(f"T{annotator} {NO_ERROR if edits == [NOOP] else CANNOT_ANNOTATE}")
            elif annotation.target is not None:
                lines.append(f"T{annotator}-A{number} " + " ".join(annotation.target))
            lines += [
                f"A {start} {end}|||{kind}|||{replacement}|||REQUIRED|||{NOTHING}|||{annotator}"
                for start, end, kind, replacement in edits
            ]
    return "\n".join(lines) + "\n\n"


def parse_m2(lines: Iterable[str], name: str) -> Iterator[Sentence]:
    """Yield the sentences in the `lines` of the M2 file `name`. Raises `InputError` for a bad line."""
    sentence = None
    targets: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        tag, _, rest = line.partition(" ")
        if tag == "S":
            if sentence:
                yield sentence
            sentence, targets = Sentence(rest.split()), {}
        elif sentence and tag.startswith("T"):
            label = tag[1:].partition("-")[0]
            targets[label] = rest.split()
            # Each further T line of an annotator begins another alignment.
            if label.isdecimal() and int(label) in sentence.annotations:
                sentence.annotations[int(label)].alignments.append([])
        elif sentence and tag == "A" and (parsed := _parse_edit(rest, len(sentence.source))):
            annotator, edit = parsed
            target = targets.get(str(annotator)) if edit.start >= 0 else None
            sentence.annotations.setdefault(annotator, Annotation(target, [[]])).alignments[-1].append(edit)
        elif line.strip():
            raise InputError(
                f"{name}, line {number}: not an S, T or A line that fits its sentence; mend the M2"
            )
    if sentence:
        yield sentence


def _parse_edit(text: str, length: int) -> tuple[int, M2Edit] | None:
    try:
        span, kind, rest = text.split("|||", 2)
        replacement, _, _, annotator = rest.rsplit("|||", 3)
        start, end = map(int, span.split())
        return (
            (int(annotator), M2Edit(start, end, kind, replacement)) if -1 <= start <= end <= length else None
        )
    except ValueError:
        return None
