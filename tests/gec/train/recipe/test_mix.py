from collections import Counter

import pytest
import torch
from rapidfuzz.distance import Levenshtein

from tests import tiny
from tests.training.test_loop import losses
from zhupi.gec.data.synthetic import picks
from zhupi.gec.data.synthetic.sentences import cut_sentence
from zhupi.gec.model.tags import tag
from zhupi.gec.steps import TrainTagger
from zhupi.gec.train.recipe.mark import MarkStage
from zhupi.gec.train.recipe.mix import Mix
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.run_folder import RunFolder

CPU = {"device": "cpu", "precision": "fp32"}


def mix_of(recipe, seed=0, size=20, **phase):
    return Mix(recipe.workshop.step("unused", data=[recipe.phase(**phase)], batch_size=size, seed=seed), 0)


def pairs(rows):
    return [(source, target) for source, target, _ in rows.mix.pairs(rows)]


def test_errors_depend_on_the_seed_and_the_step_alone(recipe):
    mix = mix_of(recipe)
    first, second = pairs(mix[0]), pairs(mix[1])
    assert pairs(mix_of(recipe)[1]) == second != first != pairs(mix_of(recipe, seed=1)[0])
    assert pairs(mix[1][2::3]) == second[2::3]


def test_ingredients_come_in_their_shares_and_every_real_pair_before_any_comes_again(recipe):
    parts = [{"kind": "real", "sets": ["learners"]}, {"kind": "correct", "sets": ["everyday"], "weight": 9}]
    mix = mix_of(recipe, size=4, mix=parts, half_corrected=0, tokens=2000)
    drawn = [pair for step in range(30) for pair in pairs(mix[step])]
    assert len(drawn) == 120
    assert Counter(p for p in drawn if p[0] != p[1]) == {p: 2 for p in tiny.PAIRS if p[0] != p[1]}


def test_a_phase_lasts_about_its_tokens(recipe):
    mix = mix_of(recipe, tokens=5000)
    assert sum(len(source) + 2 for rows in mix for source, _ in pairs(rows)) == pytest.approx(5000, rel=0.1)


def test_a_typo_is_one_small_error(recipe):
    made = pairs(mix_of(recipe, size=100, mix=[{"kind": "typo", "sets": ["everyday"]}], half_corrected=0)[0])
    distances = Counter(Levenshtein.distance(*pair) for pair in made)
    assert distances[1] + distances[2] >= 85 and distances[0] <= 10


def test_made_sentences_are_tagged_as_prepared_ones_are(recipe):
    rows = mix_of(recipe)[0]
    values, codes = rows.tagged().tags
    assert [values[code] for code in codes] == [each for pair in pairs(rows) for each in tag(*pair)]


def test_the_picker_learns_where_the_writers_went_wrong(recipe):
    mark = MarkStage(str(recipe.run / "picker/best"), "cpu").load()
    sentences = [cut_sentence(*pair) for pair in tiny.PAIRS[1:6]]
    for sentence in mark(sentences):
        (real,) = picks.real_picks(sentence, {})
        commonest = Counter(picks.PICK.iter_unpack(sentence.picks)).most_common(1)[0][0]
        assert commonest[:2] == real[:2]
    assert mark(sentences[2:3]) == mark(sentences)[2:3]


def test_a_run_is_the_same_when_resumed_with_loaders_and_more_passes(recipe):
    data = [recipe.phase(tokens=300, gamma=0), recipe.phase(tokens=300, learning_rate=3e-4, batch_tokens=90)]
    options = {"data": data, "log_every": 1, "checkpoint_every": 3, "model": {"encoder_dropout": 0}}
    unbroken = recipe.workshop.train("mix-unbroken", **options)
    task = TrainTagger(recipe.workshop.step("mix-resumed", **options)).task

    def interrupt(entry):
        if entry["step"] == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), RunFolder(task.training.output).claimed_for(task):
        Trainer(task, PlainEngine).run(interrupt)
    resumed = recipe.workshop.train(
        "mix-resumed", resources=CPU | {"loaders": 2, "micro_batches": 3}, **options
    )
    assert len(losses(resumed)) > 6 and losses(resumed) == pytest.approx(losses(unbroken), abs=1e-4)


@pytest.mark.parametrize("system", ["tied", "gector"])
def test_packing_changes_neither_the_loss_nor_the_gradients(recipe, system):
    found = []
    for pack in (True, False):
        model = {"system": system, "pack": pack}
        task = TrainTagger(recipe.workshop.step("unused", model, data=[recipe.phase()], batch_size=40)).task
        torch.manual_seed(0)
        tagger = task.build().eval()
        batch = task.collate(task.plan(0)[0])
        (loss := tagger(**batch).loss).backward()
        found.append(
            (len(batch["input_ids"]), loss, tagger.encoder.embeddings.position_embeddings.weight.grad)
        )
    assert found[0][0] * 4 < found[1][0]
    torch.testing.assert_close(found[0][1:], found[1][1:])


def test_a_phases_gamma_takes_the_place_of_the_models(workshop):
    def first_losses(name, model, **phase):
        return losses(workshop.train(name, model, data=[{"path": workshop.data, **phase}], max_steps=1))

    own = first_losses("gamma-of-phase", {"gamma": 2}, gamma=0.5)
    assert own == pytest.approx(first_losses("gamma-of-model", {"gamma": 0.5}))
    assert own != pytest.approx(first_losses("gamma-2", {"gamma": 2}))
