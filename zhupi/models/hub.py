"""From a model's name to a folder on this machine."""

import logging
import re
from contextlib import nullcontext
from pathlib import Path

from zhupi.errors import InputError, MissingFolder, ModelError, first_line
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location

log = logging.getLogger(__name__)

STARTER = "starter"
_STARTERS = Path(__file__).parent.parent / "starters"
FIRST_CORRECTOR = "starter-1"
NUMBERED_CORRECTORS = {FIRST_CORRECTOR: "correct-1", "starter-2": "correct"}
"""The folders of the starter correctors, oldest first. Training goes on over the one that it began with."""
MODEL_OPTIONS = ("model", "comet", "selector", "nli")
"""The settings that name the models of a chain."""
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_SMALL_FILES = ["*.json", "*.txt", "*.model"]


def locate(model: str | Path, task: str) -> Path:
    """Return the folder of `model`, as `fetch` does. `starter` is the package's model for the `task`."""
    return _STARTERS / task if model == STARTER else fetch(model)


def portable_name(model: str | Path) -> str:
    """A name for the model that means the same from any working folder."""
    return str(Path(model).resolve()) if model != STARTER and Path(model).exists() else str(model)


def fetch(model: str | Path) -> Path:
    """Return a local folder for `model`, which is a folder, a URI or a hub name.

    The hub is contacted only if the cache lacks the model. Raises `ZhupiError` if it cannot be found or
    downloaded.
    """
    if model in NUMBERED_CORRECTORS and not Path(model).exists():
        return _STARTERS / NUMBERED_CORRECTORS[str(model)]
    if Location(model).is_uri and (copy := local_copy(model)).is_dir():
        return copy
    if Path(model).is_dir():
        return Path(model)
    if Path(model).exists() or not is_hub_name(str(model)):
        raise MissingFolder(f"{model}: no such model folder; give a folder or a hub name")
    return _cached(str(model)) or _download(str(model))


def is_hub_name(model: str) -> bool:
    """Return whether `model` has the form of a name on the hub."""
    return bool(_HUB_NAME.fullmatch(model))


def is_here(model: str) -> bool:
    """Return whether `model` is a starter, a folder on this machine, or in the hub's cache."""
    if model in (STARTER, *NUMBERED_CORRECTORS) or Path(model).is_dir():
        return True
    return is_hub_name(model) and _cached(model) is not None


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or (folder / "pytorch_model.bin").exists()


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError as error:
        raise InputError(f"{name}: not a folder or a hub name ({first_line(error)})") from None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model"))
    is_adapter = (folder / "adapter_config.json").exists()
    return folder if (has_tokenizer or is_adapter) and _has_weights(folder) else None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    log.info("Looking for %s on the model hub; a download happens once", name)
    # Not the effective level: a program that sets none should see why it waits.
    is_quiet = logging.getLogger("zhupi").level > logging.INFO
    try:
        # Small files first, so that weights in the cache mean a complete download.
        for patterns in (_SMALL_FILES, ["*.safetensors"], ["pytorch_model.bin"]):
            with disable_progress_bars() if is_quiet else nullcontext():
                folder = Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"]))
            if patterns is not _SMALL_FILES and _has_weights(folder):
                return folder
    except Exception as error:  # The hub client passes on its transport's errors, which share no base.
        raise ModelError(
            f"{name}: not a folder here, and the model hub did not deliver it ({first_line(error)[:120]}); "
            "check the name and the network, or give a local folder"
        ) from None
    raise ModelError(f"{name}: the hub holds no PyTorch weights under this name; give another model")
