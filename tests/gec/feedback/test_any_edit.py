from random import Random
from typing import get_args

from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import Category, Correction, apply_edits

PIECES = [
    *"的地得了着过上下里中来去到完不没有把被在对就才都也个本两二一这我他是很马书後𠮷，。？ A1",
    "但是",
    "虽然",
    "学习",
]


def test_any_edit_in_any_place_gets_a_category_and_notes():
    random = Random(0)
    for _ in range(5_000):
        before, old, new, after = ("".join(random.choices(PIECES, k=random.randint(0, 2))) for _ in range(4))
        if old == new:
            continue
        text = before + old + after
        edits = [as_edit(Change(len(before), len(before + old), new, 0.5), text)]
        (edit,) = categorized(Correction(apply_edits(text, edits), edits)).edits
        assert edit.category in get_args(Category)
        assert all(len(list(notes(text, [edit], language))) == 1 for language in ("zh", "en"))
