"""Fitting a scorer to a tagger's candidates, on text that the tagger was not trained on."""

import shutil
import warnings
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from zhupi.formats.rows import batched
from zhupi.gec.correct.candidates import Candidate, Read, find_candidates
from zhupi.gec.correct.choosing import chosen, scored_groups
from zhupi.gec.correct.decode import Scope, correct_with
from zhupi.gec.correct.edits import Group, as_edit, placed
from zhupi.gec.correct.features import Features, features_of
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import WINDOW
from zhupi.gec.correct.scorer import SCORER, Scorer, inputs_of
from zhupi.gec.correct.tagging import tagged_groups
from zhupi.gec.corrector import load_predictor
from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.data.prepare.synthetic import learn_mistakes
from zhupi.gec.data.synthetic.noise import Noise
from zhupi.gec.data.synthetic.sentences import cut_sentence
from zhupi.gec.data.synthetic.settings import ErrorWeights
from zhupi.gec.model.description import Scored, locate, read_description
from zhupi.gec.records import NO_ERROR, Example, apply_edits
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.score import Benchmark
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.settings import Corpus, Rounds, Share
from zhupi.models.adapter import base_of, is_adapter
from zhupi.progress import Progress, silent
from zhupi.settings import DeviceName, FloatPrecision, FolderName, ModelName, Settings
from zhupi.storage.atomic import replacing

_THRESHOLDS = (0.5, 0.45, 0.4, 0.35, 0.3, 0.25)
_FOLDS = 4
_NETWORKS = 8
_UNITS = 24
_STEPS = 1500
_BATCH = 200
_GIST_AXES = 8
"""Enough to tell learners' text from formal prose, and too few to know a topic."""
_MADE_UP = ErrorWeights(
    seen=5,
    sound=4,
    doubled=3,
    inserted=2,
    dropped=2,
    moved=1,
    similar_word=0,
    synonym=0,
    homophone=0,
    shape=0,
)
_MADE_UP_WEIGHT = 0.4
_SCOPE = Scope(keep_half_width=True)


class WeightedCorpus(Corpus):
    """Pairs, or correct text, to fit a scorer on."""

    weight: float = Field(default=1, gt=0)
    rows: int | None = Field(default=None, ge=1)
    """Only this many are read, from the beginning."""
    step: int = Field(default=1, ge=1)
    """Of those, one in this many is used."""
    spoilt: Share = 0
    """The share of its correct sentences that also come with a made-up error. Without any, a scorer
    learns that this kind of text is never wrong."""


class ScorerSettings(Settings):
    """The settings of the step `gec.scorer`."""

    model: ModelName
    output: str
    corpora: tuple[WeightedCorpus, ...] = Field(min_length=1)
    reported_on: Corpus | None = None
    """Its sentences and their corrections are left out, so that scores on it stay fair."""
    min_confidence: Share | None = None
    """The threshold to store. Unless given, the best by cross-validation, and the scorer is kept only if it
    then beats the model's thresholds."""
    min_right: int = Field(default=150, ge=2 * _FOLDS)
    """With fewer right candidates than this, or fewer wrong ones, no scorer is fitted."""
    inherit: bool = True
    """Give an adapter its base's scorer, if that beats the thresholds and any new one. It is compared with
    the thresholds on all of `corpora`, even those in `reported_on`."""
    rounds: Rounds = 3
    tables: FolderName | None = None
    device: DeviceName = "auto"
    precision: FloatPrecision = "auto"


class _Judged(NamedTuple):
    """A sentence's candidates, with their features and whether each is right."""

    sentence: Sentence
    candidates: list[Candidate]
    features: list[Features]
    are_right: list[bool]
    weight: float

    @property
    def gists(self) -> list[NDArray]:
        return [each.gist for each in self.candidates]


class _Choice(NamedTuple):
    """A scorer with its settings, and the words for it."""

    scorer: Scorer
    scored: Scored
    name: str


