"""Writing a sheet for blind raters."""

from pathlib import Path

from zhupi.abduction.scoring.blind import make_sheet
from zhupi.abduction.scoring.files import References
from zhupi.errors import InputError
from zhupi.formats.destination import check_destination
from zhupi.storage.atomic import write_text
from zhupi.storage.versioned import write_json


def export_sheet(
    ref: str, hyp: str, against: str | None, output: Path, items: int, seed: int, overwrite: bool
) -> tuple[int, Path]:
    """Without `against`, the other side is each story's first reference. Returns the items and the key."""
    if output.suffix.lower() != ".csv":
        raise InputError(f"{output}: a sheet is CSV; end its name in .csv")
    key_file = output.with_suffix(".key.json")
    for path in (output, key_file):
        check_destination(str(path), overwrite)
    references = References(ref)
    own = references.predictions(hyp)
    if against:
        other = references.predictions(against)
    else:
        other = {key: story.references[0] for key, story in references.stories.items() if story.references}
    pairs = [
        (s, own[key], other[key]) for key, s in references.stories.items() if own.get(key) and other.get(key)
    ]
    if not pairs:
        raise InputError(f"{hyp} and {against or ref} explain no story in common; check the files")
    sheet, key = make_sheet(pairs, {"system": hyp, "against": against or "the references"}, items, seed)
    write_json(key_file, key)
    write_text(output, sheet)
    return len(key["items"]), key_file
