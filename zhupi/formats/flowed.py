"""Strings that tell a model how their format lays text out. They are equal to plain strings."""

PARAGRAPH_END = "\u2029"
"""Stands for a line break that no sentence runs over."""


class Flowed(str):
    """A text whose line breaks are only layout, as in a paragraph of Markdown."""

    __slots__ = ()


class Cue(Flowed):
    """A subtitle's text with its tags. In SubStation's formats, `\\N` is a line break."""

    __slots__ = ()
