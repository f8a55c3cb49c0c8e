"""The records that 0.1.0 and 0.2.0 kept of their outputs, each read as the fields of today's manifest.

Nothing is rewritten. A file whose hash is None is one of which the old record cannot say if it was edited.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from zhupi.migrations import FIRST_CHOOSER, FIRST_CORRECTOR
from zhupi.storage.cache import local_copy
from zhupi.storage.checksums import damaged_files
from zhupi.storage.fingerprints import content_hash, fingerprint
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_if_whole

Fields = dict[str, Any]

UNRECORDED = "(not recorded)"
"""Stands for a setting of which an old record says nothing. It agrees with any value."""
_CHANGED = "changed"
"""Stands for the hash of a file that is known to differ from what was written."""
_KNOWN_BY = {"model": "zhupi.json", "split": "split.json", "scores": "scores.json", "dataset": "dataset.json"}
_STARTERS = {"starter": FIRST_CORRECTOR, "starter-1": FIRST_CORRECTOR, "starter-2": "starter"}
"""Today's name for each starter that a training recorded. Only 0.1.0 recorded one without a number."""
_SHARD = re.compile(r"part-\d+\.parquet")


def earlier_manifest(output: Location, kind: str, names: Iterable[str]) -> Fields | None:
    """What an earlier release recorded of an output of this `kind`, or None if nothing shows it to be one.

    `names` are the files that it holds now.
    """
    if output.kind() == "file":
        return _file(output)
    readers: dict[str, Callable[[Location], Fields | None]] = {
        "review": _review,
        "questionnaires": _questionnaires,
        "prepared data": _prepared,
        "facts": _facts,
        "training": _training,
        "fine-tuning": _fine_tuning,
    }
    if kind in readers:
        return readers[kind](output)
    return _folder(output, kind, names)


def _read(file: Location) -> Fields:
    """Every one of these records had version 1."""
    content = parse_if_whole(file.read_bytes(), str(file), newest=2) if file.kind() == "file" else None
    return content if content and content["format_version"] == 1 else {}


def _sidecar(output: Location) -> Fields:
    """A step left one digest of its settings and inputs, and one of its whole output."""
    return _read(output.sibling(".{}.zhupi.json"))


def _file(output: Location) -> Fields | None:
    sidecar = _sidecar(output)
    if not sidecar:
        return None
    is_intact = sidecar.get("output") == fingerprint("", [str(output)])
    files = {output.name: content_hash(output) if is_intact else _CHANGED}
    return {"fingerprint": sidecar.get("inputs"), "files": files}


def _folder(output: Location, kind: str, names: Iterable[str]) -> Fields | None:
    sidecar = _sidecar(output)
    if sidecar and sidecar.get("output") == fingerprint("", [str(output)]):
        files = {name: content_hash(output / name) for name in names}
        return {"fingerprint": sidecar.get("inputs"), "files": files}
    if kind in _KNOWN_BY and (output / _KNOWN_BY[kind]).exists():
        return {"fingerprint": _read(output / "finetune.json").get("digest"), "files": dict.fromkeys(names)}
    return None


def _review(output: Location) -> Fields | None:
    record = _read(output / ".zhupi-review.json")
    return {"files": dict.fromkeys(record.get("files", ()))} if record else None


def _questionnaires(output: Location) -> Fields | None:
    key = output / "_key.json"
    sheets = _read(key).get("sheets")
    if not sheets:
        return None
    return {"fingerprint": _sidecar(output).get("inputs"), "files": sheets | {key.name: content_hash(key)}}


def _prepared(output: Location) -> Fields | None:
    return _reported(output, "_report.json", count="rows")


def _facts(output: Location) -> Fields | None:
    return _reported(output, "_facts.json", count="stories")


def _reported(output: Location, report_name: str, count: str) -> Fields | None:
    """The report of 0.2.0 has checksums. That of 0.1.0, or of unfinished facts, has only a count of rows."""
    if not (output / report_name).exists():
        return None
    report = _read(output / report_name)
    copy = local_copy(output)
    checksums = report.get("checksums", {})
    shards = [file for file in copy.iterdir() if _SHARD.fullmatch(file.name)]
    written = checksums or [*(shard.name for shard in shards), "_dev.parquet"]
    present = [name for name in (report_name, *written) if (copy / name).is_file()]
    files = {name: content_hash(Location(copy / name)) for name in present}
    files |= dict.fromkeys(damaged_files(copy, checksums) if report else [report_name], _CHANGED)
    is_finished = bool(report) and _rows_in(shards) == report.get(count)
    return {"fingerprint": report.get("inputs"), "files": files, "is_finished": is_finished}


def _rows_in(shards: Iterable[Path]) -> int | None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return sum(pq.read_metadata(shard).num_rows for shard in shards)
    except (OSError, pa.ArrowException):
        return None


def _training(output: Location) -> Fields | None:
    settings = _read(output / "run.json").get("settings")
    if not isinstance(settings, dict):
        return None
    settings = {"base_weights": UNRECORDED, "dev.punctuation": UNRECORDED} | settings
    if settings.get("encoder") in _STARTERS:
        settings |= {"encoder": _STARTERS[settings["encoder"]], "base_weights": UNRECORDED}
    if settings.get("base") == "starter" and _is_over_deberta(output / "checkpoint.safetensors"):
        settings |= {"base": FIRST_CHOOSER, "base_weights": UNRECORDED}
    return {"settings": settings}


def _is_over_deberta(checkpoint: Location) -> bool:
    """A run did not record its task. Of the starters, only the chooser was a DeBERTa."""
    try:
        with safe_open(local_copy(checkpoint), "numpy") as tensors:
            return any(".deberta." in name for name in tensors.keys())  # noqa: SIM118
    except (OSError, SafetensorError):
        return False


def starter_of_run(settings: Mapping[str, Any]) -> str:
    """The starter over which a training with these recorded settings began."""
    base = settings.get("encoder") or settings.get("base")
    return base if base in (FIRST_CORRECTOR, FIRST_CHOOSER) else "starter"


def _fine_tuning(output: Location) -> Fields | None:
    return {"files": {}} if _read(output / "finetune.json") else None
