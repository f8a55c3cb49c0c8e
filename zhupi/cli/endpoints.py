"""Options for models that zhupi did not train, here or behind a server."""

from typing import Annotated

from typer import Option

Endpoint = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="An OpenAI-compatible server that has --model, such as http://localhost:8000/v1. "
        "The text is sent there. Put any key in ZHUPI_ENDPOINT_KEY.",
    ),
]
Concurrency = Annotated[
    int | None, Option(help="The most requests that wait for --endpoint at once. Default: 8.")
]
EndpointOptions = Annotated[
    str | None, Option(metavar="JSON", help="Fields to add to each request. A null leaves that field out.")
]
Prompt = Annotated[
    str | None,
    Option(metavar="FILE", help="The model's instruction, in which {text} stands for the sentence."),
]
Screen = Annotated[
    bool, Option("--screen", help="Give the model only the sentences that the starter suspects.")
]
