"""The rows to correct, from general formats and from the benchmarks' own."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import cast

from zhupi.formats import read
from zhupi.formats.listing import format_of
from zhupi.formats.rows import Row
from zhupi.formats.text import can_reread, read_lines
from zhupi.gec.corpora import CorpusFormat, read_corpus

log = logging.getLogger(__name__)

_ALIASES = {"text": "txt", "para": "mucgec", "sighan": "txt"}
_FCGEC = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"sentence"')
_NUMBERED = re.compile(r"\d+\t")


class Inputs:
    def __init__(self, reader: read.Reader, format: str | None, wants_ids: bool) -> None:
        self._reader, self._format, self._wants_ids = reader, format, wants_ids

    def rows(self, files: Iterable[str]) -> Iterator[Row]:
        for file in files:
            format = self._format or self._guess(file)
            format = _ALIASES.get(format, format)
            yield from (
                self._reader.read(file, format) if format in read.FORMATS else self._benchmark(file, format)
            )

    def _benchmark(self, file: str, format: str) -> Iterator[Row]:
        examples = read_corpus(file, cast(CorpusFormat, format), encoding=self._reader.encoding)
        for number, example in enumerate(examples, 1):
            fields = {"id": example.id or str(number), self._reader.column: example.source}
            references = {"references": list(example.targets)} if example.targets else {}
            yield Row(fields | references, f"{file}, row {number}")

    def _guess(self, file: str) -> str:
        format = format_of(file) or "txt"
        if format not in ("txt", "json") or not can_reread(file):
            return format
        lines = [line for line in islice(read_lines(file, self._reader.encoding), 20) if line.strip()]
        if format == "json":
            return "fcgec" if _FCGEC.match("".join(lines)) else format
        if lines and all(map(_NUMBERED.match, lines)):
            if self._wants_ids or PurePath(file).name.lower().startswith("mucgec"):
                return "mucgec"
            log.warning(
                "%s is read as plain text. If its lines are id<TAB>source, pass --input-format mucgec.", file
            )
        return format
