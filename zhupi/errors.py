"""Errors that a user can cause. Each message is one line: what is wrong, where, and the remedy."""

import errno

DISK_FULL = errno.ENOSPC, errno.EDQUOT


class ZhupiError(Exception):
    """The work failed."""

    exit_code = 1


class InputError(ZhupiError, ValueError):
    """Bad usage, bad settings or unreadable input."""

    exit_code = 2


class ModelError(ZhupiError):
    """A model cannot be fetched or opened."""


class MissingFolder(InputError):
    """A model's or a run's folder is not on this machine."""


class RowError(InputError):
    """One row cannot be processed. Its neighbours can."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit into one of ours."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
