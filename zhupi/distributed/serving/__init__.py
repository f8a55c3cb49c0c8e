"""zhupi on Ray Serve. A Serve config's `import_path` is `zhupi.distributed.serving:build`."""

from typing import Any

from zhupi.config.serving import ServerSettings

__all__ = ["build"]


def build(args: dict[str, Any]) -> Any:
    """The Serve application. `args` has the keys of `zhupi serve --set`."""
    from zhupi.distributed.serving.graph import application

    return application(ServerSettings.parse(args, "the Serve config's args"))
