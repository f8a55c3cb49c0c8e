from zhupi.abduction.judging import FilterStage
from zhupi.abduction.records import Candidate, Story
from zhupi.errors import ModelError
from zhupi.serve.portions import Portion, run_portions

SECRET = "private"


def test_an_item_that_breaks_the_model_spares_its_batch_and_is_not_logged():
    class Dividing:
        def over(self, model):
            return lambda items: [model / int(item) for item in items]

    class Unusable:
        def over(self, model):
            raise KeyError(SECRET)

    stage, lists = Dividing(), (["1", "2"], [SECRET, "4"], ["8"])
    portions = [*(Portion(stage, items) for items in lists), Portion(Unusable(), ["1"])]
    outputs = run_portions(lambda stage: 8, portions)
    assert [each.items for each in outputs] == [[8, 4], [None, 2], [1], [None]]
    assert [each.fault and each.fault.split()[0] for each in outputs] == [
        None,
        "ValueError",
        None,
        "KeyError",
    ]
    assert SECRET not in repr(outputs)


def test_a_model_that_cannot_be_loaded_fails_only_the_portions_that_need_it():
    def model_of(stage):
        if stage.model:
            raise ModelError(f"{stage.model} is missing")

    story = Story("It rained.", "We stayed dry.", candidates=[Candidate("We had an umbrella.", 0.0)])
    portions = [Portion(FilterStage(model, "cpu"), [story]) for model in ("nli", None)]
    filtered, plain = run_portions(model_of, portions)
    assert (filtered.load_error, plain.load_error) == ("nli is missing", None)
    assert plain.items[0].hypothesis == "We had an umbrella."


def test_a_model_that_fails_as_a_whole_is_not_asked_again_for_each_half():
    asked = []

    class Down:
        def over(self, model):
            return self.work

        def work(self, items):
            asked.append(items)
            raise ModelError("the endpoint is down")

    (outputs,) = run_portions(lambda stage: None, [Portion(Down(), ["a", "b"])])
    assert (outputs.load_error, asked) == ("the endpoint is down", [["a", "b"]])
