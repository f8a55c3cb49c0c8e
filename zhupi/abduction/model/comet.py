"""COMET: from an event and a relation to likely tails."""

from collections.abc import Iterable, Sequence

import torch

from zhupi.abduction.model.batching import by_length
from zhupi.abduction.model.beam_caches import OWN_CACHE, TailCache
from zhupi.abduction.model.folder import Loaded
from zhupi.abduction.relations import RELATIONS
from zhupi.abduction.sentences import bare, tidy
from zhupi.memo import Memo
from zhupi.training.pretrained import quietly

MAX_PROMPT_TOKENS = 512
MAX_TAIL_TOKENS = 16
_REMEMBERED = 100_000
_CPU_BATCH = 32
_BRIEFEST_FIRST = {"xReact": 0, "oReact": 0, "xEffect": 1, "oEffect": 1, "isBefore": 3, "isAfter": 3}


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


def _lengths(query: tuple[str, str]) -> tuple[int, int]:
    """A batch lasts as long as its longest tail, which goes by the relation."""
    return _BRIEFEST_FIRST.get(query[1], 2), len(query[0])


class Comet:
    def __init__(self, loaded: Loaded, template: str, beams: int) -> None:
        (self._model, self._tokenizer), self._template, self._beams = loaded, template, beams
        # COMET-BART has its relations and [GEN] as added tokens.
        self._tokenizer.split_special_tokens = False
        self._memo = Memo[tuple[str, str], list[str]](_REMEMBERED)

    def __call__(self, queries: Sequence[tuple[str, str]]) -> list[list[str]]:
        """Each head and relation's useful tails, the likeliest first. A recent query is not run again."""
        device = self._model.device
        found = self._memo.get(
            queries, lambda new: by_length(new, self._generate, device, _CPU_BATCH, _lengths)
        )
        return [useful_tails(tails, head) for tails, (head, _) in zip(found, queries, strict=True)]

    def _generate(self, queries: list[tuple[str, str]]) -> list[list[str]]:
        prompts = [comet_prompt(self._template, *query) for query in queries]
        encoded = self._tokenizer(
            prompts, padding=True, truncation=True, max_length=MAX_PROMPT_TOKENS, return_tensors="pt"
        ).to(self._model.device)
        with torch.inference_mode(), quietly():
            generated = self._model.generate(
                input_ids=encoded.input_ids,
                attention_mask=encoded.attention_mask,
                cache=TailCache(),
                **OWN_CACHE,
                num_beams=self._beams,
                num_return_sequences=self._beams,
                max_new_tokens=MAX_TAIL_TOKENS,
                do_sample=False,
                early_stopping=True,
            )
        tails = self._tokenizer.batch_decode(generated, skip_special_tokens=True)
        return [tails[start : start + self._beams] for start in range(0, len(tails), self._beams)]
