"""What an output was made from, and the one check of whether it is still fresh."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from zhupi.formats.text import STDIN, add_to_digest, can_reread
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_if_whole

FORMAT_VERSION = 1


class Provenance:
    """What a step's output was made from, beside what it would be made from now.

    Args:
        recorded: The fingerprint that the output carries. None if the output is absent or unfinished.
        current: Computes the fingerprint of today's settings and inputs.
    """

    may_replace = False
    """Whether the step itself wrote what is there now, and so may replace it without `--overwrite`."""

    def __init__(self, recorded: object, current: Callable[[], object]) -> None:
        self._recorded, self._current = recorded, current

    def is_fresh(self) -> bool:
        """Whether the output is whole, and comes from today's settings and inputs."""
        return self._recorded is not None and self._recorded == self._current()

    def save(self, is_complete: bool) -> None:
        """Record a run that has just ended. An output that carries its own fingerprint needs nothing."""


class Sidecar(Provenance):
    """Provenance in a hidden file beside the output, for an output that has no room for it.

    Args:
        output: The step's output.
        settings: The settings that decide the output, as text.
        inputs: The files and folders that decide it. If one is a pipe, the output is never fresh.
    """

    def __init__(self, output: str, settings: str, inputs: Sequence[str | Path]) -> None:
        self._output, self._file = (
            str(Location(output).absolute()),
            Location(output).sibling(".{}.zhupi.json"),
        )
        streamed = any(
            str(name) == STDIN or (Path(name).exists() and not can_reread(name)) for name in inputs
        )
        self._inputs = None if streamed else fingerprint(settings, inputs)
        earlier: dict[str, Any] = {}
        if self._file.exists() and Location(output).exists():
            earlier = parse_if_whole(self._file.read_bytes(), str(self._file), FORMAT_VERSION) or {}
        self.may_replace = bool(earlier) and earlier.get("output") == fingerprint("", [self._output])
        super().__init__(earlier.get("inputs") if self.may_replace else None, lambda: self._inputs)

    def save(self, is_complete: bool) -> None:
        """An output with rejected rows or a missing metric is not fresh, so the next run tries again."""
        self.mark(self._inputs if is_complete else None)

    def mark(self, inputs: str | None = None) -> None:
        """Record that zhupi wrote the output as it is now, and from which `inputs`, if that is known."""
        if can_reread(self._output):
            content = {
                "format_version": FORMAT_VERSION,
                "inputs": inputs,
                "output": fingerprint("", [self._output]),
            }
            self._file.write_bytes(json.dumps(content, indent=2).encode() + b"\n")


def fingerprint(settings: str, inputs: Iterable[str | Path] = (), separator: bytes = b"\0") -> str:
    """A SHA-256 digest of some settings, and of the content of some files and folders.

    `separator` follows each file. Prepared data and stored facts carry fingerprints that have none.
    """
    digest = hashlib.sha256(settings.encode())
    for file in (file for location in inputs for file in _files(Location(location))):
        add_to_digest(digest, file)
        digest.update(separator)
    return digest.hexdigest()


def _files(location: Location) -> Iterable[str | Path]:
    if location.kind() != "folder":
        return [str(location)]
    if location.is_uri:
        return [str(location / name) for name in sorted(location.files(), key=Path)]
    return sorted(filter(Path.is_file, Path(str(location)).rglob("*")))
