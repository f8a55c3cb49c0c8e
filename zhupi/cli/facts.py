"""zhupi facts"""

from typing import Annotated

from typer import Option

from zhupi.cli import applying, options, stories


def facts(
    inputs: options.Inputs = None,
    output: options.Output = None,
    text: Annotated[str | None, Option(help="One sentence, instead of files.")] = None,
    model: options.Model = None,
    relations: Annotated[
        str | None,
        Option(help="The ATOMIC relations to ask about, as in xIntent,xWant. Default: all eleven."),
    ] = None,
    facts_per_relation: stories.FactsPerRelation = None,
    comet_prompt: stories.CometPrompt = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    input_format: Annotated[str | None, Option(help="txt, tsv, csv, jsonl, json, parquet or xlsx.")] = None,
    output_format: Annotated[str | None, Option(help="jsonl, csv, tsv or parquet.")] = None,
    column: Annotated[str, Option(help="The column that holds the sentence.")] = "text",
    encoding: options.Encoding = None,
    max_characters: Annotated[int | None, Option(help="The longest sentence. Default: 1,000.")] = None,
    max_json_depth: options.MaxJsonDepth = None,
    sample: options.Sample = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """List COMET's common-sense inferences about English sentences: causes, effects, intents and feelings.

    A text file has one sentence on each line.
    """
    arguments = dict(locals())
    applying.check_source(inputs, text, "read")
    if relations is not None:
        arguments["relations"] = [name.strip() for name in relations.split(",")]
    from zhupi.abduction.spec import FACTS
    from zhupi.cli.views import show_facts

    return applying.run(FACTS, arguments, show_facts)
