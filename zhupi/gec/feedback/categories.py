"""An edit's category, from small rules over the edit and its context. The first rule that applies decides."""

import re
from collections.abc import Callable, Sequence, Set
from functools import cache
from itertools import pairwise, permutations

from zhupi.chinese import alike, lexicon
from zhupi.gec.feedback import function_words as closed
from zhupi.gec.feedback.words import Site, simplified, sites
from zhupi.gec.records import Category, Correction, Edit

_MARKS = re.compile(r"[\W_]+")
_SENTENCE_END = re.compile("[。！？\n]")
_PAIR_REACH = 40
_MOVE_REACH = 16
_REAL_WORD = 30
"""The dictionary's rarer entries include common misspellings."""
_SLIP_ODDS = 200
_LONGEST_CHOICE = 4
_PAIRED_ADVERBS = ("就", "才", "都", "也", "还")
_SIMILAR_PAIRS = {pair for group in closed.SIMILAR_SHAPES for pair in permutations(group, 2)}
_TELLING = frozenset(
    "".join(
        [
            *closed.DE,
            *closed.ASPECT,
            *closed.MEASURE_WORDS,
            *closed.PREPOSITIONS,
            *closed.LOCALIZERS,
            *closed.CONJUNCTIONS,
            *_PAIRED_ADVERBS,
            *closed.NEGATIONS,
            *closed.COMPLEMENTS,
            *closed.BA_BEI,
        ]
    )
)


def categorized(correction: Correction) -> Correction:
    """Returns the correction with a category on every edit. An edit that has one, or has a rule, keeps it."""
    if not correction.edits:
        return correction
    text = correction.corrected
    edits = []
    shift = 0
    moved = _halves_of_moves(correction.edits) if len(correction.edits) > 1 else ()
    for edit, site in zip(correction.edits, sites(text, correction.edits), strict=True):
        start = edit.start + shift
        shift += len(edit.replacement) - len(edit.original)
        if edit.category == "other" and not edit.rule:
            earlier = text[max(start - _PAIR_REACH, 0) : start]
            category = "word_order" if edit in moved else category_of(site, earlier)
            if category != "other":
                # `replace` takes three times as long.
                edit = Edit(
                    edit.start,
                    edit.end,
                    edit.original,
                    edit.replacement,
                    edit.type,
                    edit.confidence,
                    category,
                )
        edits.append(edit)
    return Correction(text, edits, correction.error, skipped=correction.skipped)


def category_of(site: Site, earlier: str = "") -> Category:
    """Returns the category of the edit at `site`. A pair's first conjunction is sought in `earlier` text."""
    old = site.old
    new = site.new
    if old == new:
        return "other"
    if not (old + new).isalpha():
        old = _MARKS.sub("", old)
        new = _MARKS.sub("", new)
        if old == new:
            return "punctuation"
        site = Site(site.before, old, new, site.after)
    if not (old and new) and _TELLING.isdisjoint(old + new):
        return "word_choice" if _is_word_choice(site) else "other"
    if _completes_pair(site, earlier):
        return "conjunction"
    for applies, category in _RULES:
        if applies(site):
            return category
    return "other"


def is_word(text: str) -> bool:
    """Whether a text in simplified script is one dictionary word, and no rare one."""
    return bool(text) and lexicon.frequency(text) >= _REAL_WORD


def is_verb(word: str) -> bool:
    """Whether the dictionary's main use of a word in simplified script is as a verb."""
    return bool(word) and lexicon.tag(word) in ("v", "vn", "vd", "vg")


def _halves_of_moves(edits: Sequence[Edit]) -> set[Edit]:
    """A move is a deletion and an insertion where digits or other edits lie in its way."""
    halves = [e for e in edits if not (e.original and e.replacement) and len(e.original + e.replacement) > 1]
    return {
        half
        for one, other in pairwise(halves)
        if (one.original, one.replacement) == (other.replacement, other.original)
        and other.start - one.end <= _MOVE_REACH
        for half in (one, other)
    }


