"""The alignment's inner loop. Cython compiles it with the types in grid.pxd; it runs uncompiled too.

Tokens are indices into the arrays of `CostIndex`.
"""

from collections.abc import MutableSequence, Sequence

# A cell of `steps` has a bit for each cheapest way into it, and a transposition's length above those.
TRANSPOSE = 1
SUBSTITUTE = 2
INSERT = 4
DELETE = 8
MATCH = 16
LENGTH_SHIFT = 5


def step_bits() -> tuple[int, ...]:
    """Return the constants above, which Python cannot otherwise see once they are compiled."""
    return TRANSPOSE, SUBSTITUTE, INSERT, DELETE, MATCH, LENGTH_SHIFT


def _substitution_cost(a: int, b: int, alike: bool) -> float:
    semantic = 4
    if a > 1 and b > 1:
        # The three levels of a thesaurus class are compared each on its own, not as a tree.
        differing = (a ^ b) >> 1
        semantic = 2 * (((differing & 0xFF) != 0) + ((differing & 0xFF00) != 0) + ((differing >> 16) != 0))
    mark = 0.499
    if (a & 1) == (b & 1):
        mark = 0.0 if a & 1 else 0.25
    # Ties between paths are exact float equality, so the order of this sum is part of the metric.
    return semantic / 6.0 + (0.0 if alike else 0.5) + mark


def fill(
    source: Sequence[int],
    target: Sequence[int],
    traits: Sequence[int],
    fingerprints: Sequence[int],
    alike_starts: Sequence[int],
    alike: Sequence[int],
    marks: MutableSequence[int],
    costs: MutableSequence[float],
    steps: MutableSequence[int],
) -> None:
    """Fill `costs` and `steps`, two flat grids of (len(source) + 1) × (len(target) + 1) cells.

    The four arrays after `target` are those of `CostIndex`. `marks` is scratch space with an entry for each
    token.
    """
    width = len(target) + 1
    # A token can be transposed only if the other side has had it. This spares unrelated texts the walk below.
    source_had = bytearray(width)
    for j in range(width):
        costs[j] = j
        steps[j] = INSERT
    for i in range(len(source)):
        costs[(i + 1) * width] = i + 1
        steps[(i + 1) * width] = DELETE
        a = source[i]
        target_had = False
        for k in range(alike_starts[a], alike_starts[a + 1]):
            marks[alike[k]] = a
        for j in range(width - 1):
            b = target[j]
            back = i * width + j
            cell = back + width + 1
            if a == b:
                costs[cell] = costs[back]
                steps[cell] = MATCH
                target_had = source_had[j] = True
                continue
            substitute = costs[back] + _substitution_cost(traits[a], traits[b], marks[b] == a)
            insert = costs[cell - 1] + 1
            delete = costs[back + 1] + 1

            # Walk up the diagonal while its cost changes. Fingerprints cancel where the last
            # k + 1 tokens of both sides are the same tokens in another order.
            transpose = 1e18
            balance = fingerprints[a] - fingerprints[b]
            k = 1
            reach = min(i, j) if target_had and source_had[j] else 0
            while k <= reach and costs[back] != costs[back - width - 1]:
                back -= width + 1
                balance += fingerprints[source[i - k]] - fingerprints[target[j - k]]
                if balance == 0:
                    transpose = costs[back] + k
                    break
                k += 1

            best = min(transpose, substitute, insert, delete)
            step = SUBSTITUTE * (substitute == best) + INSERT * (insert == best) + DELETE * (delete == best)
            if transpose == best:
                step += TRANSPOSE + ((k + 1) << LENGTH_SHIFT)
            costs[cell] = best
            steps[cell] = step
