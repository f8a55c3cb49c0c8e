"""zhupi explain and zhupi choose"""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

from typer import Option

from zhupi.cli import applying, endpoints, options
from zhupi.errors import InputError

Obs1 = Annotated[str | None, Option("--obs1", help="The earlier observation, instead of files.")]
Obs2 = Annotated[str | None, Option("--obs2", help="The later observation.")]
Generator = Annotated[
    str | None,
    Option(
        help="The generator: a causal or sequence-to-sequence model's folder or hub name, or `starter` for "
        "COGEN's small GPT-2. With --endpoint, a name on that server. "
        "Default: HuggingFaceTB/SmolLM2-1.7B-Instruct."
    ),
]
Beams = Annotated[int | None, Option(help="How many candidates to write. Default: 5.")]
Rank = Annotated[
    bool | None,
    Option(
        "--rank/--no-rank", help="Let the chooser rank the candidates. Default: not for a COGEN generator."
    ),
]
Filter = Annotated[
    bool | None,
    Option("--filter/--no-filter", help="Reject contradictory candidates. Default: yes."),
]
FilterThreshold = Annotated[
    float | None, Option(help="Reject a candidate when a contradiction is at least this probable.")
]
Paper = Annotated[
    bool,
    Option(
        "--paper", help="As in the paper, keep restatements, do not rank, and filter without a threshold."
    ),
]
Precision = Annotated[
    str | None,
    Option(
        help="The generator's numbers: mixed (16-bit weights, fp32 arithmetic), fp32 or bf16. "
        "Default: mixed on a CPU, and bf16 on a GPU."
    ),
]
Facts = Annotated[
    bool | None, Option("--facts/--no-facts", help="Use COMET's facts. Default: as the model was trained.")
]
Selection = Annotated[
    bool, Option("--selection/--no-selection", help="Keep the fact closest to the other observation.")
]
Comet = Annotated[str | None, Option(help="The model that writes facts. Default: the starter COMET.")]
CometPrompt = Annotated[
    str | None, Option(help="COMET's prompt. Default: its own, or else '{head} {relation} [GEN]'.")
]
Selector = Annotated[
    str | None, Option(help="The cross-encoder that scores similarity, for selecting facts.")
]
Relations = Annotated[str | None, Option(help="Which observation is asked what: gap, paper or code.")]
FactsPerRelation = Annotated[
    int | None, Option(help="How many facts COMET writes for each relation. Default: 5.")
]
InputFormat = Annotated[str | None, Option(help="txt, tsv, csv, jsonl, json, parquet, xlsx, art or anlg.")]
OutputFormat = Annotated[str | None, Option(help="txt, jsonl, csv, tsv or parquet.")]
Columns = Annotated[
    list[str] | None, Option(help="The input columns in order, if named otherwise: --column before,after.")
]
First = Annotated[int | None, Option(help="Stop after this many rows.")]
MaxCharacters = Annotated[int | None, Option(help="The longest observation or hypothesis. Default: 1,000.")]


def explain(
    inputs: options.Inputs = None,
    output: options.Output = None,
    obs1: Obs1 = None,
    obs2: Obs2 = None,
    model: Generator = None,
    endpoint: endpoints.Endpoint = None,
    concurrency: endpoints.Concurrency = None,
    endpoint_options: endpoints.EndpointOptions = None,
    facts: Facts = None,
    selection: Selection = True,
    filter: Filter = None,
    comet: Comet = None,
    comet_prompt: CometPrompt = None,
    selector: Selector = None,
    nli: Annotated[str | None, Option(help="The filter's model, which has a `contradiction` label.")] = None,
    relations: Relations = None,
    facts_per_relation: FactsPerRelation = None,
    beams: Beams = None,
    rank: Rank = None,
    chooser: Annotated[str | None, Option(help="The model that ranks. Default: the starter chooser.")] = None,
    filter_threshold: FilterThreshold = None,
    paper: Paper = False,
    precision: Precision = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    column: Columns = None,
    first: First = None,
    encoding: options.Encoding = None,
    max_characters: MaxCharacters = None,
    max_json_depth: options.MaxJsonDepth = None,
    sample: options.Sample = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Say what may have happened between two observations, in English.

    A text file has obs1<TAB>obs2 on each line.
    """
    arguments = _checked(dict(locals()), ["obs1", "obs2"])
    from zhupi.abduction.spec import EXPLAIN
    from zhupi.cli.views import show_explanation

    return applying.run(EXPLAIN, arguments, show_explanation)


def choose(
    inputs: options.Inputs = None,
    output: options.Output = None,
    obs1: Obs1 = None,
    obs2: Obs2 = None,
    hyp1: Annotated[str | None, Option("--hyp1", help="The first hypothesis.")] = None,
    hyp2: Annotated[str | None, Option("--hyp2", help="The second hypothesis.")] = None,
    hyp: Annotated[
        list[str] | None, Option("--hyp", help="A further hypothesis. Give it as often as you like.")
    ] = None,
    model: options.Model = None,
    facts: Facts = None,
    selection: Selection = True,
    comet: Comet = None,
    comet_prompt: CometPrompt = None,
    selector: Selector = None,
    relations: Relations = None,
    facts_per_relation: FactsPerRelation = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    column: Columns = None,
    first: First = None,
    encoding: options.Encoding = None,
    max_characters: MaxCharacters = None,
    max_json_depth: options.MaxJsonDepth = None,
    sample: options.Sample = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Pick the likeliest of two or more hypotheses about what happened between two observations.

    A text file has obs1<TAB>obs2<TAB>hyp1<TAB>hyp2 on each line, and then any further hypotheses.
    """
    arguments = dict(locals())
    further = list(arguments.pop("hyp") or ())
    for name in ("hyp1", "hyp2"):
        if arguments[name] is None and further:
            arguments[name] = further.pop(0)
    arguments = _checked(arguments, ["obs1", "obs2", "hyp1", "hyp2"])
    from zhupi.abduction.spec import CHOOSE
    from zhupi.cli.views import show_choice

    more = {f"hyp{number}": text for number, text in enumerate(further, 3)}
    return applying.run(CHOOSE, arguments, show_choice, more_fields=more)


def _checked(arguments: dict[str, Any], fields: Sequence[str]) -> dict[str, Any]:
    flags = ", ".join(f"--{field}" for field in fields)
    story = [arguments[field] for field in fields]
    if all(value is None for value in story):
        if not arguments["inputs"] and sys.stdin.isatty():
            raise InputError(f"no story to read; give a file, or {flags}")
    elif arguments["inputs"] or None in story:
        raise InputError(f"give either INPUT, or all of {flags}")
    columns = arguments["column"] or []
    return arguments | {"column": columns[0].split(",") if len(columns) == 1 else columns}
