"""Serves, corrects and trains on a cluster whose GPUs do not exist, and prints the three exit codes."""

import sys

from tests.ports import free_port
from zhupi.cli.app import invoke
from zhupi.distributed import connect

if __name__ == "__main__":
    address, model, pipeline = sys.argv[1:]
    serving = ["--tasks", "correct", "--set", f"correct.model={model}", "--port", str(free_port())]
    with connect(address):
        for command in (
            ["serve", *serving],
            ["correct", "--text", "好", "--model", model],
            ["run", pipeline],
        ):
            print(invoke([*command, "--address", address]))  # noqa: T201
