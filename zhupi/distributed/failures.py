"""A worker's failure as one line. With ZHUPI_DEBUG set, Ray's own reports show too."""

import logging
import os
import re
import socket
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from zhupi.distributed.capacity import find_capacity
from zhupi.errors import InputError, MissingFolder, ZhupiError, first_line

_EXCEPTION_LINE = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)


@contextmanager
def one_line_failures() -> Iterator[None]:
    """Turn Ray's errors within the block into a `ZhupiError`, and silence Ray's own reports of them."""
    import ray.data

    with ExitStack() as stack:
        for logger in (
            () if os.environ.get("ZHUPI_DEBUG") else map(logging.getLogger, ("ray.data", "ray.train"))
        ):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            yield
        except ray.data.exceptions.ExecutionTimeoutError as error:
            raise stalled() from error
        except Exception as error:
            if not isinstance(error, ray.exceptions.RayError) and not type(error).__module__.startswith(
                "ray."
            ):
                raise
            raise worker_failure(error) from error


def patience() -> float | None:
    """The seconds after which Ray Data gives up on work that stands still, or None if it never does."""
    from ray.data import DataContext

    seconds = DataContext.get_current().execution_no_progress_timeout_s
    return seconds if seconds > 0 else None


def stalled() -> ZhupiError:
    """The error for work that has stood still for `patience()` seconds. Ray must be connected."""
    capacity, waited = find_capacity(), f"nothing was done for {patience():,.0f} seconds"
    longer = "raise RAY_DATA_EXECUTION_NO_PROGRESS_TIMEOUT_S to wait longer"
    for resource, instead in (("GPU", ", use device cpu"), ("CPU", "")):
        could_come = not capacity.is_known or any(node.get(resource) for node in capacity.most)
        if could_come and not any(node.get(resource) for node in capacity.alive):
            return ZhupiError(
                f"{waited}, and no node with a {resource} has come; check the cloud's quota and "
                f"`ray status`{instead}, or {longer}"
            )
    return ZhupiError(f"{waited}; see in `ray status` whether the workers wait for room, or {longer}")


def as_seen_by_worker(error: ZhupiError) -> ZhupiError:
    """The error itself, unless it is a missing folder: the driver saw that, so the remedy differs."""
    if not isinstance(error, MissingFolder):
        return error
    return InputError(
        f"{str(error).rpartition(': ')[0]}: the Ray worker on {socket.gethostname()} cannot see this folder; "
        "put it in object storage (s3://, gs://), or mount it at this path on every node"
    )


def worker_failure(error: Exception) -> ZhupiError:
    """From an error whose text is a worker's traceback."""
    # Ray Data wraps the cause in an exception that says nothing.
    lines = [line for line in _EXCEPTION_LINE.findall(str(error)) if "UserCodeException" not in line]
    reason = (lines or [first_line(error)])[-1]
    if reason.startswith("zhupi.errors."):
        return ZhupiError(reason.partition(": ")[2])
    if "CUDA" in reason and "out of memory" in reason:
        return ZhupiError(
            "a Ray worker ran out of GPU memory; give it a whole GPU with `gpus: 1` under a step's `pools`, "
            "or use --engine local; in training, raise resources.micro_batches"
        )
    return ZhupiError(f"a Ray worker failed ({reason[:300]}); set ZHUPI_DEBUG=1 for its log")


def describe_without_text(error: BaseException) -> str:
    """Return the type and the traceback of `error` and its causes. A message may quote a user's text."""
    parts, seen = [], set()
    cause: BaseException | None = error
    while cause and id(cause) not in seen:
        seen.add(id(cause))
        parts.append(f"{type(cause).__name__}\n{''.join(traceback.format_tb(cause.__traceback__))}")
        cause = cause.__cause__ or cause.__context__
    return "caused by ".join(parts).rstrip()


def log_fault(description: str) -> None:
    """Log what `describe_without_text` returned. It goes to standard error, or in a replica to Ray's log."""
    logging.getLogger(__name__).error("a request failed with %s", description)


def log_without_text(error: BaseException) -> None:
    """Log that a request failed with `error`, and where, but none of its messages."""
    log_fault(describe_without_text(error))
