"""Two questions about any output: may it be replaced, and is it up to date?

Both are answered from the output's manifest, which holds its kind, zhupi's version, what it was made from and
the hash of each of its files. A folder has it inside, and a file has it as a hidden neighbour.

| What is there                     | Without --overwrite            | With it                           |
|-----------------------------------|--------------------------------|-----------------------------------|
| zhupi's own, untouched            | Replaced by a pipeline's step  | Replaced                          |
| A file that has changed since     | As `Changes` says              | As `Changes` says                 |
| A file that has no recorded hash  | Refused                        | Moved aside; results are replaced |
| An input, or another file in it   | Refused                        | Refused                           |
| Work begun with other settings    | Refused                        | Refused                           |
"""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from zhupi import __version__
from zhupi.errors import InputError
from zhupi.migrations.outputs import UNRECORDED, earlier_manifest
from zhupi.storage.atomic import replacing
from zhupi.storage.cache import CachedCopy, local_copy
from zhupi.storage.fingerprints import MANIFEST, content_hash
from zhupi.storage.location import Location
from zhupi.storage.paths import is_same, is_stored, lies_in
from zhupi.storage.versioned import parse_if_whole

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
SHARD_NAME = r"part-\d+\.parquet"
RESULT_SHARD = r"part-\d+\.(parquet|jsonl(\.gz|\.zst)?)"
SAME = "same"
"""The output format that is the input's tree again."""
RUN_SUMMARY = "_manifest.json"
"""What a large run tells its user of its models, counts and times. Nothing is decided by it."""
INCOMPLETE = "_incomplete"
"""Marks a folder of shards in a store while they are being copied there."""
_LITTER = re.compile(
    rf"{re.escape(MANIFEST)}|~\$.*|\.~lock\..*|\._.*|\..*\.partial|\.lock|\.DS_Store|Thumbs\.db|desktop\.ini"
)
"""What zhupi, an office program or a file manager leaves in a folder. None of it is anybody's work."""


class Changes(Enum):
    """What it means that a file is no longer as zhupi wrote it."""

    WORK = auto()
    """A person's work. The output still counts as up to date, and not even --overwrite replaces it."""
    RESULTS = auto()
    """Edited results. They are out of date, and only --overwrite replaces them."""
    DAMAGE = auto()
    """zhupi reads only what it wrote, so the file is moved aside and made again."""


@dataclass(frozen=True)
class Kind:
    """A kind of output."""

    name: str
    described: str
    """Ends the sentence "this file is not …"."""
    is_folder: bool = True
    changes: Changes = Changes.WORK
    files: str | None = None
    """A pattern for the names of its own files, where they can be told from others without a manifest."""
    progress: str | None = None
    """For a folder that is filled bit by bit and never replaced: a pattern for the files that hold work."""
    manifest: str | None = MANIFEST
    """Its name in the folder. None for a hidden neighbour, such as a file has."""


RESULT = Kind("result", "a result", is_folder=False, changes=Changes.RESULTS)
SHARDS = Kind(
    "shards", "a shard", changes=Changes.RESULTS, files=rf"{RESULT_SHARD}|{RUN_SUMMARY}|{INCOMPLETE}"
)
TREE = Kind("tree", "part of a tree that zhupi wrote", manifest=None)
"""A copy of a user's folder, which must hold nothing that the original does not."""
DOCUMENT = Kind("document", "a document", is_folder=False)
"""A file that is made for a person to work in, such as a handout."""
MODEL = Kind("model", "part of a model that zhupi wrote")


class Recipe(NamedTuple):
    """What an output is made from."""

    settings: Mapping[str, Any]
    """Those that decide the output, fit for JSON."""
    fingerprint: str | None = None
    """Of the settings and the inputs' content. An output that has none is never up to date."""


class Manifest(BaseModel):
    """The record of one output."""

    format_version: int = FORMAT_VERSION
    kind: str
    zhupi: str | None = None
    settings: dict[str, Any] | None = None
    fingerprint: str | None = None
    is_finished: bool = True
    files: dict[str, str | None] = {}
    """Each file's SHA-256, by its path in the folder."""


class _Contents(NamedTuple):
    """The names of an output's files, by how they compare with its manifest."""

    changed: list[str]
    unverified: list[str]
    missing: list[str]


