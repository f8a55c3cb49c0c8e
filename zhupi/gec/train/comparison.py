"""Two correctors on the same pairs: their scores, their false alarms, and how sure the differences are."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.data.prepare.overlap import OverlapIndex, normalise
from zhupi.gec.data.prepare.split import correct_sentences, has_error
from zhupi.gec.records import Example, Text
from zhupi.gec.scoring.resample import paired_test
from zhupi.gec.scoring.score import Score
from zhupi.gec.settings import Corpus
from zhupi.gec.train.evaluation import DevSet, DevSettings
from zhupi.inference.stage import run_in_process
from zhupi.progress import Progress, silent
from zhupi.settings import DeviceName, FloatPrecision, ModelName, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json

FORMAT_VERSION = 1
SCORES = "scores.json"
_SIMILARITY = 0.8


class CompareSettings(Settings):
    """The settings of `gec.compare`."""

    model: ModelName
    baseline: ModelName
    """The model to compare with. Each runs with its own thresholds."""
    output: str
    """A folder for scores.json, and for the two models' corrections, before.jsonl and after.jsonl."""
    test: DevSettings
    """The pairs to score on. False alarms are counted on their correct sides."""
    tuned_on: Corpus | None = None
    """The pairs that the model was tuned on. The scores say how many of `test` are among them."""
    trained_on: Corpus | None = None
    """The pairs that the model was trained on. The scores say how many of `test` resemble one of them."""
    device: DeviceName = "auto"
    precision: FloatPrecision = "auto"


class _Result(NamedTuple):
    corrected: list[str]
    score: Score
    false_alarms: list[bool]
    """For each correct sentence, whether the model changed it."""

    def figures(self) -> dict[str, Any]:
        return self.score.summary() | {"false_alarms": sum(self.false_alarms)}

    def against(self, other: Self) -> dict[str, Any]:
        test = paired_test(self.score, other.score)
        return test._asdict() | {"interval": test.interval._asdict()}


def compare_models(settings: CompareSettings, progress: Progress = silent) -> dict[str, Any]:
    """Runs both models, writes their corrections and scores to `settings.output`, and returns the scores.

    Raises:
        ZhupiError: If a model or a corpus cannot be read.
    """
    test = DevSet(settings.test)
    clean = correct_sentences(test.examples)
    old, new = (_stage(model, False, settings) for model in (settings.baseline, settings.model))
    runs = [old, new]
    # Otherwise the gain could come from this mode alone, which the baseline has too.
    if new.decoding.alike_only and not old.decoding.alike_only:
        runs.append(_stage(settings.baseline, True, settings))
    results: list[_Result] = []
    for stage in runs:
        progress("Scoring", len(results), len(runs))
        results.append(_run(stage, test, clean))
    before, after, *spelling = results
    tuned = {normalise(example.source) for example in settings.tuned_on.read()} if settings.tuned_on else ()
    scores: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "pairs": len(test.examples),
        "pairs_with_errors": sum(map(has_error, test.examples)),
        "correct_sentences": len(clean),
        "tuned_on": sum(normalise(source) in tuned for source in test.sources),
        "like_training": _resembling(test.examples, settings.trained_on) if settings.trained_on else 0,
        "before": before.figures(),
        "after": after.figures(),
        "comparison": after.against(before),
        "false_alarms_p_value": mcnemar(before.false_alarms, after.false_alarms),
        "alike_only": new.decoding.alike_only,
    }
    for result in spelling:
        scores["before_spelling_only"] = result.figures() | {"comparison": after.against(result)}
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        for name, result in (("before", before), ("after", after)):
            records = (
                {"text": s, "corrected": c} for s, c in zip(test.sources, result.corrected, strict=True)
            )
            lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            (scratch / f"{name}.jsonl").write_text(lines, encoding="utf-8")
        write_json(scratch / SCORES, scores)
    return scores


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Returns the two-sided p-value of McNemar's exact test, that the two are true equally often."""
    from scipy.stats import binomtest

    differing = [one for one, other in zip(first, second, strict=True) if one != other]
    return float(binomtest(sum(differing), len(differing)).pvalue) if differing else 1.0


def _stage(model: str, spelling_only: bool, settings: CompareSettings) -> CorrectStage:
    where = {"device": settings.device, "precision": settings.precision}
    return CorrectStage.describe(
        CorrectorSettings.parse({"model": model, "spelling_only": spelling_only, **where}, "")
    )


def _run(stage: CorrectStage, test: DevSet, clean: Sequence[str]) -> _Result:
    texts = list(dict.fromkeys([*test.sources, *clean]))
    results = run_in_process([stage], map(Text, texts))
    corrected = {text: result.corrected for text, result in zip(texts, results, strict=True)}
    predictions = [corrected[source] for source in test.sources]
    return _Result(predictions, test.benchmark.score(predictions), [corrected[t] != t for t in clean])


def _resembling(examples: Sequence[Example], corpus: Corpus) -> int:
    """The corpus may be large, so only those of its texts that come close to an example are indexed."""
    scored = OverlapIndex((text for e in examples for text in (e.source, *e.targets)), _SIMILARITY)
    texts = (text for e in corpus.read() for text in (e.source, *e.targets))
    close = OverlapIndex(filter(scored.find, texts), _SIMILARITY)
    return sum(any(map(close.find, (e.source, *e.targets))) for e in examples)
