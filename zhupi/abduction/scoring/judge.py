"""Plausibility by a judge: a model that is asked whether a hypothesis explains the ending."""

from collections.abc import Sequence
from statistics import fmean

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.restating import restates
from zhupi.abduction.scoring.metrics import Result
from zhupi.abduction.sentences import tidy
from zhupi.errors import ModelError
from zhupi.models.batching import by_length
from zhupi.models.hub import fetch

JUDGE = "google/flan-t5-large"
"""It takes no part in the default chain, so it cannot favour its own choices."""
_QUESTION = (
    "Beginning: {}\nMiddle: {}\nEnding: {}\n"
    "Does the middle plausibly explain why the ending happened? Answer yes or no."
)


class Judge:
    """A loaded sequence-to-sequence model that answers yes or no. Raises `ZhupiError` for any other."""

    def __init__(self, name: str = JUDGE) -> None:
        fetch(name)

        from zhupi.abduction.model.description import GeneratorDescription
        from zhupi.models.devices import pick_device, wants_bf16
        from zhupi.models.folder import load_for_inference

        precision = "bf16" if wants_bf16("auto", pick_device("auto")) else "fp32"
        self._model, self._tokenizer = load_for_inference(name, GeneratorDescription, "auto", precision)
        if not self._model.config.is_encoder_decoder:
            raise ModelError(f"{name}: not a sequence-to-sequence model; give one such as {JUDGE}")
        self._signature = f"judge:{name}|precision:{precision}"

    def __call__(self, stories: Sequence[LabelledStory], hypotheses: Sequence[str]) -> list[float]:
        """Return the probability, from 0 to 100, with which the judge says yes to each story's hypothesis.

        An empty hypothesis scores 0. So does a restatement, which judges are apt to accept.
        """
        questions = [
            None if restates(text, s.obs1, s.obs2) else _QUESTION.format(*map(tidy, (s.obs1, text, s.obs2)))
            for s, text in zip(stories, hypotheses, strict=True)
        ]
        answers = iter(by_length(list(filter(None, questions)), self._ask, self._model.device, 24))
        return [100 * next(answers) if question else 0.0 for question in questions]

    def mean(self, stories: Sequence[LabelledStory], hypotheses: Sequence[str]) -> Result:
        """Return the mean plausibility of the `hypotheses`, as a metric's result."""
        return Result({"plausibility": fmean(self(stories, hypotheses))}, self._signature)

    def _ask(self, questions: list[str]) -> list[float]:
        encoded = self._tokenizer(questions, padding=True, return_tensors="pt", verbose=False)
        encoded = encoded.to(self._model.device)
        start = encoded.input_ids.new_full((len(questions), 1), self._model.config.decoder_start_token_id)
        logits = self._model(
            encoded.input_ids, encoded.attention_mask, decoder_input_ids=start, use_cache=False
        ).logits
        answers = [self._tokenizer.encode(word, add_special_tokens=False)[0] for word in ("yes", "no")]
        return logits[:, 0, answers].float().softmax(-1)[:, 0].tolist()
