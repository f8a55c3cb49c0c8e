"""Telling whether a step's output is up to date, and whether the step may replace it."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from zhupi.formats.text import STDIN, add_to_digest, can_reread
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_versioned

FORMAT_VERSION = 1


class Stamp:
    """A hidden file beside the output, with digests of what went in and of what came out."""

    def __init__(self, output: str, settings: str, inputs: Iterable[str | Path]) -> None:
        self._output, self._place = (
            str(Location(output).absolute()),
            str(Location(output).sibling(".{}.zhupi.json")),
        )
        inputs = list(inputs)
        streamed = any(
            str(name) == STDIN or (Path(name).exists() and not can_reread(name)) for name in inputs
        )
        self._inputs = None if streamed else digest_of(inputs, settings)
        earlier = {}
        if Location(self._place).kind():
            earlier = parse_versioned(Location(self._place).read_bytes(), self._place, FORMAT_VERSION)
        self.is_ours = bool(
            earlier and Location(self._output).kind() and earlier.get("output") == digest_of([self._output])
        )
        self.is_current = self.is_ours and not streamed and earlier.get("inputs") == self._inputs

    def write(self, current: bool) -> None:
        """An output with rejected rows or a missing metric is not current, so the next run tries again."""
        if can_reread(self._output):
            inputs, output = self._inputs if current else None, digest_of([self._output])
            content = {"format_version": FORMAT_VERSION, "inputs": inputs, "output": output}
            Location(self._place).write_bytes(json.dumps(content, indent=2).encode() + b"\n")


def digest_of(locations: Iterable[str | Path], settings: str = "") -> str:
    digest = hashlib.sha256(settings.encode())
    for location in map(str, locations):
        for file in _files(location):
            add_to_digest(digest, file)
            digest.update(b"\0")
    return digest.hexdigest()


def _files(location: str) -> Iterable[str | Path]:
    if Location(location).kind() != "folder":
        return [location]
    if Location(location).is_uri:
        return [str(Location(location) / name) for name in sorted(Location(location).files(), key=Path)]
    return sorted(filter(Path.is_file, Path(location).rglob("*")))
