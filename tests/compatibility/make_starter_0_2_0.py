"""Writes starter_0_2_0/: a run of the default corrector that zhupi 0.2.0 left half done.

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


if __name__ == "__main__":
    main()
