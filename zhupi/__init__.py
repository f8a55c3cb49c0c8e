"""zhupi (朱批): Chinese grammar and spelling correction."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zhupi.errors import ZhupiError
    from zhupi.gec.corrector import Corrector
    from zhupi.gec.records import Correction, Edit

__version__ = "0.1.0"
__all__ = ["Correction", "Corrector", "Edit", "ZhupiError"]

_HOMES = {
    "Correction": "zhupi.gec.records",
    "Corrector": "zhupi.gec.corrector",
    "Edit": "zhupi.gec.records",
    "ZhupiError": "zhupi.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'zhupi' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
