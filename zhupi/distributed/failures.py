"""A worker's failure as one line. With ZHUPI_DEBUG set, Ray's own reports show too."""

import logging
import os
import re
import socket
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from zhupi.errors import InputError, MissingFolder, ZhupiError, first_line

_EXCEPTION_LINE = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)


@contextmanager
def one_line_failures() -> Iterator[None]:
    import ray.data

    with ExitStack() as stack:
        for logger in (
            () if os.environ.get("ZHUPI_DEBUG") else map(logging.getLogger, ("ray.data", "ray.train"))
        ):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            yield
        except Exception as error:
            if not isinstance(error, ray.exceptions.RayError) and not type(error).__module__.startswith(
                "ray."
            ):
                raise
            raise worker_failure(error) from error


def as_seen_by_worker(error: ZhupiError) -> ZhupiError:
    if not isinstance(error, MissingFolder):
        return error
    return InputError(
        f"{str(error).rpartition(': ')[0]}: the Ray worker on {socket.gethostname()} cannot see this folder; "
        "put it in object storage (s3://, gs://), or mount it at this path on every node"
    )


def worker_failure(error: Exception) -> ZhupiError:
    """From an error whose text is a worker's traceback."""
    reason = (_EXCEPTION_LINE.findall(str(error)) or [first_line(error)])[-1]
    if reason.startswith("zhupi.errors."):
        return ZhupiError(reason.partition(": ")[2])
    return ZhupiError(f"a Ray worker failed ({reason[:300]}); set ZHUPI_DEBUG=1 for its log")


def log_without_text(error: BaseException) -> None:
    """An exception's message may quote a user's text."""
    logging.getLogger("ray.serve").error(
        "%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
