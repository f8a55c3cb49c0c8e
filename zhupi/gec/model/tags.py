"""GECToR's tags: KEEP, DELETE, REPLACE_w and APPEND_w, one for the start token and one for each token."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

KEEP, DELETE, REPLACE, APPEND = OPERATIONS = ("KEEP", "DELETE", "REPLACE", "APPEND")


class Difference(NamedTuple):
    """A span of the source, and the span of the target that replaces it. Either may be empty."""

    start: int
    end: int
    target_start: int
    target_end: int


def split_tag(tag: str) -> tuple[str, str]:
    """Return a tag's operation, and the token that it writes, which is empty for KEEP and DELETE."""
    operation, _, token = tag.partition("_")
    return operation, token


def join_tag(operation: str, token: str) -> str:
    """Return the tag for an `operation` and the `token` that it writes, such as `APPEND_了`."""
    return f"{operation}_{token}" if token else operation


def differences(source: Sequence[str], target: Sequence[str]) -> list[Difference]:
    """Return the spans that lie between the tokens of a longest common subsequence, in order."""
    found: list[Difference] = []
    start = target_start = 0
    for end, target_end, matching in Indel.opcodes(source, target).as_matching_blocks():
        removes = start < end
        adds = target_start < target_end
        shift = 0
        if removes != adds:
            # Of repeated tokens the last is the one added or removed, so that equal errors get equal tags.
            while shift < matching - 1 and source[start + shift] == target[target_start + shift]:
                shift += 1
        if removes or adds:
            found.append(Difference(start + shift, end + shift, target_start + shift, target_end + shift))
        start = end + matching
        target_start = target_end + matching
    return found


def tagged_edits(source: Sequence[str], target: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the edits of one round from `source` towards `target`, as (position, operation, token).

    Position 0 is the start token. Of several tokens to insert at one position, only the first is written.
    """
    for start, end, target_start, target_end in differences(source, target):
        if start == end:
            yield start, APPEND, target[target_start]
        for position, wanted in enumerate(range(target_start, target_start + end - start), start + 1):
            yield (position, REPLACE, target[wanted]) if wanted < target_end else (position, DELETE, "")


def tag(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """Return one round's tags from `source` towards `target`: the start token's, then one for each token."""
    tags = [KEEP] * (len(source) + 1)
    for position, operation, token in tagged_edits(source, target):
        tags[position] = join_tag(operation, token)
    return tags


def apply_tags(source: Sequence[str], tags: Sequence[str]) -> list[str]:
    """Return the tokens that `tags` make of `source`. The first tag is the start token's."""
    result = []
    for token, (operation, written) in zip(["", *source], map(split_tag, tags), strict=True):
        result += {KEEP: [token], DELETE: [], REPLACE: [written], APPEND: [token, written]}[operation]
    return result[1:]
