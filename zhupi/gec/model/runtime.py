"""Choosing what runs a tagger: ONNX Runtime on a CPU, and PyTorch everywhere else."""

from typing import TYPE_CHECKING

from zhupi.errors import InputError
from zhupi.gec.model.description import locate, read_architecture
from zhupi.gec.model.export.cache import exported
from zhupi.gec.model.predictor import Network
from zhupi.gec.settings import Precision
from zhupi.models.gpus import means_cpu

if TYPE_CHECKING:
    from zhupi.gec.model.folder import LoadedTagger

_EXPORTS = {"auto": (True, False), "int8": (True,), "fp32": (False,), "bf16": ()}
"""For each precision on a CPU, whether the exports to try are in int8."""


def load_network(model: str, device: str, precision: Precision) -> Network:
    """Load the corrector `model` on `device`, with the runtime that suits the device and `precision`.

    For int8, `device` must be the CPU. Raises `ZhupiError` if the model cannot be loaded or cannot run so.
    """
    folder = locate(model)
    on_cpu = means_cpu(device)
    read_architecture(folder)

    # Checking an export freezes the tagger, so each attempt loads it afresh.
    def load() -> "LoadedTagger":
        from zhupi.gec.model.folder import load_tagger

        return load_tagger(folder)

    if on_cpu:
        for int8 in _EXPORTS[precision]:
            if network := exported(folder, int8, load):
                return network
    if precision == "int8":
        raise InputError(
            f"{model}: int8 needs a BERT or RoBERTa encoder that bears rounding, and a cache to write to; "
            "use fp32"
        )

    from zhupi.gec.model.torch_network import TorchNetwork
    from zhupi.models.devices import pick_device, wants_bf16

    chosen = pick_device(device)
    bf16 = precision == "bf16" if on_cpu else wants_bf16(precision, chosen)
    return TorchNetwork(load(), chosen, bf16)
