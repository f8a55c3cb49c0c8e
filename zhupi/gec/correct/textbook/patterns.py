"""The textbook rules' patterns: their parser and their matcher. docs/correcting.md gives the notation.

A pattern is matched against characters, because a dictionary cuts 看电视 and 二个 as one word each. Only its
two ends and its gaps must fall between words. Positions here count the characters of one sentence.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from zhupi.chinese import cedict, lexicon
from zhupi.chinese.text import is_hanzi

Span = tuple[int, int]
_TOKEN = re.compile(r"(?:not-)?(?:before|after)\(|<[a-z-]+>|……|[…()\[\]|/?+^$]|[^\s…()\[\]<>|/?+^$a-z]+|\S")
_A_NOT_A = re.compile(r"(?![不动时])(\w\w?)[不没]\1")
_CLAUSE_MARKS = frozenset("，。；：？！…—“”‘’「」『』（）\n\r")
_LONGEST_WORD = 4
_CLAUSE_GAP = 24
_SENTENCE_GAP = 60
_RARE_BELOW = 10
_TAGS = {
    "<listed-noun>": ("n", "nz", "vn"),
    "<listed-verb>": ("v", "vn"),
    "<listed-adjective>": ("a", "ad", "an"),
    "<listed-name>": ("nr", "nrt", "nrfg"),
    "<listed-place>": ("ns", "nt", "s"),
}


class Subject:
    """A sentence in simplified script, with what the patterns ask about it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.keys = {*text, *(text[at : at + 2] for at in range(len(text) - 1))}
        self._ends: dict[tuple[_Ends, int], tuple[int, ...]] = {}
        self._starts: dict[_Ends, list[int]] = {}

    def ends(self, find: "_Ends", at: int) -> tuple[int, ...]:
        """Returns what `find` gives at a position. Many patterns ask about the same phrase, so it is kept."""
        if (found := self._ends.get((find, at))) is None:
            found = self._ends[find, at] = tuple(find(self, at))
        return found

    def starts(self, find: "_Ends") -> list[int]:
        """Returns the breaks at which `find` gives anything."""
        if (found := self._starts.get(find)) is None:
            found = self._starts[find] = [at for at in self.breaks if find(self, at)]
        return found

    @cached_property
    def breaks(self) -> list[int]:
        """The positions between its words, with its start and its end."""
        breaks = [0]
        for word in lexicon.segment(self.text):
            breaks += [breaks[-1] + cut for cut in _cuts(word)]
        return breaks

    @cached_property
    def is_break(self) -> Callable[[int], bool]:
        """Whether a position is one of `breaks`."""
        return frozenset(self.breaks).__contains__


@lru_cache(maxsize=1 << 15)
def _cuts(word: str) -> tuple[int, ...]:
    """Where a segment can be cut, and its end. The segmenter keeps phrases such as 我会 and 做完 whole."""
    is_noun = (lexicon.tag(word) or "n").startswith("n") and word[0] not in "我你他她"
    if len(word) == 1 or is_noun or cedict.is_listed(word):
        return (len(word),)
    inner = (cut for cut in range(1, len(word)) if all(map(lexicon.frequency, (word[:cut], word[cut:]))))
    return (*inner, len(word))


_Ends = Callable[[Subject, int], Collection[int]]


class _Node(NamedTuple):
    ends: _Ends
    """Where the matches that start at a position end, the preferred first."""
    needs: tuple[frozenset[str], ...] = ()
    """A sentence that matches holds a key from each. That spares most sentences the matching."""
    is_condition: bool = False
    reach: int = _SENTENCE_GAP
    """No match is longer, so a condition looks no further back."""


class Match(NamedTuple):
    """Where a pattern matched, and where each of its bracketed parts did."""

    whole: Span
    parts: tuple[Span, ...]


