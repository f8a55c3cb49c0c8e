"""How often `zhupi explain` names a story's cause, with each step switched on or off.

python benchmarks/stories.py runs/stories

Each variant's results are stored in the folder, and reused. Any other system's JSON Lines there are scored
too. Hypotheses are looked up in stories/labels.tsv, which is model-labelled. Those that it lacks are printed,
so that they can be labelled and added.
"""

import argparse
import csv
import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score

from zhupi.abduction.art import LabelledStory, read_stories
from zhupi.abduction.explainer import ExplainerSettings
from zhupi.abduction.facts import SelectStage, Work, against
from zhupi.abduction.records import Story
from zhupi.abduction.restating import restates
from zhupi.abduction.scoring.choices import wilson_interval
from zhupi.abduction.scoring.judge import Judge
from zhupi.formats.arrow import to_dict
from zhupi.formats.rows import batched

STORIES = Path(__file__).with_name("stories")
LABELS = ("cause", "beside the point", "contradicts", "restates")
RELEVANT = -0.7
"""A logit of the selector's that a tenth of the selected facts exceed, on the tuning stories."""
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "no-filter": {"filter": False},
    "no-rank": {"rank": False},
    "neither": {"filter": False, "rank": False},
    "three-candidates": {"beams": 3},
    "facts": {"facts": True},
    "relevant-facts": {"facts": True},
    "starter-paper": {"model": "starter", "paper": True},
}


@dataclass(frozen=True)
class RelevantFacts(SelectStage):
    """Keeps only the facts that are most similar to the other observation."""

    def over(self, similarity: Any) -> Work:
        select = super().over(similarity)

        def relevant(story: Story) -> Story:
            scores = similarity([against(story, fact) for fact in story.facts])
            return replace(story, facts=list(compress(story.facts, [score > RELEVANT for score in scores])))

        return lambda stories: list(map(relevant, select(stories)))


def stages_of(variant: str) -> tuple[Any, ...]:
    stages: list[Any] = list(ExplainerSettings(**VARIANTS[variant]).chain().stages)
    if variant == "relevant-facts":
        stages[1] = RelevantFacts(stages[1].model, stages[1].device)
    return tuple(stages)


class Runner:
    """Runs chains over the stories. Variants share loaded models, and the results of equal first stages."""

    def __init__(self, stories: Sequence[LabelledStory]) -> None:
        self._results: dict[tuple[Any, ...], list[Any]] = {(): [Story(s.obs1, s.obs2) for s in stories]}
        self._models: dict[str, tuple[Any, Any]] = {}

    def __call__(self, stages: tuple[Any, ...]) -> list[Any]:
        if stages not in self._results:
            inputs, stage = self(stages[:-1]), stages[-1]
            work, started = stage.over(self._model(stage)), time.process_time()
            self._results[stages] = [r for batch in batched(inputs, stage.batch_size) for r in work(batch)]
            print(
                f"{stage.name}: {(time.process_time() - started) / len(inputs):.2f} CPU s a story", flush=True
            )
        return self._results[stages]

    def _model(self, stage: Any) -> Any:
        wanted = stage.model, getattr(stage, "precision", None)
        if stage.name not in self._models or self._models[stage.name][0] != wanted:
            self._models.pop(stage.name, None)
            self._models[stage.name] = wanted, stage.load_model()
        return self._models[stage.name][1]


def hypotheses(folder: Path, variant: str, runner: Runner) -> list[str]:
    """Return a variant's hypothesis for each story, and store its results unless they are stored."""
    if not (file := folder / f"{variant}.jsonl").exists():
        results = runner(stages_of(variant))
        file.write_text("".join(json.dumps(to_dict(result)) + "\n" for result in results))
    return [json.loads(line)["hypothesis"] for line in file.read_text().splitlines()]


def plausibilities(
    folder: Path, stories: Sequence[LabelledStory], found: dict[str, list[str]]
) -> dict[str, Any]:
    """Return the judge's scores for each variant. They are stored too."""
    file = folder / "judged.json"
    known = json.loads(file.read_text()) if file.exists() else {}
    pairs = {
        f"{s.id} {text}": (s, text) for own in found.values() for s, text in zip(stories, own, strict=True)
    }
    if new := [key for key in pairs if key not in known]:
        scores = Judge()([pairs[key][0] for key in new], [pairs[key][1] for key in new])
        known.update(zip(new, scores, strict=True))
        file.write_text(json.dumps(known))
    return {
        name: [known[f"{s.id} {t}"] for s, t in zip(stories, own, strict=True)] for name, own in found.items()
    }


def with_interval(values: Any, sign: str = "") -> str:
    """Return the mean of `values`, with its 95% bootstrap interval over the stories."""
    if not np.any(values):
        return "0"
    low, high = bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    return f"{fmean(values):{sign}.0f} ({low:{sign}.0f} to {high:{sign}.0f})"


def print_table(
    stories: Sequence[LabelledStory], found: dict[str, list[str]], judged: dict[str, Any]
) -> None:
    """Print each variant's figures, and the hypotheses that lack a label."""
    with (STORIES / "labels.tsv").open(encoding="utf-8", newline="") as file:
        labels = {
            (row["id"], row["hypothesis"]): row["label"] for row in csv.DictReader(file, delimiter="\t")
        }
    keys = {name: [(s.id, text) for s, text in zip(stories, own, strict=True)] for name, own in found.items()}
    for key in sorted({key for own in keys.values() for key in own} - labels.keys()):
        print("Unlabelled:", *key, sep="\t")
    is_cause, contradicts = (
        {name: np.array([100 * (labels.get(key) == label) for key in own]) for name, own in keys.items()}
        for label in ("cause", "contradicts")
    )
    print(
        f"| Variant | {' | '.join(LABELS)} | Change in causes | In contradictions "
        f"| Restates, by rule | Plausibility |"
    )
    for name, own in keys.items():
        counts = Counter(map(labels.get, own))
        low, high = wilson_interval(counts["cause"], len(own))
        cells = [
            f"{counts['cause']} ({100 * low:.0f} to {100 * high:.0f})",
            *(counts[label] for label in LABELS[1:]),
            with_interval(is_cause[name] - is_cause["default"], "+"),
            with_interval(contradicts[name] - contradicts["default"], "+"),
            sum(restates(text, s.obs1, s.obs2) for s, text in zip(stories, found[name], strict=True) if text),
            with_interval(judged[name]),
        ]
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    scored = {k: score for name, own in keys.items() for k, score in zip(own, judged[name], strict=True)}
    truth = [labels.get(key) == "cause" for key in scored]
    if len(set(truth)) == 2:
        area = roc_auc_score(truth, list(scored.values()))
        print(f"The judge against these {len(scored)} labels: the area under the ROC curve is {area:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the results are stored.")
    parser.add_argument("--stories", choices=("report", "tune"), default="report")
    options = parser.parse_args()
    stories, folder = (
        read_stories(str(STORIES / f"{options.stories}.jsonl")),
        options.folder / options.stories,
    )
    folder.mkdir(parents=True, exist_ok=True)
    variants = dict.fromkeys([*VARIANTS, *(file.stem for file in sorted(folder.glob("*.jsonl")))])
    runner = Runner(stories)
    found = {variant: hypotheses(folder, variant, runner) for variant in variants}
    del runner
    print_table(stories, found, plausibilities(folder, stories, found))


if __name__ == "__main__":
    main()
