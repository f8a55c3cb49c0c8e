"""Comparing a COMET with the published COMET-BART, on the queries whose COMET-BART outputs are public."""

from itertools import islice
from statistics import fmean
from typing import Any

from pydantic import Field

from zhupi import __version__
from zhupi.abduction.atomic import read_atomic
from zhupi.abduction.facts import CometSettings, load_comet
from zhupi.abduction.prompts import RELATIONS
from zhupi.abduction.scoring.metrics import rouge_scores
from zhupi.abduction.sentences import bare
from zhupi.errors import InputError
from zhupi.formats.rows import batched
from zhupi.progress import Progress, silent
from zhupi.settings import PathName


class TailScoring(CometSettings):
    """The settings of `comet.score`."""

    ref: PathName
    """JSON Lines with `head`, `relation`, `tails`, and the other model's `generations`."""
    output: str
    first: int = Field(default=500, ge=1)


def score_tails(settings: TailScoring, progress: Progress = silent) -> dict[str, Any]:
    """Return the ROUGE-L of each model's likeliest tails, and their ratio.

    `none` is left out of the references and of both models' answers. Raises `InputError` if no query has
    another tail.
    """
    answered = (
        q._replace(tails=_real(q.tails)) for q in read_atomic(settings.ref) if q.relation in RELATIONS
    )
    queries = list(islice((query for query in answered if query.tails), settings.first))
    if not queries:
        raise InputError(f"{settings.ref}: has no query in COGEN's relations with a tail other than `none`")
    comet = load_comet(settings.comet, settings.device, settings.prompt(), settings.facts_per_relation)
    ours: list[list[str]] = []
    for batch in batched(queries, 128):
        progress("Generating", len(ours), len(queries))
        ours += comet([(query.head, query.relation) for query in batch])
    references = [query.tails for query in queries]
    own, other = (
        fmean(rouge_scores([next(iter(tails), "") for tails in system], references, ["rougeL"])[0])
        for system in (ours, [_real(query.generations) for query in queries])
    )
    return {
        "rouge_l": own,
        "published_rouge_l": other,
        "ratio": own / other if other else None,
        "signature": f"queries:{len(queries)}|rouge-l:f|refs:best|none:dropped|zhupi:{__version__}",
    }


def _real(tails: Any) -> list[str]:
    return [tail for tail in tails if bare(tail) not in ("", "none")]
