"""Fine-tunes the starter on a few pairs of a corpus, and scores it on others that the run never uses.

python benchmarks/finetuning.py $ZHUPI_DATA/gec/mcscset/valid.txt runs/medical

Further arguments, such as --tables, go to `zhupi finetune`.
"""

import random
import sys
from itertools import islice
from pathlib import Path

from timing import parser_for

from zhupi.cli.app import invoke
from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.data.prepare.overlap import OverlapIndex

DEVELOPMENT_ROWS = 2000
"""The defaults were chosen among the first rows of the shuffled corpus, so those are passed over."""
SEEN_ROWS = 1000
"""These further rows showed that the mode for misspellings was needed, so they are not scored either."""


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="Lines of source, TAB, target.")
    parser.add_argument("folder", type=Path, help="For the two files of pairs and the model.")
    parser.add_argument("--pairs", type=int, default=200, help="How many to train and to tune on.")
    parser.add_argument("--scored", type=int, default=1000, help="How many to score on.")
    options, further = parser.parse_known_args()
    rows = [(example.source, example.targets[0]) for example in read_corpus(options.corpus, "pairs")]
    random.Random(0).shuffle(rows)
    end = DEVELOPMENT_ROWS + options.pairs
    used = OverlapIndex((text for row in rows[:end] for text in row), similarity=0.8)
    unseen = (row for row in rows[end:] if not any(map(used.find, row)))
    pairs, test = options.folder / "pairs.tsv", options.folder / "test.tsv"
    options.folder.mkdir(parents=True, exist_ok=True)
    for path, chosen in (
        (pairs, rows[DEVELOPMENT_ROWS:end]),
        (test, islice(unseen, SEEN_ROWS, SEEN_ROWS + options.scored)),
    ):
        path.write_text("".join(f"{source}\t{target}\n" for source, target in chosen), encoding="utf-8")
    sys.exit(
        invoke(["finetune", str(pairs), "--test", str(test), "-o", str(options.folder / "model"), *further])
    )


if __name__ == "__main__":
    main()
