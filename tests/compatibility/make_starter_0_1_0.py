"""Writes starter_0_1_0/: a run of the default corrector that zhupi 0.1.0 left half done.

Run it with that release first on PYTHONPATH.
"""

import os
from pathlib import Path
from unittest.mock import patch

from zhupi.journal import Journal

import zhupi
from zhupi import parcels
from zhupi.cli.app import invoke

TEXTS = ["我很高心认识你。", "他跑的很快。", "我买了一个书。", "春天来了。", "她比我很高。", "妈妈打了电活。"]


def main():
    assert zhupi.__version__ == "0.1.0", __doc__
    (folder := Path(__file__).with_name("starter_0_1_0")).mkdir()
    os.chdir(folder)
    Path("in.txt").write_bytes("\n".join(TEXTS).encode())
    save, cutter = Journal.save, parcels.Parcels

    def save_until_ctrl_c(journal, stage, kind, done):
        if done.start >= 3:
            raise KeyboardInterrupt
        save(journal, stage, kind, done)

    with (
        patch.object(Journal, "save", save_until_ctrl_c),
        patch.object(parcels, "Parcels", lambda rows, _: cutter(rows, 1)),
    ):
        assert invoke(["correct", "in.txt", "-o", "out.jsonl"]) == 130


if __name__ == "__main__":
    main()
