"""FCGEC's JSON, whose references are operations on the source."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from zhupi.errors import InputError, first_line
from zhupi.gec.records import Example

_MAX_ALTERNATIVES = 32


def parse_fcgec(content: Any, name: str) -> Iterator[Example]:
    """Yield the examples in the parsed JSON of the file `name`. Raises `InputError` for a bad entry."""
    if not isinstance(content, dict):
        raise InputError(f"{name}: FCGEC's format is one JSON object, from id to entry")
    for key, entry in content.items():
        try:
            yield Example(entry["sentence"], _targets(entry), key)
        except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"{name}, entry {key}: not in FCGEC's format ({first_line(error)})") from None


def _targets(entry: Mapping[str, Any]) -> tuple[str, ...]:
    if "operation" not in entry:
        return ()
    operations = entry["operation"]
    operations = json.loads(operations or "[]") if isinstance(operations, str) else operations
    targets = [target for operation in operations for target in _apply(entry["sentence"], operation)]
    return tuple(dict.fromkeys(targets)) or (entry["sentence"],)


def _apply(sentence: str, operation: Mapping[str, Any]) -> Iterator[str]:
    """Yield the targets that `operation` gives.

    `Switch` is applied first; other positions index its result.
    """
    kept = [[sentence[position]] for position in operation.get("Switch", range(len(sentence)))]
    added: dict[int, list[str]] = {}
    for position in operation.get("Delete", []):
        kept[position] = [""]
    # The tag decides, not the key: the published files list a few insertions under Modify.
    for change in [*operation.get("Modify", []), *operation.get("Insert", [])]:
        if change["tag"].startswith("INS"):
            added[min(change["pos"], len(kept) - 1)] = _labels(change)
            continue
        length = int(change["tag"].split("+")[0].removeprefix("MOD_"))
        for position in range(change["pos"], min(change["pos"] + length, len(kept))):
            kept[position] = [""]
        kept[change["pos"]] = _labels(change)
    slots = [added.get(-1, [""])]
    for position, options in enumerate(kept):
        slots += [options, added.get(position, [""])]
    return islice(map("".join, product(*slots)), _MAX_ALTERNATIVES)


def _labels(change: Mapping[str, Any]) -> list[str]:
    label: str | Sequence[str] = change["label"]
    return ["".join(option.split()) for option in ([label] if isinstance(label, str) else label)]
