"""From a model's name to a folder on this machine."""

import logging
import os
import re
from contextlib import nullcontext
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path

from zhupi.errors import InputError, MissingFolder, ModelError, first_line
from zhupi.models.adapter import CARRIED_BASE, is_adapter
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_json

log = logging.getLogger(__name__)

STARTER = "starter"
STARTERS = Path(__file__).parent.parent / "starters"
REVISIONS = {
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    "cross-encoder/nli-deberta-v3-large": "bab4bc7178836f731dcfd18c06ca9def0a137712",
    "cross-encoder/nli-deberta-v3-small": "fa2804872c3b4bd748f38c0185cc85775361e735",
    "cross-encoder/stsb-distilroberta-base": "6b71347df6e2b34246b53e06d6bce70ef67de368",
    "google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The commit to download of each model that zhupi uses by default. Any other comes from its main branch."""
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]


def locate(model: str | Path, task: str) -> Path:
    """Return the folder of `model`, as `fetch` does. `starter` is the package's model for the `task`."""
    return STARTERS / task if model == STARTER else fetch(model)


def portable_name(model: str | Path) -> str:
    """A name for the model that means the same from any working folder."""
    return str(Path(model).resolve()) if model != STARTER and Path(model).exists() else str(model)


def fetch(model: str | Path) -> Path:
    """Return a local folder for `model`, which is a folder, a URI or a hub name.

    The hub is contacted only if the cache lacks the model. Raises `ZhupiError` if it cannot be found or
    downloaded.
    """
    if Location(model).is_uri and (copy := local_copy(model)).is_dir():
        return copy
    if Path(model).is_dir():
        return Path(model)
    if Path(model).exists() or not is_hub_name(str(model)):
        raise MissingFolder(f"{model}: no such model folder; give a folder or a hub name")
    name = str(model)
    folder = _cached(name) or _download(name)
    if folder.name != REVISIONS.get(name, folder.name):
        _tell_of_other_revision(name, folder.name)
    return folder


def fetch_pinned(name: str) -> Path:
    """Return the folder of the hub's model `name`, as `fetch` does, but at its pinned revision if it has one.

    That revision is downloaded even if the cache holds another.
    """
    return _snapshot(name, REVISIONS.get(name)) or _download(name)


def is_on_hub(model: str) -> bool:
    """Return whether `fetch` takes `model` for a name on the hub, and not for a starter or a folder."""
    return is_hub_name(model) and model != STARTER and not Path(model).exists()


def is_hub_name(model: str) -> bool:
    """Return whether `model` has the form of a name on the hub."""
    return bool(_HUB_NAME.fullmatch(model))


def is_here(model: str) -> bool:
    """Return whether `model` is a starter, a folder on this machine, or in the hub's cache."""
    if model == STARTER or Path(model).is_dir():
        return True
    return is_hub_name(model) and _cached(model) is not None


def _has_weights(folder: Path) -> bool:
    if (folder / "pytorch_model.bin").exists() or (folder / "model.safetensors").exists():
        return True
    # A stopped download may have left some of a large model's shards.
    if (index := folder / "model.safetensors.index.json").exists():
        return all((folder / shard).exists() for shard in read_json(index, ModelError)["weight_map"].values())
    return any(folder.glob("*.safetensors"))


def _cached(name: str) -> Path | None:
    """Version 0.1.0 downloaded the main branch. That copy still serves, so an upgrade needs no network."""
    return _snapshot(name, REVISIONS.get(name)) or _snapshot(name, None)


def _snapshot(name: str, revision: str | None) -> Path | None:
    """Return the cache's folder for a commit, or with None for the main branch, if it is complete."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError as error:
        raise InputError(f"{name}: not a folder or a hub name ({first_line(error)})") from None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model"))
    return folder if (has_tokenizer or is_adapter(folder)) and _has_weights(folder) else None


@cache
def _tell_of_other_revision(name: str, revision: str) -> None:
    log.info(
        "Using revision %.7s of %s from the cache. zhupi was tested with %.7s; `zhupi download %s` gets it",
        *(revision, name, REVISIONS[name], name),
    )


def _download(name: str) -> Path:
    from huggingface_hub import constants, is_offline_mode

    if is_offline_mode():
        raise ModelError(
            f"{name}: not a folder here or in the model cache, and HF_HUB_OFFLINE forbids a download; "
            "run `zhupi download` without that variable first, or give a local folder"
        )
    if os.environ.get("HF_ENDPOINT") and "HF_HUB_DISABLE_XET" not in os.environ:
        # With Xet, the weights would come from the hub's own storage, and not from the mirror.
        constants.HF_HUB_DISABLE_XET = True
    log.info("Looking for %s on the model hub; a download happens once", name)
    try:
        folder = _download_revision(name, _revision_on_hub(name))
    except Exception as error:  # The hub client passes on its transport's errors, which share no base.
        raise ModelError(
            f"{name}: not a folder here, and the model hub did not deliver it ({first_line(error)[:120]}); "
            "check the name and the network, set HF_ENDPOINT to a mirror of the hub, or give a local folder"
        ) from None
    if not _has_weights(folder):
        raise ModelError(f"{name}: the hub holds no PyTorch weights under this name; give another model")
    return folder


def _revision_on_hub(name: str) -> str | None:
    """Return the pinned commit, or None for the main branch, which is all that some mirrors keep."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    if revision := REVISIONS.get(name):
        try:
            get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision))
        except HfHubHTTPError as error:
            if error.response.status_code != HTTPStatus.NOT_FOUND:
                raise
            log.warning("%s: the hub lacks revision %.7s, so its main branch is used", name, revision)
            return None
    return revision


def _download_revision(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    download = partial(snapshot_download, name, revision=revision, ignore_patterns=["*/*"])
    # Small files first, so that weights in the cache mean a complete download.
    with disable_progress_bars():
        if is_adapter(Path(download(allow_patterns=_SMALL_FILES))):
            download(allow_patterns=f"{Path(CARRIED_BASE)}/*", ignore_patterns=None)
    # Not the effective level: a program that sets none should see why it waits.
    with disable_progress_bars() if logging.getLogger("zhupi").level > logging.INFO else nullcontext():
        folder = Path(download(allow_patterns="*.safetensors"))
        return folder if _has_weights(folder) else Path(download(allow_patterns="pytorch_model.bin"))
