import pytest

from zhupi import ZhupiError
from zhupi.models.batching import TokenBatches
from zhupi.models.memo import Memo

ROWS = ["x" * length for length in range(1, 40)]


def within(tokens, sizes):
    def work(batch):
        sizes.append(len(batch) * (len(batch[-1]) + 2))
        if sizes[-1] > tokens:
            raise MemoryError
        return map(len, batch)

    return work


def test_batches_halve_until_they_fit_and_stay_that_small():
    sizes = []
    assert list(TokenBatches(10_000).map(within(100, sizes), ROWS)) == list(map(len, ROWS))
    assert sorted(sizes, key=lambda size: size <= 100) == sizes


def test_a_row_that_cannot_fit_is_an_error():
    with pytest.raises(ZhupiError, match="memory"):
        list(TokenBatches(10_000).map(within(30, []), ROWS))


def test_padding_can_be_limited():
    assert list(TokenBatches(999, 3).map(lambda batch: [len(batch)], ROWS[:6])) == [3, 3]


def test_a_memo_computes_each_key_once_and_forgets_the_least_recently_used():
    memo, computed = Memo(2), []

    def compute(keys):
        computed.extend(keys)
        return [key.upper() for key in keys]

    for keys in ("aab", "a", "c", "ab", "xyzx"):
        assert memo.get(keys, compute) == list(keys.upper())
    assert "".join(computed) == "abcbxyz"
