"""One class for a path or a URI, so that object storage serves wherever a disk does."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from zhupi.errors import InputError, ZhupiError, first_line
from zhupi.storage.atomic import remove, replacing
from zhupi.storage.object_store import open_filesystem, uploading

_TRANSFER_BYTES = 8 << 20
_BLOCKS_IN_FLIGHT = 16
_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})
_JOB_UPLOADS = "/runtime_resources/working_dir_files/"


class Location:
    """A file or a folder, on a disk or at a URI that PyArrow can open. `str()` gives it as it was written.

    Methods that reach object storage raise `ZhupiError` when it refuses. Those on a disk raise `OSError`.
    """

    is_lasting = True
    """Whether `write_bytes` waits for the disk."""

    def __init__(self, where: "str | Path | Location") -> None:
        self._text = str(where)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Location({self._text!r})"

    def __truediv__(self, name: str) -> "Location":
        """A file or folder inside this folder. A URI keeps its query."""
        base, query = self._split()
        return Location(f"{base}/{name.translate(_ESCAPES) if self.is_uri else name}{query}")

    @property
    def is_uri(self) -> bool:
        """Whether it has a scheme, such as `s3://`."""
        return "://" in self._text

    @property
    def without_query(self) -> str:
        """The text, without a URI's `?options`."""
        return self._text.partition("?")[0] if self.is_uri else self._text

    @property
    def is_named_as_folder(self) -> bool:
        """Whether its name ends in a slash."""
        return self.without_query.endswith("/")

    @property
    def name(self) -> str:
        """The last part of its path."""
        name = self._split()[0].rpartition("/")[2]
        return unquote(name) if self.is_uri else name

    def absolute(self) -> "Location":
        """The same location from any working folder."""
        return self if self.is_uri else Location(Path(self._text).resolve())

    def refuse_if_deleted_with_job(self) -> None:
        """Raise `InputError` if this output lies in a Ray job's copy of `--working-dir`."""
        if not self.is_uri and _JOB_UPLOADS in Path(self._text).resolve().as_posix():
            raise InputError(
                f"{self}: lies in the job's working folder, which Ray deletes when the job ends; "
                "give the output as a URI, such as s3://BUCKET/NAME, or as a full path on a disk that lasts"
            )

    def sibling(self, pattern: str) -> "Location":
        """A neighbour, whose name is `pattern` with this one's name in place of `{}`.

        Raises:
            InputError: This is a whole bucket, which has no neighbours.
        """
        base, query = self._split()
        parent, _, name = base.rpartition("/")
        if parent.endswith(":/"):
            raise InputError(f"{self}: is a whole bucket; name a file or a folder in it")
        return Location(f"{parent}/{pattern.format(name)}{query}")

    def kind(self) -> Literal["file", "folder"] | None:
        """What is there, or None if nothing is."""
        if not self.is_uri:
            path = Path(self._text)
            return "folder" if path.is_dir() else "file" if path.exists() else None
        found = self.info()
        return "file" if found.is_file else "folder" if found.type.name == "Directory" else None

    def exists(self) -> bool:
        """Whether a file or a folder is there."""
        return self.kind() is not None

    def info(self) -> Any:
        """PyArrow's `FileInfo`, with the size and the time of the last change."""
        with self.opened() as (filesystem, path):
            return filesystem.get_file_info(path)

    def files(self) -> dict[str, Any]:
        """PyArrow's `FileInfo` for every file below this folder, by its path from here."""
        from pyarrow.fs import FileSelector

        with self.opened() as (filesystem, path):
            entries = filesystem.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
        return {entry.path.removeprefix(path).lstrip("/"): entry for entry in entries if entry.is_file}

    def read_bytes(self) -> bytes:
        """The file's whole content."""
        if not self.is_uri:
            return Path(self._text).read_bytes()
        with self.opened() as (filesystem, path), filesystem.open_input_file(path) as stream:
            return stream.read()

    def write_bytes(self, content: bytes) -> None:
        """Write the file, which appears whole or not at all."""
        if self.is_uri:
            with self.opened() as (filesystem, path), uploading(filesystem, path) as stream:
                stream.write(content)
        else:
            with replacing(Path(self._text), self.is_lasting) as scratch:
                scratch.write_bytes(content)

    def upload(self, file: Path) -> None:
        """Copy a file on this machine to this URI, where it appears whole or not at all."""
        with (
            file.open("rb") as source,
            self.opened() as (filesystem, path),
            uploading(filesystem, path) as stream,
        ):
            for count, block in enumerate(iter(partial(source.read, _TRANSFER_BYTES), b""), 1):
                stream.write(block)
                # Blocks are sent in the background, and would pile up in memory.
                if count % _BLOCKS_IN_FLIGHT == 0:
                    stream.flush()

    def download(self, file: Path) -> None:
        """Copy this file to `file` on this machine, where it appears whole or not at all."""
        with (
            replacing(file) as scratch,
            scratch.open("wb") as target,
            self.opened() as (filesystem, path),
            filesystem.open_input_stream(path, compression=None) as stream,
        ):
            while block := stream.read(_TRANSFER_BYTES):
                target.write(block)

    def delete(self) -> None:
        """Remove the file or the whole folder, if it is there."""
        if not self.is_uri:
            remove(Path(self._text))
        elif kind := self.kind():
            with self.opened() as (filesystem, path):
                try:
                    (filesystem.delete_file if kind == "file" else filesystem.delete_dir)(path)
                except FileNotFoundError:
                    # On GCS, PyArrow empties a folder and then deletes its marker, which few folders have.
                    if self.exists():
                        raise

    def filesystem(self) -> tuple[Any, str]:
        """PyArrow's file system for this location, and the path in it.

        Raises:
            InputError: PyArrow does not know the URI's scheme or options.
        """
        from pyarrow.fs import LocalFileSystem

        if not self.is_uri:
            return LocalFileSystem(), Path(self._text).resolve().as_posix()
        try:
            filesystem, path = open_filesystem(self._text)
        except (OSError, ValueError) as error:
            raise InputError(f"{self}: not a URI that PyArrow can open ({first_line(error)})") from None
        return filesystem, path.rstrip("/")

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, str]]:
        """Like `filesystem`, and turns a store's failures within the block into one-line errors."""
        try:
            yield self.filesystem()
        except OSError as error:
            if not self.is_uri:
                raise
            reason = first_line(error)[:300]
            raise ZhupiError(f"{self}: {reason}; check the bucket and the credentials") from None

    def _split(self) -> tuple[str, str]:
        if not self.is_uri:
            return Path(self._text).resolve().as_posix().rstrip("/"), ""
        base, mark, query = self._text.partition("?")
        return base.rstrip("/"), mark + query
