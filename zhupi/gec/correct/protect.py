"""The user's own lists: terms that no edit may touch, and replacements that always apply."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from zhupi.chinese.script import to_simplified
from zhupi.errors import InputError
from zhupi.formats.text import is_encodable

Pairs = tuple[tuple[str, str], ...]
"""Wrong and right wordings."""
_INSIDE_LATIN_WORD = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z0-9]")
_SEPARATORS = ("\t", "→|[-=]>", "=", "[,，]", "[;；]", " +")
_LIST_MARK = re.compile("[\t,、;]")
_QUOTED = re.compile('"((?:[^"]|"")*)"')
_HEADER = re.compile(
    "(wrong|from|source|old|(错误?|誤|錯誤?|误)(词|詞|写法|寫法)?)\t"
    "(right|correct|to|target|new|(正确?|正確|对|對)(词|詞|写法|寫法)?)",
    re.IGNORECASE,
)


class _Terms:
    """A look-up for each term length at each position, so the number of terms hardly matters."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = set(terms)
        lengths = defaultdict(set)
        for term in self._terms:
            lengths[term[0]].add(len(term))
        self._lengths = {char: sorted(found, reverse=True) for char, found in lengths.items()}

    def __bool__(self) -> bool:
        return bool(self._terms)

    def _ends(self, text: str, start: int) -> Iterator[int]:
        """Where the terms that begin at `start` end, longest first."""
        for length in self._lengths.get(text[start], ()):
            if start + length <= len(text) and text[start : start + length] in self._terms:
                yield start + length


class ProtectedTerms(_Terms):
    """Terms that no edit may touch, in either script."""

    def __init__(self, terms: Iterable[str]) -> None:
        listed = as_terms(terms)
        super().__init__([*listed, *map(to_simplified, listed)])

    def covered(self, *spellings: str) -> set[int]:
        """Returns the offsets that a term covers in any of these spellings of one text."""
        covered: set[int] = set()
        for text in set(spellings) if self._terms else ():
            reach = 0
            for start, char in enumerate(text):
                if char in self._lengths and (end := next(self._ends(text, start), 0)) > reach:
                    covered.update(range(max(start, reach), end))
                    reach = end
        return covered


class Replacements(_Terms):
    """Wrong wordings with the right ones. An entry also matches its wording in the other script."""

    def __init__(self, pairs: Pairs) -> None:
        # An entry that only changes the script must not match the text that it has mended.
        folded = ((to_simplified(wrong), to_simplified(right)) for wrong, right in pairs)
        self._folded, self._exact = {wrong: right for wrong, right in folded if wrong != right}, dict(pairs)
        super().__init__([*self._exact, *self._folded])

    def find(self, text: str, folded: str) -> Iterator[tuple[int, int, str, bool]]:
        """Finds the entries from left to right, the longest first.

        Args:
            text: The text as it was written.
            folded: The same text in simplified script.

        Yields:
            A match's start and end, the right wording, and whether that is in the script of `folded`.
        """
        reach = 0
        for start in range(len(text)):
            if start < reach or (text[start] not in self._lengths and folded[start] not in self._lengths):
                continue
            for end in sorted({*self._ends(text, start), *self._ends(folded, start)}, reverse=True):
                is_folded = text[start:end] not in self._exact
                read, entries = (folded, self._folded) if is_folded else (text, self._exact)
                if (right := entries.get(read[start:end])) is not None and _is_wrong(read, start, end, right):
                    yield start, end, right, is_folded
                    reach = end
                    break


def _is_wrong(text: str, start: int, end: int, right: str) -> bool:
    """A match inside a longer Latin word, or inside its own right wording, is no error."""
    if _INSIDE_LATIN_WORD.match(text, start) or _INSIDE_LATIN_WORD.match(text, end):
        return False
    return len(right) <= end - start or right not in text[max(end - len(right), 0) : start + len(right)]


def as_pairs(replace: Mapping[str, str]) -> Pairs:
    """Returns the entries of a mapping from wrong to right. Raises `InputError` for anything else."""
    if not isinstance(replace, Mapping) or not all(isinstance(s, str) for e in replace.items() for s in e):
        raise InputError("replace: give a mapping from each wrong wording to the right one, both strings")
    if not all(wrong.strip() for wrong in replace):
        raise InputError("replace: a wrong wording is empty; remove that entry", field="replace")
    _refuse_bad_bytes([*replace, *replace.values()], "replace")
    return tuple(replace.items())


def parse_replacements(lines: Iterable[str], origin: str) -> dict[str, str]:
    """Reads a list that has a wrong wording and the right one on each line.

    A tab separates the two, or else an arrow, an equals sign, a comma, a semicolon or a space. With nothing
    after it, the wording is deleted. Blank lines, lines that start with `#` and a header such as
    `wrong,right` are skipped, and a spreadsheet's quotation marks and empty cells are dropped.

    Raises:
        InputError: If a line is no pair or contradicts an earlier one. It names `origin` and the line.
    """
    entries: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip("\t,; \u3000") or line.startswith("#"):
            continue
        splits = (re.split(separator, line.strip(" ")) for separator in _SEPARATORS)
        parts = list(map(_unquoted, next((each for each in splits if len(each) > 1), [])))
        while len(parts) > 2 and not parts[-1]:
            parts.pop()
        if len(entries) < 2 and not any(entries.values()) and _HEADER.fullmatch("\t".join(parts)):
            # A lone cell above the header is the table's title.
            entries.clear()
            continue
        if len(parts) != 2 or not parts[0]:
            raise InputError(f"{origin}, line {number}: write the wrong wording, a tab, and the right one")
        if entries.setdefault(parts[0], parts[1]) != parts[1]:
            raise InputError(f"{origin}, line {number}: {parts[0]} has another replacement above; keep one")
    return entries


def parse_terms(lines: Iterable[str]) -> list[str]:
    """Returns the terms of a list that has one on each line.

    People also put several on a line, or save a table. So each piece of a line between tabs, half-width
    commas, semicolons or 、 is a term too, unless it is a single character. A phrase with ， stays whole.
    """
    terms = []
    for line in lines:
        pieces = list(map(_unquoted, _LIST_MARK.split(line)))
        terms += [line, *(piece for piece in pieces if len(piece) > 1 and piece != line.strip())]
    return terms


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell := cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def as_terms(terms: Iterable[str]) -> tuple[str, ...]:
    """Returns the terms, stripped and without blank ones. Raises `InputError` if one is no string."""
    listed = [terms] if isinstance(terms, str) else list(terms)
    if not all(isinstance(term, str) for term in listed):
        raise InputError("protected terms must be strings")
    _refuse_bad_bytes(listed, "protect")
    return tuple(term.strip() for term in listed if term.strip())


def _refuse_bad_bytes(texts: Iterable[str], option: str) -> None:
    if not is_encodable("".join(texts)):
        raise InputError(f"{option}: an entry is not valid Unicode; remove it", field=option)
