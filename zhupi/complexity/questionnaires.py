"""Dealing samples into questionnaires with validation questions, as in section 3.2 of the paper."""

import csv
import hashlib
import heapq
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from zhupi.complexity.dataset import passage_of, read_table, source_of
from zhupi.complexity.records import Passage
from zhupi.errors import InputError
from zhupi.formats.delimited import escape_formula
from zhupi.formats.rows import Row, batched, value_in
from zhupi.settings import EncodingName, PathName, Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_versioned, write_json

FORMAT_VERSION = 1
KEY = "_key.json"
"""What each question is, and which ones validate. Raters must not see it."""
QUESTION = "question"
"""The column of a questionnaire that shows the sentence, with the word marked."""
_INSTRUCTIONS = (
    "请判断〖〗里的词在句子中有多难理解，在 rating 一栏填 1 到 5 的整数。其他栏请不要改动。",
    "1 = 非常容易，2 = 容易，3 = 一般，4 = 困难，5 = 非常困难",
)
_GOLD_RATINGS = {"easy": "1 / 2", "hard": "4 / 5"}


class QuestionnaireSettings(Settings):
    """The settings of `complexity.questionnaires`."""

    samples: PathName
    """A table of the words to rate, as `complexity.sample` writes it."""
    gold: PathName
    """A table of validation questions: sentence, word, and gold, which is easy or hard."""
    output: str
    """A folder, which gets a CSV file for each rater, and the key."""
    questions: int = Field(default=100, ge=1)
    """The most samples in a questionnaire. Its validation questions come on top."""
    validation_questions: int = Field(default=2, ge=1)
    """For each questionnaire. They are easy and hard in turn."""
    raters_per_sample: int = Field(default=6, ge=1)
    """The paper keeps a sample with 5 reliable raters, so the default has one to spare."""
    instructions: tuple[str, ...] = Field(default=_INSTRUCTIONS, max_length=10)
    """The lines at the top of each questionnaire."""
    seed: int = 0
    encoding: EncodingName | None = None


class Question(NamedTuple):
    """A word in its sentence. `gold` is `easy` or `hard` for a validation question, and otherwise empty."""

    passage: Passage
    gold: str
    source: str

    @property
    def word(self) -> str:
        """The word to rate."""
        return self.passage.text[self.passage.start : self.passage.end]

    @property
    def id(self) -> str:
        """The same in every deal. It begins with a letter, so that no spreadsheet takes it for a number."""
        identity = ascii([self.passage.text, self.passage.start, self.passage.end])
        return "w" + hashlib.blake2b(identity.encode(), digest_size=6).hexdigest()

    @property
    def marked(self) -> str:
        """The sentence with brackets around the word."""
        return (
            f"{self.passage.text[: self.passage.start]}〖{self.word}〗{self.passage.text[self.passage.end :]}"
        )


def question_in(row: Row) -> Question:
    """Return the question that a row spells out. Raises `InputError` if its word or its gold is bad."""
    gold = str(value_in(row.fields, "gold") or "").strip().lower().replace("difficult", "hard")
    if gold not in ("", *_GOLD_RATINGS):
        raise InputError(f"{row.place}: gold is {gold!r}; write easy or hard, or leave it empty")
    return Question(passage_of(row), gold, source_of(row))


def make_questionnaires(settings: QuestionnaireSettings) -> list[list[Question]]:
    """Write the questionnaires and their key, and return each one's questions.

    Raises `InputError` if a row is bad, or validation questions are lacking.
    """
    output = Path(settings.output)
    generator = random.Random(settings.seed)
    gold = _read_gold(settings)
    taken = {question.id for questions in gold.values() for question in questions}
    rows = read_table(settings.samples, settings.encoding)
    listed = (Question(passage_of(row), "", source_of(row)) for row in rows)
    if not (samples := {sample.id: sample for sample in listed if sample.id not in taken}):
        raise InputError(f"{settings.samples}: has only validation questions; give the words to rate")
    sheets = _deal([samples[id] for id in sorted(samples)], settings, generator)
    with replacing(output) as scratch:
        scratch.mkdir()
        for number, sheet in enumerate(sheets, 1):
            lines = list(settings.instructions)
            for kind, count in _validation_counts(settings).items():
                # An example is never one of the same questionnaire's validation questions.
                drawn = generator.sample(gold[kind], min(count + 1, len(gold[kind])))
                sheet += drawn[:count]
                lines += [f"{example.marked} → {_GOLD_RATINGS[kind]}" for example in drawn[count:]]
            generator.shuffle(sheet)
            _write_sheet(scratch / f"rater-{number:0{len(str(len(sheets)))}}.csv", lines, sheet)
        _write_key(scratch, sheets)
    return sheets