def add_scorer(settings: ScorerSettings, progress: Progress = silent) -> str:
    """Copies a model to `settings.output`, with a new scorer or its base's. Returns what was done.

    Raises:
        ZhupiError: If the model or a corpus cannot be read.
    """
    folder = locate(settings.model)
    description = read_description(folder)
    predictor = cache(partial(load_predictor, settings.model, settings.device, settings.precision))
    annotator = cache(lambda: Annotator(find_tables(settings.tables)))
    inherited = _of_base(folder) if settings.inherit else None

    @cache
    def benchmark(rows: tuple[Example, ...]) -> Benchmark:
        return Benchmark(rows, settings.corpora[0].path, annotator())

    @cache
    def score(rows: tuple[Example, ...], inherits: bool) -> float:
        mend = partial(tagged_groups, predictor(), description.decoding)
        if inherits and inherited:
            mend = partial(scored_groups, predictor().evidence, inherited.scorer, inherited.scored.decoding)
        results = correct_with(benchmark(rows).sources, mend, scope=_SCOPE)
        return benchmark(rows).score([result.corrected for result in results]).counts.f(0.5)

    inherits = False
    if inherited:
        everything = tuple(_examples(settings.model_copy(update={"reported_on": None})))
        inherits = score(everything, True) > score(everything, False)
    choice = inherited if inherits else None
    examples = _examples(settings)
    outcome = "too little data for a scorer"
    if sum(example.targets != (NO_ERROR,) for example in examples) >= settings.min_right // 4:
        judged = list(_judge(examples, predictor().evidence, annotator(), settings.rounds, progress))
        right = sum(sum(each.are_right) for each in judged)
        wrong = sum(len(each.are_right) for each in judged) - right
        if min(right, wrong) >= settings.min_right:
            name = f"a scorer of {right:,} right and {wrong:,} wrong candidates"
            outcome = f"{name} did no better than the thresholds"
            least = settings.min_confidence
            if least is None:
                rows = tuple(examples)
                least = _best_threshold(judged, benchmark(rows), to_beat=score(rows, inherits))
            if least is not None:
                choice = _Choice(_fit(judged), Scored(rounds=settings.rounds, min_confidence=least), name)
    with replacing(Path(settings.output)) as scratch:
        shutil.copytree(folder, scratch, copy_function=shutil.copyfile)
        if choice:
            outcome = f"{choice.name}, from a confidence of {choice.scored.min_confidence}"
            choice.scorer.write(scratch)
            description.model_copy(update={"scored": choice.scored}).write(scratch)
            with (scratch / "README.md").open("a", encoding="utf-8") as card:
                card.write(f"\nIts edits are chosen by {outcome}.\n")
    return outcome


def _of_base(folder: Path) -> _Choice | None:
    """The scorer of an adapter's base, if that has one."""
    base = locate(base_of(folder)) if is_adapter(folder) else None
    if not base or not (base / SCORER).exists():
        return None
    scored = read_description(base).scored
    return _Choice(Scorer.read(base), scored, "its base's scorer") if scored else None


def _examples(settings: ScorerSettings) -> dict[Example, float]:
    """Each example with its weight. A text that occurs twice counts once."""
    reported = settings.reported_on.read() if settings.reported_on else ()
    seen = {text for example in reported for text in (example.source, *example.targets)}
    examples = {}
    to_spoil = []
    random = Random(0)
    for corpus in settings.corpora:
        for example in islice(corpus.read(), 0, corpus.rows, corpus.step):
            if example.source not in seen:
                seen.add(example.source)
                examples[Example(example.source, tuple(example.targets) or (NO_ERROR,))] = corpus.weight
                if not example.targets and len(example.source) <= WINDOW and random.random() < corpus.spoilt:
                    to_spoil.append(example.source)
    if to_spoil:
        pairs = [Pair(each.source, each.targets[0]) for each in examples if each.targets != (NO_ERROR,)]
        noise = Noise(learn_mistakes(pairs), _MADE_UP, random)
        for text in to_spoil:
            cut = cut_sentence(text, text)
            wrong = "".join(cut.tokens(noise.in_proportion(cut.target, cut.cuts, 1)))
            if wrong not in seen:
                seen.add(wrong)
                examples[Example(wrong, (text,))] = _MADE_UP_WEIGHT
    return examples