class Pattern:
    """A parsed pattern. Make one with `Classes.pattern`."""

    def __init__(self, items: Sequence[_Node | None]) -> None:
        # None stands for a bracket.
        self._items = items
        self._first = next(item for item in items if item and not item.is_condition)
        self._needs = sorted({need for item in items if item for need in item.needs}, key=len)

    def find(self, subject: Subject) -> Iterator[Match]:
        """Yields the preferred match at each start, from left to right."""
        if any(map(subject.keys.isdisjoint, self._needs)):
            return
        for start in subject.starts(self._first.ends):
            if found := self._match(subject, (start,)):
                cuts = [at for at, item in zip(found, self._items, strict=False) if item is None]
                yield Match((start, found[-1]), tuple(zip(cuts[::2], cuts[1::2], strict=True)))

    def _match(self, subject: Subject, path: tuple[int, ...]) -> tuple[int, ...] | None:
        """`path` has the position before each item so far. Conditions are slow, so they are checked last."""
        if len(path) > len(self._items):
            placed = zip(self._items, path, strict=False)
            conditions = (item.ends(subject, at) for item, at in placed if item and item.is_condition)
            return path if subject.is_break(path[-1]) and all(conditions) else None
        item = self._items[len(path) - 1]
        for end in item.ends(subject, path[-1]) if item and not item.is_condition else path[-1:]:
            if found := self._match(subject, (*path, end)):
                return found
        return None


class Classes:
    """The classes of words and phrases that patterns name.

    Args:
        words: For each class, its words and the classes that it includes, with spaces between them.
        phrases: For each class, the patterns that it stands for.
    """

    def __init__(self, words: Mapping[str, str], phrases: Mapping[str, Sequence[str]]) -> None:
        self._words = words
        self._phrases = phrases
        self._nodes = _BUILT_IN | {name: _remembered(_listed(tags)) for name, tags in _TAGS.items()}

    def pattern(self, source: str) -> Pattern:
        """Parses a pattern. Raises `ValueError` if it breaks the notation or names an unknown class."""
        tokens = _TOKEN.findall(source)[::-1]
        items: list[_Node | None] = []
        while tokens:
            items += [None, *self._part(tokens), None] if _takes(tokens, "[") else [self._item(tokens)]
        return Pattern(items)

    def _part(self, tokens: list[str]) -> list[_Node]:
        options = self._options(tokens, "]")
        return options[0] if len(options) == 1 else [_either([_chain(items) for items in options])]

    def _options(self, tokens: list[str], closing: str) -> list[list[_Node]]:
        options: list[list[_Node]] = [[]]
        while not _takes(tokens, closing):
            if _takes(tokens, "|"):
                options.append([])
            else:
                options[-1].append(self._item(tokens))
        return options

    def _item(self, tokens: list[str]) -> _Node:
        options = [self._atom(tokens)]
        while _takes(tokens, "/"):
            options.append(self._atom(tokens))
        node = _either(options)
        if _takes(tokens, "+"):
            node = _repeated(node)
        return _either([node, _chain([])]) if _takes(tokens, "?") else node

    def _atom(self, tokens: list[str]) -> _Node:
        token = tokens.pop() if tokens else "the end"
        if token.endswith("("):
            group = _either([_chain(items) for items in self._options(tokens, ")")])
            return group if token == "(" else _condition(group, "after" in token, "not" not in token)
        if token in self._nodes or token.startswith("<"):
            return self._named(token)
        if token.isascii() and not token.isdigit():
            raise ValueError(f"expected a word, a class or a bracket, and found {token}")
        return _words([token])

    def _named(self, token: str) -> _Node:
        if token not in self._nodes:
            if (name := token.strip("<>")) in self._words:
                self._nodes[token] = _words(self._members(name))
            elif name in self._phrases:
                source = f"({' | '.join(self._phrases[name])})"
                self._nodes[token] = _remembered(self._atom(_TOKEN.findall(source)[::-1]))
            else:
                raise ValueError(f"there is no class {token}")
        return self._nodes[token]

    def _members(self, name: str) -> Iterator[str]:
        for word in self._words[name].split():
            yield from self._members(word.strip("<>")) if word.startswith("<") else (word,)


def _takes(tokens: list[str], token: str) -> bool:
    return tokens[-1:] == [token] and bool(tokens.pop())


def _words(words: Iterable[str]) -> _Node:
    by_first: dict[str, list[str]] = {}
    for word in (listed := sorted(set(words), key=len, reverse=True)):
        by_first.setdefault(word[0], []).append(word)

    def ends(subject: Subject, at: int) -> Sequence[int]:
        found = by_first.get(subject.text[at : at + 1])
        return [at + len(word) for word in found if subject.text.startswith(word, at)] if found else ()

    return _Node(ends, (frozenset(word[:2] for word in listed),), reach=len(listed[0]))


