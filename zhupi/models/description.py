"""zhupi.json: what makes a folder a zhupi model. Reading it needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal, Self

from zhupi.errors import InputError, ModelError
from zhupi.settings import Settings
from zhupi.storage.checksums import checksums_in, damaged_files
from zhupi.storage.versioned import read_json, read_versioned, write_json

DESCRIPTION = "zhupi.json"
FORMAT_VERSION = 1
_CHECKSUMS = "zhupi_checksums.json"
Head = Literal["generator", "seq2seq", "masked", "classifier"]
"""How `folder.load` opens a model. A generator is causal or sequence-to-sequence, as its config says."""


class ModelDescription(Settings):
    """The contents of zhupi.json. Each task has a subclass, which sets the default of `task`."""

    head: ClassVar[Head] = "generator"
    format_version: int = FORMAT_VERSION
    task: str
    base_sums: tuple[float, ...] = ()
    """For an adapter: sums over some of its base's weights, to notice another base under the same name."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Return the description in `folder`.

        Raises `ModelError` if it is missing, invalid, for another task or from a later release.
        """
        path = folder / DESCRIPTION
        task = cls.model_fields["task"].default
        if not path.exists():
            remedy = ", or convert one with `zhupi convert`" if task == "correct" else ""
            raise ModelError(
                f"{folder}: not a zhupi model, as it has no {DESCRIPTION}; train one with `zhupi run`{remedy}"
            )
        content = read_versioned(path, FORMAT_VERSION, ModelError)
        if content.get("task", task) != task:
            raise ModelError(f"{folder}: is a model for `{content['task']}`; give one for `{task}`")
        try:
            return cls.parse(content, str(path))
        except InputError as error:
            raise ModelError(str(error)) from None

    def write(self, folder: Path) -> None:
        """Write this description into `folder`."""
        write_json(folder / DESCRIPTION, self.model_dump(mode="json"))

    def check_base(self, folder: Path, base: str, sums: Sequence[float]) -> None:
        """Raise `ModelError` unless `sums`, from `base`, match those that the model in `folder` recorded."""
        if any(abs(recorded - found) > 1e-3 for recorded, found in zip(self.base_sums, sums, strict=False)):
            raise ModelError(
                f"{folder}: its base, {base}, is not the one it was trained over; restore the base"
            )


def record_weights(folder: Path) -> None:
    """Store the checksums of the safetensors files in `folder`, which another library has written."""
    write_json(folder / _CHECKSUMS, checksums_in(folder, "*.safetensors"))


def check_weights(folder: Path) -> None:
    """Raise `ModelError` if a file that `record_weights` noted in `folder` has changed since."""
    record = folder / _CHECKSUMS
    if record.is_file():
        remedy = f"restore it, or delete {record} if you changed the weights yourself"
        damaged = damaged_files(folder, read_json(record, ModelError, remedy))
        if damaged:
            raise ModelError(f"{folder / damaged[0]}: is damaged or missing; {remedy}")
