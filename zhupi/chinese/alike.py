"""Characters that sound or look alike, by the readings and shape codes of Unihan in alike.txt."""

import re
from collections.abc import Set
from functools import cache, lru_cache
from pathlib import Path

TABLE = Path(__file__).with_name("alike.txt")
_BLURRED = re.compile("(?<=^[zcs])h|(?<=n)g$")
_MERGED_INITIALS = {"n": "l", "r": "l", "f": "h"}


def are_alike(one: str, other: str) -> bool:
    """Return whether two different characters of simplified script sound or look alike."""
    return one != other and not _features(one).isdisjoint(_features(other))


def readings(char: str) -> list[str]:
    """Returns the readings of a character of simplified script, without tones and with `v` for ü."""
    return _table().get(char, "").partition("\t")[0].split()


def sound_alike(one: str, other: str) -> bool:
    """Whether two characters of simplified script sound alike, even if only in some accents."""
    return any(feature.startswith("sound") for feature in _features(one) & _features(other))


def look_alike(one: str, other: str) -> bool:
    """Whether two characters of simplified script share their phonetic part, their corners or most parts."""
    return any(not feature.startswith("sound") for feature in _features(one) & _features(other))


@lru_cache(maxsize=1 << 13)
def _features(char: str) -> Set[str]:
    """Two characters are alike if they have one of these in common."""
    if char not in _table():
        return set()
    readings, series, cangjie, corners = (
        column.split() for column in f"{_table()[char]}\t\t\t".split("\t")[:4]
    )
    features = {f"sound {sound}" for reading in readings for sound in _sounds(reading)}
    features |= {f"series {number}" for number in series} | {f"corners {code}" for code in corners}
    for code in cangjie:
        # Codes that differ in one part, of at least three.
        features |= {f"parts {code}"}
        if len(code) >= 3:
            features |= {
                f"parts {code[:at]}{gap}{code[at + 1 :]}"
                for at in range(len(code))
                for gap in ("?", "")[: 1 + (len(code) > 3)]
            }
    return features


def _sounds(reading: str) -> set[str]:
    """Tones are ignored, and so is what many accents merge: zh and z, ng and n, n and l, and the like."""
    blurred = _BLURRED.sub("", reading).replace("v", "u")
    return {_MERGED_INITIALS.get(blurred[0], blurred[0]) + blurred[1:]}


@cache
def _table() -> dict[str, str]:
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    return {line[0]: line[2:] for line in lines if not line.startswith("#")}
