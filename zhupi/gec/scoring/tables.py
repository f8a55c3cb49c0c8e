"""Finding ChERRANT's thesaurus and confusion set, which are not ours to ship."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from zhupi.errors import InputError, first_line
from zhupi.storage.atomic import file_digest, replacing
from zhupi.storage.cache import cache_folder

log = logging.getLogger(__name__)

THESAURUS, CONFUSIONS = "cilin.txt", "confusion_dict.txt"
SHA256 = {
    THESAURUS: "d4c707f5d895e00f2223547582f1c2cd8f5888a7cc0d0f687fc28a510b77a6bb",
    CONFUSIONS: "aafa202dc451fb79a0a2cfc77b965009daa39d0cedd03e25074c1a35b7ac67b2",
}
_URL = (
    "https://raw.githubusercontent.com/HillZhang1999/MuCGEC/"
    "39221934ee4ccf07801879136a75dd7e11319977/scorers/ChERRANT/data"
)
_MAX_BYTES = 8 << 20


@dataclass(frozen=True)
class Tables:
    """The folder that holds the two tables, or None when scoring without them."""

    folder: Path | None
    name: str
    """For the signature: `official`, `none`, or `custom-` and a digest."""


NO_TABLES = Tables(None, "none")


def find_tables(folder: str | Path | None = None) -> Tables:
    """Return the tables in `folder` or, without one, those in the cache, downloading them if need be.

    If the download fails, it warns and returns `NO_TABLES`. Raises `InputError` if `folder` lacks a table.
    """
    if folder is not None:
        return _inspect(Path(folder))
    cache = cache_folder() / "cherrant"
    try:
        for name, digest in SHA256.items():
            if not (cache / name).is_file() or file_digest(cache / name) != digest:
                _download(name, cache)
    except OSError as error:
        log.warning(
            "Scoring without ChERRANT's two tables, so the counts differ a little from ChERRANT's (%s). "
            "Pass --tables with a folder that holds %s and %s.",
            *(first_line(error), THESAURUS, CONFUSIONS),
        )
        return NO_TABLES
    return Tables(cache, "official")


def _inspect(folder: Path) -> Tables:
    for name in SHA256:
        if not (folder / name).is_file():
            raise InputError(f"{folder / name}: no such file; --tables takes ChERRANT's data folder")
    digests = {name: file_digest(folder / name) for name in SHA256}
    if digests == SHA256:
        return Tables(folder, "official")
    log.warning("The tables in %s are not ChERRANT's own, so the counts may differ from its.", folder)
    return Tables(folder, "custom-" + hashlib.sha256(str(digests).encode()).hexdigest()[:8])


def _download(name: str, cache: Path) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    base = os.environ.get("ZHUPI_TABLES_URL", _URL)
    if not base:
        raise OSError("downloading is switched off")
    try:
        with urlopen(f"{base.rstrip('/')}/{name}", timeout=15) as reply:
            content = reply.read(_MAX_BYTES)
    except (OSError, ValueError, HTTPException) as error:
        raise OSError(f"{name} could not be downloaded: {first_line(error)}") from None
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise OSError(f"the downloaded {name} has the wrong SHA-256")
    with replacing(cache / name) as scratch:
        scratch.write_bytes(content)
