"""Terms that no edit may touch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from zhupi.errors import InputError
from zhupi.gec.tokens import Token
from zhupi.script import to_simplified


class ProtectedTerms:
    """A look-up for each term length at each position, so the number of terms hardly matters."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = set(as_terms(terms))
        self._terms |= {to_simplified(term) for term in self._terms}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for term in self._terms:
            self._lengths[term[0]].add(len(term))

    def lock(self, tokens: Sequence[Token], *spellings: str) -> list[Token]:
        """Lock the tokens that a term covers in any spelling of the text."""
        covered: set[int] = set()
        for text in set(spellings) if self._terms else ():
            for start, char in enumerate(text):
                for length in self._lengths.get(char, ()):
                    if text[start : start + length] in self._terms:
                        covered.update(range(start, start + length))
        return [token._replace(locked=True) if token.start in covered else token for token in tokens]


def as_terms(terms: Iterable[str]) -> tuple[str, ...]:
    listed = [terms] if isinstance(terms, str) else list(terms)
    if not all(isinstance(term, str) for term in listed):
        raise InputError("protected terms must be strings")
    return tuple(term.strip() for term in listed if term.strip())
