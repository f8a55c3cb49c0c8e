"""Rating words: the stage that every engine runs, and the class that Python programs use."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, Self

from pydantic import Field

from zhupi.chinese.languages import is_japanese
from zhupi.complexity.folder import RaterDescription, load_regressor
from zhupi.complexity.records import (
    Passage,
    RatedWord,
    Rating,
    RatingSummary,
    Variety,
    VarietyChoice,
)
from zhupi.complexity.regressor import as_inputs
from zhupi.complexity.target import TARGET_COLUMNS, TEXT_COLUMNS, to_passage, values_of
from zhupi.complexity.words import Word, find_words
from zhupi.errors import RowError
from zhupi.formats.rows import MAX_CHARACTERS
from zhupi.inference.loaded import PicklesBySettings, check_batch
from zhupi.inference.stage import Chain, ModelStage
from zhupi.models.hub import STARTER, locate, portable_name
from zhupi.settings import DeviceName, ModelName, Settings

_HARDEST = 5
_WORDS_AT_ONCE = 8192
_JAPANESE = "meaningless: the text seems to be Japanese, and was rated as Chinese"


class RaterSettings(Settings):
    """The settings that decide which model rates, and how."""

    model: ModelName = STARTER
    device: DeviceName = "auto"
    variety: VarietyChoice = "auto"
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    def chain(self) -> Chain:
        """Return the chain of stages, with its model found but not loaded.

        Raises `ZhupiError` if the model cannot be found or is for another task.
        """
        RaterDescription.read(locate(self.model, "complexity"))
        accept = partial(to_passage, self.max_characters, None if self.variety == "auto" else self.variety)
        stages = (RateStage(portable_name(self.model), self.device),)
        return Chain(stages, TEXT_COLUMNS[:1], accept, _rejected, TARGET_COLUMNS, TEXT_COLUMNS[1:])


def _rejected(values: Sequence[Any], reason: str) -> Rating:
    return Rating(None, [], None, [], None, error=reason)


@dataclass(frozen=True)
class RateStage(ModelStage):
    """The stage that finds each passage's words and scores them."""

    name: ClassVar[str] = "complexity"
    starter: ClassVar[str] = "complexity"
    input_type: ClassVar[type] = Passage
    output_type: ClassVar[type] = Rating
    batch_size: ClassVar[int] = 256
    cost: ClassVar[int] = 1

    model: str
    device: str

    def load_model(self) -> "_Model":
        """Return the encoder and the regressor. Raises `ModelError` if either cannot be opened."""
        return _Model(locate(self.model, "complexity"), self.device)

    def over(self, model: "_Model") -> Callable[[Sequence[Passage]], list[Rating]]:
        """Return the function that rates a batch of passages with `model`."""
        return model


class _Model:
    def __init__(self, folder: Path, device: str) -> None:
        from zhupi.complexity.encoder.vectors import Encoder

        self._description = description = RaterDescription.read(folder)
        self._encoder = Encoder(description.encoder, [description.layer], device, ("int8", "fp32"))
        description.check_base(folder, description.encoder, self._encoder.sums)
        self._regressor = load_regressor(folder, description, self._encoder.width)

    def __call__(self, passages: Sequence[Passage]) -> list[Rating]:
        found = [find_words(passage) for passage in passages]
        scores = iter(self._scores([word for _, words in found for word in words]))
        return [
            self._rating(passage, variety, [self._rated(word, next(scores)) for word in words])
            for passage, (variety, words) in zip(passages, found, strict=True)
        ]

    def _scores(self, words: Sequence[Word]) -> list[float]:
        """Score `words` in portions, to bound memory.

        A portion ends with a sentence, so none is read twice.
        """
        scores: list[float] = []
        while (start := len(scores)) < len(words):
            end = min(start + _WORDS_AT_ONCE, len(words))
            while end < len(words) and words[end].context.sentence is words[end - 1].context.sentence:
                end += 1
            vectors = self._encoder([word.context for word in words[start:end]])[:, 0]
            inputs = as_inputs([word.features for word in words[start:end]], vectors)
            scores += self._regressor.predict(inputs).tolist()
        return scores

    def _rated(self, word: Word, raw: float) -> RatedWord:
        score = round(raw, 4)
        band = self._description.bands.of(score)
        return RatedWord(
            word.text, word.start, word.end, score, band, features=word.features, **word.entry._asdict()
        )

    def _rating(self, passage: Passage, variety: Variety, words: list[RatedWord]) -> Rating:
        is_known = variety in self._description.varieties or not words
        caveat = None if is_known else f"unvalidated: this model saw no {variety.title()} ratings"
        return summed_up(
            passage,
            Rating(variety, words, None, [], self._description.scale, caveat_for(passage, words, caveat)),
        )