def key_file(folder: str) -> str:
    """Return the key in a folder of questionnaires. Raises `InputError` if it has none."""
    if not (key := Location(folder) / KEY).exists():
        raise InputError(f"{folder}: has no {KEY}; give the folder that complexity.questionnaires wrote")
    return str(key)


def read_key(folder: str) -> dict[str, Question]:
    """Return the questions in a folder of questionnaires by id. Raises `InputError` without a sound key."""
    content = read_versioned(local_copy(path := key_file(folder)), FORMAT_VERSION)
    try:
        return {
            id: Question(
                Passage(entry["sentence"], entry["start"], entry["end"]), entry["gold"], entry["source"]
            )
            for id, entry in content["questions"].items()
        }
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{path}: is damaged; restore it, or deal the same samples again") from None


def _validation_counts(settings: QuestionnaireSettings) -> dict[str, int]:
    hard = settings.validation_questions // 2
    return {"easy": settings.validation_questions - hard, "hard": hard}


def _read_gold(settings: QuestionnaireSettings) -> dict[str, list[Question]]:
    questions: dict[str, Question] = {}
    for row in read_table(settings.gold, settings.encoding):
        if not (question := question_in(row)).gold:
            raise InputError(f"{row.place}: has no `gold`; write easy or hard")
        if questions.setdefault(question.id, question).gold != question.gold:
            raise InputError(f"{row.place}: {question.word} is both easy and hard in this sentence; keep one")
    gold = {kind: [q for _, q in sorted(questions.items()) if q.gold == kind] for kind in _GOLD_RATINGS}
    for kind, count in _validation_counts(settings).items():
        if len(gold[kind]) < count:
            raise InputError(
                f"{settings.gold}: a questionnaire needs {count} of the {kind} validation questions, and "
                f"there are {len(gold[kind])}; add some, or lower validation_questions"
            )
    return gold


def _deal(
    samples: Sequence[Question], settings: QuestionnaireSettings, generator: random.Random
) -> list[list[Question]]:
    """Give each sample to the emptiest questionnaires, so that their lengths differ by one at most."""
    copies = settings.raters_per_sample
    count = max(copies, math.ceil(len(samples) * copies / settings.questions))
    sheets: list[list[Question]] = [[] for _ in range(count)]
    emptiest = sorted((0, generator.random(), number) for number in range(count))
    for group in _by_word(samples, count // copies, generator):
        # One draw for a word's sentences keeps them in different questionnaires.
        drawn = [heapq.heappop(emptiest)[-1] for _ in range(len(group) * copies)]
        for place, number in enumerate(drawn):
            sheets[number].append(group[place // copies])
            heapq.heappush(emptiest, (len(sheets[number]), generator.random(), number))
    return sheets


def _by_word(
    samples: Sequence[Question], most: int, generator: random.Random
) -> Iterator[Sequence[Question]]:
    by_word = defaultdict[str, list[Question]](list)
    for sample in generator.sample(samples, len(samples)):
        by_word[sample.word].append(sample)
    for own in by_word.values():
        yield from batched(own, most)


def _write_sheet(path: Path, instructions: Sequence[str], questions: Sequence[Question]) -> None:
    # A spreadsheet shows a long text whole only in the last column.
    table = [["rater", "id", "word", "rating", QUESTION]]
    table += [[path.stem, question.id, question.word, "", question.marked] for question in questions]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = [*([line] for line in instructions), [], *table]
        csv.writer(file).writerows(map(escape_formula, row) for row in rows)


def _write_key(folder: Path, sheets: Sequence[Sequence[Question]]) -> None:
    asked = {question.id: question for sheet in sheets for question in sheet}
    questions = {
        id: {
            "sentence": passage.text,
            "start": passage.start,
            "end": passage.end,
            "gold": gold,
            "source": source,
        }
        for id, (passage, gold, source) in sorted(asked.items())
    }
    write_json(folder / KEY, {"format_version": FORMAT_VERSION, "questions": questions})
