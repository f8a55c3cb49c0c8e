"""Rated samples' features and vectors, computed once and kept as Parquet."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from zhupi.complexity.dataset import Sample, read_samples, samples_file, split_at_random
from zhupi.complexity.records import Passage, Scale, Variety, WordFeatures, rescale
from zhupi.complexity.words import find_words
from zhupi.errors import InputError
from zhupi.formats.arrow import to_table
from zhupi.inference.stage import Runner
from zhupi.models.hub import fetch, portable_name
from zhupi.progress import Progress, silent
from zhupi.settings import DeviceName, EncodingName, PathName, PretrainedName, Settings
from zhupi.storage.atomic import replacing
from zhupi.training.prepared import Preparation, read_prepared, read_report, write_report


class RatedData(Settings):
    """One dataset of ratings, with its variety and its scale."""

    path: PathName
    variety: Variety
    scale: Scale | None = None
    """Needed unless the file has a column `scale`."""
    encoding: EncodingName | None = None


class FeatureSettings(Preparation):
    """The settings of `complexity.features`."""

    datasets: tuple[RatedData, ...] = Field(min_length=1)
    encoder: PretrainedName
    layers: tuple[int, ...] = Field(default=(-1,), min_length=1)
    split: Literal["official", "random"] = "official"
    """A dataset that has no official split gets a random one."""
    seed: int = 0
    device: DeviceName = "auto"

    def inputs(self) -> list[str]:
        """Return each dataset's file of samples."""
        return [samples_file(dataset.path) for dataset in self.datasets]


@dataclass(frozen=True)
class Described:
    """One word's features and vectors, with the layers and the fingerprint of the encoder that gave them."""

    features: WordFeatures
    vectors: bytes
    """The float32 vectors, one layer after another."""
    layers: list[int]
    encoder_sums: list[float]


@dataclass(frozen=True)
class FeatureStage:
    """The stage that computes the features and the vectors of each passage's rated word."""

    name: ClassVar[str] = "features"
    input_type: ClassVar[type] = Passage
    output_type: ClassVar[type] = Described
    batch_size: ClassVar[int] = 256
    cost: ClassVar[int] = 1

    encoder: str
    layers: tuple[int, ...]
    device: str

    def load(self) -> Callable[[Sequence[Passage]], list[Described]]:
        """Load the encoder, and return the function that describes a batch of passages."""
        from zhupi.complexity.encoder.vectors import Encoder

        encoder = Encoder(self.encoder, self.layers, self.device)

        def describe(passages: Sequence[Passage]) -> list[Described]:
            words = [find_words(passage)[1][0] for passage in passages]
            return [
                Described(word.features, vectors.tobytes(), list(encoder.layers), list(encoder.sums))
                for word, vectors in zip(words, encoder([word.context for word in words]), strict=True)
            ]

        return describe


def extract(settings: FeatureSettings, runner: Runner, progress: Progress = silent) -> dict[str, Any]:
    """Compute every sample's features through `runner`, write them, and return their report.

    All scores are converted to the first dataset's scale. Raises `InputError` if a dataset is bad.
    """
    datasets = [_read(dataset, settings) for dataset in settings.datasets]
    samples = [sample for dataset in datasets for sample in dataset]
    described = []
    fetch(settings.encoder)
    stage = FeatureStage(portable_name(settings.encoder), settings.layers, settings.device)
    with closing(runner([stage], (sample.passage for sample in samples))) as results:
        for result in results:
            described.append(result)
            progress("Extracting features", len(described), len(samples))
    report = {
        "task": "complexity",
        "read": {chosen.path: len(read) for chosen, read in zip(settings.datasets, datasets, strict=True)},
        "rows_dropped": {},
        "rows": len(samples),
        "scale": samples[0].scale,
        "encoder": stage.encoder,
        "encoder_sums": described[0].encoder_sums,
        "layers": list(dict.fromkeys(described[0].layers)),
    }
    with replacing(Path(settings.output)) as scratch:
        scratch.mkdir()
        pq.write_table(_table(samples, described), scratch / "part-00000.parquet")
        write_report(scratch, settings, report)
    return read_report(settings.output)


def _read(dataset: RatedData, settings: FeatureSettings) -> list[Sample]:
    samples = read_samples(dataset.path, dataset.variety, dataset.encoding)
    samples = [replace(sample, scale=sample.scale or dataset.scale) for sample in samples]
    if not all(sample.scale for sample in samples):
        raise InputError(f"{dataset.path}: does not say its scale; set `scale` to zero-to-one or fifths")
    if low := [sample.score for sample in samples if sample.scale == "fifths" and sample.score < 0.199]:
        raise InputError(
            f"{dataset.path}: has a complexity of {low[0]:g}, and `fifths` begins at 0.2; "
            "give its scale as zero-to-one"
        )
    is_split = settings.split == "official" and samples[0].split
    return samples if is_split else split_at_random(samples, settings.seed)


def _table(samples: Sequence[Sample], described: Sequence[Described]) -> pa.Table:
    scales: Any = [sample.scale for sample in samples]
    columns = {
        "id": [sample.id for sample in samples],
        "word": [sample.word for sample in samples],
        "variety": [sample.passage.variety for sample in samples],
        "set": [sample.split for sample in samples],
        "complexity": [rescale(s.score, scale, scales[0]) for s, scale in zip(samples, scales, strict=True)],
        "features": to_table([row.features for row in described], WordFeatures).to_struct_array(),
    }
    layers = described[0].layers
    vectors = np.stack([np.frombuffer(row.vectors, np.float32).reshape(len(layers), -1) for row in described])
    for index, layer in enumerate(layers):
        flat = pa.array(vectors[:, index].ravel())
        columns[f"layer_{layer}"] = pa.FixedSizeListArray.from_arrays(flat, vectors.shape[2])
    return pa.table(columns)


class Extracted:
    """The features that `extract` wrote to a folder, as arrays. Raises `InputError` for any other folder."""

    def __init__(self, folder: str) -> None:
        self.report = read_report(folder)
        if self.report.get("task") != "complexity":
            raise InputError(f"{folder}: holds other data; give the output of a `complexity.features` step")
        self._table = read_prepared(folder)
        self.words, self.varieties, self.splits, self.scores = (
            np.array(self._table[name].to_pylist()) for name in ("word", "variety", "set", "complexity")
        )
        self.features = [WordFeatures(**row) for row in self._table["features"].to_pylist()]

    def vectors(self, layer: int) -> np.ndarray:
        """Return the words' vectors in `layer`, of shape (samples, width)."""
        flat = self._table[f"layer_{layer}"].combine_chunks().flatten().to_numpy()
        return flat.reshape(len(self._table), -1)
