"""Edits written inside their text, as in 他跑[的>得]很快."""

import re

from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Correction, apply_edits


def parse(marked):
    """Returns the original text and its edits, with their categories."""
    changes = []
    while found := re.search(r"\[([^>\]]*)>([^\]]*)\]", marked):
        changes.append(Change(found.start(), found.start() + len(found[1]), found[2], 0.9))
        marked = marked[: found.start()] + found[1] + marked[found.end() :]
    edits = [as_edit(change, marked) for change in changes]
    return marked, categorized(Correction(apply_edits(marked, edits), edits)).edits
