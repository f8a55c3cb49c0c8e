"""How well the judge of `zhupi score explain` agrees with αNLI's labels.

python benchmarks/judge.py dev.jsonl
"""

import argparse
import random
from statistics import fmean

from zhupi.abduction.art import read_stories
from zhupi.abduction.scoring.choices import wilson_interval
from zhupi.abduction.scoring.judge import JUDGE, Judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="αNLI's rows, with their labels beside them.")
    parser.add_argument("--judge", default=JUDGE)
    parser.add_argument("--rows", type=int, default=400, help="How many to draw at random.")
    options = parser.parse_args()
    stories, judge = random.Random(0).sample(read_stories(options.corpus), options.rows), Judge(options.judge)
    right = judge(stories, [story.hyp1 if story.label == 1 else story.hyp2 for story in stories])
    wrong = judge(stories, [story.hyp2 if story.label == 1 else story.hyp1 for story in stories])
    agreed = sum(one > other for one, other in zip(right, wrong, strict=True))
    low, high = wilson_interval(agreed, len(stories))
    print(f"The plausible hypothesis scores higher in {agreed / len(stories):.1%} ({low:.1%} to {high:.1%}).")
    print(f"Mean plausibility: {fmean(right):.1f} for the plausible ones, {fmean(wrong):.1f} for the others.")


if __name__ == "__main__":
    main()
