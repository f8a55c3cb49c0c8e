"""Derives zhupi/complexity/strokes.txt from Unihan's kTotalStrokes.

python scripts/derive_strokes.py /usr/share/unicode/Unihan_IRGSources.txt.bz2   # Debian's unicode-data
"""

import argparse
import bz2
import re
from collections.abc import Mapping
from pathlib import Path

from zhupi.complexity.text import NO_STROKES, STROKE_ROW, STROKE_TABLE

_NOTICE = """\
# Derived by scripts/derive_strokes.py from kTotalStrokes in Unihan {version}, and so modified:
# only the first count of each character is kept. © Unicode, Inc.; see LICENSE.unicode beside this file.
"""


def write_rows(counts: Mapping[int, int]) -> str:
    """Return the lines of the table, given each code point's number of strokes."""

    def row(start: int) -> str:
        return "".join(chr(NO_STROKES + counts.get(code, 0)) for code in range(start, start + STROKE_ROW))

    return "".join(f"{start:05X} {row(start)}\n" for start in sorted({c - c % STROKE_ROW for c in counts}))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("unihan", type=Path, help="Unihan_IRGSources.txt, plain or as .bz2.")
    parser.add_argument("--output", type=Path, default=STROKE_TABLE)
    options = parser.parse_args()
    try:
        raw = options.unihan.read_bytes()
        text = (bz2.decompress(raw) if options.unihan.suffix == ".bz2" else raw).decode()
    except (OSError, ValueError) as error:
        parser.error(str(error))
    version = re.search(r"Unicode version:? (\S+)", text, re.IGNORECASE)
    # Of two counts, the first is mainland China's.
    found = re.findall(r"^U\+(\w+)\tkTotalStrokes\t(\d+)", text, re.MULTILINE)
    if not (version and found):
        parser.error(f"{options.unihan} has no kTotalStrokes; give Unihan_IRGSources.txt")
    rows = write_rows({int(code, 16): int(count) for code, count in found})
    options.output.write_text(_NOTICE.format(version=version[1]) + rows, encoding="utf-8")
    print(f"{options.output}: {len(found):,} characters")


if __name__ == "__main__":
    main()
