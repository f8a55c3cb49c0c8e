"""Times the paper's chain against a loop over the same models, one story and one relation at a time.

python benchmarks/explaining.py dev_cleanup.json
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any

import torch
from sentence_transformers import CrossEncoder
from timing import in_turns, parser_for

from zhupi import Candidate, Explainer, Explanation
from zhupi.abduction.art import read_stories
from zhupi.abduction.explainer import PAPERS_NLI, ExplainerSettings
from zhupi.abduction.model import comet, generator
from zhupi.abduction.model.description import CometDescription, GeneratorDescription
from zhupi.abduction.prompts import generator_prompt
from zhupi.abduction.records import Story
from zhupi.formats.rows import batched
from zhupi.models.folder import LoadedModel, load
from zhupi.models.hub import STARTER, fetch
from zhupi.models.pretrained import find_label


@torch.inference_mode()
def search(loaded: LoadedModel, prompt: str, beams: int, **options: Any) -> list[Candidate]:
    model, tokenizer = loaded
    encoded = tokenizer(prompt, return_tensors="pt")
    found = model.generate(
        **encoded,
        num_beams=beams,
        num_return_sequences=beams,
        pad_token_id=tokenizer.pad_token_id,
        return_dict_in_generate=True,
        output_scores=True,
        **options,
    )
    new = found.sequences[:, 0 if model.config.is_encoder_decoder else encoded.input_ids.shape[1] :]
    return list(
        map(Candidate, tokenizer.batch_decode(new, skip_special_tokens=True), found.sequences_scores.tolist())
    )


class PlainLoop:
    """The chain's own rules, over transformers and sentence-transformers as their manuals use them."""

    def __init__(self, settings: ExplainerSettings) -> None:
        self._settings, self._prompt = settings, settings.prompt()
        self._comet = load(settings.comet, CometDescription)
        self._generator = load(settings.model, GeneratorDescription)
        self._selector, self._nli = (
            CrossEncoder(str(fetch(name)), device="cpu", activation_fn=torch.nn.Identity())
            for name in (settings.selector, PAPERS_NLI)
        )
        stages: Any = settings.chain().stages
        models = self._facts, self._similarities, self, self._verdicts
        self._facts_of, self._select, *self._rest = (
            stage.over(m) for stage, m in zip(stages, models, strict=True)
        )

    def explain(self, stories: Sequence[tuple[str, str]]) -> list[Explanation]:
        results = []
        for observations in stories:
            (story,) = self._facts_of([Story(*observations)])
            groups = groupby(story.facts, key=lambda fact: fact.relation)
            kept = [
                self._select([Story(*observations, facts=list(facts))])[0].facts[0] for _, facts in groups
            ]
            generate, conclude = self._rest
            results += conclude(generate([Story(*observations, facts=kept)]))
        return results

    def fits(self, story: Story) -> bool:
        return True

    def __call__(self, stories: Sequence[Story], beams: int) -> list[list[Candidate]]:
        prompts = map(generator_prompt, stories)
        return [search(self._generator, p, beams, max_new_tokens=generator.MAX_NEW_TOKENS) for p in prompts]

    def _facts(self, queries: Sequence[tuple[str, str]]) -> list[list[str]]:
        tails: Callable[[str], list[Candidate]] = partial(
            search,
            self._comet,
            beams=self._settings.facts_per_relation,
            max_new_tokens=comet.MAX_TAIL_TOKENS,
            early_stopping=True,
        )
        return [
            comet.useful_tails(
                (tail.text for tail in tails(comet.comet_prompt(self._prompt, *query))), query[0]
            )
            for query in queries
        ]

    def _similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._selector.predict(pairs).tolist()

    def _verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[bool, float]]:
        label = find_label(self._nli.config, "contradict")
        return [(row.argmax() == label, row[label]) for row in self._nli.predict(pairs, apply_softmax=True)]


def _outputs(result: Explanation) -> Any:
    return (
        result.hypothesis,
        result.facts,
        [(candidate.text, candidate.kept) for candidate in result.candidates],
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", help="Stories, as for `zhupi explain`.")
    parser.add_argument("--stories", type=int, default=48)
    options = parser.parse_args()
    stories = [(story.obs1, story.obs2) for story in islice(read_stories(options.corpus), options.stories)]
    sides = {
        "zhupi": Explainer.load(STARTER, device="cpu", paper=True).explain_batch,
        "The loop": PlainLoop(ExplainerSettings(model=STARTER, paper=True)).explain,
    }
    own, loop = in_turns(sides, [[("It rained.", "We stayed dry.")], *batched(stories, 16)]).values()
    print(
        f"Seconds a story: zhupi {own.seconds / len(stories):.2f}, the loop {loop.seconds / len(stories):.2f}"
    )
    print(f"zhupi is {loop.seconds / own.seconds:.2f} times as fast.")
    if differing := sum(_outputs(a) != _outputs(b) for a, b in zip(own.results, loop.results, strict=True)):
        sys.exit(f"The outputs differ for {differing} stories.")
    print("The facts, the candidates and the verdicts are equal.")


if __name__ == "__main__":
    main()
