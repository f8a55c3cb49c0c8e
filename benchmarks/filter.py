"""Finds the small entailment filter's threshold on αNLI's training rows, and what it catches there.

python benchmarks/filter.py train-a.jsonl train-b.jsonl
"""

import argparse
import random
from collections.abc import Sequence

from zhupi.abduction.art import LabelledStory, read_stories
from zhupi.abduction.explainer import PAPERS_NLI, PAPERS_NLI_THRESHOLD
from zhupi.abduction.judging import FilterStage
from zhupi.abduction.records import Candidate, Story
from zhupi.abduction.scoring.choices import wilson_interval

MOST_REJECTED = 0.1


def judged(stories: Sequence[LabelledStory], nli: str) -> list[list[Candidate]]:
    """Return each story's plausible and implausible hypothesis, with the paper's verdicts."""
    rows = []
    for story in stories:
        texts = [story.hyp1, story.hyp2][:: 1 if story.label == 1 else -1]
        rows.append(Story(story.obs1, story.obs2, candidates=[Candidate(text, 0) for text in texts]))
    return [result.candidates for result in FilterStage(nli, "auto").load()(rows)]


def lowest_threshold(rows: Sequence[list[Candidate]]) -> float:
    """Return the lowest one, in thousandths, that rejects few enough even at the top of the 95% interval."""
    for threshold in (thousandths / 1000 for thousandths in range(1, 1000)):
        rejected = sum((plausible.contradiction or 0) >= threshold for plausible, _ in rows)
        if wilson_interval(rejected, len(rows))[1] <= MOST_REJECTED:
            return threshold
    return 1


def shares(rows: Sequence[list[Candidate]], threshold: float | None) -> str:
    """Return the shares of plausible and of implausible hypotheses that are rejected, as two cells."""
    cells = []
    for side in zip(*rows, strict=True):
        count = sum((c.contradiction or 0) >= threshold if threshold else not c.kept for c in side)
        low, high = wilson_interval(count, len(rows))
        cells.append(f"{count / len(rows):.1%} ({100 * low:.1f} to {100 * high:.1f})")
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="αNLI's training rows, with their labels beside them.")
    parser.add_argument("--nli", default=PAPERS_NLI)
    parser.add_argument("--rows", type=int, default=1000, help="To choose on, and as many to check on.")
    options = parser.parse_args()
    stories = {story.key: story for corpus in options.corpora for story in read_stories(corpus)}
    rows = judged(random.Random(0).sample(list(stories.values()), 2 * options.rows), options.nli)
    threshold, held_out = lowest_threshold(rows[: options.rows]), rows[options.rows :]
    print(f"On {options.rows:,} rows the threshold is {threshold}. The default is {PAPERS_NLI_THRESHOLD}.")
    print(f"| {len(held_out):,} other rows | Plausible, rejected | Implausible, rejected |\n|---|---|---|")
    print(f"| The threshold of {threshold} | {shares(held_out, threshold)} |")
    print(f"| The likeliest label | {shares(held_out, None)} |")


if __name__ == "__main__":
    main()
