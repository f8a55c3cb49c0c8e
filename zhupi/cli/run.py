"""zhupi run"""

from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options


def run(
    pipeline: Annotated[str, Argument(metavar="PIPELINE.yaml", help="The pipeline file.")],
    overrides: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Override a value, as in vars.run=runs/second. Repeatable."
        ),
    ] = None,
    only: Annotated[list[str] | None, Option(metavar="STEP", help="Run this step alone. Repeatable.")] = None,
    check: Annotated[
        bool, Option("--check", help="Only check the steps and their inputs, and list the steps.")
    ] = False,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Run a pipeline: prepare, train, tune, correct, score.

    Steps that are up to date are skipped, so the same command resumes a run.
    """
    from zhupi.pipeline.engines import Engine
    from zhupi.pipeline.load import load_pipeline
    from zhupi.pipeline.run import Run
    from zhupi.storage.outputs import refuse_replacing

    steps = load_pipeline(pipeline, overrides or ())
    for step in steps.values():
        refuse_replacing(step.replaced, [pipeline])
    if check:
        with display.messages(quiet):
            Run(Engine(engine.value, address), overwrite).check(steps, only or ())
        for name, step in steps.items():
            print(f"{name}\t{step.output}")
        return 0
    with display.messages(quiet), display.progress(quiet) as progress:
        work = Run(Engine(engine.value, address), overwrite, progress)
        work.steps(steps, only or ())
    return options.SOME_ROWS_REJECTED if work.rejected_rows else 0
