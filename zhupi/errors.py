"""Errors that a user can cause. Each message is one line: what is wrong, where, and the remedy."""

import errno

DISK_FULL = errno.ENOSPC, errno.EDQUOT


class ZhupiError(Exception):
    """The base of zhupi's errors.

    Raised as it is, it means that the work failed though the input was good.
    """

    exit_code = 1
    code: str | None = None
    """The kind of fault, for a program that must tell it from others. The server sends it to its clients."""

    def __init__(self, *message: object, code: str | None = None, **about: object) -> None:
        super().__init__(*message)
        self.code = code or self.code
        self.about = about
        """What goes with the code, such as the `field` at fault and the `limit` that it is over."""


class InputError(ZhupiError, ValueError):
    """The usage or the settings are wrong, or the input cannot be read."""

    exit_code = 2


class ModelError(ZhupiError):
    """A model cannot be fetched or opened."""


class DamagedFile(ZhupiError):
    """A file that zhupi stored is no longer as it was written."""


class MissingFolder(InputError):
    """A model's or a run's folder is not on this machine."""


class EncodingError(InputError):
    """A file's encoding is unclear, or its bytes do not fit it. Naming the right encoding may help."""

    code = "encoding"


class RowError(InputError):
    """One row cannot be processed, though the other rows can."""

    code = "rejected"


def first_line(error: BaseException) -> str:
    """Return the first line of a library's `error`, to quote in a one-line message."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
