"""Pairs in the tiny model's characters, with an error that it has never seen."""

from itertools import product
from pathlib import Path

_PEOPLE = ["我", "你", "他", "她", "妈妈"]
WRONG = [
    (f"{who}{knows}{whose}的门字。", f"{who}{knows}{whose}的名字。")
    for who, knows, whose in product(_PEOPLE, ["知道", "不知道"], _PEOPLE)
]
CORRECT = [(f"{who}买了一本书。",) * 2 for who in _PEOPLE]
QUICK = ["--epochs=12", "--set=steps.train.learning_rate=1e-2", "--set=steps.train.resources.precision=fp32"]


def write(path, pairs):
    Path(path).write_text("".join("\t".join(pair) + "\n" for pair in pairs), encoding="utf-8")
    return str(path)
