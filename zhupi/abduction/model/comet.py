"""COMET: from an event and a relation to likely tails."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence

import torch

from zhupi.abduction.model.batching import by_length
from zhupi.abduction.model.folder import Loaded
from zhupi.abduction.relations import RELATIONS
from zhupi.abduction.sentences import bare, tidy
from zhupi.training.pretrained import quietly

MAX_PROMPT_TOKENS = 512
_MAX_TAIL_TOKENS = 16
_REMEMBERED = 100_000


def comet_prompt(template: str, head: str, relation: str) -> str:
    question = RELATIONS[relation].question if relation in RELATIONS else relation
    return template.format(head=head, relation=relation, question=question)


def useful_tails(tails: Iterable[str], head: str) -> list[str]:
    """Without `none`, repeats, copies of the head, and events that keep ATOMIC's blank."""
    distinct: dict[str, str] = {}
    for tail in tails:
        if "__" not in tail:
            distinct.setdefault(bare(tail.lower().strip().removeprefix("to ")), tidy(tail).rstrip(". "))
    return [tail for key, tail in distinct.items() if key not in ("", "none", bare(head))]


class Comet:
    def __init__(self, loaded: Loaded, template: str, beams: int) -> None:
        (self._model, self._tokenizer), self._template, self._beams = loaded, template, beams
        # COMET-BART has its relations and [GEN] as added tokens.
        self._tokenizer.split_special_tokens = False
        self._known: OrderedDict[str, list[str]] = OrderedDict()

    def __call__(self, queries: Sequence[tuple[str, str]]) -> list[list[str]]:
        """Each head and relation's useful tails, the likeliest first. A recent query is not run again."""
        prompts = [comet_prompt(self._template, *query) for query in queries]
        new = [prompt for prompt in prompts if prompt not in self._known]
        self._known.update(zip(new, by_length(new, self._generate, self._model.device, 32), strict=True))
        tails = [useful_tails(self._known[p], head) for p, (head, _) in zip(prompts, queries, strict=True)]
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return tails

    def _generate(self, prompts: list[str]) -> list[list[str]]:
        encoded = self._tokenizer(
            prompts, padding=True, truncation=True, max_length=MAX_PROMPT_TOKENS, return_tensors="pt"
        ).to(self._model.device)
        with torch.inference_mode(), quietly():
            generated = self._model.generate(
                input_ids=encoded.input_ids,
                attention_mask=encoded.attention_mask,
                num_beams=self._beams,
                num_return_sequences=self._beams,
                max_new_tokens=_MAX_TAIL_TOKENS,
                do_sample=False,
                early_stopping=True,
            )
        tails = self._tokenizer.batch_decode(generated, skip_special_tokens=True)
        return [tails[start : start + self._beams] for start in range(0, len(tails), self._beams)]
