"""zhupi correct"""

from functools import partial
from typing import Annotated

from typer import Option

from zhupi.cli import applying, options


def correct(
    inputs: options.Inputs = None,
    output: options.Output = None,
    text: Annotated[str | None, Option(help="Correct this text instead of files.")] = None,
    model: options.Model = None,
    protect: Annotated[str | None, Option(metavar="FILE", help="Terms never to edit, one a line.")] = None,
    min_confidence: Annotated[float | None, Option(min=0, max=1, help="Withdraw edits under this.")] = None,
    keep_bias: Annotated[float | None, Option(min=-1, max=1, help="β: higher makes fewer edits.")] = None,
    min_error_probability: Annotated[
        float | None, Option(min=0, max=1, help="δ: skip a sentence whose likeliest error is under this.")
    ] = None,
    rounds: Annotated[int | None, Option(min=1, max=5, help="Rounds of refinement.")] = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    precision: options.Precision = None,
    input_format: Annotated[
        str | None,
        Option(help="txt, tsv, csv, jsonl, json, parquet, xlsx, mucgec, fcgec, cged... Default: by name."),
    ] = None,
    output_format: Annotated[str | None, Option(help="txt, jsonl, csv, tsv, parquet or para.")] = None,
    column: Annotated[str, Option(help="The column that holds the text.")] = "text",
    encoding: options.Encoding = None,
    max_characters: options.MaxCharacters = None,
    max_json_depth: options.MaxJsonDepth = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Correct Chinese grammar and spelling.

    The four decoding settings default to the model's own.
    """
    applying.check_source(inputs, text, "correct")
    from zhupi.api.correct import correct_files
    from zhupi.cli import views
    from zhupi.config.gec import CorrectStep
    from zhupi.pipeline.engines import Engine

    step = CorrectStep().updated(
        "",
        inputs=inputs or ["-"],
        output=output,
        model=model,
        protect=protect,
        min_confidence=min_confidence,
        keep_bias=keep_bias,
        min_error_probability=min_error_probability,
        rounds=rounds,
        device=device,
        precision=precision,
        input_format=input_format,
        output_format=output_format,
        column=column,
        encoding=encoding,
        max_characters=max_characters,
        max_json_depth=max_json_depth,
        overwrite=overwrite,
    )
    apply = partial(correct_files, step, Engine(engine.value, address), text=text)
    return applying.run(apply, step, views.show_correction, quiet, is_one_row=text is not None)
