"""Corrections in LanguageTool's protocol, which many editors speak. Its offsets count UTF-16 units."""

import json
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zhupi import __version__
from zhupi.errors import InputError
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import Note, notes
from zhupi.gec.feedback.words import narrowed
from zhupi.gec.records import Edit, apply_edits
from zhupi.gec.tokens import is_writable, split_sentences, tokenize

LANGUAGES = [
    {"name": "Chinese", "code": "zh", "longCode": "zh-CN"},
    {"name": "Chinese (Traditional)", "code": "zh", "longCode": "zh-TW"},
]
_MODES = ("all", "allButTextLevelOnly", "textLevelOnly")
_CATEGORY = "GRAMMAR"
_TEXTBOOK = "ZHUPI_TEXTBOOK"
_CONTEXT = 40


class Check:
    """One request to /v2/check, from its `form`. Raises `InputError` if the form is wrong.

    Attributes:
        text: The text to correct, without the document's markup.
    """

    def __init__(self, form: Mapping[str, str]) -> None:
        self._form = form
        code = form.get("language", "").lower().replace("_", "-")
        if code != "auto" and code.partition("-")[0] != "zh":
            raise InputError("language: give zh-CN, zh-TW or auto")
        self._language = LANGUAGES[code.startswith(("zh-tw", "zh-hk", "zh-hant"))]
        self._speaks: Language = "zh" if form.get("motherTongue", "zh").startswith("zh") else "en"
        if form.get("mode", "all") not in _MODES:
            raise InputError(f"mode: give one of {', '.join(_MODES)}")
        if ("text" in form) == ("data" in form):
            raise InputError("text, data: give exactly one of them")
        pieces: list[str] = []
        self._offsets: list[int | None] = []
        """Each character's place in the editor's document; None for one that stands in for markup."""
        position = 0
        for written, stand_in in [(form["text"], None)] if "text" in form else _parts(form["data"]):
            pieces.append(written if stand_in is None else stand_in)
            self._offsets += [None] * len(stand_in or "")
            for char in written:
                self._offsets += [position] if stand_in is None else []
                position += _units(char)
        # An editor that cuts a document into pieces can cut an emoji in half.
        self.text = without_bad_bytes("".join(pieces))

    @property
    def wants_sentence_rules(self) -> bool:
        """Whether the editor asks for errors within sentences, which are the only ones that zhupi finds.

        The browser add-on asks for those and for errors across sentences apart, and shows both answers.
        """
        return self._form.get("mode") != "textLevelOnly"

    @property
    def wants_textbook_rules(self) -> bool:
        """Whether the editor leaves the textbook rules on. Without them, the model may mark their errors."""
        return _TEXTBOOK not in self._listed("disabled")

    def reply(self, edits: Sequence[Edit]) -> dict[str, Any]:
        """Returns the answer for the `edits` to `text`."""
        sentences = [(s[0].start, s[-1].end) for s in split_sentences(self.text, tokenize(self.text))]
        found = notes(self.text, list(filter(self._is_enabled, edits)), self._speaks)
        marks = _merged(sorted(filter(None, map(self._mark, found)), key=_start))
        language = {"name": self._language["name"], "code": self._language["longCode"]}
        return {
            "software": {
                "name": "zhupi",
                "version": __version__,
                "buildDate": "",
                "apiVersion": 1,
                "premium": False,
                "status": "",
            },
            "warnings": {"incompleteResults": False},
            "language": language | {"detectedLanguage": language | {"confidence": 1.0}},
            "matches": [self._match(mark, sentences) for mark in marks],
        }

    def _listed(self, state: str) -> set[str]:
        lists = (self._form.get(f"{state}{kind}", "") for kind in ("Rules", "Categories"))
        return {name.strip() for listed in lists for name in listed.split(",")}

    def _is_enabled(self, edit: Edit) -> bool:
        names = {*_rules(edit), _CATEGORY}
        if self._form.get("enabledOnly") in ("true", "yes"):
            return not names.isdisjoint(self._listed("enabled"))
        return names.isdisjoint(self._listed("disabled"))

    def _mark(self, note: Note) -> "_Mark | None":
        """The whole word, or the edit alone if markup cuts the word. None if it cuts the edit too."""
        for edit in (note.edit, narrowed(note.marked)):
            spans = [(edit.start, edit.end)]
            # An insertion takes in a neighbour, for the editor to underline.
            if edit.start == edit.end:
                spans = [(at, at + 1) for at in (edit.start - 1, edit.start) if 0 <= at < len(self.text)]
                spans.sort(key=lambda span: _unfitness(self.text[span[0]]))
            if span := next((span for span in spans if self._is_plain(*span)), None):
                return _Mark(*span, [edit], [note])
        return None

    def _is_plain(self, start: int, end: int) -> bool:
        offsets = [offset for offset in self._offsets[start:end] if offset is not None]
        return len(offsets) == end - start and offsets[-1] - offsets[0] == _units(self.text[start : end - 1])

    def _match(self, mark: "_Mark", sentences: Sequence[tuple[int, int]]) -> dict[str, Any]:
        text = self.text
        start = mark.start
        end = mark.end
        shifted = [replace(edit, start=edit.start - start, end=edit.end - start) for edit in mark.edits]
        surest = max(mark.notes, key=lambda note: note.edit.confidence)
        before = max(start - _CONTEXT, 0)
        sentence = sentences[max(bisect_right(sentences, start, key=lambda span: span[0]) - 1, 0)]
        name = surest.name
        length = _units(text[start:end])
        return {
            "message": " ".join(_message(note, self._speaks) for note in mark.notes),
            "shortMessage": name,
            "offset": self._offsets[start],
            "length": length,
            "replacements": [{"value": apply_edits(text[start:end], shifted)}],
            "context": {
                "text": text[before : end + _CONTEXT].replace("\n", " ").replace("\r", " "),
                "offset": _units(text[before:start]),
                "length": length,
            },
            "sentence": text[slice(*sentence)],
            "type": {"typeName": "Other"},
            "ignoreForIncompleteSentence": False,
            "contextForSureMatch": -1,
            "rule": {
                "id": _rules(surest.edit)[0],
                "subId": surest.edit.category,
                "description": name,
                "issueType": "grammar",
                "category": {"id": _CATEGORY, "name": "语法" if self._speaks == "zh" else "Grammar"},
            },
        }


