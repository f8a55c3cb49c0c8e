"""Metrics of generated text, each from its usual library, on all references, on a scale of 100."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import zip_longest
from statistics import fmean
from typing import Literal, NamedTuple

from zhupi.errors import ModelError, ZhupiError, first_line
from zhupi.models.hub import fetch

References = Sequence[Sequence[str]]
MetricName = Literal["bleu", "ter", "meteor", "rouge", "bertscore", "bleurt", "plausibility"]
BERTSCORE_MODEL = "FacebookAI/roberta-large"


class Result(NamedTuple):
    """A metric's values by name, and the signature that says how they were computed."""

    values: dict[str, float]
    signature: str


Metric = Callable[[Sequence[str], References], Result]


@dataclass(frozen=True)
class MetricModels:
    """The models that BERTScore and BLEURT use."""

    bertscore: str = BERTSCORE_MODEL
    bertscore_layer: int | None = None
    bleurt: str | None = None


def load_metric(name: str, models: MetricModels) -> Metric:
    """Return the metric `name` as a function. Raises `ZhupiError` if its model or data is not available."""
    if name == "meteor":
        return _load_meteor()
    if name == "bertscore":
        return _load_bertscore(models.bertscore, models.bertscore_layer)
    if name == "bleurt":
        return _load_bleurt(models.bleurt)
    return {"bleu": _bleu, "ter": _ter, "rouge": _rouge}[name]


def _bleu(hypotheses: Sequence[str], references: References) -> Result:
    from sacrebleu.metrics import BLEU

    metric = BLEU(lowercase=True, force=True)
    score = metric.corpus_score(hypotheses, list(zip_longest(*references))).score
    return Result({"bleu": score}, str(metric.get_signature()))


def _ter(hypotheses: Sequence[str], references: References) -> Result:
    from sacrebleu.metrics import TER

    metric = TER()
    score = metric.corpus_score(hypotheses, list(zip_longest(*references))).score
    return Result({"ter": score}, str(metric.get_signature()))


def rouge_scores(
    hypotheses: Sequence[str], references: References, kinds: Sequence[str]
) -> list[list[float]]:
    """Return, for each of the `kinds` of ROUGE, each row's best F-score over its references."""
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # Left to choose its tokenizer, it logs a line through the root logger.
    scorer = RougeScorer(kinds, tokenizer=DefaultTokenizer())
    rows = [scorer.score_multi(texts, text) for text, texts in zip(hypotheses, references, strict=True)]
    return [[100 * row[kind].fmeasure for row in rows] for kind in kinds]


def _rouge(hypotheses: Sequence[str], references: References) -> Result:
    means = map(fmean, rouge_scores(hypotheses, references, ["rouge1", "rouge2", "rougeL"]))
    values = dict(zip(("rouge_1", "rouge_2", "rouge_l"), means, strict=True))
    return Result(values, f"f|refs:best|stem:no|version:{version('rouge-score')}")


def _load_meteor() -> Metric:
    from nltk.corpus import wordnet
    from nltk.translate.meteor_score import meteor_score
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    try:
        edition = wordnet.get_version()
    except LookupError:
        raise ModelError("it needs WordNet; run `python -m nltk.downloader wordnet omw-1.4`") from None
    tokenize = Tokenizer13a()

    def meteor(hypotheses: Sequence[str], references: References) -> Result:
        scores = (
            meteor_score([tokenize(reference).split() for reference in texts], tokenize(text).split())
            for text, texts in zip(hypotheses, references, strict=True)
        )
        signature = f"refs:best|tok:13a|wordnet:{edition}|nltk:{version('nltk')}"
        return Result({"meteor": 100 * fmean(scores)}, signature)

    return meteor


def _load_bertscore(model: str, layer: int | None) -> Metric:
    folder = fetch(model)

    from bert_score import BERTScorer
    from bert_score.utils import model2layers
    from transformers import AutoTokenizer

    from zhupi.models.devices import pick_device
    from zhupi.models.pretrained import loading

    if not (layer := layer or model2layers.get(model) or model2layers.get(model.rpartition("/")[2])):
        raise ModelError(f"BERTScore has no tuned layer for {model}; give --bertscore-layer")
    with loading(folder, "BERTScore model"):
        # For a name that begins with `scibert`, the library would run a download of its own.
        path = str(folder) if folder.is_absolute() else f"./{folder}"
        scorer = BERTScorer(path, num_layers=layer, device=str(pick_device("auto")))
        # The library asks for the leading space in each call, which transformers 5 ignores.
        scorer._tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        scorer._tokenizer.model_max_length = min(scorer._tokenizer.model_max_length, 512)

    def bertscore(hypotheses: Sequence[str], references: References) -> Result:
        # An empty prediction scores 0, as the library intends; its own code for that case fails.
        pairs = [
            (text, list(texts)) for text, texts in zip(hypotheses, references, strict=True) if text.strip()
        ]
        with warnings.catch_warnings(action="ignore"):
            total = scorer.score(*map(list, zip(*pairs, strict=True)))[2].sum().item() if pairs else 0.0
        signature = f"f|refs:best|model:{model}|layer:{layer}|idf:no|version:{version('bert-score')}"
        return Result({"bertscore": 100 * total / len(hypotheses)}, signature)

    return bertscore


def _load_bleurt(checkpoint: str | None) -> Metric:
    remedy = "install github.com/google-research/bleurt, and give one of its checkpoints with --bleurt"
    if checkpoint is None:
        raise ModelError(f"it needs a checkpoint; {remedy}")
    try:
        from bleurt.score import BleurtScorer

        scorer = BleurtScorer(checkpoint)
    except ImportError:
        raise ModelError(f"its library is not installed; {remedy}") from None
    except Exception as error:  # It asserts, and TensorFlow has errors of its own.
        raise ZhupiError(f"{checkpoint} cannot be loaded ({first_line(error)})") from None

    def bleurt(hypotheses: Sequence[str], references: References) -> Result:
        candidates = [text for text, texts in zip(hypotheses, references, strict=True) for _ in texts]
        scores = iter(
            scorer.score(references=[r for texts in references for r in texts], candidates=candidates)
        )
        best = [max(next(scores) for _ in texts) for texts in references]
        return Result({"bleurt": fmean(best)}, f"refs:best|checkpoint:{checkpoint}")

    return bleurt
