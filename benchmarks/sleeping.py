"""A task that only sleeps, so that many actors fit on two cores, and a stage that tells when it worked."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from zhupi.gec.records import Text
from zhupi.gec.spec import CORRECT, CorrectInput
from zhupi.inference.stage import Chain, Stage
from zhupi.steps.spec import FileSettings, TaskSpec

SECONDS_A_ROW = 0.005


@dataclass(frozen=True)
class Times:
    loaded: float
    begun: float
    error: str | None = None


@dataclass(frozen=True)
class Timed:
    """Runs a stage, or without one sleeps, and gives the times in place of the results."""

    name: ClassVar[str] = "sleep"
    input_type: ClassVar[type] = Text
    output_type: ClassVar[type] = Times
    batch_size: ClassVar[int] = 256
    cost: ClassVar[int] = 1
    device: ClassVar[str] = "cpu"

    stage: Stage[Any, Any] | None = None

    def load(self) -> Callable[[Sequence[Text]], list[Times]]:
        work = self.stage.load() if self.stage else lambda rows: time.sleep(SECONDS_A_ROW * len(rows))
        loaded = time.time()

        def timed(rows: Sequence[Text]) -> list[Times]:
            begun = time.time()
            work(rows)
            return [Times(loaded, begun)] * len(rows)

        return timed


class SleepFiles(FileSettings):
    def chain(self) -> Chain:
        return Chain([Timed()], ("text",), Text, lambda values, reason: Times(0, 0, reason))


class _Sleep(TaskSpec[SleepFiles]):
    name, label, ray_from_characters = "sleep", "Sleeping", CORRECT.ray_from_characters
    file_settings, input_record, result_type, result_field = SleepFiles, CorrectInput, Times, "begun"


SLEEP = _Sleep()
