"""Reading what zhupi 0.1.0 and 0.2.0 stored, where today's release stores it otherwise.

- `outputs.py`: their records of finished outputs, and of trainings.
- `journals.py`: the finished rows of a stopped run, which it files as today's parts.
- `runs.py`: the identities under which they filed a task's run over files.
- `results.py`: a stored result, with the fields that were added since.
- `reviews.py`: the comments that a reviewed essay came with.
"""

from pathlib import Path

FIRST_CORRECTOR = str(Path(__file__).parent.parent / "starters" / "correct-1")
"""The starter corrector of 0.1.0. A training that began over it goes on over it."""
FIRST_CHOOSER = str(Path(__file__).parent.parent / "starters" / "choose-1")
"""The starter chooser of 0.1.0 and 0.2.0, which is kept for the same reason."""
STARTER_DIGESTS = {
    "correct": "99912b5c97d30eeecbce6c17926f9c2ed256899824d88e9c72541606ab14eb88",
    "complexity": "4b0330fbcc4dd4b505da94b1992aca11055649ed9fb979acbc7f39d6365b933f",
    "comet": "ec63c05f27c89f566adf3519f31fc6b1dc20239daeb1bbb3d05244b19665e72a",
    "explain": "d701955b401fa7daab7c8dd1624463b6e5514b991e22fbe39fabd39c09d7f151",
}
"""Those of the folders in 0.2.0, cards and all, of the starters whose weights are still the same."""
