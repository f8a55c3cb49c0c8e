"""What a name stands for: a stream or a stored file, and whether two names are the same place."""

import os
from pathlib import Path

from zhupi.storage.location import Location


def is_standard_output(output: str | None) -> bool:
    """Whether `output` is absent, or one of the names of standard output."""
    return output in (None, "-", "/dev/stdout")


def is_device(path: Path) -> bool:
    """/dev/null or a named pipe is written to, never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def is_stored(name: str | None) -> bool:
    """False for a stream or a device, beside which nothing can be kept."""
    return name is not None and not is_standard_output(name) and not is_device(Path(name))


def real_path(name: str) -> Path:
    """One path for all the names of a place. That of a URI begins with its scheme."""
    location = Location(name)
    if name.startswith("file://"):
        return Path(os.path.realpath(location.filesystem()[1]))
    return Path(location.without_query) if location.is_uri else Path(os.path.realpath(name))


def is_same(first: str, second: str) -> bool:
    """Whether two names are one place, through any link. Neither has to exist."""
    try:
        # This also holds where a disk ignores case.
        return Path(first).samefile(second)
    except OSError:
        return real_path(first) == real_path(second)


def lies_in(inner: str, outer: str) -> bool:
    """Whether `inner` is `outer` or lies below it. Neither has to exist."""
    folder = real_path(outer)
    if real_path(inner).is_relative_to(folder) or is_same(inner, outer):
        return True
    # A link in a folder goes when the folder does, wherever it points.
    return Path(inner).is_symlink() and real_path(str(Path(inner).parent)).is_relative_to(folder)
