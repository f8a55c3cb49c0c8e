"""Going on with a run that zhupi 0.1 left unfinished, whose journal has version 1."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from zhupi.errors import ModelError
from zhupi.inference.checkpoints import Checkpoints
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Split, read_split
from zhupi.inference.shards import Job
from zhupi.inference.stage import ModelStage, Rejection, Stages
from zhupi.models.hub import FIRST_CORRECTOR, NUMBERED_CORRECTORS, STARTER
from zhupi.steps.files import FileWork
from zhupi.steps.manifest import describe
from zhupi.steps.spec import FileSettings
from zhupi.storage.fingerprints import fingerprint

log = logging.getLogger(__name__)


class EarlierRun:
    """The rows that zhupi 0.1 finished, if the journal has any for this input and these settings.

    Args:
        work: Reads and admits the rows.
        splits: The scanned input.
        journal: The output's journal.

    Attributes:
        settings: Those to go on with. A run that began with that release's default model ends with it,
            so that one output does not mix two models.
    """

    def __init__(self, work: FileWork, splits: Sequence[Split], journal: Journal) -> None:
        self._work, self._splits, self._journal = work, splits, journal
        self.settings: FileSettings = work.source.settings
        self._finished: Checkpoints | None = None
        if not any(name.count("/") == 1 and name.endswith(".parquet") for name in journal.names()):
            return
        digest = hashlib.sha256()
        for _, item in self._accepted():
            digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())
        self._finished = self._work_of(work.chain.stages, digest.hexdigest())
        if work.chain.stages[0].name == "correct" and vars(self.settings)["model"] == STARTER:
            first = self.settings.updated("", model=FIRST_CORRECTOR)
            if finished := self._work_of(first.chain().stages, digest.hexdigest()):
                self.settings, self._finished = first, finished
                log.warning(
                    "%s: this run began with the starter model of version 0.1, and goes on with it. "
                    "To redo every row with today's, which is better, pass --model %s",
                    *(journal.output, list(NUMBERED_CORRECTORS)[-1]),
                )
        elif (released := work.source.spec.as_first_released(self.settings)) and not self._finished:
            self._go_on_as(released, digest.hexdigest())

    def _go_on_as(self, first: FileSettings, input_digest: str) -> None:
        try:
            finished = self._work_of(first.chain().stages, input_digest)
        except ModelError:
            # That run would have left its models in the cache, so the journal is another run's.
            return
        if finished:
            self.settings, self._finished = first, finished
            log.warning(
                "%s: this run began under version 0.1, and goes on with that version's model and method. "
                "To redo every row with today's, which are better, choose another output",
                self._journal.output,
            )

    def take_over(self, job: Job) -> None:
        """Refiles the finished rows under `job`, which then goes on after them."""
        if not (old := self._finished):
            return
        items, last, position = self._accepted(), job.stages[-1], 0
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
                if kept := {number: result for number, result in completed.items() if result}:
                    Checkpoints(old.journal, job.identity).save_chunk(last, min(kept), kept)
        # If this run is stopped too, the old files tell the next one which model to use.
        if self.settings is self._work.source.settings:
            old.journal.delete(old.folder)

    def _work_of(self, stages: Stages, input_digest: str) -> Checkpoints | None:
        made_by = {"stages": describe(stages), "input_sha256": input_digest}
        found = Checkpoints(self._journal, fingerprint(json.dumps(made_by)))
        return found if found.chunks() else None

    def _accepted(self) -> Iterator[tuple[int, Any]]:
        """Version 1 digested and numbered only the rows that it did not reject."""
        rows = (row for split in self._splits for row in read_split(self._journal, self._work.source, split))
        items = enumerate(map(self._work.admit, rows))
        return ((number, item) for number, item in items if not isinstance(item, Rejection))
