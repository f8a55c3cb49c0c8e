"""A dev set that training and tuning score against."""

import hashlib
from collections.abc import Sequence

from zhupi.errors import InputError
from zhupi.gec.records import NO_ERROR, Example
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.score import Benchmark
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.settings import Corpus
from zhupi.settings import FolderName


class DevSettings(Corpus):
    """A corpus with references, and how to score against it."""

    tables: FolderName | None = None
    """The folder of ChERRANT's two tables. Unless given, the cache or a download."""
    punctuation: bool = True


class DevSet:
    """Sentences with their references.

    Raises:
        InputError: If the corpus cannot be read, is empty, or has a row without a reference.
    """

    def __init__(self, settings: DevSettings) -> None:
        self.examples = examples = list(settings.read())
        self.sources = [example.source for example in examples]
        if not examples or not all(example.targets for example in examples):
            raise InputError(f"{settings.path}: a dev set needs rows, and a reference in each")
        self.digest = hashlib.sha256(repr([(e.source, e.targets) for e in examples]).encode()).hexdigest()
        annotator = Annotator(find_tables(settings.tables), settings.punctuation)
        self.benchmark = Benchmark(examples, settings.path, annotator)

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        """Returns ChERRANT's `f05`, `precision` and `recall`, and the share of rows changed, `edit_rate`."""
        counts = self.benchmark.score(predictions).counts
        rates = {"f05": counts.f(0.5), "precision": counts.precision, "recall": counts.recall}
        return rates | {"edit_rate": changed_share(self.sources, predictions)}

    def score_sentences(self, predictions: Sequence[str]) -> dict[str, float]:
        """Returns `sentence_scores`, and the share of rows changed as `edit_rate`."""
        return sentence_scores(self.examples, predictions) | {
            "edit_rate": changed_share(self.sources, predictions)
        }


def sentence_scores(examples: Sequence[Example], predictions: Sequence[str]) -> dict[str, float]:
    """Returns `f1`, `precision` and `recall` by whole sentences, as spelling correction is scored.

    A sentence is mended if it had an error and now equals a reference. Precision is the share of the changed
    sentences that are mended, and recall is the share of the wrong sentences that are.
    """
    mended = changed = wrong = 0
    for example, prediction in zip(examples, predictions, strict=True):
        is_wrong = {example.source, NO_ERROR}.isdisjoint(example.targets)
        mended += is_wrong and prediction in example.targets
        changed += prediction != example.source
        wrong += is_wrong
    f1 = 2 * mended / max(changed + wrong, 1)
    return {"f1": f1, "precision": mended / max(changed, 1), "recall": mended / max(wrong, 1)}


def changed_share(sources: Sequence[str], predictions: Sequence[str]) -> float:
    """Returns the share of the predictions that differ from their sources."""
    return sum(before != after for before, after in zip(sources, predictions, strict=True)) / len(sources)
