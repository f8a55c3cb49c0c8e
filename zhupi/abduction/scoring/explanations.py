"""Scoring explanations, beside a baseline that copies obs1, with checks for restatements and for a leak."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Annotated, Any, get_args

from pydantic import Field

from zhupi import __version__
from zhupi.abduction.art import LabelledStory
from zhupi.abduction.restating import restates
from zhupi.abduction.scoring.files import References
from zhupi.abduction.scoring.judge import JUDGE, Judge
from zhupi.abduction.scoring.metrics import BERTSCORE_MODEL, MetricModels, MetricName, Result, load_metric
from zhupi.abduction.sentences import bare, first_sentence
from zhupi.errors import InputError, ZhupiError
from zhupi.settings import EncodingName, FileName, FolderName, PathName, PretrainedName, Settings

log = logging.getLogger(__name__)

LEAK_SHARE = 0.1
"""The share of predictions equal to a reference that suggests a leak. Without one it is about 1%."""
_LEAK_STORIES = 5


class ExplanationScoring(Settings):
    """The files of references and of explanations to compare, and the metrics to use."""

    ref: PathName
    hyp: PathName
    metrics: Annotated[tuple[MetricName, ...], Field(min_length=1)] = get_args(MetricName)
    first: int | None = Field(default=None, ge=1)
    first_sentence: bool = False
    lines_of: FileName | None = None
    """The file of stories that a plain `hyp` follows line for line, if it is not `ref`."""
    bertscore_model: PretrainedName = BERTSCORE_MODEL
    bertscore_layer: int | None = Field(default=None, ge=1)
    bleurt: FolderName | None = None
    judge: PretrainedName = JUDGE
    """The instruction-tuned sequence-to-sequence model that judges plausibility."""
    encoding: EncodingName | None = None


def line_up(settings: ExplanationScoring) -> tuple[list[str], list[LabelledStory], int]:
    """Match the predictions with their stories.

    Returns:
        The predictions and the stories that both files have, and the number of stories that should have been
            predicted.

    Raises:
        InputError: There are no references, or the files have no story in common.
    """
    references = References(settings.ref, settings.encoding)
    asked = [story for story in references.first(settings.first) if story.references]
    if not asked:
        raise InputError(f"{settings.ref}: has no references; give `references`, or hyp1, hyp2 and labels")
    order = References(settings.lines_of, settings.encoding) if settings.lines_of else references
    predicted = order.predictions(settings.hyp, settings.encoding, settings.first)
    stories = [story for story in asked if story.key in predicted]
    if not stories:
        raise InputError(f"{settings.hyp}: has none of the stories of {settings.ref}; check both files")
    if len(stories) < len(asked):
        log.warning(
            "%s has %d of the %d stories; only those are scored", settings.hyp, len(stories), len(asked)
        )
    texts = [predicted[story.key] for story in stories]
    texts = [*map(first_sentence, texts)] if settings.first_sentence else texts
    return texts, stories, len(asked)


def score_explanations(settings: ExplanationScoring) -> dict[str, Any]:
    """Return each metric for the predictions and for copying obs1, with counts and a signature.

    A metric that cannot be loaded is listed under `not_computed`. Raises `InputError` as `line_up` does.
    """
    texts, stories, asked = line_up(settings)
    copies = [story.obs1 for story in stories]
    scores, baseline = (_shares(system, stories) for system in (texts, copies))
    not_computed, signatures = {}, []
    for name in dict.fromkeys(settings.metrics):
        try:
            metric = _load_for(stories, name, settings)
        except ZhupiError as error:
            not_computed[name] = str(error)
            continue
        values, signature = metric(texts)
        scores |= values
        baseline |= metric(copies).values
        signatures.append(f"{name}[{signature}]")
    leak = scores["verbatim"] >= LEAK_SHARE and round(scores["verbatim"] * len(texts)) >= _LEAK_STORIES
    if leak:
        log.warning(
            "%.0f%% of the predictions equal a reference, which suggests a leak: the system has probably "
            "been trained on these stories",
            100 * scores["verbatim"],
        )
    sentence = "first" if settings.first_sentence else "all"
    return {
        **scores,
        "copy_obs1": baseline,
        "suspected_leak": leak,
        "stories": len(texts),
        "stories_missing": asked - len(texts),
        "not_computed": not_computed,
        "signature": "|".join(
            [f"stories:{len(texts)}|sentences:{sentence}", *signatures, f"zhupi:{__version__}"]
        ),
    }


def _load_for(
    stories: Sequence[LabelledStory], name: str, settings: ExplanationScoring
) -> Callable[[Sequence[str]], Result]:
    if name == "plausibility":
        return partial(Judge(settings.judge).mean, stories)
    models = MetricModels(settings.bertscore_model, settings.bertscore_layer, settings.bleurt)
    metric = load_metric(name, models)
    return lambda texts: metric(texts, [story.references for story in stories])


def _shares(texts: Sequence[str], stories: Sequence[LabelledStory]) -> dict[str, float]:
    pairs = list(zip(texts, stories, strict=True))
    return {
        "restating": fmean(bool(bare(text)) and restates(text, s.obs1, s.obs2) for text, s in pairs),
        "verbatim": fmean(bare(text) in map(bare, story.references) for text, story in pairs),
    }
