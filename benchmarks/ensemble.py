"""The F0.5 of `zhupi ensemble` over a file with confidences and one without.

Settings are chosen on the odd rows and applied to the even ones, and the other way round.

zhupi correct MuCGEC_dev.txt --min-confidence 0.02 --keep-half-width -o starter.jsonl
python benchmarks/ensemble.py MuCGEC_dev.txt starter.jsonl example_pred_dev.txt
"""

from itertools import product

from timing import parser_for

from zhupi.gec.data.pair_files import PairFile
from zhupi.gec.results.predictions import combine
from zhupi.gec.results.voting import Vote
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.score import Benchmark
from zhupi.gec.scoring.tables import find_tables

_MIN_SCORES = (0.25, 0.3, 0.35, 0.4, 0.5)
_WITH_SUPPORT = (0.02, 0.05, 0.1, 0.15)
"""The least confidence of an edit that the other file makes too."""


def main() -> None:
    parser = parser_for(__doc__)
    for name in ("references", "with_confidences", "other"):
        parser.add_argument(name)
    parser.add_argument("--tables")
    arguments = parser.parse_args()
    examples = PairFile(path=arguments.references).read()
    annotator = Annotator(find_tables(arguments.tables))
    files = [arguments.with_confidences, arguments.other]
    made = {}
    for score, least in product(_MIN_SCORES, _WITH_SUPPORT):
        weight = round(score - least, 2)
        results = combine(files, Vote(2, [1, weight], min_score=score))
        made[f"--weight 1 --weight {weight} --min-score {score}"] = [r.correction.corrected for r in results]

    halves = [Benchmark(examples[half::2], arguments.references, annotator) for half in (0, 1)]
    crossed = [""] * len(examples)
    for tuned, reported in ((0, 1), (1, 0)):
        best = max(made, key=lambda flags: halves[tuned].score(made[flags][tuned::2]).counts.f(0.5))
        crossed[reported::2] = made[best][reported::2]
        print(f"{best}: {_figures(halves[reported], crossed[reported::2])} on the other half")
    whole = Benchmark(examples, arguments.references, annotator)
    print(f"All rows, each with the other half's settings: {_figures(whole, crossed)}")


def _figures(benchmark: Benchmark, predictions: list[str]) -> str:
    counts = benchmark.score(predictions).counts
    return f"P {100 * counts.precision:.1f}, R {100 * counts.recall:.1f}, F0.5 {100 * counts.f(0.5):.1f}"


if __name__ == "__main__":
    main()
