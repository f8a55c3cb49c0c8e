"""How often the meaning on a handout fits the word's sentence, with the sense model and without.

    python benchmarks/meanings.py CORPORA/clean-zh/prose

meanings.tsv labels words of that folder with the dictionary's senses that fit, which may be none.
`--draw SEED` prints a sample to label, without any system's choice. It draws from the second half of each
file, and the weights were fitted on the first. Once code is mended for a sample's errors, it is spent.
"""

import argparse
import bz2
import csv
import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from scipy.stats import binomtest

from zhupi.chinese import pinyin
from zhupi.chinese.senses import senses_of
from zhupi.complexity.text import WordContext
from zhupi.teaching.gloss.handout import mandarin_handout
from zhupi.teaching.gloss.meanings import DEFAULT_MODEL, Use, fitting_senses, load_encoder
from zhupi.teaching.gloss.passage import Block, Passage
from zhupi.teaching.gloss.words import passage_words

FILES = ("c3", "cft_children", "cmrc2019_stories", "literature_prose", "rmrb2020_features")
SIZE = 200
LEVEL = 3


def draw(folder: Path, seed: int) -> Iterator[tuple[str, int, int, str, str]]:
    """Yield the file, line, position, text and sentence of different words that are new at level 3."""
    chance = random.Random(seed)
    seen = set[str]()
    while len(seen) < SIZE:
        name = chance.choice(FILES)
        lines = _lines(folder, name)
        number = chance.randrange(len(lines) // 2, len(lines) - 1)
        sentence = lines[number]
        handout = mandarin_handout(Passage(name, [Block("paragraph", sentence)]), LEVEL, "2025", set())
        pieces = handout.paragraphs[0].pieces
        # Every piece of a file is about equally likely.
        index = chance.randrange(40)
        if index < len(pieces) and pieces[index].key and pieces[index].text not in seen:
            seen.add(pieces[index].text)
            yield (
                name,
                number + 1,
                sum(len(piece.text) for piece in pieces[:index]),
                pieces[index].text,
                sentence,
            )


def use_at(sentence: str, start: int, text: str) -> Use:
    """Return the use that a handout makes of the word `text` at `start`."""
    end = start + len(text)
    word = next(word for word in passage_words(sentence) if word.start <= start < word.end)
    base = word.base if word.text == text else text
    reading = pinyin.spelt(word.syllables[start - word.start : end - word.start])
    return Use.of(WordContext(sentence, start, end), base, reading)


def report(name: str, shown: Sequence[Sequence[bool]]) -> None:
    """Print how many meanings hold a sense that fits, how many begin with one, and how many senses fit."""
    right = sum(map(any, shown))
    low, high = binomtest(right, len(shown)).proportion_ci()
    print(
        f"{name}\t{right} of {len(shown)}\t{right / len(shown):.1%} ({low:.1%} to {high:.1%})",
        f"first sense {sum(any(fits[:1]) for fits in shown) / len(shown):.1%}",
        f"each sense {sum(map(sum, shown)) / sum(map(len, shown)):.1%}",
        sep="\t",
    )


def measure(folder: Path, show_errors: bool) -> None:
    """Score the labelled words, with the model and without it."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    uses = [
        use_at(_lines(folder, row["file"])[int(row["line"]) - 1], int(row["position"]), row["word"])
        for row in rows
    ]
    labels = [row["senses"].split(" / ") for row in rows]
    for system, encode in (("model", load_encoder(DEFAULT_MODEL, "cpu")), ("no model", None)):
        chosen = fitting_senses(uses, encode)
        shown = [
            [sense.text in right for sense in senses] for senses, right in zip(chosen, labels, strict=True)
        ]
        report(f"{system}, all words", shown)
        report(
            f"{system}, several senses",
            [fits for fits, use in zip(shown, uses, strict=True) if senses_of(use.base)[1:]],
        )
        for use, senses, fits in zip(uses, chosen, shown, strict=True):
            if show_errors and encode and not any(fits):
                print(use.base, use.context.sentence, *(sense.text for sense in senses), sep="\t")


@cache
def _lines(folder: Path, name: str) -> list[str]:
    return bz2.decompress((folder / f"{name}.txt.bz2").read_bytes()).decode().split("\n")


def main() -> None:
    """Run what the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prose", type=Path)
    parser.add_argument("--draw", type=int, metavar="SEED")
    parser.add_argument("--errors", action="store_true", help="List the meanings that do not fit.")
    arguments = parser.parse_args()
    if arguments.draw is None:
        measure(arguments.prose, arguments.errors)
        return
    for name, line, at, word, sentence in draw(arguments.prose, arguments.draw):
        senses = " / ".join(sense.text for sense in senses_of(use_at(sentence, at, word).base))
        print(name, line, at, word, senses, f"{sentence[:at]}[{word}]{sentence[at + len(word) :]}", sep="\t")


if __name__ == "__main__":
    main()
