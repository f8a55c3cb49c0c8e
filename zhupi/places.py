"""Files by path or by URI, so that object storage serves wherever a disk does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from zhupi.errors import InputError, ZhupiError, first_line
from zhupi.storage import remove, replacing


def is_uri(place: str | Path) -> bool:
    return "://" in str(place)


def open_filesystem(uri: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    try:
        filesystem, path = FileSystem.from_uri(uri)
    except (OSError, ValueError) as error:
        raise InputError(f"{uri}: not a URI that PyArrow can open ({first_line(error)})") from None
    return filesystem, path.rstrip("/")


@contextmanager
def reaching(uri: str) -> Iterator[tuple[Any, str]]:
    """The URI's file system and its path there, with failures turned into one-line errors."""
    try:
        yield open_filesystem(uri)
    except OSError as error:
        raise ZhupiError(f"{uri}: {first_line(error)[:300]}; check the bucket and the credentials") from None


def absolute(place: str) -> str:
    """The same place from any working folder."""
    return place if is_uri(place) else str(Path(place).resolve())


def without_query(place: str) -> str:
    return place.partition("?")[0] if is_uri(place) else place


def is_named_as_folder(place: str | None) -> bool:
    return without_query(place or "").endswith("/")


def name_of(place: str) -> str:
    return _split(place)[0].rpartition("/")[2]


def inside(folder: str, name: str) -> str:
    base, query = _split(folder)
    return f"{base}/{name}{query}"


def beside(place: str, pattern: str) -> str:
    """A neighbour, whose name is `pattern` with the place's own for `{}`."""
    base, query = _split(place)
    parent, _, name = base.rpartition("/")
    if parent.endswith(":/"):
        raise InputError(f"{place}: is a whole bucket; name a file or a folder in it")
    return f"{parent}/{pattern.format(name)}{query}"


def kind_of(place: str) -> str | None:
    """`file`, `folder`, or None if nothing is there."""
    if not is_uri(place):
        return "folder" if Path(place).is_dir() else "file" if Path(place).exists() else None
    with reaching(place) as (filesystem, path):
        return {"File": "file", "Directory": "folder"}.get(filesystem.get_file_info(path).type.name)


def files_in(folder: str) -> dict[str, Any]:
    """PyArrow's description of every file below the folder, by its path from there."""
    from pyarrow.fs import FileSelector, LocalFileSystem

    def listed(filesystem: Any, path: str) -> dict[str, Any]:
        entries = filesystem.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
        return {entry.path.removeprefix(path).lstrip("/"): entry for entry in entries if entry.is_file}

    if not is_uri(folder):
        return listed(LocalFileSystem(), Path(folder).resolve().as_posix())
    with reaching(folder) as opened:
        return listed(*opened)


def read_bytes(place: str) -> bytes:
    if not is_uri(place):
        return Path(place).read_bytes()
    with reaching(place) as (filesystem, path), filesystem.open_input_file(path) as stream:
        return stream.read()


def write_bytes(place: str, content: bytes) -> None:
    """Whole or not at all."""
    if is_uri(place):
        with _uploading(place) as stream:
            stream.write(content)
    else:
        with replacing(Path(place)) as scratch:
            scratch.write_bytes(content)


def upload(file: Path, uri: str) -> None:
    with file.open("rb") as source, _uploading(uri) as stream:
        stream.upload(source, buffer_size=8 << 20)


def download(uri: str, file: Path) -> None:
    with (
        replacing(file) as scratch,
        scratch.open("wb") as target,
        reaching(uri) as (filesystem, path),
        filesystem.open_input_stream(path, compression=None) as stream,
    ):
        while block := stream.read(8 << 20):
            target.write(block)


def delete(place: str) -> None:
    if not is_uri(place):
        remove(Path(place))
    elif kind := kind_of(place):
        with reaching(place) as (filesystem, path):
            (filesystem.delete_file if kind == "file" else filesystem.delete_dir)(path)


@contextmanager
def _uploading(uri: str) -> Iterator[Any]:
    """PyArrow completes even an interrupted upload, so a file gets its name only when it is whole."""
    from uuid import uuid4

    with reaching(uri) as (filesystem, path):
        folder, _, name = path.rpartition("/")
        if filesystem.type_name == "local":
            filesystem.create_dir(folder)
        scratch = f"{folder}/.{name}.{uuid4().hex}.partial"
        try:
            with filesystem.open_output_stream(scratch, compression=None) as stream:
                yield stream
            filesystem.move(scratch, path)
        except BaseException:
            with suppress(OSError):
                filesystem.delete_file(scratch)
            raise


def _split(place: str) -> tuple[str, str]:
    base, mark, query = place.partition("?") if is_uri(place) else (Path(place).resolve().as_posix(), "", "")
    return base.rstrip("/"), mark + query
