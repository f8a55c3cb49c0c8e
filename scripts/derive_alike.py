"""Derives zhupi/chinese/alike.txt, the sounds and shapes of common characters, from Unihan.

python scripts/derive_alike.py /usr/share/unicode   # Debian's unicode-data
"""

import argparse
import bz2
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from zhupi.chinese.alike import TABLE

_FILES = ("DictionaryLikeData", "OtherMappings", "Readings", "Variants")
_READINGS = ("kMandarin", "kTGHZ2013", "kHanyuPinlu")
_NOTICE = """\
# Derived by scripts/derive_alike.py from Unihan {version}, and so modified. © Unicode, Inc.; see
# ../complexity/LICENSE.unicode. For each character of kTGH and kGB0: its readings without tones, its
# kPhonetic series with those of its traditional forms, its kCangjie, and its kFourCornerCode.
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("unihan", type=Path, help="The folder of the files Unihan_*.txt.bz2.")
    parser.add_argument("--output", type=Path, default=TABLE)
    options = parser.parse_args()
    try:
        files = [options.unihan / f"Unihan_{name}.txt.bz2" for name in _FILES]
        text = "".join(bz2.decompress(file.read_bytes()).decode() for file in files)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not (version := re.search(r"Unicode version:? (\S+)", text, re.IGNORECASE)):
        parser.error(f"{options.unihan} does not hold Unihan")
    fields: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for code, name, value in re.findall(r"^U\+(\w+)\t(\w+)\t(.*)", text, re.MULTILINE):
        fields[name][chr(int(code, 16))] = value
    rows = [_row(char, fields) for char in sorted({*fields["kTGH"], *fields["kGB0"]})]
    options.output.write_text(_NOTICE.format(version=version[1]) + "".join(rows), encoding="utf-8")
    print(f"{options.output}: {len(rows):,} characters")


def _row(char: str, fields: dict[str, dict[str, str]]) -> str:
    spelled = unicodedata.normalize("NFD", " ".join(fields[name][char] for name in _READINGS))
    readings = re.findall("[a-z]+", re.sub("[\u0300-\u036f]", "", spelled.replace("u\u0308", "v")))
    forms = [
        char,
        *(chr(int(code, 16)) for code in re.findall(r"U\+(\w+)", fields["kTraditionalVariant"][char])),
    ]
    series = re.findall(r"\d+", " ".join(fields["kPhonetic"][form] for form in forms))
    corners = re.findall(r"\d{4}", fields["kFourCornerCode"][char])
    columns = readings, series, [fields["kCangjie"][char]], corners
    return "\t".join([char, *(" ".join(sorted(set(column))) for column in columns)]).rstrip() + "\n"


if __name__ == "__main__":
    main()
