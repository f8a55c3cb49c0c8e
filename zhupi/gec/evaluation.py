"""A dev set that training and tuning score against."""

import hashlib
from collections.abc import Sequence

from zhupi.errors import InputError
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.score import Benchmark
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.settings import Corpus


class DevSettings(Corpus):
    tables: str | None = None
    """The folder of ChERRANT's two tables. Unless given, the cache or a download."""
    punctuation: bool = True


class DevSet:
    def __init__(self, settings: DevSettings) -> None:
        examples = list(settings.read())
        self.sources = [example.source for example in examples]
        if not examples or not all(example.targets for example in examples):
            raise InputError(f"{settings.path}: a dev set needs rows, and a reference in each")
        self.digest = hashlib.sha256(repr([(e.source, e.targets) for e in examples]).encode()).hexdigest()
        annotator = Annotator(find_tables(settings.tables), settings.punctuation)
        self._benchmark = Benchmark(examples, settings.path, annotator)

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        counts = self._benchmark.score(predictions).counts
        rates = {"f05": counts.f(0.5), "precision": counts.precision, "recall": counts.recall}
        return rates | {"edit_rate": changed_share(self.sources, predictions)}


def changed_share(sources: Sequence[str], predictions: Sequence[str]) -> float:
    return sum(before != after for before, after in zip(sources, predictions, strict=True)) / len(sources)
