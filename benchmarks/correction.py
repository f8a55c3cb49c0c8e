"""Times correction with the starter model, on the CPU.

python benchmarks/correction.py throughput MuCGEC_dev.txt   # also against pycorrector, if it is installed
python benchmarks/correction.py encoder MuCGEC_dev.txt
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from timing import in_turns, parser_for, sources_of

from zhupi import Correction, Corrector
from zhupi.formats.rows import batched
from zhupi.gec.correct.choosing import scored_groups
from zhupi.gec.correct.decode import correct_with
from zhupi.gec.correct.evidence import Evidence
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.scorer import Scorer
from zhupi.gec.model.choices import Choices, Tags
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.model.folder import load_tagger
from zhupi.gec.model.predictor import Predictor
from zhupi.gec.model.runtime import load_network
from zhupi.gec.train.evaluation import DevSet, DevSettings
from zhupi.models.batching import TokenBatches
from zhupi.models.devices import freeze
from zhupi.models.hub import STARTER, fetch

_ENCODER = "google-bert/bert-base-chinese"
_EXACT = "zhupi, `--precision fp32`"
_WARM_UP = ["这只是热身。", "它不算在时间里面，结果也不会被记下来。"]
_USUAL_BATCH, _PORTION = 128, 256


class PlainNetwork:
    """Eager PyTorch in fp32. It pads a batch to its longest sentence."""

    batches = TokenBatches(sys.maxsize)

    def __init__(self) -> None:
        self._tagger, self.vocabulary = load_tagger(locate(STARTER))
        self.written = self._tagger.label_head.written

    @torch.inference_mode()
    def __call__(self, sentences: Sequence[tuple[str, ...]], keep_bias: float) -> Tags[Any]:
        ids, mask, tagged = map(torch.from_numpy, self.vocabulary.encode(sentences, self._tagger.shape))
        choices, errors, gists = self._tagger.choose(ids, mask, tagged, keep_bias)
        return Tags(Choices(*(tensor.numpy() for tensor in choices)), errors.numpy(), gists.numpy())


def usual_loop() -> Callable[[Sequence[str]], list[Correction]]:
    network, folder = PlainNetwork(), locate(STARTER)

    def read(sentences: Sequence[tuple[str, ...]]) -> list[Evidence]:
        return [
            each for batch in batched(sentences, _USUAL_BATCH) for each in Predictor(network).evidence(batch)
        ]

    mend = partial(scored_groups, read, Scorer.read(folder), read_description(folder).decoding_for(False))
    return lambda texts: correct_with(texts, mend)


def throughput(corpus: Path, tables: str | None, rows: int | None) -> None:
    """F0.5 is given only for the whole corpus."""
    sides: dict[str, Any] = {
        "zhupi": Corrector.load(device="cpu").correct_batch,
        "zhupi, `--rounds 1`": Corrector.load(device="cpu", rounds=1).correct_batch,
        _EXACT: Corrector.load(device="cpu", precision="fp32").correct_batch,
        "The usual loop": usual_loop(),
    }
    if find_spec("pycorrector"):
        from pycorrector import MacBertCorrector

        sides["pycorrector"] = MacBertCorrector(str(fetch(_ENCODER))).correct_batch
    dev = DevSet(DevSettings(path=str(corpus), format="mucgec", tables=tables))
    timings = in_turns(sides, [_WARM_UP, *batched(dev.sources[:rows], _PORTION)])
    others = [name for name in sides if not name.startswith("zhupi")]
    print(f"| | Rows a second | {' | '.join(f'Against {name.lower()}' for name in others)} |")
    print("|---" * (2 + len(others)) + "|")
    for name, side in timings.items():
        ratios = (
            "" if name in others else f"{timings[other].seconds / side.seconds:.2f}" for other in others
        )
        print(f"| {name} | {len(side.results) / side.seconds:.1f} | {' | '.join(ratios)} |")
    for name, side in timings.items():
        if name != "pycorrector" and len(side.results) == len(dev.sources):
            print(f"{name}: F0.5 {100 * dev.score([each.corrected for each in side.results])['f05']:.2f}")
    pairs = zip(timings[_EXACT].results, timings["The usual loop"].results, strict=True)
    if differing := sum(not _same(*pair) for pair in pairs):
        sys.exit(f"The edits of {differing} rows differ from the usual loop's.")
    print("In fp32, the edits equal the usual loop's.")


def _same(one: Correction, other: Correction) -> bool:
    spans = [[(edit.start, edit.end, edit.replacement) for edit in each.edits] for each in (one, other)]
    gaps = (abs(a.confidence - b.confidence) for a, b in zip(one.edits, other.edits, strict=True))
    return spans[0] == spans[1] and max(gaps, default=0) <= 0.001


def encoder(corpus: Path, limit: int | None) -> None:
    """The whole tagger's time, against that of its encoder's matrix products alone, on as many tokens."""
    network, layers = (
        load_network(STARTER, "cpu", "fp32"),
        load_tagger(locate(STARTER)).tagger.encoder.encoder,
    )
    linears = [module for module in layers.modules() if isinstance(module, torch.nn.Linear)]
    matrices = [linear.weight.detach() for linear in linears]
    freeze(layers, torch.device("cpu"))
    sentences = [
        draft.state
        for text in sources_of(corpus)[:limit]
        for sentence in Reading(text, ProtectedTerms(())).sentences()
        for draft in sentence.drafts()
    ]
    batches = list(network.batches.map(lambda batch: [batch], sorted(sentences, key=len)))[::2]
    rows = {width: torch.randn(2 * network.batches.budget, width) for width in {m.shape[1] for m in matrices}}

    def tokens(batch: Sequence[tuple[str, ...]]) -> int:
        return sum(len(sentence) + 2 for sentence in batch)

    sides: dict[str, Any] = {
        "Tagger": lambda batch: [network(batch, 0)],
        "MKL": lambda batch: [len(rows[m.shape[1]][: tokens(batch)] @ m.T) for m in matrices],
        "oneDNN": lambda batch: [len(each(rows[each.in_features][: tokens(batch)])) for each in linears],
    }
    timings = in_turns(sides, [batches[0], *batches])
    operations = 2 * sum(map(tokens, batches)) * sum(matrix.numel() for matrix in matrices)
    rates = {name: operations / side.seconds / 1e9 for name, side in timings.items()}
    print(*(f"{name}: {rate:.0f} GFLOP/s" for name, rate in rates.items()), sep="\n")
    print(f"The tagger runs at {rates['Tagger'] / max(rates['MKL'], rates['oneDNN']):.0%} of the faster.")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("part", choices=["throughput", "encoder"])
    parser.add_argument("corpus", type=Path, nargs="?", default="MuCGEC_dev.txt")
    parser.add_argument("--tables", help="The folder of the scorer's tables.")
    parser.add_argument("--rows", type=int, help="Use only the first rows.")
    options = parser.parse_args()
    if options.part == "throughput":
        throughput(options.corpus, options.tables, options.rows)
    else:
        encoder(options.corpus, options.rows)


if __name__ == "__main__":
    main()