def _is_word_order(site: Site) -> bool:
    """合适 for 适合 is one word for another."""
    if len(site.old) < 2 or sorted(site.old) != sorted(site.new):
        return False
    return not (len(site.new) == 2 and is_word(site.new) and site.margins == (0, 0))


def _is_particle(site: Site, written: str, particles: Set[str], words: Set[str]) -> bool:
    """Whether one side of the edit is one of the particles, and no part of one of the words."""
    if written not in particles:
        return False
    before = site.before
    after = site.after
    if words.isdisjoint((before[-1:] + written, written + after[:1], written + after[:2])):
        return True
    # 漂亮[的]话剧 holds 的话 only by accident.
    return not any(word in words for word in lexicon.segment(before[-3:] + written + after[:3]))


def _is_de(site: Site) -> bool:
    old = site.old
    new = site.new
    if (new or old) == "得" and site.word_before in closed.PRONOUNS:
        return False  # It is děi, "must".
    if not new:
        return _is_particle(site, old, closed.DE, closed.WITH_DE)
    return (not old or old in closed.DE) and _is_particle(site, new, closed.DE, closed.WITH_DE)


def _is_aspect(site: Site) -> bool:
    old = site.old
    new = site.new
    if new and new not in closed.DE:
        is_alone = not old or old in closed.ASPECT or old in closed.DE
        return is_alone and _is_particle(site, new, closed.ASPECT, closed.WITH_ASPECT)
    return _is_particle(site, old, closed.ASPECT, closed.WITH_ASPECT)


def _is_measure_word(site: Site) -> bool:
    old = site.old
    new = site.new
    if {old, new} == {"二", "两"}:
        return True
    if (new or old) not in closed.MEASURE_WORDS:
        return False
    if site.before[-1:] not in closed.NUMERALS:
        return {old, new} == {"", "个"} and is_verb(site.word_before)
    # 这[对]我很重要 and 这[部]分 count nothing.
    is_preposition = (new or old) in ("对", "把") and site.before[-1] in "这那多"
    return not is_preposition and (old in closed.MEASURE_WORDS or not (old or site.margins[1]))


def _is_negation(site: Site) -> bool:
    sides = {site.old, site.new} - {""}
    if sides == {"有"}:
        return site.before.endswith("没")
    if not sides <= closed.NEGATIONS:
        return False
    return len(sides) == 2 or (site.margins[0] == 0 and not {site.wrong, site.right} & closed.CONJUNCTIONS)


def _is_misspelling(site: Site, are_alike: Callable[[str, str], bool]) -> bool:
    old = site.old
    new = site.new
    if not 0 < len(old) == len(new) <= _LONGEST_CHOICE:
        return False
    return all(one == other or are_alike(one, other) for one, other in zip(old, new, strict=True))


def _is_homophone(site: Site) -> bool:
    return _is_misspelling(site, lambda one, other: bool({*alike.readings(one)} & {*alike.readings(other)}))


def _is_slip(site: Site) -> bool:
    """Slight likeness explains a non-word. Between two real words, it is more often chance."""
    if len(site.right) < 2 or not is_word(site.right):
        return False
    return not is_word(site.wrong) or lexicon.frequency(site.right) > _SLIP_ODDS * lexicon.frequency(
        site.wrong
    )


def _looks_alike(site: Site) -> bool:
    if (site.old, site.new) in _SIMILAR_PAIRS:
        return True
    sides = {site.old, site.new}
    if sides <= closed.PREPOSITIONS or sides <= closed.FINAL_PARTICLES:
        return False
    return _is_misspelling(site, alike.look_alike) and (len(site.right) == 1 or _is_slip(site))


def _sounds_alike(site: Site) -> bool:
    return _is_misspelling(site, alike.sound_alike) and _is_slip(site)


