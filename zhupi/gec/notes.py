"""An edit in words. The model knows what to change and not why, so a note gives no rule of grammar."""

from typing import Literal

from zhupi.gec.records import Edit, EditType

Language = Literal["zh", "en"]

TYPE_NAMES: dict[EditType, dict[Language, str]] = {
    "missing": {"zh": "缺字", "en": "Missing"},
    "redundant": {"zh": "多余", "en": "Redundant"},
    "substitution": {"zh": "替换", "en": "Substitution"},
    "word_order": {"zh": "语序", "en": "Word order"},
}
_NOTES: dict[EditType, dict[Language, str]] = {
    "missing": {"zh": "这里可能少了“{replacement}”。", "en": "“{replacement}” may be missing here."},
    "redundant": {"zh": "“{original}”可能是多余的。", "en": "“{original}” may be redundant."},
    "substitution": {
        "zh": "“{original}”或许应作“{replacement}”。",
        "en": "“{original}” should perhaps be “{replacement}”.",
    },
    "word_order": {
        "zh": "语序或许应为“{replacement}”。",
        "en": "The order should perhaps be “{replacement}”.",
    },
}


def note(edit: Edit, language: Language) -> str:
    return _NOTES[edit.type][language].format(original=edit.original, replacement=edit.replacement)
