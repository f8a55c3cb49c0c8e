"""zhupi on Ray. Nothing here imports Ray before it is needed, as `connect` must set it up first."""

from zhupi.distributed.cluster import connect
from zhupi.distributed.data.dataset import apply

__all__ = ["apply", "connect"]
