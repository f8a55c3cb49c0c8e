"""zhupi correct"""

from typing import Annotated

from typer import Option

from zhupi.cli import applying, endpoints, options
from zhupi.errors import InputError


def correct(
    inputs: options.Inputs = None,
    output: options.Output = None,
    text: Annotated[str | None, Option(help="Correct this text instead of files.")] = None,
    marked: Annotated[
        bool, Option("--marked", help="Print the text with its edits marked and listed, even into a pipe.")
    ] = False,
    model: Annotated[
        str | None,
        Option(
            help="The folder or hub name of a zhupi model, or of a masked, sequence-to-sequence or causal "
            "one. With --endpoint, a name on that server. Default: the starter model."
        ),
    ] = None,
    endpoint: endpoints.Endpoint = None,
    concurrency: endpoints.Concurrency = None,
    endpoint_options: endpoints.EndpointOptions = None,
    prompt: endpoints.Prompt = None,
    screen: endpoints.Screen = False,
    protect: Annotated[
        str | None,
        Option(metavar="FILE", help="A file of terms that must never be edited, one on each line."),
    ] = None,
    replace: Annotated[
        str | None, Option(metavar="FILE", help="Your own corrections, which always apply: wrong<TAB>right.")
    ] = None,
    spelling_only: Annotated[
        bool, Option("--spelling-only", help="Only replace characters by ones that sound or look alike.")
    ] = False,
    textbook_rules: Annotated[
        bool, Option("--textbook-rules", help="Also mend the learners' errors that textbooks list, by rule.")
    ] = False,
    keep_half_width: Annotated[
        bool, Option("--keep-half-width", help="Leave , . ? and the like as they are.")
    ] = False,
    any_language: Annotated[
        bool, Option("--any-language", help="Correct Cantonese and Japanese rows too.")
    ] = False,
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="Drop any edit whose confidence is below this.")
    ] = None,
    keep_bias: Annotated[
        float | None,
        Option(
            min=-1,
            max=1,
            help="The paper's β, a bias towards keeping the text. A higher one makes fewer edits.",
        ),
    ] = None,
    min_error_probability: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="The paper's δ. A sentence stays as it is unless some error in it is at least this likely.",
        ),
    ] = None,
    rounds: Annotated[
        int | None, Option(min=1, max=5, help="How many times at most the model goes over a sentence.")
    ] = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    precision: options.Precision = None,
    input_format: Annotated[
        str | None,
        Option(help="txt, md, tsv, csv, jsonl, json, parquet, xlsx, srt, vtt, ass... Default: by name."),
    ] = None,
    output_format: Annotated[
        str | None,
        Option(
            help="txt, jsonl, csv, tsv, parquet, para, md, srt, vtt or ass. "
            "For FOLDER/: parquet, jsonl, jsonl.gz, jsonl.zst, or same for the input's tree."
        ),
    ] = None,
    column: Annotated[str, Option(help="The column that holds the text.")] = "text",
    join_lines: options.JoinLines = False,
    encoding: options.Encoding = None,
    max_characters: options.MaxCharacters = None,
    max_json_depth: options.MaxJsonDepth = None,
    sample: options.Sample = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Correct Chinese grammar and spelling.

    --min-confidence, --keep-bias, --min-error-probability and --rounds default to the model's own values.
    """
    arguments = dict(locals())
    applying.check_source(inputs, text, "correct")
    if arguments.pop("marked") and (output or output_format):
        raise InputError("--marked prints for a reader, so it takes no -o or --output-format; save it with >")
    from zhupi.cli.views import show_correction
    from zhupi.gec.spec import CORRECT

    return applying.run(CORRECT, arguments, show_correction, always_shows=marked)
