"""A run of the starter's pipeline on the tiny encoder, with a few sentences in place of each corpus."""

import bz2
import json
import zipfile
from pathlib import Path

from tests import tiny
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.run import Run

STARTER = tiny.ROOT / "pipelines/gec_starter.yaml"
PROSE = [
    "他的经验很多，我们都知道。",
    "这是大家的权利，不是权力。",
    "她的经历和他的不一样。",
    "我在2024年买了iPhone，也看了《我的第一本书》。",
    "未来的天气很好，周末我们去学校。",
    "妈妈很高兴，爸爸也很快乐。",
]
REPORTED_ON = ("这一句话不可以拿来训练，只能用来抱告成绩。", "这一句话不可以拿来训练，只能用来报告成绩。")
MIX = [
    {"kind": kind, "sets": ["learners" if kind == "real" else "everyday"]}
    for kind in ("real", "picked", "rule", "typo", "fragment", "correct")
]


def run(pipeline, *overrides):
    Run(Engine()).steps(load_pipeline(pipeline, overrides))


class Recipe:
    def __init__(self, workshop):
        self.workshop, self.data, self.run = workshop, workshop.folder / "corpora", workshop.folder / "recipe"
        self.marked, self.dev = str(self.run / "marked"), f"{{path: {workshop.pairs}, format: pairs}}"
        self.overrides = [
            *(f"vars.data={self.data}", f"vars.run={self.run}", f"vars.encoder={workshop.encoder}"),
            *("vars.size=small", "vars.resources={device: cpu, precision: fp32}", f"vars.dev={self.dev}"),
            "vars.sizes.small={picker_epochs: 40, broad_tokens: 1500, careful_tokens: 1000}",
            *("steps.picker.learning_rate=2e-3", "steps.train.lora.rank=2", "steps.mark.device=cpu"),
            *("steps.tune.keep_bias=[0]", "steps.tune.min_confidence=[0, 1]"),
        ]
        self._write_corpora(load_pipeline(STARTER, self.overrides)["collect"].settings)
        run(STARTER, *self.overrides)

    def phase(self, **settings):
        return {"path": self.marked, "tokens": 600, "mix": MIX} | settings

    def _write_corpora(self, settings):
        for corpus in settings.exclude:
            if Path(corpus.path).is_relative_to(self.data):
                _write(corpus, [REPORTED_ON if "cscd" in corpus.path else ("别的句字。", "别的句子。")])
        for number, (name, corpora) in enumerate(settings.sets.items()):
            # Each set needs sentences of its own, as repeated ones are dropped.
            start = "她说：" * number
            prose = [(text, text) for text in (*PROSE, REPORTED_ON[1])]
            rows = prose if corpora[0].format == "text" else tiny.PAIRS
            for corpus in corpora:
                _write(
                    corpus,
                    rows if name in ("learners", "everyday") else [(start + a, start + b) for a, b in rows],
                )
        Path(settings.tables).mkdir()
        Path(settings.tables, "cilin.txt").write_text(
            "Ga01A01= 高兴 快乐\nDa01A01# 经验 经历\n", encoding="gbk"
        )
        Path(settings.tables, "confusion_dict.txt").write_text("的 得\n", encoding="utf-8")
        Path(settings.shapes).write_text("未末\n末未\n", encoding="utf-8")


def _write(corpus, rows):
    line = {
        "text": "{1}",
        "conllu": "# text = {1}",
        "sighan": "{0}",
        "pairs": "{0}\t{1}",
        "mucgec": "1\t{0}\t{1}",
        "cged": "<DOC><TEXT>{0}</TEXT><CORRECTION>{1}</CORRECTION></DOC>",
        "jsonl": "{{" + json.dumps({"source": "{0}", "target": "{1}"})[1:-1] + "}}",
    }[corpus.format]
    path, content = Path(corpus.path), "".join(line.format(*row) + "\n" for row in rows).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bz2.compress(content) if path.suffix == ".bz2" else content)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("part.txt", content)
    if corpus.targets:
        Path(corpus.targets).write_text("".join(target + "\n" for _, target in rows), encoding="utf-8")
