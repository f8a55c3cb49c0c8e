"""Measures the categories of the starter model's edits, on sentences that no rule was developed on.

python benchmarks/categories.py MuCGEC_test.txt          # the share of `other`, and the accuracy
python benchmarks/categories.py MuCGEC_test.txt --list   # edits to label, without their categories

categories.tsv holds the model-labelled edits. The textbook rules are off, as each names its own category.
"""

import csv
from collections import Counter
from pathlib import Path

from timing import parser_for, sources_of

from zhupi import Corrector, Edit

_LABELS = Path(__file__).with_suffix(".tsv")
_ROWS, _LABELLED, _CONTEXT = range(5000, 5400), 150, 12

Place = tuple[int, int, int]
"""The corpus's row, from 0, and the edit's start and end."""


def read_labels() -> dict[Place, str]:
    """Returns the right category of each labelled edit."""
    with _LABELS.open(encoding="utf-8") as file:
        rows = csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t")
        return {(int(row["row"]), int(row["start"]), int(row["end"])): row["category"] for row in rows}


def in_context(edit: Edit, text: str) -> str:
    """Returns an edit between the characters around it."""
    before, after = text[max(edit.start - _CONTEXT, 0) : edit.start], text[edit.end : edit.end + _CONTEXT]
    return f"{before}[{edit.original}→{edit.replacement}]{after}"


def main() -> None:
    """Prints the edits to label, or the figures."""
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="Lines of id, TAB, sentence.")
    parser.add_argument("--list", action="store_true", help="Print the edits to label.")
    options = parser.parse_args()
    texts = sources_of(options.corpus)
    results = Corrector.load(device="cpu", precision="fp32").correct_batch([texts[row] for row in _ROWS])
    edits = {
        (row, edit.start, edit.end): edit
        for row, result in zip(_ROWS, results, strict=True)
        for edit in result.edits
    }
    if options.list:
        for place, edit in list(edits.items())[:_LABELLED]:
            print(*place, in_context(edit, texts[place[0]]), sep="\t")
        return
    counts = Counter(edit.category for edit in edits.values())
    print(
        f"{len(edits)} edits:", ", ".join(f"{name} {n / len(edits):.1%}" for name, n in counts.most_common())
    )
    labels = read_labels()
    found = {place: label for place, label in labels.items() if place in edits}
    wrong = {place: label for place, label in found.items() if edits[place].category != label}
    for place, label in wrong.items():
        print(f"  {edits[place].category} for {label}: {in_context(edits[place], texts[place[0]])}")
    print(f"The model still makes {len(found)} of the {len(labels)} labelled edits.")
    print(f"Right: {len(found) - len(wrong)}, or {1 - len(wrong) / len(found):.1%}")


if __name__ == "__main__":
    main()
