"""Running COGEN's pipeline steps."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from zhupi.abduction.art import labels_beside
from zhupi.abduction.scoring.choices import score_choices
from zhupi.abduction.scoring.explanations import score_explanations
from zhupi.abduction.scoring.tails import TailScoring, score_tails
from zhupi.abduction.stored_facts import StoredFactSettings, store_facts
from zhupi.abduction.story_files import other_half
from zhupi.api.manifest import starter_for
from zhupi.config.abduction import ChoiceScoreStep, ChooseStep, ExplainStep, ExplanationScoreStep
from zhupi.formats.listing import list_files
from zhupi.inference.journal import Journal
from zhupi.inference.stage import Runner
from zhupi.models.hub import locate
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress
from zhupi.storage.cache import on_disk
from zhupi.storage.versioned import write_json

Scoring = ExplanationScoreStep | ChoiceScoreStep | TailScoring
_RAY_FROM_STORIES = 500


def find_facts(step: StoredFactSettings, engine: Engine, progress: Progress) -> str | None:
    """What was done; None if nothing was left to do."""

    def runner(stories: int, journal: Journal) -> AbstractContextManager[Runner]:
        return engine.runner(stories >= _RAY_FROM_STORIES, journal, step.pools, step.device)

    with on_disk(step) as (local, mirror):

        def advance(label: str, done: int, total: int | None, note: str = "") -> None:
            mirror.push()
            progress(label, done, total, note)

        report = store_facts(local, runner, advance, step.output)
    removed = report["evaluation_stories"]
    outcome = f"facts for {report['stories']:,} stories; {removed:,} evaluation stories removed"
    return outcome if report["computed"] is not None else None


def write_score(step: Scoring, progress: Progress) -> tuple[str, bool]:
    """The figures, and whether all could be computed."""
    report: dict[str, Any]
    if isinstance(step, TailScoring):
        report = score_tails(step, progress)
    else:
        report = score_choices(step) if isinstance(step, ChoiceScoreStep) else score_explanations(step)
    write_json(Path(step.output), report)
    figures = (f"{name} {value:.4g}" for name, value in report.items() if isinstance(value, float))
    return ", ".join(figures), not report.get("not_computed")


def inputs_of(step: Scoring | ExplainStep | ChooseStep) -> list[str | Path]:
    """The files whose change outdates the step's output."""
    if isinstance(step, TailScoring):
        return [step.ref, locate(step.comet, "comet")]
    if isinstance(step, ExplainStep | ChooseStep):
        stages: Any = step.chain().stages
        models = [locate(stage.model, starter_for(stage.name)) for stage in stages if stage.model]
        return [*models, *list_files(step.inputs, step.output)]
    lines_of = step.lines_of if isinstance(step, ExplanationScoreStep) else None
    return [step.ref, step.hyp, *filter(None, [labels_beside(step.ref), other_half(step.ref), lines_of])]
