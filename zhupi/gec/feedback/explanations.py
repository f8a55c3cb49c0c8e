"""The names and explanations in explanations.yaml, and which of them is safe to give for an edit."""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import yaml

from zhupi.gec.feedback import function_words as closed
from zhupi.gec.feedback.categories import is_verb
from zhupi.gec.feedback.words import Site
from zhupi.gec.records import Category, Edit

Language = Literal["zh", "en"]

_OWN_MEASURES = {"天", "年", "年前", "年后", "年多", "天前", "天后"}


class Explanation(NamedTuple):
    """A grammar point, in one language.

    Attributes:
        name: The name of the category, or of a textbook rule's grammar point.
        text: One or two sentences for the student.
        example: A wrong sentence and the right one, or None.
    """

    name: str
    text: str
    example: tuple[str, str] | None


def explanation(category: Category, language: Language, case: str | None = None) -> Explanation:
    """Returns the explanation of one of a category's cases, or its general one if it has no such case."""
    general = _table()[category]
    found = general.get("cases", {}).get(case, general)
    example = found.get("example")
    return Explanation(general["name"][language], found[language], example and tuple(example))


def explanation_of(edit: Edit, site: Site, sentence: tuple[str, str], language: Language) -> Explanation:
    """Returns the narrowest explanation that surely fits an edit.

    Args:
        edit: The edit, widened to whole words.
        site: Its site.
        sentence: The corrected sentence before the edit and after it, in simplified script.
        language: The language to explain in.
    """
    if edit.rule:
        from zhupi.gec.correct.textbook import rules

        # A stored edit may name a rule of another release.
        if rule := rules().get(edit.rule):
            return Explanation(rule.name[language], rule.explanation[language], rule.example)
    return explanation(edit.category, language, _case(edit, site, *sentence))


def _case(edit: Edit, site: Site, before: str, after: str) -> str | None:
    old = site.old
    new = site.new
    match edit.category:
        case "de" if new == "的" and not site.after[:1].isalnum():
            return "是……的" if "是" in before.rpartition("，")[2] else None
        case "de" if (old, new) == ("的", "") and not site.after[:1].isalnum():
            return "final 的"
        case "aspect" if new in ("着", "过") and not is_verb(site.word_before):
            return None
        case "measure_word" if not new:
            return "own measure" if old == "个" and _OWN_MEASURES & set(site.words_after[:1]) else "without"
        case "preposition" if {old, new} - {""} <= closed.LOCALIZERS:
            return "localizer"
        case "preposition" if site.right == "为了":
            return "to 为了"
        case "conjunction":
            return _pair(site, before, after) if new else None
        case "negation" if {old[:1], new[:1]} == {"不", "没"} and new in ("不", "没", "没有"):
            return f"to {new[0]}"
        case "negation":
            return None
        case "word_choice":
            return "part of a word" if not old and (len(site.wrong), len(site.right)) == (1, 2) else None
        case "punctuation" if (
            old and old.isascii() and unicodedata.normalize("NFKC", new.replace("。", ".")) == old
        ):
            return "full width"
        case "other":
            return _other_case(edit, site)
    return f"to {new}" if new else f"without {old}"


def _pair(site: Site, before: str, after: str) -> str | None:
    """The pair that the edit writes one half of, if the sentence has the other half."""
    for name, (openers, closers) in closed.PAIRS.items():
        written = {site.new, site.right}
        if written & closers and any(opener in before for opener in openers):
            return name
        if written & openers and any(closer in after for closer in closers):
            return name
    return None


def _other_case(edit: Edit, site: Site) -> str:
    if site.old == site.new:
        return "script"
    neighbours = {site.word_before, *site.words_after[:1]}
    if not site.new and site.old in closed.DEGREE_ADVERBS and neighbours & closed.DEGREE_ADVERBS:
        return "two degrees"
    if (site.old, site.new, site.wrong) == ("是", "", "是") and site.after.startswith(("很", "非常")):
        return "是 before a quality"
    return edit.type


@cache
def _table() -> dict[str, Any]:
    return yaml.load(files(__package__).joinpath("explanations.yaml").read_bytes(), yaml.CSafeLoader)
