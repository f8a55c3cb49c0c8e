"""Candidates and the choice among them, with a tagger whose options a test dictates."""

import json

import numpy as np
import pytest

from zhupi.errors import ModelError
from zhupi.gec.correct.choosing import scored_groups
from zhupi.gec.correct.decode import Scope, correct_with
from zhupi.gec.correct.evidence import Evidence, Option
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.scorer import SCORER, Scorer
from zhupi.gec.settings import Decoding


def scorer(**weights):
    """Its logit is the sum of the named features, each times its weight, less 3."""
    column = np.array([[weight] for weight in weights.values()] + [[0.0]])
    return Scorer(list(weights), np.ones((2, 1)), column, np.array([20.0]), np.ones(1), -23.0)


BY_CHANCE = scorer(plain_chance=6)


def correct(text, options, judge=BY_CHANCE, least=0.1, protect=(), seen=None, **switches):
    """`options` has, for each wording of the sentence, the tags as (probability, position, appends, text)."""

    def evidence(tokens):
        if seen is not None:
            seen.append("".join(tokens))
        own = [Option(*each) for each in options.get("".join(tokens), ())]
        keep = np.full(len(tokens) + 1, 0.95)
        for option in own:
            keep[option.position] -= option.probability
        return Evidence(keep, 1 - keep, np.zeros(2), own)

    def mend(sentences, spelling_only):
        decoding = Decoding(rounds=3, min_confidence=least, is_scored=True)
        return scored_groups(
            lambda states: list(map(evidence, states)), judge, decoding, sentences, spelling_only
        )

    return correct_with([text], mend, ProtectedTerms(protect), Scope(**switches))[0]


BOTH = "我去图书官借了三个书。"
BOTH_OPTIONS = {BOTH: [(0.8, 5, False, "馆"), (0.5, 9, False, "本")]}


def test_an_edits_confidence_is_the_scorers_probability():
    edits = correct(BOTH, BOTH_OPTIONS).edits
    assert [(edit.replacement, edit.confidence) for edit in edits] == [("馆", 0.8581), ("本", 0.5)]
    assert correct(BOTH, BOTH_OPTIONS, least=0.6).corrected == "我去图书馆借了三个书。"


def test_spelling_only_limits_the_kinds_of_edit_and_nothing_else():
    assert correct(BOTH, BOTH_OPTIONS, spelling_only=True).edits == correct(BOTH, BOTH_OPTIONS).edits[:1]


def test_a_second_choice_can_beat_the_first_and_only_one_rival_is_made():
    options = {"他跑的很快。": [(0.5, 3, False, ""), (0.04, 3, False, "得")]}
    assert correct("他跑的很快。", options).corrected == "他跑很快。"
    assert correct("他跑的很快。", options, scorer(plain_chance=6, same_sound=5)).corrected == "他跑得很快。"


def test_a_sentence_is_read_again_only_for_a_tag_that_is_worth_trying():
    seen = []
    correct("请你把门关。", {"请你把门关。": [(0.2, 5, True, "上")]}, least=0.5, seen=seen)
    assert seen == ["请你把门关。"]
    options = {"我们学习。": [(0.7, 2, True, "一")], "我们一学习。": [(0.9, 3, True, "起")]}
    assert correct("我们学习。", options, seen=seen).corrected == "我们一起学习。"
    assert seen[1:] == ["我们学习。", "我们一学习。", "我们一起学习。"]


@pytest.mark.parametrize("there", [0.6, 0.08])
@pytest.mark.parametrize("back", [0.6, 0.08])
def test_an_edit_that_a_second_check_would_undo_is_not_made(there, back):
    options = {"他们来了。": [(there, 1, False, "她")]}
    assert correct("他们来了。", options, least=0.05).edits
    assert not correct("他们来了。", options | {"她们来了。": [(back, 1, False, "他")]}, least=0.05).edits


@pytest.mark.parametrize("probability", [0.2, 0.8])
def test_no_candidate_touches_a_protected_term_or_a_latin_word(probability):
    options = {"图书官在abc。": [(probability, 3, False, "馆"), (probability, 5, False, "")]}
    assert not correct("图书官在abc。", options, least=0, protect=["图书官"]).edits


def test_a_long_sentences_candidates_keep_their_places():
    text = "今天天气很好，" * 20 + "他跑的很快。"
    seen = []
    correct(text, {}, seen=seen)
    options = {seen[-1]: [(0.25, seen[-1].index("的") + 1, False, "得")]}
    assert len(seen) == 2 and correct(text, options).corrected == text.replace("的", "得")


@pytest.mark.parametrize(
    ("text", "position", "expected"),
    [
        ("学学学习很累。", 3, "学习很累。"),
        ("请你帮帮忙。", 4, "请你帮帮忙。"),
        ("这件事呢还要再想想。", 4, "这件事呢还要再想想。"),
        ("我今天不去。", 4, "我今天不去。"),
    ],
)
def test_copies_go_together_while_doubled_verbs_pauses_and_negations_stay(text, position, expected):
    judge = scorer(plain_chance=6, old_length=1)
    assert correct(text, {text: [(0.6, position, False, "")]}, judge).corrected == expected


def test_it_is_stored_as_json_and_damage_is_named(tmp_path):
    BY_CHANCE.write(tmp_path)
    assert correct(BOTH, BOTH_OPTIONS, Scorer.read(tmp_path)) == correct(BOTH, BOTH_OPTIONS)
    stored = json.loads((tmp_path / SCORER).read_bytes())
    (tmp_path / SCORER).write_text(json.dumps(stored | {"hidden_weights": [[1.0]]}))
    with pytest.raises(ModelError, match=r"scorer\.json: is damaged"):
        Scorer.read(tmp_path)
