"""`zhupi review` from start to finish: read, correct, rate, write."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from zhupi.complexity.records import Passage
from zhupi.errors import InputError
from zhupi.formats.destination import refuse_uri
from zhupi.formats.text import check_encoding
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.records import Text, skipped_warning
from zhupi.gec.spec import CORRECT, read_prompt, read_terms
from zhupi.inference.stage import Runner
from zhupi.progress import Progress, silent
from zhupi.storage.atomic import replacing
from zhupi.storage.outputs import Output, refuse_replacing
from zhupi.storage.paths import is_stored
from zhupi.teaching.documents import read_essays
from zhupi.teaching.essay import Essay, Failure
from zhupi.teaching.finding import find_essays
from zhupi.teaching.folder import REVIEW
from zhupi.teaching.review.assessing import Models, Reviewed, assess
from zhupi.teaching.review.results import write_results
from zhupi.teaching.review.settings import ReviewSettings

log = logging.getLogger(__name__)


class RunnerSource(Protocol):
    """What decides where the models run, as `zhupi.pipeline.engines.Engine` does."""

    def runner(self, is_large: bool, device: str) -> AbstractContextManager[Runner]:
        """Returns what applies stages for as long as the block lasts."""


def review(settings: ReviewSettings, engine: RunnerSource, progress: Progress = silent) -> Reviewed:
    """Reviews essays into the folder `settings.output`, which appears whole or not at all.

    Returns:
        The feedback on each essay, and the files that could not be reviewed.

    Raises:
        ZhupiError: If there is no essay, the folder may not be replaced, or a model cannot be loaded.
    """
    files = find_essays(settings.inputs)
    if not is_stored(settings.output):
        raise InputError(f"{settings.output}: is not a folder; name a new folder for the results")
    refuse_uri(settings.output)
    refuse_replacing(settings.output, [*files.values(), settings.protect, settings.model, settings.rater])
    output = Output(settings.output, REVIEW)
    output.check(settings.overwrite)
    check_encoding(settings.encoding)
    read = list(read_essays(files, settings.encoding, settings.max_characters))
    for one in read:
        one.warn()
    failures = [one for one in read if isinstance(one, Failure)]
    feedbacks, unanswered = _assess(
        [one for one in read if isinstance(one, Essay)], settings, engine, progress
    )
    if skipped := Counter(one.skipped_as for one in feedbacks if one.skipped_as):
        log.warning(skipped_warning(skipped, "--any-language", "essay"))
    with replacing(Path(settings.output)) as folder:
        outcome = write_results(folder, Reviewed(feedbacks, failures + unanswered), settings, progress)
        for failure in outcome.failures[len(failures) :]:
            failure.warn()
        # The work took a while, and somebody may have saved a file there meanwhile.
        output.make_way(settings.overwrite)
    return outcome


def _assess(
    essays: Sequence[Essay], settings: ReviewSettings, engine: RunnerSource, progress: Progress
) -> Reviewed:
    protected = read_terms(settings.protect, settings.encoding) if settings.protect else []
    prompt = read_prompt(settings.prompt, settings.encoding)
    correcting = CorrectStage.describe(settings.corrector_settings, protected, prompt=prompt).chain.stages
    rating = settings.rater_settings.chain().stages
    variety = None if settings.variety == "auto" else settings.variety
    is_large = sum(len(essay.text) for essay in essays) >= CORRECT.ray_from_characters
    with engine.runner(is_large, device=settings.device) as run:
        models = Models(
            lambda texts: run(correcting, map(Text, texts)),
            lambda texts: run(rating, (Passage(text, variety=variety) for text in texts)),
        )
        return assess(essays, models, settings.language, protected, progress)
