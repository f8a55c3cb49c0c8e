"""What the jobs that reproduce the papers share: repeats with several seeds, and a trial's tiny encoder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from zhupi.errors import InputError
from zhupi.models.hub import fetch
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location

SMOKE_NOTE = "This is a smoke test. It shows that the job runs, and its figures mean nothing."


class Row(NamedTuple):
    """A line of a job's tables, with the figures in it that are averaged over seeds under `name`."""

    text: str
    name: str
    figures: Mapping[str, float | None]


Lines = Iterator[str | Row]


def write_tables(folder: str, seeds: Sequence[int], lines_of: Callable[[str, int], Lines]) -> str:
    """Run a job for each seed, write all its tables to tables.md in `folder`, and return them.

    `lines_of` takes a folder and a seed. The first seed works in `folder`, and any other in its `seed-N`.
    Raises `InputError` if a seed is given twice.
    """
    if len(set(seeds)) < len(seeds):
        raise InputError("--seeds: a seed is given twice, which would understate the spread")
    root, lines = Location(folder), list[str | Row]()
    for seed in seeds:
        lines += [f"\n## Seed {seed}\n"] if len(seeds) > 1 else []
        lines += lines_of(folder if seed == seeds[0] else str(root / f"seed-{seed}"), seed)
    if len(seeds) > 1:
        lines += [f"\n## Mean ± standard deviation over {len(seeds)} seeds", *_averaged(lines)]
    text = "\n".join(line.text if isinstance(line, Row) else line for line in lines)
    (root / "tables.md").write_bytes(f"{text}\n".encode())
    return text


def _averaged(lines: Iterable[str | Row]) -> Iterator[str]:
    tables: dict[tuple[str, ...], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in (line for line in lines if isinstance(line, Row)):
        tables[tuple(row.figures)][row.name].append(row)
    for columns, named in tables.items():
        yield from ("", f"| | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|")
        for name, rows in named.items():
            cells = (_mean_and_spread([row.figures[column] for row in rows]) for column in columns)
            yield f"| {name} | {' | '.join(cells)} |"


def _mean_and_spread(values: Sequence[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{fmean(known):.3g} ± {stdev(known):.2g}" if len(known) == len(values) else "not computed"


def tiny_encoder(like: str, folder: str) -> str:
    """Return the folder of an untrained BERT of one narrow layer, with the tokenizer of the model `like`."""
    if Location(folder).is_uri:
        raise InputError(f"{folder}: a smoke test needs a folder, and not a URI")
    path = Path(folder, "tiny-encoder").absolute()
    if not path.exists():
        from transformers import AutoTokenizer, BertConfig, BertForMaskedLM

        tokenizer = AutoTokenizer.from_pretrained(fetch(like))
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 1}
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            BertForMaskedLM(BertConfig.from_dict(sizes | {"vocab_size": len(tokenizer)})).save_pretrained(
                scratch
            )
            tokenizer.save_pretrained(scratch)
    return str(path)
