"""PyArrow's clients for object storage: one for each bucket, and uploads that arrive whole or not at all."""

import ctypes
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from zhupi.storage.atomic import flush

_IN_BUCKET = re.compile(r"(?P<bucket>(?:s3|gs|gcs)://[^/?]+)(?P<key>[^?]*)\??(?P<query>.*)", re.DOTALL)
_CLIENT_VARIABLES = ("AWS_", "GOOGLE_", "CLOUD_STORAGE_")
_GCS_RETRY_SECONDS = 15
"""PyArrow's own default is 15 minutes, in silence and deaf to Ctrl-C."""


def open_filesystem(uri: str) -> tuple[Any, str]:
    """PyArrow's file system for a URI, and the path in it. A key in a bucket may be in any script.

    Raises:
        ValueError, OSError: PyArrow does not know the scheme or the options, or cannot find the bucket.
    """
    from pyarrow.fs import FileSystem

    if not (parts := _IN_BUCKET.fullmatch(uri)):
        return FileSystem.from_uri(uri)
    variables = frozenset(
        (name, os.environ[name]) for name in os.environ if name.startswith(_CLIENT_VARIABLES)
    )
    filesystem, bucket = _client(parts["bucket"], parts["query"], variables, os.getpid())
    return filesystem, bucket + unquote(parts["key"])


@lru_cache(maxsize=32)
def _client(bucket: str, query: str, variables: frozenset[tuple[str, str]], process: int) -> tuple[Any, str]:
    """A new client finds credentials and connects anew. The last two arguments say when one is needed."""
    from pyarrow.fs import FileSystem

    if bucket.startswith("s3:") and "allow_delayed_open" not in query:
        # A small file then takes one request instead of three.
        query = f"{query}&allow_delayed_open=true".lstrip("&")
    if bucket.startswith(("gs:", "gcs:")) and "retry_limit_seconds" not in query:
        query = f"{query}&retry_limit_seconds={_GCS_RETRY_SECONDS}".lstrip("&")
    return FileSystem.from_uri(f"{bucket}?{query}".rstrip("?"))


@contextmanager
def uploading(filesystem: Any, path: str) -> Iterator[Any]:
    """Yield a stream whose content replaces the file at `path`, if the block ends without an error."""
    if filesystem.type_name not in ("s3", "gcs"):
        with _renamed(filesystem, path) as stream:
            yield stream
        return
    # A bucket shows an object only when its stream is closed. Renaming one instead would copy it, which S3
    # refuses above 5 GiB.
    held: list[Any] = []
    # PyArrow cannot abort an upload, and completes it when the stream is freed, even as Python exits. This
    # extra reference keeps an unfinished stream from ever being freed.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(held))
    # With `map`, Ctrl-C cannot come between opening the stream and holding it.
    held.extend(map(partial(filesystem.open_output_stream, compression=None), [path]))
    yield held[0]
    held[0].close()
    ctypes.pythonapi.Py_DecRef(ctypes.py_object(held))


@contextmanager
def _renamed(filesystem: Any, path: str) -> Iterator[Any]:
    folder, _, name = path.rpartition("/")
    if is_local := filesystem.type_name == "local":
        filesystem.create_dir(folder)
    scratch = f"{folder}/.{name}.{uuid4().hex}.partial"
    try:
        with filesystem.open_output_stream(scratch, compression=None) as stream:
            yield stream
        if is_local:
            flush(Path(scratch))
        filesystem.move(scratch, path)
        if is_local:
            flush(Path(folder))
    except BaseException:
        with suppress(OSError):
            filesystem.delete_file(scratch)
        raise