class Output:
    """The place that a command or a step writes: a path or a URI, whether or not anything is there yet.

    Every refusal is an `InputError`, and none advises a remedy that would lose a person's work.
    """

    def __init__(self, name: str | Path, kind: Kind = RESULT) -> None:
        self._name = str(name)
        self._location = Location(name)
        self._kind = kind

    def is_up_to_date(self, recipe: Recipe) -> bool:
        """Whether the output is whole, and was made from `recipe`."""
        manifest = self.manifest()
        if not manifest or not manifest.is_finished or recipe.fingerprint is None:
            return False
        if _difference(manifest, recipe):
            return False
        contents = self._contents(manifest)
        if contents.missing:
            return False
        return self._kind.changes is Changes.WORK or not (contents.changed or contents.unverified)

    def is_untouched(self) -> bool:
        """Whether zhupi wrote all that is there, and nobody has changed any of it."""
        manifest = self.manifest()
        if not manifest or self._other_file(manifest):
            return False
        contents = self._contents(manifest)
        return not (contents.changed or contents.unverified)

    def changed_setting(self, recipe: Recipe) -> str | None:
        """The first setting in which `recipe` differs from that of the work that is here, if there is any."""
        manifest = self.manifest()
        return _difference(manifest, recipe) if manifest and self._first_work() else None

    def check(self, overwrite: bool = False, *, is_step: bool = False) -> None:
        """Refuse now what would otherwise fail, or destroy something, after the work is done.

        Args:
            overwrite: Whether the user has asked for an existing output to be replaced.
            is_step: Whether a pipeline is writing, which replaces its own untouched output unasked.
        """
        self._doubtful_files(overwrite, is_step)

    def check_place(self) -> None:
        """Refuse a place where this kind of output cannot be written, or would not last."""
        if not is_stored(self._name):
            return
        self._location.refuse_if_deleted_with_job()
        found = self._location.kind()
        if found == "file" and self._kind.is_folder:
            raise InputError(f"{self._name}: is a file; name a folder")
        if found == "folder" and not self._kind.is_folder:
            shards = "end its name in / for shards, or " if self._kind is RESULT else ""
            raise InputError(f"{self._name}: is a folder; {shards}name a file")
        if not self._location.is_uri:
            path = Path(self._name)
            parent = next(filter(Path.exists, path.resolve().parents), path)
            if not parent.is_dir() or not os.access(parent, os.W_OK):
                raise InputError(f"{self._name}: cannot write in {parent}; choose another output")

    def check_ahead(self, overwrite: bool) -> None:
        """Check a step's output before its inputs exist. One that may prove up to date passes."""
        manifest = None if self._kind.changes is Changes.RESULTS else self.manifest()
        if not manifest or manifest.fingerprint is None:
            self.check(overwrite, is_step=True)

    def make_way(self, overwrite: bool = False, *, is_step: bool = False) -> None:
        """Check as `check` does, and move aside the files that may hold an edit."""
        if doubtful := self._doubtful_files(overwrite, is_step):
            self._move_aside(doubtful)

    @contextmanager
    def replacing(self, overwrite: bool, recipe: Recipe | None = None) -> Iterator[Path]:
        """Yield a temporary path. What the block makes there becomes the output, with its manifest."""
        copy = CachedCopy(self._location)
        copy.pull()
        with replacing(copy.path) as scratch:
            yield scratch
            if self._holds_manifest:
                Output(scratch, self._kind).record(recipe)
            # The work took a while, and somebody may have saved a file there meanwhile.
            self.make_way(overwrite)
        copy.push()
        if not self._holds_manifest:
            self.record(recipe)

    def begin(self, recipe: Recipe) -> None:
        """Note what a folder is about to be filled with. Refuses one that holds work from another recipe."""
        self.check(is_step=True)
        if changed := self.changed_setting(recipe):
            raise InputError(
                f"{self._name}: holds work that was made with another {changed}; "
                "restore that to go on with it, or choose another output"
            )
        self._write(recipe, is_finished=False, files={})

    def record(self, recipe: Recipe | None = None, is_finished: bool = True) -> None:
        """Note that zhupi has written the output as it is now."""
        if is_stored(self._name):
            names = self._names()
            if self._kind.files:
                names = filter(self._is_own_name, names)
            self._write(recipe or Recipe({}), is_finished, self._hashes(names))

    def manifest(self) -> Manifest | None:
        """The output's record. None if it is damaged, or no output of this kind is there."""
        if not is_stored(self._name) or self._location.kind() != self._shape:
            return None
        file = self._manifest_file
        content = parse_if_whole(file.read_bytes(), str(file), FORMAT_VERSION) if file.exists() else None
        if not content or content["format_version"] < FORMAT_VERSION:
            earlier = earlier_manifest(self._location, self._kind.name, self._names())
            content = earlier and earlier | {"kind": self._kind.name}
        try:
            manifest = Manifest.model_validate(content)
        except ValidationError:
            return None
        return manifest if manifest.kind == self._kind.name or not self._kind.is_folder else None

    def _doubtful_files(self, overwrite: bool, is_step: bool) -> list[str]:
        """Refuse, or return the files that must be moved aside before the output is written."""
        self.check_place()
        if not is_stored(self._name):
            return []
        kind = self._kind
        if kind.progress:
            return self._damage_in_place(self.manifest())
        if not any(self._names()):
            return []
        if kind.changes is Changes.RESULTS:
            self._check_results(overwrite, is_step)
            return []
        manifest = self.manifest()
        if other := self._other_file(manifest):
            raise self._not_ours(other)
        contents = self._contents(manifest)
        if contents.changed and kind.changes is Changes.WORK:
            raise InputError(f"{self._edited(contents.changed)}; choose another output, or move it away")
        is_remade = manifest and (kind.changes is Changes.DAMAGE or not contents.unverified)
        if not overwrite and not (is_step and is_remade):
            raise self._exists()
        return contents.changed + contents.unverified

    def _damage_in_place(self, manifest: Manifest | None) -> list[str]:
        """Other files may lie in a folder that is never replaced, but not under the names of its own."""
        if manifest:
            return self._contents(manifest).changed
        if taken := self._first_work() or next(filter(self._is_own_name, self._names()), None):
            raise self._not_ours(taken)
        if self._manifest_file.exists():
            raise self._not_ours(self._manifest_file.name)
        return []

    def _check_results(self, overwrite: bool, is_step: bool) -> None:
        """Results can be vast, so they are read only if that decides the answer."""
        if other := self._other_file(None):
            raise self._not_ours(other)
        manifest = self.manifest()
        if manifest and manifest.kind == DOCUMENT.name:
            Output(self._name, DOCUMENT).check(overwrite)
        if overwrite or (self._kind.is_folder and (self._location / INCOMPLETE).exists()):
            return
        if not manifest:
            raise self._exists()
        contents = self._contents(manifest)
        if edited := contents.changed + contents.unverified:
            raise InputError(
                f"{self._edited(edited)}; choose another output, or move it away (--overwrite would lose it)"
            )
        if not is_step:
            raise self._exists()

    def _exists(self) -> InputError:
        return InputError(f"{self._name}: exists; pass --overwrite to replace it")

    def _not_ours(self, name: str) -> InputError:
        return InputError(
            f"{self._name}: holds {name}, which is not {self._kind.described}; choose another output"
        )

    def _edited(self, names: list[str]) -> str:
        subject = f"{names[0]} " if self._kind.is_folder else ""
        return f"{self._name}: {subject}has been edited since zhupi wrote it"

    @property
    def _shape(self) -> str:
        return "folder" if self._kind.is_folder else "file"

    @property
    def _holds_manifest(self) -> bool:
        return self._kind.is_folder and self._kind.manifest is not None

    @property
    def _manifest_file(self) -> Location:
        if self._kind.is_folder and self._kind.manifest:
            return self._location / self._kind.manifest
        return self._location.sibling(".{}.zhupi.json")

    def _write(self, recipe: Recipe, is_finished: bool, files: Mapping[str, str]) -> None:
        manifest = Manifest(
            kind=self._kind.name,
            zhupi=__version__,
            settings=dict(recipe.settings),
            fingerprint=recipe.fingerprint,
            is_finished=is_finished,
            files=dict(files),
        )
        self._manifest_file.write_bytes(json.dumps(manifest.model_dump(), indent=2).encode() + b"\n")

    def _names(self) -> Iterator[str]:
        """The files that are there, one by one, as a mistaken output may be a vast folder."""
        if self._location.kind() == "file":
            yield self._location.name
            return
        for name in sorted(self._location.files()) if self._location.is_uri else _walk(self._name):
            if name != self._kind.manifest and not _LITTER.fullmatch(PurePosixPath(name).name):
                yield name

    def _is_own_name(self, name: str) -> bool:
        return bool(self._kind.files and re.fullmatch(self._kind.files, name))

    def _is_own(self, name: str, manifest: Manifest | None) -> bool:
        if not self._kind.is_folder:
            return True
        if self._kind.changes is Changes.RESULTS:
            return self._is_own_name(name)
        return manifest is not None and (name in manifest.files or self._is_own_name(name))

    def _other_file(self, manifest: Manifest | None) -> str | None:
        return next((name for name in self._names() if not self._is_own(name, manifest)), None)

    def _first_work(self) -> str | None:
        pattern = self._kind.progress
        return next((name for name in self._names() if pattern and re.fullmatch(pattern, name)), None)

    def _contents(self, manifest: Manifest | None) -> _Contents:
        recorded = manifest.files if manifest else {}
        names = [name for name in self._names() if self._is_own(name, manifest)]
        hashes = self._hashes(name for name in names if recorded.get(name))
        return _Contents(
            changed=[name for name in hashes if hashes[name] != recorded[name]],
            unverified=[name for name in names if name not in hashes],
            missing=sorted(recorded.keys() - names),
        )

    def _hashes(self, names: Iterable[str]) -> dict[str, str]:
        if not self._kind.is_folder:
            return {name: content_hash(self._location) for name in names}
        # Later steps need a copy of a folder in a store anyway, unless it holds results.
        folder = self._location
        if self._kind.changes is not Changes.RESULTS:
            folder = Location(local_copy(folder))
        return {name: content_hash(folder / name) for name in names}

    def _move_aside(self, names: list[str]) -> None:
        """`feedback/a.docx` becomes `feedback.old/a.docx`, and `lesson.docx` becomes `lesson.old.docx`."""
        aside = self._free_name()
        moves = [(self._location, aside)]
        if self._kind.is_folder:
            moves = [(self._location / name, aside / name) for name in names]
        for old, new in moves:
            with new.opened() as (filesystem, path):
                filesystem.create_dir(path.rpartition("/")[0])
                filesystem.move(old.filesystem()[1], path)
        if self._kind.changes is Changes.DAMAGE:
            log.warning("%s: is damaged or edited; it moves to %s, and is made again", moves[0][0], aside)
            return
        if self._holds_manifest and self._manifest_file.exists():
            # It shows the files for what they are, so that an old review is never taken for essays.
            (aside / self._manifest_file.name).write_bytes(self._manifest_file.read_bytes())
        log.warning("%s: zhupi cannot tell if it was edited, so it is kept as %s", self._name, aside)

    def _free_name(self) -> Location:
        name = PurePosixPath(self._location.name)
        for number in count(1):
            mark = ".old" if number == 1 else f".old-{number}"
            marked = f"{name}{mark}" if self._kind.is_folder else f"{name.stem}{mark}{name.suffix}"
            aside = self._location.sibling("") / marked
            if not aside.exists():
                break
        return aside


