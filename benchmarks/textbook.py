"""Measures the textbook rules, with the starter model.

python benchmarks/textbook.py essays benchmarks/essays/test.txt
python benchmarks/textbook.py prose clean-zh/prose --every 23 --show
python benchmarks/textbook.py corpus test_2021.xml --format cged
"""

import bz2
import json
import re
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import parser_for

from zhupi import Correction, Corrector, Edit
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.textbook import rules
from zhupi.gec.correct.textbook.mending import textbook_edits
from zhupi.gec.records import apply_edits
from zhupi.gec.train.evaluation import DevSet, DevSettings

_PLANTED = re.compile(r"\{([^|{}]*)\|([^{}]*)\}")


class Planted(NamedTuple):
    """An error at `start` up to `end` of its paragraph, and the wordings that mend it."""

    start: int
    end: int
    right: list[str]


def read_essays(path: Path) -> Iterator[tuple[str, list[Planted]]]:
    """Yields each paragraph as the student wrote it, with its errors."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            errors = []
            while found := _PLANTED.search(line):
                errors.append(Planted(found.start(), found.start() + len(found[1]), found[2].split("|")))
                line = line[: found.start()] + found[1] + line[found.end() :]
            yield line, errors


def judged(text: str, errors: Sequence[Planted], edits: Sequence[Edit]) -> Iterator[tuple[str, str]]:
    """Yields `mended`, `wrong` or `missed` for each error, and `stray` for each edit that touches none."""
    left = list(edits)
    for start, end, right in errors:
        near = [edit for edit in left if edit.start <= end and start <= edit.end]
        inside = [edit for edit in near if not edit.original or (edit.start < end and start < edit.end)]
        wanted = {text[:start] + wording + text[end:] for wording in right}
        own = next((each for each in (inside, near) if apply_edits(text, each) in wanted), None)
        left = [edit for edit in left if edit not in (own or inside)]
        changes = " ".join(f"{edit.original}→{edit.replacement}" for edit in own or inside)
        yield "mended" if own else "wrong" if inside else "missed", f"{text[start:end]} {changes}"
    for edit in left:
        yield "stray", f"{text[max(edit.start - 6, 0) : edit.end + 6]} {edit.original}→{edit.replacement}"


def by_rules(text: str) -> list[Edit]:
    """Returns the rules' edits, without a model."""
    return textbook_edits(Reading(text, ProtectedTerms(())), any_language=False)


def essays(options: Namespace) -> None:
    """Prints how many errors are mended, and how many marks are wrong."""
    paragraphs = list(read_essays(options.path))
    texts = [text for text, _ in paragraphs]

    def by_tagger(textbook_rules: bool) -> list[list[Edit]]:
        corrector = Corrector.load(textbook_rules=textbook_rules)
        return [result.edits for result in corrector.correct_batch(texts)]

    print("| | Errors | Mended | Wrong marks | Precision | Recall |\n|---|---|---|---|---|---|")
    sides = {"Tagger": by_tagger(False), "Rules": list(map(by_rules, texts)), "Both": by_tagger(True)}
    for name, edits in sides.items():
        verdicts = [v for each, made in zip(paragraphs, edits, strict=True) for v in judged(*each, made)]
        counts = Counter(verdict for verdict, _ in verdicts)
        right, wrong = counts["mended"], counts["wrong"] + counts["stray"]
        errors = len(verdicts) - counts["stray"]
        shares = f"{right / (right + wrong):.0%} | {right / errors:.0%}"
        print(f"| {name} | {errors} | {right} | {wrong} | {shares} |")
    for verdict, what in verdicts if options.show else ():
        if verdict != "mended":
            print(verdict, what)


def prose(options: Namespace) -> None:
    """Prints how often each rule fires in correct text. It reads a sample of the odd lines."""
    fired: Counter[str | None] = Counter()
    count, started = 0, time.process_time()
    for path in sorted(options.path.glob("*.txt.bz2")):
        for line in bz2.decompress(path.read_bytes()).decode().splitlines()[1 :: 2 * options.every]:
            count += 1
            for edit in by_rules(line):
                fired[edit.rule] += 1
                if options.show:
                    print(edit.rule, f"{edit.original}→{edit.replacement}", line, sep="\t")
    print(f"{count:,} sentences, {count / (time.process_time() - started):,.0f} a CPU second")
    print(f"{fired.total()} edits by {len(fired)} of {len(rules())} rules")
    for rule, times in fired.most_common():
        print(f"{rule}: {times}, once in {count // times:,}")


def corpus(options: Namespace) -> None:
    """Prints ChERRANT's scores with and without the rules."""
    dev = DevSet(DevSettings(path=str(options.path), format=options.format, tables=options.tables))
    if options.without:
        records = map(json.loads, options.without.read_text(encoding="utf-8").splitlines())
        without = [Correction(r["corrected"], [Edit(**edit) for edit in r["edits"]]) for r in records]
    else:
        without = Corrector.load().correct_batch(dev.sources)
    # The tagger reads any other row just as it did without the rules.
    mended = [text for text in dev.sources if by_rules(text)]
    again = dict(zip(mended, Corrector.load(textbook_rules=True).correct_batch(mended), strict=True))
    both = [again.get(text, result) for text, result in zip(dev.sources, without, strict=True)]
    print(f"The rules edit {len(mended)} of {len(dev.sources):,} rows.\n")
    print("| Rules | Precision | Recall | F0.5 |\n|---|---|---|---|")
    for name, results in (("Off", without), ("On", both)):
        scores = dev.score([result.corrected for result in results])
        figures = " | ".join(f"{100 * scores[key]:.2f}" for key in ("precision", "recall", "f05"))
        print(f"| {name} | {figures} |")


def main() -> None:
    """Runs the measure that the command line names."""
    measures: dict[str, Callable[[Namespace], None]] = {"essays": essays, "prose": prose, "corpus": corpus}
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path)
    parser.add_argument(
        "--show", action="store_true", help="List the misses in essays, or the edits of prose."
    )
    parser.add_argument("--every", type=int, default=8, help="Of the odd lines, read every Nth line.")
    parser.add_argument("--format", default="mucgec", help="The corpus's format.")
    parser.add_argument("--tables", help="The folder of ChERRANT's tables.")
    parser.add_argument(
        "--without", type=Path, help="The corpus as `zhupi correct` wrote it to a .jsonl file."
    )
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
