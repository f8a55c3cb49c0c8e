"""What the benchmarks share. A machine's speed drifts, so the sides of a comparison take turns."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Side:
    seconds: float = 0.0
    results: list[Any] = field(default_factory=list)


def in_turns(sides: Mapping[str, Callable[[Any], Iterable[Any]]], portions: Iterable[Any]) -> dict[str, Side]:
    """The first portion only warms each side up."""
    timings = {name: Side() for name in sides}
    for number, portion in enumerate(portions):
        for name, work in sides.items():
            started = time.perf_counter()
            results = list(work(portion))
            if number:
                timings[name].seconds += time.perf_counter() - started
                timings[name].results += results
    return timings


def timed(*command: object, folder: Path | None = None) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[1]} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - started, done.stdout


def parser_for(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def sources_of(corpus: Path) -> Sequence[str]:
    """From lines of id, TAB, sentence."""
    return [line.split("\t")[1] for line in corpus.read_text(encoding="utf-8").splitlines()]
