"""Training data for COMET, the generator and the chooser, with the evaluation sets taken out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pydantic import Field

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.atomic import read_atomic
from zhupi.abduction.records import Fact
from zhupi.abduction.relations import RELATIONS
from zhupi.abduction.sentences import bare, words
from zhupi.abduction.source import StorySource, shuffling_key
from zhupi.abduction.stored_facts import FACTS_REPORT, read_facts
from zhupi.errors import InputError
from zhupi.formats.arrow import to_table
from zhupi.formats.locations import list_files
from zhupi.places import inside
from zhupi.storage import replacing, write_json
from zhupi.training.prepared import (
    DEV,
    FORMAT_VERSION,
    REPORT,
    Preparation,
    check_output,
    fingerprint,
    read_report,
)


class _Output(Preparation):
    dev_rows: int = Field(default=500, ge=1)
    """Held out to choose checkpoints on, by whole stories or heads. At most a fifth of the rows."""


class TupleSettings(_Output):
    corpora: tuple[str, ...] = Field(min_length=1)
    exclude: tuple[str, ...]
    """Files of tuples whose heads are not trained on."""
    relations: tuple[str, ...] = Field(default=tuple(RELATIONS), min_length=1)
    max_per_relation: int | None = Field(default=None, ge=1)

    def inputs(self) -> list[str]:
        return list_files([*self.corpora, *self.exclude])


class ExampleSettings(StorySource, _Output):
    facts: str | None = None
    """The output of a `cogen.facts` step. Stories that it lacks are trained on without facts."""

    def inputs(self) -> list[str]:
        return [*super().inputs(), *([inside(self.facts, FACTS_REPORT)] if self.facts else [])]


class GeneratorData(ExampleSettings):
    pass


class ChooserData(ExampleSettings):
    pass


@dataclass(frozen=True)
class TupleRow:
    head: str
    relation: str
    tail: str
    length: int


@dataclass(frozen=True)
class StoryRow:
    """For the generator, `hyp1` is the target and `hyp2` is empty."""

    obs1: str
    obs2: str
    hyp1: str
    hyp2: str
    label: int
    facts: list[Fact]
    length: int


def prepare(settings: TupleSettings | ExampleSettings) -> dict[str, Any]:
    """Write the rows and their report, and return the report."""
    check_output(Path(settings.output))
    report: dict[str, Any] = {"read": Counter(), "rows_dropped": Counter()}
    if isinstance(settings, TupleSettings):
        report["task"] = "comet"
        _write(_tuples(settings, report), lambda row: row.head, settings, report)
    else:
        report["task"] = "choose" if isinstance(settings, ChooserData) else "explain"
        _write(_examples(settings, report), lambda row: row.obs1, settings, report)
    return read_report(settings.output)


def _tuples(settings: TupleSettings, report: dict[str, Any]) -> list[TupleRow]:
    excluded = {bare(query.head) for file in list_files(settings.exclude) for query in read_atomic(file)}
    rows: dict[tuple[str, str, str], TupleRow] = {}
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
                "duplicate": key in rows,
            }
            if reason := next((reason for reason, applies in reasons.items() if applies), None):
                report["rows_dropped"][reason] += 1
            else:
                rows[key] = TupleRow(head, relation, tail.rstrip(". "), _length(head, tail) + 2)
    taken, kept = Counter[str](), []
    for key in sorted(rows, key=lambda key: shuffling_key("\t".join(key))):
        taken[key[1]] += 1
        if taken[key[1]] <= (settings.max_per_relation or len(rows)):
            kept.append(rows[key])
        else:
            report["rows_dropped"]["over max_per_relation"] += 1
    return kept


def _examples(settings: ExampleSettings, report: dict[str, Any]) -> list[StoryRow]:
    report["relations"], known = read_facts(settings.facts) if settings.facts else (None, {})
    rows: dict[tuple[str, ...], StoryRow] = {}
    for story in settings.stories(report["read"], report["rows_dropped"]):
        facts = known.get(story.key, [])
        examples = _as_choice(story) if report["task"] == "choose" else [(r, "", 1) for r in story.references]
        if not examples:
            report["rows_dropped"]["unlabelled"] += 1
        for first, second, label in examples:
            key = (*story.key, *sorted([bare(first), bare(second)]))
            report["rows_dropped"].update(["duplicate"] if key in rows else [])
            length = _length(story.obs1, story.obs2, max(first, second, key=len), *(f.text for f in facts))
            rows.setdefault(key, StoryRow(story.obs1, story.obs2, first, second, label, facts, length))
    report["rows_with_facts"] = sum(bool(row.facts) for row in rows.values())
    if settings.facts and rows and not report["rows_with_facts"]:
        raise InputError(
            f"{settings.facts}: has facts for none of these stories; make them from the same corpora"
        )
    return list(rows.values())


def _as_choice(story: LabelledStory) -> list[tuple[str, str, int]]:
    return [(story.hyp1, story.hyp2, story.label)] if story.label and story.hyp1 and story.hyp2 else []


def _length(*texts: str) -> int:
    """In words, as the data serves any tokenizer."""
    return sum(len(words(text)) + 1 for text in texts)


def _write(
    rows: Sequence[Any],
    group: Callable[[Any], str],
    settings: TupleSettings | ExampleSettings,
    report: dict[str, Any],
) -> None:
    held_out = _held_out(map(group, rows), min(settings.dev_rows, max(len(rows) // 5, 1)))
    train, dev = ([row for row in rows if (bare(group(row)) in held_out) == side] for side in (False, True))
    if not train:
        dropped = ", ".join(f"{count:,} {why}" for why, count in report["rows_dropped"].items()) or "nothing"
        raise InputError(f"{settings.output}: too few rows are left to train on (dropped: {dropped})")
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        for name, part in (("part-00000.parquet", train), (DEV, dev)):
            pq.write_table(to_table(part, type(part[0])), scratch / name)
        totals = {
            "rows": len(train),
            "dev_rows": len(dev),
            "inputs": fingerprint(settings, settings.inputs()),
        }
        digest = hashlib.sha256(repr([train, dev]).encode()).hexdigest()
        content = {"format_version": FORMAT_VERSION, **report, **totals, "digest": digest}
        write_json(scratch / REPORT, content | {"settings": settings.model_dump()})


def _held_out(groups: Iterable[str], rows: int) -> set[str]:
    sizes, chosen = Counter(map(bare, groups)), set()
    for name in sorted(sizes, key=lambda name: shuffling_key("dev" + name)):
        if rows > 0:
            chosen.add(name)
            rows -= sizes[name]
    return chosen
