"""How often a character with several readings gets the right one in its sentence, beside pypinyin.

    python benchmarks/readings.py --prose CORPORA/clean-zh/prose --cpp g2pM/data/test

`--prose` is the folder whose lines readings.tsv labels. `--cpp` names the .sent and .lb files of the CPP
dataset (Park and Lee, 2020; github.com/kakaobrain/g2pM). `--draw SEED` prints a sample of the prose to label,
without any system's answer. Once rules are mended for a sample's errors, it is spent: draw another.
"""

import argparse
import bz2
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pypinyin import Style, lazy_pinyin
from pypinyin.contrib.tone_convert import to_tone3
from scipy.stats import binomtest

from zhupi.chinese import cedict, hsk, pinyin
from zhupi.chinese.script import fold

FILES = ("c3", "cft_children", "cmrc2019_stories", "literature_prose", "rmrb2020_features")
SIZE, MOST_OF_ONE = 400, 8


class Case(NamedTuple):
    """A character of a sentence, and the readings that are right for it."""

    sentence: str
    position: int
    right: list[str]


def cpp_cases(stem: Path) -> Iterator[Case]:
    """Yield the cases of one split of the CPP dataset."""
    sentences, labels = (stem.with_name(stem.name + end).read_text("utf-8") for end in (".sent", ".lb"))
    for sentence, label in zip(sentences.splitlines(), labels.split(), strict=True):
        yield Case(sentence.replace("▁", ""), sentence.index("▁"), [label.replace("u:", "v")])


def prose_cases(folder: Path) -> Iterator[Case]:
    """Yield the cases that readings.tsv labels."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            sentence, position = _lines(folder, row["file"])[int(row["line"]) - 1], int(row["position"])
            assert sentence[position] == row["character"], row
            yield Case(sentence, position, row["reading"].split("|"))


def polyphones() -> set[str]:
    """Return the characters that HSK words read in several ways. A neutral tone counts only in a particle."""
    found = defaultdict[str, set[str]](set)
    for word in hsk.levels("2025"):
        entry = cedict.lookup(word)
        for char, syllable in zip(word, entry.syllables if entry else (), strict=False):
            if not syllable.isascii():
                found[char].add(syllable)
    return {char for char, readings in found.items() if len(readings) > 1} | set("的地得了着")


def draw(folder: Path, seed: int) -> Iterator[tuple[str, int, int, str]]:
    """Yield the file, line, position and sentence of random polyphones, a few of each at most."""
    chance, wanted, counts = random.Random(seed), polyphones(), Counter[str]()
    while counts.total() < SIZE:
        lines = _lines(folder, name := chance.choice(FILES))
        sentence = lines[number := chance.randrange(len(lines))]
        # No sentence is longer, so every character of a file is equally likely.
        position = chance.randrange(100)
        char = sentence[position : position + 1]
        if char in wanted and counts[char] < MOST_OF_ONE:
            counts[char] += 1
            yield name, number + 1, position, sentence


def report(name: str, cases: list[Case], show_errors: bool) -> None:
    """Print each system's accuracy with its 95% interval."""
    ours = [_numbered(pinyin.read(fold(case.sentence))[case.position]) for case in cases]
    theirs = [_numbered(_by_pypinyin(case)) for case in cases]
    for system, found in (("zhupi", ours), ("pypinyin", theirs)):
        right = sum(syllable in case.right for case, syllable in zip(cases, found, strict=True))
        low, high = binomtest(right, len(cases)).proportion_ci()
        print(
            f"{name}\t{system}\t{right} of {len(cases)}\t{right / len(cases):.1%} ({low:.1%} to {high:.1%})"
        )
    for (sentence, at, labels), syllable in zip(cases, ours, strict=True):
        if show_errors and syllable not in labels:
            print(sentence[at], syllable, *labels, sentence[max(at - 6, 0) : at + 7], sep="\t")


def _by_pypinyin(case: Case) -> str:
    return lazy_pinyin(case.sentence, Style.TONE, errors=list)[case.position]  # type: ignore[arg-type]


def _numbered(syllable: str | None) -> str:
    return to_tone3(syllable or "", neutral_tone_with_five=True)


@cache
def _lines(folder: Path, name: str) -> list[str]:
    return bz2.decompress((folder / f"{name}.txt.bz2").read_bytes()).decode().split("\n")


def main() -> None:
    """Run what the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cpp", type=Path)
    parser.add_argument("--prose", type=Path)
    parser.add_argument("--draw", type=int, metavar="SEED")
    parser.add_argument("--errors", action="store_true", help="List the characters that zhupi misreads.")
    arguments = parser.parse_args()
    if arguments.cpp:
        report("CPP", list(cpp_cases(arguments.cpp)), arguments.errors)
    if arguments.prose and arguments.draw is not None:
        for name, line, at, text in draw(arguments.prose, arguments.draw):
            print(name, line, at, text[at], f"{text[:at]}[{text[at]}]{text[at + 1 :]}", sep="\t")
    elif arguments.prose:
        report("Prose", list(prose_cases(arguments.prose)), arguments.errors)


if __name__ == "__main__":
    main()
