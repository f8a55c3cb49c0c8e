import pytest

from tests.tiny import CASES, PAIRS
from zhupi import Corrector, ZhupiError


@pytest.fixture(scope="module")
def corrector(tiny_model):
    return Corrector.load(tiny_model, max_characters=1000)


def test_a_trained_model_makes_every_kind_of_edit(corrector):
    results = corrector.correct_batch(source for source, _ in PAIRS)
    assert [result.corrected for result in results] == [target for _, target in PAIRS]
    assert {edit.type for result in results for edit in result.edits} == {
        "substitution",
        "missing",
        "redundant",
    }


def test_a_row_is_the_same_alone_and_in_any_batch(corrector):
    texts = [case["text"] for case in CASES]
    for text, batched in zip(texts, corrector.correct_batch(texts), strict=True):
        alone = corrector.correct(text)
        assert alone.corrected == batched.corrected
        assert [e.confidence for e in alone.edits] == pytest.approx(
            [e.confidence for e in batched.edits], abs=1e-3
        )


def test_terms_can_be_protected_for_one_call(corrector):
    assert corrector.correct("他跑的很快。", protect=["跑的很"]).corrected == "他跑的很快。"
    assert corrector.correct("他跑的很快。").corrected == "他跑得很快。"


def test_a_bad_row_is_marked_in_a_batch_and_raises_alone(corrector):
    results = corrector.correct_batch(["好" * 1001, None, "他跑的很快。", "\udcff", ""])
    assert [bool(result.error) for result in results] == [True, True, False, True, False]
    assert (results[0].corrected, results[2].corrected) == ("好" * 1001, "他跑得很快。")
    with pytest.raises(ZhupiError, match="limit of 1,000"):
        corrector.correct("好" * 1001)


def test_wrong_arguments_are_named(corrector, tiny_model):
    with pytest.raises(ZhupiError, match="list of texts"):
        corrector.correct_batch("他跑的很快。")
    with pytest.raises(ZhupiError, match="rounds"):
        Corrector.load(tiny_model, rounds=0)
