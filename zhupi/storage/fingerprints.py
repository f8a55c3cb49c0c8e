"""SHA-256 digests of settings, files and folders, wherever they lie."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from zhupi.errors import InputError, first_line
from zhupi.storage.location import Location

MANIFEST = ".zhupi-output.json"
"""A folder's record of how it was made. It is no part of the folder's content."""


def fingerprint(settings: str, inputs: Iterable[str | Path] = (), separator: bytes = b"\0") -> str:
    """A digest of some settings, and of the content of some files and folders.

    `separator` follows each file. Prepared data and stored facts carry fingerprints that have none.

    Raises:
        InputError: A file cannot be read.
    """
    digest = hashlib.sha256(settings.encode())
    for name in inputs:
        for file in _files(Location(name)):
            _add(digest, file)
            digest.update(separator)
    return digest.hexdigest()


def weights_fingerprint(model: str) -> str | None:
    """A digest of the weights in a model's folder, which may be trained again. None for any other name."""
    if Location(model).kind() != "folder":
        return None
    names = sorted(name for name in Location(model).files() if name.endswith((".safetensors", ".bin")))
    return fingerprint("", [str(Location(model) / name) for name in names if "/" not in name])


def content_hash(file: Location) -> str:
    """A file's SHA-256. Raises `InputError` if it cannot be read."""
    digest = hashlib.sha256()
    _add(digest, file)
    return digest.hexdigest()


def _files(location: Location) -> list[Location]:
    if location.kind() != "folder":
        return [location]
    if location.is_uri:
        files = [location / name for name in sorted(location.files(), key=Path)]
    else:
        files = [Location(path) for path in sorted(Path(str(location)).rglob("*")) if path.is_file()]
    return [file for file in files if file.name != MANIFEST]


def _add(digest: "hashlib._Hash", file: Location) -> None:
    try:
        if file.is_uri:
            filesystem, path = file.filesystem()
            stream = filesystem.open_input_file(path)
        else:
            stream = Path(str(file)).open("rb")  # noqa: SIM115
        with stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    except FileNotFoundError:
        raise InputError(f"{file}: no such file; check the path") from None
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({first_line(error)})") from None
