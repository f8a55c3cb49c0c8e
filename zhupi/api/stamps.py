"""Telling whether a step's output is up to date, and whether the step may replace it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from zhupi.formats.text import STDIN, can_reread, open_bytes
from zhupi.storage import read_versioned, write_json

FORMAT_VERSION = 1


class Stamp:
    """A hidden file beside the output, with digests of what went in and of what came out."""

    def __init__(self, output: str, settings: str, inputs: Iterable[str | Path]) -> None:
        self._output = Path(output).resolve()
        self._path = self._output.with_name(f".{self._output.name}.zhupi.json")
        inputs = list(inputs)
        streamed = any(
            str(name) == STDIN or (Path(name).exists() and not can_reread(name)) for name in inputs
        )
        self._inputs = None if streamed else _digest(inputs, settings)
        earlier = read_versioned(self._path, FORMAT_VERSION) if self._path.exists() else {}
        self.is_ours = (
            bool(earlier) and self._output.exists() and earlier.get("output") == _digest([self._output])
        )
        self.is_current = self.is_ours and not streamed and earlier.get("inputs") == self._inputs

    def write(self, current: bool) -> None:
        """An output with rejected rows is not current, so that the next run reports them again."""
        if can_reread(self._output):
            inputs = self._inputs if current else None
            content = {"format_version": FORMAT_VERSION, "inputs": inputs, "output": _digest([self._output])}
            write_json(self._path, content)


def _digest(locations: Iterable[str | Path], settings: str = "") -> str:
    digest = hashlib.sha256(settings.encode())
    for location in locations:
        path = Path(location)
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [location]:
            with open_bytes(file) as stream:
                while block := stream.read(1 << 20):
                    digest.update(block)
            digest.update(b"\0")
    return digest.hexdigest()
