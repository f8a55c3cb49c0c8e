"""What goes into correction, and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from zhupi.chinese.languages import OtherLanguage
from zhupi.progress import counted

# Markers in MuCGEC's references.
NO_ERROR = "没有错误"
CANNOT_ANNOTATE = "无法标注"
MISSING_PART = "[缺失成分]"

EditType = Literal["missing", "redundant", "substitution", "word_order"]
Category = Literal[
    "de",
    "measure_word",
    "aspect",
    "preposition",
    "conjunction",
    "negation",
    "ba_bei",
    "complement",
    "word_order",
    "same_sound",
    "similar_shape",
    "word_choice",
    "punctuation",
    "other",
]
"""What an edit is about. `de` is 的, 地 and 得, `aspect` is 了, 着 and 过, and `ba_bei` is 把 and 被."""


@dataclass(frozen=True)
class Text:
    """A sentence, a paragraph or an essay to correct."""

    text: str


@dataclass(frozen=True)
class Edit:
    """One change to a text: `text[start:end]`, which is `original`, becomes `replacement`.

    Attributes:
        start: Where the change begins, in code points from 0.
        end: Where it ends. For an insertion, this equals `start`.
        original: The text that is replaced. It is empty for an insertion.
        replacement: The new text. It is empty for a deletion.
        type: `missing`, `redundant`, `substitution` or `word_order`.
        confidence: The estimated chance that the edit is right, if the model has a scorer, as the starter
            does. Otherwise it is the probability of the edit's least certain tag or token, or 0.5 from a
            server that gives none. It is 1 for an edit that a rule or one of your own replacements made.
        category: What the error is about, such as `measure_word`.
        rule: The id of the textbook rule that made the edit, or None.
    """

    start: int
    end: int
    original: str
    replacement: str
    type: EditType
    confidence: float
    category: Category = "other"
    rule: str | None = None


@dataclass(frozen=True)
class Correction:
    """The result of correcting one text.

    Attributes:
        corrected: The text with all the edits applied.
        edits: The edits, in the order of the text. They never overlap.
        skipped: `Cantonese` or `Japanese`, if the text or a sentence of it was left alone as such, or None.
        error: Why the text was left as it was: it was rejected, or the model gave no correction. Or None.
    """

    corrected: str
    edits: list[Edit]
    skipped: OtherLanguage | None = field(default=None, kw_only=True)
    error: str | None = None


@dataclass(frozen=True)
class Example:
    """A row of a corpus. Without targets, it is clean text or a test set's source."""

    source: str
    targets: tuple[str, ...] = ()
    id: str = ""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Returns `text` with the edits made. They must be sorted, and must not overlap."""
    pieces = []
    position = 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join(pieces) + text[position:]


def skipped_warning(skipped: Mapping[Any, int], option: str, unit: str = "row") -> str:
    """Returns the warning that counts the rows of each language, and names the option that corrects them."""
    rows = " and ".join(
        f"the {language} in {counted(count, unit)}" for language, count in sorted(skipped.items())
    )
    return f"left {rows} uncorrected, as the model knows only Mandarin; {option} corrects such text anyway"