def _listed(tags: tuple[str, ...]) -> _Node:
    """Words that the dictionary gives one of these tags. Its tags for single characters are too unsure."""

    def ends(subject: Subject, at: int) -> Sequence[int]:
        text = subject.text
        if at + 1 >= len(text):
            return ()
        counts, found, longest = lexicon.starting_with(text[at])
        last = min(at + min(longest.get(text[at : at + 2], 0), _LONGEST_WORD), len(text))
        words = (text[at:end] for end in range(last, at + 1, -1))
        return [at + len(word) for word in words if found.get(word) in tags and counts[word] >= _RARE_BELOW]

    return _Node(ends, reach=_LONGEST_WORD)


def _gap(limit: int, stops: frozenset[str]) -> _Node:
    def ends(subject: Subject, at: int) -> Collection[int]:
        reached = []
        for end in range(at, min(at + limit, len(subject.text)) + 1) if subject.is_break(at) else ():
            if subject.is_break(end):
                reached.append(end)
            if subject.text[end : end + 1] in stops:
                break
        return reached

    return _remembered(_Node(ends, reach=limit))


def _remembered(node: _Node) -> _Node:
    return node._replace(ends=lambda subject, at: subject.ends(node.ends, at))


def _position(holds: Callable[[Subject, int], bool]) -> _Node:
    return _Node(lambda subject, at: (at,) if holds(subject, at) else (), reach=0)


def _starts_a_clause(subject: Subject, at: int) -> bool:
    before = subject.text[:at].rstrip()
    return not before or before[-1] in _CLAUSE_MARKS


def _ends_a_clause(subject: Subject, at: int) -> bool:
    after = subject.text[at:].lstrip()
    return not after or after[0] in _CLAUSE_MARKS


def _either(options: Sequence[_Node]) -> _Node:
    if len(options) == 1:
        return options[0]
    functions = [option.ends for option in options]

    def ends(subject: Subject, at: int) -> Collection[int]:
        return {end: None for function in functions for end in function(subject, at)}

    node = _Node(ends, reach=max(option.reach for option in options))
    if not all(option.needs for option in options):
        return node
    return node._replace(needs=(frozenset().union(*(min(option.needs, key=len) for option in options)),))


def _chain(items: Sequence[_Node]) -> _Node:
    functions = [item.ends for item in items]

    def ends(subject: Subject, at: int) -> Collection[int]:
        reached = {at: None}
        for function in functions:
            if not (reached := {end: None for start in reached for end in function(subject, start)}):
                break
        return reached

    if len(items) == 1:
        return items[0]
    needs = tuple(need for item in items for need in item.needs)
    return _Node(ends, needs, reach=min(sum(item.reach for item in items), _SENTENCE_GAP))


def _repeated(node: _Node) -> _Node:
    def ends(subject: Subject, at: int) -> Collection[int]:
        reached = set[int]()
        latest = {at}
        while latest and min(latest) < at + _CLAUSE_GAP:
            latest = {end for start in latest for end in node.ends(subject, start)} - reached
            reached |= latest
        return sorted(reached, reverse=True)

    return _Node(ends, node.needs)


def _condition(node: _Node, looks_back: bool, is_wanted: bool) -> _Node:
    def holds(subject: Subject, at: int) -> bool:
        if any(map(subject.keys.isdisjoint, node.needs)):
            return not is_wanted
        if looks_back:
            starts = range(at, max(at - node.reach, 0) - 1, -1)
            return is_wanted == any(at in node.ends(subject, start) for start in starts)
        return is_wanted == bool(node.ends(subject, at))

    return _Node(_position(holds).ends, node.needs if is_wanted else (), is_condition=True, reach=0)


def _a_not_a(subject: Subject, at: int) -> Sequence[int]:
    found = _A_NOT_A.match(subject.text, at)
    return (found.end(),) if found else ()


_BUILT_IN = {
    "…": _gap(_CLAUSE_GAP, _CLAUSE_MARKS),
    "……": _gap(_SENTENCE_GAP, frozenset()),
    "^": _position(_starts_a_clause),
    "$": _position(_ends_a_clause),
    "<start>": _position(lambda subject, at: not subject.text[:at].strip()),
    "<break>": _position(lambda subject, at: subject.is_break(at)),
    "<a-not-a>": _Node(_a_not_a, (frozenset("不没"),)),
    "<hanzi>": _Node(lambda subject, at: (at + 1,) if is_hanzi(subject.text[at : at + 1]) else (), reach=1),
}
