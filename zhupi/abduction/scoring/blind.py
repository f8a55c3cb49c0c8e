"""The paper's blind comparison: a shuffled sheet for raters, and the tally of the filled sheets."""

import csv
import io
import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.scoring.files import References
from zhupi.abduction.sentences import bare
from zhupi.abduction.story_files import read_rows
from zhupi.errors import InputError
from zhupi.formats.delimited import escape_formula
from zhupi.formats.read import Reader
from zhupi.storage.atomic import write_text
from zhupi.storage.outputs import DOCUMENT, Output
from zhupi.storage.versioned import read_versioned, write_json

FORMAT_VERSION = 1
_COLUMNS = ("item", "obs1", "obs2", "A", "B", "better")
_EQUAL = ("same", "equal", "neutral", "tie", "=")


def make_sheet(
    pairs: Sequence[tuple[LabelledStory, str, str]], names: Mapping[str, str], items: int, seed: int
) -> tuple[str, dict[str, Any]]:
    """Draw a sheet for blind rating, with the two sides of each item in random order.

    Args:
        pairs: Each story, with the system's text and the other side's.
        names: The names of the two sides, which go into the key.
        items: The most stories to draw.
        seed: The seed of the draw.

    Returns:
        The sheet as CSV text, and the key that says which side is the system's.
    """
    generator = random.Random(seed)
    chosen = generator.sample(pairs, min(items, len(pairs)))
    # Each side comes first equally often, as raters tend to favour one position.
    sides = generator.sample(["AB"[(number + seed) % 2] for number in range(len(chosen))], len(chosen))
    sheet, key = io.StringIO(), {}
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for item, ((story, own, other), side) in enumerate(zip(chosen, sides, strict=True), 1):
        a, b = (own, other) if side == "A" else (other, own)
        writer.writerow([item, *map(escape_formula, (story.obs1, story.obs2, a, b)), ""])
        key[str(item)] = {"system": side, "A": a, "B": b}
    return "\ufeff" + sheet.getvalue(), {"format_version": FORMAT_VERSION, **names, "items": key}


def tally(sheets: Sequence[str], key_file: Path, encoding: str | None = None) -> dict[str, Any]:
    """Return how often raters found the system worse, equal or better, with a sign test's p-value.

    The shares are over all judgements. The test is over items, as one item's ratings are not independent.
    Raises `InputError` if the `sheets` have no judgement, have a bad one, or do not belong to `key_file`.
    """
    key = read_versioned(key_file, FORMAT_VERSION)
    if not isinstance(key.get("items"), dict):
        raise InputError(
            f"{key_file}: not the key of a sheet; give the one that `zhupi compare export` wrote"
        )
    verdicts, margins = Counter[str](), Counter[str]()
    for sheet in sheets:
        judged = _judgements(sheet, key["items"], encoding)
        for item in key["items"]:
            verdict = judged.get(item, "blank")
            verdicts[verdict] += 1
            margins[item] += {"better": 1, "worse": -1}.get(verdict, 0)
    total = verdicts.total() - verdicts["blank"]
    if not total:
        raise InputError(f"{sheets[0]}: has no judgement; write A, B or same under `better`")
    won, lost = (sum(sign * margin > 0 for margin in margins.values()) for sign in (1, -1))
    tail = sum(math.comb(won + lost, count) for count in range(min(won, lost) + 1)) / 2 ** (won + lost)
    return {
        "system": key.get("system"),
        "against": key.get("against"),
        **{verdict: verdicts[verdict] / total for verdict in ("worse", "neutral", "better")},
        "judgements": total,
        "blank": verdicts["blank"],
        "items_won": won,
        "items_lost": lost,
        "p_value": min(2 * tail, 1.0),
    }


def _judgements(sheet: str, items: Mapping[str, Any], encoding: str | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for row in read_rows(Reader("item", encoding), sheet, ["item", "A", "B", "better"]):
        if row.error:
            raise InputError(f"{row.place}: {row.error}")
        item, answer = (str(row.fields.get(name) or "").strip() for name in ("item", "better"))
        known = items.get(item)
        if not known or any(bare(str(row.fields.get(side))) != bare(known[side]) for side in "AB"):
            raise InputError(
                f"{row.place}: is not an item of this key; give the key that came with the sheet"
            )
        if item in found:
            raise InputError(f"{row.place}: repeats item {item}; keep each rater's sheet in its own file")
        if answer.upper() in ("A", "B"):
            found[item] = "better" if answer.upper() == known["system"] else "worse"
        elif answer.lower() in ("", *_EQUAL):
            found[item] = "neutral" if answer else "blank"
        else:
            raise InputError(f"{row.place}: {answer[:40]!r} is not a judgement; write A, B or same")
    return found


def export_sheet(
    ref: str,
    hyp: str,
    against: str | None,
    output: Path,
    items: int,
    seed: int,
    overwrite: bool,
    encoding: str | None = None,
) -> tuple[int, Path]:
    """Write a sheet that compares `hyp` with `against`, and its key beside it.

    Without `against`, the other side is each story's first reference in `ref`.

    Returns:
        The number of items on the sheet, and the key's path.

    Raises:
        InputError: `output` is taken or is not a .csv, or the two sides have no story in common.
    """
    if output.suffix.lower() != ".csv":
        raise InputError(f"{output}: a sheet is CSV; end its name in .csv")
    key_file = output.with_suffix(".key.json")
    sheet_output = Output(output, DOCUMENT)
    key_output = Output(key_file, DOCUMENT)
    sheet_output.check(overwrite)
    key_output.check(overwrite)
    references = References(ref, encoding)
    own = references.predictions(hyp, encoding)
    if against:
        other = references.predictions(against, encoding)
    else:
        other = {key: story.references[0] for key, story in references.stories.items() if story.references}
    pairs = [
        (s, own[key], other[key]) for key, s in references.stories.items() if own.get(key) and other.get(key)
    ]
    if not pairs:
        raise InputError(f"{hyp} and {against or ref} explain no story in common; check the files")
    sheet, key = make_sheet(pairs, {"system": hyp, "against": against or "the references"}, items, seed)
    with sheet_output.replacing(overwrite) as sheet_copy, key_output.replacing(overwrite) as key_copy:
        write_json(key_copy, key)
        write_text(sheet_copy, sheet)
    return len(key["items"]), key_file
