"""Times rating every word against a bare pass of the rater's encoder, cut to the layers that it uses.

python benchmarks/rating.py MuCGEC_dev.txt
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from timing import in_turns, parser_for, sources_of
from transformers import AutoModel, AutoTokenizer

from zhupi import ComplexityRater
from zhupi.complexity.folder import RaterDescription
from zhupi.formats.rows import batched
from zhupi.gec.tokens import split_sentences, tokenize
from zhupi.models.devices import batches_for, freeze
from zhupi.models.hub import STARTER, fetch, locate
from zhupi.models.pretrained import quietly


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="Lines of id, TAB, sentence.")
    description, cpu = RaterDescription.read(locate(STARTER, "complexity")), torch.device("cpu")
    with quietly():
        tokenizer = AutoTokenizer.from_pretrained(folder := fetch(description.encoder))
        model = AutoModel.from_pretrained(
            folder, num_hidden_layers=description.layer, add_pooling_layer=False
        )
    freeze(model, cpu)

    @torch.inference_mode()
    def encode(batch: Sequence[str]) -> list[int]:
        return [len(model(**tokenizer(list(batch), padding=True, return_tensors="pt")).last_hidden_state)]

    def bare(texts: Sequence[str]) -> list[int]:
        sentences = [t[s[0].start : s[-1].end] for t in texts for s in split_sentences(t, tokenize(t))]
        return list(batches_for(cpu, model.config.hidden_size).map(encode, sorted(sentences, key=len)))

    texts = sources_of(parser.parse_args().corpus)
    sides: dict[str, Any] = {"rating": ComplexityRater.load(device="cpu").rate_batch, "encoder": bare}
    rating, encoder = in_turns(sides, [["这只是热身。", "佢哋唔喺度。"], *batched(texts, 256)]).values()
    words = sum(len(result.words) for result in rating.results)
    print(f"{words:,} words: rating {rating.seconds:.1f} s, the encoder {encoder.seconds:.1f} s")
    print(f"Rating takes {rating.seconds / encoder.seconds:.2f} times as long.")


if __name__ == "__main__":
    main()
