"""Sentences with their edits, and the M2 file format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from zhupi.errors import InputError
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR

NOTHING = "-NONE-"


class M2Edit(NamedTuple):
    start: int
    end: int
    type: str
    replacement: str
    """Tokens joined by spaces."""

    def as_record(self) -> dict[str, int | str]:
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
        return [edit for alignment in self.alignments for edit in alignment]

    def corrected(self, source: Sequence[str]) -> str | None:
        """The target, rebuilt from the edits if need be. None where they overlap."""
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
    source: Sequence[str]
    annotations: dict[int, Annotation] = field(default_factory=dict)
    cut_off: bool = False

    @property
    def text(self) -> str:
        return "".join(self.source)

    @property
    def is_skipped(self) -> bool:
        kinds = [{edit.type for edit in annotation.edits} for annotation in self.annotations.values()]
        return kinds == [{NOT_ANNOTATED.type}]


def format_m2(sentence: Sentence) -> str:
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
    sentence = None
    targets: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        tag, _, rest = line.partition(" ")
        if tag == "S":
            if sentence:
                yield sentence
            sentence, targets = Sentence(rest.split()), {}
        elif sentence and tag.startswith("T"):
            targets[tag[1:].partition("-")[0]] = rest.split()
        elif sentence and tag == "A" and (parsed := _parse_edit(rest, len(sentence.source))):
            annotator, edit = parsed
            target = targets.get(str(annotator)) if edit.start >= 0 else None
            sentence.annotations.setdefault(annotator, Annotation(target, [[]])).alignments[0].append(edit)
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
