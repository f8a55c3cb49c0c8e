"""An edit's category, from small rules over the edit and its context."""

import unicodedata
from dataclasses import replace

from zhupi.gec.records import Category, Correction, Edit


def categorized(correction: Correction) -> Correction:
    """Returns the correction with a category on every edit. An edit that has one, or has a rule, keeps it."""
    if not correction.edits:
        return correction
    edits = [
        edit if edit.rule or edit.category != "other" else replace(edit, category=_category(edit))
        for edit in correction.edits
    ]
    return replace(correction, edits=edits)


def _category(edit: Edit) -> Category:
    changed = edit.original + edit.replacement
    if all(unicodedata.category(char)[0] == "P" for char in changed):
        return "punctuation"
    if edit.type == "word_order":
        return "word_order"
    return "de" if set(changed) <= set("的地得") else "other"
