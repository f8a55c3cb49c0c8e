"""From passages to the bytes of a handout. It reads and writes no file."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from zhupi.chinese import hsk
from zhupi.chinese.hsk import Standard
from zhupi.chinese.languages import is_japanese, variety_of
from zhupi.chinese.script import HANZI_RUN, fold
from zhupi.complexity.rater import ComplexityRater
from zhupi.complexity.records import Rating, VarietyChoice
from zhupi.errors import InputError
from zhupi.formats.rows import MAX_CHARACTERS
from zhupi.settings import Settings
from zhupi.teaching.gloss.cards import to_csv
from zhupi.teaching.gloss.handout import Handout, Language, cantonese_handout, mandarin_handout
from zhupi.teaching.gloss.meanings import DEFAULT_MODEL, NO_MODEL, load_encoder
from zhupi.teaching.gloss.passage import Passage

Format = Literal["html", "docx", "csv"]

_LEADING_WORDS = re.compile(rf"{HANZI_RUN.pattern}[^A-Za-z\u00c0-\u024f]*")


class GlossSettings(Settings):
    """What a class knows, and how its passages are read."""

    level: int = Field(ge=1, le=9)
    standard: Standard = hsk.DEFAULT_STANDARD
    known: tuple[str, ...] = ()
    """The lines of the class's own word list. A line may go on with a reading and a meaning."""
    variety: VarietyChoice = "auto"
    language: Language = "en"
    """That of the headings and notes."""
    sense_model: str = DEFAULT_MODEL
    """The multilingual encoder that chooses the meanings, or `none` for the commonest ones."""
    rater: str | None = None
    """The model that rates Cantonese words. The default is the starter."""
    device: str = "auto"
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    @model_validator(mode="after")
    def _level_exists(self) -> Self:
        if self.level > hsk.highest(self.standard) < hsk.ADVANCED:
            raise ValueError(f"HSK {self.standard} has no level {self.level}; give a level from 1 to 6")
        return self


class Glosser:
    """Prepares passages for the class that `settings` describe.

    `rate` rates the words of a Cantonese passage; by default the settings' rater is loaded.
    """

    def __init__(self, settings: GlossSettings, rate: Callable[[str], Rating] | None = None) -> None:
        self._settings = settings
        self._known = known_words(settings.known)
        self._rate = rate

    def prepare(self, passage: Passage) -> Handout:
        """Return the handout of a `passage`.

        Raises:
            InputError: The passage is too long, is Japanese, or has no Chinese.
            ModelError: The rater, or a sense model other than the default, is needed and cannot be loaded.
        """
        settings = self._settings
        text = passage.text
        if len(text) > settings.max_characters:
            raise InputError(
                f"is over the limit of {settings.max_characters:,} characters; split it", code="too_long"
            )
        if not HANZI_RUN.search(text):
            raise InputError("holds no Chinese text", code="no_chinese")
        if settings.variety == "auto" and is_japanese(text):
            raise InputError("seems to be Japanese; if it is Chinese, state its --variety", code="language")
        common = passage, min(settings.level, hsk.ADVANCED), settings.standard, self._known
        variety = variety_of(fold(text)) if settings.variety == "auto" else settings.variety
        if variety == "mandarin":
            handout = mandarin_handout(*common, load_encoder(settings.sense_model, settings.device))
        else:
            handout = cantonese_handout(*common, self._rate or self._rater.rate)
        return replace(handout, language=settings.language)

    @property
    def lacks_model(self) -> bool:
        """Whether the meanings are the commonest ones because the default sense model could not be had."""
        settings = self._settings
        return settings.sense_model != NO_MODEL and not load_encoder(settings.sense_model, settings.device)

    @cached_property
    def _rater(self) -> ComplexityRater:
        settings = self._settings
        return ComplexityRater.load(
            settings.rater,
            device=settings.device,
            variety="cantonese",
            max_characters=settings.max_characters,
        )


def known_words(lines: Iterable[str]) -> frozenset[str]:
    """Return the words that stand before each line's Latin text, in simplified script."""
    leading = (found[0] for line in lines if (found := _LEADING_WORDS.search(line)))
    return frozenset(fold(word) for text in leading for word in HANZI_RUN.findall(text))


def render(handouts: Sequence[Handout], format: Format) -> bytes:
    """Return one or more `handouts` as a page to print, a Word document, or a table for flash cards."""
    if format == "html":
        from zhupi.teaching.gloss.page import to_html

        return to_html(handouts)
    if format == "docx":
        from zhupi.teaching.gloss.word_file import to_docx

        return to_docx(handouts)
    return to_csv(handouts)
