"""Rules that complete or withdraw the tagger's edits where they are likely to do harm.

They look only at the edits that were proposed, and none depends on the user's thresholds. Positions here
count a sentence's tokens.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise, takewhile
from operator import add

from zhupi.chinese import lexicon
from zhupi.chinese.alike import are_alike
from zhupi.chinese.names import SURNAMES, possible_names
from zhupi.chinese.script import convert
from zhupi.chinese.text import is_hanzi
from zhupi.gec.correct.edits import Group, is_move, is_segmented, span
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import Change, Draft
from zhupi.gec.tokens import MARKS

VERY_SURE = 0.9
"""From this confidence, an edit may touch a name, drop a negation or a time, or leave half a word."""
_MOVE_FROM = 0.2
"""A deleted word moves to where the tagger would write its first character with this probability."""
_NEGATION = re.compile("[不没无未否勿]|非(?!常)")
_FINAL_MARK = re.compile("[。！？!?]")
_MAX_TITLE = 30
_PAUSE_PARTICLES = frozenset("吧呢啊呀嘛")
_MARKDOWN_SIGNS = frozenset("*_~`$")
_BOUND_BELOW = 0.1
"""A character is bound if it stands alone in less than this share of the words that start with it."""
_RARE_BELOW = 100
_EVERYDAY_FROM = 2000
_CONTEXT = 4


def completed(groups: list[Group], drafts: Sequence[Draft], plain: str) -> list[Group]:
    """Mends the edits that the tagger made only half of.

    Args:
        groups: All the sentence's edits, however unsure.
        drafts: The sentence's drafts, after the last round.
        plain: The sentence, with a character for each token.
    """
    for group in groups:
        if len(group) == 1 and not group[0].replacement and group[0].end - group[0].start > 1:
            groups = _with_move(group, groups, [hint for draft in drafts for hint in draft.hints()], plain)
    if len(groups) < 2:
        return groups
    # Insertions on both sides of one character build one phrase around it, so neither is of use alone.
    for index, (one, other) in enumerate(pairwise(groups)):
        if (
            len(one) == len(other) == 1
            and one[0].start == other[0].end - 1 == other[0].start - 1 == one[0].end
        ):
            confidence = min(groups[index][0].confidence, other[0].confidence)
            groups[index : index + 2] = ([each[0]._replace(confidence=confidence)] for each in (one, other))
    return groups


def _with_move(deletion: Group, groups: list[Group], hints: Sequence[Change], plain: str) -> list[Group]:
    """A tagger moves a word by deleting it, and writing it elsewhere at one character a round.

    It is often sure of the deletion alone. The word then goes where the tagger thought of beginning it, and
    if that is too faint a hint or the place is taken, the word stays.
    """
    start, end, _, confidence = deletion[0]
    word = plain[start:end]
    fitting = [hint for hint in hints if hint.replacement == word[0] and not start <= hint.start <= end]
    if not fitting or plain.count(word) > 1:
        return groups
    hint = max(fitting, key=lambda hint: hint.confidence)
    at = hint.start
    others = [group for group in groups if group is not deletion]
    begun = [group for group in others if len(group) == 1 and group[0].start == group[0].end == at]
    rest = [group for group in others if group not in begun]
    if hint.confidence < _MOVE_FROM or any(c.start <= at <= c.end for group in rest for c in group):
        return others
    move = sorted([deletion[0], Change(at, at, word, confidence)])
    return sorted([*rest, move], key=lambda group: group[0])


def is_out_of_bounds(group: Group, sentence: Sentence, drafts: Sequence[Draft] = ()) -> bool:
    """Whether these edits are withdrawn, however sure a model is. A tagger's come from `drafts`."""
    change = group[0]
    row = sentence.row
    if not change.replacement and change.end - change.start == len(sentence.plain):
        return True
    if row.settled and any(_adjoins_replacement(each, sentence) for each in group):
        return True
    if row.protected and any(_reworks_a_term(each, sentence, drafts) for each in group):
        return True
    if row.masked != row.text and _disturbs_markup(group, sentence):
        return True
    return not moves(group, sentence.plain) and (
        _completes_a_title(change, sentence)
        or _closes_a_lead_in(change, sentence)
        or _marks_a_space(change, sentence)
        or _is_regional(change, sentence)
        or _drops_a_spoken_pause(change, sentence.plain)
        or _halves_a_doubled_verb(change, sentence.plain)
    )


def is_risky(group: Group, plain: str) -> bool:
    """Whether the edits change a fact or leave half a word, and the model is not very sure of them."""
    if changes_a_fact(group, plain):
        return True
    return not _is_very_sure(group) and not moves(group, plain) and leaves_half_a_word(group[0], plain)


