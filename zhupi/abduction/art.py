"""Stories with their labels and references, to train on or to score against."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from zhupi.abduction.sentences import MAX_HYPOTHESES, bare
from zhupi.abduction.story_files import read_rows
from zhupi.errors import InputError
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, text_fault, value_in
from zhupi.formats.text import read_clean_lines
from zhupi.storage.location import Location


@dataclass(frozen=True)
class LabelledStory:
    """Two observations, with the hypotheses, the label and the references that their file gives."""

    id: str
    obs1: str
    obs2: str
    hyp1: str = ""
    hyp2: str = ""
    label: int | None = None
    references: tuple[str, ...] = ()
    """What really happened. In an αNLI row, that is the hypothesis that the label names."""

    @property
    def key(self) -> tuple[str, str]:
        """The observations' letters and digits, by which a story is matched across files."""
        return bare(self.obs1), bare(self.obs2)


def read_stories(location: str, encoding: str | None = None) -> list[LabelledStory]:
    """Return all the stories of the file at `location`. Raises `InputError` as `stream_stories` does."""
    return list(stream_stories(location, encoding))


def stream_stories(location: str, encoding: str | None = None) -> Iterator[LabelledStory]:
    """Yield the stories of a file of references or training data.

    αNLI's labels are read from a `label` field, or from NAME-labels.lst beside NAME.jsonl.

    Raises:
        InputError: Any row is bad, the file has no stories, or the labels are not one for each row.
    """
    beside, count = labels_beside(location), 0
    labels = read_labels(beside, encoding) if beside else []
    for count, row in enumerate(read_rows(Reader("obs1", encoding), location, ["obs1", "obs2"]), 1):
        given = {"label": labels[count - 1]} if count <= len(labels) else {}
        yield _labelled(replace(row, fields=row.fields | given))
    if not count:
        raise InputError(f"{location}: holds no stories")
    if beside and len(labels) != count:
        raise InputError(f"{beside}: has {len(labels):,} labels for the {count:,} rows of {location}")


def labels_beside(location: str) -> str | None:
    """Return the name of the NAME-labels.lst beside NAME.jsonl, or None if there is no such file."""
    beside = re.sub(r"\.jsonl(\.gz|\.bz2)?$", "-labels.lst", location)
    return beside if beside != location and Location(beside).kind() == "file" else None


def read_labels(location: str, encoding: str | None = None) -> list[int]:
    """Return the labels in a file that has one on each line. Raises `InputError` for a bad label."""
    lines = "\n".join(read_clean_lines(location, encoding)).rstrip().split("\n")
    return [as_label(line, f"{location}, line {number}") for number, line in enumerate(lines, 1)]


def as_label(value: Any, where: str) -> int:
    """Return `value` as a hypothesis's number, or raise an `InputError` that begins with `where`."""
    if not re.fullmatch(r"[1-9]\d?(\.0)?", str(value).strip()) or float(value) > MAX_HYPOTHESES:
        raise InputError(
            f"{where}: {str(value)[:40]!r} is not a label; a label is 1 or 2, or a later hypothesis's number"
        )
    return int(float(value))


def _labelled(row: Row) -> LabelledStory:
    def field(*names: str) -> Any:
        values = (value_in(row.fields, name) for name in names)
        return next((value for value in values if value not in (None, "")), None)

    def text(value: Any, name: str) -> str:
        if fault := row.error or text_fault(value, name, 1 << 20, "a story; shorten it"):
            raise InputError(f"{row.place}: {fault}")
        return value

    obs1, obs2 = (text(field(name), name) for name in ("obs1", "obs2"))
    hypotheses = [text(field(name) or "", name) for name in ("hyp1", "hyp2")]
    label = None if field("label") is None else as_label(field("label"), row.place)
    if label and label > 2 and field(f"hyp{label}") is None:
        raise InputError(f"{row.place}: its label is {label}, but it has no hyp{label}")
    references = _as_list(field("references", "reference")) or ([field(f"hyp{label}") or ""] if label else [])
    texts = tuple(filter(str.strip, (text(value, "a reference") for value in references)))
    return LabelledStory(
        str(field("story_id", "id") or ""), obs1, obs2, hypotheses[0], hypotheses[1], label, texts
    )


def _as_list(value: Any) -> list[Any]:
    """Return `value` as a list. A table's cell holds a list as JSON."""
    if isinstance(value, str) and value.startswith("["):
        try:
            return list(json.loads(value))
        except (ValueError, RecursionError):
            return [value]
    return [] if value is None else value if isinstance(value, list) else [value]
