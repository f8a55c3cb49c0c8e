"""What a scorer knows about a candidate. A stored scorer names the features that it reads."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from zhupi.chinese import lexicon
from zhupi.chinese.alike import look_alike, readings, sound_alike
from zhupi.gec.correct.candidates import Candidate
from zhupi.gec.correct.edits import span
from zhupi.gec.correct.guards import leaves_half_a_word, moves
from zhupi.gec.correct.refine import Change
from zhupi.gec.tokens import MARKS

Features = dict[str, float]

_CONTEXT = 4
_LATIN = re.compile("[A-Za-z]")
_CONTENT_TAGS = ("n", "v", "a", "i", "l", "j", "b")
_KINDS_OF_WORD = {
    "de": "的地得",
    "le": "了",
    "pronoun": "我你他她它们",
    "particle": "吧呢啊呀吗嘛啦哦",
    "preposition": "在对把被给从于以为向",
    "adverb": "就都也还很才又再",
    "comma": "，",
    "list_comma": "、",
    "stop": "。",
}


def features_of(candidate: Candidate, others: Sequence[Candidate], plain: str) -> Features:
    """Returns the features of one of a sentence's candidates. `others` are all of them."""
    change = span(candidate.group, plain)
    is_move = moves(candidate.group, plain)
    return {
        **_wording(plain[change.start : change.end], change.replacement, is_move),
        **_place(change, plain),
        **_before(candidate, change),
        **_after(candidate, change),
        **_rivals(candidate, others),
        **_words(change, plain, is_move),
    }


@lru_cache(maxsize=1 << 12)
def _wording(old: str, new: str, is_move: bool) -> Features:
    """What the change is, wherever it stands."""
    pairs = list(zip(old, new, strict=True)) if len(old) == len(new) and not is_move else []
    return {
        "deletes": not new,
        "inserts": not old,
        "moves": is_move,
        "one_for_one": len(old) == len(new) == 1,
        "old_length": 0 if is_move else min(len(old), 4),
        "new_length": 0 if is_move else min(len(new), 4),
        "same_sound": bool(pairs) and all(set(readings(a)) & set(readings(b)) for a, b in pairs),
        "like_sound": bool(pairs) and all(sound_alike(a, b) for a, b in pairs),
        "like_shape": bool(pairs) and all(look_alike(a, b) for a, b in pairs),
        "loses_content": not new and any(map(_is_content, lexicon.segment(old))),
        **_kinds("old", old),
        **_kinds("new", new),
    }


@lru_cache(maxsize=1 << 12)
def _kinds(side: str, text: str) -> Features:
    kinds = {f"{side}_{name}": len(text) == 1 and text in members for name, members in _KINDS_OF_WORD.items()}
    return {f"{side}_mark": any(char in MARKS for char in text), **kinds}


def _place(change: Change, plain: str) -> Features:
    start, end, new, _ = change
    old = plain[start:end]
    unit = old[:1] if len(set(old)) == 1 else old
    return {
        "deletes_double": not new and (plain.endswith(unit, 0, start) or plain.startswith(unit, end)),
        "old_elsewhere": bool(old) and plain.count(old) > 1,
        "new_elsewhere": bool(new) and new in plain,
        "is_repeated": _is_repeated(change, plain),
        "has_latin": bool(_LATIN.search(plain)),
        "at_start": start == 0,
        "at_end": end >= len(plain) - 1,
        "length": math.log(len(plain)),
    }


def _is_repeated(change: Change, plain: str) -> bool:
    """A wording that a sentence uses twice is more often a term than a slip."""
    start, end = (max(change.start - 1, 0), change.end + 1) if change.start == change.end else change[:2]
    stretches = (plain[max(start - left, 0) : end + 2 - left] for left in range(3))
    return any(len(stretch) > 2 and plain.count(stretch) > 1 for stretch in stretches)


def _before(candidate: Candidate, change: Change) -> Features:
    """The tagger's view of the sentence as it was written."""
    evidence = candidate.trial.before
    # An insertion is tagged on the token before it.
    end = min(change.end - candidate.trial.draft.first + 1, len(evidence.keep))
    start = max(min(change.start - candidate.trial.draft.first + 1, end - 1), 0)
    errors = evidence.errors.tolist()
    keep = evidence.keep.tolist()
    elsewhere = keep[: max(start - 2, 0)] + keep[end + 2 :] or [0.95]
    return {
        "chance": _logit(change.confidence),
        "plain_chance": change.confidence,
        "keep": _logit(min(keep[start:end])),
        "surest_keep": _logit(max(keep[start:end])),
        "error": _logit(max(errors[start:end])),
        "error_before": errors[start - 1] if start else 0.2,
        "error_after": errors[end] if end < len(errors) else 0.2,
        "worst_error": max(errors),
        "keep_elsewhere": _logit(sum(elsewhere) / len(elsewhere)),
        "least_keep_elsewhere": min(elsewhere),
    }


def _after(candidate: Candidate, change: Change) -> Features:
    """The tagger's view of the same place, once it has read its own changes."""
    evidence = candidate.trial.after
    keep = error = 0.0
    if evidence is not None:
        near = candidate.trial.draft.positions_near(change) or [0]
        keep = _logit(min(map(evidence.keep.item, near)))
        error = _logit(max(map(evidence.errors.item, near)))
    tried = candidate.was_tried
    return {
        "was_tried": tried,
        "was_checked": tried and evidence is not None,
        "keep_once_made": keep * tried,
        "error_once_made": error * tried,
        "keep_once_others_made": keep * (not tried),
    }


def _rivals(candidate: Candidate, others: Sequence[Candidate]) -> Features:
    near = [other for other in others if other is not candidate and candidate.is_near(other)]
    return {
        "best_rival": max((other.group[0].confidence for other in near), default=0),
        "rival_was_tried": any(other.was_tried for other in near),
        "rivals": math.log1p(len(near)),
    }


def _words(change: Change, plain: str, is_move: bool) -> Features:
    """What the dictionary says of the text around the change, before it and after."""
    before = plain[max(change.start - _CONTEXT, 0) : change.start]
    after = plain[change.end : change.end + _CONTEXT]
    old = plain[change.start : change.end]
    old_words, old_likelihood = _cut(before + old + after)
    new_words, new_likelihood = _cut(before + change.replacement + after)
    lost = [word for word in old_words if word not in new_words]
    gained = [word for word in new_words if word not in old_words]
    is_lost_word = any(len(word) > 1 for word in lost)
    is_gained_word = any(len(word) > 1 for word in gained)
    return {
        "likelihood_gain": max(min(new_likelihood - old_likelihood, 15), -15),
        "words_added": max(min(len(new_words) - len(old_words), 2), -2),
        "rarest_lost": _rarest(lost),
        "rarest_gained": _rarest(gained),
        "loses_word": is_lost_word,
        "gains_word": is_gained_word,
        "swaps_words": is_lost_word and is_gained_word and len(lost) == len(gained) == 1,
        "leaves_half_a_word": not is_move and leaves_half_a_word(change, plain),
    }


@lru_cache(maxsize=64)
def _cut(text: str) -> tuple[list[str], float]:
    """The words and their likelihood. Rivals for one place share the text as it was written."""
    words = lexicon.segment(text)
    return words, lexicon.likelihood(words)


def _rarest(words: Sequence[str]) -> float:
    counts = [lexicon.frequency(word) for word in words if word not in MARKS]
    return math.log1p(min(counts, default=100_000))


def _is_content(word: str) -> bool:
    return (lexicon.tag(word) or "").startswith(_CONTENT_TAGS)


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))
