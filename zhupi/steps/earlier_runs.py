"""Going on with a run that zhupi 0.1 left unfinished, whose journal has version 1."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from zhupi.inference.checkpoints import Checkpoints
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Split, read_split
from zhupi.inference.shards import Job
from zhupi.inference.stage import ModelStage, Rejection, Stages
from zhupi.models.hub import FIRST_CORRECTOR, STARTER
from zhupi.progress import counted
from zhupi.steps.manifest import describe
from zhupi.steps.provenance import fingerprint
from zhupi.steps.spec import FileSettings

log = logging.getLogger(__name__)


def take_over_version_1(job: Job, splits: Sequence[Split], journal: Journal, settings: FileSettings) -> bool:
    """Refiles the rows that zhupi 0.1 finished for this job, so that the job goes on after them.

    Rows that came from that release's starter corrector are not mixed with those of today's. They stay in the
    journal, and a warning says how to go on with them.

    Returns:
        Whether it gave that warning.
    """
    if not any(name.count("/") == 1 and name.endswith(".parquet") for name in journal.names()):
        return False
    digest = hashlib.sha256()
    for _, item in _accepted(job, splits, journal):
        digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())

    def work_of(stages: Stages) -> Checkpoints:
        made_by = {"stages": describe(stages), "input_sha256": digest.hexdigest()}
        return Checkpoints(journal, fingerprint(json.dumps(made_by)))

    _refile(work_of(job.stages), job, _accepted(job, splits, journal))
    if job.stages[0].name != "correct" or vars(settings)["model"] != STARTER:
        return False
    if chunks := work_of(settings.updated("", model=FIRST_CORRECTOR).chain().stages).chunks():
        log.warning(
            "%s: an unfinished run has %s from the earlier starter model. To keep them, stop now and pass "
            "--model %s (in a pipeline, `model: %s`). Otherwise the new starter does every row anew",
            *(journal.output, counted(sum(chunk.rows for chunk in chunks), "row"), *[FIRST_CORRECTOR] * 2),
        )
    return bool(chunks)


def _accepted(job: Job, splits: Sequence[Split], journal: Journal) -> Iterator[tuple[int, Any]]:
    """Version 1 digested and numbered only the rows that it did not reject."""
    assert job.admit
    items = (job.admit(row) for split in splits for row in read_split(journal, job.source, split))
    return ((number, item) for number, item in enumerate(items) if not isinstance(item, Rejection))


def _refile(old: Checkpoints, job: Job, items: Iterator[tuple[int, Any]]) -> None:
    last, position = job.stages[-1], 0
    for chunk in sorted(old.chunks()):
        if not (results := old.read_chunk(chunk, last.output_type)):
            log.warning("%s: %s is damaged, so its rows are redone", old.journal.output, chunk.name)
        elif chunk.start >= position:
            rows = islice(items, chunk.start - position, chunk.start - position + len(results))
            position = chunk.start + len(results)
            completed = {
                number: last.completed(item, result) if isinstance(last, ModelStage) else result
                for (number, item), result in zip(rows, results.values(), strict=True)
            }
            Checkpoints(old.journal, job.identity).save_chunk(last, min(completed), completed)
    old.journal.delete(old.folder)
