"""COMET: from an event and a relation to likely tails."""

from collections.abc import Iterable, Sequence

from zhupi.abduction.model.beam_search import beam_search
from zhupi.abduction.model.shared_source import share_source
from zhupi.abduction.prompts import RELATIONS
from zhupi.abduction.sentences import bare, tidy
from zhupi.models.batching import by_length
from zhupi.models.folder import LoadedModel
from zhupi.models.memo import Memo

MAX_PROMPT_TOKENS = 512
MAX_TAIL_TOKENS = 16
_REMEMBERED = 100_000
_BATCH_BEAMS = 200
"""With more, a step's logits and its keys and values outgrow the caches of a processor."""


def comet_prompt(template: str, head: str, relation: str) -> str:
    """Return `template` filled in with the head, the relation and the relation's question."""
    question = RELATIONS[relation].question if relation in RELATIONS else relation
    return template.format(head=head, relation=relation, question=question)


def useful_tails(tails: Iterable[str], head: str) -> list[str]:
    """Return `tails` without `none`, repeats, copies of `head`, and events that keep ATOMIC's blank."""
    distinct: dict[str, str] = {}
    for tail in tails:
        if "__" not in tail:
            distinct.setdefault(bare(tail.lower().strip().removeprefix("to ")), tidy(tail).rstrip(". "))
    return [tail for key, tail in distinct.items() if key not in ("", "none", bare(head))]


class Comet:
    """A loaded COMET, which answers queries by beam search and caches its recent answers."""

    def __init__(self, loaded: LoadedModel, template: str, beams: int) -> None:
        (self._model, self._tokenizer) = loaded
        share_source(self._model)
        self._template = template
        self._beams = beams
        # COMET-BART has its relations and [GEN] as added tokens.
        self._tokenizer.split_special_tokens = False
        self._memo = Memo[str, list[str]](_REMEMBERED)

    def __call__(self, queries: Sequence[tuple[str, str]]) -> list[list[str]]:
        """Return the useful tails for each (head, relation) pair, the likeliest first."""
        prompts = [comet_prompt(self._template, *query) for query in queries]
        size = max(_BATCH_BEAMS // self._beams, 1)
        found = self._memo.get(prompts, lambda new: by_length(new, self._generate, self._model.device, size))
        return [useful_tails(tails, head) for tails, (head, _) in zip(found, queries, strict=True)]

    def _generate(self, prompts: list[str]) -> list[list[str]]:
        encoded = self._tokenizer(
            prompts, padding=True, truncation=True, max_length=MAX_PROMPT_TOKENS, return_tensors="pt"
        )
        found = beam_search(self._model, encoded, self._beams, MAX_TAIL_TOKENS, early_stopping=True)
        return [
            self._tokenizer.batch_decode([beam.tokens for beam in own], skip_special_tokens=True)
            for own in found
        ]
