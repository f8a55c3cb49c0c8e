"""zhupi on Ray Serve. A Serve config's `import_path` is `zhupi.distributed.serving:build`."""

from typing import Any

__all__ = ["build"]


def build(args: dict[str, Any]) -> Any:
    """The Serve application. `args` has the keys of `zhupi serve --set`."""
    from zhupi.distributed.serving.graph import application
    from zhupi.distributed.serving.settings import ServerSettings

    return application(ServerSettings.for_tasks().parse(args, "the Serve config's args"))