def changes_a_fact(group: Group, plain: str) -> bool:
    """Whether the edits touch a name, or drop a negation or a time, and the model is not very sure of them.

    Such edits are too rare for a scorer to learn about, and cost the most when they are wrong.
    """
    if _is_very_sure(group):
        return False
    if moves(group, plain):
        return any(_touches_a_name(change, plain, moves=True) for change in group)
    change = group[0]
    return (
        _touches_a_name(change, plain, moves=False)
        or _drops_a_negation(change, plain)
        or _drops_a_time(change, plain)
    )


def _is_very_sure(group: Group) -> bool:
    return min([change.confidence for change in group]) >= VERY_SURE


def moves(group: Group, plain: str) -> bool:
    """Whether the edits only change the order of words."""
    return len(group) > 1 or (len(group[0].replacement) > 1 and is_move(group, plain))


def _adjoins_replacement(change: Change, sentence: Sentence) -> bool:
    """An insertion beside one of the user's replacements would mend the same error twice."""
    neighbours = sentence.starts[max(change.start - 1, 0) : change.start + 1]
    return change.start == change.end and not sentence.row.settled.isdisjoint(neighbours)


def _reworks_a_term(change: Change, sentence: Sentence, drafts: Sequence[Draft]) -> bool:
    """The tagger's edit of a protected term cannot be made, so neither can the rest of that edit.

    The rest is a change beside the place, or one that writes the term's characters again.
    """
    plain = sentence.plain

    def is_protected(index: int) -> bool:
        return 0 <= index < len(plain) and sentence.starts[index] in sentence.row.protected

    blocked = [index for draft in drafts for index in draft.blocked if is_protected(index)]
    if change.start - 1 in blocked or change.end in blocked:
        return True
    before = takewhile(is_protected, range(change.start - 1, -1, -1))
    after = takewhile(is_protected, range(change.end, len(plain)))
    written = set(change.replacement) - set(plain[change.start : change.end])
    return any(plain[index] in written for index in chain(blocked, before, after))


def _disturbs_markup(group: Group, sentence: Sentence) -> bool:
    """Whether the edits carry words across markup, empty an element, or change what Markdown's signs mean.

    That depends on whether a letter, a mark or a space stands beside the sign.
    """
    text = sentence.row.text
    masked = sentence.row.masked
    start = sentence.place(group[0])[0]
    end = sentence.place(group[-1])[1]
    if any(text[at] != masked[at] for at in range(start, end) if masked[at].isspace()):
        return True
    before = text[start - 1 : start]
    after = text[end : end + 1]
    old = text[start:end]
    new = span(group, sentence.plain).replacement
    if before in _MARKDOWN_SIGNS and not (is_hanzi((old + after)[:1]) and is_hanzi((new + after)[:1])):
        return True
    if after in _MARKDOWN_SIGNS and not (is_hanzi((before + old)[-1:]) and is_hanzi((before + new)[-1:])):
        return True
    return not new and before != masked[start - 1 : start] and after != masked[end : end + 1]


def _completes_a_title(change: Change, sentence: Sentence) -> bool:
    """A line without a final mark is a title, a subtitle or a message, and may stay a fragment."""
    plain = sentence.plain
    view = sentence.row.view
    if 0 < change.end < len(plain):
        return False
    adds = len(change.replacement) > change.end - change.start or _FINAL_MARK.search(change.replacement)
    adds_at_end = change.end == len(plain) and bool(adds)
    adds_at_start = change.end == 0 and len(plain) <= _MAX_TITLE
    is_whole_line = sentence.start == 0 or view[sentence.start - 1].isspace()
    return (adds_at_end or adds_at_start) and is_whole_line and not _FINAL_MARK.search(plain)


def _closes_a_lead_in(change: Change, sentence: Sentence) -> bool:
    """A line that ends in a comma, a colon or a semicolon leads on to code, a list or the next line."""
    return change.end == len(sentence.plain) and sentence.plain[-1] in "，：；"


def _marks_a_space(change: Change, sentence: Sentence) -> bool:
    """Subtitles and messages have spaces where prose has commas."""
    if change.start < change.end or change.replacement not in MARKS or change.end == len(sentence.plain):
        return False
    return sentence.row.text[sentence.place(change)[1]].isspace() and not is_segmented(sentence)


def _drops_a_spoken_pause(change: Change, plain: str) -> bool:
    """Speakers pause on a particle such as 吧 or 呢, and a transcript may have no comma after it."""
    is_particle = not change.replacement and plain[change.start : change.end] in _PAUSE_PARTICLES
    return is_particle and is_hanzi(plain[change.end : change.end + 1])


