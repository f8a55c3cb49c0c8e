"""Replacing a story's names with ATOMIC's PersonX and PersonY, and putting them back in COMET's answers."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from zhupi.abduction.sentences import is_rare, tidy


class Person(NamedTuple):
    """The three forms in which a person is mentioned, such as he, him and his."""

    subject: str
    object: str
    possessive: str


_PRONOUNS = {
    "i": Person("I", "me", "my"),
    "we": Person("we", "us", "our"),
    "he": Person("he", "him", "his"),
    "she": Person("she", "her", "her"),
    "they": Person("they", "them", "their"),
}
_SOMEONE = Person("someone", "someone", "someone's")
_TITLE = re.compile(r"(Mrs?|Ms|Miss|Dr|Prof)\.?")
_TOKEN = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\.|[^\W\d_]+")
_NOT_BEFORE_A_NAME = {"the", "a", "an", "in", "on", "new", "san", "st", "last", "next"}
_PLACEHOLDER = re.compile(r"\b(?:(?i:person ?([xyz]))|([XYZ])(?![-.]\w))(['’]s|s)?\b( [a-z]+s\b)?")
_BEGINS_A_CLAUSE = re.compile(r"(?:^|\b(?:because|if|that|what|when|where|whether|while|why|how) )$")
_CONTRACTED = {"m": " is", "re": " is", "ve": " has", "ll": " will"}


class Event(NamedTuple):
    """An observation in ATOMIC's style, with the people whom PersonX, PersonY and PersonZ stand for."""

    head: str
    """The observation as ATOMIC would put it."""
    people: Sequence[Person]

    def restore(self, tail: str) -> str:
        """Return COMET's `tail` with each placeholder replaced by its person, or by "someone"."""

        def named(match: re.Match[str]) -> str:
            index = "XYZ".index((match[1] or match[2]).upper())
            person = self.people[index] if index < len(self.people) else _SOMEONE
            following = match[4] or ""
            if match[3]:
                return person.possessive + following
            if _BEGINS_A_CLAUSE.search(tail, 0, match.start()):
                return person.subject + _agreeing(following, person.subject)
            return person.object + following

        return _PLACEHOLDER.sub(named, tail)


def _agreeing(verb: str, subject: str) -> str:
    """Make ATOMIC's third-person `verb`, which has a leading space, agree with `subject`."""
    if subject not in ("I", "we", "they"):
        return verb
    irregular = {" is": " am", " was": " was"} if subject == "I" else {" is": " are", " was": " were"}
    if known := (irregular | {" has": " have", " always": " always", " sometimes": " sometimes"}).get(verb):
        return known
    return re.sub(r"(?:(?<=ch|sh|ss|zz|go|do)|(?<=x))es$|(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))


def as_event(observation: str) -> Event:
    """Return `observation` with placeholders for the first three people that it mentions.

    A mention is a name, the word "I", or another subject pronoun if nobody was mentioned before it.
    """
    text = tidy(observation).rstrip(".!")
    people: list[Person] = []
    head = ""
    position = 0
    for start, end, person in _mentions(text):
        if person not in people and len(people) < 3:
            people.append(person)
        if person in people:
            head += text[position:start] + "Person" + "XYZ"[people.index(person)]
            position = end
    head = re.sub(r"(?<=Person[XYZ])['’](m|re|ve|ll)\b", lambda m: _CONTRACTED[m[1]], head + text[position:])
    return Event(head, people)


def _mentions(text: str) -> list[tuple[int, int, Person]]:
    tokens = list(_TOKEN.finditer(text))
    index = 0
    mentions: list[tuple[int, int, Person]] = []
    while index < len(tokens):
        token = tokens[index]
        last = index
        pronoun = _PRONOUNS.get(token[0].lower())
        if pronoun:
            if token[0] == "I" or not mentions:
                mentions.append((*token.span(), pronoun))
        elif _begins_a_name(token[0], tokens[index - 1][0] if index else None):
            while last + 1 < len(tokens) and _continues_a_name(text, tokens[last], tokens[last + 1]):
                last += 1
            name = text[token.start() : tokens[last].end()]
            mentions.append((token.start(), tokens[last].end(), Person(name, name, f"{name}'s")))
        index = last + 1
    return mentions


def _begins_a_name(word: str, before: str | None) -> bool:
    if not word[0].isupper() or (before and before.lower() in _NOT_BEFORE_A_NAME):
        return False
    if _TITLE.fullmatch(word) or word in _first_names():
        return True
    # A rare word that opens a story's sentence is far more often a name than anything else.
    return before is None and word.istitle() and is_rare(word) and not word.endswith(("ly", "ing", "ed", "s"))


def _continues_a_name(text: str, before: re.Match[str], token: re.Match[str]) -> bool:
    return text[before.end() : token.start()] in (" ", "-") and token[0][0].isupper() and token[0] != "I"


@cache
def _first_names() -> frozenset[str]:
    """Common English first names, and the words for parents that stories use as names."""
    return frozenset(files("zhupi.abduction").joinpath("first_names.txt").read_text("utf-8").split())
