"""The distribution of error types, as in the paper's Figure 2."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from zhupi.errors import InputError
from zhupi.gec.scoring.compare import EDIT_TYPES
from zhupi.gec.scoring.m2 import Sentence
from zhupi.storage.atomic import replacing


def count_types(sentences: Sequence[Sentence]) -> dict[str, int]:
    """Distinct edits of every target of every row."""
    annotations = (annotation for sentence in sentences for annotation in sentence.annotations.values())
    counts = Counter(edit.type[0] for annotation in annotations for edit in set(annotation.edits))
    return {kind: counts[kind] for kind in EDIT_TYPES}


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: a plot's name ends in .png, .svg or .pdf")


def plot_types(files: Mapping[str, Sequence[Sentence]], path: Path) -> None:
    """Bars are shares, so that sets of any size fit on one axis; their labels are counts."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(files)
    for number, (name, sentences) in enumerate(files.items()):
        counts = list(count_types(sentences).values())
        places = [place - 0.4 + (number + 0.5) * width for place in range(len(counts))]
        bars = axes.bar(places, [100 * count / max(sum(counts), 1) for count in counts], width, label=name)
        axes.bar_label(bars, [f"{count:,}" for count in counts], fontsize=8)
    axes.set_xticks(range(len(EDIT_TYPES)), [name.replace("_", " ") for name in EDIT_TYPES.values()])
    axes.set_ylabel("Share of edits (%)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
