"""The task `correct`: its settings, its input formats, its records and its summary."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any, cast, get_args

from pydantic import Field

from zhupi.formats.listing import format_of, is_markdown
from zhupi.formats.read import FORMATS, Reader
from zhupi.formats.rows import Row
from zhupi.formats.subtitles import SUBTITLES
from zhupi.formats.text import can_reread, read_clean_lines, read_lines
from zhupi.formats.write import FRAMED
from zhupi.gec.correct.protect import parse_replacements, parse_terms
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.gec.data.corpora import CorpusFormat, read_corpus
from zhupi.gec.prose.cues import with_surroundings
from zhupi.gec.prose.plain_text import read_markdown, read_plain_text
from zhupi.gec.records import Correction, skipped_warning
from zhupi.gec.settings import KeepBias, Rounds, Share, Switches
from zhupi.inference.stage import Chain
from zhupi.models.endpoint import tokens_used
from zhupi.progress import counted
from zhupi.settings import FileName
from zhupi.steps.base import Step
from zhupi.steps.spec import FileSettings, InputRecord, RequestOptions, Summary, TaskSpec

log = logging.getLogger(__name__)

_FORMAT_ALIASES = {"text": "txt", "para": "mucgec", "sighan": "txt"}
_FCGEC = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"sentence"')
_NUMBERED = re.compile(r"\d+\t")


class CorrectFiles(CorrectorSettings, FileSettings):
    """The settings of `zhupi correct`, and of the step `gec.correct`."""

    input_formats = tuple(dict.fromkeys([*FORMATS, "md", "para", *get_args(CorpusFormat)]))
    output_formats = (*FileSettings.output_formats, *FRAMED, "same")

    column: str = Field(default="text", min_length=1)
    join_lines: bool = False
    """In plain text, make one row of the lines that a sentence runs across."""
    protect: FileName | None = None
    """A file of terms never to edit."""
    replace: FileName | None = None
    """A file of wrong wordings, each with the right one."""
    prompt: FileName | None = None
    """A file with a generator's instruction, in which `{text}` stands for the sentence."""

    def chain(self) -> Chain:
        """Check the settings and find the model, without loading it."""
        protected = read_terms(self.protect, self.encoding) if self.protect else []
        lines = read_clean_lines(self.replace, self.encoding) if self.replace else []
        replacements = parse_replacements(lines, str(self.replace))
        return CorrectStage.describe(
            self, protected, replacements, read_prompt(self.prompt, self.encoding)
        ).chain


class ServedCorrector(CorrectorSettings):
    """The server's settings for correcting."""

    protect: tuple[str, ...] = ()
    replace: dict[str, str] = Field(default_factory=dict)
    prompt: FileName | None = None

    def chain(self) -> Chain:
        """Check the settings and find the model, without loading it."""
        return CorrectStage.describe(self, self.protect, self.replace, read_prompt(self.prompt, None)).chain


class CorrectInput(InputRecord):
    """A text to correct. Other fields come back untouched."""

    text: str


class CorrectOptions(RequestOptions.for_fields_of(Switches)):  # type: ignore[misc]
    """The settings that one request to correct may change."""

    rounds: Rounds | None = None
    keep_bias: KeepBias | None = None
    min_error_probability: Share | None = None
    min_confidence: Share | None = None
    protect: list[str] | None = Field(default=None, max_length=10_000, description="Terms never to edit.")
    # A long right wording, put in at every match, would fill the memory of a server that others use too.
    replace: dict[str, Annotated[str, Field(max_length=100)]] | None = Field(
        default=None, max_length=10_000, description="Wrong wordings with the right ones. These always apply."
    )


