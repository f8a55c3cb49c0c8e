"""Measures correction by models that rewrite sentences, on the CPU. Times are the process's CPU time.

python benchmarks/rewriting.py drafts MuCGEC_dev.txt --rows 4    # against plain greedy decoding
python benchmarks/rewriting.py masked MuCGEC_dev.txt --rows 150  # against pycorrector, once it is installed
python benchmarks/rewriting.py screen cscd_ns_test.tsv --format pairs --rows 200
"""

import argparse
import sys
import time
from collections.abc import Sequence
from typing import Any

from zhupi import Corrector
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading, Sentence
from zhupi.gec.corrector import load_predictor
from zhupi.gec.data.corpora import read_corpus
from zhupi.gec.records import NO_ERROR, Example
from zhupi.gec.rewrite.description import MaskedDescription, RewriterDescription, prompt_of
from zhupi.gec.rewrite.mending import suspected
from zhupi.models.hub import STARTER, fetch

_ENCODER = "google-bert/bert-base-chinese"


def drafts(examples: Sequence[Example], model: str) -> None:
    """Both sides take one sentence at a time, and have read the instruction beforehand."""
    from zhupi.gec.rewrite.generator import Generator
    from zhupi.models.folder import load_for_inference

    loaded = load_for_inference(model, RewriterDescription, "cpu", "mixed")
    generator = Generator(loaded, prompt_of(fetch(model), model))
    sides = {"plain": 0, "drafted": generator.step_tokens}
    seconds = dict.fromkeys(sides, 0.0)
    generator(["好。"])
    for example in examples:
        texts = set()
        for name, step_tokens in sides.items():
            generator.step_tokens = step_tokens
            started = time.process_time()
            texts.add(generator([example.source])[0].text)
            seconds[name] += time.process_time() - started
        if len(texts) > 1:
            sys.exit(f"The answers differ: {texts}")
        print(f"So far {seconds['plain']:.1f} s plain, and {seconds['drafted']:.1f} s drafted", flush=True)
    print(f"The same text, {seconds['plain'] / seconds['drafted']:.2f} times as fast")


def masked(examples: Sequence[Example], model: str) -> None:
    """Compares the replaced characters, in the sentences that have a known token for each character.

    pycorrector leaves other sentences alone. It also counts on a model to copy [CLS] and [SEP], as a tuned
    one does, and else shifts the text by a character. So its copy of the model is made to.
    """
    from pycorrector import MacBertCorrector

    from zhupi.gec.rewrite.masked import MaskedModel
    from zhupi.models.folder import load_for_inference

    def copy_markers(module: Any, arguments: Any, inputs: Any, output: Any) -> None:
        for at in (0, -1):
            output.logits[0, at, inputs["input_ids"][0, at]] = 1e4

    other = MacBertCorrector(str(fetch(model)))
    other.model.register_forward_hook(copy_markers, with_kwargs=True)
    texts = [example.source[each.start : each.end] for example in examples for each in _sentences(example)]
    texts = [text for text in texts if other.tokenizer.tokenize(text) == list(text) and len(text) <= 126]
    theirs = _replaced(texts, [other.correct(text)["target"] for text in texts])
    answers = MaskedModel(load_for_inference(model, MaskedDescription, "cpu"))(texts)
    chosen = _replaced(texts, [answer.text for answer in answers])
    proposed = {(row, at, char) for row, at, char in chosen if answers[row].probabilities[at] >= 0.7}
    results = Corrector.load(model, device="cpu", keep_half_width=True).correct_batch(texts)
    made = _replaced(texts, [result.corrected for result in results])
    print(f"{len(texts)} sentences, in which pycorrector replaces {len(theirs)} characters")
    for name, ours in (("Before", proposed), ("After", made)):
        print(f"{name} the guards, zhupi replaces {len(ours)}, and {len(ours & theirs)} are the same")
    for row, at, char in sorted(made ^ theirs):
        side = "zhupi" if (row, at, char) in made else "pycorrector"
        print(f"Only {side}: sentence {row}, {texts[row][max(at - 3, 0) : at]}[{texts[row][at]}→{char}]")


def screen(examples: Sequence[Example], model: str) -> None:
    """A wrong row is lost if none of its sentences is passed on."""
    starter = load_predictor(STARTER, "cpu")
    passed = [suspected(starter, _sentences(example)) for example in examples]
    flat = [is_suspect for own in passed for is_suspect in own]
    print(f"{1 - sum(flat) / len(flat):.1%} of {len(flat)} sentences are skipped")
    wrong = [
        own
        for example, own in zip(examples, passed, strict=True)
        if example.targets and {example.source, NO_ERROR}.isdisjoint(example.targets)
    ]
    if wrong:
        print(f"{sum(not any(own) for own in wrong) / len(wrong):.1%} of {len(wrong)} wrong rows are lost")


def _sentences(example: Example) -> list[Sentence]:
    return Reading(example.source, ProtectedTerms(())).sentences()


def _replaced(texts: Sequence[str], corrected: Sequence[str]) -> set[tuple[int, int, str]]:
    return {
        (row, at, new)
        for row, pair in enumerate(zip(texts, corrected, strict=True))
        for at, (old, new) in enumerate(zip(*pair, strict=False))
        if old != new
    }


def main() -> None:
    measures = {"drafts": drafts, "masked": masked, "screen": screen}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus")
    parser.add_argument("--format", default="mucgec")
    parser.add_argument("--rows", type=int, default=100, help="So many rows, evenly spaced.")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    examples = list(read_corpus(arguments.corpus, arguments.format))
    usual = "HuggingFaceTB/SmolLM3-3B" if arguments.measure == "drafts" else _ENCODER
    spaced = examples[:: max(len(examples) // arguments.rows, 1)][: arguments.rows]
    measures[arguments.measure](spaced, arguments.model or usual)


if __name__ == "__main__":
    main()
