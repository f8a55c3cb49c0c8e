"""zhupi finetune"""

import json
import logging
import shlex
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options
from zhupi.errors import InputError

log = logging.getLogger(__name__)


class DeviceName(StrEnum):
    """The values of `--device`."""

    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


def finetune(
    pairs: Annotated[
        str,
        Argument(metavar="PAIRS", help="Sentences with their corrections: a table, JSON Lines or a corpus."),
    ],
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="A folder for the new model.")],
    dev: Annotated[
        str | None, Option(metavar="FILE", help="The pairs to tune on. Default: some of PAIRS are held out.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Pairs that are used for the final scores and nothing else.")
    ] = None,
    model: Annotated[str | None, Option(help="The tagger to start from. Default: the starter.")] = None,
    base: Annotated[
        str | None, Option(metavar="NAME", help="Train this causal or sequence-to-sequence model instead.")
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="Train all the weights of --base, and not a LoRA adapter.")
    ] = False,
    epochs: Annotated[
        float | None,
        Option(help="Passes over the pairs. A tagger makes one more, with added errors. Default: 2."),
    ] = None,
    input_format: Annotated[
        str, Option(help="The corpus format of the files, such as mucgec. auto works it out for each file.")
    ] = "auto",
    column: options.PairColumns = None,
    targets: Annotated[
        str | None, Option(metavar="FILE", help="The corrections line for line, if PAIRS has only sentences.")
    ] = None,
    encoding: options.Encoding = None,
    tables: Annotated[
        str | None, Option(metavar="DIR", help="The folder of the scorer's two tables. Default: downloaded.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the pipeline: steps.train.learning_rate=2e-4."),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="How many processes train. More than one uses Ray. Default: 1.")
    ] = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: Annotated[DeviceName, Option(help="auto uses a GPU if there is one.")] = DeviceName.auto,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Train a corrector on your own sentence pairs, and print its scores before and after.

    The work is kept in the folder MODEL.run, so the same command resumes a stopped run.
    """
    from zhupi.pipeline.engines import Engine
    from zhupi.pipeline.finetune import report, run
    from zhupi.pipeline.finetune.plan import FinetuneSettings

    if not output:
        raise InputError("-o is empty; name a folder for the model")
    if base is not None and (model or not base):
        raise InputError("give a tagger with --model, or a causal or sequence-to-sequence model with --base")
    if whole and not base:
        raise InputError("--whole is for --base; a tagger is trained with an adapter")
    reading = {"format": input_format, "column": options.two_columns(column), "encoding": encoding}
    files = {"pairs": pairs, "dev": dev, "test": test}
    given = {name: reading | {"path": path} for name, path in files.items() if path is not None}
    given["pairs"]["targets"] = targets
    settings = FinetuneSettings.parse({**given, "output": output}, "").updated(
        "",
        model=model,
        base=base,
        whole=whole,
        epochs=epochs,
        workers=workers,
        device=device.value,
        tables=tables,
        overrides=overrides,
    )
    with display.messages(quiet):
        with display.progress(hidden=quiet) as progress:
            scores = run.finetune(settings, Engine(engine.value, address), overwrite, progress)
        print(json.dumps(scores, indent=2) if as_json else report.summary(scores), flush=True)
        log.info("Use the model with: zhupi correct --model %s", shlex.quote(output))
        for warning in report.warnings(scores):
            log.warning("%s", warning)