def _halves_a_doubled_verb(change: Change, plain: str) -> bool:
    """The dictionary knows the common ones, such as 帮帮忙 and 把把关."""
    if change.replacement or change.end - change.start != 1:
        return False
    words = (plain[at : at + 3] for at in (max(change.start - 1, 0), change.start))
    return any(len(word) == 3 and word[0] == word[1] != word[2] and lexicon.frequency(word) for word in words)


def _is_regional(change: Change, sentence: Sentence) -> bool:
    """In traditional text, Taiwan's own words, such as 網路 and 軟體, are no errors."""
    if not sentence.row.is_traditional or change.start == change.end:
        return False
    last = min(change.end + 2, len(sentence.plain))
    written = "".join(
        sentence.row.masked[sentence.starts[at]] for at in range(max(change.start - 2, 0), last)
    )
    edited = sentence.plain[max(change.start - 2, 0) : change.start] + change.replacement
    return convert(written, "tw2sp") == edited + sentence.plain[change.end : last]


def _touches_a_name(change: Change, plain: str, moves: bool) -> bool:
    """A name may move as a whole."""
    for start, end in possible_names(plain, change.start, change.end):
        moves_whole = moves and change.start <= start and end <= change.end
        if not moves_whole and not _respells_a_word(change, plain, start, end):
            return True
    return False


def _respells_a_word(change: Change, plain: str, start: int, end: int) -> bool:
    """Two characters with no surname, such as the old city 建康, are more often a misspelt everyday word."""
    is_one_for_one = change.end - change.start == len(change.replacement) == 1
    if end - start != 2 or plain[start] in SURNAMES or not is_one_for_one:
        return False
    word = plain[start : change.start] + change.replacement + plain[change.end : end]
    return lexicon.frequency(word) >= _EVERYDAY_FROM and are_alike(plain[change.start], change.replacement)


def _drops_a_negation(change: Change, plain: str) -> bool:
    """That turns a sentence into its opposite, unless another negation is close by."""
    found = _NEGATION.search(plain, change.start)
    if not found or found.start() >= change.end:
        return False
    return not _NEGATION.search(_edited(change, plain, 2)[1])


def _drops_a_time(change: Change, plain: str) -> bool:
    """Learners often misplace a time such as 晚上 or 九点, but seldom write one too many."""
    deleted = plain[change.start : change.end]
    if change.replacement or len(deleted) < 2 or plain.count(deleted) > 1:
        return False
    tags = ((word, lexicon.tag(word)) for word in lexicon.segment(deleted) if len(word) > 1)
    return any(tag == "t" or (tag == "m" and word[0] in "两二三四五六七八九十") for word, tag in tags)


def leaves_half_a_word(change: Change, plain: str) -> bool:
    """Whether the edit writes only the beginning of a word, or cuts a bound character loose from one."""
    start, text = _edited(change, plain, _CONTEXT)
    near = text[max(start - 1, 0) : start + len(change.replacement) + 1]
    # This spares most edits the segmentation.
    if not (any(map(_is_bound, near)) or any(map(_is_beginning, map(add, near, near[1:])))):
        return False
    end = start + len(change.replacement)
    at = 0
    for word in lexicon.segment(text):
        is_written = at < end and start < at + len(word) and start < end
        if is_written and (_is_bound(word) if len(word) == 1 else _is_beginning(word)):
            return True
        if at in (start - 1, end) and len(word) == 1 and _is_bound(word):
            old = plain[change.start - start : change.end + _CONTEXT]
            index = at if at < start else start + change.end - change.start
            if len(lexicon.word_at(old, index)[1]) > 1:
                return True
        at += len(word)
    return False


def _edited(change: Change, plain: str, context: int) -> tuple[int, str]:
    """Where the replacement starts in the edited text around it, and that text."""
    before = plain[max(change.start - context, 0) : change.start]
    return len(before), before + change.replacement + plain[change.end : change.end + context]


@cache
def _is_bound(char: str) -> bool:
    return lexicon.frequency(char) < _BOUND_BELOW * sum(lexicon.starting_with(char).counts.values())


@lru_cache(maxsize=1 << 15)
def _is_beginning(word: str) -> bool:
    """A rare word, such as 感兴, that is more often the beginning of a longer one."""
    own = lexicon.frequency(word)
    if not 0 < own < _RARE_BELOW:
        return False
    counts = lexicon.starting_with(word[0]).counts.items()
    return sum(count for other, count in counts if other.startswith(word)) > 2 * own
