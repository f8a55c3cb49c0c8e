"""`--sample`: drawing rows from the whole input, and what their run says of the whole run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from random import Random
from typing import Any, Self

from zhupi.formats.rows import Row, batched
from zhupi.inference.effort import CPU, Effort, PoolSize
from zhupi.inference.jobs import Executor
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Input, Source, Split, read_split
from zhupi.inference.shards import Numbering
from zhupi.progress import counted
from zhupi.steps.spec import Summary

_SPLITS_A_TASK = 8
_MULTIPLES = (2, 4, 8, 16)

_Picks = tuple[Split, list[tuple[int, int]]]
"""A split, and for each drawn row its index there and its number in the whole input."""


def draw(rows: Input, size: int, seed: int, executor: Executor, journal: Journal) -> Input:
    """So many of the scanned rows, each as likely as any other, in their order and with their numbers."""
    numbering = Numbering(rows.splits)
    numbers = sorted(Random(seed).sample(range(rows.rows), min(size, rows.rows)))
    places = [(*numbering.shard(number, number + 1).slices[0][:2], number) for number in numbers]
    picks = [(split, [place[1:] for place in own]) for split, own in groupby(places, lambda place: place[0])]
    drawn = Input(rows.source, journal)
    tasks = list(batched(picks, _SPLITS_A_TASK))
    drawn.add_rows(chain.from_iterable(executor.map(partial(_picked, rows.source), tasks)))
    drawn.scan(executor)
    return drawn


def _picked(source: Source, journal: Journal, picks: Sequence[_Picks]) -> list[Row]:
    picked = []
    for split, places in picks:
        rows = read_split(journal, source, split)
        picked += [replace(rows[index], number=number) for index, number in places]
    return picked


@dataclass(frozen=True)
class Estimate:
    """What the whole run would give, and how long it would compute on so many `units`, cores or GPUs."""

    expected: Summary
    characters: int
    seconds: float
    units: int
    unit: str

    @classmethod
    def of(
        cls,
        whole: Input,
        drawn: Input,
        summary: Summary,
        efforts: Sequence[Effort],
        pools: Sequence[PoolSize],
    ) -> Self:
        """Scale a sample's run up.

        Args:
            whole: The input.
            drawn: The sample.
            summary: The counts of its results.
            efforts: The workers' time on it.
            pools: The workers that the whole run would begin with, in the order of the stages.
        """
        expected = summary.scaled(whole.rows / max(drawn.rows, 1))
        # Time goes by the text, and the drawn rows may be longer or shorter than the others.
        growth = (whole.characters + whole.rows) / max(drawn.characters + drawn.rows, 1)
        by_pool: dict[str, list[Effort]] = {}
        for effort in efforts:
            by_pool.setdefault(effort.stages, []).append(effort)
        seconds = 0.0
        for own, pool in zip(by_pool.values(), pools, strict=False):
            each_row = sum(effort.seconds for effort in own) / sum(effort.rows for effort in own)
            # The pools work side by side, so the slowest sets the pace.
            seconds = max(seconds, each_row * drawn.rows * growth / pool.workers)
        is_on_gpu = any(effort.device != CPU for effort in efforts)
        units = max(math.ceil(round(sum(pool.gpus if is_on_gpu else pool.cpus for pool in pools), 1)), 1)
        return cls(expected, whole.characters, seconds, units, "GPU" if is_on_gpu else "core")

    def figures(self) -> dict[str, Any]:
        """The estimate, fit for JSON."""
        timing = {"computing_seconds": round(self.seconds, 1), f"{self.unit.lower()}s": self.units}
        return self.expected.figures() | {"characters": self.characters} | timing

    def described(self, phases: Mapping[str, float]) -> str:
        """The estimate for a reader. `phases` has the seconds that the sample took to start and scan."""
        more = (f"{_duration(self.seconds / times)} on {self.units * times}" for times in _MULTIPLES)
        rows = counted(self.expected.rows, "row")
        return (
            f"The whole input: {rows}, {counted(self.characters, 'character')}\n"
            f"Expected: {self.expected}\n"
            f"Estimated time: {_duration(self.seconds)} on {counted(self.units, self.unit)}, plus "
            f"{_duration(phases['starting'])} of start-up and {_duration(phases['scanning'])} of scanning\n"
            f"With more {self.unit}s like these, at best: {', '.join(more)}"
        )


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    if seconds < 6000:
        return f"{seconds / 60:.{1 if seconds < 600 else 0}f} min"
    return f"{seconds / 3600:,.1f} h"