def _is_among(site: Site, words: frozenset[str]) -> bool:
    """Whether the edit writes one of the words, or removes one and writes at most a short word."""
    if len(site.old) > 2 or len(site.new) > 2:
        return False
    # Finding the whole words is costly, so the neighbouring characters are tried first.
    before = site.before[-1:]
    after = site.after[:1]
    if site.new:
        if words.isdisjoint((site.old, site.new, before + site.new, site.new + after)):
            return False
        return site.right in words or (site.wrong in words and bool(site.old) and site.margins == (0, 0))
    if _characters(words).isdisjoint(before + site.old + after):
        return False
    return site.wrong in words or site.right in words


@cache
def _characters(words: frozenset[str]) -> frozenset[str]:
    return frozenset("".join(words))


def _is_ba_bei(site: Site) -> bool:
    return _is_among(site, closed.BA_BEI)


def _is_complement(site: Site) -> bool:
    sides = {site.old, site.new} - {""}
    if not sides <= closed.COMPLEMENTS or site.word_before in closed.AUXILIARIES:
        return False
    if sides <= {"上", "下"} and lexicon.tag(site.word_before) == "vn":
        return False  # 在生活[上]
    is_new_word = site.margins[1] > 0 and site.after[0] not in "了来去"
    return is_verb(site.word_before) and not is_new_word and sides != {"会"}


def _is_preposition(site: Site) -> bool:
    sides = {site.old, site.new} - {""}
    if sides <= closed.LOCALIZERS:
        follows_noun = not is_verb(site.word_before) or lexicon.tag(site.word_before) == "vn"
        return bool(site.word_before) and follows_noun and not site.margins[1]
    if (
        sides == {"在"}
        and site.words_after
        and is_verb(site.words_after[0])
        and site.word_before in closed.PRONOUNS
    ):
        return False  # 我[在]看书 is the progressive.
    if sides <= closed.PREPOSITIONS:
        # The dictionary has 放在 and 在家 as words.
        is_attached = is_verb(site.word_before) and site.right != "存在" and not site.margins[1]
        if len(sides) == 2 or is_attached or site.right == "在家":
            return True
    return _is_among(site, closed.PREPOSITIONS)


def _is_conjunction(site: Site) -> bool:
    if not _is_among(site, closed.CONJUNCTIONS):
        return False
    sides = {site.wrong, site.right}
    # Unless they replace a conjunction, 只有 and 还是 are mostly "only has" and "still is".
    return sides <= closed.CONJUNCTIONS or not sides & {"只有", "还是"}


def _completes_pair(site: Site, earlier: str) -> bool:
    if site.new not in _PAIRED_ADVERBS:
        return False
    sentence = simplified(_SENTENCE_END.split(earlier)[-1])
    pairs = (openers for openers, closers in closed.PAIRS.values() if site.new in closers)
    return any(opener in sentence for openers in pairs for opener in openers)


def _is_word_choice(site: Site) -> bool:
    """One word for another, or for a part of it, as 时 for 时候."""
    if len(site.old) > _LONGEST_CHOICE or len(site.new) > _LONGEST_CHOICE:
        return False
    if site.old and site.new:
        return len(site.new) == 1 or len(lexicon.segment(site.right)) <= 2
    changed = site.old or site.new
    if (
        len(changed) > 1
        or changed in (site.before[-1:], site.after[:1])
        or changed in "很是有一们也都就会能要"
    ):
        return False
    joined = (site.before[-1:] + changed, changed + site.after[:1])
    return (
        any(len(word) == 2 and is_word(word) for word in joined) and is_word(site.right) and bool(site.wrong)
    )


_RULES: list[tuple[Callable[[Site], bool], Category]] = [
    (_is_word_order, "word_order"),
    (_is_de, "de"),
    (_is_aspect, "aspect"),
    (_is_measure_word, "measure_word"),
    (_is_negation, "negation"),
    (_is_homophone, "same_sound"),
    (_is_ba_bei, "ba_bei"),
    (_looks_alike, "similar_shape"),
    (_sounds_alike, "same_sound"),
    (_is_complement, "complement"),
    (_is_conjunction, "conjunction"),
    (_is_preposition, "preposition"),
    (_is_word_choice, "word_choice"),
]
