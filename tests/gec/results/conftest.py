import json
from pathlib import Path

import pytest

from zhupi.formats.arrow import to_dict
from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Correction, apply_edits


def _record(number, text, *changes, **fields):
    edits = [as_edit(Change(*change), text) for change in changes]
    result = to_dict(categorized(Correction(apply_edits(text, edits), edits)))
    return {"row": number, "text": text, **result, **fields}


@pytest.fixture
def results(zhupi):
    """Writes a file of results. A row is its text, then its changes, and maybe a dict of more fields."""

    def write(name, *rows):
        records = []
        for number, row in enumerate(rows):
            fields = row[-1] if isinstance(row[-1], dict) else {}
            records.append(_record(number, *(part for part in row if part is not fields), **fields))
        Path(name).write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
        return records

    return write
