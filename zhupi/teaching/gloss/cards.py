"""The new words of handouts as a table for flash cards."""

import csv
import io
from collections.abc import Sequence

from zhupi.chinese import cedict
from zhupi.formats.delimited import escape_formula
from zhupi.formats.values import to_cell
from zhupi.teaching.gloss import wording
from zhupi.teaching.gloss.handout import Handout

_COLUMNS = ("word", "reading", "level", "meaning", "sentence", "easier", "standard", "credit")


def to_csv(handouts: Sequence[Handout]) -> bytes:
    """Return a CSV file with a row for each new word of the `handouts`, in the UTF-8 that Excel opens."""
    cards = dict[tuple[str, str | None], list[object]]()
    table = io.StringIO()
    for handout in handouts:
        for word in handout.glossary:
            own = [word.word, word.reading, word.level, word.meaning, word.sentence, "、".join(word.easier)]
            cards.setdefault((word.word, word.reading), [*own, wording.standard_name(handout), cedict.CREDIT])
    rows = ([escape_formula(to_cell(value)) for value in card] for card in cards.values())
    csv.writer(table).writerows([_COLUMNS, *rows])
    return table.getvalue().encode("utf-8-sig")