@dataclass
class _Summary(Summary):
    changed: int = 0
    edits: Counter[str] = field(default_factory=Counter)
    """By type."""
    other_languages: Counter[str] = field(default_factory=Counter)
    """The rows that were left alone, wholly or in part, as Cantonese or as Japanese."""
    tally: Counter[str] = field(default_factory=Counter)
    """What the stages noted with `progress.tally`."""

    def count(self, result: Correction) -> None:
        super().count(result)
        if result.edits:
            self.changed += 1
            self.edits.update(edit.type for edit in result.edits)
        if result.skipped:
            self.other_languages[result.skipped] += 1

    def warnings(self, is_shown: bool) -> list[str]:
        return [skipped_warning(self.other_languages, "--any-language")] if self.other_languages else []

    def details(self) -> list[str]:
        by_type = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in self.edits.most_common())
        spread = f" in {self.changed:,} of them" if self.rows > 1 else ""
        details = [counted(self.edits.total(), "edit") + spread + (by_type and f" ({by_type})")]
        if screened := self.tally["screened"]:
            skipped = 1 - self.tally["suspected"] / screened
            details.append(f"{skipped:.0%} of {counted(screened, 'sentence')} skipped by the screen")
        return details + tokens_used(self.tally)


class _Correct(TaskSpec[CorrectFiles]):
    name = "correct"
    label = "Correcting"
    predict_kind = "gec.correct"
    description = "Correct Chinese grammar and spelling"
    ray_from_characters = 300_000
    has_light_starter = True
    file_settings = CorrectFiles
    server_settings = ServedCorrector
    input_record = CorrectInput
    request_options = CorrectOptions
    result_type = Correction
    result_field = "corrected"
    summary_type = _Summary
    example = ("你好。",)

    def steps(self) -> Mapping[str, type[Step[Any]]]:
        from zhupi.gec.steps import STEPS

        return STEPS

    def columns(self, settings: CorrectFiles | None = None) -> Sequence[str]:
        return [settings.column if settings else "text"]

    def format_of(self, file: str, settings: CorrectFiles) -> str:
        format = settings.input_format or _guess_format(file, settings)
        return _FORMAT_ALIASES.get(format, format)

    def read(self, reader: Reader, file: str, format: str, settings: CorrectFiles) -> Iterator[Row]:
        if format == "txt":
            return read_plain_text(reader, file, settings.join_lines)
        if format == "md":
            # The format para has no room for a line break.
            return read_markdown(file, reader.column, reader.encoding, join_lines=settings.format != "para")
        if format in SUBTITLES:
            return iter(with_surroundings(reader.read(file, format), reader.column))
        return reader.read(file, format) if format in FORMATS else _benchmark_rows(file, format, settings)

    def other_inputs(self, settings: CorrectFiles) -> Sequence[str]:
        return [file for file in (settings.protect, settings.replace, settings.prompt) if file]

    def request_settings(self, served: ServedCorrector, options: Mapping[str, Any]) -> Any:
        """A request's protected terms and replacements add to the server's."""
        protect = (*served.protect, *options.get("protect", ()))
        replace = served.replace | options.get("replace", {})
        return super().request_settings(served, {**options, "protect": protect, "replace": replace})


CORRECT = _Correct()


def read_terms(path: str, encoding: str | None) -> list[str]:
    """Returns the terms of a file that lists them. Raises `InputError` if it cannot be read."""
    return parse_terms(read_clean_lines(path, encoding))


def read_prompt(path: str | None, encoding: str | None) -> str | None:
    """Returns the instruction in a file, if one is named. Raises `InputError` if it cannot be read."""
    return "\n".join(read_clean_lines(path, encoding)) if path else None


def _benchmark_rows(file: str, format: str, settings: CorrectFiles) -> Iterator[Row]:
    examples = read_corpus(file, cast(CorpusFormat, format), encoding=settings.encoding)
    for number, example in enumerate(examples, 1):
        fields = {"id": example.id or str(number), settings.column: example.source}
        references = {"references": list(example.targets)} if example.targets else {}
        yield Row(fields | references, f"{file}, row {number}")


def _guess_format(file: str, settings: CorrectFiles) -> str:
    if is_markdown(file):
        return "md"
    format = format_of(file) or ("md" if settings.format == "md" else "txt")
    if format not in ("txt", "json") or not can_reread(file):
        return format
    lines = [line for line in islice(read_lines(file, settings.encoding), 20) if line.strip()]
    if format == "json":
        return "fcgec" if _FCGEC.match("".join(lines)) else format
    if lines and all(map(_NUMBERED.match, lines)):
        if settings.format == "para" or PurePath(file).name.lower().startswith("mucgec"):
            return "mucgec"
        log.warning(
            "%s is read as plain text. If its lines are id<TAB>source, pass --input-format mucgec.", file
        )
    return format
