"""Times `zhupi score gec` and ChERRANT on the same files, and checks that their counts agree.

python benchmarks/scorer.py MuCGEC_dev.txt example_pred_dev.txt --cherrant MuCGEC/scorers/ChERRANT
"""

import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

from timing import parser_for, timed

_RUNS = 7


def run_zhupi(ref: Path, hyp: Path, tables: Path | None) -> tuple[float, list[int]]:
    """The median of whole commands, after one that fills the caches."""
    command = [sys.executable, "-m", "zhupi", "score", "gec", "--ref", ref, "--hyp", hyp, "--json"]
    runs = [timed(*command, *(["--tables", tables] if tables else [])) for _ in range(_RUNS + 1)]
    report = json.loads(runs[0][1])
    return statistics.median(seconds for seconds, _ in runs[1:]), [report[key] for key in ("tp", "fp", "fn")]


def run_cherrant(ref: Path, hyp: Path, folder: Path, python: str) -> tuple[float, list[int]]:
    """The three commands of its README."""
    with tempfile.TemporaryDirectory() as scratch:
        ref_m2, hyp_m2 = Path(scratch, "ref.m2"), Path(scratch, "hyp.m2")
        runs = [
            timed(python, "parallel_to_m2.py", "-f", ref, "-o", ref_m2, "-g", "char", folder=folder),
            timed(python, "parallel_to_m2.py", "-f", hyp, "-o", hyp_m2, "-g", "char", folder=folder),
            timed(python, "compare_m2_for_evaluation.py", "-hyp", hyp_m2, "-ref", ref_m2, folder=folder),
        ]
    counts = re.findall(r"^(\d+)\t(\d+)\t(\d+)\t", runs[-1][1], re.MULTILINE)[-1]
    return sum(seconds for seconds, _ in runs), list(map(int, counts))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ref", type=Path)
    parser.add_argument("hyp", type=Path)
    parser.add_argument("--cherrant", type=Path, help="Its folder. Without it, zhupi is timed alone.")
    parser.add_argument("--python", default=sys.executable, help="A Python that has ChERRANT's requirements.")
    options = parser.parse_args()
    ref, hyp = options.ref.resolve(), options.hyp.resolve()
    ours, our_counts = run_zhupi(ref, hyp, options.cherrant and options.cherrant / "data")
    print(f"zhupi     {ours:8.2f} s  TP, FP, FN {our_counts}")
    if options.cherrant:
        theirs, their_counts = run_cherrant(ref, hyp, options.cherrant, options.python)
        print(f"ChERRANT  {theirs:8.2f} s  TP, FP, FN {their_counts}\nratio     {theirs / ours:8.0f}")
        if our_counts != their_counts:
            sys.exit("The counts differ.")


if __name__ == "__main__":
    main()
