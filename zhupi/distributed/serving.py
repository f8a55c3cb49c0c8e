"""zhupi on Ray Serve. A Serve config's `import_path` is `zhupi.distributed.serving:build`."""

from typing import Any

__all__ = ["build"]


def build(args: dict[str, Any]) -> Any:
    """Build the Ray Serve application.

    Args:
        args: A Serve config's `args`, with the keys of `zhupi serve --set`.

    Returns:
        The application, to give to `serve.run`.

    Raises:
        ZhupiError: A setting is invalid, or a model cannot be found.
    """
    from zhupi.serve.graph import application
    from zhupi.serve.settings import ServerSettings

    return application(ServerSettings.for_tasks().parse(args, "the Serve config's args"))
