"""A worker's failure as the one line that the same failure gives in process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from zhupi.errors import InputError, ModelError, ZhupiError


@contextmanager
def one_line_failures() -> Iterator[None]:
    import ray.data

    # They would print the worker's traceback before we see the error.
    loggers = [logging.getLogger(name) for name in ("ray.data", "ray.train")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:
        if cause := _ours(error):
            kind = next(kind for kind in (InputError, ModelError, ZhupiError) if isinstance(cause, kind))
            raise kind(*cause.args) from None
        if isinstance(error, ray.exceptions.RayError) or type(error).__module__.startswith("ray."):
            last = str(error).strip().splitlines()[-1:]
            raise ZhupiError(f"a Ray worker failed ({''.join(last)[:300]})") from error
        raise
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _ours(error: BaseException | None) -> ZhupiError | None:
    """The innermost of our errors in Ray's chain of wrappers."""
    found = None
    while error is not None:
        found = error if isinstance(error, ZhupiError) else found
        error = getattr(error, "cause", None) or error.__cause__
    return found