def caveat_for(passage: Passage, words: list[RatedWord], usual: str | None) -> str | None:
    """Return the warning that Japanese text needs, or else the `usual` one."""
    return _JAPANESE if words and is_japanese(passage.text) else usual


def summed_up(passage: Passage, rating: Rating) -> Rating:
    """Fill in the summary and the hardest words."""
    words = candidates = rating.words
    if passage.start is None:
        # A name is rare, and so scores high, but nobody has to learn it.
        words = [replace(word, band="easy") if word.is_name else word for word in words]
        candidates = [word for word in words if not word.is_name]
    bands = Counter(word.band for word in words)
    mean = round(fmean(word.score for word in words), 4) if words else None
    summary = RatingSummary(len(words), mean, bands["easy"], bands["medium"], bands["hard"])
    hardest = list(dict.fromkeys(word.word for word in sorted(candidates, key=lambda word: -word.score)))
    return replace(rating, words=words, summary=summary, hardest=hardest[:_HARDEST])


class ComplexityRater(PicklesBySettings):
    """Rates how hard Mandarin and Cantonese words are. Make one with `ComplexityRater.load()`.

    It pickles by its settings, so it can be handed to other processes.
    """

    def __init__(self, settings: RaterSettings) -> None:
        self._settings = settings
        self._chain = settings.chain()
        self._rate = self._chain.stages[0].load()

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        device: str = "auto",
        variety: VarietyChoice = "auto",
        max_characters: int = MAX_CHARACTERS,
    ) -> Self:
        """Load a rater, downloading its encoder on first use.

        Args:
            model: A model's folder or hub name. The default is the starter model.
            device: `auto`, `cpu`, `cuda` or `cuda:N`.
            variety: `mandarin`, `cantonese`, or `auto` to detect it in each text.
            max_characters: A longer text is rejected.

        Returns:
            A rater that is ready to use.

        Raises:
            ZhupiError: An option is invalid, or the model cannot be fetched or opened.
        """
        settings = RaterSettings().updated(
            "ComplexityRater.load",
            model=None if model is None else str(model),
            device=str(device),
            variety=variety,
            max_characters=max_characters,
        )
        rater = cls(settings)
        return rater._loaded_from(settings, rater._chain.stages)

    def rate(
        self,
        text: str,
        word: str | None = None,
        start: int | None = None,
        *,
        variety: VarietyChoice | None = None,
    ) -> Rating:
        """Rate one word of a text, or all its words.

        Args:
            text: Chinese text, in either script.
            word: The word to rate, as it is written in `text`. By default, every word is rated.
            start: Where `word` begins, counted from 0. It is needed if the word occurs more than once.
            variety: Overrides the rater's variety for this call.

        Returns:
            The rated words, with a summary of them.

        Raises:
            ZhupiError: The text is invalid or too long, or the word is not Chinese, is not at `start`, is not
                in the text, or occurs several times and has no `start`.
        """
        (result,) = self.rate_batch([{"text": text, "word": word, "start": start}], variety=variety)
        if result.error:
            raise RowError(result.error)
        return result

    def rate_batch(
        self, texts: Iterable[str | Mapping[str, Any]], *, variety: VarietyChoice | None = None
    ) -> list[Rating]:
        """Rate many texts at once, which is faster than one at a time.

        Args:
            texts: Strings, or dicts with `text` and, to rate one word, `word` and `start`.
            variety: Overrides the rater's variety for this call.

        Returns:
            One result for each text, in order. A rejected text's has `error` set.

        Raises:
            ZhupiError: `texts` is a single string, a dict or a table, or `variety` is unknown.
        """
        check_batch(texts, "rate_batch")
        chain = self._chain
        if variety:
            chain = replace(chain, accept=self._settings.updated("", variety=variety).chain().accept)
        return chain.results(
            (values_of(row) if isinstance(row, Mapping) else [row] for row in texts), self._rate
        )
