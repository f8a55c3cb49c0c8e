"""GECToR's tags: KEEP, DELETE, REPLACE_w and APPEND_w, one for the start token and one for each token."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

KEEP, DELETE, REPLACE, APPEND = OPERATIONS = ("KEEP", "DELETE", "REPLACE", "APPEND")


class Difference(NamedTuple):
    start: int
    end: int
    target_start: int
    target_end: int


def split_tag(tag: str) -> tuple[str, str]:
    operation, _, token = tag.partition("_")
    return operation, token


def differences(source: Sequence[str], target: Sequence[str]) -> list[Difference]:
    """What lies between the tokens of a longest common subsequence."""
    found: list[Difference] = []
    i = j = 0
    for a, b, size in Indel.opcodes(source, target).as_matching_blocks():
        if (i, j) != (a, b):
            # Of repeated tokens the last is the one added or removed, so that equal errors get equal tags.
            while size > 1 and (i == a or j == b) and source[i] == target[j]:
                i, j, a, b, size = i + 1, j + 1, a + 1, b + 1, size - 1
            found.append(Difference(i, a, j, b))
        i, j = a + size, b + size
    return found


def tag(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """One round's tags. Of several tokens to insert at one place, the first is tagged."""
    tags = [KEEP] * (len(source) + 1)
    for start, end, target_start, target_end in differences(source, target):
        if start == end:
            tags[start] = f"{APPEND}_{target[target_start]}"
        for position, wanted in enumerate(range(target_start, target_start + end - start), start + 1):
            tags[position] = f"{REPLACE}_{target[wanted]}" if wanted < target_end else DELETE
    return tags


def apply_tags(source: Sequence[str], tags: Sequence[str]) -> list[str]:
    result = []
    for token, (operation, written) in zip(["", *source], map(split_tag, tags), strict=True):
        result += {KEEP: [token], DELETE: [], REPLACE: [written], APPEND: [token, written]}[operation]
    return result[1:]
