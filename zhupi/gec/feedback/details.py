"""What the dictionary says about an edit's own words. Where it leaves doubt, nothing is said."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import product

import yaml
from rapidfuzz.distance import Levenshtein

from zhupi.chinese import alike, cedict
from zhupi.gec.feedback.categories import is_word
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.words import Site, WordEdit
from zhupi.gec.records import Edit

_WORDING: dict[str, dict[Language, str]] = {
    "same": {"zh": "“{}”（{}）和“{}”（{}）读音相同。", "en": "{} ({}) and {} ({}) sound the same."},
    "tones": {"zh": "“{}”（{}）和“{}”（{}）只有声调不同。", "en": "{} ({}) and {} ({}) differ only in tone."},
    "near": {"zh": "“{}”（{}）和“{}”（{}）读音相近。", "en": "{} ({}) and {} ({}) sound alike."},
    "shape": {"zh": "“{}”（{}）和“{}”（{}）字形相近。", "en": "{} ({}) and {} ({}) look alike."},
    "meaning": {"zh": "“{}”：{}。", "en": "{}: {}."},
    "measure": {"zh": "“{}”的量词可以用“{}”。", "en": "A measure word for {} is {}."},
}
_LONG_ASIDE = re.compile(r"\((?:[^()]{40,}|variant of [^()]*)\)")


def details(shown: WordEdit) -> list[tuple[str, tuple[str, ...]]]:
    """Returns the facts about an edit, each as a kind and the values for its `wording`."""
    edit = shown.whole
    site = shown.site
    if (len(edit.original), len(edit.replacement)) != (len(site.wrong), len(site.right)):
        return []  # It was joined to another edit, or cut short.
    if edit.category == "measure_word":
        noun = _counted_noun(site)
        return [("measure", (noun, site.new))] if noun else []
    if edit.rule or edit.category not in ("same_sound", "similar_shape", "word_choice"):
        return []
    facts: list[tuple[str, tuple[str, ...]]] = []
    if edit.category != "word_choice" and len(site.old) == len(site.new) == 1:
        at = site.margins[0]
        # 著 is read as 着, which it need not stand for.
        if "著" not in edit.original and (pair := _readings(site, edit.category == "same_sound")):
            kind = "shape" if edit.category == "similar_shape" else _likeness(*pair)
            facts.append((kind, (edit.original[at], pair[0], edit.replacement[at], pair[1])))
    return facts + [("meaning", pair) for pair in _meanings(edit, site)]


def wording(kind: str, language: Language) -> str:
    """Returns the sentence for a kind of fact, with a pair of braces for each of its values."""
    return _WORDING[kind][language]


def _counted_noun(site: Site) -> str | None:
    """The noun after a new measure word, if the dictionary gives it that measure word."""
    words = site.words_after
    # In 一本老师的书, the noun follows 的.
    candidates = words[words.index("的") + 1 :][:1] if "的" in words else []
    return next((word for word in (*words[:1], *candidates) if site.new in cedict.measure_words(word)), None)


def _readings(site: Site, by_sound: bool) -> tuple[str, str] | None:
    """The reading of the wrong character and that of the right one."""
    wrong, right = (_in_word(word, site.margins[0]) for word in (site.wrong, site.right))
    # 好 alone may be hǎo or hào here. For the wrong character, its usual tone will do.
    if not (wrong and right) or len(set(map(_toneless, right))) < len(right):
        return None
    if not by_sound:
        return (wrong[0], right[0]) if len(right) == 1 else None
    pair = min(product(wrong, right), key=_distance)
    return pair if _distance(pair) <= 2 else None


def _in_word(word: str, at: int) -> list[str]:
    """The readings that a character may have in a word, the usual one first."""
    usual = {reading.replace("v", "u") for reading in alike.readings(word[at])}
    meant = (entry for entry in cedict.entries(word[at]) if not entry.is_name and cedict.senses(entry))
    own = list(dict.fromkeys(entry.reading for entry in meant if _toneless(entry.reading) in usual))
    # 哪 is a toneless na only as a particle.
    own[1:] = [
        reading for reading in own[1:] if not reading.isascii() or reading not in map(_toneless, own[:1])
    ]
    entry = cedict.lookup(word) if len(word) > 1 and is_word(word) else None
    if entry is None or len(entry.syllables) != len(word):
        return own
    # A character that is toneless in this word is named by its full tone, unless it has two.
    spoken = entry.syllables[at]
    full = [reading for reading in own if _toneless(reading) == spoken]
    return full if len(full) == 1 else [spoken]


def _distance(pair: tuple[str, str]) -> int:
    return Levenshtein.distance(*map(_toneless, pair))


def _likeness(one: str, other: str) -> str:
    if one == other:
        return "same"
    return "tones" if _toneless(one, "\u0308") == _toneless(other, "\u0308") else "near"


def _toneless(reading: str, kept: str = "") -> str:
    return "".join(c for c in unicodedata.normalize("NFD", reading) if c.isascii() or c in kept)


def _meanings(edit: Edit, site: Site) -> list[tuple[str, str]]:
    """The words as they are written, each with its meaning. A wrong word that means nothing is left out."""
    if right := _meaning(site.right):
        is_meant = bool(site.old) and (len(site.wrong) > 1 or len(site.right) == 1)
        is_current = is_meant and is_word(site.wrong) and not cedict.is_irregular(site.wrong)
        wrong = _meaning(site.wrong) if is_current else None
        found = [(edit.original, wrong)] if wrong and wrong != right else []
        return [*found, (edit.replacement, right)]
    # 再聊 is no word of the dictionary, but 在 and 再 can be told apart.
    known = _everyday_meanings()
    at = site.margins[0]
    if len(site.old) == len(site.new) == 1 and {site.old, site.new} <= known.keys():
        return [(edit.original[at], known[site.old]), (edit.replacement[at], known[site.new])]
    return []


def _meaning(word: str) -> str | None:
    if own := _everyday_meanings().get(word):
        return own
    entries = [entry for entry in cedict.entries(word) if not entry.is_name]
    # 不 before a word mostly negates it, whatever else the two can mean together.
    if not entries or (word[0] == "不" and len(word) == 2):
        return None
    senses = [
        short for sense in cedict.senses(entries[0]) if (short := _LONG_ASIDE.sub("", sense).strip(" ."))
    ]
    meaning = cedict.shortened(senses)
    is_whole = len(entries) == 1 and meaning == "; ".join(senses)
    return meaning if len(word) > 1 or is_whole else None


@cache
def _everyday_meanings() -> dict[str, str]:
    return yaml.load(files(__package__).joinpath("meanings.yaml").read_bytes(), yaml.CSafeLoader)
