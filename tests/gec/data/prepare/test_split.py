import pytest

from tests.pipeline.finetune.pairs import CORRECT, WRONG, write
from zhupi.errors import InputError
from zhupi.gec.data.prepare.overlap import normalise
from zhupi.gec.data.prepare.split import SplitSettings, correct_sentences, has_error, split_pairs
from zhupi.gec.records import Example


@pytest.fixture
def split(tmp_path):
    def run(pairs, **settings):
        files = {"pairs": pairs} | {name: settings.pop(name) for name in ("dev", "test") if name in settings}
        named = {name: {"path": write(tmp_path / f"{name}.tsv", rows)} for name, rows in files.items()}
        return split_pairs(SplitSettings(output="unused", **named, **settings))

    return run


def texts(examples):
    return {normalise(text) for example in examples for text in (example.source, *example.targets)}


def test_a_fifth_is_held_out_whatever_the_order_of_the_rows(split):
    parts = split(WRONG + CORRECT)
    assert (len(parts.train), len(parts.dev), sum(map(has_error, parts.dev))) == (44, 11, 10)
    assert parts.test == parts.dev == split((WRONG + CORRECT)[::-1]).dev != split(WRONG + CORRECT, seed=1).dev


@pytest.mark.parametrize("seed", range(3))
def test_no_sentence_is_in_two_parts_under_any_disguise(split, seed):
    disguised = [(s.replace("门", "門").replace("。", "！"), t.replace("。", "！")) for s, t in WRONG]
    other_errors = [(target.replace("的", "得"), target) for _, target in WRONG]
    train, dev, test = split(WRONG * 2 + disguised + other_errors, test_from=100, seed=seed)
    assert (len(train), len(dev), len(test)) == (120, 15, 15)
    assert not texts(train) & texts(dev + test) and not texts(dev) & texts(test)


def test_given_files_are_kept_out_of_training_and_of_each_other(split, caplog):
    train, dev, test = split(WRONG, dev=WRONG[:10], test=WRONG[5:15])
    assert [[e.source for e in part] for part in (dev, test, train)] == [
        [source for source, _ in rows] for rows in (WRONG[:5], WRONG[5:15], WRONG[15:])
    ]
    assert "left out 15 pairs that a held-out file has too" in caplog.text


def test_rows_are_merged_folded_or_skipped_with_a_warning(split, caplog):
    dev = [("他買了一個書。", "他買了一本書。"), ("他买了一个书。", "他买了书。"), ("春天来了。", "没有错误")]
    parts = split(WRONG, dev=[*dev, ("她比我很高。", ""), ("长" * 2001, "长" * 2000)])
    assert parts.dev == [
        Example("他买了一个书。", ("他买了一本书。", "他买了书。")),
        Example("春天来了。", ("春天来了。",)),
    ]
    assert correct_sentences(parts.dev) == ["他买了一本书。", "春天来了。"]
    assert "1 row with no correction" in caplog.text and "too long to score" in caplog.text


@pytest.mark.parametrize(
    ("pairs", "files", "message"),
    [
        ([], {}, "holds no pairs"),
        (CORRECT, {}, "pairs.tsv: no pair has an error"),
        (WRONG[:5] * 9 + CORRECT, {}, "too few pairs.* 4 pairs with an error .* at least 10"),
        (WRONG, {"dev": CORRECT}, "dev.tsv: no pair has an error"),
        (WRONG, {"dev": WRONG}, "too few pairs.* 0 pairs"),
        (WRONG, {"dev": WRONG[:5], "test": WRONG[:5]}, "in the test file too"),
        ([(f"我知道他的{c}字。", "我知道他的名字。") for c in "一二三四五六七八九十百千"], {}, "give --dev"),
    ],
)
def test_pairs_that_cannot_teach_or_test_are_refused(split, pairs, files, message):
    with pytest.raises(InputError, match=message):
        split(pairs, **files)
