"""The textbook rules, as rules.yaml and words.yaml give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from zhupi.gec.correct.textbook.patterns import Classes, Pattern, Span, Subject
from zhupi.gec.records import Category

_ARROW = "→"
_MAX_SENTENCE = 400
"""A longer run without a final mark is no learner's sentence, and has no findings."""
_PART = re.compile(r"[1-9]")


@dataclass(frozen=True)
class Rule:
    """One grammar point, and the errors against it that can be told for sure.

    Attributes:
        id: What an edit's `rule` holds.
        category: The category of the rule's edits.
        name: The grammar point, under `zh` and `en`.
        explanation: What to tell the student, under `zh` and `en`.
        patterns: Each has what to find, an arrow, and what to write for its bracketed parts.
        mends: Wrong sentences, each with what the rule makes of it.
        leaves: Right sentences that look like the error.
    """

    id: str
    category: Category
    name: dict[str, str]
    explanation: dict[str, str]
    patterns: list[str]
    mends: dict[str, str]
    leaves: list[str]

    @property
    def example(self) -> tuple[str, str]:
        """A wrong sentence and the right one, to show beside the explanation."""
        return next(iter(self.mends.items()))


class Finding(NamedTuple):
    """An error in a sentence: what lies from `start` up to `end` becomes `pieces`."""

    rule: Rule
    start: int
    end: int
    pieces: tuple[str | Span, ...]
    """New text, and spans of the sentence."""


@cache
def rules() -> dict[str, Rule]:
    """Returns the rules by id, in the order in which they are tried."""
    return {id: Rule(id, **fields) for id, fields in _read("rules.yaml").items()}


def rule_named(id: str) -> Rule:
    """Returns the rule that an edit's `rule` names. Raises `KeyError` if there is none."""
    return rules()[id]


def findings(sentence: str) -> Iterator[Finding]:
    """Yields every rule's findings in a sentence in simplified script, rule by rule. They may overlap."""
    if len(sentence) > _MAX_SENTENCE:
        return
    subject = Subject(sentence)
    for rule, pattern, written in parsed_patterns():
        for _, parts in pattern.find(subject):
            pieces = tuple(parts[int(piece) - 1] if _PART.fullmatch(piece) else piece for piece in written)
            yield Finding(rule, parts[0][0], parts[-1][1], pieces)


@cache
def parsed_patterns() -> list[tuple[Rule, Pattern, list[str]]]:
    """Returns each pattern with its rule and with what it writes. Raises `ValueError` for a broken one."""
    classes = Classes(**_read("words.yaml"))
    lines = ((rule, line.split(_ARROW)) for rule in rules().values() for line in rule.patterns)
    return [(rule, classes.pattern(found), written.split()) for rule, (found, written) in lines]


def _read(name: str) -> Any:
    # libyaml, which PyYAML's wheels bring, reads these files ten times as fast.
    return yaml.load(files(__package__).joinpath(name).read_bytes(), yaml.CSafeLoader)
