"""Checks the starter rater where no ratings exist: features, Cantonese, detection, int8, graded words.

python benchmarks/complexity.py /path/to/corpora [--levels WORDS.tsv]
"""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import spearmanr
from timing import in_turns, parser_for, sources_of

from zhupi import ComplexityRater
from zhupi.chinese import mandarin
from zhupi.chinese.languages import variety_of
from zhupi.chinese.script import fold, to_traditional
from zhupi.complexity.text import count_strokes
from zhupi.formats.rows import batched

EVERYDAY = "佢哋 唔 喺 佢 我哋 嘅 咗 係 啲 冇 嘢 咁 嚟 睇"


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def treebank(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]


def check_features(rows: list[dict[str, str]]) -> None:
    for column, ours in {
        "log freq": mandarin.frequency,
        "strokes": count_strokes,
        "word length": len,
    }.items():
        pairs = [(row["word"], row[column], ours(row["word"])) for row in rows]
        differing = [f"{word} {theirs} → {own}" for word, theirs, own in pairs if float(theirs or 0) != own]
        print(f"{column}: {len(differing)} of {len(rows):,} words differ", *differing, sep="; ")


def check_detection(sets: dict[str, list[str]]) -> None:
    for name, texts in sets.items():
        found = sum(variety_of(fold(text)) == "cantonese" for text in texts)
        print(f"{name}: {found:,} of {len(texts):,} detected as Cantonese ({found / len(texts):.1%})")


def check_cantonese(rater: ComplexityRater, sentences: list[str]) -> None:
    for variety in ("cantonese", "auto"):
        ratings = rater.rate_batch(sentences, variety=variety)
        words = [word for rating in ratings for word in rating.words]
        print(f"--variety {variety}, all words:", dict(Counter(word.band for word in words)))
        for everyday in EVERYDAY.split():
            own = [word for word in words if word.word == everyday]
            highest = max(word.score for word in own)
            print(f"  {everyday}: {dict(Counter(word.band for word in own))}, at most {highest:.3f}")


def check_levels(rater: ComplexityRater, rows: list[dict[str, str]]) -> None:
    """Each word is rated alone, without a sentence."""
    ratings = rater.rate_batch(
        [{"text": row["word"], "word": row["word"]} for row in rows], variety="mandarin"
    )
    words, levels = [rating.words[0] for rating in ratings], [int(row["level"]) for row in rows]
    by_score = spearmanr([word.score for word in words], levels)[0]
    by_rarity = spearmanr([-word.features.frequency for word in words], levels)[0]
    print(f"Spearman with the level of {len(rows):,} words: score {by_score:.2f}, rarity {by_rarity:.2f}")
    for level in sorted(set(levels)):
        own = [word for word, found in zip(words, levels, strict=True) if found == level]
        mean = sum(word.score for word in own) / len(own)
        print(f"  level {level}: mean {mean:.3f}, {dict(Counter(word.band for word in own))}")


def check_rounding(rater: ComplexityRater, texts: Sequence[str]) -> None:
    with patch("zhupi.complexity.encoder.vectors.exported", return_value=None):
        plain = ComplexityRater.load()
    # The dictionaries' caches serve both sides.
    rater.rate_batch(texts)
    sides = in_turns({"int8": rater.rate_batch, "fp32": plain.rate_batch}, [texts[:5], *batched(texts, 100)])
    rounded, exact = ([word.score for one in side.results for word in one.words] for side in sides.values())
    gaps = np.abs(np.subtract(rounded, exact))
    times = ", ".join(f"{name} {side.seconds:.1f} s" for name, side in sides.items())
    print(f"{len(gaps):,} words: {times}")
    print(f"Scores differ by {gaps.mean():.4f}, at most {gaps.max():.4f}; {sum(gaps > 0.005)} by over 0.005")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public corpora.")
    parser.add_argument("--levels", type=Path, help="A TSV with the columns word and level.")
    options = parser.parse_args()
    folder, rater = options.data / "complexity", ComplexityRater.load()
    check_features(table(folder / "mandarin_vocab_info.csv"))
    cantonese = treebank(folder / "yue_hk-ud-test.conllu")
    rated = sorted({row["sentence"] for row in table(folder / "mandarin.tsv")})
    check_detection(
        {
            "Cantonese treebank": cantonese,
            "Cantonese treebank, simplified": list(map(fold, cantonese)),
            "Cantonese treebank, five sentences a text": list(map("".join, batched(cantonese, 5))),
            "CompLex-ZH Mandarin": rated,
            "CompLex-ZH Mandarin, traditional": list(map(to_traditional, rated)),
        }
    )
    check_cantonese(rater, cantonese)
    check_rounding(rater, sources_of(options.data / "gec/nacgec/nacgec.test.ref.para")[:300])
    if options.levels:
        check_levels(rater, table(options.levels))


if __name__ == "__main__":
    main()