def _judge(
    examples: dict[Example, float], read: Read, annotator: Annotator, rounds: int, progress: Progress
) -> Iterator[_Judged]:
    by_text = {example.source: example for example in examples}
    sentences: list[Sentence] = []

    def note(given: Sequence[Sentence], _: bool) -> list[list[Group]]:
        # A row with line breaks is read in parts, which have no references of their own.
        sentences.extend(sentence for sentence in given if sentence.row.text in by_text)
        return [[] for _ in given]

    correct_with(list(by_text), note, scope=_SCOPE)
    done = 0
    for batch in batched(sentences, 256):
        progress("Finding candidates", done, len(sentences))
        for sentence, found in zip(batch, find_candidates(batch, read, rounds), strict=True):
            if found:
                example = by_text[sentence.row.text]
                features = [features_of(each, found, sentence.plain) for each in found]
                are_right = _are_right(found, sentence, example, annotator)
                yield _Judged(sentence, found, features, are_right, examples[example])
        done += len(batch)
    progress("Finding candidates", done, done)


def _are_right(
    found: list[Candidate], sentence: Sentence, example: Example, annotator: Annotator
) -> list[bool]:
    """A candidate is right if ChERRANT would find its edits in any reference."""
    annotations = annotator.annotate(example.source, example.targets).annotations.values()
    wanted = {edit for annotation in annotations for edit in annotation.edits}
    texts = [_corrected(example.source, [(sentence, [each.group])]) for each in found]
    made = annotator.annotate(example.source, texts).annotations.values()
    return [any(map(wanted.issuperset, annotation.alignments)) for annotation in made]


def _corrected(text: str, sentences: Sequence[tuple[Sentence, Sequence[Group]]]) -> str:
    changes = [change for sentence, groups in sentences for change in placed(groups, sentence)]
    return apply_edits(text, [as_edit(change, text) for change in changes])


def _best_threshold(judged: list[_Judged], benchmark: Benchmark, to_beat: float) -> float | None:
    """The threshold with the best F0.5 on rows that a scorer has not seen, if that is over `to_beat`."""
    folds = [zlib.crc32(each.sentence.row.text.encode()) % _FOLDS for each in judged]
    scorers = [
        _fit([each for each, fold in zip(judged, folds, strict=True) if fold != left_out])
        for left_out in range(_FOLDS)
    ]
    probabilities = [
        scorers[fold](each.features, each.gists) for each, fold in zip(judged, folds, strict=True)
    ]

    def score(least: float) -> float:
        rows: dict[str, list[tuple[Sentence, list[Group]]]] = {text: [] for text in benchmark.sources}
        for each, own in zip(judged, probabilities, strict=True):
            groups = [taken.group for taken in chosen(each.sentence.plain, each.candidates, own, least)]
            rows[each.sentence.row.text].append((each.sentence, groups))
        return benchmark.score([_corrected(text, own) for text, own in rows.items()]).counts.f(0.5)

    best, least = max((score(least), least) for least in _THRESHOLDS)
    return least if best > to_beat else None


def _fit(judged: Sequence[_Judged]) -> Scorer:
    """Several small networks are fitted, and the mean of their logits is stored as one wide network."""
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    names = list(judged[0].features[0])
    gists = np.array([gist for each in judged for gist in each.gists])
    axes = PCA(_GIST_AXES, random_state=0).fit(gists).components_.T
    inputs = inputs_of([row for each in judged for row in each.features], names, gists @ axes)
    labels = [is_right for each in judged for is_right in each.are_right]
    weights = np.array([each.weight for each in judged for _ in each.are_right])
    means = inputs.mean(0)
    # A rare feature is not blown up to the size of a common one.
    scales = inputs.std(0) + 0.1
    batch = min(_BATCH, len(labels))
    options = {"alpha": 0.3, "learning_rate_init": 0.003, "max_iter": -(-_STEPS * batch // len(labels))}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier((_UNITS,), batch_size=batch, random_state=seed, **options).fit(
                (inputs - means) / scales, labels, sample_weight=weights / weights.mean()
            )
            for seed in range(_NETWORKS)
        ]
    hidden_weights = np.hstack([network.coefs_[0] for network in networks]) / scales[:, None]
    return Scorer(
        names,
        axes,
        hidden_weights,
        np.hstack([network.intercepts_[0] for network in networks]) - means @ hidden_weights,
        np.vstack([network.coefs_[1] for network in networks])[:, 0] / _NETWORKS,
        float(np.mean([network.intercepts_[1] for network in networks])),
    )
