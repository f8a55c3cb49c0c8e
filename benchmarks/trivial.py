"""One side of the part `datatrove` in scale.py: add each text's length to a folder of JSON Lines.

python benchmarks/trivial.py zhupi|datatrove WORKERS INPUT OUTPUT

Both read zstd, write shards of JSON Lines in zstd, and can resume. Each imports only its own library.
"""

import re
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar


@dataclass(frozen=True)
class Length:
    length: int
    error: str | None = None


@dataclass(frozen=True)
class Measuring:
    name: ClassVar[str] = "measure"
    input_type: ClassVar[type] = str
    output_type: ClassVar[type] = Length
    batch_size: ClassVar[int] = 256
    cost: ClassVar[int] = 1
    device: ClassVar[str] = "cpu"

    def load(self) -> Callable[[Sequence[str]], list[Length]]:
        return lambda texts: [Length(len(text)) for text in texts]


def with_zhupi(workers: int, folder: str, output: str) -> None:
    from zhupi.inference.stage import Chain
    from zhupi.pipeline.engines import Engine
    from zhupi.steps.base import Context
    from zhupi.steps.predict import predict
    from zhupi.steps.spec import FileSettings, InputRecord, TaskSpec

    class Files(FileSettings):
        def chain(self) -> Chain:
            return Chain([Measuring()], ("text",), str, lambda values, reason: Length(0, reason))

    class Record(InputRecord):
        text: str

    class Spec(TaskSpec[Files]):
        name = "measure"
        label = "Measuring"
        ray_from_characters = 300_000
        """As for correcting, so that the shards are as many."""
        file_settings = Files
        input_record = Record
        result_type = Length
        result_field = "length"

    settings = Files(inputs=(folder,), output=f"{output}/", output_format="jsonl.zst")
    predict(Spec(), settings, Context(Engine("local" if workers == 1 else "ray")))


def with_datatrove(workers: int, folder: str, output: str) -> None:
    from datatrove.executor.local import LocalPipelineExecutor
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import JsonlWriter
    from loguru import logger

    logger.disable("datatrove")

    def measure(documents: Any, rank: int = 0, world_size: int = 1) -> Any:
        for document in documents:
            document.metadata["length"] = len(document.text)
            yield document

    pipeline = [JsonlReader(folder), measure, JsonlWriter(output, compression="zstd")]
    tasks = len(list(Path(folder).iterdir()))
    LocalPipelineExecutor(pipeline, tasks=tasks, workers=workers, logging_dir=f"{output}-logs").run()


if __name__ == "__main__":
    side, workers, folder, output = sys.argv[1:]
    {"zhupi": with_zhupi, "datatrove": with_datatrove}[side](int(workers), folder, output)
    peak = re.search(r"VmHWM:(.*)kB", Path("/proc/self/status").read_text())
    assert peak
    print(time.process_time(), int(peak[1]) << 10)
