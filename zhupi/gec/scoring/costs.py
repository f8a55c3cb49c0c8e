"""What substitution costs depend on, as flat arrays for the inner loop."""

import random
import string
import sys
import zlib
from array import array
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from zhupi.errors import InputError
from zhupi.gec.scoring.tables import CONFUSIONS, THESAURUS, Tables
from zhupi.storage.atomic import replacing
from zhupi.storage.cache import cache_folder

BMP = 0x10000
TOKENS = BMP + 4096
"""A token in the BMP is its code point. The others of a pair are numbered from there."""

# The metric's own idea of punctuation, which leaves out 。 and 《. Its order matters to `merge`.
SHARED_MARKS = (
    string.punctuation
    + "！？｡"
    + "".join(chr(ord(mark) + 0xFEE0) for mark in string.punctuation if mark not in "!?.")
    + "｟｠｢｣､、〃"
    + "".join(map(chr, [*range(0x300B, 0x3012), *range(0x3014, 0x3020)]))
    + "–—‘'‛“”„‟…‧"
)
_PUNCTUATION = SHARED_MARKS + "〰〾〿﹏"
_HANZI = range(0x4E00, 0xA000)


class CostIndex(NamedTuple):
    """What the cost of substituting a token depends on, in arrays that are indexed by the token's number."""

    traits: "array[int]"
    """The thesaurus class (0 if unknown), shifted left past a bit for punctuation."""
    fingerprints: "array[int]"
    alike_starts: "array[int]"
    alike: "array[int]"
    """The hanzi that share a reading or a confusion entry with a token, from its `alike_starts` onwards."""


def load_index(tables: Tables) -> CostIndex:
    """Return the index for `tables`, from the cache if possible, as building it takes seconds.

    Raises `InputError` if a table is in the wrong encoding.
    """
    path = cache_folder() / "cherrant" / f"index-1-{tables.name}-{_readings_digest()}-{sys.byteorder}.bin"
    with suppress(OSError):
        stored = memoryview(path.read_bytes())
        if len(stored) > 4 and zlib.crc32(stored[4:]).to_bytes(4) == stored[:4]:
            return _unpack(stored[4:])
    index = _build(tables.folder)
    packed = b"".join(part.tobytes() for part in index)
    with suppress(OSError), replacing(path) as scratch:
        scratch.write_bytes(zlib.crc32(packed).to_bytes(4) + packed)
    return index


def _readings_digest() -> str:
    """Identifies pypinyin's data without importing it, which takes longer than scoring."""
    spec = find_spec("pypinyin")
    assert spec and spec.origin
    return f"{zlib.crc32(Path(spec.origin).with_name('pinyin_dict.json').read_bytes()):08x}"


def _unpack(packed: memoryview) -> CostIndex:
    index = CostIndex(array("i"), array("q"), array("i"), array("H"))
    for part, length in zip(index, (TOKENS, TOKENS, TOKENS + 1, len(packed)), strict=True):
        part.frombytes(packed[: length * part.itemsize])
        packed = packed[length * part.itemsize :]
    return index


def _build(folder: Path | None) -> CostIndex:
    traits = array("i", [0]) * TOKENS
    alike = _homophones()
    if folder is not None:
        for code, *words in _entries(folder / THESAURUS, "gbk"):
            levels = code.ljust(4).encode("ascii", "replace")
            for word in words:
                if len(word) == 1:
                    traits[ord(word)] = (levels[0] | levels[1] << 8 | levels[2] << 16 | levels[3] << 23) << 1
        for head, others in {head: rest for head, *rest in _entries(folder / CONFUSIONS, "utf-8")}.items():
            for other in others:
                if len(head) == len(other) == 1 and ord(head) in _HANZI and ord(other) in _HANZI:
                    alike[ord(head)].add(ord(other))
                    alike[ord(other)].add(ord(head))
    for mark in _PUNCTUATION:
        traits[ord(mark)] |= 1
    generator = random.Random(0)
    fingerprints = array("q", (generator.getrandbits(50) for _ in range(TOKENS)))
    index = CostIndex(traits, fingerprints, array("i", [0]), array("H"))
    for token in range(TOKENS):
        index.alike.extend(alike.get(token, ()))
        index.alike_starts.append(len(index.alike))
    return index


def _homophones() -> dict[int, set[int]]:
    from pypinyin import Style, pinyin

    by_reading: dict[str, list[int]] = defaultdict(list)
    for code in _HANZI:
        for reading in pinyin(chr(code), style=Style.NORMAL, heteronym=True)[0]:
            by_reading[reading].append(code)
    alike: dict[int, set[int]] = defaultdict(set)
    for group in by_reading.values():
        for code in group:
            alike[code].update(group)
    return alike


def _entries(path: Path, encoding: str) -> list[list[str]]:
    try:
        return [line.split(" ") for line in path.read_text(encoding).strip().split("\n")]
    except UnicodeError:
        raise InputError(f"{path}: not {encoding.upper()}; use ChERRANT's file unchanged") from None
