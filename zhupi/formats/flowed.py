"""Strings that tell a model how their format lays text out. They are equal to plain strings."""

from typing import NamedTuple

PARAGRAPH_END = "\u2029"
"""Stands for a line break that no sentence runs over."""


class Flowed(str):
    """A text whose line breaks are only layout, as in a paragraph of Markdown."""

    __slots__ = ()


class Markdown(Flowed):
    """Lines of a Markdown file."""

    prose: str
    """The same lines with all but their prose masked, which only the whole file can show."""


class Surroundings(NamedTuple):
    """The parts of a cue's sentences that other cues hold."""

    before: str = ""
    after: str = ""


class Cue(Flowed):
    """A subtitle's text with its tags. In SubStation's formats, `\\N` is a line break."""

    likely = Surroundings()
    possible = Surroundings()
    """Differs from `likely` where it is unclear whether a sentence ends with a cue."""
