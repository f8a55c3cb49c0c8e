"""An edit as a note for a student: the whole words, what to do, and why."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from zhupi.chinese.script import is_traditional, to_traditional
from zhupi.gec.feedback.details import details, wording
from zhupi.gec.feedback.explanations import Explanation, Language, explanation_of
from zhupi.gec.feedback.words import Site, WordEdit, by_word, simplified
from zhupi.gec.records import Edit, apply_edits

_SENTENCE_END = re.compile("[。！？\n]")
_SENTENCE_REACH = 60
_NEIGHBOUR_REACH = 12
_WORDING: dict[str, dict[Language, str]] = {
    "add": {"zh": "加上“{}”。", "en": "Add “{}”."},
    "remove": {"zh": "去掉“{}”。", "en": "Remove “{}”."},
    "replace": {"zh": "{} → {}", "en": "{} → {}"},
    "example": {"zh": "例：✗ {} ✓ {}", "en": "Example: ✗ {} ✓ {}"},
}


@dataclass(frozen=True)
class Note:
    """What a student is told about one edit.

    Attributes:
        edit: The edit, widened to whole words.
        marked: What to mark in the text. It is `edit`, but a mere insertion or deletion stays as it is.
        neighbours: A word or two on each side of it, to show with an edit that means little alone.
        name: The name of the category, or of a textbook rule's grammar point.
        detail: Readings, meanings or a measure word from CC-CEDICT. It may be empty.
        explanation: The grammar point, in one or two sentences.
        example: A wrong sentence and the right one, or None.
        lines: All of that as plain text: the name with the change, and then the rest.
    """

    edit: Edit
    marked: Edit
    neighbours: tuple[str, str]
    name: str
    detail: str
    explanation: str
    example: tuple[str, str] | None
    lines: tuple[str, ...]


def notes(
    text: str, edits: Sequence[Edit], language: Language = "zh", editable: bytes | None = None
) -> list[Note]:
    """Explains edits. The first call may load the dictionary, which takes about half a second.

    Args:
        text: The original text. If it is in traditional script, so is the notes' Chinese.
        edits: Its edits, as a corrector returns them.
        language: `zh` or `en`.
        editable: For each character, whether a widened edit may take it in. By default, all may be.

    Returns:
        A note for each edit, in order. Two edits in one word share a note.
    """
    in_script = script_of(text) if edits else str
    explain = partial(_note, language=language, in_script=in_script)
    corrected = apply_edits(text, edits)
    shift = 0
    found = []
    for shown in by_word(text, edits, editable):
        start = shown.whole.start + shift
        end = start + len(shown.whole.replacement)
        shift = end - shown.whole.end
        before = _SENTENCE_END.split(corrected[max(start - _SENTENCE_REACH, 0) : start])[-1]
        after = _SENTENCE_END.split(corrected[end : end + _SENTENCE_REACH])[0]
        sentence = simplified(before), simplified(after)
        point = explanation_of(shown.whole, shown.site, sentence, language)
        around = Site(sentence[0][-_NEIGHBOUR_REACH:], "", "", sentence[1][:_NEIGHBOUR_REACH])
        sizes = _enough(around.words_before[::-1]), _enough(around.words_after)
        found.append(explain(shown, (before[len(before) - sizes[0] :], after[: sizes[1]]), point))
    return found


def script_of(text: str) -> Callable[[str], str]:
    """Returns the function that puts wording in simplified script into the script of `text`."""
    return to_traditional if is_traditional(text) else str


def _enough(words: Sequence[str]) -> int:
    """The length of the first word, with the second if the first is one character."""
    return len("".join(words[: 1 if words and len(words[0]) > 1 else 2]))


def _note(
    shown: WordEdit,
    neighbours: tuple[str, str],
    point: Explanation,
    language: Language,
    in_script: Callable[[str], str],
) -> Note:
    def say(kind: str, *values: str) -> str:
        return in_script(_WORDING[kind][language]).format(*values)

    edit = shown.whole
    space = " " if language == "en" else ""
    # The noun and its measure word come from the dictionary. The other values are the writer's own.
    detail = space.join(
        in_script(wording(kind, language)).format(*(map(in_script, values) if kind == "measure" else values))
        for kind, values in details(shown)
    )
    name = in_script(point.name)
    text = in_script(point.text)
    example = point.example and (in_script(point.example[0]), in_script(point.example[1]))
    if edit.original and edit.replacement:
        change = say("replace", edit.original, edit.replacement)
    else:
        change = say("add" if edit.replacement else "remove", edit.original or edit.replacement)
    heading = f"{name}: {change}" if language == "en" else f"【{name}】{change}"
    lines = heading, detail, text, example and say("example", *example)
    return Note(edit, shown.marked, neighbours, name, detail, text, example, tuple(filter(None, lines)))
