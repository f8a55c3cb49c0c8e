"""The archives that the MuCGEC and FCGEC leaderboards take."""

import json
import zipfile
from pathlib import Path
from typing import Literal

from zhupi.errors import InputError
from zhupi.gec.data.corpora import read_corpus
from zhupi.settings import PathName, Settings
from zhupi.storage.atomic import replacing


class SubmitSettings(Settings):
    """The settings of the step that packs predictions for a leaderboard."""

    leaderboard: Literal["mucgec", "fcgec"]
    predictions: PathName
    """A .para file: id, source and prediction."""
    output: str


def write_submission(settings: SubmitSettings) -> None:
    """Write the leaderboard's zip file.

    Raises `InputError` unless each row has its own id and one prediction.
    """
    examples = list(read_corpus(settings.predictions, "mucgec"))
    if len({example.id for example in examples}) < len(examples) or any(
        len(e.targets) != 1 for e in examples
    ):
        raise InputError(
            f"{settings.predictions}: each row needs its own id and one prediction; give a .para file"
        )
    if settings.leaderboard == "mucgec":
        name, content = "MuCGEC_test.txt", "".join(f"{e.id}\t{e.source}\t{e.targets[0]}\n" for e in examples)
    else:
        # The site requires one of its seven error types, which a tagger does not predict.
        # It scores correction separately, so a fixed type does no harm.
        entries = {
            example.id: {
                "error_flag": int(changed := example.targets[0] != example.source),
                "error_type": "IWO" if changed else "*",
                "correction": example.targets[0],
            }
            for example in examples
        }
        name, content = "predict.json", json.dumps(entries, ensure_ascii=False, indent=2)
    with (
        replacing(Path(settings.output)) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr(name, content)
