"""Scores spelling correction by whole sentences.

zhupi correct cscd_ns_test.tsv --input-format pairs --spelling-only -o out.txt
python benchmarks/spelling.py cscd_ns_test.tsv out.txt
"""

from pathlib import Path

from timing import parser_for

from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.train.evaluation import sentence_scores


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("pairs", type=Path, help="Lines of source, TAB, target.")
    parser.add_argument("predictions", type=Path, help="A corrected sentence on each line.")
    options = parser.parse_args()
    examples = list(read_corpus(options.pairs, "pairs"))
    predictions = options.predictions.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    if len(predictions) != len(examples):
        parser.error(f"{len(predictions):,} predictions for {len(examples):,} pairs")
    print(
        ", ".join(
            f"{name} {100 * value:.1f}" for name, value in sentence_scores(examples, predictions).items()
        )
    )


if __name__ == "__main__":
    main()