def result_at(name: str, format: str | None = None) -> Output:
    """A model's results: a tree for the format `same`, else shards if the name ends in a slash, or a file."""
    if format == SAME:
        return Output(name, TREE)
    return Output(name, SHARDS if Location(name).is_named_as_folder else RESULT)


def refuse_replacing(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is one of the inputs, or a folder that holds one, under any name or link.

    Args:
        output: The file or folder to be written. None and standard output replace nothing.
        inputs: Files and folders that must stay as they are. None is passed over.

    Raises:
        InputError: If writing the output would replace one of them. `--overwrite` does not allow that.
    """
    for name in replaced_by(output, inputs):
        relation = "is also the input" if is_same(str(output), name) else "holds the input"
        raise InputError(f"{output}: {relation} {name}, which would be lost; name another output")


def replaced_by(output: str | Path | None, names: Iterable[str | Path | None]) -> list[str]:
    """Those of the files and folders that writing `output` would replace."""
    if output is None or not is_stored(str(output)) or not Location(output).exists():
        return []
    is_lost = lies_in if Location(output).kind() == "folder" else is_same
    return [str(name) for name in names if name and name != "-" and is_lost(str(name), str(output))]


def _difference(manifest: Manifest, recipe: Recipe) -> str | None:
    """In words, the first thing in which an output's origin differs from `recipe`."""
    if manifest.settings is not None and (key := _changed_key(manifest.settings, recipe.settings)):
        return f"`{key}`"
    return None if manifest.fingerprint == recipe.fingerprint else "input, model or setting"


def _changed_key(recorded: Mapping[str, Any], current: Mapping[str, Any]) -> str | None:
    """A key that only one side has counts too, unless its value is None."""
    for key in {**current, **recorded}:
        old = recorded.get(key)
        new = current.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            if inner := _changed_key(old, new):
                return f"{key}.{inner}"
        elif old not in (new, UNRECORDED):
            return key
    return None


def _walk(folder: str) -> Iterator[str]:
    """A link to a folder counts as a file."""
    for parent, subfolders, files in os.walk(folder):
        subfolders.sort()
        links = [name for name in subfolders if Path(parent, name).is_symlink()]
        for name in sorted(files + links):
            yield Path(parent, name).relative_to(folder).as_posix()
