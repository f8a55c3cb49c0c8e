import pytest

from tests.gec.scripted import rewriting
from tests.tiny import CASES, PAIRS
from zhupi import Corrector, ZhupiError
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.records import Text
from zhupi.gec.settings import Decoding
from zhupi.gec.spec import CORRECT, CorrectOptions, ServedCorrector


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
    with pytest.raises(ZhupiError, match="not one string"):
        corrector.correct_batch("他跑的很快。")
    with pytest.raises(ZhupiError, match="rounds"):
        Corrector.load(tiny_model, rounds=0)


def test_the_user_s_replacements_and_the_switches(tiny_model, caplog):
    texts = ["春天来了,他跑的很快。", "佢哋唔鍾意春天,點解?"]
    plain = Corrector.load(tiny_model, replace={"春天": "夏天"}, keep_bias=1).correct_batch(texts)
    assert [result.corrected for result in plain] == ["夏天来了，他跑的很快。", "佢哋唔鍾意夏天,點解?"]
    assert "left the Cantonese in 1 row uncorrected" in caplog.text
    assert Corrector.load(tiny_model, keep_half_width=True, keep_bias=1).correct(texts[0]).edits == []
    assert len(Corrector.load(tiny_model, any_language=True, keep_bias=1).correct(texts[1]).edits) == 2


def test_the_command_takes_the_same_options_and_warns_once(tiny_model, zhupi, refused, tmp_path):
    rows = ["我买了一个书。", "他跑的很快。", "佢哋唔鍾意", "我唔知", "今日は天気がいい"]
    (tmp_path / "in.txt").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "list.txt").write_text("我买\t我卖\n", encoding="utf-8")
    command = ["correct", "in.txt", "--model", tiny_model, "--replace", "list.txt"]
    outcome = zhupi(*command, "--spelling-only")
    assert outcome.out.splitlines() == ["我卖了一个书。", "他跑得很快。", *rows[2:]]
    assert outcome.err.count("left the Cantonese in 2 rows and the Japanese in 1 row uncorrected") == 1
    assert "uncorrected" not in zhupi(*command, "--any-language", "--keep-bias", "1").err
    (tmp_path / "list.txt").write_text("我买\t我卖\n登陆\n", encoding="utf-8")
    assert "list.txt, line 2" in refused(*command)


def test_a_request_s_replacements_add_to_the_server_s(tiny_model):
    served = ServedCorrector(model=str(tiny_model), replace={"我买": "我卖"})
    options = CorrectOptions(spelling_only=True, replace={"了一": "了两"}).model_dump(exclude_none=True)
    (stage,) = CORRECT.request_settings(served, options).chain().stages
    assert stage.load()([Text("我买了一个书。")])[0].corrected == "我卖了两个书。"


@pytest.mark.parametrize(
    ("text", "corrected", "skipped"),
    [
        ("他跑的很快。", "他跑得很快。", None),
        ("佢哋喺度食緊飯,好開心。", "佢哋喺度食緊飯,好開心。", "Cantonese"),
        ("他跑的很快。我们都在这里。佢唔嚟,算啦。", "他跑得很快。我们都在这里。佢唔嚟,算啦。", "Cantonese"),
        ("これは私の本です。", "これは私の本です。", "Japanese"),
    ],
)
@pytest.mark.parametrize("textbook_rules", [False, True])
def test_the_record_names_the_language_that_was_skipped(text, corrected, skipped, textbook_rules):
    def correct(**scope):
        scope = Scope(textbook_rules=textbook_rules, **scope)
        return correct_texts([text], rewriting({"跑的": "跑得"}), Decoding(), scope=scope)[0]

    assert (correct().corrected, correct().skipped) == (corrected, skipped)
    assert correct(any_language=True).skipped is None