@dataclass
class _Mark:
    start: int
    end: int
    edits: list[Edit]
    notes: list[Note]


def _start(mark: _Mark) -> int:
    return mark.start


def _merged(marks: Sequence[_Mark]) -> list[_Mark]:
    merged: list[_Mark] = []
    for mark in marks:
        if merged and mark.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, mark.end)
            merged[-1].edits += mark.edits
            merged[-1].notes += mark.notes
        else:
            merged.append(mark)
    return merged


def _unfitness(char: str) -> int:
    """Underlining white space shows nothing, and underlining part of an emoji breaks it."""
    return 0 if is_writable(char) else 1 if unicodedata.category(char)[0] in "LNP" else 2


def _parts(data: str) -> Iterator[tuple[str, str | None]]:
    """What the document holds, and for markup what to read in its place."""
    try:
        content = json.loads(data)
        for part in content.get("annotation", [content]):
            is_text = "text" in part
            written = part["text" if is_text else "markup"]
            stand_in = part.get("interpretAs", "")
            if not (isinstance(written, str) and isinstance(stand_in, str)) or (is_text and "markup" in part):
                raise TypeError
            yield written, None if is_text else stand_in
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("data: give JSON with `text`, or an `annotation` list of text and markup") from None


def _message(note: Note, language: Language) -> str:
    """On one line, as editors show it."""
    heading, *rest = note.lines
    stop, space = ("。", "") if language == "zh" else (".", " ")
    return space.join([heading.removesuffix(stop) + stop, *rest])


def _rules(edit: Edit) -> list[str]:
    """The names by which an editor can switch an edit off. The first is the one that it is told."""
    textbook = [f"{_TEXTBOOK}_{edit.rule.upper().replace('-', '_')}", _TEXTBOOK] if edit.rule else []
    return [*textbook, f"ZHUPI_{edit.type.upper()}"]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
