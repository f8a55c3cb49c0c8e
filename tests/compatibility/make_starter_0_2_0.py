"""Writes starter_0_2_0/: runs of the default corrector, rater and chooser that zhupi 0.2.0 left half done.

Run it with that release first on PYTHONPATH.
"""

import os
from pathlib import Path

from make_v0_2_0 import stop_rows

import zhupi


def main():
    assert zhupi.__version__ == "0.2.0", __doc__
    (folder := Path(__file__).with_name("starter_0_2_0")).mkdir()
    os.chdir(folder)
    Path("in.txt").write_bytes("".join(f"{number}号跑的很快。\n" for number in range(14)).encode())
    stop_rows("correct", "in.txt", "-o", "out.jsonl")
    stop_rows("complexity", "in.txt", "-o", "rated.jsonl")
    story = "Tom slipped {} times.\tTom laughed.\tHe broke a leg.\tHe landed in snow.\n"
    Path("stories.txt").write_bytes("".join(map(story.format, range(14))).encode())
    stop_rows("choose", "stories.txt", "-o", "chosen.jsonl")


if __name__ == "__main__":
    main()
