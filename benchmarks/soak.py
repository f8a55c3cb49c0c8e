"""Kills actors, nodes and the driver while they correct a folder, and compares with an unbroken run.

python benchmarks/soak.py --kills 50 --seed 0

The cluster is a head and two nodes on this machine, on loopback. A kill comes when the finished rows pass a
number that was drawn from the seed. Each node that is killed is replaced, but for the last.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import psutil
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scale import tiny_model, write_texts
from timing import parser_for

from zhupi.distributed.cluster import LOOPBACK_ONLY, NO_REPORTS

_PATIENCE_SECONDS = 600


class Cluster:
    def __init__(self, home: Path) -> None:
        # Without this file in its home, Ray asks the clouds' metadata services where it runs.
        (home / "ray_bootstrap_config.yaml").write_text("{}\n")
        token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}
        self.variables = os.environ | NO_REPORTS | LOOPBACK_ONLY | token | {"HOME": str(home)}
        self.address, self.nodes = f"127.0.0.1:{(port := free_port())}", list[psutil.Popen]()
        ports = [
            f"--port={port}",
            f"--dashboard-agent-listen-port={free_port()}",
            "--include-dashboard=false",
        ]
        sizes = ["--num-cpus=0", f"--object-store-memory={100 << 20}"]
        ray = Path(sys.executable).with_name("ray")
        self.head = self._start(ray, "start", "--head", "--block", *ports, *sizes, f"--temp-dir={home}")

    def add_node(self) -> None:
        self.nodes.append(
            self._start(sys.executable, Path(__file__).with_name("ray_node.py"), self.address, 1)
        )

    def actors(self) -> list[psutil.Process]:
        found = []
        for process in (
            child for node in [self.head, *self.nodes] for child in node.children(recursive=True)
        ):
            with suppress(psutil.Error, IndexError):
                found += (
                    [process] if process.cmdline()[0].startswith(("ray::MapWorker", "ray::Relay")) else []
                )
        return found

    def _start(self, *command: object) -> psutil.Popen:
        node = psutil.Popen(
            list(map(str, command)), env=self.variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        if not any(b"Ray runtime started" in line for line in node.stdout):
            sys.exit("a node did not start")
        return node


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def kill_tree(root: psutil.Process) -> None:
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
        root.wait()


def finished_rows(journal: Path) -> int:
    return sum(int(marker.name.split(".")[2]) for marker in journal.glob("*/correct.*.json"))


def soak(
    cluster: Cluster, command: list[str], journal: Path, rows: int, kills: int, random: Random
) -> Counter[str]:
    moments = sorted(random.randrange(int(0.9 * rows)) for _ in range(kills))
    victims = random.choices(["actor", "node", "driver"], k=kills)
    driver = psutil.Popen(command, env=cluster.variables)
    try:
        for number, (moment, victim) in enumerate(zip(moments, victims, strict=True), 1):
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while finished_rows(journal) < moment or not (actors := cluster.actors()):
                if driver.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"the run ended or stood still before kill {number}")
                time.sleep(0.2)
            time.sleep(random.random())
            print(f"{number}: {victim}, after {finished_rows(journal):,} rows", flush=True)
            if victim == "actor":
                kill_tree(actors[int(random.random() * len(actors))])
            elif victim == "node":
                kill_tree(cluster.nodes.pop(random.randrange(2)))
                if "node" in victims[number:]:
                    cluster.add_node()
            else:
                kill_tree(driver)
                driver = psutil.Popen(command, env=cluster.variables)
        if driver.wait(_PATIENCE_SECONDS):
            sys.exit("the run failed")
    finally:
        kill_tree(driver)
    return Counter(victims)


def results(folder: Path) -> tuple[list[Any], Any]:
    """All that must be equal, and the confidences, which may differ in their last digit."""
    table = pq.read_table(folder)
    edits = pc.list_flatten(table["edits"]).combine_chunks()
    fields = [edits.field(field.name) for field in edits.type if field.name != "confidence"]
    exact = [table.drop_columns("edits"), pc.list_value_length(table["edits"]), *fields]
    return exact, edits.field("confidence").to_numpy()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        correct = ["correct", write_texts(folder, options.rows), "--model", tiny_model(folder), "--quiet"]
        cluster = Cluster(folder)
        try:
            cluster.add_node()
            cluster.add_node()
            command = [sys.executable, "-m", "zhupi", *correct, "--address", cluster.address, "-o"]
            subprocess.run([*command, f"{folder}/unbroken/"], env=cluster.variables, check=True)
            broken, journal = [*command, f"{folder}/broken/"], folder / ".broken.unfinished"
            killed = soak(cluster, broken, journal, options.rows, options.kills, Random(options.seed))
        finally:
            for node in [*cluster.nodes, cluster.head]:
                kill_tree(node)
        (ours, our_scores), (theirs, their_scores) = results(folder / "broken"), results(folder / "unbroken")
    if ours != theirs or not np.allclose(our_scores, their_scores, rtol=0, atol=1e-3):
        sys.exit("the outputs differ")
    print(f"Killed {dict(killed)}. The {len(ours[0]):,} rows and {len(our_scores):,} edits are equal.")


if __name__ == "__main__":
    main()
